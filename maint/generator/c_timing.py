"""Writes the twin through which the profile times a procedure. See src/binding/c/timing.hpp."""

from collections.abc import Iterator

from .c_header import declaration
from .procedures import Procedure

# The chapters whose calls can take time, and the column of the profile that their message sizes go to.
FAMILIES = {
    "point_to_point": "point_to_point",
    "partitioned": "point_to_point",
    "collectives": "collective",
    "neighborhood": "collective",
    "one_sided": "one_sided",
    "files": "file",
    "requests": "other",
    "communicators": "other",
    "topologies": "other",
    "packing": "other",
    "processes": "other",
}
PEERS = ("dest", "source", "root", "target_rank")


def is_timed(chapter: str, procedure: Procedure) -> bool:
    is_plain = not procedure.result and not procedure.marks & {"anytime", "extension", "raw", "refused"}
    return chapter in FAMILIES and is_plain


def payloads(procedure: Procedure) -> Iterator[str]:
    """An expression for the size of each buffer that has a count and a datatype."""
    buffer = "nullptr"
    for this, following in zip(procedure.parameters, procedure.parameters[1:]):
        if this.kind.name in ("input", "output"):
            buffer = this.name
        elif (this.kind.name, following.kind.name) == ("count", "datatype") and not this.is_array:
            yield f"payload({buffer}, {this.name}, {following.name})"


def message_size(chapter: str, procedure: Procedure) -> str:
    name = procedure.function
    names = {parameter.name for parameter in procedure.parameters}
    # A receive's buffer says nothing of its message, and making a persistent request moves no data.
    is_receive = chapter == "point_to_point" and "dest" not in names
    if FAMILIES[chapter] == "other" or is_receive or procedure.name.endswith("_init"):
        return "-1"
    if name in ("alltoallv", "alltoallw", "reduce_scatter"):
        datatype = {"alltoallv": "recvtype", "alltoallw": "recvtypes ? recvtypes[peer] : MPI_DATATYPE_NULL"}
        lambda_ = f"[&]([[maybe_unused]] int peer) {{ return {datatype.get(name, 'datatype')}; }}"
        return f"total_payload(recvcounts, comm, {lambda_})"
    if name in ("fetch_and_op", "compare_and_swap"):
        return "payload(result_addr, 1, datatype)"
    # A collective's first buffer may be MPI_IN_PLACE.
    sizes = list(payloads(procedure))[: 2 if FAMILIES[chapter] == "collective" else 1]
    if name == "scatter":  # only the root's send arguments mean anything
        sizes.reverse()
    return f"first_known({', '.join(sizes)})" if len(sizes) == 2 else sizes[0] if sizes else "-1"


def arguments(procedure: Procedure) -> str:
    return ", ".join(parameter.name for parameter in procedure.parameters)


def detour(procedure: Procedure) -> str:
    """The procedure's first statement."""
    return f"if (must_be_timed()) return timed_{procedure.c_name}({arguments(procedure)});"


def twin(chapter: str, procedure: Procedure) -> Iterator[str]:
    parameters = ", ".join(declaration(each, procedure.is_wide) for each in procedure.parameters)
    ranks = (each.name for each in procedure.parameters if each.kind.name == "rank" and not each.is_output)
    peer = next((name for name in ranks if name in PEERS), "-1")
    size = message_size(chapter, procedure)
    yield f"[[gnu::cold, gnu::noinline]] static int timed_{procedure.c_name}({parameters}) {{"
    yield f'    const TimedCall timer("MPI_{procedure.name}", Family::{FAMILIES[chapter]}, {size}, {peer});'
    yield f"    return P{procedure.c_name}({arguments(procedure)});"
    yield "}"

"""Writes the interface blocks of the modules mpi and mpi_f08."""

from collections.abc import Iterator
from dataclasses import replace

from .fortran_routines import FROM_MPI_1, NUMBER_TYPES, Argument, Routine


def outlives_call(routine: Routine) -> bool:
    """Whether MPI may use the buffers after the routine has returned, or has done so before."""
    return (
        routine.chapter in ("memory", "one_sided")
        or routine.name.endswith(("_begin", "_end", "_address"))
        or any(argument.keyword == "request" for argument in routine.arguments)
    )


def declaration(argument: Argument, routine: Routine) -> Iterator[str]:
    attributes = [argument.type]
    if argument.is_buffer and not routine.is_f08:
        yield f"!GCC$ attributes no_arg_check :: {argument.keyword}"
        attributes.append("dimension(*)")
    elif argument.is_buffer:
        attributes += ["dimension(..)", "asynchronous"] if outlives_call(routine) else ["dimension(..)"]
    elif argument.dimension:
        attributes.append(f"dimension({argument.dimension})")
    # The standard states no intents for mpi, so programs that break them are correct there.
    if routine.is_f08 and argument.intent and not argument.is_procedure:
        attributes.append(f"intent({argument.intent})")
    yield f"{', '.join(attributes)} :: {argument.keyword}"


def interface_body(routine: Routine, name: str) -> Iterator[str]:
    result = routine.result
    form = "function" if result else "subroutine"
    keywords = [argument.keyword for argument in routine.arguments] + ["ierror"] * routine.has_ierror
    yield f"  {form} {name}({', '.join(keywords)})"
    yield "    import"
    for argument in routine.arguments:
        yield from (f"    {line}" for line in declaration(argument, routine))
    if routine.has_ierror:
        yield "    integer, optional, intent(out) :: ierror" if routine.is_f08 else "    integer :: ierror"
    if result:
        yield f"    {NUMBER_TYPES[result.c_type]} :: {name}"
    yield f"  end {form}"


def pointer_form(routine: Routine) -> Routine:
    arguments = [
        replace(each, type="type(c_ptr)") if each.keyword == "baseptr" else each for each in routine.arguments
    ]
    return replace(routine, all_arguments=arguments)


def interfaces(routines: list[Routine]) -> Iterator[str]:
    for prefix in ("", "P"):
        for routine in routines:
            if FROM_MPI_1.fullmatch(routine.procedure.name):
                continue
            is_generic = routine.is_f08 or routine.has_pointer_form
            yield f"interface {prefix}{routine.generic_name}" if is_generic else "interface"
            yield from interface_body(routine, prefix + routine.specific_name)
            if routine.has_pointer_form:
                yield from interface_body(pointer_form(routine), f"{prefix}{routine.specific_name}_cptr")
            yield "end interface"

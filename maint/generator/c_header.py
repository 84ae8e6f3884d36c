"""Writes C declarations, and fills in the template of mpi.h."""

import re
import textwrap
from collections.abc import Iterator
from string import Template

from .constants import ABSENT, Abi, Group
from .procedures import Parameter, Procedure
from .table import Table

# A part of the template that only one ABI's header has.
SECTION = re.compile(r"^\$in (?P<abi>\w+)\n(?P<text>.*?)^\$end\n", re.MULTILINE | re.DOTALL)


def declaration(parameter: Parameter, is_wide: bool) -> str:
    kind, name = parameter.kind, parameter.name
    c_type = kind.wide_c_type if is_wide else kind.c_type
    writable = parameter.is_output or parameter.mode == "at"
    if "{}" in c_type:
        return c_type.format(name)
    if parameter.limit:
        return f"char *{name}"
    # gcc warns of an overflow when MPI_STATUSES_IGNORE is passed for an array.
    if parameter.is_array and c_type != "MPI_Status":
        return f"{c_type} {name}[]" if writable else f"const {c_type} {name}[]"
    if c_type.endswith("*"):  # MPI declares a pointer to a void * as void * too
        return c_type + name
    if writable:
        return f"{c_type} *{name}"
    return f"const {c_type} *{name}" if kind.by_address else f"{c_type} {name}"


def prototype(procedure: Procedure, prefix: str) -> str:
    parameters = [declaration(parameter, procedure.is_wide) for parameter in procedure.parameters]
    if "variadic" in procedure.marks:
        parameters.append("...")
    result = procedure.result.c_type if procedure.result else "int"
    # Lines break only between parameters.
    listed = ", ".join(parameter.replace(" ", "~") for parameter in parameters) or "void"
    text = f"{result} {prefix}{procedure.c_name}({listed})"
    return textwrap.fill(text, width=110, subsequent_indent=" " * 8).replace("~", " ")


def prototypes(table: Table, abi: Abi, prefix: str) -> Iterator[str]:
    for chapter, procedures in table.chapters.items():
        yield f"\n/* {chapter.replace('_', ' ').capitalize()} */"
        yield from (
            prototype(procedure, prefix) + ";" for procedure in procedures if procedure.is_declared_in(abi)
        )


def definitions(table: Table, abi: Abi) -> Iterator[str]:
    defined: set[str] = set()
    for group in table.groups:
        values = {
            constant.name: constant.value(abi)
            for constant in group.constants
            if constant.value(abi) != ABSENT and constant.name not in defined
        }
        defined |= values.keys()
        if values:
            yield ""
            yield from group_definitions(table, group, values)


def group_definitions(table: Table, group: Group, values: dict[str, str]) -> Iterator[str]:
    if group.form == "enum" and group.c_type:
        yield f"typedef enum {group.c_type} {{"
        yield ",\n".join(f"    {name} = {value}" for name, value in values.items())
        yield f"}} {group.c_type};"
        return
    c_type = table.kinds[group.kind].c_type if group.form == "handles" else group.c_type
    for name, value in values.items():
        if c_type:
            yield f"#define {name} (({c_type}){value})"
        else:
            yield f"#define {name} ({value})" if value.startswith("-") else f"#define {name} {value}"


def header(table: Table, abi: Abi, template: str, version: str) -> str:
    template = SECTION.sub(lambda section: section["text"] if Abi(section["abi"]) is abi else "", template)
    return Template(template).substitute(
        version=version,
        constants="\n".join(definitions(table, abi)),
        procedures="\n".join(prototypes(table, abi, "")),
        profiling_procedures="\n".join(prototypes(table, abi, "P")),
    )

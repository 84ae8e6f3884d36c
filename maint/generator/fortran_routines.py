"""Works out how each procedure of the table looks from Fortran."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Optional

from .fortran_rules import Rules
from .kinds import Kind
from .procedures import Parameter, Procedure
from .table import Table

HANDLE_TYPES = [
    "MPI_Comm",
    "MPI_Datatype",
    "MPI_Errhandler",
    "MPI_File",
    "MPI_Group",
    "MPI_Info",
    "MPI_Message",
    "MPI_Op",
    "MPI_Request",
    "MPI_Session",
    "MPI_Win",
]
NUMBER_TYPES = {
    "int": "integer",
    "double": "real(8)",
    "MPI_Aint": "integer(MPI_ADDRESS_KIND)",
    "MPI_Count": "integer(MPI_COUNT_KIND)",
    "MPI_Offset": "integer(MPI_OFFSET_KIND)",
}
ONLY_IN_C = ["T_*", "*_c2f*", "*_f2c", "*_f082c", "*_toint", "*_fromint"]
# MPI 2 replaced these, so mpi_f08 lacks them, and mpi leaves their arguments unchecked.
FROM_MPI_1 = re.compile(
    r"Address|Attr_.*|Errhandler_(create|get|set)|Keyval_.*|Type_(extent|hindexed|hvector|lb|struct|ub)"
)

ANY_TYPE = "type(*)"


@dataclass(frozen=True)
class Argument:
    parameter: Parameter
    keyword: str
    type: str  # empty if only C has the argument
    dimension: str
    intent: str
    for_c: str  # the C++ expression that C gets

    @property
    def is_buffer(self) -> bool:
        return self.type == ANY_TYPE

    @property
    def is_string(self) -> bool:
        return self.type.startswith("character")

    @property
    def is_procedure(self) -> bool:
        return self.type.startswith(("external", "procedure"))


@dataclass(frozen=True)
class Routine:
    """A procedure as one of the interfaces has it. mpif.h and mpi share theirs."""

    procedure: Procedure
    chapter: str
    is_f08: bool
    all_arguments: list[Argument]

    @property
    def arguments(self) -> list[Argument]:
        return [argument for argument in self.all_arguments if argument.type]

    @property
    def name(self) -> str:
        """The name that the large-count form shares with the plain one."""
        return self.procedure.c_name.removesuffix("_c")

    @property
    def is_large(self) -> bool:
        return self.procedure.c_name != self.name

    @property
    def suffix(self) -> str:
        if not self.is_f08:
            return ""
        return "_f08ts" if any(argument.is_buffer for argument in self.arguments) else "_f08"

    @property
    def specific_name(self) -> str:
        return self.procedure.c_name + self.suffix

    @property
    def generic_name(self) -> str:
        """Fortran cannot tell two routines apart by their callbacks."""
        has_callback = any(argument.is_procedure for argument in self.arguments)
        return self.procedure.c_name if has_callback else self.name

    @property
    def result(self) -> Optional[Kind]:
        """MPICH's extensions are all subroutines, which put C's result into ierror."""
        return None if "extension" in self.procedure.marks else self.procedure.result

    @property
    def has_ierror(self) -> bool:
        return not self.result and (self.is_f08 or "variadic" not in self.procedure.marks)

    @property
    def has_pointer_form(self) -> bool:
        """Whether mpi also has it with a type(c_ptr) for the address."""
        return not self.is_f08 and any(argument.keyword == "baseptr" for argument in self.arguments)

    @property
    def signature(self) -> list[str]:
        """Its types as the compiler sees them."""
        return [argument.type.replace("COUNT_KIND", "ADDRESS_KIND") for argument in self.arguments]


def usual_type(c_type: str, is_f08: bool) -> Optional[str]:
    if c_type in HANDLE_TYPES:
        return f"type({c_type})" if is_f08 else "integer"
    return NUMBER_TYPES.get(c_type)


def usual_intent(parameter: Parameter) -> str:
    if parameter.mode in ("out", "always"):
        return "out"
    return "inout" if parameter.is_output or parameter.mode == "at" else "in"


def usual_argument(parameter: Parameter) -> str:
    return "$" if parameter.is_output or parameter.is_array or parameter.mode == "at" else "*$"


def attribute(declaration: str, name: str, otherwise: str) -> str:
    match = re.search(rf"{name}\((.*?)\)", declaration)
    return match[1] if match else otherwise


class RoutineReader:
    def __init__(self, folder: Path) -> None:
        self.passing = Rules(folder / "fortran_arguments.txt", column_count=4)
        self.keywords = Rules(folder / "fortran_keywords.txt", column_count=3)

    def routines(self, table: Table, is_f08: bool) -> Iterator[Routine]:
        plain_signatures: dict[str, list[str]] = {}
        for chapter, procedures in table.chapters.items():
            for procedure in filter(is_in_fortran, procedures):
                arguments = [self.argument(procedure, each, is_f08) for each in procedure.parameters]
                routine = Routine(procedure, chapter, is_f08, arguments)
                if routine.is_large:
                    if is_f08 and routine.signature != plain_signatures[routine.name]:
                        yield routine
                elif not (is_f08 and FROM_MPI_1.fullmatch(procedure.name)):
                    plain_signatures[routine.name] = routine.signature
                    yield routine

    def argument(self, procedure: Procedure, parameter: Parameter, is_f08: bool) -> Argument:
        c_type = parameter.kind.wide_c_type if procedure.is_wide else parameter.kind.c_type

        def filled(text: str) -> str:
            text = text.split(" / ")[-1 if is_f08 else 0]
            text = text.replace("$interface", c_type.removesuffix(" *")).replace("$limit", parameter.limit)
            return text.replace("$", parameter.name)

        declaration, for_c = self.passing.find(procedure, parameter) or ("=", "=")
        declaration = filled(declaration)
        fortran_type = usual_type(c_type, is_f08) if declaration == "=" else declaration.split(", ")[0]
        if not fortran_type:
            raise procedure.line.error(
                f"fortran_arguments.txt has no line for the parameter {parameter.name}"
            )
        (keyword,) = self.keywords.find(procedure, parameter) or ("$",)
        return Argument(
            parameter,
            keyword=filled(keyword),
            type="" if fortran_type == "-" else fortran_type,
            dimension=attribute(declaration, "dimension", "*" if parameter.is_array else ""),
            intent=attribute(
                declaration, "intent", "" if fortran_type == ANY_TYPE else usual_intent(parameter)
            ),
            for_c=filled(usual_argument(parameter) if for_c == "=" else for_c),
        )


def is_in_fortran(procedure: Procedure) -> bool:
    is_only_in_c = any(fnmatchcase(procedure.name, pattern) for pattern in ONLY_IN_C)
    is_gpu_query = procedure.name.endswith("_support")
    return not is_only_in_c and ("extension" not in procedure.marks or is_gpu_query)

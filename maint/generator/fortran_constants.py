"""Writes Fortran's constants, and its handle types with their operators."""

import ctypes
from collections.abc import Iterator

from .constants import ABSENT, Constant, Group
from .fortran_routines import HANDLE_TYPES, NUMBER_TYPES
from .table import Table

ONLY_IN_C = ("MPI_T_", "MPI_F_", "MPIX_C_", "MPIX_BFLOAT", "MPIX_TYPECLASS_")


def fortran_value(constant: Constant, group: Group) -> int:
    value = ctypes.c_int(int(constant.mpich_value, 0)).value
    if constant.name.startswith("MPI_MAX_"):
        return value - 1  # a Fortran string has no terminator
    if group.kind == "keyval" and constant.name != "MPI_KEYVAL_INVALID":
        return value + 1  # in MPICH's ABI, the keys that give a value and not its address
    return value


def constants(table: Table) -> Iterator[tuple[str, str, int]]:
    """The name, C type and value of each. Those that are addresses in C are variables, in the templates."""
    seen = set()
    for group in table.groups:
        c_type = table.kinds[group.kind].c_type if group.form == "handles" else group.c_type or "int"
        for constant in group.constants:
            is_in_fortran = constant.mpich_value != ABSENT and not constant.name.startswith(ONLY_IN_C)
            if is_in_fortran and "*" not in c_type and constant.name not in seen:
                seen.add(constant.name)
                yield constant.name, c_type, fortran_value(constant, group)


def integer_constants(table: Table) -> Iterator[str]:
    """Valid in both fixed and free form."""
    for name, c_type, value in constants(table):
        yield f"      {NUMBER_TYPES.get(c_type, 'integer').upper()} {name}"
        yield f"      PARAMETER ({name}={value})"


def f08_constants(table: Table) -> Iterator[str]:
    for name, c_type, value in constants(table):
        if c_type in HANDLE_TYPES:
            yield f"type({c_type}), parameter :: {name} = {c_type}({value})"
        else:
            yield f"{NUMBER_TYPES[c_type]}, parameter :: {name} = {value}"


def comparisons(handle: str, is_f08: bool) -> Iterator[tuple[str, str, str, str]]:
    """The operator, MPICH's name for the function, and its operands' types. mpi_f08 also takes an integer."""
    for operator, word in (("==", "eq"), ("/=", "neq")):
        if not is_f08:
            yield operator, handle.removeprefix("MPI_") + word, handle, handle
            continue
        yield operator, f"{handle}_{word}", handle, handle
        yield operator, f"{handle}_f08_{word}_f", handle, ""
        yield operator, f"{handle}_f_{word}_f08", "", handle


def handle_module(is_f08: bool) -> Iterator[str]:
    """The end of a module: the types, and after `contains` the functions behind their operators."""
    functions = [each for handle in HANDLE_TYPES for each in comparisons(handle, is_f08)]
    for handle in HANDLE_TYPES:
        yield from (f"type, bind(c) :: {handle}", "  integer(c_int) :: MPI_VAL", "end type")
    for operator, name, _, _ in functions:
        yield from (f"interface operator({operator})", f"  module procedure {name}", "end interface")
    yield "contains"
    for operator, name, *handles in functions:
        operands = dict(zip(("left", "right"), handles))
        yield f"elemental logical function {name}(left, right)"
        for operand, handle in operands.items():
            yield f"  {f'type({handle})' if handle else 'integer'}, intent(in) :: {operand}"
        left, right = (f"{operand}%MPI_VAL" if handle else operand for operand, handle in operands.items())
        yield from (f"  {name} = {left} {operator} {right}", "end function")

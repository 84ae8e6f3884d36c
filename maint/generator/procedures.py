"""Reads a chapter's rows. docs/bindings.md gives the notation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Optional

from .constants import Abi
from .kinds import Kind
from .lines import Line, read_lines

INPUT_MODES = ("", "optional", "unchecked", "early", "at")
OUTPUT_MODES = ("out", "inout", "wanted", "always", "free", "spend")
MARKS = {
    "anytime",
    "extension",
    "file",
    "mpich",
    "narrow",
    "nonblocking",
    "persistent",
    "quiet",
    "raw",
    "refused",
    "undeclared",
    "variadic",
    "width",
}

ABBREVIATION = re.compile(r"let (?P<name>\w+) = (?P<parameters>.+)")
ROW = re.compile(
    r"(?P<name>\w+)\((?P<parameters>[^)]*)\)(?: -> (?P<result>\w+))?(?: = (?P<function>\w+))?"
    r"(?P<marks>(?: \+\w+)*)"
)
PARAMETER = re.compile(
    r"(?:(?P<name>\w+): )?(?:(?P<mode>\w+) )?(?P<kind>\w+)(?:<(?P<limit>.+)>)?(?P<array>\[\])?"
)


@dataclass(frozen=True)
class Parameter:
    name: str
    mode: str
    kind: Kind
    is_array: bool
    limit: str  # the size of an output string's buffer

    @property
    def is_output(self) -> bool:
        return self.mode in OUTPUT_MODES


@dataclass(frozen=True)
class Procedure:
    """One C function. A row stands for up to six: blocking, nonblocking and persistent, each also as _c."""

    name: str  # without MPI_, and without the _c of a wide form
    parameters: tuple[Parameter, ...]
    result: Optional[Kind]
    alias: str
    marks: frozenset[str]
    line: Line
    is_wide: bool = False
    form_parameters: int = 0  # the last few, which a nonblocking or persistent form adds

    @property
    def c_name(self) -> str:
        prefix = "MPIX_" if "extension" in self.marks else "MPI_"
        return prefix + self.name + ("_c" if self.is_wide else "")

    @property
    def function(self) -> str:
        return self.alias or self.name.lower()

    def is_in(self, abi: Abi) -> bool:
        return abi is Abi.MPICH or "mpich" not in self.marks

    def is_declared_in(self, abi: Abi) -> bool:
        return self.is_in(abi) and "undeclared" not in self.marks

    def in_form(self, name: str, more: tuple[Parameter, ...]) -> "Procedure":
        """Another form of this procedure, which calls the same function."""
        parameters = self.parameters + more
        return replace(self, name=name, parameters=parameters, alias=self.function, form_parameters=len(more))


class ChapterReader:
    def __init__(self, kinds: dict[str, Kind]) -> None:
        self.kinds = kinds
        self.abbreviations: dict[str, tuple[Parameter, ...]] = {}
        self.common_marks: frozenset[str] = frozenset()

    def read(self, path: Path) -> Iterator[Procedure]:
        for line in read_lines(path):
            if abbreviation := ABBREVIATION.fullmatch(line.text):
                self.abbreviations[abbreviation["name"]] = self.parameters(abbreviation["parameters"], line)
            elif line.text.startswith("all "):
                self.common_marks = self.marks(line.text.removeprefix("all"), line)
            else:
                for procedure in self.variants(self.row(line)):
                    yield procedure
                    widens = any(parameter.kind.widens for parameter in procedure.parameters)
                    if widens and "narrow" not in procedure.marks:
                        yield replace(procedure, is_wide=True)

    def row(self, line: Line) -> Procedure:
        row = ROW.fullmatch(line.text)
        if not row:
            raise line.error(
                "expected Name(parameters) -> kind = function +mark, with its parts in that order"
            )
        return Procedure(
            row["name"],
            self.parameters(row["parameters"], line),
            result=self.kind(row["result"], line) if row["result"] else None,
            alias=row["function"] or "",
            marks=self.common_marks | self.marks(row["marks"], line),
            line=line,
        )

    def variants(self, row: Procedure) -> Iterator[Procedure]:
        yield row
        if "nonblocking" in row.marks:
            more = self.parameters("out request", row.line)
            yield row.in_form("I" + row.name.lower(), more)
        if "persistent" in row.marks:
            more = self.parameters("optional info, request: out persistent_request", row.line)
            yield row.in_form(row.name + "_init", more)

    def parameters(self, text: str, line: Line) -> tuple[Parameter, ...]:
        parameters: list[Parameter] = []
        for item in filter(None, text.split(", ")):
            if item.startswith("*") and item[1:] in self.abbreviations:
                parameters += self.abbreviations[item[1:]]
                continue
            match = PARAMETER.fullmatch(item)
            if not match or (match["mode"] or "") not in INPUT_MODES + OUTPUT_MODES:
                raise line.error(f"'{item}' is neither 'name: mode kind' nor a known *abbreviation")
            name, mode, kind, limit, array = match.groups(default="")
            parameters.append(Parameter(name or kind, mode, self.kind(kind, line), bool(array), limit))
        return tuple(parameters)

    def kind(self, name: str, line: Line) -> Kind:
        if name not in self.kinds:
            raise line.error(f"the kind '{name}' is in neither kinds.txt nor constants.txt")
        return self.kinds[name]

    @staticmethod
    def marks(text: str, line: Line) -> frozenset[str]:
        marks = frozenset(word.removeprefix("+") for word in text.split())
        if unknown := marks - MARKS:
            raise line.error(f"+{min(unknown)} is not one of the marks: {', '.join(sorted(MARKS))}")
        return marks

"""Reads fortran_arguments.txt and fortran_keywords.txt. The former's opening comment gives the notation."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Optional

from .lines import read_lines
from .procedures import Parameter, Procedure


def descriptions(parameter: Parameter) -> set[str]:
    """Every way in which a rule may refer to it."""
    kinds = [parameter.kind.name] + ([parameter.kind.name + "[]"] if parameter.is_array else [])
    return {parameter.name + ":", *kinds, *(f"{parameter.mode} {kind}" for kind in kinds)}


@dataclass(frozen=True)
class Rule:
    procedures: list[str]
    parameters: set[str]
    columns: list[str]

    def matches(self, procedure: Procedure, described: set[str]) -> bool:
        return bool(self.parameters & described) and any(
            fnmatchcase(procedure.name, pattern) for pattern in self.procedures
        )


class Rules:
    def __init__(self, path: Path, column_count: int) -> None:
        self.rules = []
        for line in read_lines(path):
            columns = [column.strip() for column in line.text.split("|")]
            if len(columns) != column_count:
                raise line.error(f"expected {column_count} columns, separated by |")
            self.rules.append(Rule(columns[0].split(), set(columns[1].split(", ")), columns[2:]))

    def find(self, procedure: Procedure, parameter: Parameter) -> Optional[list[str]]:
        """The remaining columns of the first rule that matches."""
        described = descriptions(parameter)
        return next((rule.columns for rule in self.rules if rule.matches(procedure, described)), None)

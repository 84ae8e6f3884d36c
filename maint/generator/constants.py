"""Reads constants.txt, whose opening comment gives the notation."""

import re
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from .lines import read_lines

HEADING = re.compile(
    r"\[(?P<form>handles|enum|sentinels|bits|plain)(?: (?P<kind>(?!as )\w+))?(?: as (?P<c_type>[^:]+))?"
    r"(?:: (?P<pattern>.+) from (?P<header>\S+))?\]"
)
ABSENT = "-"


class Abi(Enum):
    MPICH = "mpich"
    STANDARD = "standard"


class Constant(NamedTuple):
    name: str
    mpich_value: str
    standard_value: str
    word: str = ""

    def value(self, abi: Abi) -> str:
        return self.mpich_value if abi is Abi.MPICH else self.standard_value


@dataclass
class Group:
    form: str
    kind: str
    c_type: str
    pattern: str
    header: str
    constants: list[Constant] = field(default_factory=list)

    def meanings(self) -> list[tuple[str, str]]:
        """The name and the C++ expression of each constant that has one."""
        return [(each.name, self.pattern.format(each.word)) for each in self.constants if each.word]


def read_groups(path: Path) -> list[Group]:
    groups: list[Group] = []
    for line in read_lines(path):
        words = line.text.split()
        if heading := HEADING.fullmatch(line.text):
            form, kind, c_type, pattern, header = heading.groups(default="")
            groups.append(Group(form, kind, c_type, pattern, header))
        elif groups and words[0].startswith("MPI") and len(words) in (3, 4):
            groups[-1].constants.append(Constant(*words))
        else:
            raise line.error("expected a [group], or a constant's name and its two values")
    return groups

"""The whole API, as read from maint/api."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from .constants import Group, read_groups
from .kinds import Kind, read_kinds
from .lines import read_lines
from .procedures import ChapterReader, Procedure


@dataclass(frozen=True)
class Table:
    groups: list[Group]
    kinds: dict[str, Kind]
    chapters: dict[str, list[Procedure]]
    unbuilt: set[str]


def read_unbuilt(path: Path, names: list[str]) -> set[str]:
    unbuilt: set[str] = set()
    for line in read_lines(path):
        for pattern in line.text.split():
            matches = {name for name in names if fnmatchcase(name, pattern)}
            if not matches:
                raise line.error(f"no procedure is called {pattern}")
            unbuilt |= matches
    return unbuilt


def read_table(folder: Path) -> Table:
    groups = read_groups(folder / "constants.txt")
    kinds = read_kinds(folder / "kinds.txt", groups)
    chapters = {path.stem: list(ChapterReader(kinds).read(path)) for path in sorted(folder.glob("*.api"))}
    names = [procedure.name for procedures in chapters.values() for procedure in procedures]
    return Table(groups, kinds, chapters, read_unbuilt(folder / "unbuilt.txt", names))

"""The whole API, as read from maint/api."""

from dataclasses import dataclass
from pathlib import Path

from .constants import Group, read_groups
from .kinds import Kind, read_kinds
from .procedures import ChapterReader, Procedure


@dataclass(frozen=True)
class Table:
    groups: list[Group]
    kinds: dict[str, Kind]
    chapters: dict[str, list[Procedure]]


def read_table(folder: Path) -> Table:
    groups = read_groups(folder / "constants.txt")
    kinds = read_kinds(folder / "kinds.txt", groups)
    chapters = {path.stem: list(ChapterReader(kinds).read(path)) for path in sorted(folder.glob("*.api"))}
    return Table(groups, kinds, chapters)

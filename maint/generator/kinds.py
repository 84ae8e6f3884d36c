"""Reads kinds.txt, whose opening comment gives the notation."""

from dataclasses import dataclass
from pathlib import Path

from .constants import Group
from .lines import read_lines


@dataclass(frozen=True)
class Kind:
    name: str
    c_type: str
    wide_c_type: str
    codec: str
    by_address: bool = False
    is_view: bool = False
    is_owned: bool = False
    is_generated: bool = False  # its codec is written from a group of constants

    @property
    def widens(self) -> bool:
        return self.c_type != self.wide_c_type


def codec_name(group: Group) -> str:
    return group.kind.title().replace("_", "") + "Codec"


def read_kinds(path: Path, groups: list[Group]) -> dict[str, Kind]:
    kinds = {}
    for line in read_lines(path):
        columns = [column.strip() for column in line.text.split("|")]
        if len(columns) != 3:
            raise line.error("expected a name, C types and a codec, separated by |")
        name, c_types, codec = columns
        forms = c_types.removesuffix(" &").split(", ")
        kinds[name] = Kind(
            name,
            c_type=forms[0],
            wide_c_type=forms[-1],
            codec=codec.removeprefix("view ").removeprefix("owned "),
            by_address=c_types.endswith("&"),
            is_view=codec.startswith("view "),
            is_owned=codec.startswith("owned "),
        )
    for group in groups:
        if group.form in ("enum", "sentinels", "bits"):
            c_type = group.c_type or "int"
            codec = codec_name(group) if group.pattern else ""
            kinds[group.kind] = Kind(group.kind, c_type, c_type, codec, is_generated=True)
    return kinds

"""What the table files have in common: comments, continued lines, and errors that name their place."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


class TableError(Exception):
    """A mistake in a table."""


@dataclass(frozen=True)
class Line:
    place: str
    text: str

    def error(self, sentence: str) -> TableError:
        return TableError(f"{self.place}: {sentence}")


def read_lines(path: Path) -> Iterator[Line]:
    """Skips blank lines and comments, and joins each indented line to the one before it."""
    current = None
    for number, text in enumerate(path.read_text().splitlines(), start=1):
        if not text.strip() or text.startswith("#"):
            continue
        if current and text[0].isspace():
            current = Line(current.place, f"{current.text} {text.strip()}")
            continue
        if current:
            yield current
        current = Line(f"{path}:{number}", text.strip())
    if current:
        yield current

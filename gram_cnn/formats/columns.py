"""The rows of a column file, and what its first lines say of its layout."""

import collections
import dataclasses
import re

from gram_cnn.schemes import split_tag

MARKERS = ("-DOCSTART-", "###MEDLINE:")
COMMENT = re.compile(r"# ?[\w.]+( [\w.]+)? = ")


def cells_of(line: str) -> list[str]:
    """Splits at tabs if there are any, so that a token may hold a space, and else at spaces."""
    line = line.strip(" \t")
    if "\t" not in line:
        return [cell for cell in line.split(" ") if cell] if "  " in line else line.split(" ")
    return [cell.strip(" ") for cell in line.split("\t")] if " " in line else line.split("\t")


def _first_rows(head: str) -> list[str]:
    lines = head.splitlines()[:300]
    return [
        line
        for line in lines
        if line.strip() and not line.startswith(MARKERS) and not COMMENT.match(line)
    ]


@dataclasses.dataclass(frozen=True)
class Layout:
    """The usual number of cells in a row, and whether the second is a POS tag."""

    width: int
    has_pos: bool

    @classmethod
    def of(cls, head: str) -> "Layout":
        rows = [cells_of(line) for line in _first_rows(head)]
        widths = collections.Counter(map(len, rows))
        width = min(widths, key=lambda count: (-widths[count], count), default=2)
        seconds = [row[1] for row in rows if len(row) == width > 1]
        # Other tools put offsets, or the gold tag beside the predicted one, in that column.
        others = sum(cell.isdigit() or split_tag(cell) is not None for cell in seconds)
        return cls(width, 2 * others < len(seconds))


def looks_like_columns(head: str) -> bool:
    """Tells a column file from prose, whose lines may also end in "B" or "B-cell"."""
    if head.lstrip().startswith(MARKERS):
        return True
    lines = _first_rows(head)
    width = Layout.of(head).width
    tagged = {
        index: row[-1]
        for index, row in enumerate(map(cells_of, lines))
        if len(row) == width > 1 and split_tag(row[-1])
    }
    if not tagged or 2 * len(tagged) < len(lines):
        return False
    if all("\t" in lines[index].strip() for index in tagged):
        return True
    typed = [tag for tag in tagged.values() if tag == "O" or len(tag) > 2]
    return len(tagged) > 1 and bool(typed) and (width <= 4 or len(tagged) > 4)

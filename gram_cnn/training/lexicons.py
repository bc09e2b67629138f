"""Reads the terms that a user gives as a feature."""

import csv
import io
import re
from pathlib import Path

from gram_cnn.core.errors import InputError, option
from gram_cnn.files import compression
from gram_cnn.text import tokens

MAX_TERMS = 5_000_000

# A code that opens a row, as in `D1,gout`. The comma of `1,25-dihydroxy` ends none.
_ID = re.compile(r'"?([A-Za-z_:]{0,20})\d[\w.:-]*"?\s*(?:[\t;|]|,(?!\d))')
_ID_HEADING = re.compile(r"\w*[a-z]ID|(?i:(\w+[ _.])?(id|code|ui)|(rx)?cui)")
_SAMPLE = 200  # Rows that decide what a file is.


def _is_vocabulary(path: Path, rows: list[str]) -> bool:
    """Whether the file pairs names with ids, as the files of `--link` do."""
    if compression.extension(path) == ".obo":
        return True
    header = [cell.strip('#" ') for cell in re.split("[\t,;]", rows[0])]
    if len(header) > 1 and any(map(_ID_HEADING.fullmatch, header)):
        return True
    sample = rows[:: -(len(rows) // _SAMPLE + 1)]
    prefixes = [found[1] for row in sample if (found := _ID.match(row))]
    # Ids share a few prefixes. Gene symbols, which may look like them, do not.
    return 2 * len(prefixes) > len(sample) and len(set(prefixes)) ** 2 <= len(prefixes)


def _cells(path: Path, text: str) -> list[str]:
    if not (rows := [row for row in text.splitlines() if row.strip()]):
        return []
    if _is_vocabulary(path, rows):
        from gram_cnn.linking.vocabulary import read_vocabulary

        return [name for c in read_vocabulary(path)[0] for name in (c.name, *c.synonyms)]
    if compression.extension(path) == ".csv":
        separator = max(",;", key=lambda mark: sum(mark in row for row in rows))
        try:
            text = "\n".join(map("\t".join, csv.reader(rows, delimiter=separator)))
        except csv.Error as error:
            raise InputError(str(path), None, f"this is not valid CSV: {error}.") from None
    return [cell.strip().strip('"') for cell in re.split(r"[\n\t|]", text)]


def read(path: Path, encoding: str = "utf-8") -> list[str]:
    """Reads and tokenises the terms of a list, or the names and synonyms of a vocabulary.

    A list has one term a line, or several with tabs or `|` between, or in the cells of a .csv file.
    """
    try:
        with compression.opened(path) as stream:
            text = io.TextIOWrapper(stream, encoding).read().removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        problem = f"{error}. Expected text; name its encoding with {option('encoding')}."
        raise InputError(str(path), None, problem) from None
    if len(cells := _cells(path, text)) > MAX_TERMS:
        raise InputError(str(path), None, f"more than {MAX_TERMS:,} terms, which is the limit.")
    if not (terms := sorted({" ".join(words) for words in tokens.words(cells) if words})):
        raise InputError(str(path), None, "there are no terms in it.")
    return terms

"""Reads the terms that a user gives as a feature."""

import re
from pathlib import Path

from gram_cnn.core.errors import InputError
from gram_cnn.files import compression, delimited, plain_text
from gram_cnn.text import tokens

MAX_TERMS = 5_000_000

# A code that opens a row, as in `D1,gout`. The comma of `1,25-dihydroxy` ends none.
_ID = re.compile(r'"?([A-Za-z_:]{0,20})\d[\w.:-]*"?\s*(?:[\t;|]|,(?!\d))')
_ID_HEADING = re.compile(r"\w*[a-z]ID|(?i:(\w+[ _.])?(id|code|ui)|(rx)?cui)")


def read(path: Path, encoding: str = "utf-8") -> list[str]:
    """Reads and tokenises the terms of a list, or the names and synonyms of a vocabulary.

    A list has one term a line, or several with tabs or `|` between, or in the cells of a .csv file.
    """
    lines, extension = list(plain_text.lines(path, encoding)), compression.extension(path)
    if extension == ".obo" or _has_ids([line for line in lines if line.strip()]):
        from gram_cnn.linking.vocabulary import read_vocabulary

        concepts, _ = read_vocabulary(path)
        names = [name for concept in concepts for name in (concept.name, *concept.synonyms)]
    else:
        sample = lines[: delimited.SAMPLE_LINES]
        separator = delimited.separator_of(sample) if extension == ".csv" else "\t"
        rows = delimited.rows(lines, separator, str(path))
        names = [name for _, cells in rows for cell in cells for name in cell.split("|")]
    if len(names) > MAX_TERMS:
        raise InputError(str(path), None, f"more than {MAX_TERMS:,} terms, which is the limit.")
    if not (terms := sorted({" ".join(words) for words in tokens.words(names) if words})):
        raise InputError(str(path), None, "there are no terms in it.")
    return terms


def _has_ids(lines: list[str]) -> bool:
    """Whether the lines pair names with ids, as the files of `--link` do."""
    sample = lines[:: len(lines) // delimited.SAMPLE_LINES + 1]
    for header in delimited.sample_rows(lines[:1], delimited.separator_of(sample)):
        if len(header) > 1 and any(_ID_HEADING.fullmatch(cell.strip("# ")) for cell in header):
            return True
    prefixes = [found[1] for line in sample if (found := _ID.match(line))]
    # Ids share a few prefixes. Gene symbols, which may look like them, do not.
    return 2 * len(prefixes) > len(sample) and len(set(prefixes)) ** 2 <= len(prefixes)

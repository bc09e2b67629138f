"""Turns a file's bytes into lines of text."""

import io
import json
import os
import re
from collections.abc import Iterator

from gram_cnn.core.errors import InputError
from gram_cnn.files import compression

# What the error handler "surrogateescape" makes of bytes that it cannot decode.
UNDECODED = re.compile("[\udc80-\udcff]")


def encoding_of(start: bytes, otherwise: str) -> str:
    """The codec that the byte-order mark in a file's first bytes names, if there is a mark."""
    marked = json.detect_encoding(start)
    return marked if marked in ("utf-8-sig", "utf-16", "utf-32") else otherwise


def lines(
    path: str | os.PathLike[str], encoding: str = "utf-8", max_bytes: int | None = None
) -> Iterator[str]:
    """Yields the lines of a file, compressed or not. Any fault in reading is an InputError.

    Args:
        encoding: That of a file with no byte-order mark.
        max_bytes: The limit on its unpacked size.
    """
    name = os.fspath(path)
    with compression.opened(path, max_bytes) as stream:
        encoding = encoding_of(stream.peek(4), encoding)
        problem = f"this is not {encoding} text. Save it as UTF-8."
        try:
            for number, line in enumerate(io.TextIOWrapper(stream, encoding, "surrogateescape"), 1):
                if "\0" in line or (not line.isascii() and UNDECODED.search(line)):
                    raise InputError(name, number, problem)
                yield line
        except UnicodeError:
            raise InputError(name, None, problem) from None
        except LookupError:
            raise InputError(name, None, f"there is no text encoding {encoding!r}.") from None

"""Reads a large JSON file piece by piece, leaving each piece to the standard parser.

ijson streams too, but tells no line numbers, and gives up the whole file at one bad byte.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

import orjson

from gram_cnn.formats.machinery.source import BadRecord, Source

_CHUNK = 1 << 20
_MAX_CHUNK = 16 << 20  # What is read ahead counts towards the limit on a document.
_VISIBLE = re.compile(r"\S")


class Scanner:
    """Steps through the outer levels of a JSON file, so that only one document is in memory."""

    def __init__(self, source: Source) -> None:
        self._source, self._stream = source, source.text(None)
        self._buffer, self._position = "", 0
        self._decode = json.JSONDecoder().raw_decode
        self.line = 1
        self._faults: list[BadRecord] = []

    def _fill(self) -> bool:
        rest = self._buffer[self._position :]
        more = self._stream.read(min(max(_CHUNK, len(rest)), _MAX_CHUNK))
        self._buffer, self._position = rest + more, 0
        return bool(more)

    def _advance(self, position: int) -> None:
        self.line += self._buffer.count("\n", self._position, position)
        self._position = position

    def peek(self) -> str:
        """The next character that is not white space; empty at the end."""
        while not (found := _VISIBLE.search(self._buffer, self._position)):
            self._advance(len(self._buffer))
            if not self._fill():
                return ""
        self._advance(found.start())
        return found[0]

    def take(self, expected: str) -> str:
        """Steps over one of the characters in `expected`."""
        found = self.peek()
        if not found or found not in expected:
            problem = f"found {found!r}" if found else "the file is cut short"
            raise self._source.error(self.line, f"expected {' or '.join(expected)}, but {problem}.")
        self._position += 1
        return found

    def items(self, brackets: str) -> Iterator[None]:
        """Stops before each item of a list or an object, for the caller to read it."""
        self.take(brackets[0])
        if self.peek() == brackets[1]:
            self.take(brackets[1])
            return
        yield
        while self.take("," + brackets[1]) == ",":
            yield

    def outermost(self) -> Iterator[None]:
        """Stops before each value of the file or, where that is a list, each of its items."""
        while start := self.peek():
            for _ in self.items("[]") if start == "[" else [None]:
                self.peek()
                yield

    def check(self) -> None:
        """Raises BadRecord if a value read since the last call held something unusable."""
        faults, self._faults = self._faults, []
        if faults:
            raise faults[0]

    def value(self) -> Any:
        """Parses the next value. A fault that spoils only this value is kept for `check`."""
        self.peek()
        while True:
            try:
                value, end = self._decode(self._buffer, self._position)
            except (ValueError, RecursionError) as error:
                place = getattr(error, "pos", self._position)
                line = self.line + self._buffer.count("\n", self._position, place)
                cause = getattr(error, "msg", "nested too deeply")
                unfinished = place > len(self._buffer) - 16 or cause.startswith("Unterminated")
                if unfinished and self._fill():
                    continue
                rest = self._buffer[place:].strip()
                cut = unfinished and (cause.startswith("Unt") or not rest.endswith(("]", "}")))
                problem = "the file is cut short" if cut else f"malformed JSON: {cause}"
                raise self._source.error(line, f"{problem}.") from None
            # A number near the end of the buffer may go on in the next chunk.
            length = end - self._position
            if end < len(self._buffer) - 16 or not self._fill():
                break
        raw = self._buffer[self._position : self._position + length]
        try:
            self._source.decoded(raw, self.line)
            # The standard parser lets through half characters and integers of any size.
            orjson.dumps(value)
        except BadRecord as fault:
            self._faults.append(fault)
        except orjson.JSONEncodeError as error:
            self._faults.append(BadRecord(f"unusable JSON: {error}.", self.line))
        self._advance(self._position + length)
        return value

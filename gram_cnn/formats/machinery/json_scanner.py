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
_LONGEST_TOKEN = 16  # Nearer than this to the end of the buffer, a number may go on.
_VISIBLE = re.compile(r"\S")


class Scanner:
    """Steps through the outer levels of a JSON file, so that only one document is in memory."""

    def __init__(self, source: Source) -> None:
        self._source, self._stream = source, source.text(None)
        self._buffer, self._position = "", 0
        self._decode = json.JSONDecoder().raw_decode
        self.line = 1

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

    def value(self) -> Any:
        """Parses the next value, reading on for as long as it may be unfinished."""
        self.peek()
        while True:
            try:
                value, end = self._decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                line = self.line + self._buffer.count("\n", self._position, error.pos)
                in_string = error.msg.startswith("Unterminated")
                at_end = error.pos > len(self._buffer) - _LONGEST_TOKEN
                if (in_string or at_end) and self._fill():
                    continue
                if in_string or (at_end and not self._buffer.rstrip().endswith(("]", "}"))):
                    raise self._source.error(line, "the file is cut short.") from None
                raise self._source.error(line, f"malformed JSON: {error.msg}.") from None
            except (ValueError, RecursionError):
                raise self._source.error(self.line, "the JSON is too deep or too large.") from None
            length = end - self._position
            if end < len(self._buffer) - _LONGEST_TOKEN or not self._fill():
                self._advance(self._position + length)
                return value

    def checked(self, value: Any) -> Any:
        """Raises BadRecord for what the standard parser lets through, such as half a character."""
        try:
            orjson.dumps(value)
        except orjson.JSONEncodeError as error:
            self._source.decoded(json.dumps(value, ensure_ascii=False), self.line)
            raise BadRecord(f"unusable JSON: {error}.") from None
        return value

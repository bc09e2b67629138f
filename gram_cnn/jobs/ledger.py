"""Remembers which input made each file of an output folder, so that a rerun can skip it."""

import collections
import contextlib
import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from gram_cnn.files import locks
from gram_cnn.files.checksums import checksum
from gram_cnn.formats.machinery.companions import with_companions
from gram_cnn.formats.reading import InputFile

NAME = ".gram-cnn-ledger"
_RESERVED = "reserved"


def _digest(value: Any) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def place(path: Path) -> Path:
    """Where a file is, however its folder was reached. A link to a file is a place of its own."""
    return path.parent.resolve() / path.name


def _content(file: InputFile) -> str | None:
    """A digest of an input's name and bytes. None for a pipe, or for what cannot be read."""
    with contextlib.suppress(OSError):
        if file.path.is_file():
            return _digest([file.path.name, *map(checksum, with_companions(file.path))])
    return None


class _Entry(NamedTuple):
    """What is known of one result.

    Attributes:
        origin: The input's path from the folder, so that the two can move together. Ledgers of
            the first release hold its digest.
        state: A digest of the input's size and time and of the settings. None while the result
            is being written, and afterwards if the input had a fault.
        content: Finds the input again after a move.
    """

    origin: str
    state: str | None
    content: str | None = None


class Ledger:
    """A hidden file to which each process appends a result's name and entry. The last counts.

    Attributes:
        names: The name of each input's result, which no other input or process will be given.
        namesakes: How many were newly named apart from the result of an input of another run.
    """

    def __init__(self, folder: Path, files: list[InputFile], extension: str, settings: str) -> None:
        self._folder, self._real_folder, self._settings = folder, folder.resolve(), settings
        self._entries: dict[str, _Entry] = {}
        self._origins = {file: self._origin(place(file.path)) for file in files}
        self.names: dict[InputFile, str] = {}
        self.namesakes = 0
        with locks.waiting(folder / f"{NAME}.lock"):
            self._load()
            others = self._recognise(extension)
            self._follow_moves(others)
            self._name_the_rest(extension, others)

    def _origin(self, path: Path) -> str:
        try:
            return Path(os.path.relpath(path, self._real_folder)).as_posix()
        except ValueError:  # On another drive.
            return path.as_posix()

    def _is_gone(self, origin: str) -> bool:
        return not os.path.lexists(self._real_folder / origin)

    def _load(self) -> None:
        with contextlib.suppress(FileNotFoundError), (self._folder / NAME).open("rb") as lines:
            for line in lines:
                # A kill may leave half a line, and its result is then made again.
                with contextlib.suppress(ValueError, TypeError):
                    result, *entry = json.loads(line)
                    self._entries[result] = _Entry(*entry)

    def _append(self, entries: Iterable[tuple[str, _Entry]]) -> None:
        """Appends with a single write, so that several processes can share the folder."""
        added = dict(entries)
        self._entries |= added
        text = "".join(f"\n{json.dumps([name, *entry])}" for name, entry in added.items())
        if text:
            with (self._folder / NAME).open("ab", buffering=0) as lines:
                lines.write(text.encode())

    def _unnamed(self) -> list[InputFile]:
        return [file for file in self._origins if file not in self.names]

    def _recognise(self, extension: str) -> dict[str, str]:
        """Names the inputs that are where they were. Returns the other results, by origin."""
        results = {e.origin: name for name, e in self._entries.items() if name.endswith(extension)}
        for file, origin in self._origins.items():
            if name := results.get(origin) or results.get(_digest(str(Path(origin)))):
                self.names[file] = name
        named = set(self.names.values())
        return {origin: name for origin, name in results.items() if name not in named}

    def _follow_moves(self, others: dict[str, str]) -> None:
        """Gives an input that has moved the result that it had, and takes that from `others`."""
        by_content = collections.defaultdict(list)
        for origin, name in others.items():
            by_content[self._entries[name].content].append(origin)
        by_content.pop(None, None)
        file_names = {Path(origin).name for origin in others}
        moved: dict[InputFile, str] = {}
        roots = collections.Counter[str]()
        for file in self._unnamed():
            if file.path.name in file_names and (origins := by_content.get(_content(file))):
                moved[file] = origin = origins.pop(0)
                roots[origin.removesuffix(file.name.as_posix())] += self._is_gone(origin)
        # A file that was also edited is known by the company that it keeps. A name alone is too
        # little: the next batch of a job may well use the names of the last.
        taken = set(moved.values())
        for root, unchanged in roots.most_common(1):
            places = {f: root + f.name.as_posix() for f in self._unnamed() if f not in moved}
            edited = {
                file: origin
                for file, origin in places.items()
                if origin in others and origin not in taken and self._is_gone(origin)
            }
            if len(edited) <= unchanged:
                moved |= edited
        names = {f: others.pop(origin) for f, origin in moved.items() if origin in others}
        self.names |= names
        self._append(
            (name, self._entries[name]._replace(origin=self._origins[file]))
            for file, name in names.items()
        )

    def _name_the_rest(self, extension: str, others: dict[str, str]) -> None:
        """Names a result after its input. Names that would clash gain a digest of the path."""
        elsewhere = {
            name.casefold()
            for origin, name in others.items()
            if (self._folder / name).exists() or not self._is_gone(origin)
        }
        new = {file: file.stem + extension for file in self._unnamed()}
        uses = collections.Counter(map(str.casefold, [*new.values(), *self.names.values()]))
        for file, name in new.items():
            self.namesakes += name.casefold() in elsewhere
            if name.casefold() in elsewhere or uses[name.casefold()] > 1:
                new[file] = f"{file.stem}-{_digest(self._origins[file])[:8]}{extension}"
        self.names |= new
        self._append((name, _Entry(self._origins[file], _RESERVED)) for file, name in new.items())

    def state(self, file: InputFile) -> str | None:
        """A digest that changes when the input or the settings do. None for a pipe."""
        if not file.path.is_file():
            return None
        stats = [(s.st_size, s.st_mtime_ns) for s in map(os.stat, with_companions(file.path))]
        return _digest([self._settings, file.stem, stats])

    def result(self, file: InputFile) -> Path:
        """Where an input's result goes."""
        return self._folder / self.names[file]

    def is_done(self, file: InputFile, state: str | None) -> bool:
        """Whether the result is there, and came without fault from an input in this state."""
        recorded = self._entries[self.names[file]].state
        return state is not None and recorded == state and self.result(file).exists()

    def is_foreign(self, file: InputFile) -> bool:
        """Whether a file that no run wrote has the result's name."""
        return self._entries[self.names[file]].state == _RESERVED and self.result(file).exists()

    def begin(self, file: InputFile) -> None:
        """Records that a result is about to be written."""
        self._append([(self.names[file], _Entry(self._origins[file], None, _content(file)))])

    def finish(self, file: InputFile, state: str | None) -> None:
        """Records that a result was written without fault."""
        name = self.names[file]
        self._append([(name, self._entries[name]._replace(state=state))])

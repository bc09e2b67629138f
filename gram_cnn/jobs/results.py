"""The files that a job writes, and what each may replace. Nothing is replaced by less.

In a folder, a result is named after its input's relative path. It belongs to the input that made
it, and another that wants its name is refused. It is made again unless it is whole and current.
"""

import collections
import dataclasses
import filecmp
import hashlib
import itertools
import json
import os
from pathlib import Path

from gram_cnn.core.errors import GramCnnError, option
from gram_cnn.files.compression import unzipped
from gram_cnn.formats.machinery.companions import with_companions
from gram_cnn.formats.machinery.registry import READABLE
from gram_cnn.formats.reading import InputFile, read


class Refused(GramCnnError):
    """A new result may not replace the file that has its name."""


def place(path: Path) -> Path:
    """Where a file is, however its folder was reached. A link to a file is a place of its own."""
    return path.parent.resolve() / path.name


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _documents(path: Path, format: str) -> collections.Counter[int]:
    return collections.Counter(hash((d.id, d.text)) for d in read(path, format, annotations=False))


@dataclasses.dataclass(kw_only=True)
class Result:
    """An output, the inputs that it is made of, and how reading them has gone.

    A hidden file beside the output, its mark, records who owns it and the state it was left in.
    """

    path: Path
    format: str
    files: list[InputFile]
    faults: int = 0
    cut_short: bool = False
    has_text: bool = False

    @property
    def mark(self) -> Path:
        return self.path.with_name(f".gram-cnn-{_digest(self.path.name)}")

    def read_mark(self) -> dict[str, str]:
        """Returns the owner and the state, or nothing if no run has marked the file."""
        try:
            return json.loads(self.mark.read_bytes())
        except (FileNotFoundError, ValueError):
            return {}

    def would_lose(self, draft: Path) -> bool:
        """Whether the earlier file may hold a document that `draft` lacks."""
        if not _has_content(self.path) or filecmp.cmp(self.path, draft, shallow=False):
            return False
        if self.format not in READABLE:
            return True
        try:
            return bool(_documents(self.path, self.format) - _documents(draft, self.format))
        except GramCnnError:
            return True


@dataclasses.dataclass(kw_only=True)
class NamedResult(Result):
    """The one output that the user named. `shard` is such as "1/4", or empty for the whole job."""

    shard: str

    def check(self) -> None:
        """Refuses to let a shard replace anything but its own earlier result."""
        if self.shard and _has_content(self.path) and self.read_mark().get("owner") != self.shard:
            raise Refused(
                f"{self.path} exists and is not the result of {option('shard', self.shard)}. "
                "Give each shard a file of its own, or all of them one folder, ending in /."
            )

    def approve(self, draft: Path) -> None:
        """Refuses the finished draft, or lets it take its place."""
        self.check()  # Again, now that no other writer can come between.
        if not self.has_text and (self.faults or self.would_lose(draft)):
            raise Refused(f"there was no text to read, so {self.path} is not written.")
        if self.faults and self.would_lose(draft):
            beside = draft.replace(self._name_for_incomplete(draft))
            raise Refused(
                f"{self.path} stays as it was, since it may hold documents that could not be "
                f"read this time. The others are in {beside}."
            )
        if self.shard:
            self.mark.write_text(json.dumps({"owner": self.shard}))
        else:
            self.mark.unlink(missing_ok=True)

    def _name_for_incomplete(self, draft: Path) -> Path:
        """A name such as out.incomplete.jsonl that is free, or that holds the same bytes."""
        stem = unzipped(self.path).stem
        extension = self.path.name.removeprefix(stem)
        numbers = itertools.chain([""], (f"-{n}" for n in itertools.count(2)))
        paths = (self.path.with_name(f"{stem}.incomplete{n}{extension}") for n in numbers)
        return next(p for p in paths if not p.exists() or filecmp.cmp(p, draft, shallow=False))


@dataclasses.dataclass(kw_only=True)
class FolderResult(Result):
    """The result of one input file. `settings` stands for all else that decides what it holds."""

    settings: str

    def __post_init__(self) -> None:
        self._input = self.files[0].path
        self._folder = self.path.parent.resolve()
        try:  # Relative, so that inputs and results can move together.
            self._owner = os.path.relpath(place(self._input), self._folder)
        except ValueError:  # On another drive.
            self._owner = str(place(self._input))
        # Taken before reading, so that an edit during the run is noticed by the next.
        read_from = with_companions(self._input) if self._input.is_file() else []
        self._input_stamps = list(map(_stamp, read_from))

    def _mark_for(self, written: Path) -> dict[str, str]:
        state = _digest([self.settings, self._input_stamps, _stamp(written)])
        return {"owner": self._owner, "state": state}

    def _earlier_owner(self) -> Path | None:
        """The input that made the earlier result, if it is still there."""
        owner = self._folder / self.read_mark().get("owner", "")
        return Path(os.path.normpath(owner)) if owner.is_file() else None

    def is_current(self) -> bool:
        """Whether the result is as it was written, from this input as it is now, without fault."""
        return self.path.is_file() and self.read_mark() == self._mark_for(self.path)

    def check(self) -> None:
        """Refuses a name that belongs to another input, or to a file that no run wrote."""
        if _has_content(self.path) and not self.read_mark():
            raise self._refusal("which is not known as the result of an earlier run")
        owner = self._earlier_owner()
        if self.path.exists() and owner and owner != place(self._input):
            raise self._refusal(f"which is the result of {owner}")

    def approve(self, draft: Path) -> None:
        """Refuses the finished draft, or lets it take its place."""
        self.check()  # Again, now that no other writer can come between.
        if self.cut_short:
            raise Refused(f"{self._input} could not be read whole, so {self.path} is not written.")
        # If the owner has gone, this may be the same input after a move, or just a namesake.
        doubtful = self.faults or not self.has_text or not self._earlier_owner()
        if doubtful and self.would_lose(draft):
            raise self._refusal("which may hold documents that were not read this time")
        repeatable = self._input_stamps and not self.faults
        mark = self._mark_for(draft) if repeatable else {"owner": self._owner}
        self.mark.write_text(json.dumps(mark))

    def _refusal(self, reason: str) -> Refused:
        return Refused(
            f"{self._input}: its result would replace {self.path}, {reason}. "
            f"Remove that file, or choose another {option('output')}."
        )

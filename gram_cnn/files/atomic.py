"""Writes a file or a folder whole or not at all."""

import contextlib
import errno
import io
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, TextIO

from gram_cnn.core.errors import GramCnnError
from gram_cnn.files import compression, drafts

Approve = Callable[[Path], None]
"""Shown a finished draft, raises if it may not take its place."""

_DESCRIPTOR = re.compile(r"/(?:dev|proc/self|proc/(?P<process>\d+))/fd/(?P<number>\d+)")
_STANDARD = {"/dev/stdout": "/dev/fd/1", "/dev/stderr": "/dev/fd/2"}
_SYSTEM_FILES = {"lost+found", ".DS_Store"}


def _descriptor(path: Path) -> re.Match[str] | None:
    """The open file that a path such as /dev/stdout stands for."""
    name = os.path.abspath(path)
    match = _DESCRIPTOR.fullmatch(_STANDARD.get(name, name))
    if not match and path.is_symlink() and path.exists():
        return _descriptor(path.parent.resolve() / path.readlink())
    return match


def is_stream(target: str | os.PathLike[str]) -> bool:
    """Whether an output is written to and never replaced: "-", /dev/stdout, a device or a pipe."""
    path = Path(target)
    special = path.exists() and not (path.is_file() or path.is_dir())
    return str(path) == "-" or special or _descriptor(path) is not None


@contextlib.contextmanager
def _stream(path: Path) -> Iterator[IO[bytes]]:
    sys.stdout.flush()
    if str(path) == "-":
        yield sys.stdout.buffer
    elif (match := _descriptor(path)) and not match["process"]:
        # Opened by its name, it would not share its position in the file with the shell.
        with open(int(match["number"]), "wb", closefd=False) as stream:
            yield stream
    else:
        with path.open("ab") as stream:
            yield stream


def _make_ready(draft: Path, target: Path) -> None:
    """Gives a file the permissions of the one that it replaces, and waits until it is on disk."""
    if draft.is_file():
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if target.is_file():
            shutil.copymode(target, draft)


def _move(draft: Path, target: Path) -> None:
    try:
        draft.replace(target)
    except OSError as error:
        if error.errno != errno.EBUSY or not target.is_file():
            raise
        shutil.copyfile(draft, target)  # The file is a mount point, as in a container.


@contextlib.contextmanager
def updating(folder: Path, last: str = "") -> Iterator[Path]:
    """Yields a folder to build in. What it holds goes into `folder` once all of that is on disk.

    Args:
        last: The file to move last, as it tells readers that the others are there.
    """
    with drafts.draft_folder(folder) as draft:
        yield draft
        names = sorted(os.listdir(draft), key=lambda name: name == last)
        for name in names:
            _make_ready(draft / name, folder / name)
        for name in names:
            _move(draft / name, folder / name)


@contextlib.contextmanager
def replacing(target: str | os.PathLike[str], approve: Approve | None = None) -> Iterator[Path]:
    """Yields a path to build a file or folder at, and moves it to `target` on success.

    A file replaces a file, unless that is read-only. An empty folder is filled and not replaced,
    as it may be a mount point. A stream is sent the finished file.
    """
    path = Path(target)
    if is_stream(path):
        with tempfile.TemporaryDirectory() as folder:
            yield (draft := Path(folder, path.name))
            with draft.open("rb") as finished, _stream(path) as stream:
                shutil.copyfileobj(finished, stream)
        return
    path = Path(os.path.realpath(path))
    if path.is_dir():
        require_unused(path, "Choose another name.")
        with drafts.draft_folder(path) as hidden:
            yield (draft := hidden / path.name)
            if not draft.is_dir():
                raise GramCnnError(f"{target} is a folder; expected the name of a file.")
            for name in os.listdir(draft):
                (draft / name).rename(path / name)
        return
    if path.exists() and not os.access(path, os.W_OK):
        raise GramCnnError(f"{target} is read-only. Choose another name.")
    with drafts.draft_folder(path.parent, path.name) as hidden:
        yield (draft := hidden / path.name)
        _make_ready(draft, path)
        if approve:
            approve(draft)
        _move(draft, path)


@contextlib.contextmanager
def text_stream(target: str | os.PathLike[str], approve: Approve | None = None) -> Iterator[TextIO]:
    """Writes UTF-8, with line ends as they are given, whatever the locale and the platform.

    A file appears whole or not at all, and is compressed if its name says so. A stream, such as
    "-", gets the text as it comes.
    """
    path = Path(target)
    if path.is_dir():
        raise GramCnnError(f"{target} is a folder; expected the name of a file.")
    with contextlib.ExitStack() as stack:
        if is_stream(path):
            binary = stack.enter_context(_stream(path))
        else:
            draft = stack.enter_context(replacing(path, approve))
            binary = stack.enter_context(draft.open("wb"))
        on_terminal = binary.isatty()
        if compression.is_compressed(path):
            binary = stack.enter_context(compression.compressing(binary, path))
        stream = io.TextIOWrapper(binary, "utf-8", newline="", line_buffering=on_terminal)
        try:
            yield stream
        finally:
            stream.detach()


def require_unused(folder: Path, advice: str) -> None:
    """Refuses a path that is anything but absent or an empty folder."""
    names = set(os.listdir(folder)) - _SYSTEM_FILES if folder.is_dir() else ()
    if folder.is_file() or not all(map(drafts.is_hidden, names)):
        raise GramCnnError(f"{folder} already exists and is not an empty folder. {advice}")

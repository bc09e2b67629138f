"""Lists the input files in a folder."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePath

from gram_cnn.core.errors import InputError
from gram_cnn.files.compression import extension, unzipped
from gram_cnn.formats.machinery import companions
from gram_cnn.formats.machinery.report import Report

_NOT_INPUT = re.compile(
    r"(readme|licen[cs]e|notice)(\.\w+)?|altgene\.eval|thumbs\.db|desktop\.ini|~\$.*"
    r"|.*(\.(md5|sha256|conf|dtd|key|md|bak)|~)",
    re.IGNORECASE,
)
_UNREAD = re.compile(r"\.(pdf|docx?|pptx?|png|jpe?g|gif|tiff?|eps|svg|mp4|mov|avi|mpe?g|wmv)")
_ARCHIVES = (".zip", ".tar", ".tgz")


def is_input(path: PurePath, report: Report) -> bool:
    """Whether a file in a folder or an archive is one to read. Counts it if it is not."""
    if _UNREAD.fullmatch(suffix := extension(path)):
        report.add(f"{suffix[1:].upper()} files passed over, as they cannot be read")
    elif _NOT_INPUT.fullmatch(path.name):
        report.add("files in folders passed over, such as README and .md5")
    else:
        return True
    return False


def nothing_to_read(name: str, what: str, passed: Report) -> InputError:
    """The error for a folder or an archive without input, which says what it holds instead."""
    held = "".join(f"; {line}" for line in passed.lines())
    return InputError(name, None, f"the {what} holds no input file{held}.")


def _inputs_among(files: list[Path], format: str | None, report: Report) -> list[Path]:
    """Leaves out what is not input, and the files that are read as companions of others."""
    wanted = [file for file in files if is_input(file, report)]
    unpacked = {
        file
        for file in wanted
        if extension(file) in _ARCHIVES and file.with_name(unzipped(file).stem).is_dir()
    }
    report.add("archives passed over, as they lie unpacked beside themselves", len(unpacked))
    annotations = {file for file in wanted if extension(file) in companions.FORMAT_OF}
    if format in ("text", "lines"):
        left_out = unpacked | annotations
    else:
        left_out = unpacked.union(*(companions.with_companions(file)[1:] for file in annotations))
    wanted = [file for file in wanted if file not in left_out]
    if format is None and any(companions.FORMAT_OF[extension(f)] == "brat" for f in annotations):
        bare = sum(extension(file) == ".txt" for file in wanted)
        report.add("texts with no .ann file, in a folder where others have one", bare)
    return wanted


def files_in(
    folder: Path, format: str | None, report: Report, exclude: Path | None = None
) -> Iterator[Path]:
    """Yields the input files at any depth, by name. Hidden ones and `exclude` are left out."""

    def fail(error: OSError) -> None:
        raise error

    excluded = exclude and exclude.resolve()
    visited = {folder.resolve()}
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        entered = []
        for name in sorted(folders):
            real = Path(parent, name).resolve()
            if not name.startswith(".") and real != excluded and real not in visited:
                visited.add(real)
                entered.append(name)
        folders[:] = entered
        files = [Path(parent, name) for name in sorted(names) if not name.startswith(".")]
        yield from _inputs_among(files, format, report)

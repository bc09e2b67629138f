"""Writes a stream of documents to a file, a folder or standard output, whole or not at all."""

import os
import pkgutil
from collections.abc import Iterable
from pathlib import Path

from gram_cnn.core.document import Document
from gram_cnn.core.errors import GramCnnError
from gram_cnn.files import atomic
from gram_cnn.formats.machinery.registry import VIEWS, WRITABLE, by_extension, require
from gram_cnn.formats.machinery.report import Report, counting_losses


def is_folder(path: str | os.PathLike[str]) -> bool:
    """Whether an output path means a folder: it is one, or it ends in a slash."""
    name = os.fspath(path)
    return name != "-" and (name.endswith(("/", os.sep)) or os.path.isdir(name))


def is_file_per_document(path: str | os.PathLike[str], format: str) -> bool:
    """Whether the output is a folder with files named after the documents."""
    return format == "brat" or (format == "text" and is_folder(path))


def write(
    documents: Iterable[Document],
    path: str | os.PathLike[str],
    format: str | None = None,
    *,
    approve: atomic.Approve | None = None,
) -> Report:
    """Writes documents as they come, and returns the counts of what the format could not hold.

    Args:
        path: A file, which is compressed if its name says so, or "-" for standard output. For
            brat, and for text with a file a document, a folder that is absent or empty.
        format: One of WRITABLE. By default the extension decides.
        approve: Shown a finished file before it replaces `path`, and raises to prevent that.
    """
    target, report = Path(path), Report()
    format = format or by_extension(target)
    if format is None:
        raise GramCnnError(f"the name {target} does not say which format to write.")
    entry = require(format, WRITABLE, "write")
    if entry.holds != "all":
        documents = counting_losses(documents, set(entry.holds.split()), report)
    piped = atomic.is_stream(target)
    if is_file_per_document(path, format):
        if piped:
            raise GramCnnError(f"{format} is a folder of files, and {target} cannot be a folder.")
        atomic.require_unused(target, "Choose a new one, or empty it.")
        with atomic.replacing(target) as draft:
            draft.mkdir()
            entry.function("write_folder")(documents, draft, report)
    elif is_folder(path):
        raise GramCnnError(f"{target} is a folder, and {format} is written to a file.")
    elif format == "bc2gm" and not piped:
        entry.function("write_pair")(documents, target, report, approve)
    else:
        with atomic.text_stream(target, approve) as stream:
            if format in VIEWS:
                pkgutil.resolve_name(VIEWS[format])(documents, stream)
            else:
                entry.function(entry.writer)(documents, stream, report)
    return report

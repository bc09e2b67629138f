"""Finds the files that are read together, such as a text and its annotations."""

import glob
from pathlib import Path, PurePath

from gram_cnn.files.compression import SUFFIXES, extension, unzipped

# For the extension of each file of annotations: its format, and its companions' extensions.
FORMAT_OF = {".ann": "brat", ".a1": "brat", ".a2": "brat", ".eval": "bc2gm"}
_COMPANIONS = {
    ".ann": (".txt", ".a1", ".a2"),
    ".a1": (".txt", ".a2"),
    ".a2": (".txt",),
    ".eval": (".in",),  # GENE.eval goes with train.in, so any name will do.
}
EXTENSIONS = {*FORMAT_OF, ".txt", ".in"}


def patterns(path: PurePath) -> list[str]:
    """Glob patterns for the names of a file's companions."""
    stem = "*" if extension(path) == ".eval" else glob.escape(unzipped(path).stem)
    suffixes = _COMPANIONS.get(extension(path), ())
    return [stem + suffix + packing for suffix in suffixes for packing in ("", *SUFFIXES)]


def namesake(path: Path, suffix: str) -> Path | None:
    """The file beside this one whose name differs only in its extension, if there is one."""
    endings = (suffix, suffix.upper(), *(suffix + packing for packing in SUFFIXES))
    files = (path.with_name(unzipped(path).stem + ending) for ending in endings)
    return next(filter(Path.is_file, files), None)


def with_companions(path: Path) -> list[Path]:
    """A file and those that are read with it."""
    suffixes = _COMPANIONS.get(extension(path), ())
    found = [file for suffix in suffixes if (file := namesake(path, suffix))]
    if not found and extension(path) == ".eval" and path.is_file():
        found = sorted(file for file in path.parent.iterdir() if extension(file) == ".in")
    return [path, *found]

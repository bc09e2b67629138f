"""Finds the files that are read together, such as a text and its annotations."""

import glob
from pathlib import Path, PurePath

from gram_cnn.files.compression import SUFFIXES, extension, unzipped
from gram_cnn.formats.machinery.registry import FORMATS

# For the extension of each file of annotations: its format, and the names of its companions.
FORMAT_OF = {suffix: name for name, entry in FORMATS.items() for suffix in entry.companions}
_NAMES = {suffix: FORMATS[name].companions[suffix] for suffix, name in FORMAT_OF.items()}
EXTENSIONS = {*_NAMES, *(PurePath(name).suffix for names in _NAMES.values() for name in names)}


def patterns(path: PurePath) -> list[str]:
    """Glob patterns for the names of a file's companions."""
    stem = glob.escape(unzipped(path).stem)
    names = _NAMES.get(extension(path), ())
    return [name.format(stem) + end for name in names for end in ("", *SUFFIXES)]


def namesake(path: Path, suffix: str) -> Path | None:
    """The file beside this one whose name differs only in its extension, if there is one."""
    stem = unzipped(path).stem
    ends = (suffix, suffix.upper(), *(suffix + end for end in SUFFIXES))
    return next((file for end in ends if (file := path.with_name(stem + end)).is_file()), None)


def with_companions(path: Path) -> list[Path]:
    """A file and those that are read with it. A namesake is preferred to all that `*` matches."""
    files = [path]
    for name in _NAMES.get(extension(path), ()):
        suffix = PurePath(name).suffix
        if found := namesake(path, suffix):
            files.append(found)
        elif name.startswith("*") and path.is_file():
            files += sorted(file for file in path.parent.iterdir() if extension(file) == suffix)
    return files

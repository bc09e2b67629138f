"""Published files, pinned by checksum: from the user's own copies, the cache or the network."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from gram_cnn.core.errors import GramCnnError
from gram_cnn.files import atomic, locks
from gram_cnn.files.checksums import checksum

DATA_VARIABLE = "GRAM_CNN_DATA"
CACHE_VARIABLE = "GRAM_CNN_CACHE"
_TIMEOUT_SECONDS = 30


class Source(NamedTuple):
    """A published file.

    Attributes:
        name: Its path within a data folder, such as vocabularies/mondo.json.
        address: Empty if it cannot be downloaded.
    """

    name: str
    address: str
    sha256: str


def _named_folder(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser() if value else None


def data_folder() -> Path | None:
    """The folder that GRAM_CNN_DATA names, which takes the place of every download."""
    return _named_folder(DATA_VARIABLE)


def cache_folder() -> Path:
    """Where downloads and what is built from them are kept. It may not exist yet."""
    import pooch

    return _named_folder(CACHE_VARIABLE) or pooch.os_cache("gram-cnn")


def fetch(source: Source) -> Path:
    """Returns the file: from GRAM_CNN_DATA if that is set, or else from the cache, downloaded once.

    A copy in GRAM_CNN_DATA is taken as it is, so that users can bring another release.
    """
    if data := data_folder():
        if not (data / source.name).is_file():
            instead = f"Get it from {source.address}, or unset {DATA_VARIABLE} to download it."
            raise GramCnnError(
                f"{DATA_VARIABLE}={data} lacks {source.name}. "
                + (instead if source.address else "It cannot be downloaded.")
            )
        return data / source.name
    target = cache_folder() / "data" / source.name
    with locks.waiting(target.with_name(f".{target.name}.lock")):
        if not target.is_file() or checksum(target) != source.sha256:
            advice = f"If you have it, set {DATA_VARIABLE} to a folder that holds {source.name}."
            download(source, target, advice)
    return target


def download(source: Source, target: Path, advice: str) -> None:
    """Downloads to `target`, whole and checked or not at all. An error ends with `advice`."""
    if not source.address:
        raise GramCnnError(f"{source.name} is missing, and cannot be downloaded.\n{advice}")
    import pooch

    print(f"Downloading {source.address}", file=sys.stderr)
    watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    get = pooch.HTTPDownloader(progressbar=watched, chunk_size=1 << 16, timeout=_TIMEOUT_SECONDS)
    with atomic.replacing(target) as draft:
        try:
            get(source.address, draft, None)
            if (actual := checksum(draft)) != source.sha256:
                raise OSError(f"its SHA-256 is {actual}, not {source.sha256}")
        except OSError as error:  # The errors of `requests` are among them.
            raise GramCnnError(
                f"could not download {source.address}: {_cause(error)}.\n{advice}"
            ) from None


def _cause(error: BaseException) -> str:
    """The innermost reason, without the layers of connection pools around it."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or str(error)

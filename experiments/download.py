"""Finds the corpora and NLTK's data in a local folder, or downloads them."""

import csv
import os
import shutil
import sys
import urllib.parse
from pathlib import Path
from typing import NamedTuple

import requests
from requests.adapters import HTTPAdapter, Retry

from gram_cnn.core.errors import GramCnnError
from gram_cnn.files import atomic
from gram_cnn.files.checksums import checksum

SOURCES = Path(__file__).with_name("sources.tsv")
DOWNLOADS = Path("data")

_NOTICES = ("LICENSE", "NOTICE")  # Downloaded with a corpus, but not asked of a local copy.
_NLTK_RESOURCES = ("tokenizers/punkt_tab/english/", "taggers/averaged_perceptron_tagger_eng/")
_TIMEOUT_SECONDS = 30
# A busy host is asked again for about a minute, or after the time that it names.
_RETRY = Retry(
    total=6, connect=1, other=0, backoff_factor=1, status_forcelist=(429, 500, 502, 503, 504)
)


class Source(NamedTuple):
    """A published file.

    Attributes:
        name: Its path within its corpus's folder.
        address: Empty if it cannot be downloaded.
    """

    name: str
    address: str
    sha256: str


def fetch(corpus: str, data: Path | None = None) -> Path:
    """Returns the folder that holds a corpus's files.

    Args:
        corpus: The name of its folder in sources.tsv, such as ncbi-disease.
        data: The corpus's folder, the folder of all corpora, or the parent of that. Without it
            or GRAM_CNN_DATA, whatever ./data lacks is downloaded there.
    """
    if local := _local_folder(data):
        return _find(corpus, local)
    return _download_all(
        corpus, f"If you have the files of {corpus}, name their folder with DATA=."
    )


def fetch_nltk(data: Path | None = None) -> None:
    """Makes sure that NLTK finds its sentence splitter and POS tagger, in child processes too."""
    places = [DOWNLOADS.resolve()]
    if local := _local_folder(data):
        places = [local, local.parent, local.parent.parent, *places]
    for place in places:
        if not _nltk_has_data() and (place / "nltk_data").is_dir():
            _show_to_nltk(place / "nltk_data")
    if _nltk_has_data():
        return
    # NLTK's own downloader neither asks again nor goes through a proxy.
    folder = _download_all(
        "nltk_data",
        "Set NLTK_DATA to a folder that holds NLTK's punkt_tab and averaged_perceptron_tagger_eng, "
        "or put a folder named nltk_data in or beside the one that DATA= names.",
    )
    for archive in folder.glob("*/*.zip"):
        shutil.unpack_archive(archive, archive.parent)
    # NLTK refuses data that the group may change, as umask 002 would let it.
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)
    _show_to_nltk(folder)


def _nltk_has_data() -> bool:
    import nltk

    try:
        for resource in _NLTK_RESOURCES:
            nltk.data.find(resource)
    except LookupError:
        return False
    return True


def _show_to_nltk(folder: Path) -> None:
    import nltk

    if str(folder) not in nltk.data.path:
        nltk.data.path.append(str(folder))
        folders = filter(None, [os.environ.get("NLTK_DATA"), str(folder)])
        os.environ["NLTK_DATA"] = os.pathsep.join(folders)


def _local_folder(data: Path | None) -> Path | None:
    named = data or os.environ.get("GRAM_CNN_DATA")
    return Path(named).expanduser().resolve() if named else None


def _sources(corpus: str) -> list[Source]:
    corpora: dict[str, list[Source]] = {}
    with SOURCES.open(encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            name, _, file = row["file"].partition("/")
            corpora.setdefault(name, []).append(Source(file, row["address"], row["sha256"]))
    if corpus not in corpora:
        raise GramCnnError(f"there is no corpus {corpus!r}. There are: {', '.join(corpora)}.")
    return corpora[corpus]


def _download_all(corpus: str, advice: str) -> Path:
    """Downloads what ./data lacks of a corpus. An error ends with `advice`."""
    folder = (DOWNLOADS / corpus).resolve()
    for source in _sources(corpus):
        target = folder / source.name
        if target.exists():
            if checksum(target) != source.sha256:
                raise GramCnnError(
                    f"{target} differs from the published file. Delete it to download it again, "
                    f"or use it as it is with DATA={folder.parent}."
                )
        elif not source.address:
            raise GramCnnError(f"{source.name} is missing, and cannot be downloaded.\n{advice}")
        else:
            try:
                _download(source, target)
            except OSError as error:  # The errors of `requests` are among them.
                cause = _cause(error, source.address)
                raise GramCnnError(
                    f"could not download {source.address}: {cause}.\n{advice}"
                ) from None
    return folder


def _download(source: Source, target: Path) -> None:
    """Writes `target` whole and checked, or not at all."""
    print(f"Downloading {source.address}", file=sys.stderr)
    with requests.Session() as session:
        session.mount(source.address, HTTPAdapter(max_retries=_RETRY))
        response = session.get(source.address, timeout=_TIMEOUT_SECONDS)
    response.raise_for_status()
    with atomic.replacing(target) as draft:
        draft.write_bytes(response.content)
        if (actual := checksum(draft)) != source.sha256:
            raise OSError(f"its SHA-256 is {actual}, not {source.sha256}")


def _cause(error: BaseException, address: str) -> str:
    """The innermost reason, and the proxy if one was in the way."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    reason = getattr(error, "strerror", None) or str(error)
    proxy = requests.utils.select_proxy(address, requests.utils.get_environ_proxies(address))
    if not proxy:
        return reason
    host = urllib.parse.urlsplit(proxy if "//" in proxy else f"//{proxy}").netloc
    host = host.rpartition("@")[2]  # Leaves out any password.
    return (
        f"{reason}.\nThe request went through the proxy {host}. Check HTTPS_PROXY and NO_PROXY, "
        "and set REQUESTS_CA_BUNDLE if the proxy has a certificate of its own"
    )


def _find(corpus: str, data: Path) -> Path:
    if not data.is_dir():
        raise GramCnnError(f"the data folder {data} is not a folder.")
    needed = [source for source in _sources(corpus) if source.name not in _NOTICES]
    folders = [data / corpus, data / "data" / corpus, data, data.parent / corpus]
    absent = {
        folder: [source.name for source in needed if not (folder / source.name).is_file()]
        for folder in folders
    }
    folder = min(folders, key=lambda place: len(absent[place]))
    if absent[folder]:
        if all(source.address for source in needed):
            advice = "Without DATA= and GRAM_CNN_DATA it is downloaded."
        else:
            advice = "It cannot be downloaded."
        lacking = ", ".join(absent[folder])
        raise GramCnnError(f"{data} does not hold {corpus}: {folder} lacks {lacking}. {advice}")
    for source in needed:
        if checksum(folder / source.name) != source.sha256:
            print(f"Note: {folder / source.name} differs from the published file.", file=sys.stderr)
    return folder

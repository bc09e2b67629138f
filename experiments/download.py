"""Finds the corpora and NLTK's data in a local folder, or downloads them."""

import csv
import os
import sys
from pathlib import Path

from gram_cnn.core.errors import GramCnnError
from gram_cnn.files.checksums import checksum
from gram_cnn.files.downloads import Source, data_folder, download

SOURCES = Path(__file__).with_name("sources.tsv")
DOWNLOADS = Path("data")
_NOTICES = ("LICENSE", "NOTICE")  # Downloaded with a corpus, but not asked of a local copy.
_NLTK_RESOURCES = {
    "punkt_tab": "tokenizers/punkt_tab/english/",
    "averaged_perceptron_tagger_eng": "taggers/averaged_perceptron_tagger_eng/",
}


def fetch(corpus: str, data: Path | None = None) -> Path:
    """Returns the folder that holds a corpus's files.

    Args:
        corpus: The name of its folder in sources.tsv, such as ncbi-disease.
        data: The corpus's folder, the folder of all corpora, or the parent of that. Without it
            or GRAM_CNN_DATA, whatever ./data lacks is downloaded there.
    """
    sources = _sources(corpus)
    if data := data or data_folder():
        return _find(corpus, sources, data.expanduser().resolve())
    folder = (DOWNLOADS / corpus).resolve()
    for source in sources:
        target = folder / source.name
        if not target.exists():
            download(
                source, target, f"If you have the files of {corpus}, name their folder with DATA=."
            )
        elif checksum(target) != source.sha256:
            raise GramCnnError(
                f"{target} differs from the published file. Delete it to download it again, "
                f"or use it as it is with DATA={folder.parent}."
            )
    return folder


def fetch_nltk(data: Path | None = None) -> None:
    """Makes sure that NLTK finds its sentence splitter and POS tagger, in child processes too."""
    import nltk

    def missing() -> list[str]:
        absent = []
        for package, resource in _NLTK_RESOURCES.items():
            try:
                nltk.data.find(resource)
            except LookupError:
                absent.append(package)
        return absent

    def add(folder: Path) -> None:
        nltk.data.path.append(str(folder))
        paths = filter(None, [os.environ.get("NLTK_DATA"), str(folder)])
        os.environ["NLTK_DATA"] = os.pathsep.join(paths)

    data = data or data_folder()
    home = (data or DOWNLOADS).expanduser().resolve()
    for folder in (home, home.parent, home.parent.parent) if data else (home,):
        if (folder / "nltk_data").is_dir() and missing():
            add(folder / "nltk_data")
    if not (packages := missing()):
        return
    target = (DOWNLOADS / "nltk_data").resolve()
    target.mkdir(parents=True, exist_ok=True)
    add(target)
    if not nltk.download(packages, download_dir=str(target), quiet=True) or missing():
        raise GramCnnError(
            f"could not download NLTK's {' and '.join(packages)}. Set NLTK_DATA to a folder that "
            "holds them, or put a folder named nltk_data in or beside the one that DATA= names."
        )


def _sources(corpus: str) -> list[Source]:
    """A corpus's files, named within its folder."""
    corpora: dict[str, list[Source]] = {}
    with SOURCES.open(encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            name, _, file = row["file"].partition("/")
            corpora.setdefault(name, []).append(Source(file, row["address"], row["sha256"]))
    if corpus not in corpora:
        raise GramCnnError(f"there is no corpus {corpus!r}. There are: {', '.join(corpora)}.")
    return corpora[corpus]


def _find(corpus: str, sources: list[Source], data: Path) -> Path:
    if not data.is_dir():
        raise GramCnnError(f"the data folder {data} is not a folder.")
    needed = [source for source in sources if source.name not in _NOTICES]
    folders = [data / corpus, data / "data" / corpus, data, data.parent / corpus]
    absent = {
        folder: [source.name for source in needed if not (folder / source.name).is_file()]
        for folder in folders
    }
    folder = min(folders, key=lambda place: len(absent[place]))
    if absent[folder]:
        published = all(source.address for source in needed)
        raise GramCnnError(
            f"{data} does not hold {corpus}: {folder} lacks {', '.join(absent[folder])}. "
            + (
                "Without DATA= and GRAM_CNN_DATA it is downloaded."
                if published
                else "It cannot be downloaded."
            )
        )
    for source in needed:
        if checksum(folder / source.name) != source.sha256:
            print(f"Note: {folder / source.name} differs from the published file.", file=sys.stderr)
    return folder

"""The recipe's steps in order. Each result is kept under a name that follows from its inputs."""

import functools
import subprocess
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from experiments import corpora, download, running
from experiments.recipe import collection, curriculum, names, teaching, templates
from experiments.recipe.correction import stages as correction
from gram_cnn import Document, formats
from gram_cnn.files import atomic
from gram_cnn.models import model_folder
from gram_cnn.text.types import only_types
from gram_cnn.vectors import store

HOME = running.RUNS / "bundled"
_EXPERIMENTS = Path(__file__).parent.parent
_FLAGS = _EXPERIMENTS / "flags"


def _code(package: str) -> list[Path]:
    return sorted(path for path in (_EXPERIMENTS / package).iterdir() if path.is_file())


def _halfway(first: Path, last: Path) -> Path:
    """Saves the first model with the mean of the two models' weights."""
    model, other = map(model_folder.load, (first, last))
    model.weights = {name: (own + other.weights[name]) / 2 for name, own in model.weights.items()}
    model_folder.save(model, folder := last.with_name(f"{last.name}-halfway"))
    return folder


class Recipe:
    """The bundled models, as they follow from some unlabelled text."""

    def __init__(self, paths: Sequence[Path], teacher_python: str, seed: int) -> None:
        self._paths, self._teacher_python, self._seed = paths, teacher_python, seed
        inputs = [*paths, download.SOURCES, store.BUNDLED, *_code("recipe"), *_code("teacher")]
        self._home = running.keyed(HOME / "labels", *inputs)

    @functools.cached_property
    def _names(self) -> dict[str, list[str]]:
        return names.read(download.fetch("vocabularies", corpora.data_folder()))

    @functools.cached_property
    def _texts(self) -> list[str]:
        return [*collection.everyday(), *collection.texts(self._paths)]

    def _labels(self, name: str) -> Path:
        if not (self._home / f"{name}.npz").exists():
            lessons, texts = self._home / "lessons.json.gz", self._home / "texts.txt"
            with atomic.replacing(texts) as draft:
                draft.write_bytes("".join(f"{text}\n" for text in self._texts).encode())
            teaching.write_lessons(lessons, self._names)
            given = {"lessons": lessons, "texts": texts, "vectors": store.BUNDLED}
            flags = (f"--{flag}={path}" for flag, path in (given | {"folder": self._home}).items())
            subprocess.check_call([self._teacher_python, "-m", "experiments.teacher", *flags])
        return self._home / f"{name}.npz"

    def _saved(self, name: str, make: Callable[[], Iterable[Document]]) -> Path:
        if not (path := self._home / f"{name}-seed{self._seed}.jsonl").exists():
            formats.write(make(), path, "jsonl")
        return path

    def model(self, name: str) -> Path:
        """Trains a model, or finds it trained, and returns its folder."""
        student = teaching.STUDENTS[name]
        gold = only_types(collection.training(student.corpus), student.types)
        gold = [Document(d.id, d.text, d.entities, d.passages) for d in gold]
        symbols = templates.symbols(collection.training("biored"))

        def course() -> Iterable[Document]:
            everyday = set(collection.everyday())
            labelled = list(teaching.labelled(self._texts, self._labels(name), student))
            return curriculum.course(
                labelled=[document for document in labelled if document.text not in everyday],
                everyday=[document for document in labelled if document.text in everyday],
                gold=gold * student.repeats,
                names=self._names,
                symbols=symbols,
                words=student.words,
                seed=self._seed,
            )

        def revision(words: int, repeats: int) -> Iterable[Document]:
            return curriculum.revision(
                learned=list(formats.read(self._saved(name, course))),
                gold=gold * repeats,
                names=self._names,
                symbols=symbols,
                drills=name == "biomedical",
                words=words,
                seed=self._seed,
            )

        held = collection.development()[student.corpus]
        dev = self._saved(f"{name}-dev", lambda: only_types(held, student.types))
        common = f"--dev={dev}", f"--seed={self._seed}"
        shape = (f"--flagfile={_FLAGS / each}.flags" for each in ("student", name))
        first = running.train(HOME / name, f"--train={self._saved(name, course)}", *shape, *common)
        if not student.revision:
            return first
        revised = self._saved(f"{name}-revision", functools.partial(revision, *student.revision))
        last = running.train(
            HOME / f"{name}-revised",
            f"--train={revised}",
            f"--init_from={first}",
            f"--flagfile={_FLAGS / 'revision.flags'}",
            *common,
        )
        if name == "biomedical":
            return correction.corrected(last, self._paths, [], self._seed)
        return _halfway(first, last) if student.halfway else last

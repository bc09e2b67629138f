"""BiLSTMs, which are slow but fit this corpus better, label text for a deeper GRAM-CNN."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from experiments import teaching
from experiments.corpora import CORPORA
from experiments.recipes import stages
from gram_cnn import Document, formats
from gram_cnn.document import moved

_TEACHERS = (("--neighbour_layers=0",), ("--neighbour_layers=2", "--gated", "--seed=2"))


def _in_runs(sentences: Sequence[Document], size: int = 9) -> Iterator[Document]:
    """Joins consecutive sentences into stand-ins for the abstracts, which the files do not mark."""
    for at in range(0, len(sentences), size):
        joined = Document(str(at), "")
        for part in sentences[at : at + size]:
            start = len(joined.text)
            joined.text += part.text + "\n"
            joined.sentences += [moved(sentence, start) for sentence in part.sentences]
            joined.entities += [moved(mention, start) for mention in part.entities]
        yield joined


def _gold() -> tuple[Path, Path]:
    corpus = CORPORA["jnlpba"]

    def runs() -> Iterator[Document]:
        return _in_runs(stages.clean(corpus.read(corpus.train, corpus.dev)))

    return stages.saved_split(stages.saved("jnlpba", runs, "conll"), 0.04)


def _nearest_texts(paths: Sequence[str], files: Sequence[str]) -> Iterator[Document]:
    """The texts in which a quick model finds the most mentions are the most like the corpus."""
    quick = stages.stage("jnlpba-quick", "jnlpba-teacher", *files, "--epochs=2")
    texts = (text for text in stages.shuffled_texts(paths) if text.count(" ") >= 15)
    ranked = sorted(teaching.vote([quick], texts), key=stages.density, reverse=True)
    return stages.enough(ranked, 4_000_000)


def flags(paths: Sequence[str]) -> list[str]:
    train, dev = _gold()
    files = f"--train={train}", f"--dev={dev}"
    teachers = [
        stages.stage(f"jnlpba-teacher{number}", "jnlpba-teacher", *files, *stages.BILSTM, *shape)
        for number, shape in enumerate(_TEACHERS)
    ]
    nearest = stages.saved("jnlpba-nearest", lambda: _nearest_texts(paths, files))
    labelled = stages.saved(
        "jnlpba-model-labelled",
        lambda: teaching.vote(teachers, (document.text for document in formats.read(nearest))),
    )
    both = f"--train={labelled},{train}", f"--dev={dev}"
    student = stages.stage("jnlpba-student", "jnlpba-student", *both)
    return [*files, f"--init_from={student}"]

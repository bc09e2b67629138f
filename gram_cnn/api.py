"""The functions of `gram_cnn`. Each imports what it needs when it is called."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gram_cnn.core.document import Document
from gram_cnn.core.errors import GramCnnError, UsageError, option

if TYPE_CHECKING:
    import pandas as pd

    from gram_cnn.jobs.evaluation import Evaluation
    from gram_cnn.tagging.tagger import Tagger

_Path = str | os.PathLike[str]
_Corpus = _Path | Iterable[Document]

_MENTION_COLUMNS = {
    "start": "int64",
    "end": "int64",
    "text": "str",
    "type": "str",
    "confidence": "float64",
    "concept_id": "object",
    "concept_name": "object",
    "concept_score": "float64",
}


def _highlighted(document: Document) -> str:
    from gram_cnn.display.html import render_document

    return render_document(document)


# A notebook shows a document through this method. It is added here so that the data model need not
# know the display.
Document._repr_html_ = _highlighted  # type: ignore[attr-defined]


def load(*models: _Path, min_confidence: float = 0.0) -> "Tagger":
    """Loads models, each a bundled name or a model folder, as one tagger. By default `biomedical`.

    Args:
        min_confidence: Mentions less probable than this are left out.
    """
    from gram_cnn.tagging.tagger import Tagger

    return Tagger(models, min_confidence=min_confidence)


def train(train: _Corpus | Iterable[_Corpus], model_dir: _Path, **flags: Any) -> "Tagger":
    """Trains a model, saves it in `model_dir` and loads it. The same call resumes a stopped run.

    Args:
        train: A corpus, which is a path or documents, or a list of corpora. Each teaches only the
            types that it marks.
        flags: Any flag of `gram-cnn train`, such as `init_from="gene"`, `epochs=2` or
            `keep_types=["Gene"]`. `dev` takes what `train` does, and `encoder` also takes a Keras
            layer to put in GramConv's place.
    """
    from gram_cnn.training import workflow

    workflow.train(train, model_dir, **flags)
    return load(Path(model_dir))


def evaluate(gold: _Corpus, predicted: _Corpus | None = None, **flags: Any) -> "Evaluation":
    """Scores predictions, or else a model, against gold mentions. Each may be a path or documents.

    Args:
        flags: Any flag of `gram-cnn evaluate`, such as `ignore_types=True`. `model` may also be a
            list of models or a tagger, and is `biomedical` by default. `link` may also be a linker.

    Returns:
        The scores, such as `.f1` and `.by_type`. Its `.notes` are also issued as warnings.
    """
    from gram_cnn.jobs.evaluation import Evaluator

    result = Evaluator(gold=gold, predicted=predicted, **flags).run()
    for note in result.notes:
        warnings.warn(note, stacklevel=2)
    return result


def export(model: _Path | None = None, output: _Path | None = None) -> None:
    """Writes a model as a SavedModel, which needs only TensorFlow to run.

    Args:
        model: A bundled name or a model folder. By default `biomedical`.
        output: The folder to make. It must be absent or empty.
    """
    from gram_cnn.files import atomic
    from gram_cnn.jobs.guard import protect
    from gram_cnn.models import model_folder

    if not output:
        raise UsageError(f"Name the folder to make with {option('output')}.")
    atomic.require_unused(Path(output), f"Choose another {option('output')}.")
    protect(output)
    loaded = model_folder.load(model_folder.DEFAULT if model is None else model)

    from gram_cnn.network.export import export

    export(loaded, Path(output))


def to_frame(documents: Iterable[Document] | Document) -> "pd.DataFrame":
    """Returns a pandas table with a row for each mention.

    Its columns are the document's `id`, the mention's fields, and any plain values among the
    document's metadata, such as a year.

    >>> from gram_cnn import Document, Mention, to_frame
    >>> to_frame([Document("7", "Gout.", [Mention(0, 4, "Gout", "Disease")])]).iloc[:, :5]
      id  start  end  text     type
    0  7      0    4  Gout  Disease
    """
    try:
        import pandas as pd
    except ImportError:
        raise GramCnnError("to_frame needs pandas: pip install 'gram-cnn[pandas]'.") from None

    columns, rows, others = {"id": "str"} | _MENTION_COLUMNS, [], []
    for number, d in enumerate([documents] if isinstance(documents, Document) else documents, 1):
        if not isinstance(d, Document):
            raise TypeError(f"Item {number} is a {type(d).__name__}; expected a Document.")
        rows += [(d.id, *(getattr(m, name) for name in _MENTION_COLUMNS)) for m in d.entities]
        plain = {k: v for k, v in d.metadata.items() if isinstance(v, str | int | float)}
        others += [plain] * len(d.entities)
    frame = pd.DataFrame(rows, columns=list(columns)).astype(columns)
    clashes = {name: f"{name}_of_document" for name in columns}
    return frame.join(pd.DataFrame(others, frame.index).rename(columns=clashes))

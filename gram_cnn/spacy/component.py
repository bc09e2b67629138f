"""A spaCy component. Installing this package lets spaCy find it as `gram_cnn`.

>>> import spacy
>>> nlp = spacy.blank("en")
>>> _ = nlp.add_pipe("gram_cnn", config={"model": "disease"})
>>> [(span.text, span.label_) for span in nlp("He has Wilson disease.").ents]
[('Wilson disease', 'Disease')]
"""

import dataclasses
import functools
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example

import gram_cnn
from gram_cnn import linking
from gram_cnn.core.document import Mention
from gram_cnn.process import runtime
from gram_cnn.spacy.splitting import split_tokens

if TYPE_CHECKING:
    from gram_cnn.linking.linker import Linker
    from gram_cnn.tagging.tagger import Tagger

_DETAILS = ("confidence", "concept_id", "concept_name", "concept_score")
_TOKENIZER_CACHE = 500_000  # Words. With spaCy's 10,000, tokenising takes longer than tagging.


def _key(span: Span) -> Any:
    """Where `Doc.user_data` holds a span's details. `Doc.from_docs` moves keys of this shape."""
    return "._.", f"gram_cnn {span.label_}", span.start_char, span.end_char


def _detail(name: str, span: Span) -> Any:
    return span.doc.user_data.get(_key(span), {}).get(name)


def _add_extensions() -> None:
    for name in _DETAILS:
        if not Span.has_extension(name):
            Span.set_extension(name, getter=functools.partial(_detail, name))


def _annotate(doc: Doc, mentions: list[Mention], spans_key: str) -> None:
    split_tokens(doc, {edge for m in mentions for edge in (m.start, m.end)})
    spans: list[Any] = [
        doc.char_span(m.start, m.end, m.type or "Entity", m.concept_id or "") for m in mentions
    ]
    for mention, span in zip(mentions, spans, strict=True):
        doc.user_data[_key(span)] = {name: getattr(mention, name) for name in _DETAILS}
    doc.spans[spans_key] = spans
    # `ents` cannot overlap. The more confident mention wins, and any wins over an earlier ent.
    surest_first = sorted(spans, key=lambda span: _detail("confidence", span) or 1, reverse=True)
    ents, taken = [], set[int]()
    for span in [*surest_first, *doc.ents]:
        if taken.isdisjoint(tokens := range(span.start, span.end)):
            taken.update(tokens)
            ents.append(span)
    doc.ents = ents


@dataclasses.dataclass(eq=False)
class Component:
    """Fills `doc.ents` and a span group. Models load at the first text, so also after a fork."""

    models: list[str]
    min_confidence: float
    link_settings: linking.Settings
    spans_key: str

    @functools.cached_property
    def tagger(self) -> "Tagger":
        runtime.only_tagging()
        return gram_cnn.load(*self.models, min_confidence=self.min_confidence)

    @functools.cached_property
    def linker(self) -> "Linker | None":
        return self.link_settings.load() if self.link_settings else None

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int | None = None) -> Iterator[Doc]:
        """Tags a stream. The tagger makes its own batches, and runs while spaCy tokenises more."""
        _add_extensions()  # This may be a new process.
        docs, ahead = itertools.tee(docs)
        tagged = self.tagger.tag(doc.text for doc in ahead)
        results = self.linker.link(tagged) if self.linker else tagged
        for result, doc in zip(results, docs, strict=True):
            _annotate(doc, result.entities, self.spans_key)
            yield doc

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        """Gives `nlp.evaluate` the scores that spaCy's own entity recogniser does."""
        return get_ner_prf(examples)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Copies the models that are not bundled, so that the saved pipeline holds them."""
        from gram_cnn.models import model_folder

        for number, name in enumerate(self.models):
            if name not in model_folder.bundled_names():
                model_folder.save(model_folder.load(name), Path(path, f"model-{number}"))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Component":
        """Turns to the copies that `to_disk` made."""
        for number in range(len(self.models)):
            if (copy := Path(path, f"model-{number}").absolute()).is_dir():
                self.models[number] = str(copy)
                vars(self).pop("tagger", None)
        return self


@Language.factory(
    "gram_cnn",
    default_config={
        **dict.fromkeys(["model", "link", "link_threshold", "terms", "organism"]),
        "min_confidence": 0.0,
        "spans_key": "gram_cnn",
    },
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type"],
    retokenizes=True,
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_component(
    nlp: Language,
    name: str,
    model: str | list[str] | None,
    min_confidence: float,
    link: str | list[str] | None,
    link_threshold: float | None,
    terms: str | list[str] | None,
    organism: str | int | None,
    spans_key: str,
) -> Component:
    """Makes the component. The settings are the flags of `gram-cnn tag`, and the group's name."""
    _add_extensions()
    if hasattr(nlp.tokenizer, "max_cache_size"):
        nlp.tokenizer.max_cache_size = max(nlp.tokenizer.max_cache_size, _TOKENIZER_CACHE)
    if isinstance(model, str):
        model = [model] if Path(model).exists() else model.split(",")
    settings = linking.Settings.of(link, terms=terms, organism=organism, threshold=link_threshold)
    return Component(list(model or ()), min_confidence, settings, spans_key)

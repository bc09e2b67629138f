"""A spaCy component. Installing this package lets spaCy find it as `gram_cnn`.

>>> import spacy
>>> nlp = spacy.blank("en")
>>> _ = nlp.add_pipe("gram_cnn", config={"model": "disease"})
>>> [(span.text, span.label_) for span in nlp("He has Wilson disease.").ents]
[('Wilson disease', 'Disease')]
"""

import collections
import dataclasses
import functools
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import minibatch

import gram_cnn
from gram_cnn.core.document import Mention

if TYPE_CHECKING:
    from gram_cnn.linking.linker import Linker
    from gram_cnn.tagging.tagger import Tagger

_DETAILS = ("confidence", "concept_id", "concept_name", "concept_score")


def _key(span: Span) -> str:
    """Where `Doc.user_data` holds a span's details. spaCy's own keys leave out the label."""
    return f"gram_cnn {span.start_char} {span.end_char} {span.label_}"


def _detail(name: str, span: Span) -> Any:
    return span.doc.user_data.get(_key(span), {}).get(name)


def _add_extensions() -> None:
    for name in _DETAILS:
        if not Span.has_extension(name):
            Span.set_extension(name, getter=functools.partial(_detail, name))


def _split_tokens(doc: Doc, edges: set[int]) -> None:
    """Splits each token that has one of `edges` inside it, as `ABC1-deficient` may."""
    cuts = collections.defaultdict[int, list[int]](list)
    for edge in sorted(edges):
        near = doc.char_span(edge, edge + 1, alignment_mode="expand")
        if near and near.start_char < edge < near[0].idx + len(near[0]):
            cuts[near.start].append(edge - near.start_char)
    if not cuts:
        return
    # Splitting moves the tokens from under the spans that other components have left.
    groups = {
        name: [(s.start_char, s.end_char, s.label, s.kb_id, s.id) for s in group]
        for name, group in doc.spans.items()
    }
    with doc.retokenize() as retokenizer:
        for number, offsets in cuts.items():
            token = doc[number]
            parts = [token.text[a:b] for a, b in itertools.pairwise([0, *offsets, len(token)])]
            first = (token, 0) if token.head == token else token.head
            retokenizer.split(token, parts, [first, *[(token, 0)] * len(offsets)])
    for name, rows in groups.items():
        for number, (start, end, label, kb_id, id) in enumerate(rows):
            doc.spans[name][number] = doc.char_span(start, end, label, kb_id, span_id=id)


@dataclasses.dataclass(eq=False)
class Component:
    """Fills `doc.ents` and a span group. Models load at the first text, so also after a fork."""

    models: list[str]
    min_confidence: float
    link: str | list[str] | None
    link_threshold: float | None
    spans_key: str

    @functools.cached_property
    def tagger(self) -> "Tagger":
        return gram_cnn.load(*self.models, min_confidence=self.min_confidence)

    @functools.cached_property
    def linker(self) -> "Linker | None":
        if not self.link:
            return None
        return gram_cnn.linking.load(self.link, threshold=self.link_threshold)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        """Tags the documents a batch at a time."""
        _add_extensions()  # This may be a new process.
        for batch in minibatch(docs, batch_size):
            tagged = self.tagger.tag([doc.text for doc in batch])
            results = self.linker.link(tagged) if self.linker else tagged
            for doc, result in zip(batch, results, strict=True):
                self._annotate(doc, result.entities)
                yield doc

    def _annotate(self, doc: Doc, mentions: list[Mention]) -> None:
        _split_tokens(doc, {edge for m in mentions for edge in (m.start, m.end)})
        spans = []
        for m in mentions:
            span = doc.char_span(m.start, m.end, m.type or "Entity", m.concept_id or "")
            assert span is not None
            doc.user_data[_key(span)] = {name: getattr(m, name) for name in _DETAILS}
            spans.append(span)
        doc.spans[self.spans_key] = spans
        # `ents` cannot overlap. The more confident mention wins, and any wins over an earlier ent.
        ents, taken = [], set[int]()
        for span in [*sorted(spans, key=lambda s: -_detail("confidence", s)), *doc.ents]:
            if taken.isdisjoint(tokens := range(span.start, span.end)):
                taken.update(tokens)
                ents.append(span)
        doc.ents = ents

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
        "model": None,
        "min_confidence": 0.0,
        "link": None,
        "link_threshold": None,
        "spans_key": "gram_cnn",
    },
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type"],
    retokenizes=True,
)
def make_component(
    nlp: Language,
    name: str,
    model: str | list[str] | None,
    min_confidence: float,
    link: str | list[str] | None,
    link_threshold: float | None,
    spans_key: str,
) -> Component:
    """Makes the component. The settings are the flags of `gram-cnn tag`, and the group's name."""
    _add_extensions()
    if isinstance(model, str):
        model = [model] if Path(model).exists() else model.split(",")
    return Component(list(model or ()), min_confidence, link, link_threshold, spans_key)

"""Documents and mentions. Offsets count code points of the untouched text, end exclusive."""

import dataclasses
from typing import Any, TypeVar

Span = tuple[int, int]


@dataclasses.dataclass(slots=True)
class Mention:
    """A stretch of text that names an entity.

    Attributes:
        confidence: The probability that exactly this span has this type. None in gold data.
        fragments: The parts of a discontinuous mention, which `start` and `end` then enclose.
        metadata: Whatever else the source format said of the mention.
    """

    start: int
    end: int
    text: str
    type: str
    confidence: float | None = None
    concept_id: str | None = None
    concept_name: str | None = None
    concept_score: float | None = None
    fragments: tuple[Span, ...] = ()
    metadata: dict[str, Any] | None = None


@dataclasses.dataclass(slots=True)
class Passage:
    """A title, abstract or paragraph. No predicted mention crosses its edges."""

    start: int
    end: int
    kind: str = ""
    metadata: dict[str, Any] | None = None


@dataclasses.dataclass(slots=True)
class Sentence:
    """A sentence that the source file marked out, with its tokens and POS tags if it gave them.

    Attributes:
        tags: The entity tags just as a column file spelled them, ill-formed ones included. Tagging
            leaves them alone, so they are predictions only if the file held predictions.
    """

    start: int
    end: int
    tokens: list[Span] | None = None
    pos: list[str] | None = None
    tags: list[str] | None = None


class FoundSentence(Sentence):
    """A sentence that the tagger found. It binds no later tagging, and no file records it."""

    __slots__ = ()


@dataclasses.dataclass(slots=True)
class Document:
    """A text and the mentions in it.

    Attributes:
        passages: In order and apart. Empty when the text is all one passage.
        sentences: Those that the source file marked, or else, once tagged, those that were found.
        metadata: Whatever else the source said of the document: a JSON Lines record's other keys
            as they were, and what only one format can hold under that format's name.
    """

    id: str
    text: str
    entities: list[Mention] = dataclasses.field(default_factory=list)
    passages: list[Passage] = dataclasses.field(default_factory=list)
    sentences: list[Sentence] = dataclasses.field(default_factory=list)
    metadata: dict[str, Any] = dataclasses.field(default_factory=dict)

    @property
    def marked_sentences(self) -> list[Sentence]:
        """The sentences, if it was the source that fixed them."""
        found = self.sentences and isinstance(self.sentences[0], FoundSentence)
        return [] if found else self.sentences


_Part = TypeVar("_Part", Mention, Sentence)


def moved(part: _Part, distance: int) -> _Part:
    """Returns a copy of a mention or a sentence with `distance` added to every offset."""
    inner = "fragments" if isinstance(part, Mention) else "tokens"
    spans = getattr(part, inner)
    spans = spans and type(spans)((start + distance, end + distance) for start, end in spans)
    ends = {"start": part.start + distance, "end": part.end + distance}
    return dataclasses.replace(part, **ends, **{inner: spans})  # type: ignore[arg-type]

"""What the linkers of each kind of mention are given, and what they answer."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from gram_cnn.core.document import Document, Mention
from gram_cnn.linking.expansion import expand

NO_CONCEPT = "-"  # As an id, it says that a name is known to have no concept.


class Link(NamedTuple):
    """A concept for a mention.

    Attributes:
        id: The concept's id, or those of a coordination's parts joined by `|`.
        score: The probability that it is right.
        likely: Whether it is made when the user has set no threshold.
        exact: Whether the mention is one of the concept's names.
        unique: Whether it is such a name, and no other concept has it.
    """

    id: str
    name: str
    score: float
    likely: bool = True
    exact: bool = False
    unique: bool = False


@dataclasses.dataclass(slots=True)
class Context:
    """A document while it is being linked.

    Attributes:
        document: Variants are linked last, so by then its other mentions have their concepts.
        long_forms: What each short form that the document defines stands for.
    """

    document: Document
    long_forms: dict[str, str]

    def spelled_out(self, text: str) -> str:
        """Returns a mention's text with the document's short forms replaced by their long forms."""
        return expand(text, self.long_forms) if self.long_forms else text


class KindLinker(Protocol):
    """Links the mentions of one kind, such as genes. Many threads may call it at once."""

    def link(self, mentions: Sequence[Mention], context: Context) -> Sequence[Link | None]:
        """Returns the best link for each of these mentions of a document, and changes nothing."""

    def aliases(self, canonical_id: str) -> Sequence[str]:
        """Returns every canonical id of the concept that has this one, or none if it is unknown."""

    def name_of(self, canonical_id: str) -> str | None:
        """Returns the name of the concept that has this id, if it is known."""

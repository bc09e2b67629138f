"""Groups a document's mentions by sentence."""

import bisect
import dataclasses
import operator
from collections.abc import Iterable

from gram_cnn.core.document import Document, Mention
from gram_cnn.text.splitting import sentence_starts

# Text with no full stops, such as a table, is cut where its mentions lie further apart than this.
_LONGEST = 1000


@dataclasses.dataclass(slots=True)
class Group:
    """The mentions of one sentence, in order.

    Attributes:
        reach: Where the last of them ends.
    """

    start: int
    end: int
    reach: int
    mentions: list[Mention]

    def excerpt(self, text: str) -> tuple[str, int]:
        """The sentence, less any long stretch with no mention, and the offset of its start."""
        start = max(self.start, self.mentions[0].start - _LONGEST // 2)
        end = min(self.end, self.reach + _LONGEST // 2)
        before, after = "…" * (start > self.start), "…" * (end < self.end)
        return f"{before}{text[start:end]}{after}", start - len(before)


def by_sentence(document: Document, mentions: Iterable[Mention]) -> tuple[list[Group], int]:
    """Returns the sentences that have mentions, and the number of all sentences."""
    text = document.text
    starts = [sentence.start for sentence in document.marked_sentences] or sentence_starts(text)
    edges = sorted({0, len(text), *starts, *[passage.start for passage in document.passages]})
    groups: list[Group] = []
    total = len(edges) - 1
    last = Group(0, 0, 0, [])
    for mention in sorted(mentions, key=operator.attrgetter("start")):
        inside = mention.start < last.end
        if not inside or mention.start - last.mentions[0].start > _LONGEST:
            total += inside
            start = edges[bisect.bisect_right(edges, mention.start) - 1]
            groups.append(last := Group(start, start, start, []))
        last.mentions.append(mention)
        if mention.end > last.reach:
            last.reach = mention.end
            if mention.end > last.end:  # Also when a mention holds a false end of a sentence.
                last.end = edges[bisect.bisect_left(edges, mention.end, hi=len(edges) - 1)]
    return groups, max(total, len(groups))

"""Notes whatever makes a score mean less than it seems to."""

import collections
from collections.abc import Iterator

from gram_cnn.core.errors import option
from gram_cnn.scoring.scorers import Scores
from gram_cnn.text.types import list_types

_HOPELESS = 10  # False mentions of a type to each right one, where gold hardly marks that type.


def of(scores: Scores, gold: set[str], predicted: set[str], ignore_types: bool) -> Iterator[str]:
    """Yields the notes on `scores`, where the two sides could have the types given."""
    right = collections.Counter(p.type for match in scores.matches for _, p in match.found)
    false = collections.Counter(p.type for match in scores.matches for p in match.false)
    if not right and not false:
        yield "The predictions hold no mentions."
    elif not ignore_types and gold != predicted:
        yield (
            f"Only one side has {list_types(gold ^ predicted)}, so all such mentions count as "
            f"errors. {_keeping(gold & predicted)} scores only the shared types."
        )
    elif ignore_types:
        unmarked = {name for name in false if false[name] > _HOPELESS * (right[name] + 1)}
        if unmarked and (marked := right.keys() - unmarked):
            yield (
                f"Gold seems not to mark {list_types(unmarked)}, and such predictions count as "
                f"errors. {_keeping(marked)} leaves them out."
            )
    for ids, fate in (
        (scores.missing, "Gold documents absent from the predictions, and so counted as missed"),
        (scores.extra, "Predicted documents absent from gold, and so not scored"),
    ):
        if ids:
            yield f"{fate}: {len(ids):,}. The first is {ids[0]!r}."


def _keeping(types: set[str]) -> str:
    return option("keep_types", ",".join(sorted(types)))

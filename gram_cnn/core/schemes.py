"""Tag schemes: from one tag a token to typed runs of tokens, and back."""

import functools
import re
from collections.abc import Iterable, Sequence

Chunk = tuple[int, int, str]
"""The first token, the token after the last, and the type."""

_TAG = re.compile(r"([BIESLUM])(?:[-_](.+))?|O", re.IGNORECASE)
_SYNONYMS = {"L": "E", "U": "S", "M": "I"}


@functools.lru_cache(maxsize=4096)
def split_tag(tag: str) -> tuple[str, str] | None:
    """Returns a tag's prefix, as one of B, I, O, E and S, and its type; None if it is no tag."""
    match = _TAG.fullmatch(tag)
    if not match:
        return None
    prefix = (match[1] or "O").upper()
    return _SYNONYMS.get(prefix, prefix), (match[2] or "").strip()


def decode(tags: Sequence[str]) -> list[Chunk]:
    """Finds the chunks of one sentence under IOB1, IOB2, IOBES or BILOU.

    As in conlleval, an inside or end tag that continues no chunk starts one.

    >>> decode(["I-G", "B-G", "I-G", "O"])
    [(0, 1, 'G'), (1, 3, 'G')]
    """
    chunks: list[Chunk] = []
    open_until = -1
    for index, tag in enumerate(tags):
        if tag == "O":
            continue
        parts = split_tag(tag)
        if parts is None:
            raise ValueError(f"{tag!r} is not a tag such as O, B-Gene or I-Gene")
        prefix, type_name = parts
        if prefix == "O":
            continue
        continues = prefix in "IE" and open_until == index and chunks[-1][2] == type_name
        chunks.append((chunks.pop()[0] if continues else index, index + 1, type_name))
        open_until = index + 1 if prefix in "BI" else -1
    return chunks


def encode(chunks: Iterable[Chunk], length: int, scheme: str = "iob2") -> list[str]:
    """Tags a sentence of `length` tokens in iob2 or iobes. The chunks must not overlap."""
    tags = ["O"] * length
    for start, end, type_name in chunks:
        suffix = f"-{type_name}" if type_name else ""
        tags[start:end] = [f"B{suffix}"] + [f"I{suffix}"] * (end - start - 1)
        if scheme == "iobes":
            tags[end - 1] = ("S" if end - start == 1 else "E") + suffix
    return tags

"""Spells a token as the ASCII training corpora would. The text itself is never changed."""

import functools
import unicodedata

# Blocks with an ASCII spelling: Latin, Greek and symbols; ligatures and full-width
# forms; mathematical letters.
_BLOCKS = (range(0x80, 0x2800), range(0xFB00, 0xFFF0), range(0x1D400, 0x1D800))

_SPELLINGS = {
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-"),
    **dict.fromkeys("\u2018\u2019\u201a\u2032\u00b4\u02b9\u02bc", "'"),
    **dict.fromkeys("\u201c\u201d\u201e\u2033\u00ab\u00bb", '"'),
    **dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufeff", ""),
    **dict.fromkeys("\u2044\u2215", "/"),
    "\u00b0": "degrees",
    "\u00b5": "micro",
    "\u00b7": ".",
    "\u00d7": "x",
    "\u00df": "beta",  # In biomedical text a sharp s nearly always stands in for a beta.
    "\u00e6": "ae",
    "\u00f8": "o",
    "\u0153": "oe",
    "\u03bb": "lambda",  # Unicode's name for it is LAMDA.
    "\u03bc": "micro",
    "\u2264": "<",
    "\u2265": ">",
}


def _spell(character: str) -> str:
    if character in _SPELLINGS:
        return _SPELLINGS[character]
    parts = unicodedata.normalize("NFKD", character)
    if parts != character:
        return "".join(map(_spell, parts)).strip()
    if unicodedata.combining(character):
        return ""
    name = unicodedata.name(character, "").split()
    if name[:1] == ["GREEK"] and "LETTER" in name:
        return name[-1].capitalize() if "CAPITAL" in name else name[-1].lower()
    return character


@functools.cache
def spellings() -> dict[int, str]:
    """Returns the replacement for each code point that has one."""
    spelled = {code: _spell(chr(code)) for block in _BLOCKS for code in block}
    return {code: text for code, text in spelled.items() if text != chr(code)}


def fold(token: str) -> str:
    """Spells out Greek letters and drops accents and typography: `TNFα` is `TNFalpha`."""
    return token if token.isascii() else token.translate(spellings())

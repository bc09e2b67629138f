"""Takes out the HTML that databases leave in titles and abstracts."""

import html
import html.entities
import re

from gram_cnn.formats.machinery.report import Report

_REFERENCE = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][\da-fA-F]{1,6};|\w+;)")
# Only known names with well-formed attributes, so that "a<b and c>d" and "Kit<W-sh>" stay.
_TAG = r"""(?i)</?(?:jats:|mml:)?(?:{})(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s*/?>"""
_INLINE = re.compile(
    _TAG.format(r"[abiu]|em|strong|su[bp]|inf|scp?|italic|bold|span|font|small|(?<=mml:)\w+")
)
_BLOCK = re.compile(_TAG.format(r"p|br|h[1-6]|div|[uo]l|li|sec|title|(?<=jats:)[\w-]+"))


def _character(reference: re.Match[str]) -> str:
    if reference[1].startswith("#"):
        return html.unescape(f"&{reference[1]}")
    return html.entities.html5.get(reference[1], reference[0])


def plain(text: str, report: Report) -> str:
    """Makes "D3 in Crohn's" of "D<sub>3</sub> in Crohn&#39;s", and counts the texts that change."""
    if "<" not in text and "&" not in text:
        return text
    pieces = _BLOCK.split(_INLINE.sub("", _REFERENCE.sub(_character, text)))
    result = " ".join(filter(None, map(str.strip, pieces))) if len(pieces) > 1 else pieces[0]
    report.add("texts read without their HTML markup", result != text)
    return result

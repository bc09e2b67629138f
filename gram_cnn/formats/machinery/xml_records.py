"""Cuts an XML file into records and parses each alone.

So memory stays flat, and a malformed record costs only itself. The document type declaration
never reaches the parser: no entity is ever defined, let alone fetched or expanded.
"""

import html.entities
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from gram_cnn.formats.machinery.source import BadRecord, Source

_CHUNK = 1 << 20
_MAX_CHUNK = 16 << 20  # What is read ahead counts towards the limit on a document.
_OVERLAP = 64  # Longer than any mark that we search for.
_END_OF = {"<!--": "-->", "<![CDATA[": "]]>"}  # Tags within these are only text.
# The DTDs or the root declare these prefixes, so a record need not.
_PREFIXES = {
    "mml": "http://www.w3.org/1998/Math/MathML",
    "xlink": "http://www.w3.org/1999/xlink",
    "xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "ali": "http://www.niso.org/schemas/ali/1.0/",
}
_WRAPPER = "<wrapper" + "".join(f' xmlns:{k}="{v}"' for k, v in _PREFIXES.items()) + ">{}</wrapper>"
_NAMED_CHARACTER = re.compile(r"<!\[CDATA\[.*?\]\]>|&(?!(?:amp|lt|gt);)(\w+;)", re.DOTALL)


def text_of(element: Any) -> str:
    """The text, that of <i> and <sup> included. A line end with its indent becomes a space."""
    if element is None:
        return ""
    text = ("".join(element.itertext()) if len(element) else element.text or "").strip()
    return " ".join(filter(None, map(str.strip, text.split("\n")))) if "\n" in text else text


def _numbered(reference: re.Match[str]) -> str:
    """JATS names characters as HTML does, such as &alpha;."""
    characters = html.entities.html5.get(reference[1] or "", "")
    return "".join(f"&#{ord(character)};" for character in characters) or reference[0]


def parse(text: str, line: int, source: Source) -> Any:
    """Parses elements that start at `line` of the file, and returns a parent holding them."""
    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        return etree.fromstring(_WRAPPER.format(source.decoded(text, line)), parser)
    except etree.XMLSyntaxError as error:
        if "ntity" in error.msg and (mended := _NAMED_CHARACTER.sub(_numbered, text)) != text:
            return parse(mended, line, source)
        # The parser's own line numbers count from the start of the record.
        problem = re.sub(r",? line \d+(, column \d+)?", "", error.msg).strip()
        if "ntity" in problem:
            problem += " (entities that a DTD defines are never expanded)"
        raise BadRecord(f"malformed XML: {problem}.", line + (error.lineno or 1) - 1) from None


def _pieces(source: Source, names: tuple[str, ...]) -> Iterator[tuple[int, str, bool]]:
    """Yields the whole file in order as (line, text, whether it is a record)."""
    either = "|".join(names)
    # The start of a comment or of CDATA, a record's end tag (with group 1), or its start tag.
    marks = re.compile(rf"<(?:!--|!\[CDATA\[|(/)(?:{either})\s*>|(?:{either})(?=[\s>]))")
    stream = source.text(None)
    buffer, start, position, line, inside = "", 0, 0, 1, False
    while True:
        mark = marks.search(buffer, position)
        if mark and mark[0] in _END_OF:
            if (end := buffer.find(_END_OF[mark[0]], mark.end())) >= 0:
                position = end
                continue
        elif mark:
            cut = mark.end() if mark[1] else mark.start()
            # A record that lacks its start or end tag is yielded too, and fails to parse.
            yield line, buffer[start:cut], inside or bool(mark[1])
            line += buffer.count("\n", start, cut)
            start, position, inside = cut, mark.end(), not mark[1]
            continue
        # Reading as much again as we hold keeps the copying of a huge record short.
        more = stream.read(min(max(_CHUNK, len(buffer) - start), _MAX_CHUNK))
        if not more:
            if inside or mark:
                raise source.error(line, "the file is cut short in the record that starts here.")
            yield line, buffer[start:], False
            return
        position = (mark.start() if mark else max(position, len(buffer) - _OVERLAP)) - start
        buffer, start = buffer[start:] + more, 0


def records(source: Source, root: str, names: tuple[str, ...]) -> Iterator[tuple[int, Any]]:
    """Yields the line and the element of each record.

    Args:
        root: The element around the records. A file that opens it must close it.
        names: The elements that are records.
    """
    if not re.search(rf"<({'|'.join([root, *names])})[\s>/]", source.head):
        raise source.error(None, f"expected XML with the root <{root}>.")
    is_open = False
    for line, text, is_record in _pieces(source, names):
        if is_record:
            with source.record(line):
                yield line, parse(text, line, source)[0]
        elif root in text:
            for closing, empty in re.findall(rf"<(/?){root}\b[^<>]*?(/?)>", text):
                is_open = not (closing or empty)
    if is_open:
        raise source.error(None, f"the file is cut short: </{root}> is missing.")

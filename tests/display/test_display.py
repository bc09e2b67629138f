"""Highlighted text in pages and terminals."""

import io
import random
import re

import lxml.html
import pytest

from gram_cnn import Document, Mention
from gram_cnn.core.document import Passage
from gram_cnn.display import contents, html, layout, terminal

TEXT = "BRCA1 breast cancer risk"
NESTED = Document(
    "7",
    TEXT,
    [
        Mention(0, 5, "BRCA1", "Gene", 0.5),
        Mention(0, 19, TEXT[:19], "Disease", 0.987, "D1", "Breast Neoplasms"),
    ],
)


class Terminal(io.StringIO):
    def isatty(self):
        return True


def shown(document, stream=None):
    stream = stream or io.StringIO()
    terminal.write([document], stream)
    return stream.getvalue()


def page(documents):
    stream = io.StringIO()
    html.write_page(documents, stream)
    return lxml.html.fromstring(stream.getvalue().encode())


def without_cards(root):
    for card in root.find_class("card"):
        card.drop_tree()
    return root.find_class("text")[0]


def test_each_mention_marks_exactly_its_characters_however_they_overlap():
    rng = random.Random(0)
    text = "ab<c>&d\"e'fg😀hi"
    for _ in range(100):
        spans = [sorted(rng.sample(range(len(text) + 1), 2)) for _ in range(rng.randrange(6))]
        mentions = [Mention(a, b, text[a:b], f"T{i}") for i, (a, b) in enumerate(spans)]
        paragraph = without_cards(page([Document("1", text, mentions)]))
        assert paragraph.text_content() == text
        colours = {e.get("data-type"): e.getparent().get("style") for e in paragraph.iter("mark")}
        for m in mentions:
            marks = paragraph.xpath(".//*[@style=$c]/mark", c=colours[m.type])
            assert "".join(mark.text_content() for mark in marks) == m.text
            assert [mark.get("data-type") for mark in marks].count(m.type) == 1


def test_page_has_a_legend_in_the_mentions_colours():
    root = page([NESTED, NESTED])
    keys = root.find_class("legend")[0]
    assert [key.text for key in keys] == ["Disease 2", "Gene 2"]
    outer, inner = root.find(".//article").find_class("mention")
    assert outer.get("style") == keys[0].get("style") != inner.get("style")


def test_every_link_of_the_index_has_a_target_and_a_full_index_says_so(monkeypatch):
    monkeypatch.setattr(contents, "MOST_ENTRIES", 5)
    composite = Document("8", "a b", [Mention(0, 3, "a b", "Disease", None, "D2|D1")])
    root = page([NESTED, composite, NESTED])
    assert {href[1:] for href in root.xpath("//a/@href")} <= set(root.xpath("//@id"))
    assert [len(entry.findall(".//a")) for entry in root.iter("details")] == [2, 1, 1]
    index = root.find_class("list")[0]
    assert [e.text_content() if e.tag == "h3" else "" for e in index] == [
        "Disease",
        "",
        "",
        "Gene",
        "",
    ]
    assert "The index leaves out the last 1 document." in root.text_content()


def test_two_models_that_agree_give_one_label_and_one_count():
    agreed = [Mention(0, 5, "BRCA1", "Gene", confidence) for confidence in (0.6, 0.9)]
    document = Document("1", TEXT, [*agreed, Mention(0, 5, "BRCA1", "protein", 0.7)])
    root = page([document])
    assert [key.text for key in root.find_class("legend")[0]] == ["Gene 1", "protein 1"]
    assert [mark.get("data-type") for mark in root.iter("mark")] == ["Gene", "protein"]
    assert "[[BRCA1](protein 0.70)](Gene 0.90) breast" in shown(document)


def test_page_is_written_as_documents_arrive():
    stream = io.StringIO()

    def documents():
        yield NESTED
        assert "breast cancer" in stream.getvalue()

    html.write_page(documents(), stream)
    assert stream.getvalue().endswith("</html>\n")


def test_users_text_stays_text():
    attack = "\"'><script>alert(1)</script>\x00\ud800"
    document = Document(attack, attack, [Mention(1, 9, "", attack, 0.5, attack, attack)])
    for root in (page([document]), lxml.html.fromstring(html.render_document(document))):
        assert {script.text for script in root.iter("script")} <= {html.script()}
        assert without_cards(root).text_content() == attack[:-2] + "\ufffd\ufffd"


def test_twelve_types_get_twelve_colours_in_a_page_and_in_a_terminal():
    names = [*"ABCDEF", "Gene", "Disease", "Chemical", "Species", "Variant", "CellLine"]
    document = Document("1", "x" * 12, [Mention(i, i + 1, "x", t) for i, t in enumerate(names)])
    assert len({key.get("style") for key in page([document]).find_class("legend")[0]}) == 12
    terminal.write([document], stream := io.StringIO(), colour=True)
    assert len(set(re.findall(r"48;5;\d+", stream.getvalue()))) == 12
    assert layout.Palette().colour("cell_line") == layout.Palette().colour("CellLine")


def test_plain_text_brackets_nested_crossing_and_discontinuous_mentions():
    assert shown(NESTED) == (
        "# 7\n[[BRCA1](Gene 0.50) breast cancer](Disease 0.99 D1 Breast Neoplasms) risk\n\n"
    )
    crossing = [Mention(0, 3, "", "X"), Mention(2, 5, "", "Y")]
    assert "[a [b](...)](X)[ c](Y)" in shown(Document("1", "a b c", crossing))
    parted = Mention(0, 5, "", "X", fragments=((0, 1), (4, 5)))
    assert "[a](...) b [c](X)" in shown(Document("1", "a b c", [parted]))


def test_a_title_has_its_own_line():
    passages = [Passage(0, 5), Passage(6, 12)]
    document = Document("1", "Gout. Ouch\r\n", [Mention(6, 10, "Ouch", "X")], passages)
    assert shown(document) == "# 1\nGout.\n[Ouch](X)\n\n"


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_terminal_obeys_only_our_escapes(monkeypatch, no_color, coloured):
    monkeypatch.setenv("NO_COLOR", no_color)
    monkeypatch.setenv("TERM", "xterm")
    attack = "\x1b]0;x\x07\x9b2J\r\u202e"
    output = shown(Document(attack, attack + "p53", [Mention(0, 14, "", attack)]), Terminal())
    assert ("\x1b" in output) == coloured
    assert re.sub(r"\x1b\[[\d;]+m|\n", "", output).isprintable()

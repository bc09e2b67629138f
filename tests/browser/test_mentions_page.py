"""The page of tagged documents, and the error report."""

import pytest

from gram_cnn import Document, Mention, formats

NAMES = ["myotonic dystrophy", "DM", "Steinert disease"]
LINK = (0.987, "MESH:D009223", "Myotonic Dystrophy", 0.75)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    documents = []
    for number in range(12):
        name = NAMES[number % 3]
        mentions = [Mention(0, len(name), name, "Disease", *LINK)]
        mentions.append(Mention(len(name) + 5, len(name) + 9, "DMPK", "Gene", 0.5))
        text = f"{name} and DMPK. {'ACGT' * 60} {'More words. ' * 30}"
        metadata = {"title": f"Study {number}", "pmid": str(100 + number)}
        documents.append(Document(f"doc{number}", text, mentions, metadata=metadata))
    path = tmp_path_factory.mktemp("pages") / "mentions.html"
    formats.write(documents, path)
    return path


def card(page):
    return page.locator(".card:visible")


def test_tab_reaches_a_mentions_labelled_facts_and_their_link(visit, corpus):
    page = visit(corpus)
    assert card(page).count() == 0
    for _ in ("Concepts", "Documents", "doc0", "the first mention"):
        page.keyboard.press("Tab")
    assert card(page).inner_text() == (
        "Type Disease Confidence 0.99 Concept Myotonic Dystrophy MESH:D009223 Link score 0.75 "
        "Next mention"
    )
    page.keyboard.press("Tab")
    assert page.locator(":focus").get_attribute("href").endswith("record/ui?ui=D009223")


def test_a_tap_opens_the_facts_and_they_can_be_selected(visit, corpus):
    page = visit(corpus, phone=True)
    page.locator("mark").first.tap()
    card(page).get_by_text("Link score").click(click_count=3)
    assert "0.75" in page.evaluate("getSelection().toString()")
    box = card(page).bounding_box()
    assert box["x"] >= 0 and box["x"] + box["width"] <= 390
    page.locator("mark").nth(1).tap()
    assert card(page).inner_text() == "Type Gene Confidence 0.50 Next mention"


def test_a_card_is_announced_closes_on_escape_and_is_copied_by_keyboard(visit, corpus):
    page = visit(corpus)
    assert page.get_by_text("Tab to a mention to open its details").is_visible()
    page.evaluate("document.oncopy = () => { window.copied = getSelection().toString() }")
    page.locator("mark").first.focus()
    page.keyboard.press("Control+c")
    assert page.evaluate("copied") == (
        "Type Disease Confidence 0.99 Concept Myotonic Dystrophy MESH:D009223 Link score 0.75"
    )
    page.keyboard.press("Tab")
    page.keyboard.press("Escape")
    assert card(page).count() == 0
    assert page.locator(":focus").inner_text() == NAMES[0]
    page.keyboard.press("Enter")
    assert card(page).count() == 1
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    assert card(page).inner_text().startswith("Type Gene")


def test_a_card_on_a_phones_last_line_comes_into_view(visit, corpus):
    from playwright.sync_api import expect

    page = visit(corpus, phone=True)
    mark = page.locator("mark").nth(8)
    mark.evaluate("m => scrollBy(0, m.getBoundingClientRect().bottom - innerHeight)")
    box = mark.bounding_box()
    page.touchscreen.tap(box["x"] + 9, box["y"] + 9)
    expect(card(page)).to_be_in_viewport(ratio=1)


def test_next_mention_follows_either_concept_of_a_mention_that_has_two(visit, tmp_path):
    from playwright.sync_api import expect

    rows = [
        ("ovarian cancer", "D2", "Ovary"),
        ("breast and ovarian cancer", "D1|D2", "Breast|Ovary"),
        ("breast cancer", "D1", "Breast"),
        ("cancer of the ovary", "D2", "Ovary"),
    ]
    documents = [
        Document(text, text, [Mention(0, len(text), text, "Disease", None, ids, names)])
        for text, ids, names in rows
    ]
    formats.write(documents, tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    page.locator("mark").first.click()
    card(page).get_by_text("Next mention").click()
    card(page).get_by_text("Next mention of Ovary").click()
    expect(page.locator(":focus")).to_have_text("cancer of the ovary")


@pytest.mark.parametrize("phone", [False, True])
def test_the_index_reaches_every_mention_of_a_concept_and_every_document(visit, corpus, phone):
    from playwright.sync_api import expect

    page = visit(corpus, phone)
    entry = page.locator("details", has_text="Myotonic Dystrophy · DM 12")
    entry.locator("summary").click()
    assert entry.locator("a[href^='#']").all_inner_texts() == NAMES * 4
    entry.locator("a[href^='#']").nth(9).click()
    for name in NAMES:
        expect(page.locator(":focus")).to_have_text(name)
        expect(page.locator(":focus")).to_be_in_viewport()
        card(page).get_by_text("Next mention").click()
    expect(entry.locator("summary")).to_be_focused()
    page.get_by_text("Study 7").click()
    expect(page.get_by_role("heading", name="doc7")).to_be_in_viewport()


def test_the_error_report_on_a_phone(visit, cli, tmp_path):
    text = "Gout, p53, TP63 and asthma <b>in</b> lung cancer."

    def write(name, *rows):
        mentions = [
            Mention(text.index(t), text.index(t) + len(t), t, k, None, c) for t, k, c in rows
        ]
        formats.write([Document("d" * 90, text, mentions)], tmp_path / name)

    long_type = "DiseaseOrPhenotypicFeatureOfAnyKind"
    genes = [("p53", "Gene", "G1"), ("TP63", "Gene", "G2")]
    write("gold.jsonl", ("Gout", long_type, "D1"), ("lung cancer", long_type, "D2"), *genes)
    write("guess.jsonl", ("Gout", long_type, "MESH:D000009"), ("lung cancer", long_type, "D2"))
    flags = ["--gold=gold.jsonl", "--predicted=guess.jsonl", "--report=r.html"]
    cli("evaluate", *flags, cwd=tmp_path)
    page = visit(tmp_path / "r.html", phone=True)
    assert page.locator("dd").all_inner_texts() == ["gold.jsonl", "guess.jsonl"]
    assert "FN false negatives" in page.inner_text("body")
    rows = [row.split("\t") for row in page.locator(".kinds tr").all_inner_texts()[1:]]
    assert [row[:2] for row in rows[:2]] == [["Missed mention", "2"], ["Wrong concept", "1"]]
    assert all(meaning.endswith(".") for _, _, meaning in rows)
    page.get_by_role("link", name="Wrong concept").tap()
    assert page.locator(":target").inner_text() == "Wrong concept (1)"
    assert "MESH:D000009" in page.locator(".error").last.inner_text()
    gold, predicted = page.locator(".error").first.locator(".side").all()
    assert gold.locator("mark").all_inner_texts() == ["Gout", "p53", "TP63", "lung cancer"]
    assert predicted.locator("mark").all_inner_texts() == ["Gout", "lung cancer"]
    fills = gold.locator("mark").evaluate_all(
        "m => m.map(e => getComputedStyle(e).backgroundColor)"
    )
    assert [fill != "rgba(0, 0, 0, 0)" for fill in fills] == [False, True, False, False]

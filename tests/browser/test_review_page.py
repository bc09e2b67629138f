"""The page that `summarize` writes."""

import re

import pytest

import gram_cnn
from gram_cnn import Document, Mention
from gram_cnn.summary import review as review_page

expect = pytest.importorskip("playwright.sync_api").expect

HOSTILE = "</script><!--<img src=x onerror=alert(1)>\"'\u2028"


@pytest.fixture(scope="module")
def review(tmp_path_factory):
    documents = []
    for number in range(30):
        name, gene = ("WD", "Wilson disease")[number % 2], f"G{number % 15}"
        text = f"😀 {name} needs copper. {gene} acts in {name}."

        def mention(word, *rest, after=0, text=text):
            start = text.index(word, after)
            return Mention(start, start + len(word), word, *rest)

        disease = ("Disease", 0.9, "MESH:D006527", "Hepatolenticular Degeneration")
        mentions = [mention(name, *disease), mention(name, *disease, after=20)]
        mentions += [mention("copper", "Chemical"), mention(gene, "Gene")]
        metadata = {"title": f"Study {number}", "pmid": str(100 + number), "year": "2020"}
        documents.append(Document(str(number), text, mentions, metadata=metadata))
    odd = Mention(0, len(HOSTILE), HOSTILE, HOSTILE, None, "javascript:alert(1)", HOSTILE)
    metadata = dict.fromkeys(["title", "journal", "pmid"], HOSTILE)
    documents.append(Document(HOSTILE, HOSTILE + "A" * 200, [odd], metadata=metadata))
    path = tmp_path_factory.mktemp("review") / "review.html"
    gram_cnn.summarize(documents, path)
    return path


def test_a_concept_its_partner_and_its_documents_by_keyboard(visit, review):
    page = visit(review)
    panel = page.locator("aside")
    expect(panel.locator("h2")).to_have_text("Hepatolenticular Degeneration")
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):  # Omissions, search, the disease, copper.
        page.keyboard.press(key)
    expect(panel.get_by_role("heading", name="copper")).to_be_focused()
    expect(panel).to_contain_text("No id · 30 mentions in 30 documents")
    expect(panel.locator(".sentence").first).to_have_text("😀 WD needs copper.")
    assert panel.locator("mark").all_inner_texts() == ["copper"] * 20
    assert panel.locator("h4 a").first.get_attribute("href").endswith("ncbi.nlm.nih.gov/100/")
    panel.get_by_role("button", name="10 more").press("Enter")
    expect(panel.get_by_role("link", name="Study 20")).to_be_focused()
    panel.locator(".partners a").press("Enter")
    expect(panel.locator("h2")).to_have_text("copper + Hepatolenticular Degeneration")
    assert panel.locator("mark").all_inner_texts()[:2] == ["WD", "copper"]
    panel.get_by_text("All its sentences").first.press("Enter")
    expect(panel.locator(".sentence")).to_have_text(["😀 WD needs copper.", "G0 acts in WD."])
    page.keyboard.press("Escape")
    expect(page.locator(".types a", has_text="copper")).to_be_focused()


def test_search_finds_any_spelling_or_id_and_pairs_filter_by_type(visit, review):
    page = visit(review)
    for query in ("wilson-disease", "d006527"):
        page.fill("#search", query)
        expect(page.locator(".types a")).to_have_text(["Hepatolenticular Degeneration 30"])
    page.select_option("#kind", "Chemical and Disease")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.fill("#search", "")
    page.keyboard.type("G9")
    page.keyboard.press("Enter")
    expect(page.locator("aside h2")).to_have_text("G9")
    page.fill("#search", "no such thing")
    expect(page.get_by_role("status")).to_have_text("No concept on this page matches.")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_phone_shows_one_part_at_a_time_and_users_text_stays_text(visit, review, scheme):
    page = visit(review, phone=True, color_scheme=scheme)
    expect(page.locator("aside")).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    bar = page.locator(".types a", has_text="onerror")
    for leave in (page.go_back, page.get_by_text("All concepts").tap):
        bar.tap()
        expect(page.locator("aside mark")).to_have_text([HOSTILE.strip()])
        expect(page.locator("aside h2")).to_be_in_viewport()
        leave()
        expect(bar).to_be_in_viewport()
    bar.tap()
    expect(page.locator("aside")).to_be_visible()
    assert page.locator("img, a[href^='javascript']").count() == 0


def test_the_counts_need_no_script(visit, review):
    page = visit(review, java_script_enabled=False)
    assert [table.locator("td").count() for table in page.locator("table").all()] == [36, 32]


DEMENTIAS = [f"dementia {letter}" for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"]
VOCABULARY = {
    "donepezil": ("Chemical", "MESH:D000077265", "Donepezil"),
    "galantamine": ("Chemical", "MESH:D005702", "Galantamine"),
    "iron": ("Chemical", "MESH:D007501", "Iron"),
    "haemosiderosis": ("Disease", "MESH:D019190", "Iron Overload"),
    "IgE": ("Gene", "MESH:D007073", "Immunoglobulin E"),
    "H1 receptor": ("Gene", "NCBIGene:3269", "HRH1"),
    "ApoE4": ("Gene", "NCBIGene:348", "APOE"),
    "APOE": ("Chemical", None, None),
    "IL-2": ("Gene", "NCBIGene:3558", "IL2"),
    "IL-2 receptor": ("Gene", "FPLX:IL2R", "IL2R"),
    **{f"Aβ{size}": ("Gene", "MESH:D016229", "Amyloid") for size in range(36, 44)},
    **{name: ("Disease", f"MY:{number}", name) for number, name in enumerate(DEMENTIAS)},
}
TEXTS = [
    *(f"We gave donepezil for {name}." for name in DEMENTIAS + DEMENTIAS[:2]),
    *["We gave galantamine for dementia Z.", "We gave galantamine for dementia Y."],
    *["It was haemosiderosis.", "We saw ApoE4 and the H1 receptor."] * 3,
    *["We saw iron.", "We saw IgE.", "We saw APOE."],
    *["We saw the IL-2 receptor.", "The IL-2 receptor binds IL-2."],
    *(f"We saw Aβ{size}." for size in range(36, 44)),
]


def make_page(path, texts=TEXTS, **options):
    def mentions(text):
        for name, (type, *concept) in VOCABULARY.items():
            for match in re.finditer(name, text):
                yield Mention(*match.span(), name, type, 0.9, *concept)

    documents = [
        Document(str(n), text, list(mentions(text)), metadata={"url": f"https://example.org/{n}"})
        for n, text in enumerate(texts)
    ]
    gram_cnn.summarize(documents, path, **options)
    return path


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    return make_page(tmp_path_factory.mktemp("search") / "review.html")


def choose(page, query):
    page.fill("#search", query)
    page.press("#search", "Enter")


def test_enter_opens_an_exact_name_first_and_any_spelling_is_found(visit, search):
    page = visit(search)
    found = {"IgE": "Immunoglobulin E", "apoe": "APOE", "iron": "Iron", "Abeta 43": "Amyloid"}
    for query, name in found.items():
        choose(page, query)
        expect(page.locator("aside h2")).to_have_text(name)
        expect(page.locator("aside")).not_to_contain_text("No id")
    expect(page.locator(".spellings")).to_contain_text("6 of 8")
    expect(page.locator("aside h4 a").first).to_have_attribute("href", "https://example.org/41")


def test_a_search_lists_all_of_a_concepts_pairs(visit, search):
    page = visit(search)
    page.select_option("#kind", "Chemical and Disease")
    expect(page.locator("#pairs .more span")).to_have_text("10 of 28")
    page.fill("#search", "galantamine")
    expect(page.locator("tbody tr")).to_have_count(2)
    choose(page, "donepezil")
    expect(page.locator(".partners .more span")).to_have_text("4 of 26")
    for more in ("20 more", "2 more"):
        page.locator(".partners").get_by_role("button", name=more).click()
    expect(page.locator(".partners a")).to_have_count(26)


def test_a_cut_list_says_how_much_of_it_the_page_holds(visit, tmp_path, monkeypatch):
    monkeypatch.setitem(review_page.WHOLE, "pairs", 10)
    monkeypatch.setitem(review_page.PART, "pairs", 2)
    page = visit(make_page(tmp_path / "review.html", between="Chemical,Disease"))
    choose(page, "donepezil")
    expect(page.locator(".partners a")).to_have_text(["dementia A 2", "dementia B 2"])
    for cut in (".partners", "#pairs"):
        expect(page.locator(cut)).to_contain_text("2 of 26. The rest are not on this page.")
    choose(page, "galantamine")
    expect(page.locator(".partners")).to_contain_text("0 of 2")


def test_a_pair_shows_no_sentence_where_one_concept_lies_inside_the_other(visit, search):
    page = visit(search)
    choose(page, "IL2R")
    page.locator(".partners a").click()
    expect(page.locator(".sentence")).to_have_text(["The IL-2 receptor binds IL-2."])


def test_a_bookmark_outlives_the_ranks(visit, search, tmp_path):
    page = visit(search)
    page.locator("tbody a").first.click()
    address = "#concept=MESH:D000077265&concept=MY:0"
    assert page.url.endswith(address)
    remade = make_page(tmp_path / "review.html", TEXTS + ["Take iron for dementia C."] * 40)
    page = visit(remade)
    page.evaluate("address => location.hash = address", address)
    expect(page.locator("aside h2")).to_have_text("Donepezil + dementia A")
    page.evaluate("location.hash = '#concept=MY:99'")
    expect(page.locator("aside h2")).to_have_text("Not on this page")


@pytest.mark.parametrize("phone", [False, True])
def test_back_and_reload_keep_expanded_lists_and_the_place(visit, search, phone):
    page = visit(search, phone=phone)
    page.locator("#pairs button").click()
    pair = page.locator("tbody a").nth(24)
    pair.click()
    page.locator("aside p a", has_text="Donepezil").click()
    page.locator("aside > .more button").click()
    paper = page.locator("aside article").nth(25)
    paper.get_by_text("All its sentences").click()
    for move in (page.go_back, page.reload):
        move()
        expect(paper).to_be_in_viewport()
    page.go_back()
    page.go_back()
    expect(pair).to_be_in_viewport()


def test_on_a_phone_all_concepts_is_a_place_of_its_own(visit, search):
    page = visit(search, phone=True)
    page.fill("#search", "galantamine")
    page.locator("tbody a").first.tap()
    page.get_by_text("All concepts").tap()
    page.reload()
    expect(page.locator("#search")).to_have_value("galantamine")
    page.locator(".types a").tap()
    page.go_back()
    expect(page.locator(".types a")).to_be_visible()
    expect(page.locator("aside")).to_be_hidden()


@pytest.mark.parametrize(
    ("texts", "message"),
    [(TEXTS, "Every pair is left out"), (["We saw iron."], "No two concepts share a sentence.")],
)
def test_why_there_is_no_pair(visit, tmp_path, texts, message):
    page = visit(make_page(tmp_path / "review.html", texts, min_documents=9))
    expect(page.locator("#pairs")).to_contain_text(message)

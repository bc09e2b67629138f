import pytest

from gram_cnn import Document, GramCnnError, Mention
from gram_cnn.core.document import Passage
from gram_cnn.linking.terms import Terms


@pytest.fixture
def load(tmp_path):
    def load(content, known_types=()):
        path = tmp_path / "mine.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Terms([path], known_types)

    return load


def applied(terms, text, *found, passages=()):
    mentions = [Mention(text.index(t), text.index(t) + len(t), t, kind) for t, kind in found]
    document = terms.apply(Document("1", text, mentions, list(passages)))
    assert all(text[m.start : m.end] == m.text for m in document.entities)
    return [(m.text, m.type, m.concept_id) for m in document.entities]


def test_terms_add_retype_and_forbid(load):
    terms = load("term,type,id\nZorblax,Chemical,X:1\nGLA,Gene\nBeck Anxiety Inventory,-\n")
    text = "Zorblax, GLA and gout on the Beck Anxiety Inventory"
    assert applied(
        terms, text, ("GLA", "Disease"), ("gout", "Disease"), ("Anxiety", "Disease")
    ) == [
        ("Zorblax", "Chemical", "X:1"),
        ("GLA", "Gene", None),
        ("gout", "Disease", None),
    ]
    assert terms.types == {"Chemical", "Gene"}


def test_whole_words_letter_case_and_spelling(load):
    terms = load("WAS,Gene\nZorblax,Chemical\nTNF-alpha,Gene\nNotch1,Gene,M:1\nNOTCH1,Gene,H:1")
    text = "WAS was ZORBLAX, zorblaxes, TNF α, TNF\n\nalpha, NOTCH1 Notch1"
    found = applied(terms, text)
    assert [written for written, _, _ in found] == ["WAS", "ZORBLAX", "TNF α", "NOTCH1", "Notch1"]
    assert [concept for _, _, concept in found[-2:]] == ["H:1", "M:1"]


def test_the_longest_wins(load):
    terms = load("insulin,Chemical\nred,-\nred dye,Chemical\ncancer,-")
    text = "insulin resistance, red dye poisoning, breast cancer, cancer"
    found = [("insulin resistance", "Disease"), ("dye poisoning", "Disease")]
    assert applied(terms, text, *found, ("breast cancer", "Disease")) == [
        ("insulin resistance", "Disease", None),
        ("red dye", "Chemical", None),
        ("breast cancer", "Disease", None),
    ]


def test_terms_keep_to_tagged_passages(load):
    passages = [Passage(0, 3), Passage(4, 7), Passage(8, 15, metadata={"untagged": True})]
    assert not applied(load("red dye,Chemical"), "red dye red dye", passages=passages)


@pytest.mark.parametrize(
    "content",
    [
        '"1,25-Dé",Chemical,X:1\n',
        "\ufeffID;Type;Term;Note\r\n;;;\r\nX:1; chemical ;1,25-Dé;mine\r\n\r\n",
        "Term\tType\tId\n1,25-Dé\tChemical\tX:1".encode("utf-16"),
    ],
)
def test_files_as_people_save_them(load, content):
    assert applied(load(content, ["Chemical"]), "1,25-Dé") == [("1,25-Dé", "Chemical", "X:1")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,Gene\nZorblax\n", "mine.csv:2: expected term,type,id"),
        ("1,25-dihydroxyvitamin D,Chemical", "needs quotes"),
        ("N,N-dimethylglycine,Chemical,X:1", "needs quotes"),
        ("a,Gene\n,Gene", "mine.csv:2: expected a term"),
        ("a,Gene\nb,Gene\na,-", "mine.csv:3: 'a' already has another type"),
        ("term,type,id\n", "no terms"),
    ],
)
def test_bad_files_are_refused(load, content, message):
    with pytest.raises(GramCnnError, match=message):
        load(content)

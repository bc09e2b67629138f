"""The evaluate command and function."""

import dataclasses
import json
import re

import lxml.html
import pytest

import gram_cnn
from gram_cnn import Document, GramCnnError, Mention
from gram_cnn.scoring import SCORERS

GOLD = """\
1|t|Gout and <b>asthma</b>.
1|a|Aspirin eases breast and skin cancer.
1\t0\t4\tGout\tDisease\tD1
1\t12\t18\tasthma\tDisease\tD2
1\t24\t31\tAspirin\tChemical\tC1
1\t38\t60\tbreast and skin cancer\tDisease\tD3|D4

2|t|Podagra.
2|a|Rare.
2\t0\t7\tPodagra\tDisease\tD1
"""
TEXTS = {
    "1": "Gout and <b>asthma</b>. Aspirin eases breast and skin cancer.",
    "2": "Podagra. Rare.",
}


class Tagger:
    names, types = ("fake",), ("Illness",)

    def tag(self, documents):
        for d in documents:
            assert not d.entities
            yield dataclasses.replace(d, entities=[Mention(0, 4, d.text[:4], "Illness", 0.5)])


@pytest.fixture
def evaluate(cli, tmp_path):
    (tmp_path / "gold.txt").write_text(GOLD)
    (tmp_path / "terms.tsv").write_text("D1\tgout\nD2\tasthma\nD3\tbreast and skin cancer\n")
    return lambda *flags, **options: cli(
        "evaluate", "--gold=gold.txt", *flags, cwd=tmp_path, **options
    )


def predictions(*names, type="Disease", ids=TEXTS, **fields):
    def entities(text):
        found = [re.search(name, text) for name in names]
        return [
            {"start": m.start(), "end": m.end(), "text": m[0], "type": type, **fields}
            for m in found
            if m
        ]

    records = ({"id": id, "text": TEXTS[id], "entities": entities(TEXTS[id])} for id in ids)
    return "".join(json.dumps(record) + "\n" for record in records)


def counts(results):
    return results["tp"], results["fp"], results["fn"]


def test_tables_and_report(evaluate, tmp_path):
    stdin = predictions("Gout", "skin cancer", confidence=0.75)
    result = evaluate("--predicted=-", "--report=r.html", stdin=stdin)
    assert re.search(r"Disease +50.00 +25.00 +33.33 +1 +1 +3\n", result.stdout)
    assert re.search(r"All +50.00 +20.00 +28.57 +1 +1 +4\n", result.stdout)
    assert "calibration error: 0.250" in result.stdout
    assert "[breast and skin cancer](Disease), predicted [skin cancer](Disease)" in result.stdout
    assert "Only one side has Chemical" in result.stderr
    page = lxml.html.parse(tmp_path / "r.html").getroot()
    marked = ["asthma", "Aspirin", "Podagra", "breast and skin cancer", "skin cancer"]
    assert [mark.text for mark in page.xpath("//*[@class='mention']/mark")] == marked
    assert "and <b>asthma</b>." in page.text_content()


@pytest.mark.parametrize(
    ("flags", "type", "expected"),
    [
        (["--keep_types=Disease"], "Disease", (1, 1, 3)),
        (["--ignore_types"], "Thing", (2, 0, 3)),
        (["--keep_types=Chemical", "--ignore_types"], "Thing", (1, 1, 0)),
        (["--min_confidence=0.6"], "Disease", (0, 0, 5)),
    ],
)
def test_selection(evaluate, flags, type, expected):
    stdin = predictions("Gout", "Aspirin", type=type, confidence=0.5)
    results = json.loads(evaluate("--predicted=-", "--json", *flags, stdin=stdin).stdout)
    assert counts(results) == expected


def test_baseline_and_a_missing_document(evaluate, tmp_path):
    (tmp_path / "b.jsonl").write_text(predictions("Gout", ids="1"))
    stdin = predictions("Gout", "Podagra")
    result = evaluate("--predicted=-", "--baseline=b.jsonl", "--json", stdin=stdin)
    assert json.loads(result.stdout)["baseline"]["difference"] == pytest.approx(4 / 7 - 2 / 6)
    assert re.search("Baseline: Gold documents absent .*: 1. The first is '2'", result.stderr)


def test_concepts_of_predictions(evaluate):
    stdin = predictions("Gout", "asthma", concept_id="MESH:D1")
    linking = json.loads(evaluate("--predicted=-", "--json", stdin=stdin).stdout)["linking"]
    assert (linking["accuracy"], counts(linking)) == (0.5, (1, 1, 4))


def test_linking_gold_mentions(evaluate, tmp_path):
    output = evaluate("--link=terms.tsv", "--keep_types=Disease", "--report=r.html").stdout
    assert re.search(r"One of its concepts +75.00\n +All of its concepts +50.00", output)
    page = lxml.html.parse(tmp_path / "r.html").getroot()
    assert "Wrong concept (1)" in page.text_content()
    assert page.find_class("side")[0][-1].text_content() == "gout D1"


def test_inner_and_outer_mentions_are_scored_apart():
    def document(*spans):
        text = "IL-2 receptor alpha in T cells"
        return Document("1", text, [Mention(a, b, text[a:b], "X") for a, b in spans])

    gold = document((0, 19), (0, 13), (0, 4), (23, 30))
    result = gram_cnn.evaluate([gold], [document((0, 19), (0, 4), (14, 19), (20, 22))])
    assert counts(result.summary["outer"]) == (1, 1, 1)
    assert counts(result.summary["inner"]) == (1, 1, 1)
    assert re.search(r"Inner +50.00 +50.00", str(result))
    assert "inner" not in gram_cnn.evaluate([document((0, 4))], [document((0, 13))]).summary


@pytest.mark.usefixtures("evaluate")
def test_a_model_never_sees_gold_and_is_linked(tmp_path):
    gold, link = tmp_path / "gold.txt", tmp_path / "terms.tsv"
    with pytest.raises(GramCnnError, match=r"share no entity type.*Illness.*ignore_types=True"):
        gram_cnn.evaluate(gold, model=Tagger())
    result = gram_cnn.evaluate(gold, model=Tagger(), ignore_types=True, link=link)
    assert (result.tp, result.fp, result.fn) == counts(result.summary["linking"]) == (1, 1, 4)


def test_a_caller_gets_what_the_command_prints(evaluate, tmp_path):
    (tmp_path / "p.jsonl").write_text(predictions("Gout", "skin cancer"))
    gold = gram_cnn.formats.read(tmp_path / "gold.txt")
    with pytest.warns(match="Only one side has Chemical.* keep_types='Disease' scores"):
        result = gram_cnn.evaluate(gold, tmp_path / "p.jsonl")
    assert (result.f1, result.by_type["Disease"].precision) == (2 / 7, 0.5)
    assert str(result) == evaluate("--predicted=p.jsonl").stdout


def test_the_default_model_is_scored_when_none_is_named(monkeypatch):
    loaded = []
    monkeypatch.setattr("gram_cnn.tagging.tagger.Tagger", lambda m: loaded.append(m) or Tagger())
    gold = [Document("1", "Gout.", [Mention(0, 4, "Gout", "Illness")])]
    assert (gram_cnn.evaluate(gold).f1, loaded) == (1, [[]])


def test_a_type_that_gold_does_not_mark_is_pointed_out_when_types_are_ignored():
    gout, gene = Mention(0, 4, "Gout", "Disease"), Mention(5, 8, "p53", "Gene")
    gold = [Document(str(n), "Gout p53", [gout]) for n in range(11)]
    predicted = [dataclasses.replace(d, entities=[gout, gene]) for d in gold]
    with pytest.warns(match="not to mark Gene.*keep_types='Disease'"):
        gram_cnn.evaluate(gold, predicted, ignore_types=True)


def test_a_gold_span_that_ends_in_a_space_matches_without_it():
    gold = Document("1", "He has gout now.", [Mention(6, 12, " gout ", "Disease")])
    predicted = Document("1", gold.text, [Mention(7, 11, "gout", "Disease")])
    assert [gram_cnn.evaluate([gold], [predicted], scorer=s).f1 for s in SCORERS] == [1, 1, 1]


def test_a_bad_record_stops_the_scoring_unless_it_is_skipped(evaluate, tmp_path):
    (tmp_path / "gold.txt").write_text(GOLD.replace("0\t7\tPodagra", "0\t7\tRickets"))
    stdin = predictions("Gout")
    refused = evaluate("--predicted=-", stdin=stdin, status=1).stderr
    assert re.search(r"(?s)gold.txt:10: .*--skip_bad_records", refused)
    result = evaluate("--predicted=-", "--skip_bad_records", "--json", stdin=stdin)
    assert counts(json.loads(result.stdout)) == (1, 0, 3)
    assert "Bad record left out: gold.txt:10" in result.stderr


def test_the_report_never_replaces_an_input(tmp_path):
    (gold := tmp_path / "gold.txt").write_text(GOLD)
    (report := tmp_path / "report.html").hardlink_to(gold)
    with pytest.raises(GramCnnError, match="is an input"):
        gram_cnn.evaluate(gold, gold, report=report)
    assert gold.read_text() == GOLD


def test_the_rule_of_biocreative_on_a_small_case(cli, tmp_path):
    files = {
        "test.in": "S1 The ABC 1 gene binds p53 protein .\nS2 No IL-2 here .\n",
        "GENE.eval": "S1|3 10|ABC 1 gene\nS1|16 18|p53\nS2|2 5|IL-2\n",
        "ALTGENE.eval": "S1|3 6|ABC 1\nS1|3 5|ABC\nS1|19 25|protein\n",
        # Two alternatives find one mention, the third overlaps none, and one guess is false.
        "answers.eval": "S1|3 6|ABC 1\nS1|3 5|ABC\nS1|19 25|protein\nS2|2 5|IL-2\nS2|6 9|here\n",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    flags = ["evaluate", "--gold=GENE.eval", "--predicted=answers.eval", "--scorer=bc2gm", "--json"]
    strict, lenient = (
        counts(json.loads(cli(*flags, *more, cwd=tmp_path).stdout))
        for more in ([], ["--alternatives=ALTGENE.eval"])
    )
    assert (strict, lenient) == ((1, 4, 2), (2, 1, 1))


def test_the_rule_of_jnlpba_on_a_small_case(tmp_path):
    rows = [  # A stray I- starts no mention, and one of another type spoils the mention before it.
        ("p53", "B-protein", "B-protein"),
        ("binds", "O", "O"),
        ("DNA", "B-DNA", "I-DNA"),
        ("in", "O", "O"),
        ("T", "B-cell_type", "B-cell_type"),
        ("cells", "I-cell_type", "I-cell_type"),
        ("lines", "O", "I-cell_line"),
    ]
    files = tmp_path / "gold.iob2", tmp_path / "answers.iob2"
    for column, file in enumerate(files, 1):
        file.write_text("".join(f"{row[0]}\t{row[column]}\n" for row in rows))
    with pytest.warns(match="Only one side has cell_line"):
        official, exact = (gram_cnn.evaluate(*files, scorer=s) for s in ("jnlpba", "exact"))
    assert (counts(official.summary), counts(exact.summary)) == ((1, 1, 2), (3, 1, 0))
    assert counts(official.summary["left_boundary"]) == (2, 0, 1)


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["--predicted=-", "--model=gene"], 2, "--predicted or --model, not both"),
        (["--predicted="], 2, "--predicted is empty"),
        (["--predicted=-"], 1, "share no entity type"),
        (["--predicted=-", "--keep_types=disease"], 1, "cannot keep disease"),
        (["--predicted=-", "--scorer=exact", "--alternatives=a"], 2, "--scorer=bc2gm"),
        (["--predicted=-", "--report=gold.txt"], 2, "ends in .html"),
    ],
)
def test_refusals(evaluate, flags, status, message):
    result = evaluate(*flags, stdin=predictions("Gout", type="Thing"), status=status)
    assert message in result.stderr
    assert not result.stdout


@pytest.mark.parametrize(
    ("alternatives", "expected"), [(True, (4472, 561, 1859)), (False, (4021, 1657, 2310))]
)
def test_official_bc2gm_counts(cli, shared, alternatives, expected):
    folder = shared / "data/bc2gm/test"
    result = cli(
        "evaluate",
        f"--gold={folder}/GENE.eval",
        f"--predicted={shared}/scorer-cases/bc2gm-predictions.eval",
        *[f"--alternatives={folder}/ALTGENE.eval"] * alternatives,
        "--scorer=bc2gm",
        "--json",
    )
    assert counts(json.loads(result.stdout)) == expected


@pytest.mark.parametrize(
    ("gold", "scorer", "right", "total"),
    [(1, "jnlpba", 6552, 9396), (2, "jnlpba", 6552, 9396), (1, "exact", 6559, 9435)],
)
def test_official_jnlpba_counts(cli, shared, gold, scorer, right, total):
    result = cli(
        "evaluate",
        f"--gold={shared}/data/jnlpba/Genia4EReval{gold}.iob2",
        f"--predicted={shared}/scorer-cases/jnlpba-authors-predictions.iob2",
        f"--scorer={scorer}",
        "--json",
    )
    results = json.loads(result.stdout)
    assert counts(results) == (right, total - right, 8662 - right)
    if scorer == "jnlpba":
        by_type = {name: round(100 * row["f1"], 2) for name, row in results["by_type"].items()}
        assert by_type == {
            **{"protein": 74.37, "DNA": 68.64, "RNA": 66.95},
            **{"cell_type": 73.58, "cell_line": 59.44},
        }

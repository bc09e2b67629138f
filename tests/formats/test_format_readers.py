"""Each reader on small inputs: the right values, the usual variants, and clear errors."""

import gzip
import json

import pytest

from gram_cnn import formats
from gram_cnn.core.errors import InputError, RecordError
from gram_cnn.formats.corpora import bc2gm
from gram_cnn.formats.machinery import json_scanner, xml_records

PUBTATOR = "7|t|Gout.\n7|a|Aspirin helps.\n7\t6\t13\tAspirin\tChemical\tD1\n7\tCID\tD1\tD2\n\n"
ANNOTATION = (
    '<annotation id="a"><infon key="type">Chemical</infon><location offset="{}" length="7"/>'
    "<text>Aspirin</text></annotation>"
)
BIOC_DOCUMENT = (
    "<document><id>7</id>\n<passage><offset>0</offset><text>Gout.</text></passage>\n"
    f"<passage><offset>6</offset><text>Aspirin helps.</text>\n{ANNOTATION.format(6)}"
    "</passage></document>\n"
)
BIOC = f"<collection><source/><date/><key/>\n{BIOC_DOCUMENT}</collection>\n"
BIOC_RECORD = {
    "id": 7,
    "passages": [
        {"offset": 0, "text": "Gout."},
        {
            "offset": 6,
            "text": "Aspirin helps.",
            "annotations": [
                {"infons": {"type": "Chemical"}, "locations": [{"offset": 6, "length": 7}]}
            ],
        },
    ],
}
ARTICLE = (
    "<PubmedArticle><MedlineCitation><PMID>{}</PMID><Article><ArticleTitle>{}</ArticleTitle>"
    "<Abstract>{}</Abstract></Article></MedlineCitation></PubmedArticle>\n"
)
RECORD = {
    "id": 7,
    "text": "Gout. Aspirin helps.",
    "entities": [{"start": 6, "end": 13, "text": "Aspirin", "type": "Chemical"}],
}


def spans(documents):
    return [(m.start, m.end, m.text, m.type) for d in documents for m in d.entities]


@pytest.mark.parametrize(
    "content",
    [
        PUBTATOR,
        BIOC,
        '<?xml version="1.0"?>\n' + BIOC,
        json.dumps({"documents": [BIOC_RECORD]}, indent=1),
        json.dumps(RECORD) + "\n",
        json.dumps([RECORD], indent=1),
        "-DOCSTART- O\nGout. O\nAspirin B-Chemical\nhelps. O\n",
    ],
    ids=["pubtator", "bioc", "bioc-declared", "bioc-json", "jsonl", "json-list", "conll"],
)
def test_variants_give_the_same_document(read, content, vary):
    documents = read(vary(content))
    assert [d.text for d in documents] == ["Gout. Aspirin helps."]
    assert spans(documents) == [(6, 13, "Aspirin", "Chemical")]


def test_text_keeps_its_line_ends_and_is_one_passage(read):
    (document,) = read("No.\r\nABC1")
    assert (document.id, document.text[5:9], document.passages) == ("input", "ABC1", [])


@pytest.mark.parametrize(
    "prose",
    [
        "activated B-cell",
        "Hepatitis B\nInfluenza B\n",
        "{sic} x",
        "<5% of A",
        "group O\nis rare",
        "diffuse B-cell lymphoma",
        "Large B-Cell Lymphoma Is Common\n",
        "rs334|A|T|sickle cell anemia",
        "rs1|t|a|gout",
        "<i>E. coli</i> grows.",
        "Title, abstract, and text were read.\nThen, as ever, we stopped.\n",
        "\tOne paragraph.\n\tAnother one.\n",
        "1,25-dihydroxyvitamin D\n2,4-dinitrophenol\n",
        "Abstract\nGout hurts.\n",
        "See PMID- 1 for more.",
        "[1] Gout.",
        "gout, asthma\nflu, mumps\n",
    ],
)
def test_prose_is_not_mistaken_for_another_format(read, prose):
    assert [d.text for d in read(prose)] == [prose]


@pytest.mark.parametrize("prose", ["He has gout.\nShe has not.", "IL2 binds it.\nIL4 does not."])
def test_prose_named_like_biocreative_sentences_keeps_its_first_words(read, prose):
    assert [d.text for d in read(prose, "notes.in")] == [prose]


def test_blank_lines_are_documents(read):
    assert [d.text for d in read("\nABC1\n  \n", format="lines")] == ["", "ABC1", "  "]


@pytest.mark.parametrize(
    ("content", "tokens", "mentions"),
    [
        ("-DOCSTART- O\nABC1 B-Gene\n", ["ABC1"], [(0, 4, "ABC1", "Gene")]),
        ("clone O\n# O\n7 O", ["clone", "#", "7"], []),
        ("\ufeffABC1\tB-Gene\r\n", ["ABC1"], [(0, 4, "ABC1", "Gene")]),
        ("T cell\tB-cell_type", ["T cell"], [(0, 6, "T cell", "cell_type")]),
        ("a DT O\nT cell NN B-C\n. . O", ["a", "T cell", "."], [(2, 8, "T cell", "C")]),
        ("# id = 1\na I-G\nb B-G\nc I-G", list("abc"), [(0, 1, "a", "G"), (2, 5, "b c", "G")]),
        ("3\tWilson\tB-Disease", ["Wilson"], [(0, 6, "Wilson", "Disease")]),
        ("1 In O\n2 1990 O\n3 gout B-D\n", ["In", "1990", "gout"], [(8, 12, "gout", "D")]),
        ("1\tgout\tB-D\t-\t-\n2\thurts\tO\t-\t-", ["gout", "hurts"], [(0, 4, "gout", "D")]),
        ("brittle -X- _ B-Type I", ["brittle"], [(0, 7, "brittle", "Type I")]),
        ("a -X- _ O\nb -X- _ B-Type I\nc -X- _ I-Type I", list("abc"), [(2, 5, "b c", "Type I")]),
        ("rash B-Adverse Event", ["rash"], [(0, 4, "rash", "Adverse Event")]),
        ("a O\nrash B-Adverse Event", ["a", "rash"], [(2, 6, "rash", "Adverse Event")]),
        ("rash\tB-Adverse Event", ["rash"], [(0, 4, "rash", "Adverse Event")]),
        ("a O\nnaive B-cell O\nc B-G", ["a", "naive B-cell", "c"], [(15, 16, "c", "G")]),
        ("He O +", ["He"], []),
        ("( O -\nIL B-G -\n2 I-G +\n- O +", ["(", "IL", "2", "-"], [(1, 4, "IL2", "G")]),
        ("# id 1\tdomain=en\nhe _ _ O\ngout _ _ B-D", ["he", "gout"], [(3, 7, "gout", "D")]),
        ("word\ttag\nhe\tO\ngout\tB-D", ["he", "gout"], [(3, 7, "gout", "D")]),
        ("EU NNP B-NP B-ORG\nis VBZ B-VP O", ["EU", "is"], [(0, 2, "EU", "ORG")]),
        ("x B\ny I\nz O\n", list("xyz"), [(0, 3, "x y", "")]),
    ],
)
def test_column_files(read, content, tokens, mentions):
    (document,) = read(content)
    (sentence,) = document.sentences
    assert [document.text[a:b] for a, b in sentence.tokens] == tokens
    assert spans([document]) == mentions


def test_column_documents_pos_and_raw_tags(read):
    rows = "a DT O\nb NN I-G\n\nc NN B-G\n"
    assert [d.text for d in read(rows)] == ["a b", "c"]
    first, second = read(f"###MEDLINE:9\n\n{rows}###MEDLINE:8\n{rows}")
    assert (first.id, second.id, first.text) == ("9", "8", "a b\nc")
    assert (first.sentences[0].pos, first.sentences[0].tags) == (["DT", "NN"], ["O", "I-G"])
    assert read("a O O\nb B-G B-G\n")[0].sentences[0].pos is None


def test_a_second_column_of_entity_tags_is_counted(read, report):
    read("EU NNP B-NP B-ORG\nis VBZ B-VP O\n", report=report)
    assert not report
    assert spans(read("a B-Outer O\nb I-Outer B-G\n", report=report)) == [(2, 3, "b", "G")]
    assert report.total() == 1


def test_untagged_tokens_are_read_only_for_tagging(read):
    assert [d.text for d in read("a\nb\n\nc\n", "x.conll", annotations=False)] == ["a b", "c"]
    with pytest.raises(InputError, match=r"x.conll:2: the row 'b' does not end in a tag"):
        read("a O\nb\nc O\n", "x.conll")


def conllu(*rows):
    return "".join(
        row + "\n" if isinstance(row, str) else "{}\t{}\t_\tX\tNN\t_\t0\tdep\t_\t{}\n".format(*row)
        for row in rows
    )


@pytest.mark.parametrize("name", ["a.conllu", "a.conll", "a.txt"])
def test_conllu(read, name, vary):
    rows = [("1-2", "Can't", "_"), (1, "Ca", "_"), (2, "n't", "_"), ("2.1", "be", "_")]
    rows += [(3, "Wilson", "NER=B-Disease"), (4, "disease", "NER=I-Disease|SpaceAfter=No")]
    content = conllu("# sent_id = s1", "# text = Can't Wilson disease.", *rows, (5, ".", "_"), "")
    first, second = read(vary(content + conllu((1, "Gout", "B-D"))), name)
    assert (first.id, first.text, second.id) == ("s1", "Can't Wilson disease.", "2")
    assert spans([first, second]) == [(6, 20, "Wilson disease", "Disease"), (0, 4, "Gout", "D")]
    (whole,) = read(f"# newdoc id = d\n{content}{content}", name)
    assert (whole.id, len(whole.sentences), whole.sentences[0].pos) == ("d", 2, ["NN"] * 5)


@pytest.mark.parametrize(
    ("found", "stated"), [("IL-1β", "IL-1b"), ("IL-1β", "IL-1beta"), ("Sjögr", "Sjogr")]
)
def test_a_mention_spelled_in_ascii_is_read_by_its_offsets(read, found, stated):
    (document,) = read(f"7|t|{found} acts\n7\t0\t5\t{stated}\tGene\n")
    assert spans([document]) == [(0, 5, found, "Gene")]
    with pytest.raises(InputError, match="where the text has"):
        read(f"7|t|{found} acts\n7\t0\t5\tIL-1a\tGene\n")


@pytest.mark.parametrize(
    "content",
    [
        PUBTATOR.replace("6\t13", "7\t14"),
        BIOC.replace('offset="6"', 'offset="8"'),
        json.dumps(RECORD).replace('"start": 6', '"start": 7'),
    ],
)
def test_a_faulty_mention_of_an_unused_type_costs_only_itself(read, report, content):
    assert [d.entities for d in read(content, strict_types={"Disease"}, report=report)] == [[]]
    assert report == {"faulty mentions of types that are not used, dropped": 1}
    with pytest.raises(RecordError):
        read(content, strict_types={"Chemical"})


def test_pubtator_quirks(read):
    first, second, third = read(
        "7|t|a|b\n7\t0\t3\ta|b\tX\t D1 \tseventh\n7|t|two  words\n7|a|\n7\t0\t10\ttwo words \tX\n"
        "8|t|Spaced \n8|a|out\n8\t8\t11\tout\tX\t\n"
    )
    assert (first.id, second.id, first.text, second.text) == ("7", "7", "a|b", "two  words")
    assert [d.entities[0].concept_id for d in (first, second, third)] == ["D1", None, None]
    assert [(p.start, p.end, p.kind) for p in third.passages] == [
        (0, 7, "title"),
        (8, 11, "abstract"),
    ]


def test_wrong_offsets_are_an_error_unless_mentions_are_not_wanted(read):
    shifted = PUBTATOR.replace("6\t13", "7\t14")
    with pytest.raises(InputError, match=r"input.txt:3: mention 'Aspirin' .* 1 too high"):
        read(shifted)
    (document,) = read(shifted, annotations=False)
    assert document.entities == []
    assert document.metadata == {"pubtator": {"relations": [["CID", "D1", "D2"]]}}


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.txt", PUBTATOR + PUBTATOR.replace("\t13\t", "\tx\t") + PUBTATOR, 8),
        ("a.txt", PUBTATOR + PUBTATOR.replace("7\t6", "8\t6") + PUBTATOR, 8),
        ("a.jsonl", '{"text": "a"}\n{"text": \n{"text": "b"}', 2),
        ("a.jsonl", '{"text": "a"}\n{"other": "x"}\n{"text": "b"}', 2),
        ("a.jsonl", '{"text": "a"}\n{"text": "x", "entities": [3]}\n{"text": "b"}', 2),
        ("a.jsonl", b'{"text": "a"}\n{"text": "\xe9"}\n{"text": "b"}', 2),
        ("a.lines", b"a\n\xe9\nb", 2),
        ("a.conll", "a O\n\nb\n\nc O\n", 3),
        (
            "a.xml",
            BIOC.replace(BIOC_DOCUMENT, f"{BIOC_DOCUMENT}<document>&</document>{BIOC_DOCUMENT}"),
            6,
        ),
        ("a.xml", BIOC.replace(BIOC_DOCUMENT, f"{BIOC_DOCUMENT}<document><id>{BIOC_DOCUMENT}"), 6),
        ("a.json", json.dumps([BIOC_RECORD, {"passages": [{"offset": 10**12}]}, BIOC_RECORD]), 1),
    ],
)
def test_a_bad_record_costs_only_itself(read, name, content, line):
    errors = []
    assert len(read(content, name, on_error=errors.append)) == 2
    assert [error.line for error in errors] == [line]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_other_encodings_need_the_flag(read, encoding):
    content = "Sjögren syndrome".encode(encoding)
    with pytest.raises(InputError, match="Name its encoding"):
        read(content)
    assert read(content, encoding=encoding)[0].text == "Sjögren syndrome"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("flag", ["utf-8", "cp1252"])
def test_a_byte_order_mark_decides_the_encoding(read, encoding, flag):
    assert read("Sjögren".encode(encoding), encoding=flag)[0].text == "Sjögren"


def test_xml_may_declare_its_encoding(read):
    declared = '<?xml version="1.0" encoding="ISO-8859-1"?>' + BIOC.replace("Gout", "Goût")
    assert read(declared.encode("latin-1"))[0].text == "Goût. Aspirin helps."


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt.gz", gzip.compress(PUBTATOR.encode())[:-10]),
        ("a.xml", BIOC[:-30]),
        ("a.xml", BIOC.removesuffix("</collection>\n")),
        ("a.json", json.dumps({"documents": [BIOC_RECORD]})[:-1]),
        ("a.json", json.dumps({"documents": [BIOC_RECORD]})[:-30]),
    ],
)
def test_a_file_cut_short_says_so(read, name, content):
    with pytest.raises(InputError, match="cut short"):
        read(content, name)


def test_xml_entities_are_never_expanded(read, tmp_path):
    (tmp_path / "private").write_text("hidden")
    doctype = f'<!DOCTYPE collection [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    errors = []
    assert read(doctype + BIOC.replace("Gout", "&e;"), on_error=errors.append) == []
    assert "never expanded" in str(errors[0])


@pytest.mark.parametrize("chunk", [1, 7, 50])
def test_records_may_straddle_any_chunk(read, monkeypatch, chunk):
    monkeypatch.setattr(xml_records, "_CHUNK", chunk)
    monkeypatch.setattr(json_scanner, "_CHUNK", chunk)
    hidden = BIOC_DOCUMENT.replace("helps.", "<![CDATA[</document>]]>") + "<!-- <document> -->"
    xml = read(BIOC.replace(BIOC_DOCUMENT, hidden * 3))
    assert [d.text for d in xml] == ["Gout. Aspirin </document>"] * 3
    assert len(spans(read(json.dumps({"n": 12345, "documents": [BIOC_RECORD] * 3})))) == 3


@pytest.mark.parametrize(
    "shape",
    [BIOC_RECORD, [BIOC_RECORD], {"PubTator3": [BIOC_RECORD]}, [{"documents": [BIOC_RECORD]}]],
)
def test_bioc_json_shapes(read, shape):
    assert (
        spans(read(json.dumps(shape) + "\n" + json.dumps(shape)))
        == [(6, 13, "Aspirin", "Chemical")] * 2
    )


@pytest.mark.parametrize(
    ("passage", "annotation", "text", "start"),
    [(11, 6, "Aspirin", 6), (0, 0, "Aspirin", 6), (6, 9, "α Aspirin", 8)],
    ids=["passage-offset-too-high", "offsets-within-the-passage", "bytes"],
)
def test_bioc_offsets_as_other_tools_count_them(read, passage, annotation, text, start):
    content = BIOC.replace("<offset>6", f"<offset>{passage}").replace("Aspirin helps.", text)
    report = formats.Report()
    documents = read(content.replace('offset="6"', f'offset="{annotation}"'), report=report)
    assert spans(documents) == [(start, start + 7, "Aspirin", "Chemical")]
    assert report.total() == 1


def test_pubmed_markup_and_labelled_sections(read):
    sections = (
        '<AbstractText Label="AIMS">Ca<sup>2+</sup> &amp; <i>TP53</i> act.</AbstractText>'
        "<AbstractText>So <mml:math><mml:mi>x</mml:mi></mml:math>.</AbstractText>"
    )
    articles = ARTICLE.format(1, "On <i>E. coli</i>.", sections) + ARTICLE.format(2, "Bare.", "")
    deleted = "<DeleteCitation><PMID>3</PMID></DeleteCitation>"
    content = f"<PubmedArticleSet>{articles}{deleted}</PubmedArticleSet>"
    first, second = read(gzip.compress(content.encode()), "baseline.xml.gz")
    assert first.text == "On E. coli. AIMS: Ca2+ & TP53 act. So x."
    assert [p.kind for p in first.passages] == ["title", "abstract", "abstract"]
    assert (second.id, second.text) == ("2", "Bare.")


def test_pubmed_records_out_of_the_ordinary(read, report):
    other = '<OtherAbstract Language="{}"><AbstractText>{}</AbstractText></OtherAbstract>'
    record = (
        '<PubmedArticle><MedlineCitation><PMID Version="{}">1</PMID><Article>'
        "<Journal><JournalIssue>"
        "<PubDate><MedlineDate>1998 Dec-1999 Jan</MedlineDate></PubDate></JournalIssue>"
        "<Title>Gut</Title></Journal><ArticleTitle>[Not Available].</ArticleTitle>"
        "<VernacularTitle>La goutte.</VernacularTitle></Article>"
        f"{other.format('fre', 'Mal.')}{other.format('eng', 'It hurts.')}</MedlineCitation>"
        '<PubmedData><ArticleIdList><ArticleId IdType="pmc">PMC5</ArticleId></ArticleIdList>'
        '<ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.1000/cited</ArticleId>'
        "</ArticleIdList></Reference></ReferenceList></PubmedData></PubmedArticle>"
    )
    content = f"<PubmedArticleSet>{record.format(1)}{record.format(2)}</PubmedArticleSet>"
    first, second = read(content, report=report)
    assert first.text == second.text == "La goutte. It hurts."
    cited = {"title": "La goutte.", "year": "1998", "journal": "Gut", "pmid": "1", "pmcid": "PMC5"}
    assert (first.metadata, second.metadata) == (cited, cited | {"version": "2"})
    assert sorted(report.values()) == [1, 2]


@pytest.mark.parametrize("name", ["a.txt", "a.a1", "a.a2", ""])
def test_bionlp_files_are_one_document(tmp_path, name):
    (tmp_path / "a.txt").write_text("ABC1 binds.")
    (tmp_path / "a.a1").write_text("T1\tProtein 0 4\tABC1\n")
    (tmp_path / "a.a2").write_text("T2\tBinding 5 10\tbinds\nE1\tBinding:T2 Theme:T1\n")
    (document,) = formats.read(tmp_path / name)
    assert spans([document]) == [(0, 4, "ABC1", "Protein"), (5, 10, "binds", "Binding")]
    assert document.metadata["brat"]["relations"] == ["E1\tBinding:T2 Theme:T1"]


@pytest.mark.parametrize("format", [None, "brat"])
def test_texts_that_nobody_annotated_are_counted_and_can_be_left_out(tmp_path, report, format):
    for name in "abcd":
        (tmp_path / f"{name}.txt").write_text("Gout.")
    (tmp_path / "a.ann").write_text("T1\tDisease 0 4\tGout\n")
    (tmp_path / "b.ann").write_text("")
    assert len(list(formats.read(tmp_path, format, report=report))) == 4
    assert [count for line, count in report.items() if "no .ann file" in line] == [2]
    report.clear()
    annotated = formats.read(tmp_path, format, annotated_only=True, report=report)
    assert [d.id for d in annotated] == ["a", "b"]
    assert report["texts passed over, as they come with no annotations"] == 2


def test_brat_fragments_and_other_rows(read, tmp_path):
    (tmp_path / "a.txt").write_text("lung and skin cancer")
    report = formats.Report()
    (document,) = read(
        "T1\tDisease 0 4;14 20\tlung cancer\nT2\tSite 9 13\tskin\nR1\tIn Arg1:T1 Arg2:T2\n"
        "A1\tNegated T1\nN1\tReference T1 MESH:D1\tLung cancer\nE1\tSite:T2 Theme:T1\n"
        "#1\tAnnotatorNotes T1\tunsure\n*\tEquiv T1 T2\n",
        "a.ann",
        report=report,
    )
    assert spans([document]) == [
        (0, 20, "lung and skin cancer", "Disease"),
        (9, 13, "skin", "Site"),
    ]
    assert document.entities[0].fragments == ((0, 4), (14, 20))
    assert document.entities[0].concept_id == "MESH:D1"
    assert report == {"discontinuous mentions read as their enclosing span": 1}
    assert list(formats.read(tmp_path)) == [document]


@pytest.mark.parametrize(
    ("text", "offsets"),
    [("a\r\nABC1", "3 7"), ("a\r\nABC1", "2 6"), ("\ufeffa ABC1", "2 6"), ("\ufeffa ABC1", "3 7")],
)
def test_brat_text_resaved_on_windows(read, tmp_path, text, offsets):
    (tmp_path / "a.txt").write_bytes(text.encode())
    assert read(f"T1\tGene {offsets}\tABC1\r\n", "a.ann")[0].entities[0].text == "ABC1"


def test_biocreative_offsets_skip_spaces(read, tmp_path):
    (sentence,) = read("S1 The ABC 1 gene\r\n", "test.in")
    read("S9 Other sentences\n", "other.in")
    assert sentence.entities == []
    assert spans(read("S1|3 6|ABC 1\r\n", "GENE.eval")) == [(4, 9, "ABC 1", "Gene")]
    assert spans(bc2gm.read_against(tmp_path / "GENE.eval", [sentence])) == [
        (4, 9, "ABC 1", "Gene")
    ]
    with pytest.raises(InputError, match=r"test.eval:1: .* the text has 'BC 1 g'"):
        read("S1|4 7|ABC 1\n", "test.eval")
    with pytest.raises(InputError, match=r"the text has 'ABC 1 g'"):
        read("S1|3 7|ABC 1\n", "test.eval")
    with pytest.raises(InputError, match=r"test.eval:2: no sentence has the id 'S2'"):
        read("S1|3 6\nS2|3 6|ABC 1\n", "test.eval")


def test_json_lines_keeps_other_keys_whatever_their_shape(read, tmp_path):
    extra = {"year": 2020, "sentences": ["Gout."], "passages": [{"start": 5, "end": 999}]}
    formats.write(read(json.dumps(RECORD | extra)), tmp_path / "out.jsonl")
    assert json.loads((tmp_path / "out.jsonl").read_text()) == RECORD | extra | {"id": "7"}


@pytest.mark.parametrize(
    ("path", "documents", "mentions"),
    [
        ("data/ncbi-disease/NCBItrainset_corpus.txt", 593, 5145),
        ("data/gram-cnn-ncbi/test.eng", 970, 964),
        ("data/jnlpba/Genia4EReval2.iob2", 404, 8662),
        ("data/bc2gm/train/GENE.eval", 15000, 18265),
        ("data/bc2gm/test", 5000, 6331),
        ("samples/brat", 2, 34),
        ("samples/bioc/pubtator-api.json", 1, 8),
        ("samples/pubmed", 92, 0),
        ("samples/medline", 4, 0),
        ("samples/ris", 8, 0),
        ("samples/csv", 310, 0),
        ("samples/jats", 2, 0),
        ("data/huner/cell_line_cll_test.conll", 60, 77),
        ("data/bionlp-st/bionlp-st-2011-id.tar.xz", 316, 14943),
    ],
)
def test_real_files(shared, path, documents, mentions):
    found = list(formats.read(shared / path))
    assert (len(found), len(spans(found))) == (documents, mentions)


def test_the_two_cdr_samples_agree(shared):
    def content(name):
        return [
            (d.id, d.text, [(m.start, m.end, m.type, m.concept_id) for m in d.entities])
            for d in formats.read(shared / "samples/bioc" / name)
        ]

    assert content("CDR_sample.gold.BioC.xml") == content("CDR_sample.gold.PubTator")

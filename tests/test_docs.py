"""The Python examples of the docs and docstrings print what they show, and imports keep order."""

import ast
import doctest
import functools
import graphlib
import importlib
import re
from pathlib import Path

import numpy as np
import pytest
import synthetic

import gram_cnn
from gram_cnn import formats
from gram_cnn.text.types import select_types

ROOT = Path(__file__).parent.parent
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path.read_text("utf-8")
    for path in sorted(ROOT.glob("gram_cnn/**/*.py"))
}
# A block of Python, and the block of text after it that shows what it prints.
EXAMPLE = re.compile(r"(?ms)^```python\n(.*?)^```\s*(?:^```text\n(.*?)^```)?")
EXAMPLES = {
    page.name: blocks
    for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
    if (blocks := EXAMPLE.findall(page.read_text("utf-8")))
}
load_once = functools.cache(gram_cnn.load)


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    """A working folder with the files that the examples speak of."""
    importlib.import_module("gram_cnn.spacy.component")  # As its entry point would.
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(gram_cnn, "load", load_once)
    genes = select_types(synthetic.corpus(12), ["Gene"])
    for name in ("corpus.pubtator", "test.pubtator", "tagged.jsonl", "mentions.jsonl"):
        formats.write(genes, name, name.partition(".")[2])
    Path("terms.csv").write_text("D1,gout\nD2,Wilson disease\n")
    Path("mine.obo").write_text("[Term]\nid: D:1\nname: gout\n")
    Path("pubmed").mkdir()
    formats.write(genes, "pubmed/1.xml.gz", "bioc")


@pytest.mark.usefixtures("workplace")
@pytest.mark.parametrize("page", EXAMPLES)
def test_the_examples_of_a_page_print_what_it_shows(page, request, capsys):
    if page == "export.md":
        gram_cnn.export(request.getfixturevalue("model_dir"), "exported/1")
    names = {}
    for block, shown in EXAMPLES[page]:
        capsys.readouterr()
        exec(compile(block, page, "exec"), names)
        assert capsys.readouterr().out.split() == shown.split(), block


@pytest.mark.usefixtures("workplace")
@pytest.mark.parametrize("name", [name for name, source in MODULES.items() if ">>> " in source])
def test_the_examples_of_a_module_give_what_they_show(name):
    module = importlib.import_module(name.removesuffix(".__init__"))
    given = {"gram_cnn": gram_cnn, "np": np, "texts": ["No change was seen."]}
    given |= {"scores": np.zeros((1, 2, 3), "float32"), "gold_tags": np.zeros((1, 2), "int32")}
    if "tagger.tag" in MODULES[name]:
        given["tagger"] = load_once("disease")
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    for test in doctest.DocTestFinder().find(module, extraglobs=given):
        if not any("://" in example.source for example in test.examples):  # No network.
            for example in test.examples:
                if not example.want:  # It shows no result, so any will do.
                    example.want, example.options[doctest.ELLIPSIS] = "...", True
            runner.run(test)
    assert not runner.failures


def imports():
    """Yields each module of the package with a module of the package that it imports."""
    names = {name.removesuffix(".__init__") for name in MODULES}
    for module, source in MODULES.items():
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for name in (prefix + alias.name for alias in node.names):
                    used = name if name in names else name.rpartition(".")[0]
                    if used in names and name != "gram_cnn.__version__":
                        yield module.removesuffix(".__init__"), used


def test_no_imports_go_in_a_circle():
    sorter = graphlib.TopologicalSorter()
    for module, used in imports():
        sorter.add(module, used)
    assert "gram_cnn.core.document" in list(sorter.static_order())  # A circle would raise.


def test_no_level_imports_a_higher_one():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    rows = re.findall(r"(?m)^\| \w+ \| (`.*?) \|", page)
    levels = {name: n for n, row in enumerate(rows) for name in re.findall(r"`([\w.]+)`", row)}

    def level(module):
        """That of the longest name in the table that the module lies under."""
        inner = module.partition(".")[2] + "."
        above = [name for name in levels if inner.startswith(f"{name}.")]
        return levels[max(above, key=len, default="api")]

    assert not {(module, used) for module, used in imports() if level(used) < level(module)}

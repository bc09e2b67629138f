"""The demonstration, from the example search to its review page."""


def test_the_demo_makes_a_review_page_with_standard_ids(cli, tmp_path):
    result = cli("demo", cwd=tmp_path)
    assert "[type 2 diabetes](Disease" in result.stdout
    page = tmp_path / "gram-cnn-demo/review.html"
    assert page.as_uri() in result.stderr
    metformin, mouse_lepr, kcnj11_variant = "MESH:D008687", "NCBIGene:16847", "KCNJ11:p.Arg201His"
    for concept_id in (metformin, mouse_lepr, kcnj11_variant):
        assert concept_id in page.read_text("utf-8")

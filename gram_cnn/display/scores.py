"""Lays out a summary of scores as sections, and those as plain text."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gram_cnn.display.layout import counted, one_line, type_name
from gram_cnn.scoring.analysis import KINDS
from gram_cnn.scoring.summary import Summary

_COLUMNS = ("P", "R", "F1", "TP", "FP", "FN")


class Section(NamedTuple):
    """A title, a table whose first row is its header, and remarks on it."""

    title: str
    rows: Sequence[Sequence[str]]
    remarks: Sequence[str] = ()


def sections(summary: Summary) -> Iterator[Section]:
    """Yields a section for each kind of score that the summary has."""
    if "by_type" in summary:
        yield _mentions(summary)
    if "inner" in summary:
        rows = [_row("Outer", summary["outer"]), _row("Inner", summary["inner"])]
        yield Section("Mentions inside longer ones, and the rest", [("Depth", *_COLUMNS), *rows])
    for side in ("left", "right"):
        if boundary := summary.get(f"{side}_boundary"):
            yield Section(f"Only the {side} boundary need agree", _by_type(boundary))
    if "baseline" in summary:
        yield _baseline(summary)
    if "linking" in summary:
        yield _linking(summary["linking"], with_tagging="by_type" in summary)


def as_text(summary: Summary) -> str:
    """The sections with aligned columns, and then the errors."""
    blocks = [[s.title, *_aligned(s.rows), *s.remarks] for s in sections(summary)]
    errors = summary.get("errors", {})
    if errors:
        counts = [(KINDS[kind], str(entry["count"])) for kind, entry in errors.items()]
        blocks.append(["Errors", *_aligned([("Kind", "Count"), *counts])])
    for kind, entry in errors.items():
        if entry["examples"]:
            blocks.append([f"{KINDS[kind]}, for example", *map(_example, entry["examples"])])
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        yield "  ".join(["", name.ljust(first), *map(str.rjust, cells, others)])


def _percent(share: float) -> str:
    return f"{100 * share:.2f}"


def _row(name: str, counts: Summary) -> list[str]:
    shares = [_percent(counts[key]) for key in ("precision", "recall", "f1")]
    return [type_name(name), *shares, *(str(counts[k]) for k in ("tp", "fp", "fn"))]


def _by_type(counts: Summary) -> list[Sequence[str]]:
    rows = [_row(name, row) for name, row in counts["by_type"].items()]
    return [("Type", *_COLUMNS), *rows, _row("All", counts)]


def _interval(name: str, interval: Sequence[float] | None) -> list[str]:
    if not interval:
        return []
    return [f"95% interval of {name}: {' to '.join(map(_percent, interval))}."]


def _mentions(summary: Summary) -> Section:
    rule = [f"{summary['scorer']} scorer"]
    if summary["scorer"] == "bc2gm":
        rule.append("with alternatives" if summary["alternatives"] else "strict")
    elif summary["ignore_types"]:
        rule.append("types ignored")
    remarks = _interval("F1", summary["f1_interval"])
    if "calibration_error" in summary:
        remarks.append(f"Expected calibration error: {summary['calibration_error']:.3f}.")
    documents = counted(summary["documents"], "document")
    return Section(f"Mentions in {documents} ({', '.join(rule)})", _by_type(summary), remarks)


def _baseline(summary: Summary) -> Section:
    baseline = summary["baseline"]
    rows = [("System", *_COLUMNS), _row("This", summary), _row("Baseline", baseline)]
    remarks = [
        f"F1 differs by {100 * baseline['difference']:+.2f} (p = {baseline['p_value']:.4f}).",
        *_interval("the difference", baseline["interval"]),
    ]
    return Section("Against the baseline", rows, remarks)


def _linking(linking: Summary, with_tagging: bool) -> Section:
    rows = [
        ("A composite mention needs", "Accuracy at 1"),
        ("One of its concepts", _percent(linking["accuracy"])),
        ("All of its concepts", _percent(linking["strict_accuracy"])),
    ]
    remarks = [
        f"Composite mentions, which have several concepts in gold: {linking['composite']:,}. "
        "Naming a concept that gold lacks is always wrong."
    ]
    if with_tagging:
        _, precision, recall, f1, *_ = _row("", linking)
        remarks.append(f"Span and concept both right: P {precision}, R {recall}, F1 {f1}.")
    which = "mentions that were found" if with_tagging else "gold mentions"
    return Section(f"Linking of the {linking['mentions']:,} {which}", rows, remarks)


def _example(example: Summary) -> str:
    def show(mentions: list[Summary]) -> str:
        return " ".join(f"[{m['text'][:80]}]({m['type']})" for m in mentions[:4]) or "nothing"

    gold = show([example["gold"]] if example["gold"] else [])
    line = f"{example['document']}: gold {gold}, predicted {show(example['predicted'])}"
    return f"  {one_line(line)}"

"""From gold files and a model or its predictions to scores: all that `gram-cnn evaluate` does."""

import dataclasses
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gram_cnn import formats, linking
from gram_cnn.core.document import Document
from gram_cnn.core.errors import GramCnnError, InputError, RecordError, UsageError, option
from gram_cnn.display import report as reports
from gram_cnn.display import scores as score_tables
from gram_cnn.files import atomic
from gram_cnn.formats.corpora import bc2gm
from gram_cnn.jobs.guard import protect
from gram_cnn.linking.settings import Files
from gram_cnn.scoring import Counts, Scores, analysis, caveats, concepts, score, summary
from gram_cnn.text import types
from gram_cnn.text.checking import checked

if TYPE_CHECKING:
    from gram_cnn.linking.linker import Linker
    from gram_cnn.tagging.tagger import Tagger

_Path = str | os.PathLike[str]
_PATHS = (str, os.PathLike)
Source = _Path | Iterable[Document]
Mistakes = Mapping[str, Sequence[analysis.Mistake]]


@dataclasses.dataclass
class Evaluation(Counts):
    """The counts and ratios over all types. Printing it gives the command's tables.

    Attributes:
        f1_interval: The 95% interval of F1, or None for a single document.
        notes: Whatever makes the score mean less than it seems to.
        mistakes: Every error, under the title of its kind.
        summary: All the figures, as `gram-cnn evaluate --json` prints them.
    """

    by_type: dict[str, Counts] = dataclasses.field(default_factory=dict)
    f1_interval: Sequence[float] | None = None
    notes: list[str] = dataclasses.field(default_factory=list)
    mistakes: Mistakes = dataclasses.field(default_factory=dict, repr=False)
    summary: dict[str, Any] = dataclasses.field(default_factory=dict, repr=False)

    def __str__(self) -> str:
        return score_tables.as_text(self.summary)


def _counts(row: Mapping[str, Any]) -> tuple[int, int, int]:
    return row["tp"], row["fp"], row["fn"]


@dataclasses.dataclass(kw_only=True)
class Evaluator:
    """One evaluation. Each field is the flag of its name."""

    gold: Source
    predicted: Source | None = None
    model: "_Path | Sequence[_Path] | Tagger | None" = None
    baseline: Source | None = None
    alternatives: Source | None = None
    scorer: str | None = None
    keep_types: str | Collection[str] | None = None
    ignore_types: bool = False
    min_confidence: float = 0.0
    link: "Files | Linker | None" = None
    terms: Files | None = None
    organism: str | int | None = None
    link_threshold: float | None = None
    link_synonyms: _Path | Sequence[_Path] | None = None
    link_types: str | Collection[str] | None = None
    skip_bad_records: bool = False
    report: _Path | None = None
    examples: int = 2
    seed: int = 0
    input_format: str | None = None
    predicted_format: str | None = None
    encoding: str = "utf-8"
    id_column: str | None = None
    text_columns: Sequence[str] | None = None
    sections: Sequence[str] | None = None
    tag_names: Sequence[str] | None = None

    def __post_init__(self) -> None:
        self._scorer = self.scorer or ("exact" if self.alternatives is None else "bc2gm")
        self._untyped = self.ignore_types or self._scorer == "bc2gm"
        self._keep = set(types.named(self.keep_types))
        self._only_links = self.link is not None and self.predicted is None and self.model is None
        link: Any = self.link
        self._given_linker: Linker | None = link if hasattr(link, "link") else None
        self._link_settings = linking.Settings.of(
            None if self._given_linker else link,
            terms=self.terms,
            organism=self.organism,
            threshold=self.link_threshold,
            synonyms=self.link_synonyms,
            types=self.link_types,
        )
        self._notes: list[str] = []
        sources = {"Gold": self.gold, "Predicted": self.predicted, "Baseline": self.baseline}
        self._names = {k: os.fspath(v) for k, v in sources.items() if isinstance(v, _PATHS)}

    def run(self) -> Evaluation:
        """Reads, scores, and writes any report."""
        self._check()
        gold = self._read_gold()
        results, mistakes = self._links(gold) if self._only_links else self._mentions(gold)
        results["notes"] = self._notes
        if self.report:
            with atomic.text_stream(self.report) as page:
                reports.write_report(results, mistakes, page, self._names)
        by_type = {name: Counts(*_counts(row)) for name, row in results.get("by_type", {}).items()}
        interval = results.get("f1_interval")
        return Evaluation(*_counts(results), by_type, interval, self._notes, mistakes, results)

    def inputs(self) -> list[_Path]:
        """Returns the files and folders that are read, besides a model's."""
        sources = (self.gold, self.predicted, self.baseline, self.alternatives)
        paths = [source for source in sources if isinstance(source, _PATHS)]
        return [*paths, *self._link_settings.files()]

    def _check(self) -> None:
        if self.predicted is not None and self.model is not None:
            raise UsageError(f"give {option('predicted')} or {option('model')}, not both.")
        if self._only_links and not (self.baseline is None and self.alternatives is None):
            raise UsageError(
                f"{option('link')} alone scores only linking. To score mentions, give "
                f"{option('predicted')} or {option('model')}."
            )
        if self.alternatives is not None and self._scorer != "bc2gm":
            wanted = option("scorer", "bc2gm")
            raise UsageError(f"{option('alternatives')} goes with {wanted}, not {self._scorer}.")
        if self._given_linker and self.terms:
            raise UsageError(f"give {option('terms')} to the linker when you load it.")
        if self.link is not None and not (self._given_linker or self._link_settings.vocabularies):
            raise UsageError(f"{option('link')} needs `standard` or the path of a vocabulary.")
        if self.inputs().count("-") > 1:
            raise UsageError("only one file can come from standard input.")
        if self.report:
            if Path(self.report).suffix.lower() not in (".html", ".htm"):
                problem = f"needs a name that ends in .html, not {self.report}."
                raise UsageError(f"{option('report')} {problem}")
            protect(self.report, self.inputs(), setting="report")

    def _bad_record(self, error: InputError) -> None:
        if not isinstance(error, RecordError):
            raise error
        if not self.skip_bad_records:
            advice = f"{option('skip_bad_records', True)} leaves out such records and goes on."
            raise GramCnnError(f"{error}\n{advice}") from None
        self._notes.append(f"Bad record left out: {error}")

    def _read(self, source: Source, format: str | None, **more: Any) -> list[Document]:
        if not isinstance(source, _PATHS):
            return checked("the corpus", [source] if isinstance(source, Document) else source)
        names = ("encoding", "id_column", "text_columns", "sections", "tag_names")
        options = {name: getattr(self, name) for name in names} | more
        return list(formats.read(source, format, on_error=self._bad_record, **options))

    def _read_gold(self) -> list[Document]:
        report = formats.Report()
        strict = self._keep if self._keep and not self._untyped else None
        gold = self._read(
            self.gold, self.input_format, annotated_only=True, strict_types=strict, report=report
        )
        self._notes += [f"In gold, {line}" for line in report.lines()]
        if not types.types_in(gold):
            raise GramCnnError(f"{self._gold_name()} has no gold mentions to score against.")
        return gold

    def _gold_name(self) -> str:
        return self._names.get("Gold", "the corpus")

    def _read_beside(self, gold: list[Document], source: Source, format: str | None) -> list:
        """Reads a file, taking the text from gold if it is a BioCreative II file, with none."""
        format = format or self.input_format
        if isinstance(source, _PATHS) and not Path(source).is_dir():
            if not format and Path(source).is_file():
                named = formats.format_of(source, encoding=self.encoding)
                format = named if named == "bc2gm" else None
            if format == "bc2gm":
                options: dict[str, Any] = {"encoding": self.encoding, "on_error": self._bad_record}
                return list(bc2gm.read_against(source, gold, **options))
        return self._read(source, format)

    def _linker(self, offered: set[str]) -> "Linker | None":
        if self._link_settings:
            named = [path or linking.STANDARD for path, _ in self._link_settings.vocabularies]
            self._names["Vocabularies"] = ", ".join([*named, *self._link_settings.terms])
            return self._link_settings.load(offered)
        return self._given_linker

    def _links(self, gold: list[Document]) -> tuple[summary.Summary, Mistakes]:
        """Links the gold mentions themselves, and scores only that."""
        gold = types.select_types(gold, self._keep)
        if not concepts.have_concepts(gold):
            raise GramCnnError(f"{self._gold_name()} has no concept ids to score linking against.")
        linker = self._linker(types.types_in(gold))
        assert linker is not None
        scores = score(gold, linker.link(map(concepts.without_concepts, gold)))
        linked, wrong = _concept_scores(scores, linker)
        return {**linked, "linking": linked}, {analysis.WRONG_CONCEPT: wrong}

    def _mentions(self, gold: list[Document]) -> tuple[summary.Summary, Mistakes]:
        """Scores the predicted mentions, and their concepts if they have any."""
        if self.predicted is None:
            predicted, offered = self._tag(gold)
        else:
            predicted = self._read_beside(gold, self.predicted, self.predicted_format)
            offered = types.types_in(predicted)
        linker = self._linker(offered)
        if self.link is not None:
            predicted = list(map(concepts.without_concepts, predicted))
        if linker:
            predicted = list(linker.link(predicted))
            offered |= types.types_in(predicted)  # Terms may add some.
        allowed = None
        if self.alternatives is not None:
            allowed = self._read_beside(gold, self.alternatives, None)

        scores, notes = self._score(gold, predicted, offered, allowed)
        self._notes += notes
        results = summary.summarise(scores, examples=self.examples, seed=self.seed)
        results.update(
            scorer=self._scorer, alternatives=allowed is not None, ignore_types=self._untyped
        )
        mistakes = {analysis.KINDS[kind]: group for kind, group in analysis.analyse(scores).items()}
        if self.baseline is not None:
            baseline = self._score_baseline(self.baseline, gold, allowed)
            results["baseline"] = summary.summarise_baseline(scores, baseline, self.seed)
        if self.link is not None or concepts.have_concepts(predicted):
            if concepts.have_concepts(match.document for match in scores.matches):
                results["linking"], wrong = _concept_scores(scores, linker)
                mistakes[analysis.WRONG_CONCEPT] = wrong
            else:
                self._notes.append("Linking is not scored, as gold has no concept ids.")
        return results, mistakes

    def _score_baseline(
        self, source: Source, gold: list[Document], alternatives: list[Document] | None
    ) -> Scores:
        try:
            other = self._read_beside(gold, source, self.predicted_format)
            scores, notes = self._score(gold, other, types.types_in(other), alternatives)
        except GramCnnError as error:
            raise GramCnnError(f"in the baseline, {error}") from None
        self._notes += [f"Baseline: {note}" for note in notes]
        return scores

    def _tag(self, gold: list[Document]) -> tuple[list[Document], set[str]]:
        """Returns the predictions, and the types that the model can give."""
        from gram_cnn.tagging.tagger import Tagger

        tagger: Any = self.model
        if not hasattr(tagger, "tag"):
            tagger = Tagger([tagger] if isinstance(tagger, _PATHS) else list(tagger or ()))
        offered = set(tagger.types)
        self._names["Model"] = ", ".join(tagger.names)
        if not self.terms:  # Refuses a mismatch of types before the slow step.
            self._kept_types(types.types_in(gold), offered)
        return list(tagger.tag(dataclasses.replace(d, entities=[]) for d in gold)), offered

    def _kept_types(self, gold: set[str], predicted: set[str]) -> tuple[set[str], set[str]]:
        """The types to score on each side."""
        if self._keep:
            types.require_types(self._keep, gold | predicted)
            # A side with none of the kept types names its types in another way, and stays whole.
            gold = (gold & self._keep) or gold
            predicted = (predicted & self._keep) or predicted
        if not self._untyped and (conflict := types.type_conflict(gold, predicted)):
            advice = f"Pass {option('ignore_types', True)} to compare spans only."
            raise GramCnnError(f"{conflict} {advice}")
        return gold, predicted

    def _score(
        self,
        gold: list[Document],
        predicted: list[Document],
        offered: set[str],
        alternatives: list[Document] | None,
    ) -> tuple[Scores, list[str]]:
        """Scores one system, and notes whatever makes its score mean less than it seems to."""
        wanted, given = self._kept_types(types.types_in(gold), offered)
        gold, predicted = types.only_types(gold, wanted), types.only_types(predicted, given)
        least = self.min_confidence
        for d in predicted:
            d.entities = [m for m in d.entities if m.confidence is None or m.confidence >= least]
        scores = score(gold, predicted, self._scorer, alternatives, self._untyped)
        return scores, list(caveats.of(scores, wanted, given, self._untyped))


def _concept_scores(
    scores: Scores, linker: "Linker | None"
) -> tuple[summary.Summary, list[analysis.Mistake]]:
    """Returns the figures of linking, and the wrong links with names for their gold concepts."""
    links = concepts.score_concepts(scores, linker.aliases if linker else None)
    predicted = (guess for match in scores.matches for _, guess in match.found)
    name_of = linker.name_of if linker else concepts.names_in(predicted)
    concepts.name_gold_concepts(links.mistakes, name_of)
    return summary.summarise_concepts(links), links.mistakes

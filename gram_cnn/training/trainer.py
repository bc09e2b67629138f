"""The training loop."""

import collections
import contextlib
import dataclasses
import hashlib
import itertools
import random
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from tqdm import tqdm

from gram_cnn.core.errors import GramCnnError, option
from gram_cnn.models import model_folder
from gram_cnn.models.config import TrainingConfig
from gram_cnn.models.model_folder import Model
from gram_cnn.process import runtime
from gram_cnn.text.types import list_types
from gram_cnn.training import checkpoint, claims, data, interrupts, schedule, warm_start
from gram_cnn.training.corpora import Corpus, documents_in, types_of
from gram_cnn.training.messages import Forecast, say

if TYPE_CHECKING:
    import tensorflow as tf

_DIVERGED = 500.0  # Loss per token. An untrained network has about the log of the number of tags.
_REDRAW = 60  # Seconds between learning curves.


def _recipe(
    model: Model, config: TrainingConfig, base: Model | None, *sets: Sequence[Corpus]
) -> dict[str, Any]:
    arrays = [model.vectors.codes] if model.vectors else []
    digest = hashlib.sha256(ascii(model.lexicon).encode())
    for array in [*arrays, *(base.weights.values() if base else ())]:
        digest.update(array.tobytes())
    return {
        **dataclasses.asdict(model.text),
        **dataclasses.asdict(model.network),
        **dataclasses.asdict(config),
        "the documents": [data.fingerprint(corpora) for corpora in sets],
        "the types": model.types,
        "the vectors, lexicon or initial model": digest.hexdigest(),
    }


def _resumes(folder: Path, recipe: dict[str, Any], overwrite: bool) -> bool:
    """Whether `folder` holds an unfinished run of this recipe."""
    if not (folder / checkpoint.NAME).exists():
        return False
    if (changed := checkpoint.differences(folder, recipe)) and not overwrite:
        raise GramCnnError(
            f"{folder} holds an unfinished run that differs in {', '.join(changed)}. "
            f"Repeat it as it was to resume it, or give {option('overwrite', True)} to start again."
        )
    return not changed


class _Run:
    """One run of training, from its start or from a checkpoint."""

    def __init__(
        self,
        model: Model,
        config: TrainingConfig,
        examples: data.Examples,
        dev: Sequence[Corpus],
        folder: Path,
        recipe: dict[str, Any],
        strategy: "tf.distribute.Strategy | None",
        free: warm_start.Weights | None,
    ) -> None:
        from gram_cnn.training.development import Development
        from gram_cnn.training.learner import Learner

        self.model, self.config, self.examples, self.folder = model, config, examples, folder
        self.learner = Learner(model, config, strategy, partial=examples.partial, free=free)
        self.development = Development(dev, model, self.learner.predictor)
        self.progress = checkpoint.Progress(recipe)
        self.kept: dict[str, np.ndarray] = {}

    def _steps(self) -> Iterator[tuple[list[dict[str, Any]], int]]:
        """Yields the steps still to come, each with the sentences seen after it."""
        sentences, resumed = self.examples.sentences, self.progress.seen
        for epoch in range(resumed // sentences, self.config.epochs):
            order, noisy = (self.config.seed, epoch), self.config.rare_noise
            batches = self.examples.epoch(self.config.batch_tokens, order, noisy)
            seen = epoch * sentences
            while step := list(itertools.islice(batches, self.learner.replicas)):
                seen += sum(int(batch["sentences"][-1]) for batch in step)
                if seen > resumed:
                    yield step, seen

    def _stalled(self) -> bool:
        scores = [check["f1"] for check in self.progress.checks]
        # A linear schedule gains most as its rate falls, so it gets at least half its time.
        half = self.config.epochs * self.examples.sentences / 2
        if not any(scores) or (self.config.schedule == "linear" and self.progress.seen < half):
            return False
        return 0 < self.config.patience < len(scores) - int(np.argmax(scores))

    def _save(self) -> None:
        checkpoint.save(self.folder, self.progress, self.learner.state(), self.kept)

    def record(self, *, curve: bool = True) -> None:
        """Writes the metrics so far."""
        from gram_cnn.training import records

        records.write_metrics(self.folder, self.progress.checks)
        if curve:
            records.draw_curve(self.folder, self.progress.checks)

    def _check(self, rate: float, seconds: float) -> None:
        from gram_cnn.training import records

        progress = self.progress
        scores, checks = self.development.score(self.model), progress.checks
        if self.config.keep == "last" or all(scores.f1 >= check["f1"] for check in checks):
            self.kept = self.learner.predictor.network.arrays()
        epoch, loss = progress.seen / self.examples.sentences, progress.loss / progress.tokens
        checks.append(
            {"epoch": round(epoch, 3), "sentences": progress.seen, "loss": loss}
            | {"learning_rate": rate, "seconds": round(seconds, 2)}
            | {name: getattr(scores, name) for name in ("precision", "recall", "f1")}
        )
        progress.loss, progress.tokens = 0.0, 0
        self._save()
        records.log_check(self.folder, checks[-1])
        say(f"Epoch {epoch:.4g}: loss {loss:.4f}, development F1 {100 * scores.f1:.2f}")

    def _learn(self, batches: list[dict[str, Any]], seen: int) -> float:
        """Takes a step, and returns its rate."""
        progress, sentences = self.progress, self.examples.sentences
        rate = schedule.learning_rate(self.config, progress.seen, sentences)
        progress.loss += self.learner.step(batches, rate)
        progress.tokens += sum(len(batch["tags"]) for batch in batches)
        if not abs(progress.loss) < _DIVERGED * progress.tokens:
            raise GramCnnError(
                f"Training diverged in epoch {progress.seen // sentences + 1}: the loss per token "
                f"is {progress.loss / progress.tokens:.3g}. Try a lower {option('learning_rate')}."
            )
        progress.seen = seen
        return rate

    def fit(self) -> None:
        """Trains until the epochs are done or the development F1 stops rising."""
        progress, sentences = self.progress, self.examples.sentences
        total, every = self.config.epochs * sentences, self.config.check_sentences
        forecast, began, drawn = Forecast(total), time.monotonic(), time.monotonic()
        with (
            interrupts.deferred() as interrupted,
            tqdm(total=total, initial=progress.seen, unit=" sentences", disable=None) as bar,
        ):
            for batches, seen in () if self._stalled() else self._steps():
                due = seen % sentences // every > progress.seen % sentences // every
                due = due or seen % sentences == 0
                bar.update(seen - progress.seen)
                rate = self._learn(batches, seen)
                forecast.update(seen, due)
                if due:
                    self._check(rate, time.monotonic() - began)
                    redraw = time.monotonic() > drawn + _REDRAW
                    # A model that is being replaced keeps its own records until it is.
                    if not (self.folder / model_folder.MANIFEST).exists():
                        self.record(curve=redraw)
                    began = time.monotonic()
                    drawn = began if redraw else drawn
                    if self._stalled():
                        say(f"Stopping early: no gain in {self.config.patience} checks.")
                        break
                if interrupted():
                    self._save()
                    say(f"Stopped at epoch {seen / sentences:.3g}. Run it again to resume there.")
                    break


@contextlib.contextmanager
def _generators_restored() -> Iterator[None]:
    """Keras seeds the global generators, and a caller's next draws would then always be alike."""
    python, numpy = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)


def _fresh_weights(model: Model, seed: int) -> warm_start.Weights:
    import keras

    from gram_cnn.network.model import GramCnn

    keras.utils.set_random_seed(seed)
    return GramCnn(model).arrays()


def _introduce(
    config: TrainingConfig, corpora: Sequence[Corpus], dev: Sequence[Corpus], found: data.Examples
) -> None:
    from gram_cnn.training import devices

    crf, alignment = config.crf, found.alignment
    if found.partial:
        crf = "builtin" if crf == "addons" else crf  # Addons cannot leave tags open.
        for corpus in corpora:
            counts = collections.Counter(m.type for d in corpus.documents for m in d.entities)
            listing = (f"{list_types([name])} ({counts[name]:,})" for name in sorted(corpus.types))
            say(f"{corpus.name} teaches {', '.join(listing)}.")
    say(
        f"Training on {len(documents_in(corpora)):,} documents ({len(alignment.tags):,} tokens) "
        f"for up to {config.epochs} epochs, with {'no' if crf == 'none' else f'the {crf}'} CRF; "
        f"{len(documents_in(dev)):,} development documents.\n"
        f"Of {alignment.mentions:,} gold mentions, the tokens cannot express "
        f"{alignment.off_tokens:,}, and {alignment.overlapped:,} overlap a longer one.\n"
        f"{devices.describe()}"
    )


def train(
    model: Model,
    config: TrainingConfig,
    corpora: Sequence[Corpus],
    dev: Sequence[Corpus],
    folder: Path,
    *,
    base: Model | None = None,
    overwrite: bool = False,
    strategy: "tf.distribute.Strategy | None" = None,
) -> None:
    """Gives `model` its weights and saves it in `folder`, resuming an unfinished run there.

    Args:
        dev: Development data. If there is none, some of each corpus is held out.
        base: A trained model of the same shape to start from. The types of `model` that no corpus
            marks are kept as `base` knows them.
        strategy: The devices to train on. By default every GPU, or else the CPU.
    """
    if not dev:
        corpora, dev = data.hold_out(corpora, config.dev_fraction)
    recipe = _recipe(model, config, base, corpora, dev)
    with claims.claimed(folder, overwrite), _generators_restored():
        resuming = _resumes(folder, recipe, overwrite)
        runtime.start_tensorflow()
        examples = data.Examples(corpora, model)
        if not examples.alignment.tags.any():
            raise GramCnnError("No training mention begins and ends with a token: none to learn.")
        if model.text.pos and not base:
            model.pos_tags = sorted(examples.tokens.columns["pos"].names)
        size = len(examples.tokens.starts)
        config = dataclasses.replace(
            config,
            epochs=config.epochs or schedule.choose_epochs(size),
            batch_tokens=config.batch_tokens or schedule.choose_batch(size),
        )
        _introduce(config, corpora, dev, examples)
        if old := set(model.types) - types_of(corpora):
            drop = option("keep_old_types", False)
            say(f"Keeping {list_types(old)} from the initial model; {drop} would not.")
        free = None
        if base and old:
            from gram_cnn.training import rehearsal

            made_up = rehearsal.corpus(base, corpora, old, config.seed)
            examples = data.Examples([*corpora, made_up], model)
        if base:
            fresh = _fresh_weights(model, config.seed)
            model.weights, free = warm_start.inherit(base, model, fresh, types_of(corpora))
        run = _Run(model, config, examples, dev, folder, recipe, strategy, free if old else None)
        learner = run.learner
        if resuming:
            run.progress, run.kept = checkpoint.restore(folder, learner.state())
            say(f"Resuming at epoch {run.progress.seen / examples.sentences:.3g}.")
        run.fit()

        model.weights = run.kept
        learner.predictor.network.assign(model.weights)
        if not old:  # A few new documents must not overrule what suits the old types.
            run.development.finish(model)
        model.confidence_floor = config.confidence_floor
        scores = run.development.score(model)
        model.training = dataclasses.asdict(config) | {"development_f1": scores.f1}
        model_folder.save(model, folder)
        run.record()
        (folder / checkpoint.NAME).unlink()
    say(f"Saved {folder}: development F1 {100 * scores.f1:.2f}.")

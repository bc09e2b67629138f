"""The training loop."""

import dataclasses
import hashlib
import itertools
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from tqdm import tqdm

from gram_cnn import model_folder
from gram_cnn.config import TrainingConfig
from gram_cnn.document import Document
from gram_cnn.errors import GramCnnError
from gram_cnn.model_folder import Model
from gram_cnn.training import checkpoint, data, schedule, warm_start

if TYPE_CHECKING:
    import tensorflow as tf

_DIVERGED = 500.0  # Loss per token. An untrained network has about the log of the number of tags.
_REDRAW = 60  # Seconds between learning curves.


def _say(message: str) -> None:
    tqdm.write(message, sys.stderr)


def _recipe(
    model: Model, config: TrainingConfig, base: Model | None, *sets: Sequence[Document]
) -> dict[str, Any]:
    arrays = [model.vectors.codes] if model.vectors else []
    digest = hashlib.sha256(ascii(model.lexicon).encode())
    for array in [*arrays, *(base.weights.values() if base else ())]:
        digest.update(array.tobytes())
    return {
        **dataclasses.asdict(model.text),
        **dataclasses.asdict(model.network),
        **dataclasses.asdict(config),
        "the documents": [data.fingerprint(documents) for documents in sets],
        "the vectors, lexicon or initial model": digest.hexdigest(),
    }


def _resumes(folder: Path, recipe: dict[str, Any], overwrite: bool) -> bool:
    """Whether `folder` holds an unfinished run of this recipe."""
    if not (folder / checkpoint.NAME).exists():
        return False
    if (changed := checkpoint.differences(folder, recipe)) and not overwrite:
        raise GramCnnError(
            f"{folder} holds an unfinished run that differs in {', '.join(changed)}. "
            "Repeat its command to resume it, or give --overwrite to start again."
        )
    return not changed


def require_room(folder: Path, overwrite: bool) -> None:
    """Refuses a folder in which training would replace a model, unless that is asked for."""
    if folder.exists() and not folder.is_dir():
        raise GramCnnError(f"{folder} is a file; expected a folder.")
    taken = [name for name in model_folder.FILES if (folder / name).exists()]
    if taken and not overwrite and not (folder / checkpoint.NAME).exists():
        raise GramCnnError(
            f"{folder} already holds a model ({taken[0]}). Choose another folder, "
            "or give --overwrite to replace it."
        )


class _Run:
    """One run of training, from its start or from a checkpoint."""

    def __init__(
        self,
        model: Model,
        config: TrainingConfig,
        examples: data.Examples,
        dev: Sequence[Document],
        folder: Path,
        recipe: dict[str, Any],
        strategy: "tf.distribute.Strategy | None",
    ) -> None:
        from gram_cnn.training.development import Development
        from gram_cnn.training.learner import Learner

        self.model, self.config, self.examples, self.folder = model, config, examples, folder
        self.learner = Learner(model, config, strategy)
        self.development = Development(dev, model, self.learner.predictor)
        self.progress = checkpoint.Progress(recipe)
        self.kept: dict[str, np.ndarray] = {}

    def _steps(self) -> Iterator[tuple[list[dict[str, Any]], int]]:
        """Yields the steps still to come, each with the sentences seen after it."""
        sentences, resumed = self.examples.sentences, self.progress.seen
        for epoch in range(resumed // sentences, self.config.epochs):
            batches = self.examples.epoch(self.config.batch_tokens, (self.config.seed, epoch))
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

    def _check(self, loss: float, rate: float, seconds: float) -> None:
        from gram_cnn.training import records

        scores, checks = self.development.score(self.model), self.progress.checks
        if self.config.keep == "last" or all(scores.f1 >= check["f1"] for check in checks):
            self.kept = self.learner.predictor.network.arrays()
        epoch = self.progress.seen / self.examples.sentences
        checks.append(
            {"epoch": round(epoch, 3), "sentences": self.progress.seen, "loss": loss}
            | {"learning_rate": rate, "seconds": round(seconds, 2)}
            | {name: getattr(scores, name) for name in ("precision", "recall", "f1")}
        )
        checkpoint.save(self.folder, self.progress, self.learner.state(), self.kept)
        records.write_metrics(self.folder, checks)
        _say(f"Epoch {epoch:.4g}: loss {loss:.4f}, development F1 {100 * scores.f1:.2f}")

    def fit(self) -> None:
        """Trains until the epochs are done or the development F1 stops rising."""
        from gram_cnn.training import records

        progress, sentences, every = (
            self.progress,
            self.examples.sentences,
            self.config.check_sentences,
        )
        total, loss, tokens = self.config.epochs * sentences, 0.0, 0
        began = drawn = time.monotonic()
        with tqdm(total=total, initial=progress.seen, unit=" sentences", disable=None) as bar:
            for batches, seen in () if self._stalled() else self._steps():
                rate = schedule.learning_rate(self.config, progress.seen, sentences)
                loss += self.learner.step(batches, rate)
                tokens += sum(len(batch["tags"]) for batch in batches)
                if not abs(loss) < _DIVERGED * tokens:
                    raise GramCnnError(
                        f"Training diverged in epoch {progress.seen // sentences + 1}: the loss "
                        f"per token is {loss / tokens:.3g}. Try a lower --learning_rate."
                    )
                due = seen % sentences // every > progress.seen % sentences // every
                bar.update(seen - progress.seen)
                progress.seen = seen
                if due or seen % sentences == 0:
                    self._check(loss / tokens, rate, time.monotonic() - began)
                    if time.monotonic() > drawn + _REDRAW:
                        records.draw_curve(self.folder, progress.checks)
                        drawn = time.monotonic()
                    loss, tokens, began = 0.0, 0, time.monotonic()
                    if self._stalled():
                        _say(f"Stopping early: no gain in {self.config.patience} checks.")
                        break
        records.draw_curve(self.folder, progress.checks)


def train(
    model: Model,
    config: TrainingConfig,
    documents: Sequence[Document],
    dev: Sequence[Document] | None,
    folder: Path,
    *,
    base: Model | None = None,
    overwrite: bool = False,
    strategy: "tf.distribute.Strategy | None" = None,
) -> None:
    """Gives `model` its weights and saves it in `folder`, resuming an unfinished run there.

    Args:
        dev: Development documents. By default some of `documents` are held out.
        base: A trained model of the same shape to start from.
        strategy: The devices to train on. By default every GPU, or else the CPU.
    """
    require_room(folder, overwrite)
    if dev is None:
        documents, dev = data.split(documents, config.dev_fraction)
    recipe = _recipe(model, config, base, documents, dev)
    resuming = _resumes(folder, recipe, overwrite)
    examples = data.Examples(documents, model)
    alignment, tokens = examples.alignment, len(examples.tokens.starts)
    if not alignment.tags.any():
        raise GramCnnError("No training mention begins and ends with a token: nothing to learn.")
    if model.text.pos and not base:
        model.pos_tags = sorted(examples.tokens.columns["pos"].names)
    config = dataclasses.replace(config, epochs=config.epochs or schedule.choose_epochs(tokens))
    _say(
        f"Training on {len(documents):,} documents ({tokens:,} tokens) for up to {config.epochs} "
        f"epochs, with the {config.crf} CRF; {len(dev):,} development documents.\n"
        f"Of {alignment.mentions:,} gold mentions, the tokens cannot express "
        f"{alignment.off_tokens:,}, and {alignment.overlapped:,} overlap a longer one."
    )
    run = _Run(model, config, examples, dev, folder, recipe, strategy)
    learner = run.learner
    if resuming:
        run.progress, run.kept = checkpoint.restore(folder, learner.state())
        _say(f"Resuming after epoch {run.progress.checks[-1]['epoch']:g}.")
    elif base:
        weights = warm_start.inherit(base, model, learner.network.arrays())
        learner.network.assign(weights)
        learner.predictor.network.assign(weights)
    run.fit()

    model.weights = run.kept
    learner.predictor.network.assign(model.weights)
    run.development.finish(model)
    model.confidence_floor = config.confidence_floor
    scores = run.development.score(model)
    model.training = dataclasses.asdict(config) | {"development_f1": scores.f1}
    model_folder.save(model, folder)
    (folder / checkpoint.NAME).unlink()
    _say(f"Saved {folder}: development F1 {100 * scores.f1:.2f}.")

"""The training loop: steps, checks on development data, and checkpoints."""

import itertools
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from gram_cnn.core.errors import GramCnnError, option
from gram_cnn.models.model_folder import Model
from gram_cnn.training import checkpoint, interrupts, schedule
from gram_cnn.training.data import Examples
from gram_cnn.training.development import Development
from gram_cnn.training.learner import Learner
from gram_cnn.training.messages import Forecast, say
from gram_cnn.training.records import Records

_DIVERGED = 500.0  # Loss per token. An untrained network has about the log of the number of tags.

Step = list[dict[str, Any]]  # A batch for each device.


class Run:
    """One run of training, from its start or from a checkpoint.

    Attributes:
        kept: The weights that will become the model's: those of the best check, or of the last.
    """

    def __init__(
        self,
        model: Model,
        learner: Learner,
        examples: Examples,
        development: Development,
        folder: Path,
        recipe: dict[str, Any],
    ) -> None:
        self.model, self.learner, self.config = model, learner, learner.config
        self.examples, self.development, self.folder = examples, development, folder
        self.records = Records(folder)
        self.progress = checkpoint.Progress(recipe)
        self.kept: dict[str, np.ndarray] = {}

    def resume(self) -> None:
        """Returns to the state in the folder's checkpoint."""
        self.progress, self.kept = checkpoint.restore(self.folder, self.learner.state())
        say(f"Resuming at epoch {self._epoch:.3g}.")

    def fit(self) -> None:
        """Trains until the epochs are done or the development F1 stops rising."""
        if self._has_stalled():
            return
        progress, sentences = self.progress, self.examples.sentences
        total = self.config.epochs * sentences
        forecast, last_check = Forecast(total), time.monotonic()
        bar = tqdm(total=total, initial=progress.seen, unit=" sentences", disable=None)
        with interrupts.deferred() as interrupted, bar:
            for step, seen in self._remaining_steps():
                check_due = schedule.is_check_due(self.config, progress.seen, seen, sentences)
                rate = schedule.learning_rate(self.config, progress.seen, sentences)
                self._learn(step, rate)
                bar.update(seen - progress.seen)
                progress.seen = seen
                forecast.update(seen, check_due)
                if check_due:
                    self._check(rate, time.monotonic() - last_check)
                    last_check = time.monotonic()
                    if self._has_stalled():
                        say(f"Stopping early: no gain in {self.config.patience} checks.")
                        break
                if interrupted():
                    self._save()
                    say(f"Stopped at epoch {self._epoch:.3g}. Run it again to resume there.")
                    break

    @property
    def _epoch(self) -> float:
        return self.progress.seen / self.examples.sentences

    def _remaining_steps(self) -> Iterator[tuple[Step, int]]:
        """Yields the steps still to come, each with the number of sentences seen after it."""
        config, already_seen = self.config, self.progress.seen
        for epoch in range(int(self._epoch), config.epochs):
            batches = self.examples.epoch(
                config.batch_tokens, (config.seed, epoch), config.rare_noise
            )
            seen = epoch * self.examples.sentences
            while step := list(itertools.islice(batches, self.learner.replicas)):
                seen += sum(int(batch["sentences"][-1]) for batch in step)
                if seen > already_seen:
                    yield step, seen

    def _learn(self, step: Step, rate: float) -> None:
        self.progress.loss += self.learner.step(step, rate)
        self.progress.tokens += sum(len(batch["tags"]) for batch in step)
        loss = self.progress.loss / self.progress.tokens
        if not abs(loss) < _DIVERGED:  # Written so, it is true of NaN as well.
            raise GramCnnError(
                f"Training diverged in epoch {int(self._epoch) + 1}: the loss per token is "
                f"{loss:.3g}. Try a lower {option('learning_rate')}."
            )

    def _check(self, rate: float, seconds: float) -> None:
        progress, scores = self.progress, self.development.score(self.model)
        is_best = all(scores.f1 >= check["f1"] for check in progress.checks)
        if is_best or self.config.keep == "last":
            self.kept = self.learner.predictor.network.arrays()
        loss = progress.loss / progress.tokens
        progress.loss, progress.tokens = 0.0, 0
        progress.checks.append(
            {
                "epoch": round(self._epoch, 3),
                "sentences": progress.seen,
                "loss": loss,
                "learning_rate": rate,
                "seconds": round(seconds, 2),
                "precision": scores.precision,
                "recall": scores.recall,
                "f1": scores.f1,
            }
        )
        self._save()
        self.records.update(progress.checks)
        say(f"Epoch {self._epoch:.4g}: loss {loss:.4f}, development F1 {100 * scores.f1:.2f}")

    def _has_stalled(self) -> bool:
        scores = [check["f1"] for check in self.progress.checks]
        return schedule.has_stalled(
            self.config, scores, self.progress.seen, self.examples.sentences
        )

    def _save(self) -> None:
        checkpoint.save(self.folder, self.progress, self.learner.state(), self.kept)

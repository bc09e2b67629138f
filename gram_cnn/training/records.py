"""What a run leaves for people to read: metrics, a learning curve and TensorBoard logs."""

import importlib.util
import json
import time
from pathlib import Path

import tensorflow as tf

from gram_cnn.files import atomic
from gram_cnn.models import model_folder

Checks = list[dict[str, float]]

_REDRAW = 60  # Seconds between learning curves.


class Records:
    """The records in one run's folder."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._drawn = folder, time.monotonic()

    def update(self, checks: Checks) -> None:
        """Notes the latest check. A model that is being replaced keeps its records until it is."""
        if importlib.util.find_spec("tensorboard"):
            writer = tf.summary.create_file_writer(str(self._folder / "tensorboard"))
            with writer.as_default(step=int(checks[-1]["sentences"])):
                for name, value in checks[-1].items():
                    tf.summary.scalar(name, value)
            writer.close()
        if not (self._folder / model_folder.MANIFEST).exists():
            self.write(checks, curve=time.monotonic() > self._drawn + _REDRAW)

    def write(self, checks: Checks, curve: bool = True) -> None:
        """Writes a JSON line for each check, and draws them."""
        with atomic.replacing(self._folder / "metrics.jsonl") as draft:
            draft.write_text("".join(json.dumps(check) + "\n" for check in checks), "utf-8")
        if curve:
            _draw(checks, self._folder / "learning-curve.png")
            self._drawn = time.monotonic()


def _draw(checks: Checks, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((9, 3.5), layout="constrained")
    panels = {"Training loss per token": ["loss"], "Development": ["precision", "recall", "f1"]}
    for axes, (title, names) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        for name in names:
            axes.plot([c["epoch"] for c in checks], [c[name] for c in checks], ".-", label=name)
        axes.set(title=title, xlabel="Epoch")
        axes.grid(alpha=0.3)
        axes.legend()
    with atomic.replacing(path) as draft:
        figure.savefig(draft)

"""The paper's network run as its authors ran it: one sentence a call, padded to the longest.

As a script it tags with untrained weights, to be timed: LINES OUTPUT.jsonl LONGEST
"""

import dataclasses
import json
import sys
from typing import Any

import numpy as np
from absl import flags

from gram_cnn import formats
from gram_cnn.commands import train  # noqa: F401  Defines the flags.
from gram_cnn.models.config import TrainingConfig
from gram_cnn.models.model_folder import Model
from gram_cnn.process import runtime
from gram_cnn.text import batches, tokens
from gram_cnn.training import building, settings
from gram_cnn.vectors import store


def untrained(*arguments: str) -> tuple[Model, TrainingConfig]:
    """Returns the model and the settings that flags of `gram-cnn train` describe."""
    flags.FLAGS.unparse_flags()
    flags.FLAGS(["train", *arguments])
    given = settings.resolve(flags.FLAGS.preset, settings.from_flags(flags.FLAGS))
    training = settings.applied(TrainingConfig(), {"batch_tokens": 768} | given)
    model = building.new(["Disease"], given, [], store.BUNDLED)
    return dataclasses.replace(model, pos_tags=["NN"]), training


def padded(inputs: dict[str, Any], longest: int) -> dict[str, Any]:
    """Pads a batch of one sentence. The layers compute the padding too."""
    extra = (0, max(longest - len(inputs["sentences"]), 0))
    columns = {
        name: (names, np.pad(ids, extra)) for name, (names, ids) in inputs["columns"].items()
    }
    return inputs | {"columns": columns, "sentences": np.pad(inputs["sentences"], extra, "edge")}


def main(lines: str, output: str, longest: str) -> None:
    runtime.start_tensorflow()
    import tensorflow as tf

    from gram_cnn.network.features import batch_spec
    from gram_cnn.network.predictor import Predictor

    model, _ = untrained("--preset=paper")
    predictor = Predictor(model)

    @tf.function(input_signature=[batch_spec(model)], autograph=False)
    def decode(batch: dict[str, Any]) -> Any:
        scores = predictor.network(*predictor.featuriser(batch, share=False), batch["sentences"])
        return predictor.network.crf(scores[None])

    with open(output, "w", encoding="utf-8") as target:
        for document in formats.read(lines, "lines"):
            found, tags = tokens.tokenize([document], model.text), []
            for ends in zip(found.bounds[:-1, None], found.bounds[1:, None], strict=True):
                batch = padded(batches.gather(found, *ends).inputs, int(longest))
                tags.append(decode(batch).numpy().tolist())
            print(json.dumps({"text": document.text, "tags": tags}), file=target)


if __name__ == "__main__":
    main(*sys.argv[1:])

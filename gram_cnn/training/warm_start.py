"""Carries a trained model's weights over to other entity types."""

import numpy as np

from gram_cnn.model_folder import Model

_BY_TAG = ("scores.kernel", "scores.bias", "crf.left_boundary", "crf.right_boundary")


def inherit(base: Model, model: Model, fresh: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Returns `fresh` with all that `base` learned put in. New tags and features start anew."""
    shared = [tag for tag in model.tagset.names if tag in base.tagset.names]
    new, old = (
        [tags.index(tag) for tag in shared] for tags in (model.tagset.names, base.tagset.names)
    )
    weights = {name: values.copy() for name, values in fresh.items()}
    for name, learned in base.weights.items():
        if name == "crf.chain_kernel":
            weights[name][np.ix_(new, new)] = learned[np.ix_(old, old)]
        elif name in _BY_TAG:
            weights[name][..., new] = learned[..., old]
        else:  # A lexicon that the base lacked adds rows at the end.
            weights[name][:] = 0
            weights[name][: len(learned)] = learned
    return weights

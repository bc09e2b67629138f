"""Carries a trained model's weights over to other entity types.

To keep old types, the layers are widened and only the new units learn. They read the old units,
but no old unit reads them, so the scores of the old tags stay what they were on any text.
"""

import dataclasses
import math
from collections.abc import Collection

import numpy as np

from gram_cnn.models.config import NetworkConfig
from gram_cnn.models.model_folder import Model
from gram_cnn.training.data import tags_of

Weights = dict[str, np.ndarray]

_BY_TAG = ("scores.kernel", "scores.bias", "crf.left_boundary", "crf.right_boundary")
_CHAIN = "crf.chain_kernel"


def widened(config: NetworkConfig) -> NetworkConfig:
    """Returns the shape with a quarter more units in each layer."""
    sizes = {name: getattr(config, name) for name in ("word_size", "filters", "hidden_size")}
    return dataclasses.replace(config, **{n: math.ceil(1.25 * size) for n, size in sizes.items()})


def _places(name: str, axis: int, size: int, base: Model, model: Model) -> np.ndarray:
    """Returns where the base's units lie along an axis of a weight, which now has `size` units.

    New units follow the old ones of their layer. An axis may join several copies of a layer, as
    for the widths of GramConv or a token's neighbours.
    """
    shape, layer = base.weights[name].shape, name.partition(".")[0]
    units, reads = np.arange(shape[axis]), axis < len(shape) - 1
    if size == len(units) or layer == "word" or (layer == "encoder" and reads):
        return units
    setting = "filters" if layer == "encoder" or (layer == "hidden" and reads) else "hidden_size"
    old, new = getattr(base.network, setting), getattr(model.network, setting)
    return units + np.minimum(units // old * (new - old), size - len(units))


def inherit(
    base: Model, model: Model, fresh: Weights, taught: Collection[str]
) -> tuple[Weights, Weights]:
    """Puts all that `base` learned into `fresh`. New tags, units and features start anew.

    Returns:
        The weights, and for each of them which values may change without changing any type but
        those `taught`.
    """
    shared = [tag for tag in model.tagset.names if tag in base.tagset.names]
    new, old = (
        [tags.index(tag) for tag in shared] for tags in (model.tagset.names, base.tagset.names)
    )
    free_tags = tags_of(model.tagset, taught)
    weights = {name: values.copy() for name, values in fresh.items()}
    free = {name: np.ones(values.shape, bool) for name, values in fresh.items()}
    for name, learned in base.weights.items():
        if name == _CHAIN:
            # Beside a kept type, a new one always scores as `O` does. Were that free, a false
            # mention next to a kept one would be a way to make the kept one likelier.
            like = np.zeros(len(free_tags), int)
            like[new] = old
            kept = ~free_tags & (like > 0)
            fixed = kept[:, None] | kept | ~(free_tags[:, None] | free_tags)
            weights[name][fixed] = learned[np.ix_(like, like)][fixed]
            weights[name][np.ix_(new, new)] = learned[np.ix_(old, old)]
            free[name] = ~fixed
            continue
        shape = fresh[name].shape
        places = [_places(name, axis, size, base, model) for axis, size in enumerate(shape[:-1])]
        if name in _BY_TAG:
            places, learned = [*places, np.array(new)], learned[..., old]
            free[name] &= free_tags
        else:
            places.append(_places(name, len(places), shape[-1], base, model))
            free[name][..., places[-1]] = False
        weights[name][..., places[-1]] = 0
        weights[name][np.ix_(*places)] = learned
    return weights, free

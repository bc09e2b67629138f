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
_TRANSITIONS = "crf.chain_kernel"


def widened(config: NetworkConfig) -> NetworkConfig:
    """Returns the shape with a quarter more units in each layer."""
    sizes = {name: getattr(config, name) for name in ("word_size", "filters", "hidden_size")}
    return dataclasses.replace(config, **{n: math.ceil(1.25 * size) for n, size in sizes.items()})


def inherit(
    base: Model, model: Model, fresh: Weights, taught: Collection[str]
) -> tuple[Weights, Weights]:
    """Puts all that `base` learned into `fresh`. New tags, units and features start anew.

    Returns:
        The weights, and for each of them which values may change without changing any type but
        those `taught`.
    """
    new_tags, old_tags = model.tagset.names, base.tagset.names
    # For each tag, its id in `base`, or -1.
    origins = np.array([old_tags.index(tag) if tag in old_tags else -1 for tag in new_tags])
    is_taught = tags_of(model.tagset, taught)
    weights = {name: values.copy() for name, values in fresh.items()}
    free = {name: np.ones(values.shape, bool) for name, values in fresh.items()}
    for name, learned in base.weights.items():
        if name not in fresh or (name.startswith("inner") and new_tags != old_tags):
            continue
        if name == _TRANSITIONS:
            free[name] = _copy_transitions(learned, weights[name], origins, is_taught)
            continue
        if not learned.ndim:
            weights[name] = learned
            continue
        shape = fresh[name].shape
        inputs = [_places(name, axis, size, base, model) for axis, size in enumerate(shape[:-1])]
        if name in _BY_TAG:
            if new_tags == old_tags:  # Then the scores of every shared depth are kept.
                outputs = sources = np.arange(min(shape[-1], learned.shape[-1]))
            else:
                outputs, sources = np.flatnonzero(origins >= 0), origins[origins >= 0]
            learned = learned[..., sources]
            free[name] &= np.resize(is_taught, shape[-1])
        else:
            outputs = _places(name, len(inputs), shape[-1], base, model)
            free[name][..., outputs] = False
        weights[name][..., outputs] = 0  # No old unit reads a new one.
        weights[name][np.ix_(*inputs, outputs)] = learned
    return weights, free


def _places(name: str, axis: int, size: int, base: Model, model: Model) -> np.ndarray:
    """Returns where the base's units lie along an axis of a weight, which now has `size` units.

    New units follow the old ones of their layer. An axis may join several copies of a layer, as
    for the widths of GramConv or a token's neighbours.
    """
    shape, layer = base.weights[name].shape, name.partition(".")[0]
    units, is_input = np.arange(shape[axis]), axis < len(shape) - 1
    holds_words = layer in ("projection", "encoder") or (layer == "gram_conv" and is_input)
    if size == len(units) or holds_words:
        return units
    holds_filters = layer == "gram_conv" or (layer == "hidden" and is_input)
    setting = "filters" if holds_filters else "hidden_size"
    old, new = getattr(base.network, setting), getattr(model.network, setting)
    copies_before = units // old
    return units + np.minimum(copies_before * (new - old), size - len(units))


def _copy_transitions(
    learned: np.ndarray, target: np.ndarray, origins: np.ndarray, is_taught: np.ndarray
) -> np.ndarray:
    """Fills in the CRF's transitions, and returns which of them may change.

    Beside a kept type, a new one always scores as `O` does. Were that free, a false mention next
    to a kept one would be a way to make the kept one likelier.
    """
    is_old, is_kept = origins >= 0, (origins > 0) & ~is_taught
    free = (is_taught[:, None] | is_taught) & ~(is_kept[:, None] | is_kept)
    copied = ~free | (is_old[:, None] & is_old)
    old_or_outside = np.maximum(origins, 0)
    target[copied] = learned[np.ix_(old_or_outside, old_or_outside)][copied]
    return free

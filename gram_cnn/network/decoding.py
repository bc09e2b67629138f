"""From the CRF's tags to mentions with confidences, for the tagger and an exported model alike.

`core.schemes` also reads tags, but those of other tools' files: strings in any scheme, which it
must forgive, and read without TensorFlow. These are a model's own tag ids, inside its graph.
"""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from gram_cnn.layers.chain import between, earlier, later
from gram_cnn.models.model_folder import Model
from gram_cnn.network.agreement import FREE, INSIDE, agree
from gram_cnn.text.tagset import TagSet, allowed_transitions, continuations


class Spans(NamedTuple):
    """Mentions as arrays, in order of their first token, and of those the longest first."""

    firsts: Any
    lasts: Any
    type_ids: Any
    confidences: Any

    def select(self, indices: tf.Tensor) -> "Spans":
        """Returns some of the mentions."""
        return Spans(*(tf.gather(column, indices) for column in self))


def log_odds(probabilities: Any) -> tf.Tensor:
    """Returns finite log-odds, as float64."""
    probabilities = tf.clip_by_value(tf.cast(probabilities, tf.float64), 1e-6, 1 - 1e-6)
    return tf.math.log(probabilities / (1 - probabilities))


@dataclasses.dataclass(frozen=True)
class Decoder:
    """A model's settings for what follows its CRF. See `Model` for each.

    In its methods, `words` and `documents` number each token's word and document. `tags` and
    `logs` are the results of `Predictor.decode`, of shape (tokens, depths).
    """

    tagset: TagSet
    agreement: bool
    calibration: tuple[float, ...]
    confidence_floor: float

    @classmethod
    def of(cls, model: Model) -> "Decoder":
        """Takes the settings as they now are."""
        return cls(model.tagset, model.agreement, tuple(model.calibration), model.confidence_floor)

    def _continues(self, tags: tf.Tensor) -> tf.Tensor:
        """Returns whether each of a vector of tags continues the mention of the one before it."""
        return between(tf.constant(continuations(self.tagset.names)), earlier(tags), tags)

    def _agreed(
        self, words: tf.Tensor, documents: tf.Tensor, tags: tf.Tensor, logs: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Applies `agree` to the tags and logs of one depth."""
        continues = self._continues(tags)
        types = tf.where(tags == 0, FREE, self.tagset.type_ids(tags))
        types = tf.where(continues | later(continues), INSIDE, types)
        types, logs = agree(words, documents, types, logs)
        singles = [self.tagset.encode(1, type_id)[0] for type_id in range(len(self.tagset.types))]
        voted = tf.where(types == FREE, 0, tf.gather(singles, tf.maximum(types, 0)))
        return tf.where(types == INSIDE, tags, voted), logs

    def revised(
        self, words: tf.Tensor, documents: tf.Tensor, tags: tf.Tensor, logs: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Returns the tags after agreement and the floor, and their mentions' confidences or 0."""
        if self.agreement:  # Only the outermost mentions vote.
            outer_tags, outer_logs = self._agreed(words, documents, tags[:, 0], logs[:, 0])
            tags = tf.concat([outer_tags[:, None], tags[:, 1:]], 1)
            logs = tf.concat([outer_logs[:, None], logs[:, 1:]], 1)
        slope, intercept = self.calibration
        confidences = tf.sigmoid(slope * log_odds(tf.exp(tf.cast(logs, tf.float64))) + intercept)
        tags = tf.where(confidences >= self.confidence_floor, tags, 0)
        return tags, confidences * tf.cast(tags > 0, tf.float64)

    def spans(
        self, words: tf.Tensor, documents: tf.Tensor, tags: tf.Tensor, logs: tf.Tensor
    ) -> Spans:
        """Returns the mentions of every depth."""
        size, depths = tf.size(words, tf.int64), tags.shape[1]
        revised = self.revised(words, documents, tags, logs)
        tags, confidences = (tf.reshape(tf.transpose(each), [-1]) for each in revised)
        continues = self._continues(tags)
        firsts = tf.where((tags > 0) & ~continues)[:, 0]
        lasts = tf.where((tags > 0) & ~later(continues))[:, 0]
        first_tags, last_tags = tf.gather(tags, firsts), tf.gather(tags, lasts)
        type_ids = tf.cast(self.tagset.type_ids(first_tags), tf.int64)
        spans = Spans(firsts % size, lasts % size, type_ids, tf.gather(confidences, firsts))

        # Where two windows of a very long sentence disagree, they leave part of a mention.
        may_open, _, may_close = allowed_transitions(self.tagset.names)
        whole = tf.gather(may_open, first_tags) & tf.gather(may_close, last_tags)
        spans = spans.select(tf.where(whole)[:, 0])
        return _in_order(spans, size, len(self.tagset.types)) if depths > 1 else spans


def _in_order(spans: Spans, tokens: tf.Tensor, types: int) -> Spans:
    """Sorts the spans of several depths. Of two with one extent and type, the outer is kept."""
    ranks = spans.firsts * tokens - spans.lasts
    keys, groups = tf.unique(ranks * types + spans.type_ids)
    kept = tf.math.unsorted_segment_min(tf.range(tf.size(groups)), groups, tf.size(keys))
    return spans.select(tf.gather(kept, tf.argsort(tf.gather(ranks, kept), stable=True)))


@functools.lru_cache(maxsize=16)
def _traced(decoder: Decoder, depths: int) -> Callable[..., Spans]:
    numbers, shape = tf.TensorSpec([None], tf.int32), [None, depths]
    specs = numbers, numbers, tf.TensorSpec(shape, tf.int32), tf.TensorSpec(shape)
    return tf.function(decoder.spans, autograph=False).get_concrete_function(*specs)


def find_spans(model: Model, *arrays: np.ndarray) -> Spans:
    """Runs `Decoder.spans` on NumPy's arrays."""
    spans = _traced(Decoder.of(model), model.depths)(*map(tf.constant, arrays))
    return Spans(*(column.numpy() for column in spans))

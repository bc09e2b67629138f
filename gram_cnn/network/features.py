"""From token strings to the numbers that the layers read."""

from typing import Any

import tensorflow as tf

from gram_cnn.model_folder import Model
from gram_cnn.network.lexicon import MARKS, Lexicon
from gram_cnn.network.lookup import index_table, vector_table
from gram_cnn.text.batches import ROUND_SIZES

Features = dict[str, tf.Tensor]


def column_names(model: Model) -> list[str]:
    """Returns the strings that the model reads for each token."""
    return ["words"] + [name for name in ("pos", "long_forms") if getattr(model.text, name)]


def batch_spec(model: Model) -> dict[str, Any]:
    """Describes `text.batches.Batch.inputs`, for any size."""
    numbers = tf.TensorSpec([None], tf.int32)
    return {
        "columns": dict.fromkeys(column_names(model), (tf.TensorSpec([None], tf.string), numbers)),
        "sentences": numbers,
        "lanes": tf.TensorSpec([None, None], tf.int32),
    }


def rounded_up(values: tf.Tensor) -> tf.Tensor:
    """Pads a vector with zeros to a round length."""
    sizes = tf.constant(32 * ROUND_SIZES, tf.int32)
    size = sizes[tf.searchsorted(sizes, tf.shape(values))[0]]
    return tf.pad(values, [[0, size - tf.size(values)]])


def _characters(words: tf.Tensor, most: int) -> tf.Tensor:
    """Returns UTF-8 bytes between a start and an end mark, of a long word only its two ends."""
    lengths = tf.strings.length(words)
    head = tf.minimum(lengths, most // 2)
    tail = tf.minimum(lengths - head, most - most // 2)
    ends = tf.strings.substr(words, 0 * head, head), tf.strings.substr(words, lengths - tail, tail)
    marked = tf.strings.join(["\x02", *ends, "\x03"])
    return tf.cast(tf.io.decode_raw(marked, tf.uint8, fixed_length=most + 2), tf.int32)


class Featuriser(tf.Module):
    """Holds a model's vocabularies."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.word_length = model.network.word_length
        self.compounds = model.text.keep_tokens  # Only a file's own tokens can hold a hyphen.
        self.vectors = vector_table(model.vectors) if model.vectors else None
        self.pos_tags = index_table(model.pos_tags) if model.text.pos else None
        self.lexicon = Lexicon(model.lexicon) if model.lexicon else None

    def __call__(self, batch: dict[str, Any], share: bool = True) -> tuple[Features, tf.Tensor]:
        """Returns features for each kind of token, and each token's row in them.

        Args:
            share: Give one row to tokens that agree in word, POS tag, long form and lexicon mark.
                Their features do not depend on anything else, so they are computed once.
        """
        strings = {name: column[0] for name, column in batch["columns"].items()}
        ids = {name: column[1] for name, column in batch["columns"].items()}
        sizes = {name: tf.size(values, tf.int64) for name, values in strings.items()}
        if self.lexicon:
            ids["marks"] = self.lexicon.marks(strings["words"], ids["words"], batch["sentences"])
            sizes["marks"] = MARKS
        rows = tf.range(tf.size(batch["sentences"]))
        if share:
            keys = tf.zeros_like(rows, tf.int64)
            for name, size in sizes.items():
                keys = keys * size + tf.cast(ids[name], tf.int64)
            keys, kinds = tf.unique(keys)
            examples = rounded_up(tf.math.unsorted_segment_min(rows, kinds, tf.size(keys)))
            ids, rows = {name: tf.gather(values, examples) for name, values in ids.items()}, kinds

        distinct = {"characters": _characters(strings["words"], self.word_length)}
        if self.vectors:
            found = self.vectors.of_words(strings["words"], self.compounds)
            distinct["vectors"], distinct["known"] = found
        features = {name: tf.gather(values, ids["words"]) for name, values in distinct.items()}
        if self.vectors and "long_forms" in strings:
            phrases = self.vectors.phrases(strings["long_forms"])
            features["long_forms"] = tf.gather(phrases, ids["long_forms"])
        if self.pos_tags:
            features["pos"] = tf.gather(self.pos_tags.lookup(strings["pos"]), ids["pos"])
        if self.lexicon:
            features["marks"] = ids["marks"]
        return features, rows

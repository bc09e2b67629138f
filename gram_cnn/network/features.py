"""From token strings to the numbers that the layers read."""

from typing import Any

import tensorflow as tf

from gram_cnn.layers.packing import rounded_up
from gram_cnn.models.model_folder import Model
from gram_cnn.network.lexicon import MARKS, Lexicon
from gram_cnn.network.lookup import ClassTable, index_table, vector_table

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
    }


def _hashed(words: tf.Tensor, rows: int) -> tf.Tensor:
    """Returns seven rows of a table for each word. Shape (words, 7)."""
    marked = tf.strings.join(["<<<<", words, ">>"])  # Padded, so that short words have ends too.
    prefixes = [tf.strings.substr(marked, 3, 1 + letters) for letters in (3, 5)]
    suffixes = [tf.strings.substr(marked, -letters - 2, letters + 1) for letters in (3, 4)]
    without_numbers = tf.strings.regex_replace(marked, "[0-9]+", "0")
    # The whole word is hashed twice, so that two words seldom share both rows.
    keys = tf.stack([words, marked, *prefixes, *suffixes, without_numbers], 1)
    return tf.cast(tf.strings.to_hash_bucket_fast(keys, rows), tf.int32)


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
        self.classes = ClassTable(model.word_classes) if model.word_classes else None
        self.hashed_rows = model.network.hashed_rows
        self.pos_tags = index_table(model.pos_tags) if model.text.pos else None
        self.lexicon = Lexicon(model.lexicon) if model.lexicon else None

    def distinct(self, batch: dict[str, Any], share: bool = True) -> tuple[Features, tf.Tensor]:
        """Returns the strings and the lexicon mark of each distinct word, and each token's row.

        Args:
            share: Tokens that agree in word, POS tag, long form and mark share a row. Their
                features do not depend on anything else, so they are computed once.
        """
        columns = dict(batch["columns"])
        if self.lexicon:
            words, ids = columns["words"]
            marks = self.lexicon.marks(words, ids, batch["sentences"])
            columns["marks"] = tf.range(MARKS), marks
        first_uses = rows = tf.range(tf.size(batch["sentences"]))
        if share:
            keys = tf.zeros_like(rows, tf.int64)
            for values, ids in columns.values():
                keys = keys * tf.size(values, tf.int64) + tf.cast(ids, tf.int64)
            keys, rows = tf.unique(keys)
            first_uses = rounded_up(tf.math.unsorted_segment_min(first_uses, rows, tf.size(keys)))
        distinct = {
            name: tf.gather(values, tf.gather(ids, first_uses))
            for name, (values, ids) in columns.items()
        }
        return distinct, rows

    def describe(self, distinct: Features) -> Features:
        """Returns what the layers read of each word."""
        words, lower = distinct["words"], tf.strings.lower(distinct["words"])
        features = {"characters": _characters(words, self.word_length)}
        if self.vectors:
            features["vectors"], features["known"] = self.vectors.of_words(words, self.compounds)
            if "long_forms" in distinct:
                features["long_forms"] = self.vectors.phrases(distinct["long_forms"])
        if self.classes:
            features["classes"] = self.classes.of_words(lower)
        if self.hashed_rows:
            features["hashed"] = _hashed(lower, self.hashed_rows)
        if self.pos_tags:
            features["pos"] = self.pos_tags.lookup(distinct["pos"])
        if self.lexicon:
            features["marks"] = distinct["marks"]
        return features

    def __call__(self, batch: dict[str, Any], share: bool = True) -> tuple[Features, tf.Tensor]:
        """Returns features for each distinct word, and each token's row in them."""
        distinct, rows = self.distinct(batch, share)
        return self.describe(distinct), rows

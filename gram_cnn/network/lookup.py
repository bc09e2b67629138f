"""Look-up tables that live inside the graph, and so inside an exported model."""

import functools

import numpy as np
import tensorflow as tf

from gram_cnn.vectors.store import Vectors
from gram_cnn.vectors.word_classes import BITS, WordClasses


def index_table(keys: list[str] | np.ndarray | tf.Tensor) -> tf.lookup.StaticHashTable:
    """Maps each key to its position, counted from 1, and anything else to 0."""
    values = tf.range(1, len(keys) + 1, dtype=tf.int32)
    known = tf.convert_to_tensor(keys)  # The table would look at each key in Python first.
    return tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(known, values), 0)


class VectorTable(tf.Module):
    """Frozen word vectors."""

    def __init__(self, vectors: Vectors) -> None:
        super().__init__()
        # Converting each string would write to it, and so copy memory that forked workers share.
        self.index = index_table(tf.strings.split("\n".join(vectors.words), "\n"))
        self.codes = tf.Variable(np.pad(vectors.codes, [(1, 0), (0, 0)]), trainable=False)
        self.scales = tf.Variable(np.pad(vectors.scales, (1, 0)), trainable=False)

    def find(self, words: tf.Tensor) -> tf.Tensor:
        """Tries each word as it is, in lower and in upper case, then without its last digits."""
        rows = self.index.lookup(words)
        missing = tf.where(tf.equal(rows, 0))
        words = tf.gather_nd(words, missing)
        stems = tf.strings.regex_replace(words, r"([a-zA-Z]{2})[0-9]+[a-zA-Z]?$", r"\1")
        found = tf.zeros_like(words, tf.int32)
        for form in (words, stems):
            for cased in (tf.strings.lower(form, "utf-8"), tf.strings.upper(form)):
                found = tf.where(found > 0, found, self.index.lookup(cased))
        return tf.tensor_scatter_nd_update(rows, missing, found)

    def values(self, rows: tf.Tensor) -> tf.Tensor:
        """Returns the vectors at `rows`; row 0, for unknown words, is zeros."""
        codes = tf.cast(tf.gather(self.codes, rows), tf.float32)
        return codes * tf.gather(self.scales, rows)[:, None]

    def of_words(self, words: tf.Tensor, compounds: bool) -> tuple[tf.Tensor, tf.Tensor]:
        """Returns each word's vector, and whether it has one.

        Args:
            compounds: Make an unknown word, such as `IL-2-induced`, a vector from its parts.
        """
        rows = self.find(words)
        if not compounds:
            return self.values(rows), rows > 0
        vectors = self.values(rows) + self.phrases(tf.where(rows > 0, "", words))
        return vectors, tf.reduce_any(vectors != 0, 1)

    def phrases(self, phrases: tf.Tensor) -> tf.Tensor:
        """Averages each phrase's vectors. Later words count more, as the head noun comes last."""
        parts = tf.raw_ops.StringSplitV2(
            input=tf.strings.regex_replace(phrases, r"[^\pL\pN]+", " "), sep=""
        )
        owners, count = parts.indices[:, 0], tf.size(phrases)
        weights = 1.7 ** tf.cast(tf.minimum(parts.indices[:, 1:], 20), tf.float32)
        weights /= tf.gather(tf.math.unsorted_segment_sum(weights, owners, count), owners)
        weighted = self.values(self.find(parts.values)) * weights
        return tf.math.unsorted_segment_sum(weighted, owners, count)


def class_keys(words: tf.Tensor) -> tf.Tensor:
    """Returns the keys of `WordClasses` for words in lower case."""
    return tf.cast(tf.strings.to_hash_bucket_fast(words, tf.int32.max), tf.int32)


class ClassTable(tf.Module):
    """Word classes, found by bisection."""

    def __init__(self, classes: WordClasses) -> None:
        super().__init__()
        self.keys = tf.Variable(np.append(classes.keys, np.int32(tf.int32.max)), trainable=False)
        self.bits = tf.Variable(np.pad(classes.bits, (0, 1)), trainable=False)

    def of_words(self, words: tf.Tensor) -> tf.Tensor:
        """Returns zeros and ones of shape (words, BITS), for words in lower case."""
        keys = class_keys(words)
        rows = tf.searchsorted(self.keys, keys)
        bits = tf.where(tf.gather(self.keys, rows) == keys, tf.gather(self.bits, rows), 0)
        return tf.cast(tf.bitwise.right_shift(bits[:, None], tf.range(BITS)) & 1, tf.float32)


@functools.lru_cache(maxsize=1)
def vector_table(vectors: Vectors) -> VectorTable:
    """Returns the table for `vectors`, shared with the model loaded just before if it fits."""
    return VectorTable(vectors)

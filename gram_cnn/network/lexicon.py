"""Marks the tokens that match a list of terms."""

import numpy as np
import tensorflow as tf

from gram_cnn.layers.packing import reaches, shift
from gram_cnn.network.lookup import index_table

MAX_TERM = 12  # Tokens. A longer term never matches.
MARKS = 16  # Whether a token is a whole match, or begins, ends or lies inside one: four bits.
_MODULUS = 2**54 - 33  # With the factor below, hashes stay within 63 bits.


def _hashes(words: tf.Tensor) -> tf.Tensor:
    """Ignores case, except in short words of capitals: `AS` and `WAS` are not `as` and `was`."""
    exact = tf.strings.regex_full_match(words, "[A-Z]{2,4}")
    keys = tf.where(exact, words, tf.strings.lower(words, "utf-8"))
    return tf.strings.to_hash_bucket_fast(keys, _MODULUS)


def _extend(phrases: tf.Tensor, words: tf.Tensor) -> tf.Tensor:
    return (phrases * 257 + words) % _MODULUS


class Lexicon(tf.Module):
    """Finds every match at once, by hashing each run of tokens."""

    def __init__(self, terms: list[str]) -> None:
        super().__init__()
        tokens = tf.strings.split(terms, " ")
        lengths = tokens.row_lengths()
        hashes = tokens.with_values(_hashes(tokens.values)).to_tensor(shape=[None, MAX_TERM])
        phrases = tf.zeros_like(lengths)
        for place in range(MAX_TERM):
            phrases = tf.where(place < lengths, _extend(phrases, hashes[:, place]), phrases)
        self.longest = min(int(tf.reduce_max(lengths)), MAX_TERM)
        self.terms = index_table(np.unique(tf.where(lengths <= MAX_TERM, phrases, -1)))

    def marks(self, words: tf.Tensor, ids: tf.Tensor, sentences: tf.Tensor) -> tf.Tensor:
        """Returns a number below `MARKS` for each token.

        Args:
            words: Distinct words.
            ids: Each token's index in `words`. Shape (tokens,), as is `sentences`.
        """
        hashes, sentences = tf.gather(_hashes(words), ids)[None], sentences[None]
        phrases, whole = hashes, tf.sign(self.terms.lookup(hashes))
        begins = ends = tf.zeros_like(sentences)
        for last in range(1, self.longest):
            phrases = _extend(phrases, shift(hashes, last))
            found = tf.sign(self.terms.lookup(phrases)) * tf.cast(
                reaches(sentences, last), tf.int32
            )
            begins += found
            ends += shift(found, -last)
        inside = tf.cumsum(begins - ends, 1) - begins
        return (whole + 2 * tf.sign(begins) + 4 * tf.sign(ends) + 8 * tf.sign(inside))[0]

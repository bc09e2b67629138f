"""Tokens and sentences inside an exported graph, from the tables and patterns of `gram_cnn.text`.

Of `text.layout`, which takes Python, it has only this: a line too short for prose ends a sentence.
"""

from typing import NamedTuple

import tensorflow as tf

from gram_cnn.models.config import TextConfig
from gram_cnn.text import layout, stops
from gram_cnn.text.folding import spellings
from gram_cnn.text.tokens import SPACE, character_classes, token_edges

_ONWARD = 64  # Characters from a stop on that a rule can see.
_LONGEST = 4096  # Tokens. A longer sentence is cut, which bounds memory.
_LINE_FEED = ord("\n")


class GraphTokens(NamedTuple):
    """A value for each token. Offsets count code points in its own document."""

    words: tf.Tensor
    starts: tf.Tensor
    ends: tf.Tensor
    sentences: tf.Tensor
    documents: tf.Tensor


def _indices(mask: tf.Tensor) -> tf.Tensor:
    return tf.cast(tf.where(mask)[:, 0], tf.int32)


def _strings(codes: tf.Tensor, starts: tf.Tensor, ends: tf.Tensor) -> tf.Tensor:
    """Returns each `codes[start:end]` as a string."""
    return tf.strings.unicode_encode(tf.gather(codes, tf.ragged.range(starts, ends)), "UTF-8")


def _ends_sentence(
    rules: tuple[stops.Rule, ...], before: tf.Tensor, onward: tf.Tensor
) -> tf.Tensor:
    """Applies the first rule that matches around each stop."""
    ends = tf.zeros_like(before, tf.bool)
    for rule in reversed(rules):
        matches = tf.strings.regex_full_match(before, f"(?s).*(?:{rule.before})")
        matches &= tf.strings.regex_full_match(onward, f"(?s)(?:{rule.onward}).*")
        ends = tf.where(matches, rule.ends, ends)
    return ends


class Tokenizer(tf.Module):
    """Does what `text.tokens.tokenize` does, with TensorFlow's operations."""

    def __init__(self, config: TextConfig) -> None:
        super().__init__()
        self.layout = config.layout
        self.classes = tf.Variable(character_classes(), trainable=False)
        table = tf.constant(list(spellings())), list(spellings().values())
        self.spellings = tf.lookup.StaticHashTable(
            tf.lookup.KeyValueTensorInitializer(*table), "\0"
        )

    def fold(self, words: tf.Tensor) -> tf.Tensor:
        """Applies the table of `text.folding`."""
        foreign = tf.where(~tf.strings.regex_full_match(words, "[[:ascii:]]*"))
        codes = tf.strings.unicode_decode(tf.gather_nd(words, foreign), "UTF-8")
        spelled = self.spellings.lookup(codes.values)
        same = tf.strings.unicode_encode(codes.values[:, None], "UTF-8")
        characters = tf.where(spelled == "\0", same, spelled)
        folded = tf.strings.unsorted_segment_join(characters, codes.value_rowids(), codes.nrows())
        return tf.tensor_scatter_nd_update(words, foreign, folded)

    def _stop_breaks(self, texts: tf.Tensor, codes: tf.Tensor, origins: tf.Tensor) -> tf.Tensor:
        """Returns the offset after each stop that ends a sentence."""
        places = _indices(tf.reduce_any([codes == ord(mark) for mark in stops.MARKS], 0))
        documents = tf.searchsorted(origins, places, "right") - 1
        low = tf.maximum(places - stops.CONTEXT, tf.gather(origins, documents))
        high = tf.minimum(places + _ONWARD, tf.gather(origins, documents + 1))
        before, onward = _strings(codes, low, places), _strings(codes, places, high)
        in_lower_case = texts == tf.strings.lower(texts, "utf-8")
        in_upper_case = texts == tf.strings.upper(texts, "utf-8")
        ends = tf.where(
            tf.gather(in_lower_case | in_upper_case, documents),
            _ends_sentence(stops.rules(self.layout, one_case=True), before, onward),
            _ends_sentence(stops.rules(self.layout, one_case=False), before, onward),
        )
        whole_stops = tf.strings.regex_replace(onward, f"(?s)^({stops.STOP}).*", r"\1")
        return tf.boolean_mask(places + tf.strings.length(whole_stops, unit="UTF8_CHAR"), ends)

    def _line_breaks(self, codes: tf.Tensor, spaces: tf.Tensor) -> tf.Tensor:
        """Returns the end of each line that is blank or, under `layout`, too short for prose."""
        line_ends = _indices(codes == _LINE_FEED)
        word_starts = _indices(~spaces & tf.roll(spaces, 1, 0))
        words_so_far = tf.pad(tf.searchsorted(word_starts, line_ends), [[1, 0]])
        words = words_so_far[1:] - words_so_far[:-1]
        return tf.boolean_mask(line_ends, words < (layout.PROSE_WORDS if self.layout else 1))

    def __call__(self, texts: tf.Tensor) -> GraphTokens:
        """Tokenises a vector of texts. The words are not yet folded."""
        joined = tf.strings.unicode_decode(texts + "\n", "UTF-8")
        codes, origins = joined.values, tf.cast(joined.row_splits, tf.int32)
        classes = tf.cast(tf.gather(self.classes, codes), tf.int32)
        opens, closes = token_edges(tf.pad(classes, [[1, 1]], constant_values=SPACE))
        starts, ends = _indices(opens), _indices(closes)
        documents = tf.searchsorted(origins, starts, "right") - 1

        spaces = classes == SPACE
        codes = tf.where(spaces & (codes != _LINE_FEED), ord(" "), codes)  # RE2 knows few spaces.
        breaks = origins, self._stop_breaks(texts, codes, origins), self._line_breaks(codes, spaces)
        sentences = tf.searchsorted(tf.sort(tf.concat(breaks, 0)), starts, "right")
        place_in_sentence = tf.range(tf.size(starts)) - tf.searchsorted(sentences, sentences)
        sentences = tf.cumsum(tf.cast(place_in_sentence % _LONGEST == 0, tf.int32))

        origin = tf.gather(origins, documents)
        words = _strings(codes, starts, ends)
        return GraphTokens(words, starts - origin, ends - origin, sentences, documents)

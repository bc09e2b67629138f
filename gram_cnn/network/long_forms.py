"""Carries what a document says of an abbreviation to each of its uses.

After `myotonic dystrophy (DM)`, every `DM` in the document has the words before the bracket as its
long form. No letters need match: the network learns how far to trust them.

Linking has its own rule, `linking.abbreviations`, and neither can serve for both. That one finds a
long form's exact extent, by its letters, in a text whose mentions are known. This one is a feature
that models were trained on, so it must not change, and it runs on tokens inside an exported graph.
"""

import tensorflow as tf

_WORDS = 3  # Tokens in a long form.
_WITH_CAPITAL = "[a-z0-9]{0,4}[A-Z][A-Za-z0-9]{0,9}"
_IN_LOWER_CASE = "[a-z][a-z0-9]{1,5}"
_NUMBERS = tf.TensorSpec([None], tf.int32)
_SIGNATURE = [tf.TensorSpec([None], tf.string), _NUMBERS, _NUMBERS, tf.TensorSpec([], tf.bool)]


def _has_no_capital(words: tf.Tensor, ids: tf.Tensor, documents: tf.Tensor) -> tf.Tensor:
    """Returns, for each token, whether its whole document is in lower case."""
    opens_document = documents != tf.concat([documents[:1], documents[:-1]], 0)
    owners = tf.cumsum(tf.cast(opens_document, tf.int32))
    capitals = tf.gather(tf.cast(words != tf.strings.lower(words), tf.int32), ids)
    return tf.gather(tf.math.segment_max(capitals, owners), owners) == 0


def _first_definitions(keys: tf.Tensor, defines: tf.Tensor) -> tf.Tensor:
    """Numbers the definitions from 1, and gives each use the first with its key, or 0."""
    keys, groups = tf.unique(keys)
    numbers = tf.where(defines, tf.cumsum(tf.cast(defines, tf.int32)), tf.int32.max)
    firsts = tf.math.unsorted_segment_min(numbers, groups, tf.size(keys))
    return tf.gather(tf.where(firsts == tf.int32.max, 0, firsts), groups)


@tf.function(input_signature=_SIGNATURE, autograph=False)
def long_forms(
    words: tf.Tensor, ids: tf.Tensor, documents: tf.Tensor, caseless: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """Returns the long forms, of which the first is empty, and each token's index among them.

    Args:
        words: Distinct words.
        ids: Each token's index in `words`. Shape (tokens,), as is `documents`.
        documents: A number for each token's document.
        caseless: Whether, in a document with no capital, an abbreviation needs none.
    """
    empty, last = tf.size(words), tf.size(ids) - 1
    words = tf.concat([words, [""]], 0)

    def near(places: tf.Tensor, steps: tf.Tensor) -> tf.Tensor:
        """The word ids at `steps` from each place; the empty word outside its document."""
        wanted = places[:, None] + steps
        there = tf.clip_by_value(wanted, 0, last)
        same_document = tf.gather(documents, there) == tf.gather(documents, places)[:, None]
        return tf.where((there == wanted) & same_document, tf.gather(ids, there), empty)

    with_capital = tf.strings.regex_full_match(words, _WITH_CAPITAL)
    in_lower_case = tf.strings.regex_full_match(words, _IN_LOWER_CASE)
    hyphen = words == "-"
    opening = (words == "(") | (words == "[")
    closing = (words == ")") | (words == "]") | (words == ";") | (words == ",")
    needs_no_capital = caseless & _has_no_capital(words, ids, documents)

    # An abbreviation is one token, or two around a hyphen, as in 5-FU. `places` is its middle.
    possible = tf.gather(hyphen | (with_capital & (tf.strings.length(words) > 1)), ids)
    possible |= needs_no_capital & tf.gather(in_lower_case, ids)
    places = tf.cast(tf.where(possible)[:, 0], tf.int32)
    far_left, left, middle, right, far_right = tf.unstack(near(places, tf.range(-2, 3)), 5, 1)
    paired = tf.gather(hyphen, middle)
    reach = tf.cast(paired, tf.int32)

    # It is defined where it follows an opening bracket by itself.
    defines = tf.gather(opening, tf.where(paired, far_left, left))
    defines &= tf.gather(closing, tf.where(paired, far_right, right))
    pair_has_capital = tf.gather(with_capital, left) | tf.gather(with_capital, right)
    defines &= ~paired | pair_has_capital | tf.gather(needs_no_capital, places)
    brackets = tf.boolean_mask(places - reach - 1, defines)
    before_brackets = tf.gather(words, near(brackets, tf.range(-_WORDS, 0)))
    names = tf.strings.reduce_join(before_brackets, 1, separator=" ")

    # Uses belong together if they have the same document and words.
    keys = tf.cast(tf.gather(documents, places), tf.int64)
    for part in (tf.where(paired, left, middle), tf.where(paired, right, empty)):
        keys = keys * tf.size(words, tf.int64) + tf.cast(part, tf.int64)
    found = tf.tile(_first_definitions(keys, defines), [3])
    covered = tf.clip_by_value(tf.concat([places - reach, places, places + reach], 0), 0, last)
    indices = tf.tensor_scatter_nd_max(tf.zeros_like(ids), covered[:, None], found)
    return tf.concat([[""], names], 0), indices

"""Carries what a document says of an abbreviation to each of its uses.

After `myotonic dystrophy (DM)`, every `DM` in the document has the words before the bracket as its
long form. No letters need match: the network learns how far to trust them.

Linking has its own rule, `linking.abbreviations`, and neither can serve for both. That one finds a
long form's exact extent, by its letters, in a text whose mentions are known. This one is a feature
that models were trained on, so it must not change, and it runs on tokens inside an exported graph.
"""

import tensorflow as tf

_WORDS = 3  # Tokens in a long form.
_NUMBERS = tf.TensorSpec([None], tf.int32)


@tf.function(
    input_signature=[
        tf.TensorSpec([None], tf.string),
        _NUMBERS,
        _NUMBERS,
        tf.TensorSpec([], tf.bool),
    ],
    autograph=False,
)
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
    words = tf.concat([words, [""]], 0)
    size = tf.size(words)

    def near(places: tf.Tensor, steps: tf.Tensor) -> tf.Tensor:
        """The word ids at `steps` from each place; the empty word outside its document."""
        wanted = places[:, None] + steps
        there = tf.clip_by_value(wanted, 0, tf.size(ids) - 1)
        inside = (there == wanted) & (
            tf.gather(documents, there) == tf.gather(documents, places)[:, None]
        )
        return tf.where(inside, tf.gather(ids, there), size - 1)

    capital = tf.strings.regex_full_match(words, "[a-z0-9]{0,4}[A-Z][A-Za-z0-9]{0,9}")
    short = capital & (tf.strings.length(words) > 1)
    small = tf.strings.regex_full_match(words, "[a-z][a-z0-9]{1,5}")
    owners = tf.cumsum(
        tf.cast(documents != tf.concat([documents[:1], documents[:-1]], 0), tf.int32)
    )
    cased = tf.gather(tf.cast(words != tf.strings.lower(words), tf.int32), ids)
    uncased = caseless & (tf.gather(tf.math.segment_max(cased, owners), owners) == 0)
    hyphen = words == "-"
    opening = (words == "(") | (words == "[")
    closing = (words == ")") | (words == "]") | (words == ";") | (words == ",")

    # An abbreviation is one token, or two around a hyphen, as in 5-FU. `places` is its middle.
    possible = tf.gather(short | hyphen, ids) | (uncased & tf.gather(small, ids))
    places = tf.cast(tf.where(possible)[:, 0], tf.int32)
    far_left, left, middle, right, far_right = tf.unstack(near(places, tf.range(-2, 3)), 5, 1)
    paired = tf.gather(hyphen, middle)
    defines = (
        tf.gather(opening, tf.where(paired, far_left, left))
        & tf.gather(closing, tf.where(paired, far_right, right))
        & (
            ~paired
            | tf.gather(capital, left)
            | tf.gather(capital, right)
            | tf.gather(uncased, places)
        )
    )
    keys = tf.cast(tf.gather(documents, places), tf.int64)
    for part in (tf.where(paired, left, middle), tf.where(paired, right, size)):
        keys = keys * tf.cast(size + 1, tf.int64) + tf.cast(part, tf.int64)
    keys, groups = tf.unique(keys)

    reach = tf.cast(paired, tf.int32)
    numbers = tf.cumsum(tf.cast(defines, tf.int32))
    first = tf.math.unsorted_segment_min(
        tf.where(defines, numbers, tf.int32.max), groups, tf.size(keys)
    )
    found = tf.gather(tf.where(first == tf.int32.max, 0, first), groups)
    before = near(tf.boolean_mask(places - reach - 1, defines), tf.range(-_WORDS, 0))
    names = tf.strings.reduce_join(tf.gather(words, before), 1, separator=" ")
    marked = tf.concat([places - reach, places, places + reach], 0)
    inside = tf.clip_by_value(marked, 0, tf.size(ids) - 1)
    result = tf.tensor_scatter_nd_max(tf.zeros_like(ids), inside[:, None], tf.tile(found, [3]))
    return tf.concat([[""], names], 0), result

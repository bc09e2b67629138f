"""Makes a document agree with itself about each one-word name.

The network reads a sentence at a time, so it may call `NF1` a gene in one and miss it in the
next. This is part of the graph so that an exported model does the same.
"""

import tensorflow as tf

FREE, INSIDE = -1, -2  # A token in no mention, and one in a mention of several.
_SHARE = 0.25  # A word is a name if its uses have this mean probability of being one.
_SURE = 0.99  # A mention this probable stands, whatever the other uses say.
_NUMBERS = tf.TensorSpec([None], tf.int32)


@tf.function(input_signature=[*[_NUMBERS] * 3, tf.TensorSpec([None])], autograph=False)
def agree(
    words: tf.Tensor, documents: tf.Tensor, types: tf.Tensor, logs: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """Returns `types` and `logs` after the uses of each word in each document have voted.

    Args:
        words: A number for each token's word. Shape (tokens,), as are the others.
        types: The type of the mention that each token is by itself, or FREE or INSIDE.
        logs: The log-probability of that mention.
    """
    size = tf.maximum(tf.reduce_max(words) + 1, 0)  # The maximum of no tokens is negative.
    named = tf.gather(tf.math.unsorted_segment_max(types, words, size), words) >= 0
    places = tf.where(named & (types != INSIDE))
    # From here on, arrays have a value for each use of a word that is a mention somewhere.
    word, document, own, log = (tf.gather_nd(v, places) for v in (words, documents, types, logs))
    keys = tf.cast(document, tf.int64) * tf.cast(size, tf.int64) + tf.cast(word, tf.int64)
    _, groups, group_sizes = tf.unique_with_counts(keys)
    uses = tf.gather(group_sizes, groups)
    votes = tf.one_hot(own, tf.maximum(tf.reduce_max(types) + 1, 1)) * tf.exp(log)[:, None]
    totals = tf.gather(tf.math.unsorted_segment_sum(votes, groups, tf.size(group_sizes)), groups)
    shares = totals / tf.cast(uses, tf.float32)[:, None]
    winner = tf.where(tf.reduce_sum(shares, 1) >= _SHARE, tf.argmax(shares, 1, tf.int32), FREE)
    sure = (own >= 0) & (tf.exp(log) >= _SURE)
    # A lone use, however doubtful, has no other to overrule it.
    stands = (own == winner) | sure | (uses == 1)
    log = tf.where(stands, log, tf.math.log(tf.reduce_max(shares, 1)))
    return (
        tf.tensor_scatter_nd_update(types, places, tf.where(stands, own, winner)),
        tf.tensor_scatter_nd_update(logs, places, log),
    )

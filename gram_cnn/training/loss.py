"""What training minimises: the negative log-likelihood of the gold tags."""

import math

import tensorflow as tf

from gram_cnn.layers import CRF
from gram_cnn.layers.packing import in_lanes, lanes_of
from gram_cnn.network.inner import RULED_OUT
from gram_cnn.network.model import GramCnn

# Inner mentions are rare and unsure, so the likeliest tags miss most of them. Training takes this
# from each one's score, and the network learns to add it back. Tagging then gives those that have
# a chance of a third, which is about where a mention stops raising F1.
INNER_HANDICAP = math.log(2)


def batch_loss(
    network: GramCnn, scores: tf.Tensor, batch: dict[str, tf.Tensor], method: str
) -> tf.Tensor:
    """Sums over sentences, so that each moves SGD as far as it would in a step of its own.

    Args:
        batch: As `data.Examples.epoch` describes.
        method: The setting `crf`.
    """
    tags = tf.unstack(batch["tags"], axis=1)

    def at_depth(
        depth: int, crf: CRF, places: tf.Tensor, scores: tf.Tensor, sentences: tf.Tensor
    ) -> tf.Tensor:
        gold = tf.gather(tags[depth], places)
        if "open" not in batch:
            return _loss(crf, scores, gold, sentences, method)
        allowed = tf.one_hot(gold, scores.shape[-1], True, False)
        allowed |= tf.gather(batch["open"][:, depth], places)
        return _partial_loss(crf, scores, allowed, sentences, method)

    everywhere, outer_scores = tf.range(tf.size(tags[0])), scores[:, : len(network.crf.tags)]
    loss = at_depth(0, network.crf, everywhere, outer_scores, batch["sentences"])
    for depth, inner in enumerate(network.inner, 1):
        places, inner_scores, mentions = inner.within(scores, tags[depth - 1])
        handicaps = [INNER_HANDICAP * (tag[0] in "BS") for tag in inner.crf.tags]
        loss += at_depth(depth, inner.crf, places, inner_scores - handicaps, mentions)
    return loss


def _loss(
    crf: CRF, scores: tf.Tensor, tags: tf.Tensor, sentences: tf.Tensor, method: str
) -> tf.Tensor:
    if method == "none":
        return tf.reduce_sum(tf.nn.sparse_softmax_cross_entropy_with_logits(tags, scores))
    lanes = lanes_of(sentences)
    scores, tags, sentences = (in_lanes(values, lanes) for values in (scores, tags, sentences))
    likelihoods = crf.log_likelihood(scores, tags, sentences=sentences, addons=method == "addons")
    return -tf.reduce_sum(likelihoods)


def _partial_loss(
    crf: CRF, scores: tf.Tensor, allowed: tf.Tensor, sentences: tf.Tensor, method: str
) -> tf.Tensor:
    """Sums the likelihood over every path through the `allowed` tags."""
    agreeing = scores + tf.where(allowed, 0.0, RULED_OUT)
    if method == "none":
        return tf.reduce_sum(tf.reduce_logsumexp(scores, 1) - tf.reduce_logsumexp(agreeing, 1))
    # Both sums in one pass over the rows, which costs little more than either.
    lanes = lanes_of(sentences)
    both = tf.concat([in_lanes(scores, lanes), in_lanes(agreeing, lanes)], 0)
    every, agreed = tf.split(
        crf.log_partition(both, tf.tile(in_lanes(sentences, lanes), [2, 1])), 2
    )
    return tf.reduce_sum(every - agreed)

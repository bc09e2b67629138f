"""Dropout that follows from a seed alone, so that a resumed run repeats an unbroken one."""

import itertools

import tensorflow as tf


class Dropout:
    """The dropout of one step. `seed` is two integers, or None when not training."""

    def __init__(self, seed: tf.Tensor | None = None) -> None:
        self.training = seed is not None
        self._seed, self._uses = seed, itertools.count()

    def hide(self, values: tf.Tensor, rate: float) -> tf.Tensor:
        """Sets each value to zero with probability `rate`."""
        if self._seed is None or rate == 0:
            return values
        seed = self._seed * 64 + next(self._uses)
        kept = tf.random.stateless_uniform(tf.shape(values), seed, alg="philox") >= rate
        return values * tf.cast(kept, values.dtype)

    def hide_rows(self, values: tf.Tensor, rate: float) -> tf.Tensor:
        """Sets each row of a matrix to zeros with probability `rate`."""
        return values * self.hide(tf.ones_like(values[:, :1]), rate) if self.training else values

    def __call__(self, values: tf.Tensor, rate: float) -> tf.Tensor:
        """Hides values, and scales the rest to keep their expectation."""
        if self._seed is None or rate == 0:
            return values
        return values * (self.hide(tf.ones_like(values), rate) * (1 / (1 - rate)))


NO_DROPOUT = Dropout()

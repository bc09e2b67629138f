"""Runs the network's own layers over a large batch, in the order that is fastest."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from gram_cnn.layers.packing import in_lanes, lanes_of, rounded_up
from gram_cnn.models.model_folder import Model
from gram_cnn.network.features import Features, Featuriser, batch_spec
from gram_cnn.network.model import Dropout, GramCnn
from gram_cnn.network.word_cache import WordCache
from gram_cnn.process import forks

_BLOCK = 1024  # Tokens scored at a time, so that the layers work within the processor's cache.
_NUMBERS = tf.TensorSpec([None], tf.int32)


def _on_one_thread() -> Any:
    """Runs graphs in order on one thread, which has less overhead but cannot reach a GPU."""
    on_gpu = tf.config.get_visible_devices("GPU")
    return tf.experimental.function_executor_type(None if on_gpu else "SINGLE_THREADED_EXECUTOR")


def _by_sentence(method: Callable, *values: tf.Tensor) -> tf.Tensor:
    """Applies a method of the CRF to tokens' values, of which the last numbers their sentences."""
    lanes = lanes_of(values[-1])
    return tf.gather_nd(method(*(in_lanes(each, lanes) for each in values)), tf.where(lanes >= 0))


class Predictor:
    """A model as a function of a batch, traced once for every size."""

    def __init__(self, model: Model) -> None:
        forks.require_usable()
        self.featuriser, self.network = Featuriser(model), GramCnn(model)
        if model.weights:
            self.network.assign(model.weights)
        self._spec = batch_spec(model)
        self._width = self.network.word_size + self.network.late_size

    def words(self, kinds: Features) -> tf.Tensor:
        """Returns a row for each kind of token."""
        return self.network.read_words(self.featuriser.describe(kinds), Dropout())

    def scores(self, words: tf.Tensor, rows: tf.Tensor, sentences: tf.Tensor) -> tf.Tensor:
        """Returns each token's tag scores, given its row in `words`."""
        table = self.network.project(words)
        ending = tf.concat([sentences, [tf.int32.max]], 0)

        def block(first: tf.Tensor, done: tf.TensorArray) -> tuple[tf.Tensor, tf.TensorArray]:
            # The sentence that a block cuts short is scored again in the next.
            whole = tf.searchsorted(ending, ending[first, None], "right")[0]
            stop = tf.minimum(tf.maximum(first + _BLOCK, whole), tf.size(rows))
            kept = tf.searchsorted(ending, ending[stop, None])[0]
            part = rounded_up(rows[first:stop]), rounded_up(sentences[first:stop])
            scores = self.network.score(table, *part, Dropout())
            return kept, done.write(done.size(), scores[: kept - first])

        shape = [None, self.network.scores.units]
        done = tf.TensorArray(tf.float32, 0, True, infer_shape=False, element_shape=shape)
        _, done = tf.while_loop(
            lambda first, _: first < tf.size(rows), block, (0, done), parallel_iterations=1
        )
        return tf.ensure_shape(done.concat(), shape)

    def decode(
        self, words: tf.Tensor, rows: tf.Tensor, sentences: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Returns each token's tag and, in a mention, that mention's log-probability."""
        scores, crf = self.scores(words, rows, sentences), self.network.crf
        tags = _by_sentence(crf.decode, scores, sentences)
        # Only sentences with a mention need probabilities. The first goes too, so that one does.
        marked = tf.gather(tf.math.segment_max(tags, sentences), sentences) > 0
        kept = tf.cast(tf.where(marked | (sentences == sentences[0])), tf.int32)
        parts = (tf.gather_nd(values, kept) for values in (scores, tags, sentences))
        logs = _by_sentence(crf.mention_log_probabilities, *parts)
        return tags, tf.scatter_nd(kept, logs, tf.shape(tags))

    def _keyed_kinds(self, batch: dict[str, Any]) -> tuple[Features, tf.Tensor, tf.Tensor]:
        kinds, rows = self.featuriser.kinds(batch)
        strings = [v if v.dtype == tf.string else tf.as_string(v) for v in kinds.values()]
        keys = tf.strings.to_hash_bucket_fast(tf.strings.join(strings, "\t"), tf.int64.max)
        return kinds, rows, keys

    def _some_words(self, kinds: Features, wanted: tf.Tensor) -> tf.Tensor:
        some = {name: tf.gather(values, rounded_up(wanted)) for name, values in kinds.items()}
        return self.words(some)[: tf.size(wanted)]

    def _trace(self, method: Callable, *specs: Any) -> Callable:
        """Traces a method as a function of the weights and its own arguments."""

        def stateless(weights: list[tf.Tensor], *arguments: Any) -> Any:
            with keras.StatelessScope(zip(self.network.weights, weights, strict=True)):
                return method(*arguments)

        weights = [tf.TensorSpec(weight.shape) for weight in self.network.weights]
        with _on_one_thread():
            return tf.function(stateless, autograph=False).get_concrete_function(weights, *specs)

    @functools.cached_property
    def traced(self) -> tuple[Callable, ...]:
        """The three graphs: tokens to kinds, some kinds to their rows, and rows to tags."""
        kinds = tf.function(self._keyed_kinds, autograph=False).get_concrete_function(self._spec)
        specs = tf.nest.map_structure(tf.TensorSpec.from_tensor, kinds.structured_outputs[0])
        words = self._trace(self._some_words, specs, _NUMBERS)
        table = tf.TensorSpec([None, self._width])
        return kinds, words, self._trace(self.decode, table, _NUMBERS, _NUMBERS)

    def function(self) -> Callable[[dict[str, Any]], tuple[np.ndarray, np.ndarray]]:
        """Returns a function that predicts with the network's weights as they now are.

        It maps `text.batches.Batch.inputs` to the results of `decode`, and remembers the words.
        """
        weights = [tf.convert_to_tensor(weight) for weight in self.network.weights]
        cache, (find_kinds, read_words, decode) = WordCache(self._width), self.traced

        @_on_one_thread()
        def predict(batch: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
            batch = tf.nest.map_structure(tf.constant, batch)
            kinds, rows, keys = find_kinds(batch)
            words = cache.get(
                keys.numpy(), lambda new: read_words(weights, kinds, tf.constant(new, tf.int32))
            )
            tags, logs = decode(weights, tf.constant(words), rows, batch["sentences"])
            return tags.numpy(), logs.numpy()

        return predict


def functions(models: Sequence[Model]) -> Iterator[Callable]:
    """Yields each model's `Predictor.function`. Models of one shape share a graph, traced once."""
    predictors: dict[tuple[Any, ...], Predictor] = {}
    for model in models:
        vocabularies = (
            model.vectors,
            model.word_classes,
            tuple(model.pos_tags),
            tuple(model.lexicon),
        )
        shape = model.text, model.network.without_dropout(), len(model.types), *vocabularies
        if shape in predictors:
            predictors[shape].network.assign(model.weights)
        else:
            predictors[shape] = Predictor(model)
        yield predictors[shape].function()

"""Runs the network's own layers over a large batch, in the order that is fastest."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import keras
import tensorflow as tf

from gram_cnn.layers.crf import CRF
from gram_cnn.layers.packing import in_lanes, lanes_of, rounded_up
from gram_cnn.models.model_folder import Model
from gram_cnn.network.features import Features, Featuriser, batch_spec
from gram_cnn.network.model import GramCnn
from gram_cnn.network.word_cache import WordCache
from gram_cnn.process import forks
from gram_cnn.text.batches import Batch, Prediction

_BLOCK = 2048  # Tokens scored at a time, so that the layers work within the processor's cache.
_NUMBERS = tf.TensorSpec([None], tf.int32)


def _on_one_thread() -> Any:
    """Runs graphs in order on one thread, which has less overhead but cannot reach a GPU."""
    on_gpu = tf.config.get_visible_devices("GPU")
    return tf.experimental.function_executor_type(None if on_gpu else "SINGLE_THREADED_EXECUTOR")


def in_blocks(
    function: Callable, sentences: tf.Tensor, size: int, *specs: tf.TensorSpec
) -> list[tf.Tensor]:
    """Calls `function` on slices of the tokens, and joins its results, which `specs` describe.

    A slice is as many whole sentences as fit in `size` tokens, and at least one.
    """
    numbers = tf.concat([sentences, [tf.int32.max]], 0)

    def step(first: tf.Tensor, done: list[tf.TensorArray]) -> tuple:
        beyond = tf.minimum(first + size, tf.size(sentences))
        cut_sentence = tf.maximum(numbers[beyond], numbers[first] + 1)
        stop = tf.searchsorted(numbers, [cut_sentence])[0]
        results = zip(done, function(slice(first, stop)), strict=True)
        return stop, [array.write(array.size(), result) for array, result in results]

    empty = [
        tf.TensorArray(spec.dtype, 0, True, infer_shape=False, element_shape=spec.shape)
        for spec in specs
    ]
    _, done = tf.while_loop(
        lambda first, _: first < tf.size(sentences), step, (0, empty), parallel_iterations=1
    )
    return [
        tf.ensure_shape(array.concat(), spec.shape) for array, spec in zip(done, specs, strict=True)
    ]


def _in_lanes(method: Callable, *values: tf.Tensor, sentences: tf.Tensor) -> tf.Tensor:
    """Applies a method of the CRF, which takes packed rows, to a value for each token."""
    lanes = lanes_of(sentences)
    results = method(*(in_lanes(each, lanes) for each in (*values, sentences)))
    return tf.gather_nd(results, tf.where(lanes >= 0))


def _best_tags(crf: CRF, scores: tf.Tensor, sentences: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Returns each token's tag and, in a mention, that mention's log-probability."""
    tags = _in_lanes(crf.decode, scores, sentences=sentences)
    # Only sentences with a mention need probabilities. The first goes too, so that one does.
    has_mention = tf.gather(tf.math.segment_max(tags, sentences), sentences) > 0
    kept = tf.cast(tf.where(has_mention | (sentences == sentences[0])), tf.int32)
    *values, sentences = (tf.gather(each, kept[:, 0]) for each in (scores, tags, sentences))
    logs = _in_lanes(crf.mention_log_probabilities, *values, sentences=sentences)
    return tags, tf.scatter_nd(kept, logs, tf.shape(tags))


class Predictor:
    """A model as a function of a batch, traced once for every size."""

    def __init__(self, model: Model) -> None:
        forks.require_usable()
        self.featuriser, self.network = Featuriser(model), GramCnn(model)
        self._spec = batch_spec(model)
        self._tags = len(model.tagset.names)

    def words(self, distinct: Features) -> tf.Tensor:
        """Returns a row for each of the words that `Featuriser.distinct` found."""
        return self.network.read_words(self.featuriser.describe(distinct))

    def scores(self, words: tf.Tensor, rows: tf.Tensor, sentences: tf.Tensor) -> tf.Tensor:
        """Returns each token's tag scores, given its row in `words`."""
        table = self.network.project(words)

        def score(block: slice) -> list[tf.Tensor]:
            scores = self.network.score(
                table, rounded_up(rows[block]), rounded_up(sentences[block])
            )
            return [scores[: block.stop - block.start]]

        spec = tf.TensorSpec([None, self.network.scores.units])
        return in_blocks(score, sentences, _BLOCK, spec)[0]

    def decode(
        self, words: tf.Tensor, rows: tf.Tensor, sentences: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Returns each token's tag and its mention's log-probability. Shapes (tokens, depths)."""
        scores = self.scores(words, rows, sentences)
        tags, logs = _best_tags(self.network.crf, scores[:, : self._tags], sentences)
        all_tags, all_logs = [tags], [logs]
        for inner in self.network.inner:
            places, inner_scores, mentions = inner.within(scores, tags)
            tags, logs_given_outer = (
                tf.scatter_nd(places[:, None], each, tf.shape(rows))
                for each in _best_tags(inner.crf, inner_scores, mentions)
            )
            logs += logs_given_outer
            all_tags.append(tags)
            all_logs.append(logs)
        return tf.stack(all_tags, 1), tf.stack(all_logs, 1)

    def _distinct_with_keys(self, batch: dict[str, Any]) -> tuple[Features, tf.Tensor, tf.Tensor]:
        distinct, rows = self.featuriser.distinct(batch)
        strings = [v if v.dtype == tf.string else tf.as_string(v) for v in distinct.values()]
        keys = tf.strings.to_hash_bucket_fast(tf.strings.join(strings, "\t"), tf.int64.max)
        return distinct, rows, keys

    def _some_words(self, distinct: Features, wanted: tf.Tensor) -> tf.Tensor:
        some = {name: tf.gather(values, rounded_up(wanted)) for name, values in distinct.items()}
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
        """The three graphs: tokens to distinct words, some words to their rows, rows to tags."""
        find_distinct = tf.function(self._distinct_with_keys, autograph=False)
        find_distinct = find_distinct.get_concrete_function(self._spec)
        distinct, _, _ = find_distinct.structured_outputs
        specs = tf.nest.map_structure(tf.TensorSpec.from_tensor, distinct)
        read_words = self._trace(self._some_words, specs, _NUMBERS)
        words = tf.TensorSpec([None, self.network.word_width])
        return find_distinct, read_words, self._trace(self.decode, words, _NUMBERS, _NUMBERS)

    def function(self) -> Callable[[Batch], Prediction]:
        """Returns a function that predicts with the present weights, and remembers words."""
        weights = [tf.convert_to_tensor(weight) for weight in self.network.weights]
        find_distinct, read_words, decode = self.traced
        cache = WordCache(self.network.word_width)

        @_on_one_thread()
        def predict(batch: Batch) -> Prediction:
            inputs = tf.nest.map_structure(tf.constant, batch.inputs)
            distinct, rows, keys = find_distinct(inputs)
            words = cache.get(
                keys.numpy(), lambda new: read_words(weights, distinct, tf.constant(new, tf.int32))
            )
            tags, logs = decode(weights, tf.constant(words), rows, inputs["sentences"])
            return Prediction(tags.numpy()[batch.trusted], logs.numpy()[batch.trusted])

        return predict


def _shape(model: Model) -> tuple[Any, ...]:
    """Returns all that a model's graphs depend on, apart from its weights."""
    settings = model.text, model.network.without_dropout(), str(model.encoder)
    vocabularies = model.vectors, model.word_classes, tuple(model.pos_tags), tuple(model.lexicon)
    return *settings, *vocabularies, len(model.types), model.depths


def functions(models: Sequence[Model]) -> Iterator[Callable[[Batch], Prediction]]:
    """Yields each model's `Predictor.function`. Models of one shape share a graph, traced once."""
    predictors: dict[tuple[Any, ...], Predictor] = {}
    for model in models:
        shape = _shape(model)
        if shape in predictors:
            predictors[shape].network.assign(model.weights)
        else:
            predictors[shape] = Predictor(model)
        yield predictors[shape].function()

"""The tagger's own graph as a SavedModel, which needs only TensorFlow to run."""

from pathlib import Path

import tensorflow as tf

from gram_cnn.files import atomic
from gram_cnn.models.model_folder import Model
from gram_cnn.network.agreement import FREE, INSIDE, agree
from gram_cnn.network.long_forms import long_forms
from gram_cnn.network.predictor import Predictor
from gram_cnn.tagging.mentions import confidences
from gram_cnn.text.folding import spellings


def _agreed(
    model: Model, words: tf.Tensor, documents: tf.Tensor, tags: tf.Tensor, logs: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """Applies `agreement.agree` to tags."""
    names = model.tagset.names
    singles = tf.constant([model.tagset.encode(1, kind)[0] for kind in range(len(model.types))])
    continued = tf.gather([name[0] in "IE" for name in names], tf.pad(tags[1:], [[0, 1]]))
    matches = (tags[:, None] == singles) & ~continued[:, None]
    others = tf.where(tags > 0, INSIDE, FREE)
    types = tf.where(tf.reduce_any(matches, 1), tf.argmax(matches, 1, tf.int32), others)
    types, logs = agree(words, documents, types, logs)
    revised = tf.gather(tf.pad(singles, [[1, 0]]), tf.maximum(types + 1, 0))
    return tf.where(types == INSIDE, tags, revised), logs


class _Serving(tf.Module):
    """Takes padded rows of strings in place of the tagger's packed arrays."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        predictor = Predictor(model)
        self._parts = lambda: (model, predictor)  # Hidden from the saver, which needs what follows.
        self.featuriser = predictor.featuriser
        self.weights = [weight.value for weight in predictor.network.weights]
        self.tags = tf.constant(model.tagset.names)
        table = tf.constant(list(spellings()), tf.int64), list(spellings().values())
        self.spellings = tf.lookup.StaticHashTable(
            tf.lookup.KeyValueTensorInitializer(*table), "\0"
        )

    def _fold(self, words: tf.Tensor) -> tf.Tensor:
        """Applies the table of `text.folding`."""
        foreign = tf.where(~tf.strings.regex_full_match(words, "[[:ascii:]]*"))
        codes = tf.strings.unicode_decode(tf.gather_nd(words, foreign), "UTF-8")
        spelled = self.spellings.lookup(tf.cast(codes.values, tf.int64))
        same = tf.strings.unicode_encode(codes.values[:, None], "UTF-8")
        characters = tf.where(spelled == "\0", same, spelled)
        folded = tf.strings.unsorted_segment_join(characters, codes.value_rowids(), codes.nrows())
        return tf.tensor_scatter_nd_update(words, foreign, folded)

    def _decode(self, strings: dict[str, tf.Tensor], documents: tf.Tensor) -> list[tf.Tensor]:
        model, predictor = self._parts()
        real = strings["words"] != ""
        places = tf.where(real)
        columns = {name: tuple(tf.unique(tf.gather_nd(v, places))) for name, v in strings.items()}
        words, ids = columns["words"]
        words, merged = tf.unique(self._fold(words))
        columns["words"] = words, tf.gather(merged, ids)
        rows = tf.cast(places[:, 0], tf.int32)
        owners = tf.gather(documents, rows)
        if model.text.long_forms:
            columns["long_forms"] = long_forms(*columns["words"], owners, model.text.layout)
        kinds, kind_rows = self.featuriser.kinds({"columns": columns, "sentences": rows + 1})
        tags, logs = predictor.decode(predictor.words(kinds), kind_rows, rows + 1)
        if model.agreement:
            tags, logs = _agreed(model, columns["words"][1], owners, tags, logs)
        sure = confidences(tf.cast(logs, tf.float64), model, tf.experimental.numpy)
        tags = tf.where(sure >= model.confidence_floor, tags, 0)
        results = tags, tf.where(tags > 0, tf.cast(sure, tf.float32), 0)
        return [tf.scatter_nd(places, each, tf.shape(real, tf.int64)) for each in results]

    def serve(self, inputs: dict[str, tf.Tensor]) -> dict[str, tf.Tensor]:
        """Returns the tags of `tokens`, "" for padding, and their mentions' confidences."""
        tokens = inputs["tokens"]
        strings = {"words": tokens} | ({"pos": inputs["pos"]} if "pos" in inputs else {})
        documents = inputs.get("documents", tf.range(tf.shape(tokens)[0]))
        ids, confidence = tf.cond(
            tf.reduce_any(tokens != ""),
            lambda: self._decode(strings, documents),
            lambda: [tf.zeros_like(tokens, tf.int32), tf.zeros_like(tokens, tf.float32)],
        )
        tags = tf.where(tokens != "", tf.gather(self.tags, ids), "")
        return {"tags": tags, "confidence": confidence}


def export(model: Model, folder: Path) -> None:
    """Saves `model` in `folder`, which must be absent or empty."""
    serving = _Serving(model)
    names = ["tokens", "pos"] if model.text.pos else ["tokens"]
    strings = {name: tf.TensorSpec([None, None], tf.string, name) for name in names}
    documents = {"documents": tf.TensorSpec([None], tf.int32, "documents")}
    function = tf.function(lambda **inputs: serving.serve(inputs), autograph=False)
    signatures = {
        "serving_default": function.get_concrete_function(**strings),
        "documents": function.get_concrete_function(**strings, **documents),
    }
    with atomic.replacing(folder) as draft:
        tf.saved_model.save(serving, str(draft), signatures)

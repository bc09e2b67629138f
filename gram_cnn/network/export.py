"""The tagger's own graph as a SavedModel, which needs only TensorFlow to run."""

import warnings
from pathlib import Path

import tensorflow as tf

from gram_cnn.files import atomic
from gram_cnn.models.model_folder import Model
from gram_cnn.network.decoding import Decoder
from gram_cnn.network.long_forms import long_forms
from gram_cnn.network.predictor import Predictor, in_blocks
from gram_cnn.network.tokenizer import Tokenizer

_BATCH = 1 << 16  # Tokens given to the network at a time, which bounds memory.
_SEVERAL_WORDS = r"(?s).*[^\s\pZ][\s\pZ]+[^\s\pZ].*"

Tensors = dict[str, tf.Tensor]


def _require_single_words(tokens: tf.Tensor) -> None:
    wrong = tf.boolean_mask(tokens, tf.strings.regex_full_match(tokens, _SEVERAL_WORDS))
    advice = "A token holds a space. Cut text into tokens, or give it to the signature `text`:"
    tf.debugging.Assert(tf.size(wrong) == 0, [advice, wrong[:1]])


class _Serving(tf.Module):
    """The signatures, and the tables and weights that they use."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        predictor = Predictor(model)
        self.weights = [weight.value for weight in predictor.network.weights]
        self.featuriser, self.tokenizer = predictor.featuriser, Tokenizer(model.text)
        strings = dict.fromkeys(_string_inputs(model), tf.TensorSpec([None], tf.string))
        numbers = tf.TensorSpec([None], tf.int32)
        tagged = tf.function(self._tagged, [strings, numbers, numbers], autograph=False)
        # Keras's layers are hidden from the saver, which needs only their weights.
        self._hidden = lambda: (model, predictor, tagged)

    def _tagged(self, strings: Tensors, sentences: tf.Tensor, documents: tf.Tensor) -> tuple:
        """Returns the arguments of `Decoder`'s methods, given a vector of tokens."""
        model, predictor, _ = self._hidden()
        spelled, ids = tf.unique(strings["tokens"])
        _require_single_words(spelled)
        words, folded_ids = tf.unique(self.tokenizer.fold(spelled))
        word_ids = tf.gather(folded_ids, ids)
        columns = {"words": (words, word_ids)}
        if model.text.pos:
            columns["pos"] = tf.unique(strings["pos"])
        if model.text.long_forms:
            columns["long_forms"] = long_forms(words, word_ids, documents, model.text.layout)

        def decode(block: slice) -> tuple[tf.Tensor, tf.Tensor]:
            own = {name: (values, ids[block]) for name, (values, ids) in columns.items()}
            distinct, rows = self.featuriser.distinct(
                {"columns": own, "sentences": sentences[block]}
            )
            return predictor.decode(predictor.words(distinct), rows, sentences[block])

        specs = (tf.TensorSpec([None, model.depths], dtype) for dtype in (tf.int32, tf.float32))
        return word_ids, documents, *in_blocks(decode, sentences, _BATCH, *specs)

    def tag_tokens(self, inputs: Tensors) -> Tensors:
        """Returns the tags of padded rows of `tokens`, and their mentions' confidences."""
        model, _, tagged = self._hidden()
        tokens = inputs["tokens"]
        places = tf.where(tokens != "")
        rows = tf.cast(places[:, 0], tf.int32)
        documents = tf.gather(inputs["documents"], rows) if "documents" in inputs else rows
        strings = {name: tf.gather_nd(inputs[name], places) for name in _string_inputs(model)}
        ids, confidences = Decoder.of(model).revised(*tagged(strings, rows + 1, documents))
        shape = tf.concat([tf.shape(tokens, tf.int64), [model.depths]], 0)
        tags = tf.gather(["", *model.tagset.names], tf.scatter_nd(places, ids + 1, shape))
        confidences = tf.scatter_nd(places, tf.cast(confidences, tf.float32), shape)
        outputs = {"tags": tags[..., 0], "confidence": confidences[..., 0]}
        if model.depths > 1:
            outputs |= {"inner_tags": tags[..., 1:], "inner_confidence": confidences[..., 1:]}
        return outputs

    def tag_texts(self, texts: tf.Tensor) -> Tensors:
        """Returns an element for each mention in `texts`."""
        model, _, tagged = self._hidden()
        tokens = self.tokenizer(texts)
        results = tagged({"tokens": tokens.words}, tokens.sentences, tokens.documents)
        spans = Decoder.of(model).spans(*results)
        return {
            "document": tf.gather(tokens.documents, spans.firsts),
            "start": tf.gather(tokens.starts, spans.firsts),
            "end": tf.gather(tokens.ends, spans.lasts),
            "type": tf.gather(model.types, spans.type_ids),
            "confidence": tf.cast(spans.confidences, tf.float32),
        }


def _string_inputs(model: Model) -> list[str]:
    return ["tokens", "pos"] if model.text.pos else ["tokens"]


def export(model: Model, folder: Path) -> None:
    """Saves `model` in `folder`, which must be absent or empty."""
    serving = _Serving(model)
    strings = {name: tf.TensorSpec([None, None], tf.string, name) for name in _string_inputs(model)}
    documents = tf.TensorSpec([None], tf.int32, "documents")
    tag_tokens = tf.function(lambda **inputs: serving.tag_tokens(inputs), autograph=False)
    signatures = {
        "serving_default": tag_tokens.get_concrete_function(**strings),
        "documents": tag_tokens.get_concrete_function(**strings, documents=documents),
    }
    if model.text.pos:
        warnings.warn(
            "This model reads NLTK's part-of-speech tags, which TensorFlow cannot make. So the "
            "SavedModel has no signature `text`: give it `tokens` and `pos`.",
            stacklevel=3,
        )
    else:
        tag_texts = tf.function(serving.tag_texts, autograph=False)
        signatures["text"] = tag_texts.get_concrete_function(
            tf.TensorSpec([None], tf.string, "texts")
        )
    with atomic.replacing(folder) as draft:
        tf.saved_model.save(serving, str(draft), signatures)

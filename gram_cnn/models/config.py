"""Every setting of a model and of its training. Each field is also a flag of `gram-cnn train`."""

import dataclasses
import math
from typing import Any

from gram_cnn.core.errors import GramCnnError


def _setting(default: Any, description: str, *limits: Any) -> Any:
    """Declares a field with its choices (strings) or its least and greatest value (numbers)."""
    return dataclasses.field(default=default, metadata={"help": description, "limits": limits})


def _unmet(value: Any, default: Any, limits: tuple) -> str | None:
    """Says what a setting's value should have been, or returns None if it is valid."""
    whole_for_real = isinstance(default, float) and isinstance(value, int)
    if type(value) is not type(default) and not whole_for_real:
        return f"a value like {default!r}"
    if isinstance(value, bool):
        return None
    if isinstance(value, str):
        return None if value in limits else "one of " + ", ".join(limits)
    numbers, (least, greatest) = value if isinstance(value, tuple) else [value], limits
    within = numbers and all(least <= number <= greatest for number in numbers)
    return None if within else f"from {least} to {greatest}"


@dataclasses.dataclass(frozen=True, kw_only=True)
class _Settings:
    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if isinstance(value, list):  # JSON has no tuples.
                value = tuple(value)
                object.__setattr__(self, field.name, value)
            if expected := _unmet(value, field.default, field.metadata["limits"]):
                raise GramCnnError(f"{field.name} is {value!r}; expected {expected}.")


@dataclasses.dataclass(frozen=True, kw_only=True)
class TextConfig(_Settings):
    """How text becomes tokens, and what is noted about each."""

    splitter: str = _setting("rules", "How sentences are found.", "rules", "nltk")
    layout: bool = _setting(True, "Allow for lists, wrapped lines, initials and text of one case.")
    keep_tokens: bool = _setting(False, "Use a column file's own tokens and POS tags.")
    pos: bool = _setting(False, "Give the network POS tags, from NLTK.")
    long_forms: bool = _setting(True, "Give the network each abbreviation's long form.")


@dataclasses.dataclass(frozen=True, kw_only=True)
class NetworkConfig(_Settings):
    """The shape of the network."""

    word_vectors: bool = _setting(True, "Read frozen word vectors.")
    word_classes: bool = _setting(True, "Read each word's classes among the vocabularies' names.")
    hashed_rows: int = _setting(0, "Rows of a learned table of words and their ends.", 0, 1 << 22)
    char_size: int = _setting(25, "Values in a character embedding.", 1, 1024)
    char_widths: tuple[int, ...] = _setting((2, 3, 4), "Widths of CharConv.", 1, 16)
    char_filters: int = _setting(40, "CharConv filters of each width; 0 for none.", 0, 1024)
    word_length: int = _setting(16, "A longer word is read by its two ends.", 2, 256)
    pos_size: int = _setting(15, "Values in a POS embedding.", 1, 1024)
    late_pos: bool = _setting(False, "Join the POS embedding after GramConv, not before.")
    highway: bool = _setting(False, "A highway layer over word and character features.")
    word_size: int = _setting(128, "Project word features to this size; 0 for no.", 0, 4096)
    encoder: str = _setting(
        "gram", "What reads the context. In Python, also a Keras layer.", "gram", "bilstm", "custom"
    )
    max_width: int = _setting(5, "GramConv has every width from 1 to this.", 1, 32)
    filters: int = _setting(48, "GramConv filters of each width.", 1, 1024)
    lstm_size: int = _setting(100, "Units in each direction of the BiLSTM.", 1, 4096)
    hidden_size: int = _setting(96, "Units in the first dense layer.", 1, 4096)
    activation: str = _setting("relu", "The hidden layers' activation.", "relu", "tanh")
    neighbour_layers: int = _setting(1, "Width-3 residual layers between the dense ones.", 0, 16)
    gated: bool = _setting(False, "Make the width-3 layers gated linear units.")
    wide_context: bool = _setting(False, "Those layers also see farther words, and the sentence.")
    scheme: str = _setting("iobes", "The tag scheme.", "iob2", "iobes")
    dropout: float = _setting(0.3, "Dropout before GramConv.", 0, 0.99)
    hidden_dropout: float = _setting(0.1, "Dropout before the later layers.", 0, 0.99)
    word_dropout: float = _setting(0.1, "Chance of hiding a word's vector.", 0, 0.99)
    token_dropout: float = _setting(0.03, "Chance of hiding all of a token.", 0, 0.99)

    def without_dropout(self) -> "NetworkConfig":
        """Returns the settings that matter once training is over."""
        return dataclasses.replace(
            self, dropout=0, hidden_dropout=0, word_dropout=0, token_dropout=0
        )


@dataclasses.dataclass(frozen=True, kw_only=True)
class TrainingConfig(_Settings):
    """How the network is fitted."""

    crf: str = _setting(
        "builtin", "The CRF's loss; none trains a softmax.", "builtin", "addons", "none"
    )
    max_depth: int = _setting(4, "Most depths of mentions within mentions; 1 is flat.", 1, 8)
    optimizer: str = _setting("adam", "The optimiser.", "adam", "sgd")
    learning_rate: float = _setting(0.003, "The greatest learning rate.", 0, math.inf)
    momentum: float = _setting(0.9, "Momentum, or Adam's first beta.", 0, 0.999)
    weight_decay: float = _setting(0.05, "Decoupled weight decay.", 0, 10)
    schedule: str = _setting("linear", "How the learning rate falls.", "linear", "staircase")
    decay_rate: float = _setting(0.95, "The staircase's factor.", 0, 1)
    decay_sentences: int = _setting(50_000, "Sentences to a stair.", 1, math.inf)
    decay_epochs: int = _setting(0, "Epochs to a stair, in place of sentences.", 0, math.inf)
    clip_norm: float = _setting(5.0, "Greatest norm of a sentence's gradients.", 1e-6, math.inf)
    global_clip: bool = _setting(False, "Clip all gradients by one norm, not each by its own.")
    averaging: bool = _setting(True, "Keep a moving average of the weights, and use that.")
    average_span: float = _setting(0.1, "About this share of the steps so far is averaged.", 0, 1)
    batch_tokens: int = _setting(0, "Tokens to a step on a device; 0 chooses by size.", 0, 1 << 16)
    shared_dropout: bool = _setting(True, "A word's uses in a batch share one mask, for speed.")
    rare_noise: bool = _setting(False, "Hide some characters, and words seen once, at random.")
    epochs: int = _setting(0, "Passes over the data; 0 chooses by its size.", 0, math.inf)
    patience: int = _setting(8, "Stop after this many checks with no gain; 0 never.", 0, math.inf)
    check_sentences: int = _setting(
        50_000, "Check on development data this often, and after each epoch.", 1, math.inf
    )
    keep: str = _setting("best", "Which check's weights become the model.", "best", "last")
    confidence_floor: float = _setting(0.0, "The model drops less confident mentions.", 0, 0.99)
    dev_fraction: float = _setting(0.1, "Share of documents held out without --dev.", 0.001, 0.9)
    seed: int = _setting(1, "Seeds everything random.", 0, 2**31 - 1)

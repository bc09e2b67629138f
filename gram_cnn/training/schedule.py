"""How long to train, and at what rate."""

from gram_cnn.models.config import TrainingConfig

_WARM_UP = 0.03


def choose_epochs(tokens: int) -> int:
    """Returns 80 for 50 abstracts, about 30 for 600, and 5 for 50,000."""
    return min(max(round(30 * (135_000 / tokens) ** 0.4), 2), 80)


def choose_batch(tokens: int) -> int:
    """Returns 768 tokens for up to 1,700 abstracts, and 6,144 from 12,000.

    A large batch is cheaper by the token, as it repeats more words, and a large corpus still
    gives it enough steps.
    """
    return min(max(256 * round(tokens / 130_000), 768), 6144)


def learning_rate(config: TrainingConfig, seen: int, sentences: int) -> float:
    """Returns the rate after `seen` sentences, where an epoch has `sentences`."""
    if config.schedule == "staircase":
        stair = config.decay_epochs * sentences or config.decay_sentences
        return config.learning_rate * config.decay_rate ** (seen // stair)
    done = seen / (config.epochs * sentences)
    return config.learning_rate * min(0.1 + done / _WARM_UP, 1 - done)

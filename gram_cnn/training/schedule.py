"""How long to train, at what rate, and when to check on development data."""

import dataclasses

from gram_cnn.models.config import TrainingConfig

_WARM_UP = 0.03  # The share of a linear schedule in which the rate rises.


def planned(config: TrainingConfig, tokens: int) -> TrainingConfig:
    """Chooses the epochs and the batch size for a corpus, unless they were given."""
    # 80 for 50 abstracts, about 30 for 600, and 5 for 50,000.
    epochs = min(max(round(30 * (135_000 / tokens) ** 0.4), 2), 80)
    # 768 for up to 1,700 abstracts, and 6,144 from 12,000. A large batch is cheaper by the token,
    # as it repeats more words, and a large corpus still gives it enough steps.
    batch_tokens = min(max(256 * round(tokens / 130_000), 768), 6144)
    return dataclasses.replace(
        config, epochs=config.epochs or epochs, batch_tokens=config.batch_tokens or batch_tokens
    )


def learning_rate(config: TrainingConfig, seen: int, sentences: int) -> float:
    """Returns the rate after `seen` sentences, where an epoch has `sentences`."""
    if config.schedule == "staircase":
        stair = config.decay_epochs * sentences or config.decay_sentences
        return config.learning_rate * config.decay_rate ** (seen // stair)
    done = seen / (config.epochs * sentences)
    return config.learning_rate * min(0.1 + done / _WARM_UP, 1 - done)


def is_check_due(config: TrainingConfig, before: int, after: int, sentences: int) -> bool:
    """Whether a step from `before` to `after` sentences seen ends an epoch or an interval in it."""
    interval_before = before % sentences // config.check_sentences
    interval_after = after % sentences // config.check_sentences
    return after % sentences == 0 or interval_after > interval_before


def has_stalled(config: TrainingConfig, scores: list[float], seen: int, sentences: int) -> bool:
    """Whether to stop early, given the development F1 of each check so far."""
    # A linear schedule gains most as its rate falls, so it gets at least half its time.
    too_soon = config.schedule == "linear" and seen < config.epochs * sentences / 2
    if too_soon or not config.patience or not any(scores):
        return False
    checks_since_best = len(scores) - 1 - scores.index(max(scores))
    return checks_since_best >= config.patience

"""From an untrained model and its corpora to a trained model on disk.

TensorFlow takes seconds to start, so it is imported only once the folder has been claimed.
"""

import collections
import contextlib
import dataclasses
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from gram_cnn.core.errors import GramCnnError, option
from gram_cnn.models import model_folder
from gram_cnn.models.config import NetworkConfig, TrainingConfig
from gram_cnn.models.model_folder import Model
from gram_cnn.process import runtime
from gram_cnn.text.types import list_types
from gram_cnn.training import checkpoint, claims, data, schedule, warm_start
from gram_cnn.training.corpora import Corpus, documents_in, types_of
from gram_cnn.training.messages import say


def train(
    model: Model,
    config: TrainingConfig,
    corpora: Sequence[Corpus],
    dev: Sequence[Corpus],
    folder: Path,
    *,
    base: Model | None = None,
    nested_shape: NetworkConfig | None = None,
    overwrite: bool = False,
) -> None:
    """Gives `model` its weights and saves it in `folder`, resuming an unfinished run there.

    Args:
        dev: Development data. If there is none, some of each corpus is held out.
        base: A trained model of the same shape to start from. The types of `model` that no corpus
            marks are kept as `base` knows them.
        nested_shape: The network to use instead, if the corpora mark mentions inside mentions.
    """
    if not dev:
        corpora, dev = data.hold_out(corpora, config.dev_fraction)
    recipe = checkpoint.recipe_of(model, config, base, corpora, dev)
    recipe["the network's shape"] = str(nested_shape)
    kept_types = set(model.types) - types_of(corpora)
    with claims.claimed(folder, overwrite), _generators_restored():
        resuming = checkpoint.can_resume(folder, recipe, overwrite)
        runtime.start_tensorflow()
        from gram_cnn.training import rehearsal
        from gram_cnn.training.development import Development
        from gram_cnn.training.learner import Learner
        from gram_cnn.training.run import Run

        # The data decides the depths, the POS tags and the length of the run.
        examples = data.Examples(corpora, model, 1 if kept_types else config.max_depth)
        if not examples.alignment.tags.any():
            raise GramCnnError("No training mention begins and ends with a token: none to learn.")
        model.depths = examples.depths
        if nested_shape and model.depths > 1:
            model.network = nested_shape
        if model.text.pos and not base:
            model.pos_tags = sorted(examples.tokens.columns["pos"].names)
        config = schedule.planned(config, len(examples.tokens.starts))
        _introduce(config, corpora, dev, examples)

        # Fine-tuning starts from the base's weights, and only the `free` ones may change.
        free = None
        if base:
            _say_what_is_kept(base, model, kept_types, examples)
            if kept_types:
                made_up = rehearsal.corpus(base, corpora, kept_types, config.seed)
                examples = data.Examples([*corpora, made_up], model)
            fresh = _fresh_weights(model, config.seed)
            model.weights, free = warm_start.inherit(base, model, fresh, types_of(corpora))
        elif model.weights:  # Those of the user's encoder.
            model.weights = _fresh_weights(model, config.seed) | model.weights

        learner = Learner(
            model, config, partial=examples.partial, free=free if kept_types else None
        )
        development = Development(dev, model, learner.predictor)
        run = Run(model, learner, examples, development, folder, recipe)
        if resuming:
            run.resume()
        run.fit()

        model.weights = run.kept
        learner.predictor.network.assign(model.weights)
        if not kept_types:  # A few new documents must not overrule what suits the old types.
            development.finish(model)
        model.confidence_floor = config.confidence_floor
        f1 = development.score(model).f1
        model.training = dataclasses.asdict(config) | {"development_f1": f1}
        model_folder.save(model, folder)
        run.records.write(run.progress.checks)
        (folder / checkpoint.NAME).unlink()
    say(f"Saved {folder}: development F1 {100 * f1:.2f}.")


def _fresh_weights(model: Model, seed: int) -> warm_start.Weights:
    import keras

    from gram_cnn.network.model import GramCnn

    keras.utils.set_random_seed(seed)
    return GramCnn(dataclasses.replace(model, weights={})).arrays()


@contextlib.contextmanager
def _generators_restored() -> Iterator[None]:
    """Keras seeds the global generators, and a caller's next draws would then always be alike."""
    python, numpy = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)


def _introduce(
    config: TrainingConfig,
    corpora: Sequence[Corpus],
    dev: Sequence[Corpus],
    examples: data.Examples,
) -> None:
    from gram_cnn.training import devices

    crf = {"builtin": "the builtin", "addons": "the addons", "none": "no"}[config.crf]
    if examples.partial:
        crf = crf.replace("addons", "builtin")  # Addons cannot leave tags open.
        for corpus in corpora:
            counts = collections.Counter(m.type for d in corpus.documents for m in d.entities)
            listing = (f"{list_types([name])} ({counts[name]:,})" for name in sorted(corpus.types))
            say(f"{corpus.name} teaches {', '.join(listing)}.")
    alignment = examples.alignment
    overlapped = alignment.mentions - alignment.off_tokens - sum(examples.learned)
    say(
        f"Training on {len(documents_in(corpora)):,} documents ({len(alignment.tags):,} tokens) "
        f"for up to {config.epochs} epochs, with {crf} CRF; "
        f"{len(documents_in(dev)):,} development documents.\n"
        f"Of {alignment.mentions:,} gold mentions, the tokens cannot express "
        f"{alignment.off_tokens:,}, and {overlapped:,} give way to one that they overlap."
    )
    if inner := sum(examples.learned[1:]):
        say(f"Learning {inner:,} mentions inside others, with {examples.depths} depths of tags.")
    say(devices.describe())


def _say_what_is_kept(base: Model, model: Model, types: set[str], examples: data.Examples) -> None:
    drop = option("keep_old_types", False)
    if types:
        say(f"Keeping {list_types(types)} from the initial model; {drop} would not.")
    if types and examples.alignment.overlapped:
        say(f"A model that keeps types learns no mentions inside others. With {drop} it can.")
    if model.depths < base.depths:
        say(f"This run teaches only {model.depths} of the initial model's {base.depths} depths.")

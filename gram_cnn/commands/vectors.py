"""Usage: gram-cnn vectors train TEXT... --output=F.h5
       gram-cnn vectors import VECTORS --output=F.h5

Trains word vectors on text with a paragraph a line, or imports a word2vec binary, word2vec text
or GloVe file. Inputs may be compressed (.gz, .xz, .bz2).
"""

import sys
from pathlib import Path

from absl import flags

from gram_cnn.process import runtime

OUTPUT = flags.DEFINE_string("output", None, "The HDF5 file to write.")
OVERWRITE = flags.DEFINE_bool("overwrite", False, "Replace --output if it exists.")
BITS = flags.DEFINE_integer("bits", 8, "Precision of each value. Fewer make a smaller file.", 2, 8)
ENCODING = flags.DEFINE_string("encoding", "utf-8", "train: the encoding of the text.")
flags.DEFINE_integer("size", 200, "train: values in a vector.", 1, 4096)
flags.DEFINE_integer("window", 5, "train: context words on each side.", 1, 100)
flags.DEFINE_integer("epochs", 3, "train: passes over the text.", 1)
flags.DEFINE_integer("min_count", 3, "train: leave out rarer words.", 1)
flags.DEFINE_bool("subwords", True, "train: learn from character n-grams too (fastText).")
flags.DEFINE_integer("workers", runtime.cores(), "train: threads. Only 1 is reproducible.", 1)
flags.DEFINE_integer("seed", 1, "train: the random seed.", 0, 2**31 - 1)


def main(arguments: list[str]) -> None:
    """Trains or imports."""
    import dataclasses

    from gram_cnn.core.errors import GramCnnError
    from gram_cnn.jobs.guard import protect
    from gram_cnn.vectors import importing, store, training

    action, paths = arguments[:1], list(map(Path, arguments[1:]))
    if not (action == ["train"] and paths) and not (action == ["import"] and len(paths) == 1):
        raise flags.Error("expected `vectors train TEXT...` or `vectors import VECTORS`.")
    if not OUTPUT.value:
        raise flags.Error("--output is required.")
    output = Path(OUTPUT.value)
    protect(output, paths)
    if output.is_dir() or (output.exists() and not OVERWRITE.value):
        raise GramCnnError(f"{output} already exists. Choose another file, or give --overwrite.")
    if action == ["import"]:
        count = store.write(output, importing.blocks(paths[0], BITS.value))
    else:
        names = [field.name for field in dataclasses.fields(training.Recipe)]
        recipe = training.Recipe(**{name: getattr(flags.FLAGS, name) for name in names})
        words, values = training.train(paths, ENCODING.value, recipe)
        count = store.write(output, [store.Vectors.quantised(words, values, BITS.value)])
    print(f"Saved {count:,} words in {output}.", file=sys.stderr)

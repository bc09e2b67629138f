"""Times whole runs of the spaCy component and of Beam against the command."""

import shutil
import sys
from pathlib import Path

from experiments import running
from experiments.benchmarks.measuring import HOME, measure
from gram_cnn.process import runtime

_SPACY_PROGRAM = """
import sys, spacy, gram_cnn.spacy.component
nlp = spacy.blank("en")
nlp.add_pipe("gram_cnn", config={"link": sys.argv[2] or None})
print(sum(len(doc.ents) for doc in nlp.pipe(map(str.rstrip, open(sys.argv[1], encoding="utf-8")))))
"""


def against_the_command(lines: Path, link: str = "") -> dict[str, float]:
    """Returns the speeds of the spaCy component and of Beam as fractions of the command's.

    All read the same documents, a line each, and start-up counts. Beam has a worker process for
    each core, and the lines in four files for each worker.
    """
    folder, cores = HOME / "doors", runtime.cores()
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "in").mkdir(parents=True)
    texts = lines.read_bytes().splitlines(keepends=True)
    for part in range(4 * cores):
        (folder / f"in/{part}.lines").write_bytes(b"".join(texts[part :: 4 * cores]))
    flags = ["--input_format=lines", *([f"--link={link}"] if link else [])]
    command = measure(*running.GRAM_CNN, "tag", lines, f"--output={folder}/tagged.jsonl", *flags)
    spacy = measure(sys.executable, "-c", _SPACY_PROGRAM, lines, link)
    flags += [f"--input={folder}/in/*", f"--output={folder}/out/part"]
    flags += [f"--direct_num_workers={cores}", "--direct_running_mode=multi_processing"]
    beam = measure(sys.executable, "-m", "gram_cnn.beam", *flags)
    return {"spaCy": command.seconds / spacy.seconds, "Beam": command.seconds / beam.seconds}

"""A BERT-base token classifier, which has BioBERT's shape. It is untrained, and only timed.

Runs in the peers' own environment: LINES OUTPUT.jsonl
"""

import json
import re
import sys
from pathlib import Path

import torch
import transformers

_MODEL = "google-bert/bert-base-cased"
_BATCH = 16


def main(lines: str, output: str) -> None:
    """Tags sentences in batches of similar length, which wastes least on padding."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    tokenizer = transformers.AutoTokenizer.from_pretrained(_MODEL)
    model = transformers.AutoModelForTokenClassification.from_pretrained(_MODEL, num_labels=3)
    sentences = sorted(
        re.split(r"(?<=[.?!])\s+(?=[A-Z])|\n", Path(lines).read_text("utf-8")), key=len
    )
    with torch.inference_mode(), open(output, "w", encoding="utf-8") as target:
        for at in range(0, len(sentences), _BATCH):
            batch = sentences[at : at + _BATCH]
            inputs = tokenizer(batch, padding=True, truncation=True, return_tensors="pt")
            for text, tags in zip(batch, model(**inputs).logits.argmax(-1).tolist(), strict=True):
                print(json.dumps({"text": text, "tags": tags}), file=target)


if __name__ == "__main__":
    main(*sys.argv[1:])

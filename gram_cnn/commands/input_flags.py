"""The flags of every command that reads documents."""

import os
from collections.abc import Iterator
from typing import Any

from absl import flags

from gram_cnn import formats
from gram_cnn.document import Document

INPUT_FORMAT = flags.DEFINE_enum(
    "input_format",
    None,
    formats.READABLE,
    "The format of the input. By default each file's name and first lines decide.",
)
ENCODING = flags.DEFINE_string("encoding", "utf-8", "The input's encoding. Output is UTF-8.")


def read(path: str | os.PathLike[str], **options: Any) -> Iterator[Document]:
    """Calls `gram_cnn.formats.read` with the format and the encoding that the flags name."""
    options = {"format": INPUT_FORMAT.value, "encoding": ENCODING.value} | options
    return formats.read(path, **options)

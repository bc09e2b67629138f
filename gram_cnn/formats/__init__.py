"""Reads and writes corpus files. docs/formats.md says what each format holds.

>>> from gram_cnn import formats
>>> report = formats.write(formats.read("corpus.pubtator"), "corpus.xml", "bioc")
"""

from gram_cnn.formats.machinery.registry import READABLE, WRITABLE
from gram_cnn.formats.machinery.report import Report
from gram_cnn.formats.reading import format_of, read
from gram_cnn.formats.writing import write

__all__ = ["READABLE", "WRITABLE", "Report", "format_of", "read", "write"]

"""Keras layers for any model. Importing this package registers them for `keras.saving`."""

from gram_cnn.layers.char_conv import CharConv
from gram_cnn.layers.crf import CRF
from gram_cnn.layers.crf_model import CRFModel
from gram_cnn.layers.gram_conv import GramConv

__all__ = ["CRF", "CRFModel", "CharConv", "GramConv"]

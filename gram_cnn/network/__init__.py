"""The TensorFlow graph from token strings to tags, shared by training, tagging and export."""

from gram_cnn.process.runtime import start_tensorflow

start_tensorflow()

"""Fixtures of the training tests."""

import pytest


@pytest.fixture
def eager():
    """Runs steps without tracing them, which is quicker for one or two."""
    import tensorflow as tf

    tf.config.run_functions_eagerly(True)
    yield
    tf.config.run_functions_eagerly(False)

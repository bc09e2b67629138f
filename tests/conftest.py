"""Fixtures shared by all tests."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of corpora and samples that GRAM_CNN_TEST_DATA names."""
    folder = os.environ.get("GRAM_CNN_TEST_DATA")
    if not folder or not Path(folder, "data").is_dir():
        pytest.skip("needs the corpora: set GRAM_CNN_TEST_DATA to the folder that holds data/")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def cli():
    """Runs the real command line, and checks its exit status and that it printed no traceback."""

    def run(*arguments, stdin="", status=0, cwd=None):
        command = [sys.executable, "-m", "gram_cnn", *map(str, arguments)]
        result = subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", cwd=cwd, check=False
        )
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == status, result.stderr
        return result

    return run

"""Whole writes, drafts and locks."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from gram_cnn import formats
from gram_cnn.core.document import Document
from gram_cnn.core.errors import GramCnnError
from gram_cnn.files import atomic, locks


def write(path, text="new"):
    with atomic.text_stream(path) as stream:
        stream.write(text)


def killed_while_writing(path):
    code = f"""
import os
from gram_cnn.files import atomic
with atomic.replacing({str(path)!r}) as draft:
    draft.write_text("half")
    os._exit(0)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_next_run_removes_a_killed_runs_draft(tmp_path):
    killed_while_writing(tmp_path / "out")
    assert os.listdir(tmp_path)
    write(tmp_path / "out")
    assert os.listdir(tmp_path) == ["out"]


def test_live_drafts_and_the_users_hidden_files_stay(tmp_path):
    killed_while_writing(tmp_path / "far")
    (tmp_path / ".partial-results").mkdir()
    before = set(os.listdir(tmp_path))
    with atomic.text_stream(tmp_path / "slow") as slow:
        write(tmp_path / "quick")
        slow.write("slow")
    assert set(os.listdir(tmp_path)) == before | {"slow", "quick"}


def test_a_second_writer_of_one_file_is_refused(tmp_path):
    with atomic.text_stream(tmp_path / "out") as first:
        with pytest.raises(GramCnnError, match="another run is writing"):
            write(tmp_path / "out")
        first.write("first")
    assert (tmp_path / "out").read_text() == "first"


def test_an_empty_folder_is_filled_and_not_replaced(tmp_path):
    (tmp_path / "mounted/lost+found").mkdir(parents=True)
    folder = tmp_path / "mounted"
    killed_while_writing(folder)
    before = folder.stat()
    formats.write([Document("a", "Gout")], folder, "brat")
    assert os.path.samestat(before, folder.stat())
    assert {"a.txt", "a.ann"} <= set(os.listdir(folder))
    assert not list(tmp_path.rglob(".partial*"))
    with pytest.raises(GramCnnError, match="not an empty folder"):
        formats.write([Document("a", "")], folder, "brat")


def test_a_file_that_is_a_mount_point_is_written(tmp_path, monkeypatch):
    def busy(*_):
        raise OSError(errno.EBUSY, "Device or resource busy")

    write(tmp_path / "out", "old")
    monkeypatch.setattr(Path, "replace", busy)
    write(tmp_path / "out")
    assert (tmp_path / "out").read_text() == "new"


def test_a_read_only_file_stays(tmp_path, monkeypatch):
    write(tmp_path / "out", "old")
    monkeypatch.setattr(os, "access", lambda *_: False)  # Root may write anything.
    with pytest.raises(GramCnnError, match="read-only"):
        write(tmp_path / "out")
    assert (tmp_path / "out").read_text() == "old"


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_full_disk_names_the_output_and_leaves_the_old_files(tmp_path):
    code = """
import resource
from pathlib import Path
import numpy as np
from gram_cnn.files import atomic, hdf5

resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
for arrays, size in ((1, 100_000), (1000, 10)):
    try:
        with atomic.updating(Path("model")) as draft:
            (draft / "small").write_text("new")
            with hdf5.writing(draft / "large", "weights", 1) as file:
                file.update({str(number): np.ones(size) for number in range(arrays)})
    except OSError as error:
        print(error.filename)
"""
    write(tmp_path / "model/small", "old")
    run = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    assert [Path(name).name for name in run.stdout.split()] == ["model", "model"]
    assert [path.read_text() for path in (tmp_path / "model").iterdir()] == ["old"]


def test_a_held_lock_refuses_and_leaves_no_file(tmp_path):
    path = tmp_path / "new/lock"
    with (
        locks.refusing(path, ""),
        pytest.raises(GramCnnError, match="in use"),
        locks.refusing(path, "in use"),
    ):
        pass
    assert not path.exists()


def test_a_file_system_without_locks_can_be_written(tmp_path, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", unsupported)
    with atomic.text_stream(tmp_path / "slow") as slow:
        write(tmp_path / "quick")
        slow.write("slow")
    assert sorted(os.listdir(tmp_path)) == ["quick", "slow"]

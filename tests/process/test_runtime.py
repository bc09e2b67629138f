"""Counting cores, starting TensorFlow, and naming the device."""

import os
import subprocess
import sys

import pytest

from gram_cnn.process import runtime


@pytest.mark.parametrize(
    ("own", "files", "cores"),
    [
        ("0::/", {"cpu.max": "250000 100000"}, 3),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/job/step", {"job/cpu.max": "50000 100000", "job/step/cpu.max": "max 100000"}, 1),
        ("0::/", {"cpu.max": "9000000 100000"}, 64),
        (
            "4:cpu:/docker/1",
            {"cpu/cpu.cfs_quota_us": "400000", "cpu/cpu.cfs_period_us": "100000"},
            4,
        ),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
        (None, {}, 64),
    ],
)
def test_a_containers_quota_limits_the_cores(tmp_path, monkeypatch, own, files, cores):
    for name, content in (files | ({"own": own} if own else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    monkeypatch.setattr(runtime, "_CGROUPS", tmp_path)
    monkeypatch.setattr(runtime, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(runtime, "_visible_cores", lambda: 64)
    assert runtime.cores() == cores


@pytest.mark.parametrize("command", [False, True])
def test_only_the_command_hides_modules_and_standard_error(tmp_path, command):
    (tmp_path / "tensorflow.py").write_text(
        "import os, sys\n"
        "print('notice', file=sys.stderr)\n"
        "print(None in sys.modules.values(), os.environ['TF_FORCE_GPU_ALLOW_GROWTH'])"
    )
    calls = ["as_command"] * command + ["only_tagging", "start_tensorflow"]
    script = "from gram_cnn.process import runtime;" + "".join(
        f"runtime.{call}();" for call in calls
    )
    settings = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=settings, capture_output=True, text=True
    )
    assert result.stdout.split() == [str(command), "true"]
    assert ("notice" in result.stderr) != command


@pytest.mark.parametrize(
    ("visible", "cuda", "reason"),
    [("", True, "CUDA_VISIBLE_DEVICES"), ("0", False, "no CUDA support"), ("0", True, "and-cuda")],
)
def test_an_unused_gpu_is_explained(monkeypatch, visible, cuda, reason):
    from gram_cnn.training import devices

    for name in ("list_physical_devices", "get_visible_devices"):
        monkeypatch.setattr(devices.tf.config, name, lambda kind: [])
    monkeypatch.setattr(devices, "_has_nvidia_driver", lambda: False)
    assert "GPU" not in devices.describe()
    monkeypatch.setattr(devices, "_has_nvidia_driver", lambda: True)
    monkeypatch.setattr(devices.tf.test, "is_built_with_cuda", lambda: cuda)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert reason in devices.describe()

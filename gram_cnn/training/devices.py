"""Chooses the devices to train on, and says which they are."""

import os
import shutil
from pathlib import Path

import tensorflow as tf

from gram_cnn.process import runtime


def default_strategy() -> tf.distribute.Strategy:
    """Uses every GPU that TensorFlow sees."""
    gpus = tf.config.list_logical_devices("GPU")
    if gpus:
        tf.config.experimental.enable_op_determinism()
    return tf.distribute.MirroredStrategy() if len(gpus) > 1 else tf.distribute.get_strategy()


def describe() -> str:
    """Names the devices of `default_strategy`, and says why a GPU is not among them."""
    details = map(tf.config.experimental.get_device_details, tf.config.get_visible_devices("GPU"))
    if names := [each.get("device_name", "unnamed") for each in details]:
        return f"Device: GPU ({', '.join(names)})."
    cores, reason = runtime.cores(), _why_no_gpu()
    unused = f" The GPU is unused: {reason}." if reason else ""
    return f"Device: CPU ({cores} core{'s' * (cores > 1)}).{unused}"


def _has_nvidia_driver() -> bool:
    return Path("/dev/nvidiactl").exists() or shutil.which("nvidia-smi") is not None


def _why_no_gpu() -> str | None:
    if tf.config.list_physical_devices("GPU"):
        return "this program has hidden it from TensorFlow"
    if not _has_nvidia_driver():
        return None
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) in ("", "-1"):
        return f"CUDA_VISIBLE_DEVICES={visible} hides it"
    if not tf.test.is_built_with_cuda():
        return "this build of TensorFlow has no CUDA support (on Windows, use WSL 2)"
    return (
        "TensorFlow could not start it, most often for want of CUDA's libraries. "
        "`pip install 'tensorflow[and-cuda]'` adds them, and TF_CPP_MIN_LOG_LEVEL=0 shows the cause"
    )

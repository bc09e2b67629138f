"""Turns a preset and named settings into the three configs."""

import dataclasses
import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from absl import flags

from gram_cnn.core.errors import UsageError, option
from gram_cnn.models.config import NetworkConfig, TextConfig, TrainingConfig

_FOLDER = Path(__file__).parent.parent / "presets"
PRESETS = sorted(file.stem for file in _FOLDER.glob("*.flags"))
_CONFIGS: tuple[Any, ...] = (TextConfig, NetworkConfig, TrainingConfig)
FIELDS = {field.name: field for config in _CONFIGS for field in dataclasses.fields(config)}

# The defaults for a corpus with mentions inside mentions. Outer mentions are long, and where they
# end depends on farther words.
NESTED_DEFAULTS = {"neighbour_layers": 2, "wide_context": True, "hashed_rows": 16384}

_DEFINERS: dict[type, Any] = {
    bool: flags.DEFINE_bool,
    int: flags.DEFINE_integer,
    float: flags.DEFINE_float,
}
_Config = TypeVar("_Config", TextConfig, NetworkConfig, TrainingConfig)


def define_flags(values: flags.FlagValues) -> None:
    """Gives `values` a flag for each setting."""
    for name, field in FIELDS.items():
        default, description = field.default, field.metadata["help"]
        if isinstance(default, str):
            flags.DEFINE_enum(name, default, field.metadata["limits"], description, values)
        elif isinstance(default, tuple):
            flags.DEFINE_list(name, list(map(str, default)), description, values)
        else:
            _DEFINERS[type(default)](name, default, description, flag_values=values)


def from_flags(values: flags.FlagValues) -> dict[str, Any]:
    """Returns the settings whose flags were given."""
    given = {name: values[name].value for name in FIELDS if values[name].present}
    for name, value in given.items():
        if isinstance(value, list):
            if not all(item.isdecimal() for item in value):
                raise UsageError(f"--{name} takes whole numbers, such as 2,3,4.")
            given[name] = tuple(map(int, value))
    return given


def resolve(preset: str | None, given: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the settings of a preset, overridden by those given. Refuses any that is invalid."""
    for name in given.keys() - FIELDS.keys():
        guesses = "".join(f" Did you mean {g}?" for g in difflib.get_close_matches(name, FIELDS, 1))
        raise UsageError(f"There is no setting {name}.{guesses}")
    # A sweep gives NumPy's numbers, which JSON cannot hold.
    settings = {name: v.tolist() if hasattr(v, "tolist") else v for name, v in given.items()}
    if preset is not None:
        if preset not in PRESETS:
            raise UsageError(f"{option('preset', preset)}: expected one of {', '.join(PRESETS)}.")
        values = flags.FlagValues()
        define_flags(values)
        values(["", *(f"--flagfile={_FOLDER / name}.flags" for name in ("paper", preset))])
        settings = from_flags(values) | settings
    for config in _CONFIGS:
        applied(config(), settings)
    return settings


def applied(config: _Config, settings: Mapping[str, Any]) -> _Config:
    """Returns `config` with those of the settings that are its own."""
    own = {field.name for field in dataclasses.fields(config)}
    return dataclasses.replace(config, **{name: settings[name] for name in own & settings.keys()})

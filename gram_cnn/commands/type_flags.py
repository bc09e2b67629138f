"""The flag of every command that can work on some entity types only."""

from absl import flags

KEEP_TYPES = flags.DEFINE_list(
    "keep_types", None, "Keep only mentions of these entity types. By default all are kept."
)

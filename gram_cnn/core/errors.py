"""Errors that are the user's to mend. The command line prints them without a traceback."""

_command_line = False


def speak_of_flags() -> None:
    """Says that this process is a command, whose user gives flags and not keywords."""
    global _command_line
    _command_line = True


def option(name: str, value: object = None) -> str:
    """Names a setting in a message as its user would give it: `--overwrite`, `overwrite=True`."""
    if not _command_line:
        return f"{name}=" if value is None else f"{name}={value!r}"
    if value is False:
        return f"--no{name}"
    return f"--{name}" if value is None or value is True else f"--{name}={value}"


class GramCnnError(Exception):
    """A fault in the input, the settings or the surroundings, with a message that names it."""


class UsageError(GramCnnError):
    """Settings that are missing or do not go together. The command exits with 2."""


class InputError(GramCnnError):
    """A fault at a known place in an input file."""

    def __init__(self, path: str, line: int | None, problem: str) -> None:
        super().__init__(path, line, problem)
        self.path, self.line, self.problem = path, line, problem

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.problem}"


class RecordError(InputError):
    """A fault that spoils one record, and leaves the rest of its file readable."""

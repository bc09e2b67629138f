"""Errors that are the user's to mend. The command line prints them without a traceback."""


class GramCnnError(Exception):
    """A fault in the input, the settings or the surroundings, with a message that names it."""


class InputError(GramCnnError):
    """A fault at a known place in an input file."""

    def __init__(self, path: str, line: int | None, problem: str) -> None:
        super().__init__(path, line, problem)
        self.path, self.line, self.problem = path, line, problem

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.problem}"

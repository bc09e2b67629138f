"""What a run tells its user."""

import sys
import time

from tqdm import tqdm

_TIMED = 5.0  # Seconds of work from which the length of a run is foreseen.


def say(message: str) -> None:
    """Writes a line to standard error, above any progress bar."""
    tqdm.write(message, sys.stderr)


def duration(seconds: float) -> str:
    """Words a span of time, no more exactly than it can be foreseen."""
    if seconds < 55:
        return "under a minute"
    if seconds < 5400:
        count, unit = float(round(seconds / 60)), "minute"
    else:
        count, unit = seconds / 3600, "hour"
    count = float(f"{count:.2g}")
    return f"about {count:g} {unit}" if count == 1 else f"about {count:g} {unit}s"


class Forecast:
    """Says once, early in a run of `total` sentences, how long the rest will take."""

    def __init__(self, total: int) -> None:
        self._total, self._said = total, False
        self._marks: list[tuple[float, int]] = []

    def update(self, seen: int, check_due: bool) -> None:
        """Notes a step. The clock starts after the first, which builds the graph."""
        if self._said:
            return
        self._marks.append((time.monotonic(), seen))
        (start, _), (now, _) = self._marks[0], self._marks[-1]
        if len(self._marks) > 1 and (check_due or now - start > _TIMED):
            # Early steps are slow, since each new shape is planned for. Time the later half.
            then, before = self._marks[(len(self._marks) - 1) // 2]
            left = (now - then) / (seen - before) * (self._total - seen)
            say(f"Expect training to take {duration(left)}. Ctrl-C stops it; a rerun resumes.")
            self._said = True

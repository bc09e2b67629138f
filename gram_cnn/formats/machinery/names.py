"""Turns document ids into names that are safe and distinct."""

import re

from gram_cnn.formats.machinery.report import Report

# Anything but word characters, dots and hyphens; a leading dot; the names of Windows devices.
_UNSAFE = re.compile(r"[^\w.-]|^\.|^$|^(?=(?i:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))")
_MAX_BYTES = 200


class UniqueNames:
    """Hands out file names without separators, no two equal even if letter case is ignored."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._uses: dict[str, int] = {}

    def take(self, identifier: str) -> str:
        """Returns the id itself where it can, and counts each one that had to change."""
        name = base = _UNSAFE.sub("_", identifier).encode()[:_MAX_BYTES].decode(errors="ignore")
        while name.casefold() in self._uses:
            self._uses[base.casefold()] += 1
            name = f"{base}-{self._uses[base.casefold()]}"
        self._uses[name.casefold()] = 1
        self._report.add("document ids changed to be safe and distinct", name != identifier)
        return name

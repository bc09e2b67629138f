"""What identifies a publication, under the same metadata keys whatever the format."""

import re

KEYS = ("title", "year", "journal", "pmid", "pmcid", "doi")
_YEAR = re.compile(r"(?<!\d)(1[6-9]|2\d)\d\d")
_DOI = re.compile(r"10\.\d{4,}/\S+")


def identifier(value: object) -> str:
    """An id as text. pandas saves 123 as 123.0 if its column has a gap."""
    text = str(value).strip()
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text


def tidied(key: str, value: str) -> str:
    """A year without its month, a DOI without its address, a PMC id with its prefix; or ""."""
    value = value.strip()
    if key == "pmcid":
        return f"PMC{value}" if value.isdecimal() else value
    if key in ("year", "doi"):
        found = (_YEAR if key == "year" else _DOI).search(value)
        return found[0] if found else ""
    return identifier(value) if key == "pmid" else value


def citation(**given: str | None) -> dict[str, str]:
    """The metadata for those of KEYS that are known."""
    return {key: tidy for key in KEYS if (value := given.get(key)) and (tidy := tidied(key, value))}

"""What identifies a publication, under the same metadata keys whatever the format."""

import re
import urllib.parse

KEYS = ("title", "year", "journal", "pmid", "pmcid", "doi", "url")
# What exports put where they have nothing.
_NOTHING = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "[no abstract available]"}
# Where each value stands in a field such as "2020 Jan", "PUBMED 123" or "https://doi.org/10.1/x".
_VALUE = {
    "year": re.compile(r"(?<!\d)((?:1[6-9]|2\d)\d\d)"),
    "pmid": re.compile(r'(?i)(?:^[="]*|(?:pubmed|pmid|gov)\W*)([1-9]\d{0,8})(?:\.0)?\b(?![.,]\d)'),
    "pmcid": re.compile(r"(?i)(?:^|PMC)([1-9]\d*)\b"),
    "doi": re.compile(r"(10\.\d{4,}/\S*[^\s.,;\"])"),
    "url": re.compile(r"(https?://\S*[^\s,;])"),
}
_GROUPED = re.compile(r"\d{1,3}([\s,.']\d{3}){1,2}")  # As a spreadsheet may show a number.
_PUBMED_ADDRESS = re.compile(r"(?:pubmed\.ncbi\.nlm\.nih\.gov|nih\.gov/pubmed)/(\d+)")
_DOI_ADDRESS = re.compile(r"doi\.org/(10\.\S+)")


def is_missing(value: str) -> bool:
    """Whether a field is empty, or says only that it is."""
    return len(value) < 30 and value.strip().lower() in _NOTHING


def identifier(value: object) -> str:
    """An id as text. pandas saves 123 as 123.0 if its column has a gap."""
    text = str(value).strip()
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text


def tidied(key: str, value: str) -> str:
    """A year without its month, a DOI without its address, a PMC id with its prefix; or ""."""
    if key not in _VALUE:
        return "" if is_missing(value) else value.strip()
    value = urllib.parse.unquote(value) if key == "doi" else value.strip()
    if key == "pmid" and _GROUPED.fullmatch(value):
        value = re.sub(r"\D", "", value)
    found = _VALUE[key].search(value)
    if not found:
        return ""
    return f"PMC{found[1]}" if key == "pmcid" else found[1]


def citation(**given: str | None) -> dict[str, str]:
    """The metadata for those of KEYS that are known. An address may tell the PMID or the DOI."""
    known = {key: tidied(key, given.get(key) or "") for key in KEYS}
    for key, address in ("pmid", _PUBMED_ADDRESS), ("doi", _DOI_ADDRESS):
        if not known[key] and (found := address.search(given.get("url") or "")):
            known[key] = tidied(key, found[1])
    return {key: value for key, value in known.items() if value}

"""How HGVS spells a change in a sequence, and when an id of tmVar's names the same change."""

import re

_CODES = "Ala Arg Asn Asp Cys Gln Glu Gly His Ile Leu Lys Met Phe Pro Ser Thr Trp Tyr Val Ter"
# By their one-letter codes. X is the end of a protein.
AMINO_ACIDS = dict(zip("ARNDCQEGHILKMFPSTWYVX", _CODES.split(), strict=True))


def substitution(level: str, old: str, position: str, new: str) -> str:
    """Spells the exchange of one base, or at the level `p` of one amino acid, given as letters."""
    if level != "p":
        return f"{level}.{position}{old}>{new}"
    return f"p.{AMINO_ACIDS[old]}{position}{'=' if new == old else AMINO_ACIDS[new]}"


def stretch(positions: str, content: str) -> str:
    """Spells where bases are deleted or duplicated: `1609` with `CA` or `2` is `1609_1610`."""
    length = int(content) if content.isdecimal() else len(content)
    if positions.isdecimal() and length > 1:
        return f"{positions}_{int(positions) + length - 1}"
    return positions


def _from_tmvar(tmvar_id: str) -> str | None:
    """Returns a pattern for the change that an id such as `P|SUB|V|600|E` names."""
    cells = tmvar_id.removeprefix("TMVAR:").replace("*", "X").split("|")
    if not all(re.fullmatch(r"[\w+-]{0,18}", cell) for cell in cells):
        return None
    residue = "(?:[A-Z][a-z]{2})?"  # tmVar leaves out those at the ends of a stretch.
    match cells:
        case [level, "SUB", old, position, new] if {old, new} <= AMINO_ACIDS.keys() and (
            level == "P" or not {old, new} <= set("ACGT")
        ):
            return re.escape(substitution("p", old, position, new))
        case ["P", "FS", old, position, new, *end] if old in AMINO_ACIDS:
            stop = f"Ter{end[0]}" if any(end) else ""
            return re.escape(f"p.{AMINO_ACIDS[old]}{position}{AMINO_ACIDS.get(new, '')}fs{stop}")
        case ["P", "DEL" | "DUP" as operation, positions, *_]:
            return rf"p\.{residue}{re.sub('[_-]', f'_{residue}', positions)}{operation.lower()}"
        case ["P", *_]:
            return None
        case [_, "SUB", old, position, new]:
            change = f"{position.replace('X', '*').lstrip('+')}{old}>{new}"
        case [_, "DEL" | "DUP" as operation, positions, content, *_]:
            change = stretch(positions, content) + operation.lower()
        case [_, "INS" | "INDEL" as operation, positions, content]:
            change = positions + ("ins" if operation == "INS" else "delins") + content
        case _:
            return None
    return rf"[^p]\.{re.escape(change)}"  # Corpora guess whether DNA is c. or g.


def equals_tmvar(hgvs_id: str, tmvar_id: str) -> bool:
    """Whether two canonical ids name one change. tmVar's has no gene, so genes are not compared."""
    pattern = _from_tmvar(tmvar_id) if hgvs_id.startswith("HGVS:") else None
    return bool(pattern and re.fullmatch(pattern, hgvs_id.rpartition(":")[2]))

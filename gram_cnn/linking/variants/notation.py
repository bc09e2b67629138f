"""Turns the many ways of writing a variant into one: `ΔF508` and `F508del` are `p.Phe508del`."""

import re

from gram_cnn.core import hgvs
from gram_cnn.core.hgvs import AMINO_ACIDS
from gram_cnn.text.folding import fold

_LONGEST = 200  # Characters.
_FULL_NAMES = (  # In the order of AMINO_ACIDS.
    "alanine arginine asparagine aspart(?:ate|ic) cysteine glutamine glutam(?:ate|ic) glycine "
    "histidine isoleucine leucine lysine methionine phenylalanine proline serine threonine "
    r"tryptophane? tyrosine valine stop|term(?:ination)?|(?<=\d)\*"
)
_RESIDUE_NAMES = re.compile(
    "|".join(
        f"(?P<{letter}>{name}|{code})"
        for (letter, code), name in zip(AMINO_ACIDS.items(), _FULL_NAMES.split(), strict=True)
    ),
    re.IGNORECASE,
)
_BASES = {"adenine": "A", "cytosine": "C", "guanine": "G", "thymine": "T"}
_BASES |= {"adenosine": "A", "cytidine": "C", "guanosine": "G", "thymidine": "T"}
_BASE_NAMES = re.compile("|".join(_BASES), re.IGNORECASE)

_LEVEL = re.compile(r"(?:[\w.()]+:\s*)?(?:([cgmnrp])(?:\.\s*|(?=[A-Z]|\d)))?")
_POSITION = r"(?:IVS|Ex|[-*])?\d{1,9}(?:[-+]\d{1,9}(?:kb)?)?"
_RESIDUE = f"[{''.join(AMINO_ACIDS)}]"
_DNA_INDEL = re.compile(
    rf"(?P<positions>{_POSITION}(?:_{_POSITION})?)(?:(?P<removal>del|dup)(?P<old>[ACGT]*|\d{{1,9}}))?"
    r"(?:ins(?P<new>[ACGT]+|\d+))?(?:bp|nt)?"
)
_PROTEIN_INDEL = re.compile(
    rf"\d+_\d+del|{_RESIDUE}\d+(?:_{_RESIDUE}\d+)?(?:del|dup|(?:del)?ins{_RESIDUE}+)"
    rf"|{_RESIDUE}\d+{_RESIDUE}?fs(?:X\d+)?|M1\?"
)
# "T deletion at 5063" or "deletion of valine at position 624", once shortened and without spaces.
_IN_PROSE = re.compile(
    r"(?P<before>[ACGT]*)(?P<operation>del|ins)(?:mutation|of)?(?P<after>\d+bp|[A-Za-z]*?)"
    r"(?:at)?(?:position|nucleotide|codon|residue)*(?P<position>\d+)"
)
_NEW_BEFORE_OLD = re.compile(
    r"\b(?:for|instead of|rather than|in place of|replac(?:es|ing|ement of))\b"
)
_SEVERAL_BASES = re.compile(r"^([\d_-]+) ?([ACGT]{2,}) ?-*> ?([ACGT]+)$")
_NO_SUBSTITUTION = re.compile(r"(?i)del|ins(?!tead)|dup|fs|frameshift|repeat|ext")


def _with_letters(text: str) -> str:
    """Puts one-letter codes for the names and three-letter codes of amino acids."""
    return _RESIDUE_NAMES.sub(lambda name: str(name.lastgroup), text)


def _as_range(ends: re.Match[str]) -> str:
    """Tells the ranges `1177-1178` and `1782-83delAG` from `610-2`, a place within an intron."""
    first, last, removed = ends[1], ends[2], ends[3] or ""
    in_full = first[: -len(last)] + last
    if len(removed) > 1 and int(in_full) - int(first) + 1 == len(removed):
        last = in_full
    return f"{first}_{last}" if int(first) < int(last) else ends[0]


def _indel(level: str | None, text: str) -> str | None:
    """Spells a deletion, duplication, insertion or frameshift."""
    text = re.sub(
        r"[Dd]elta|(?i:del(?:etion)?|ins(?:ertion)?|dup)", lambda word: word[0][:3].lower(), text
    )
    text = _BASE_NAMES.sub(lambda name: _BASES[name[0].lower()], text)
    text = re.sub(r"\bthe\b|(?<=del)\.|[\s()]", "", text)
    text = re.sub(r"^del-?([A-Za-z]{1,3}\d+)$", r"\1del", text)  # ΔF508
    text = re.sub(r"^(del|ins)(\d+)([ACGT]+)$", r"\2\1\3", text)  # del418T
    if (prose := _IN_PROSE.fullmatch(text)) and (prose["before"] or prose["after"]):
        text = prose["position"] + prose["operation"] + (prose["before"] or prose["after"])
    text = re.sub(r"^(\d+)-(\d+)(?=del([ACGT]+)|)", _as_range, text)
    if level != "p" and (dna := _DNA_INDEL.fullmatch(text)) and (dna["removal"] or dna["new"]):
        positions = hgvs.stretch(dna["positions"], dna["old"] or "")
        inserted = f"ins{dna['new']}" if dna["new"] else ""
        is_placed = "_" in positions or len(dna["old"] or "") < 2  # Unlike 2238-9delAG.
        return f"{level or 'c'}.{positions}{dna['removal'] or ''}{inserted}" if is_placed else None
    text = _with_letters(text.replace("fs*", "fsX")).replace("-", "_")
    if run := re.fullmatch(r"(\d+)del([A-Z]+)", text):  # 508delF, 157delMTTTVP
        last = f"_{run[2][-1]}{int(run[1]) + len(run[2]) - 1}" if len(run[2]) > 1 else ""
        text = f"{run[2][0]}{run[1]}{last}del"
    text = text.removesuffix("X")  # fsX says no more than fs.
    if level in (None, "p") and _PROTEIN_INDEL.fullmatch(text):
        return "p." + re.sub("[A-Z]", lambda letter: AMINO_ACIDS[letter[0]], text)
    return None


def _deleted_range(text: str) -> str | None:
    """Spells such as `Δ695-725` and `deletion of bases 1078-1182`, which name only the ends."""
    ends = [int(number) for number in re.findall(r"\d+\b(?!.?(?:bp|kb|base))|\d+(?=_)", text)]
    is_deletion = "del" in text.lower() and not re.search(r"(?i)ins|ex|intron|IVS|[pq]\d", text)
    if not is_deletion or len(ends) < 2 or ends[0] >= ends[-1]:
        return None
    if re.search(r"base|\bnt|nucleotide", text):
        return f"c.{ends[0]}_{ends[-1]}del"
    is_protein = re.search(r"amino|residue|^[Dd]el(?:ta)?\W*\d|ine \d|[A-Z] ?\d", text)
    return f"p.{ends[0]}_{ends[-1]}del" if is_protein else None


def _reads_as_protein(old: str, position: str, new: str, of_genotypes: bool) -> bool:
    """Decides for such as `A53T` and `C677T`, whose letters are both amino acids and bases."""
    if not position.isdecimal() or int(position) > 1500:
        return False
    if {old, new} == {"A", "T"}:  # Common in proteins, and the rarest exchange of bases.
        return True
    # No one base turns Cys or Gly into Thr, or back. Ala is also what experimenters put in.
    return "T" not in (old, new) and (old, new) != ("A", "C") and not of_genotypes


def _substitution(level: str | None, text: str, of_genotypes: bool) -> str | None:
    """Spells the change in any notation or prose that has one position and two letters."""
    text = re.sub(r"(?<=\d)(?<!\d{3}),(?=\d{3})|(?:exon|intron) \d+|(?<=IVS)-", "", text)
    text = re.sub(r"(?<=[\d(])[acgt][->]+[acgt]\b", lambda bases: bases[0].upper(), text)
    text = re.sub(r"(?<=\d) ?([-+]) ?(?=\d)", r"\1", text)
    letters: list[str] = []
    of_protein = level == "p"
    for word in re.findall(r"[A-Za-z]+|(?<=\d)[*=](?!\d)", text):
        if word == "=" and letters:
            letters.append(letters[-1])
        elif name := _RESIDUE_NAMES.fullmatch(word.replace("*", "stop")):
            letters.append(str(name.lastgroup))
            of_protein = True
        elif (letter := _BASES.get(word.lower(), word)) in AMINO_ACIDS:
            letters.append(letter)
    positions = set(re.findall(rf"(?<![a-z](?=-)){_POSITION}", text))
    # A name may be followed by its code, as in "valine (V) to alanine (A)".
    distinct = list(dict.fromkeys(letters))
    is_silent = len(letters) == 2 and re.fullmatch(r"\(?[A-Za-z]+ ?\d+ ?[A-Za-z=]+\)?", text)
    if len(positions) != 1 or not (len(distinct) == 2 or is_silent):
        return None
    old, new = distinct[0], distinct[-1]
    if _NEW_BEFORE_OLD.search(text):
        old, new = new, old
    position = positions.pop()
    if not of_protein and {old, new} <= set("ACGT"):
        is_ambiguous = level is None and text == old + position + new
        if not (is_ambiguous and _reads_as_protein(old, position, new, of_genotypes)):
            is_placed = old != new and "codon" not in text
            return hgvs.substitution(level or "c", old, position, new) if is_placed else None
    is_placed = position.isdecimal() and level in (None, "p")
    return hgvs.substitution("p", old, position, new) if is_placed else None


def normal_form(written: str, *, of_genotypes: bool = False) -> str | None:
    """Returns a variant as HGVS spells it, or None if it lacks a position or a change.

    Args:
        of_genotypes: Whether its text speaks of genotypes, which makes `A118G` a change of bases.
    """
    text = fold(written).strip(" ,;")
    opening = _LEVEL.match(text)
    if not opening or len(text) > _LONGEST:
        return None
    level, change = opening[1], text[opening.end() :]
    change = _SEVERAL_BASES.sub(r"\1del\2ins\3", change)
    if _NO_SUBSTITUTION.search(change) or change.endswith("?"):
        return _indel(level, change) or (None if level else _deleted_range(change))
    return _substitution(level, change, of_genotypes)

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
_BASES = {"adenine": "A", "cytosine": "C", "guanine": "G", "thymine": "T", "thymidine": "T"}

_LEVEL = re.compile(r"(?:[\w.()]+:\s*)?(?:([cgmnrp])(?:\.\s*|(?=[A-Z]|\d)))?")
_POSITION = r"(?:IVS|Ex|[-*])?\d{1,9}(?:[-+]\d{1,9}(?:kb)?)?"
_RESIDUE = f"[{''.join(AMINO_ACIDS)}]"
_DNA_INDEL = re.compile(
    rf"(?P<positions>{_POSITION}(?:_{_POSITION})?)(?:(?P<removal>del|dup)(?P<old>[ACGT]*|\d{{1,9}}))?"
    r"(?:ins(?P<new>[ACGT]+|\d+))?(?:bp|nt)?"
)
_PROTEIN_INDEL = re.compile(
    rf"{_RESIDUE}\d+(?:_{_RESIDUE}\d+)?(?:del|dup|(?:del)?ins{_RESIDUE}+)"
    rf"|{_RESIDUE}\d+{_RESIDUE}?fs(?:X\d+)?|M1\?"
)
# "T deletion at 5063" or "deletion of valine at position 624", once shortened and without spaces.
_IN_PROSE = re.compile(
    r"(?P<before>[ACGT]*)(?P<operation>del|ins)(?:mutation|of)?(?P<after>\w*?)"
    r"(?:at)?(?:position|nucleotide|codon|residue)*(?P<position>\d+)"
)
_NEW_BEFORE_OLD = re.compile(
    r"\b(?:for|instead of|rather than|in place of|replac(?:es|ing|ement of))\b"
)
_NO_SUBSTITUTION = re.compile(r"(?i)del|ins(?!tead)|dup|fs|frameshift|repeat|ext")


def _with_letters(text: str) -> str:
    """Puts one-letter codes for the names and three-letter codes of amino acids."""
    return _RESIDUE_NAMES.sub(lambda name: str(name.lastgroup), text)


def _indel(level: str | None, text: str) -> str | None:
    """Spells a deletion, duplication, insertion or frameshift."""
    text = re.sub(
        r"[Dd]elta|(?i:del(?:etion)?|ins(?:ertion)?|dup)", lambda word: word[0][:3].lower(), text
    )
    text = re.sub(r"[\s()]", "", text)
    text = re.sub(r"^del-?([A-Za-z]{1,3}\d+)$", r"\1del", text)  # ΔF508
    text = re.sub(r"^(del|ins)(\d+)([ACGT]+)$", r"\2\1\3", text)  # del418T
    if prose := _IN_PROSE.fullmatch(text):
        text = prose["position"] + prose["operation"] + (prose["before"] or prose["after"])
    if (ends := re.match(r"(\d{1,9})-(\d{1,9})", text)) and int(ends[1]) < int(ends[2]):
        text = text.replace("-", "_", 1)  # A range, and no place within an intron.
    if level != "p" and (dna := _DNA_INDEL.fullmatch(text)) and (dna["removal"] or dna["new"]):
        positions = hgvs.stretch(dna["positions"], dna["old"] or "")
        inserted = f"ins{dna['new']}" if dna["new"] else ""
        return f"{level or 'c'}.{positions}{dna['removal'] or ''}{inserted}"
    text = _with_letters(text.replace("fs*", "fsX")).replace("-", "_")
    text = re.sub(r"^(\d+)del([A-Z])$", r"\2\1del", text).removesuffix("X")  # 508delF
    if level in (None, "p") and _PROTEIN_INDEL.fullmatch(text):
        return "p." + re.sub("[A-Z]", lambda letter: AMINO_ACIDS[letter[0]], text)
    return None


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
    letters, of_protein = [], level == "p"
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
    if _NO_SUBSTITUTION.search(change) or change.endswith("?"):
        return _indel(level, change)
    return _substitution(level, change, of_genotypes)

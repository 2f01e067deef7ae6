"""The other words that a doubtful one may have been, each with the slips of the OCR that would explain it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein


def _pairs(text: str) -> frozenset[tuple[str, str]]:
    return frozenset(re.findall(r"(\w*)>(\w*)", text))


_IN_ANY_TYPE = "c>e e>c n>u u>n i>t t>i l>t i>l l>i h>b b>h rn>m m>rn in>m m>in ii>u li>h o>e a>ä o>ö u>ü j>i j>l"
_LOOK_ALIKES = {
    False: _pairs(f"{_IN_ANY_TYPE} e>o o>c c>o a>s s>a f>t t>f v>y l>f i>f"),
    True: _pairs(
        f"{_IN_ANY_TYPE} f>s s>f j>s j>f k>f f>k >c >ch >ck ss>tz h>tz k>tz b>tz z>tz >z >tz ä>s ö>s z>s e>s d>s v>d "
        "b>v v>b n>r r>n x>r c>r t>k k>t l>k b>d d>b v>o y>h y>p a>g q>g d>ch d>ck r>k i>s i>f tz>ss g>s a>u u>a "
        "n>m m>n ü>u ö>o t>l"
    ),
}
"""What is often read, and what was printed, in roman type and in Fraktur."""
_RESPELLING = re.compile(
    r"t\[(h>|>h)\]|\[(c>[kz]|k>c|y>i|i>y|ph>f|[aou]e>[äöü]|[éèêàâç]>[eac]|e>[éèê])\]|i\[>e\]r|\[d>\]t|c\[k>\]|o\[u>\]r"
    r"|([aeflmnprst])\[(\3>|>\3)\]|\[([aeflmnprst])>\]\5|\[>([aeflmnprst])\]\6"
)
"""The differences that are a matter of spelling, written as `before[read>listed]after`. They are left as printed."""


class Slip(NamedTuple):
    """Letters of a case-folded word as they were read, from `start`, and those that were printed."""

    start: int
    read: str
    printed: str


class Rival(NamedTuple):
    """A case-folded word, and the slips by which it would have come out as `reading`."""

    word: str
    reading: str
    slips: tuple[Slip, ...]


def is_look_alike(slip: Slip, fraktur: bool) -> bool:
    return slip[1:] in _LOOK_ALIKES[fraktur]


def rival_from(reading: str, known: str, fraktur: bool) -> Rival:
    """Return the rival that a known word suggests. It keeps the reading's spelling wherever that may be old."""
    slips = [slip for slip in _differences(reading.casefold(), known, fraktur) if not _is_respelling(reading, slip)]
    word = reading.casefold()
    for start, read, printed in reversed(slips):
        word = word[:start] + printed + word[start + len(read) :]
    return Rival(word, reading, tuple(slips))


def look_alikes(word: str, fraktur: bool) -> Iterator[str]:
    """Yield each string that one usual slip would have turned into this case-folded word."""
    for read, printed in sorted(_LOOK_ALIKES[fraktur]):
        at = word.find(read, not read)
        while at >= 0:
            if read or word[at - 1] in "aeiouäöüsrl":
                yield word[:at] + printed + word[at + len(read) :]
            at = word.find(read, at + 1)


def spelt(rival: Rival, has_long_s: bool) -> str:
    """Return a rival as it was printed. The letters that no slip touches stay as they were read."""
    letters = [part for letter in rival.reading for part in (letter, "")[: len(letter.casefold())]]
    for start, read, printed in reversed(rival.slips):
        for edge in (start, start + len(read)):
            if edge < len(letters) and not letters[edge]:
                letters[edge - 1 : edge + 1] = "s", "s"
        # The round s, which ends a word or a part of one, is mistaken for other letters than the long one is.
        is_long = has_long_s and start + len(read) < len(letters) and read not in tuple("äözed")
        letters[start : start + len(read)] = printed.replace("s", "ſ") if is_long else printed
    word = "".join(letters)
    if has_long_s:
        word = re.sub("(?<=[aeiouäöü])(?:[sſ]s|ſſ)(?=t|$)", "ß", word) if rival.slips else word
        word = re.sub("ſ$", "s", word)
    if rival.reading.isupper() and len(rival.reading) > 1:
        return word.upper()
    return word[0].upper() + word[1:] if rival.reading[0].isupper() else word


def _differences(word: str, known: str, fraktur: bool) -> Iterator[Slip]:
    """Yield the slips between two words: a usual one whole, and any other letter by letter."""
    runs: list[list[Slip]] = []
    for step in Levenshtein.editops(word, known):
        at, kind = step.src_pos, step.tag
        slip = Slip(at, "" if kind == "insert" else word[at], "" if kind == "delete" else known[step.dest_pos])
        if runs and runs[-1][-1].start + len(runs[-1][-1].read) == at:
            runs[-1].append(slip)
        else:
            runs.append([slip])
    for run in runs:
        whole = Slip(run[0].start, "".join(each.read for each in run), "".join(each.printed for each in run))
        yield from [whole] if is_look_alike(whole, fraktur) or _is_respelling(word, whole) else run


def _is_respelling(reading: str, slip: Slip) -> bool:
    word, stop = reading.casefold(), slip.start + len(slip.read)
    before = word[max(slip.start - 1, 0) : slip.start]
    return bool(_RESPELLING.search(f"{before}[{slip.read}>{slip.printed}]{word[stop : stop + 1]}"))

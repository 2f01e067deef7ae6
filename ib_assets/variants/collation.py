"""Lays two scans of a text side by side, and finds the places at which their words differ."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

import polars as pl
import regex  # type: ignore[import-untyped]
from rapidfuzz.distance import Levenshtein

# A word takes in the marks that OCR gives for letters, and leaves out the punctuation around it.
_WORD = regex.compile(
    r"\p{Han}|(?V1)[[\p{L}\p{M}\p{N}^~\\■�]--\p{Han}](?:[^\s—–\p{Han}]*[[\p{L}\p{M}\p{N}^~\\■�]--\p{Han}])?"
)
_ANCHOR_WORDS = 3
# Between two anchors that lie further apart than this, one scan lacks text or has it in another order.
_MAX_GAP_WORDS = 60
_MAX_VARIANT_WORDS = 4
# Two scans of one setting of type break nearly all their lines alike, and two settings about one line in ten.
_MIN_SHARED_BREAKS, _MIN_BREAKS_COMPARED = 0.75, 10


class Word(NamedTuple):
    """A word of a volume's body, and where it stands."""

    text: str
    paragraph: int
    block: int
    start: int
    page: int
    line: int
    follows_break: bool
    """Whether a printed line of running text begins with it or within it. A block's first line does not count."""
    span: int
    """A number for the part of its block that lies in its paragraph."""

    @property
    def stop(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True)
class Collation:
    """The words in which two scans agree, and the places at which they differ."""

    agreed: list[tuple[int, int]]
    """The position of each agreed word in one scan and in the other."""
    differing: list[tuple[range, range]]
    """The positions of the words that each scan has at one place. Both have at least one."""


def words_of(blocks: pl.DataFrame, paragraphs: pl.DataFrame) -> list[Word]:
    """Return the words of a volume's paragraphs, without those of tables, whose order is each engine's own."""
    texts, kinds, placed = (blocks[name].to_list() for name in ("text", "kind", "lines"))
    spans = paragraphs.select("paragraph", "spans").explode("spans").drop_nulls().unnest("spans")
    words, last_block, line = [], None, 0
    for span, (paragraph, block, start, stop) in enumerate(spans.select("paragraph", "block", "start", "stop").rows()):
        if kinds[block] == "table":
            continue
        lines, line, last_block = placed[block], line if block == last_block else 0, block
        for found in _WORD.finditer(texts[block], start, stop):
            earlier = line
            while line + 1 < len(lines) and lines[line + 1]["start"] < found.end():
                line += 1
            place = lines[line]["page"], lines[line]["line"]
            # Verse breaks its lines alike in every edition.
            follows_break = line > earlier and kinds[block] == "paragraph"
            words.append(Word(found[0], paragraph, block, found.start(), *place, follows_break, span))
    return words


def collate(own: Sequence[Word], other: Sequence[Word]) -> Collation:
    """Align two scans between the runs of words that each has only once."""
    ours, theirs = ([word.text.replace("’", "'") for word in words] for words in (own, other))
    their_runs = _unique_runs(theirs)
    anchors = [(at, their_runs[run]) for run, at in _unique_runs(ours).items() if run in their_runs]
    collation = Collation([], [])
    for (start, of_start), (stop, of_stop) in pairwise(anchors):
        if stop - start == of_stop - of_start == 1:
            collation.agreed.append((start, of_start))
        elif stop - start <= _MAX_GAP_WORDS and 0 < of_stop - of_start <= _MAX_GAP_WORDS:
            for is_equal, here, there in _stretches(ours, range(start, stop), theirs, range(of_start, of_stop)):
                if is_equal:
                    collation.agreed.extend(zip(here, there, strict=True))
                elif _is_one_place(own, here) and _is_one_place(other, there):
                    collation.differing.append((here, there))
    return collation


def is_one_edition(own: Sequence[Word], other: Sequence[Word], collation: Collation) -> bool:
    """Tell whether two scans are of one setting of type, which shows in where their lines break."""
    breaks = Counter((own[here].follows_break, other[there].follows_break) for here, there in collation.agreed)
    compared = breaks[True, True] + max(breaks[True, False], breaks[False, True])
    return compared >= _MIN_BREAKS_COMPARED and breaks[True, True] >= _MIN_SHARED_BREAKS * compared


def _unique_runs(words: Sequence[str]) -> dict[tuple[str, ...], int]:
    runs = list(zip(*(words[skip:] for skip in range(_ANCHOR_WORDS)), strict=False))
    counts = Counter(runs)
    return {run: at for at, run in enumerate(runs) if counts[run] == 1}


def _stretches(
    ours: Sequence[str], here: range, theirs: Sequence[str], there: range
) -> Iterator[tuple[bool, range, range]]:
    """Yield the stretches in which the words are equal, and those between them."""
    edits = Levenshtein.opcodes(ours[here.start : here.stop], theirs[there.start : there.stop])
    for is_equal, group in groupby(edits, lambda edit: edit.tag == "equal"):
        run = list(group)
        yield is_equal, here[run[0].src_start : run[-1].src_end], there[run[0].dest_start : run[-1].dest_end]


def _is_one_place(words: Sequence[Word], positions: range) -> bool:
    return 0 < len(positions) <= _MAX_VARIANT_WORDS and words[positions[0]].span == words[positions[-1]].span

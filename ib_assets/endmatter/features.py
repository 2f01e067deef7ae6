"""Computes the classifier's features for a page: its make-up, heading, neighbours and place in the volume."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ib_assets.endmatter import counts as c

Matrix = NDArray[np.float64]

# Headings are hints. A quarter of the training volumes are given none, for the languages that are not listed.
_HEADINGS = (
    "contents|illustrations|inhalt|inhoud|inneh[aå]l|indhold|table des|sommaire|sumario|sommario|spis |obsah|tartalom"
    "|[iíì]nd[ei][xck]|regist[er]|оглавлен|содержан|указател|περιεχ|ευρετ|فهرس|תוכן|目[录錄次]|索引|목차|विषय|สารบัญ",
    "bibliogra|references|works cited|authorities|abbreviations|literatur|quellen|библиограф|литератур|βιβλιογρ"
    "|مراجع|[参參]考文[献獻]",
    "pr[eéæ]+fa[ctz]|foreword|dedicat|letter o|advertisement|vorrede|vorwort|voorwoord|voorrede|avant-propos"
    "|avertissement|pr[oó]logo|f[oö]r+ord|przedmowa|предислов|πρ[οό]λογ|הקדמה|序",
    "errata|corrigenda|corrections|druckfehler|berichtig|verbesserung|опечатк|publications|published|new books",
    r"\b(?:chap|[ck]ap[iíu]t|hoofdstuk|introdu|einleitung|inleiding"
    r"|part[ei]?\b|book i|erste|premi|глава|введен)|第[一1]",
)
CONTENTS, BIBLIOGRAPHY, PREFACE, NOTICE, OPENING = range(5)
_ROMAN_FOLIO = r"(?m)^\W*[ivx][ivxl]{1,6}\b\W*$|\A\W*[ivx][ivxl]{0,6} \p{L}{3}|\A.* [ivx][ivxl]{0,6}$"
_ARABIC_FOLIO = r"(?m)^\W*([0-9]{1,3})\b|\b([0-9]{1,3})\W*$"
_FOOT_FOLIO = r"\n\W*([0-9]{1,3})\W*$"
_HEAD_CHARACTERS, _TAIL_CHARACTERS = 70, 12

_NUMBERED_PAGES_TRIED = 40
_AGREEMENT_WINDOW_IN_PAGES = 10
_MIN_AGREEING_PAGES = 3
_MAX_SPARSE_PAGE_SIZE = 0.6  # This is on the logarithmic scale of `_make_up`.


class Pages(NamedTuple):
    """What can be measured on each page alone. Blank pages have no row."""

    counts: Matrix
    headings: Matrix
    roman: Matrix
    """Whether the page bears a roman number."""
    number: Matrix
    """The arabic number at its head or foot, or 0."""
    runs_on: Matrix
    """Whether it stops in the middle of a sentence."""
    blanks_before: Matrix

    def take(self, rows: NDArray[np.intp]) -> "Pages":
        """Return the measurements of the given rows."""
        return Pages(*(part[rows] for part in self))

    @property
    def letters(self) -> Matrix:
        return _letters(self.counts)


def _letters(counts: Matrix) -> Matrix:
    return counts[:, c.LOWER] + counts[:, c.UPPER] + c.LETTERS_PER_IDEOGRAPH * counts[:, c.IDEOGRAPH]


def measure(pages: Sequence[str]) -> tuple[NDArray[np.intp], Pages]:
    """Return the numbers of the pages that hold a letter or a digit, and their measurements."""
    import polars as pl

    counts = c.count_pages(pages)
    printed = np.flatnonzero(_letters(counts) + counts[:, c.DIGIT] > 0)
    edges = {
        "head": [pages[page][:_HEAD_CHARACTERS] for page in printed.tolist()],
        "tail": [pages[page][-_TAIL_CHARACTERS:] for page in printed.tolist()],
    }
    head, tail = pl.col("head"), pl.col("tail")
    numbers = head.str.extract(_ARABIC_FOLIO, 1), head.str.extract(_ARABIC_FOLIO, 2), tail.str.extract(_FOOT_FOLIO)
    found = (
        pl.DataFrame(edges, schema=dict.fromkeys(edges, pl.String))
        .with_columns(head.str.to_lowercase().str.replace_all("\n+", "\n").str.extract(r"\A((?:.*\n){0,2}.*)"))
        .select(
            *(head.str.contains(cue).alias(cue) for cue in (*_HEADINGS, _ROMAN_FOLIO)),
            number=pl.coalesce(*numbers, pl.lit("0")).cast(pl.Int32),
            runs_on=tail.str.contains(r"(?:\p{Ll}{2}|\p{L}[-,¬⸗])$"),
        )
        .to_numpy()
        .astype(np.float64)
    )
    blanks_before = np.diff(printed, prepend=printed[:1] - 1) - 1.0
    return printed, Pages(counts[printed], found[:, :-3], found[:, -3], found[:, -2], found[:, -1], blanks_before)


def printed_numbers(pages: Pages) -> Matrix:
    """Return each page's number, by the first count that three pages agree on.

    It is under 1 before that count starts, and NaN throughout if there is none.
    """
    place = np.cumsum(1 + pages.blanks_before)
    offsets = (place - pages.number)[pages.number > 0][:_NUMBERED_PAGES_TRIED]
    for index, offset in enumerate(offsets):
        if np.count_nonzero(offsets[index : index + _AGREEMENT_WINDOW_IN_PAGES] == offset) >= _MIN_AGREEING_PAGES:
            return place - float(offset)
    return np.full(len(place), np.nan)


def usual(values: Matrix) -> Matrix:
    """Return the median from early in the volume, which is body even where an index fills its second half."""
    median: Matrix = np.median(values[len(values) // 8 : len(values) // 2 + 1], axis=0)
    return median


def features(pages: Pages) -> Matrix:
    """Return one row of features for each page of a volume from which the blank pages have been taken."""
    own = _make_up(pages)
    count = len(own)
    typical = usual(own)
    unlike = np.abs(own - typical)
    hints = np.column_stack(
        [pages.headings, pages.roman, pages.number > 0, _listing(pages), own[:, 0] < _MAX_SPARSE_PAGE_SIZE]
    )
    padded = np.vstack([own[:1], own, own[-1:]])
    before, after = np.arange(count), np.arange(count)[::-1]
    place = [
        *(np.exp(-distance / reach) for distance in (before, after) for reach in (1, 6, 30)),
        printed_numbers(pages) < 1,
        before / count,
        np.minimum(before, after) / count,
        np.full(count, np.exp(-count / 15)),
    ]
    return np.column_stack(
        [
            own,
            own - typical,
            (padded[:-2] + padded[2:]) / 2,
            unlike.mean(axis=1),
            hints,
            np.broadcast_to(hints.mean(axis=0), hints.shape),
            *(fading_maximum(hints, fading) for fading in (0.5, 0.9)),
            *(fading_maximum(hints[::-1], fading)[::-1] for fading in (0.5, 0.9)),
            *place,
        ]
    )


def _make_up(pages: Pages) -> Matrix:
    """Return each page's size and line length, then the shares of its characters, words and lines of each kind."""
    counts, letters = pages.counts, pages.letters
    size = letters + counts[:, c.DIGIT : c.SYMBOL + 1].sum(axis=1)
    lines = counts[:, c.LINES]
    of_characters = counts[:, [c.UPPER, *range(c.DIGIT, c.SYMBOL + 1), c.CLAUSE_LETTERS]] / size[:, None]
    of_words = counts[:, c.NUMBERS : c.CLAUSE_LETTERS] / (size[:, None] / 5 + 3)
    of_lines = counts[:, c.SCRAP_LINES : c.NUMBERS] / (lines[:, None] + 2)
    line_length = np.log(np.minimum(size / lines, 80)) / 4
    # Roots spread out the small shares, where most of the differences lie.
    return np.column_stack([np.log1p(size) / 9, line_length, *map(np.sqrt, (of_characters, of_words, of_lines))])


def _listing(pages: Pages) -> Matrix:
    """Return a hint from 0 to 1, which grows with the share of lines that end in a rising number, as contents do."""
    rising: Matrix = pages.counts[:, c.RISING_ENDS] / (pages.counts[:, c.LINES] + 5)
    return np.minimum(3 * rising, 1)


def fading_maximum(hints: Matrix, fading: float) -> Matrix:
    """Return, for each page, the strongest of each hint on the pages before it, faded by its distance."""
    fade = np.arange(len(hints))[:, None] * np.log(fading)
    strongest = np.exp(np.maximum.accumulate(np.log(hints + 1e-9) - fade, axis=0) + fade)
    return np.vstack([np.zeros_like(hints[:1]), strongest[:-1]])

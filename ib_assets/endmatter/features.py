"""The classifier's view of a page: its make-up, its heading, its neighbours and its place in the volume."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ib_assets.endmatter import counts as c

Matrix = NDArray[np.float64]

# Headings are hints. Many training volumes are shown without them, for the languages that are not listed.
_HEADINGS = (
    "contents|illustrations|inhalt|inhoud|inneh[aå]l|indhold|table des|sommaire|sumario|sommario|spis |obsah|tartalom"
    "|[iíì]nd[ei][xck]|regist[er]|оглавлен|содержан|указател|περιεχ|ευρετ|فهرس|תוכן|目[录錄次]|索引|목차|विषय|สารบัญ",
    "bibliogra|references|works cited|authorities|abbreviations|literatur|quellen|библиограф|литератур|βιβλιογρ"
    "|مراجع|[参參]考文[献獻]",
    "pr[eéæ]+fa[ctz]|foreword|dedicat|letter o|advertisement|vorrede|vorwort|voorwoord|voorrede|avant-propos"
    "|avertissement|pr[oó]logo|f[oö]r+ord|przedmowa|предислов|πρ[οό]λογ|הקדמה|序",
    "errata|corrigenda|corrections|druckfehler|berichtig|verbesserung|опечатк|publications|published|new books",
)
_ROMAN_FOLIO = r"(?m)^\W*[ivx][ivxl]{1,6}\b\W*$|\A\W*[ivx][ivxl]{0,6} \p{L}{3}|\A.* [ivx][ivxl]{0,6}$"
_ARABIC_FOLIO = r"(?m)^\W*\d{1,3}\b|\b\d{1,3}\W*$"
_HEAD_LENGTH = 70


class Pages(NamedTuple):
    """What can be measured on each page alone."""

    counts: Matrix
    headings: Matrix
    folios: Matrix

    def take(self, rows: NDArray[np.intp]) -> "Pages":
        return Pages(*(part[rows] for part in self))

    @property
    def letters(self) -> Matrix:
        """An ideograph does the work of about three letters."""
        return self.counts[:, c.LOWER] + self.counts[:, c.UPPER] + 3 * self.counts[:, c.IDEOGRAPH]

    @property
    def printed(self) -> NDArray[np.intp]:
        """The numbers of the pages that are not blank."""
        return np.flatnonzero(self.letters + self.counts[:, c.DIGIT] > 0)


def measure(pages: Sequence[str]) -> Pages:
    import polars as pl

    head = pl.col("head")
    found = (
        pl.DataFrame({"head": [page[:_HEAD_LENGTH] for page in pages]}, schema={"head": pl.String})
        .select(head.str.to_lowercase().str.replace_all("\n+", "\n").str.extract(r"\A((?:.*\n){0,2}.*)"))
        .select(head.str.contains(cue).alias(cue) for cue in (*_HEADINGS, _ROMAN_FOLIO, _ARABIC_FOLIO))
        .to_numpy()
        .astype(np.float64)
    )
    return Pages(c.count_pages(pages), found[:, :-2], found[:, -2:])


def features(pages: Pages) -> Matrix:
    """One row for each page of a volume from which the blank ones have been taken."""
    own = _make_up(pages)
    count = len(own)
    typical = np.median(own, axis=0)
    unlike = np.abs(own - typical)
    hints = np.column_stack([pages.headings, pages.folios, _listing(pages), own[:, 0] < 0.6])
    padded = np.vstack([own[:1], own, own[-1:]])
    before, after = np.arange(count), np.arange(count)[::-1]
    place = [
        *(np.exp(-distance / reach) for distance in (before, after) for reach in (1, 6, 30)),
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
            *(_echo(hints, fading) for fading in (0.5, 0.9)),
            *(_echo(hints[::-1], fading)[::-1] for fading in (0.5, 0.9)),
            *place,
        ]
    )


def _make_up(pages: Pages) -> Matrix:
    """Size first, then shares of the page's characters and lines."""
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
    """The share of lines that end in a rising number, as contents do."""
    rising: Matrix = pages.counts[:, c.RISING_ENDS] / (pages.counts[:, c.LINES] + 5)
    return np.minimum(3 * rising, 1)


def _echo(hints: Matrix, fading: float) -> Matrix:
    """The strongest of each hint on the pages before, faded by its distance."""
    fade = np.arange(len(hints))[:, None] * np.log(fading)
    strongest = np.exp(np.maximum.accumulate(np.log(hints + 1e-9) - fade, axis=0) + fade)
    return np.vstack([np.zeros_like(hints[:1]), strongest[:-1]])

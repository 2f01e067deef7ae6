"""How many lines lost letters at one edge, as they do where a scan runs into the binding."""

import math
from dataclasses import dataclass
from enum import Enum

import polars as pl

_LETTERS_LOST = (1, 2, 3)
_COMMONER_BY = 10
_FEWEST_LINES = 20


class Edge(Enum):
    START = "first"
    END = "last"


@dataclass(frozen=True)
class CutEdge:
    stumps: pl.Series
    """For each word, whether it stands at this edge and looks like what is left of a longer one."""
    cut: float
    """The number of words that were cut, as estimated."""
    share: float
    """Their share of the lines."""


def judge_edge(words: pl.DataFrame, language_words: pl.DataFrame, edge: Edge) -> CutEdge:
    """`words` has each `word` of the text, and whether it is `first` or `last` on its line.

    The words inside lines are the control: as they stand they show how many look like stumps by chance, and with
    letters taken off they show how many true stumps are recognised.
    """
    word, count = pl.col("word"), pl.col("count")
    inner = words.filter(~pl.col("first"), ~pl.col("last")).group_by("word").agg(count=pl.len().cast(pl.Int64))
    known = pl.concat([inner, language_words]).group_by("word").agg(count.max())
    longer = _cut_forms(known.filter(count >= _COMMONER_BY), edge).group_by("word").agg(longer=count.max())
    seen = longer.join(known, "word", "left").fill_null(0)
    stump = word.is_in(seen.filter(pl.col("longer") >= _COMMONER_BY * count**2)["word"].implode())
    stumps = words.select(stump & pl.col(edge.value)).to_series()

    def stump_share(counted: pl.DataFrame) -> float:
        return int(counted.filter(stump)["count"].sum()) / max(int(counted["count"].sum()), 1)

    lines, by_chance = int(words[edge.value].sum()), stump_share(inner)
    recognised = stump_share(_cut_forms(inner, edge)) - by_chance
    if lines < _FEWEST_LINES or recognised < 0.1:
        return CutEdge(stumps.clear(len(stumps)).fill_null(False), 0, 0)
    # Two standard errors are taken off, so that chance alone rarely shows as a cut.
    excess = int(stumps.sum()) - by_chance * lines - 2 * math.sqrt(by_chance * lines + 1)
    share = min(max(excess / lines / recognised, 0), 1)
    return CutEdge(stumps, share * lines, share)


def _cut_forms(words: pl.DataFrame, edge: Edge) -> pl.DataFrame:
    text = pl.col("word").str
    cuts = (text.slice(lost) if edge is Edge.START else text.head(-lost) for lost in _LETTERS_LOST)
    return pl.concat(words.select(cut, "count") for cut in cuts).filter(pl.col("word") != "")

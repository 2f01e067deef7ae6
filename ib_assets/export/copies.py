"""Finds copies of withheld passages wherever they stand, whatever their line breaks, hyphens and misreadings."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from typecase.duplicates.clusters import LONGEST_LOSS
from typecase.duplicates.runs import GRAM, letters_of, run_hashes

# Fewer letters than this are a common phrase, unless they are the whole passage.
_MIN_COPY_LETTERS = 40
# A copy goes on across this many letters that do not match, such as a running head or a badly read line.
_MAX_GAP_LETTERS = 120
# Of a copy's length, at least this share lies in runs of letters that match.
_MIN_MATCHED_SHARE = 0.4
# Where a copy stops this few letters short of the passage's end, they are taken to be there and misread.
_MAX_MISREAD_EDGE_LETTERS = 40
# Matches belong to one run while their alignment with the passage shifts by no more than this.
_MAX_DRIFT_LETTERS = 4


class Passages:
    """An index of withheld passages, in which to look up other text."""

    def __init__(self, passages: Sequence[Sequence[int]]) -> None:
        """Index the passages, each of which is given as its `run_hashes`."""
        hashes = [np.array(each, np.uint64) for each in passages]
        self._lengths = [len(each) + GRAM - 1 for each in hashes]
        self._runs = pl.DataFrame(
            {
                "hash": np.concatenate([np.empty(0, np.uint64), *hashes]),
                "passage": np.repeat(np.arange(len(hashes)), list(map(len, hashes))),
                "offset": np.concatenate([np.empty(0, np.int64), *(np.arange(len(each)) for each in hashes)]),
            }
        ).unique(["hash", "passage"], keep="first")

    def found_in(self, texts: Sequence[str]) -> set[int]:
        """Return the places of the texts that hold part of a copy. A copy may run on from one text into the next."""
        letters = letters_of(texts)
        lengths = letters.str.len_chars().to_numpy().astype(np.int64)
        stops = lengths.cumsum()
        found: set[int] = set()
        for start, stop in self._copies(letters.str.join().item()):
            first, last = stops.searchsorted([start, stop - 1], "right")
            found.update(range(first, min(last + 1, len(texts))))
        return found

    def _copies(self, letters: str) -> Iterator[tuple[int, int]]:
        """Yield the start and the stop of each copy in a string of letters."""
        hits = pl.DataFrame({"hash": run_hashes(letters)}).with_row_index("at").cast({"at": pl.Int64})
        hits = hits.join(self._runs, "hash").sort("passage", "at")
        begins = (pl.col("passage").diff() != 0) | (pl.col("at").diff() > _MAX_GAP_LETTERS + GRAM)
        shifts = (pl.col("at") - pl.col("offset")).diff().abs() > _MAX_DRIFT_LETTERS
        hits = hits.with_columns(copy=begins.fill_null(True).cum_sum(), run=(begins | shifts).fill_null(True).cum_sum())
        # A phrase of the passage may recur in the text beside a copy, which must not lengthen the copy.
        is_long = (pl.col("at").max() - pl.col("at").min()).over("run") + GRAM >= _MIN_COPY_LETTERS
        is_end = (pl.col("offset") == pl.col("offset").min()) | (pl.col("offset") == pl.col("offset").max())
        copies = (
            hits.filter(is_long | is_end.over("copy"))
            .group_by("copy")
            .agg(
                pl.col("passage").first(),
                start=pl.col("at").first(),
                stop=pl.col("at").last() + GRAM,
                head=pl.col("offset").first(),
                end=pl.col("offset").last() + GRAM,
                matched=pl.col("offset").unique().sort().diff().clip(upper_bound=GRAM).sum() + GRAM,
            )
        )
        for _, passage, start, stop, head, end, matched in copies.iter_rows():
            whole = self._lengths[passage]
            enough = max(min(LONGEST_LOSS, whole / 2), min(whole, _MIN_COPY_LETTERS))
            if stop - start >= enough and matched >= _MIN_MATCHED_SHARE * max(enough, min(stop - start, whole)):
                before, after = (lost if lost <= _MAX_MISREAD_EDGE_LETTERS else 0 for lost in (head, whole - end))
                # A lost letter or two must not take the next text with it.
                yield max(0, start - before * 3 // 4), stop + after * 3 // 4

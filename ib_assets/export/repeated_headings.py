"""Finds the pages whose running heads repeat a withheld heading, which is too short to be sought as a passage."""

from collections.abc import Collection, Iterable
from functools import cache

import polars as pl
from rapidfuzz import fuzz

from ib_assets.export.volume import CleanVolume
from ib_assets.intake.tables import PAGES
from ib_assets.layout.cues import DIVISION
from ib_assets.layout.tables import LINES
from ib_assets.text.stored_text import with_text
from typecase.duplicates.runs import letters_of

_MIN_LIKENESS = 80
"""A head that is this like a heading, out of 100, repeats it despite misreadings."""
_MIN_PART_LETTERS = 8
"""A head may shorten a heading or add to it. Fewer letters than this must be the whole of both."""


def pages_repeating(volume: CleanVolume, withheld: Collection[int]) -> set[int]:
    """Return the pages whose running head repeats a heading of these paragraphs.

    A head is harmless if it is as like the volume's title, or a heading that is not withheld.
    """
    gone = {span["block"] for each in volume.paragraphs if each.paragraph in withheld for span in each.spans}
    headings = volume.blocks.filter(kind="heading").select("block", "text").rows()
    hidden = set(_words(text for block, text in headings if block in gone)) - {""}
    # A format that does not read the printed lines has no running heads.
    if not hidden or volume.rows(LINES).is_empty():
        return set()
    shown = _words([volume.record["title"] or "", *(text for block, text in headings if block not in gone)])

    @cache
    def repeats(head: str) -> bool:
        likeness = _likeness(head, hidden)
        return likeness[0] >= _MIN_LIKENESS and likeness > _likeness(head, shown)

    lines = with_text(volume.rows(LINES), volume.rows(PAGES))
    heads = lines.select(
        "page", head=pl.when(role="running_head").then(pl.col("head") + pl.col("text")).otherwise("head")
    )
    heads = heads.filter(pl.col("head") != "")
    return {page for page, head in zip(heads["page"], _words(heads["head"]), strict=True) if repeats(head)}


def _words(texts: Iterable[str]) -> list[str]:
    """Return each text's letters, without a page's number or an opening such as "CHAPTER IV."."""
    unnumbered = [text[found.end() if (found := DIVISION.match(text)) else 0 :] for text in texts]
    return letters_of(unnumbered).str.replace_all(r"^\d+|\d+$", "").to_list()


def _likeness(head: str, headings: Iterable[str]) -> tuple[float, float]:
    """Return the head's best likeness to a part of a heading, and then its likeness to the whole of that one."""

    def of(heading: str) -> tuple[float, float]:
        whole = fuzz.ratio(head, heading)
        is_long = min(len(head), len(heading)) >= _MIN_PART_LETTERS
        return max(whole, fuzz.partial_ratio(head, heading) if is_long else 0), whole

    return max(map(of, headings))

"""Works out the printed blocks that are left of a volume once filters have dropped paragraphs."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from ib_assets.export.copies import Passages
from ib_assets.export.repeated_headings import pages_repeating
from ib_assets.export.volume import CleanVolume
from ib_assets.intake.tables import PAGES

Block = dict[str, Any]


def without_copies(volume: CleanVolume, passages: Passages, withheld: Collection[int]) -> CleanVolume:
    """Return the volume without any note, front matter or back matter that repeats the withheld passages.

    `withheld` has the numbers of its own paragraphs that are withheld.
    """
    is_note, is_body = pl.col("kind") == "footnote", pl.col("matter") == "body"
    # Notes and text are matched apart, as each runs on across the other.
    streams = volume.blocks.filter(is_note), volume.blocks.filter(~is_note, ~is_body)
    blocks = frozenset(each["block"][place] for each in streams for place in passages.found_in(each["text"].to_list()))
    lines = [(page.page, line) for page in volume.end_pages for line in page.text.split("\n")]
    copied = passages.found_in([line for _, line in lines])
    left = defaultdict(list)
    for page, line in (each for place, each in enumerate(lines) if place not in copied):
        left[page].append(line)
    pages = [replace(page, text="\n".join(left[page.page])) for page in volume.end_pages if left[page.page]]
    in_source = frozenset(passages.found_in(volume.rows(PAGES)["text"].to_list()) | pages_repeating(volume, withheld))
    return replace(volume, withheld_blocks=blocks, end_pages=pages, withheld_pages=in_source)


def of_kinds(volume: CleanVolume, kinds: Collection[str]) -> CleanVolume:
    """Return the volume without the body's footnotes, unless they are among `kinds`."""
    if "footnote" in kinds:
        return volume
    notes = volume.blocks.filter(kind="footnote", matter="body")["block"]
    return replace(volume, withheld_blocks=volume.withheld_blocks.union(notes))


def remaining_blocks(volume: CleanVolume) -> list[Block]:
    """Return the blocks that are exported, numbered afresh.

    A block that loses its middle becomes two, so that no sentence seems to follow one that it did not. Each has the
    number of the `whole` that it was, and the `offset` at which it began in that.
    """
    cuts: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for paragraph in volume.paragraphs:
        for span in () if paragraph.kept else paragraph.spans:
            cuts[span["block"]].append((span["start"], span["stop"]))
    notes = {note.block for note in volume.footnotes}
    blocks = [
        part
        for block in volume.blocks.select(
            "block", "kind", "matter", "text", "lines", "first_page", "last_page"
        ).to_dicts()
        if block["matter"] in volume.matters
        and block["block"] not in volume.withheld_blocks
        and (block["kind"] != "footnote" or block["matter"] != "body" or block["block"] in notes)
        for part in (_parts_between(block, cuts[block["block"]]) if block["block"] in cuts else [block])
    ]
    return [{"offset": 0} | block | {"block": number, "whole": block["block"]} for number, block in enumerate(blocks)]


def _parts_between(block: Block, cuts: list[tuple[int, int]]) -> Iterator[Block]:
    """Yield a block for each stretch of text that the cuts leave."""
    edges = [0, *(edge for cut in sorted(cuts) for edge in cut), len(block["text"])]
    for after, before in zip(edges[::2], edges[1::2], strict=True):
        between = block["text"][after:before]
        if text := between.strip():
            start = before - len(between.lstrip())
            begun = [line for line in block["lines"] if line["start"] <= start]
            inside = [line for line in block["lines"] if start < line["start"] < start + len(text)]
            lines = [line | {"start": max(line["start"] - start, 0)} for line in begun[-1:] + inside]
            pages = {"first_page": lines[0]["page"], "last_page": lines[-1]["page"]}
            yield block | pages | {"text": text, "lines": lines, "offset": start}

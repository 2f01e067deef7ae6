"""The printed blocks that are left of a volume once filters have dropped paragraphs."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ib_assets.export.volume import CleanVolume

Block = dict[str, Any]


def remaining_blocks(volume: CleanVolume) -> list[Block]:
    """A block that loses its middle becomes two, so that no sentence seems to follow one that it did not."""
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
        and (block["kind"] != "footnote" or block["matter"] != "body" or block["block"] in notes)
        for part in (_parts_between(block, cuts[block["block"]]) if block["block"] in cuts else [block])
    ]
    return [block | {"block": number} for number, block in enumerate(blocks)]


def _parts_between(block: Block, cuts: list[tuple[int, int]]) -> Iterator[Block]:
    edges = [0, *(edge for cut in sorted(cuts) for edge in cut), len(block["text"])]
    for after, before in zip(edges[::2], edges[1::2], strict=True):
        between = block["text"][after:before]
        if text := between.strip():
            start = before - len(between.lstrip())
            begun = [line for line in block["lines"] if line["start"] <= start]
            inside = [line for line in block["lines"] if start < line["start"] < start + len(text)]
            lines = [line | {"start": max(line["start"] - start, 0)} for line in begun[-1:] + inside]
            yield block | {"text": text, "lines": lines, "first_page": lines[0]["page"], "last_page": lines[-1]["page"]}

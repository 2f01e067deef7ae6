"""The text and JSON Lines exports."""

import json

import polars as pl

from ib_assets.export.volume import CleanVolume
from ib_assets.paragraph_text import paragraph_texts

_VOLUME_FIELDS = ("volume_id", "title", "author", "year", "language", "rights", "source")


def as_text(volume: CleanVolume) -> str:
    """Every block, with a blank line after it. Footnotes come last, so that they interrupt nothing."""
    blocks = volume.blocks.sort(pl.col("kind") == "footnote", maintain_order=True)
    return volume.shown("\n\n".join(blocks["text"])) + "\n"


def as_jsonl(volume: CleanVolume) -> str:
    """One paragraph a line, with all that is needed to cite it."""
    assert volume.paragraphs is not None
    places = volume.paragraphs.select("paragraph", "section", "first_page", "first_line", "last_page", "last_line")
    lines = []
    for place, text in zip(places.to_dicts(), paragraph_texts(volume.blocks, volume.paragraphs), strict=True):
        row = {name: volume.record[name] for name in _VOLUME_FIELDS} | place
        row["first_printed_page"] = volume.printed.get(place["first_page"])
        row["last_printed_page"] = volume.printed.get(place["last_page"])
        lines.append(json.dumps(row | {"text": volume.shown(text)}, ensure_ascii=False) + "\n")
    return "".join(lines)

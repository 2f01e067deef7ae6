"""The text and JSON Lines exports."""

import json
from collections.abc import Iterator
from typing import Any

import polars as pl

from ib_assets.export.markup import published_id
from ib_assets.export.remaining import remaining_blocks
from ib_assets.export.volume import GUESSES, CleanVolume

_VOLUME_FIELDS = ("volume_id", "title", "author", "year", "language", "rights", "source", *GUESSES)
_PLACE_FIELDS = ("paragraph", "section", "first_page", "first_line", "last_page", "last_line")
_ANNOTATIONS = ("paragraph_language", "bpb", "cluster_id", "duplicate_of")


def as_text(volume: CleanVolume) -> str:
    """Every block, with a blank line after it. Footnotes come last, so that they interrupt nothing."""
    blocks = sorted(remaining_blocks(volume), key=lambda block: block["kind"] == "footnote")
    return volume.shown("\n\n".join(block["text"] for block in blocks)) + "\n"


def as_jsonl(volume: CleanVolume) -> str:
    """One paragraph a line, with all that is needed to cite it. `id` and `text` are the keys that datatrove reads."""
    lines = []
    for matter in volume.matters:
        for own in _paragraph_rows(volume) if matter == "body" else _block_rows(volume, matter):
            row = {"id": own["id"], **{name: volume.record[name] for name in _VOLUME_FIELDS}, "matter": matter}
            row |= {name: own.get(name) for name in _PLACE_FIELDS}
            row["first_printed_page"] = volume.printed.get(own["first_page"])
            row["last_printed_page"] = volume.printed.get(own["last_page"])
            row |= {name: own.get(name) for name in _ANNOTATIONS}
            row |= {"text": volume.shown(own["text"]), "footnotes": list(map(volume.shown, own.get("footnotes", ())))}
            lines.append(json.dumps(row, ensure_ascii=False) + "\n")
    return "".join(lines)


def _paragraph_rows(volume: CleanVolume) -> Iterator[dict[str, Any]]:
    notes = volume.footnotes_by_paragraph()
    for each in volume.paragraphs:
        if each.kept:
            yield {name: getattr(each, name) for name in (*_PLACE_FIELDS, "text", "bpb", "cluster_id")} | {
                "id": published_id(volume.record["volume_id"], each.paragraph),
                "paragraph_language": each.language,
                "duplicate_of": published_id(*each.representative)
                if each.is_duplicate and each.representative
                else None,
                "footnotes": [note.text for note in notes[each.paragraph]],
            }


def _block_rows(volume: CleanVolume, matter: str) -> Iterator[dict[str, Any]]:
    """Front and back matter have no paragraphs, so their printed blocks stand in."""
    blocks = volume.blocks.filter(~pl.col("block").is_in(volume.withheld_blocks), matter=matter)
    for block in blocks.iter_rows(named=True):
        lines = {"first_line": block["lines"][0]["line"], "last_line": block["lines"][-1]["line"]}
        yield block | lines | {"id": f"{volume.record['volume_id']}:block-{block['block']}"}

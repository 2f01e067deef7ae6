"""Writes the exports that give each volume its own file or folder, and renders those in plain text and JSON Lines."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from ib_assets.annotations.tables import PARAGRAPH_QUALITY
from ib_assets.export.alto import as_alto
from ib_assets.export.markdown import as_markdown
from ib_assets.export.markup import published_id
from ib_assets.export.remaining import remaining_blocks
from ib_assets.export.tei import as_tei
from ib_assets.export.volume import GUESSES, QUALITY, CleanVolume
from ib_assets.intake.tables import VOLUMES
from typecase.export.folders import Content, is_written, write_item
from typecase.graph.tables import DOUBLE, INTEGER, TEXT
from typecase.home.file_names import file_stem

_VOLUME_FIELDS = ("volume_id", "title", "author", "year", "language", "rights", "source", *GUESSES)
_PLACE_FIELDS = ("paragraph", "section", "first_page", "first_line", "last_page", "last_line")
_ANNOTATIONS = ("paragraph_language", "bpb", "cluster_id", "duplicate_of", *QUALITY, "variants")

JSONL_SCHEMA = {
    "id": TEXT,
    **{name: VOLUMES.schema[name] for name in _VOLUME_FIELDS},
    "matter": TEXT,
    **dict.fromkeys(_PLACE_FIELDS, INTEGER),
    **dict.fromkeys(("first_printed_page", "last_printed_page", "paragraph_language"), TEXT),
    "bpb": DOUBLE,
    **dict.fromkeys(("cluster_id", "duplicate_of"), TEXT),
    **{name: PARAGRAPH_QUALITY.schema[name] for name in QUALITY},
    "variants": INTEGER,
    "text": TEXT,
    "footnotes": pl.List(TEXT),
}
"""The keys of a line of JSON, with their types."""


def as_text(volume: CleanVolume) -> str:
    """Return every block, with a blank line after it. Footnotes come last, so that they interrupt nothing."""
    blocks = sorted(remaining_blocks(volume), key=lambda block: block["kind"] == "footnote")
    return volume.folded("\n\n".join(block["text"] for block in blocks)) + "\n"


def as_jsonl(volume: CleanVolume) -> str:
    """Return one paragraph to a line, with all that is needed to cite it. datatrove reads the keys `id` and `text`."""
    lines = []
    for matter in volume.matters:
        for own in _paragraph_rows(volume) if matter == "body" else _block_rows(volume, matter):
            row = {"id": own["id"], **{name: volume.record[name] for name in _VOLUME_FIELDS}, "matter": matter}
            row |= {name: own.get(name) for name in _PLACE_FIELDS}
            row["first_printed_page"] = volume.printed.get(own["first_page"])
            row["last_printed_page"] = volume.printed.get(own["last_page"])
            row |= {name: own.get(name) for name in _ANNOTATIONS}
            row |= {"text": volume.folded(own["text"]), "footnotes": list(map(volume.folded, own.get("footnotes", ())))}
            lines.append(json.dumps(row, ensure_ascii=False) + "\n")
    return "".join(lines)


def _paragraph_rows(volume: CleanVolume) -> Iterator[dict[str, Any]]:
    notes = volume.footnotes_by_paragraph()
    for each in volume.paragraphs:
        if each.kept:
            yield {name: getattr(each, name) for name in (*_PLACE_FIELDS, "text", "bpb", "cluster_id")} | {
                "id": published_id(volume.record["volume_id"], each.paragraph),
                **volume.quality[each.paragraph],
                "variants": volume.readings[each.paragraph],
                "paragraph_language": each.language,
                "duplicate_of": published_id(*each.representative)
                if each.is_duplicate and each.representative
                else None,
                "footnotes": [note.text for note in notes[each.paragraph]],
            }


def _block_rows(volume: CleanVolume, matter: str) -> Iterator[dict[str, Any]]:
    """Yield a row for each printed block of the front or back matter, which has no paragraphs."""
    blocks = volume.blocks.filter(~pl.col("block").is_in(volume.withheld_blocks), matter=matter)
    for block in blocks.iter_rows(named=True):
        lines = {"first_line": block["lines"][0]["line"], "last_line": block["lines"][-1]["line"]}
        yield block | lines | {"id": f"{volume.record['volume_id']}:block-{block['block']}", "kinds": [block["kind"]]}


RENDERERS: dict[str, tuple[str, Callable[[CleanVolume], Content]]] = {
    "text": (".txt", as_text),
    "markdown": (".md", as_markdown),
    "jsonl": (".jsonl", as_jsonl),
    "tei": (".xml", as_tei),
    "alto": (".alto", as_alto),
}
"""The suffix of each format's files or folders, and the function that gives their content."""
SUFFIXES = {style: suffix for style, (suffix, _) in RENDERERS.items()} | {"pdf": ".pdf"}
"""A PDF has no renderer, as it is made from the source's scans too."""


def file_names(out: Path, style: str, every_id: Sequence[str]) -> dict[str, Path]:
    """Return each volume's file. Volumes that are left out take their names too, so that no filter renames a file."""
    taken: set[str] = set()
    return {volume_id: out / (file_stem(volume_id, taken) + SUFFIXES[style]) for volume_id in every_id}


def write_files(out: Path, style: str, volumes: Iterable[CleanVolume], every_id: Sequence[str]) -> list[Path]:
    """Write a file for each volume, and return the files in `out` that are named for one but were not written now."""
    render, unwritten = RENDERERS[style][1], file_names(out, style, every_id)
    for volume in volumes:
        write_item(unwritten.pop(volume.record["volume_id"]), render(volume))
    return [path for path in unwritten.values() if is_written(path)]

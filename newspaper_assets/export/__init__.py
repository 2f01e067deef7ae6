"""Writes each scan as a file of text, JSON Lines or ALTO, or as a picture of its crops."""

from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import duckdb

from newspaper_assets import intake, tables
from newspaper_assets.export.alto import as_alto
from newspaper_assets.export.overlay import as_overlay
from newspaper_assets.export.page import ReadPage
from newspaper_assets.export.plain import as_jsonl, as_text
from newspaper_assets.intake.tables import SCANS
from typecase.catalog import DUCKDB_CONFIG
from typecase.errors import BadInput
from typecase.exports import claim_folder, file_stem
from typecase.files import replacing
from typecase.home import Home
from typecase.settings_file import load_settings
from typecase.storage import Partition
from typecase.tables import Table
from typecase.wording import counted


@dataclass(frozen=True)
class Format:
    suffix: str
    render: Callable[[ReadPage], bytes]
    reads: tuple[Table, ...]
    """In the order of the graph."""

    @property
    def last_table(self) -> Table:
        return self.reads[-1]


_ORDERED = (tables.READING_ORDER, tables.ARTICLES)
FORMATS = {
    "text": Format(".txt", as_text, (tables.ARTICLES,)),
    "jsonl": Format(".jsonl", as_jsonl, (SCANS, tables.CROPS, tables.BEST_TEXT, *_ORDERED)),
    "alto": Format(".xml", as_alto, (SCANS, tables.CROPS, tables.TESSERACT_OCR, tables.NEURAL_OCR, *_ORDERED)),
    "overlay": Format(".overlay.jpg", as_overlay, (SCANS, tables.CROPS, tables.READING_ORDER)),
}


def write_scans(home: Home, out: Path, style: str, *, leave_out: Collection[str] = ()) -> Iterator[Path]:
    """Write one scan at a time, and yield its file. Images that can no longer be read are an error at the end."""
    chosen, registry = FORMATS[style], home.registry("newspapers")
    shards = intake.shard_keys(registry)
    scans = (scan for shard in shards for scan in intake.load_scans(registry, shard))
    claim_folder(home, out, {file.path for scan in scans for file in (scan.image, scan.xml) if file})
    taken: set[str] = set()
    faults = []
    for page in (page for shard in shards for page in _pages(home, shard, chosen.reads, leave_out)):
        target = out / (file_stem(page.scan.scan_id, taken) + chosen.suffix)
        try:
            content = chosen.render(page)
        except BadInput as error:
            faults.append(str(error))
            continue
        with replacing(target) as scratch:
            scratch.write_bytes(content)
        yield target
    if faults:
        raise BadInput(f"Left out {counted(len(faults), 'scan')} and wrote the rest to {out}. The first: {faults[0]}")


def _pages(home: Home, shard: str, reads: tuple[Table, ...], leave_out: Collection[str]) -> Iterator[ReadPage]:
    limits = load_settings(home.settings_file).limits
    with ExitStack() as stack:
        parts = [stack.enter_context(closing(Partition(home, table, shard, _connect))) for table in reads]
        for issue in intake.load_issues(home.registry("newspapers"), shard):
            for scan in issue.scans:
                key = scan.scan_id
                if key not in leave_out and all(key in part.items and not part.items[key].error for part in parts):
                    yield ReadPage(scan, issue.facts, limits, {part.table.name: part.rows(key) for part in parts})


def _connect() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config=dict(DUCKDB_CONFIG))

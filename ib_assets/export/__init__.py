"""Writes each cleaned volume as a file of text, Markdown or JSON Lines."""

from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import duckdb

from ib_assets import intake, tables
from ib_assets.export.markdown import as_markdown
from ib_assets.export.plain import as_jsonl, as_text
from ib_assets.export.volume import CleanVolume
from typecase.catalog import DUCKDB_CONFIG
from typecase.exports import claim_folder, file_stem
from typecase.files import write_text
from typecase.home import Home
from typecase.storage import Partition
from typecase.tables import Table


@dataclass(frozen=True)
class Format:
    suffix: str
    render: Callable[[CleanVolume], str]
    last_table: Table


FORMATS = {
    "text": Format(".txt", as_text, tables.BLOCKS),
    "markdown": Format(".md", as_markdown, tables.BLOCKS),
    "jsonl": Format(".jsonl", as_jsonl, tables.PARAGRAPHS),
}


def write_volumes(
    home: Home, out: Path, style: str, *, fold: bool = False, leave_out: Collection[str] = ()
) -> Iterator[Path]:
    """Write one volume at a time, and yield its file."""
    chosen, registry = FORMATS[style], home.registry("books")
    shards = intake.shard_keys(registry)
    claim_folder(home, out, {entry.source for key in shards for entry in intake.load_shard(registry, key)})
    read = dict.fromkeys((tables.VOLUMES, tables.PAGE_NUMBERS, tables.BLOCKS, chosen.last_table))
    taken: set[str] = set()
    for shard in shards:
        with ExitStack() as stack:
            parts = [stack.enter_context(closing(Partition(home, table, shard, _connect))) for table in read]
            for key in parts[0].items:
                if key not in leave_out and all(key in part.items and not part.items[key].error for part in parts):
                    volume = CleanVolume.from_rows(*(part.rows(key) for part in parts), fold=fold)
                    target = out / (file_stem(key, taken) + chosen.suffix)
                    write_text(target, chosen.render(volume))
                    yield target


def _connect() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config=dict(DUCKDB_CONFIG))

"""Writes the dataset's folder: Parquet files, a card, a skill and the reader."""

from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import polars as pl

from ib_assets.export.card import BOOKS_SKILL, Contents, Provenance, dataset_card
from ib_assets.export.markup import dataset_row
from ib_assets.export.tables import DATASET_COLUMNS, QUALITY_COLUMN
from ib_assets.export.volume import CleanVolume
from typecase import reader
from typecase.export.dataset import CARD, SKILL, Layout, numbered, staging
from typecase.export.documents import skill_file
from typecase.export.parquet import groups_by_text, write_parquet

READER, DATA_FILES = "reader.py", "data/train-*.parquet"
LAYOUT = Layout("books", (DATA_FILES,), (READER,))

# The writer holds a row group several times over, and so does whoever streams it.
_ROW_GROUP_CHARACTERS = 16 << 20


def volumes_in(out: Path) -> set[str]:
    """Return the ids of the volumes that the dataset in `out` holds."""
    parts = (pl.read_parquet(file, columns=["barcode_src"], glob=False) for file in LAYOUT.data_files(out))
    return {volume_id for part in parts for volume_id in part["barcode_src"]}


def write_dataset(out: Path, volumes: Iterable[tuple[str, CleanVolume]], provenance: Provenance) -> None:
    """Write the dataset to `out`, with one Parquet file for each shard. Each volume comes with its shard's key."""
    contents = Contents()
    with staging(out, LAYOUT) as staged:
        for _, shard in groupby(volumes, itemgetter(0)):
            rows = (contents.count(dataset_row(volume) | {QUALITY_COLUMN: volume.kept_quality}) for _, volume in shard)
            groups = groups_by_text(rows, _ROW_GROUP_CHARACTERS)
            write_parquet(
                staged.new_file(), DATASET_COLUMNS, groups, compression="snappy", use_content_defined_chunking=True
            )
        documents = {
            CARD: dataset_card(LAYOUT, contents, provenance),
            SKILL: skill_file(BOOKS_SKILL, LAYOUT, out, DATA_FILES),
            READER: Path(reader.__file__).read_text(encoding="utf-8"),
        }
        staged.publish(numbered(DATA_FILES, len(staged.files)), documents)

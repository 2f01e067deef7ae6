"""Tables whose rows are large are written and read a few rows at a time."""

from contextlib import closing

import numpy as np
import polars as pl
import pyarrow.parquet as pq
import pytest

from orchestration.execution import writing
from typecase.errors import MachineFault
from typecase.graph.tables import REAL, TEXT, Column, Table, rows_of
from typecase.home import Home, storage
from typecase.home.files import publish

WIDE = Table("wide", "Large rows.", ("id",), (Column("id", TEXT, "The row."), Column("vector", pl.List(REAL), "Its.")))


def test_row_groups_and_batches_follow_the_size_of_the_rows(tmp_path, monkeypatch):
    vectors, row_bytes = np.random.default_rng(0).random((60, 1000), np.float32), 4000
    monkeypatch.setattr(writing, "_ROW_GROUP_BYTES", 10 * row_bytes)
    monkeypatch.setattr(storage, "_BATCH_STORED_BYTES", 3 * row_bytes)
    batches = (
        (storage.ItemRecord(str(key), "", "", rows=1), rows_of(WIDE, str(key), {"vector": [vector.tolist()]}))
        for key, vector in enumerate(vectors)
    )
    with closing(storage.Partition(Home(tmp_path), WIDE, "all")) as stored:
        publish(writing.stage(Home(tmp_path), WIDE, "all", {}, batches).file, stored.path)
        assert pq.read_metadata(stored.path).num_row_groups >= 6
        for key in (0, 1, 40, 44, 2, 59):
            assert stored.rows(str(key))["vector"].to_list() == [vectors[key].tolist()]
            assert stored._buffer.height <= 5


def test_a_worker_reads_a_large_item_itself_and_notices_a_replaced_file(tmp_path):
    def store_items(*keys):
        vectors = {key: np.full((1, 100_000), int(key)) + np.random.default_rng(0).random(100_000) for key in keys}
        batches = [
            (storage.ItemRecord(k, "", "", rows=1), rows_of(WIDE, k, {"vector": v.tolist()}))
            for k, v in vectors.items()
        ]
        publish(writing.stage(Home(tmp_path), WIDE, "all", {}, batches).file, stored.path)

    stored = storage.Partition(Home(tmp_path), WIDE, "all")
    store_items("1", "2")
    place = stored.place("2")
    assert place.read().equals(stored.rows("2"))
    store_items("2", "1")
    with pytest.raises(MachineFault, match="was replaced"):
        place.read()

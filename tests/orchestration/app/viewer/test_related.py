import polars as pl

from orchestration.app.viewer.related import _unit_vectors
from typecase.home.storage import MANIFEST_KEY, Manifest


def test_a_shard_that_holds_two_models_vectors_gives_only_those_that_can_be_compared(tmp_path):
    rows = {"scan_id": ["gone", "here"], "crop": [1, 1], "embedding": [[1.0, 0, 0], [0.0, 2]], "model": ["a", "int8:a"]}
    pl.DataFrame(rows).write_parquet(
        path := tmp_path / "0.parquet", metadata={MANIFEST_KEY: Manifest({}, {}).to_json()}
    )
    keys, vectors = _unit_vectors(path, 1, "int8:a")
    assert (keys.rows(), vectors.tolist()) == ([("here", 1)], [[0, 1]])

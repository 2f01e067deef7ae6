"""Cached arrays are built once, and a cache that cannot be used costs only time."""

import numpy as np
import pytest

from typecase.text.array_cache import cached_arrays


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "source").write_text("one")
    return tmp_path


def fetched(folder, value):
    """Return the arrays, which hold `value` if they had to be built."""
    arrays = cached_arrays("words", 2, [folder / "source"], lambda: [np.full(3, value), np.zeros(0)])
    return [array.tolist() for array in arrays]


def test_arrays_are_built_again_only_when_a_source_changes(folder):
    assert fetched(folder, 1) == fetched(folder, 2) == [[1, 1, 1], []]
    (folder / "source").write_text("two")
    assert fetched(folder, 3) == [[3, 3, 3], []]
    assert len(list((folder / "cache/typecase/words").iterdir())) == 2


@pytest.mark.parametrize("kept", [0, 20, -1])
def test_a_file_that_is_cut_short_is_built_again(folder, kept):
    fetched(folder, 1)
    (file,) = folder.glob("cache/typecase/words/*-0.npy")
    file.write_bytes(file.read_bytes()[:kept])
    assert fetched(folder, 2) == fetched(folder, 3) == [[2, 2, 2], []]


def test_a_cache_that_cannot_be_written_is_done_without(folder):
    (folder / "cache").write_text("not a folder")
    assert [fetched(folder, value)[0] for value in (1, 2)] == [[1, 1, 1], [2, 2, 2]]

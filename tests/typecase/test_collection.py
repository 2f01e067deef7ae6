"""`typecase.open`, on a home in which nothing has run."""

from datetime import timedelta

import polars as pl
import pytest

import typecase
from typecase.home import open_home


@pytest.fixture
def empty(tmp_path):
    return open_home(tmp_path / "home", create=True)


def test_a_result_has_distinct_names_and_natural_types(empty):
    query = """select 1 as a, 2 as a, 3 as a_1, sum(n) as total, sum(n) << 70 as huge,
               timestamp '1900-01-03 06:00' - timestamp '1900-01-01' as a from range(?) each(n)"""
    rows = typecase.open(empty.path).sql(query, [5])
    assert rows.to_dicts() == [{"a": 1, "a_2": 2, "a_1": 3, "total": 10, "huge": 10 << 70, "a_3": timedelta(2.25)}]
    assert rows.schema["total"] == pl.Int64


def test_a_search_warns_of_sources_that_have_not_been_read(empty):
    empty.registry("books").mkdir(parents=True)
    (empty.registry("books") / "00000.json").write_text("[]")
    with pytest.warns(UserWarning, match="books that `typecase run` has yet to read"):
        assert typecase.open(empty.path).search("ferry").is_empty()

import polars as pl
import pytest

from orchestration.pipelines import TABLES
from typecase.graph.tables import INTEGER, TEXT, Column, InvalidRows, Table, record_lists, records, rows_of

LEAVES = Table(
    "leaves",
    "A table to validate against.",
    ("volume_id", "leaf"),
    (
        Column("volume_id", TEXT, "The volume."),
        Column("leaf", INTEGER, "The leaf."),
        Column("side", TEXT, "The side.", choices=("recto", "verso")),
        Column("label", TEXT, "Its label.", nullable=True),
        Column("text", TEXT, "From the view.", stored=False),
    ),
)
GOOD = {"label": ["i", None], "side": ["recto", "verso"], "leaf": [0, 1]}


def test_rows_take_the_declared_order_and_types():
    rows = rows_of(LEAVES, "v", GOOD)
    assert rows.schema == LEAVES.schema
    assert rows.rows() == [("v", 0, "recto", "i"), ("v", 1, "verso", None)]


def test_an_item_may_have_no_rows():
    rows = rows_of(LEAVES, "v", {name: [] for name in GOOD})
    assert (rows.height, rows.schema) == (0, LEAVES.schema)


@pytest.mark.parametrize(
    ("columns", "fault"),
    [
        ({"leaf": [0], "side": ["recto"]}, "label"),
        (GOOD | {"colour": ["red", "red"]}, "colour"),
        (GOOD | {"leaf": [0, 0.4]}, "leaves.leaf is not INTEGER"),
        (GOOD | {"leaf": pl.Series([0.0, 1.0])}, "leaves.leaf is Float64"),
        (GOOD | {"side": ["recto", None]}, "leaves.side holds a null"),
        (GOOD | {"side": ["recto", "spine"]}, "spine"),
        (GOOD | {"leaf": [1, 1]}, "same volume_id, leaf"),
        (GOOD | {"leaf": [0, 1, 2]}, "leaves: the columns differ in length"),
    ],
)
def test_a_fault_names_its_column(columns, fault):
    with pytest.raises(InvalidRows, match=fault):
        rows_of(LEAVES, "v", columns)


@pytest.mark.parametrize("lists", [[[(1, "a"), (2, "b")], [], [(3, "c")]], [[]], []])
def test_lists_of_tuples_become_records(lists):
    kind = records(start=INTEGER, word=TEXT)
    series = record_lists(kind, lists)
    assert series.dtype == kind
    assert [[tuple(record.values()) for record in row] for row in series.to_list()] == lists


def test_declarations_describe_every_column_and_trace_it_to_real_ones():
    columns = {f"{table.name}.{column.name}": column for table in TABLES for column in table.columns}
    assert all(column.description for column in columns.values())
    assert {source for column in columns.values() for source in column.made_from} <= columns.keys()

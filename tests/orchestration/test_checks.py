"""Each asset check passes on sound rows, and names the item when they are not."""

import polars as pl
import pytest

from orchestration.pipelines import step_named
from typecase.graph.steps import Scope
from typecase.home import Home
from typecase.home.settings import Settings
from typecase.home.storage import Partition
from typecase.home.views import connect


def finding(home, name, spoil=lambda rows: rows):
    """`spoil` changes the rows of the partition's last item."""
    pipeline, step = step_named(name)
    with connect(Home(home), []) as connection:
        inputs = {table.name: [Partition(Home(home), table, "00000", connection.cursor)] for table in step.inputs}
        made = Partition(Home(home), step.table, "00000", connection.cursor)
        stored, last = made.rows, list(made.items)[-1]
        made.rows = lambda key: spoil(stored(key)) if key == last else stored(key)
        (check,) = next(step for step in pipeline.steps if step.name == name).checks
        return check.judge(Scope(Home(home), "00000", Settings(), inputs), made), last


@pytest.mark.parametrize("name", ["book_lines", "book_blocks"])
@pytest.mark.parametrize("spoil", [lambda rows: rows[1:], lambda rows: pl.concat([rows, rows[-1:]])])
def test_a_lost_or_doubled_line_is_found(demo_home, name, spoil):
    assert finding(demo_home, name)[0].passed
    found, volume = finding(demo_home, name, spoil)
    assert (found.passed, found.worst) == (False, [volume])


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("newspaper_crops", lambda rows: rows.clear()),
        ("newspaper_tesseract_ocr", lambda rows: rows.with_columns(confidence=0.1)),
    ],
)
def test_a_badly_cut_or_badly_read_scan_is_named(whole_demo, name, spoil):
    sound, _ = finding(whole_demo, name)
    spoilt, scan = finding(whole_demo, name, spoil)
    assert sound.passed
    assert spoilt.figure < sound.figure
    assert spoilt.worst[0] == scan

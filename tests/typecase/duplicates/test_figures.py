import polars as pl
import pytest

from typecase.duplicates.confirming import Words
from typecase.duplicates.figures import with_same_figures
from typecase.duplicates.passages import SCHEMA


@pytest.mark.parametrize(
    ("table", "parts"),
    [("Waqgons 412 Horses 1206", [0, 1]), ("Waggons 413 Horses 1206", [0]), ("Drovers 412 Ponies 1206", [0])],
)
def test_a_table_after_a_shared_passage_is_a_copy_only_with_the_same_digits_and_labels(table, parts):
    words = {"a": Words(["The tolls", "Waggons 412 Horses 1206"]), "b": Words(["The tolls", table])}
    piece = {"item": "b", "part": 0, "start": 0, "stop": 8, "of_item": "a", "of_start": 0, "of_stop": 8}
    own = pl.DataFrame({"part": [0, 1], "start": [0, 8], "stop": [8, 28], "digits": [0, 7]})
    assert with_same_figures(pl.DataFrame([piece], SCHEMA), own, words.get)["part"].to_list() == parts

"""Mended words in a volume's blocks, with every place in the text still true."""

import polars as pl
import pytest

from ib_assets.text import rows
from ib_assets.text.tables import BLOCKS
from tests.typecase.text.test_mending import misread, story
from typecase.graph.tables import rows_of
from typecase.home.settings import Books, Settings

LINES = ["He spoke witli tlie cap-", "tain, who was very hke his bro-", "tlier, and then walked w ith", "| them home."]
CLEAN = "He spoke with the captain, who was very like his brother, and then walked with them home."


def blocks(*corrections, read_by="source", **settings):
    pages = ["\n".join(misread(story(), "h", "li", 0.03)), "\n".join(LINES)]
    lines = pl.DataFrame(
        [
            (page, line, "body", not (page and line), 0)
            for page, text in enumerate(pages)
            for line in range(text.count("\n") + 1)
        ],
        {"page": pl.Int32, "line": pl.Int32, "role": pl.String, "opens_block": pl.Boolean, "head_length": pl.Int32},
        orient="row",
    )
    model = pl.DataFrame({"language": ["eng"], "words": [["the"]], "counts": [[2]]})
    saved = pl.DataFrame(corrections, ["kind", "page", "line", "value"], orient="row").with_columns(fault=None)
    endmatter = pl.DataFrame({"matter": ["body"] * 2})
    read = pl.DataFrame({"text": pages, "read_by": read_by})
    made = rows.blocks(Settings(books=Books(**settings)), read, lines, endmatter, model, saved)
    return rows_of(BLOCKS, "story", made).row(-1, named=True)


def test_each_mending_is_recorded_where_it_lies():
    block = blocks()
    assert block["text"] == CLEAN
    mendings = [edit for edit in block["edits"] if edit["kind"] == "misreading"]
    assert [(edit["removed"], edit["added"]) for edit in mendings] == [
        ("witli", "with"),
        ("tlie", "the"),
        ("hke", "like"),
        ("brotlier", "brother"),
        ("w ith", "with"),
    ]
    assert all(CLEAN.startswith(edit["added"], edit["start"]) and 0.85 <= edit["confidence"] <= 1 for edit in mendings)


def test_lines_and_other_edits_move_with_the_text():
    block = blocks()
    assert [CLEAN[line["start"] :][:4] for line in block["lines"]] == ["He s", "tain", "ther", "them"]
    others = [(edit["kind"], CLEAN[edit["start"] :][:4]) for edit in block["edits"] if edit["kind"] != "misreading"]
    assert others == [("hyphen_removed", "tain"), ("hyphen_removed", "ther"), ("stray_mark", "them")]


def test_an_export_is_not_mended_again():
    assert "witli tlie" in blocks(read_by="export")["text"]


def test_the_setting_turns_mending_off():
    block = blocks(mend_misreadings=False)
    assert (
        block["text"] == "He spoke witli tlie captain, who was very hke his brotlier, and then walked w ith them home."
    )


@pytest.mark.parametrize(
    ("line", "word", "was"), [(1, "hke", "like"), (1, "brotlier", "brother"), (2, "brotlier", "brother")]
)
def test_a_rejected_mending_alone_is_not_made(line, word, was):
    assert blocks(("misreading", 1, line, word))["text"] == CLEAN.replace(was, word)


def test_a_typed_line_stands_as_typed():
    block = blocks(("text", 1, 0, "| He  spoke to tlie cap-"))
    assert block["text"] == CLEAN.replace("He spoke with the", "| He spoke to tlie")
    typed = {
        "start": 0,
        "kind": "typed_line",
        "removed": LINES[0],
        "added": "| He spoke to tlie cap-",
        "confidence": None,
    }
    assert block["edits"][0] == typed

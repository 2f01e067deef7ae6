"""A printed table keeps its rows and cells, and Markdown shows them."""

from collections import Counter
from html import escape
from itertools import accumulate

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ib_assets.cells.rows import cells
from ib_assets.cells.tables import CELLS
from ib_assets.export.markdown_tables import as_table
from ib_assets.export.volume import CleanVolume
from ib_assets.intake.registry import add_volumes
from ib_assets.intake.tables import PAGES
from ib_assets.pipeline import BOOKS
from orchestration.app.exporting.books import export_books
from tests.ib_assets.export.test_files import MARKUP_LIKE
from tests.ib_assets.layout.test_cleaning import prose
from tests.stepping import made_steps
from tests.typecase.formats.test_page_layouts import alto, block, place
from typecase.graph.tables import rows_of
from typecase.home import open_home
from typecase.home.settings import Limits, Settings

TOLLS = [["Cargo", "Boats", "Tons"], ["Sea coal", "412", "9870"], ["Lime", "", "3920"], ["Blue slate", "57", "1310"]]


def set_line(row, texts, lefts=(100, 500, 700), slope=0.0):
    """The words of one line and their boxes, in type that is 20 high and 10 wide."""
    return [
        (word, (x, (y := 100 + 30 * row + round(slope * x)), x + 10 * len(word), y + 20))
        for text, left in zip(texts, lefts, strict=False)
        for word, x in zip(
            text.split(), accumulate((10 * len(w) + 8 for w in text.split()), initial=left), strict=False
        )
    ]


def table_of(lines, cleaned=None):
    """The block and the cells of a page that is one table. `cleaned` has the block's lines, with their separators."""
    texts = [" ".join(word for word, _ in line) for line in lines]
    edges = [[edge for _, box in line for edge in box] for line in lines]
    pages = pl.DataFrame(
        {"page": [0], "text": ["\n".join(texts)], "word_boxes": [edges]},
        schema_overrides={"word_boxes": PAGES.schema["word_boxes"]},
    )
    cleaned = cleaned or [f"{text}\n" for text in texts]
    starts = list(accumulate(map(len, cleaned), initial=0))[:-1]
    placed = [{"page": 0, "line": line, "start": start} for line, start in enumerate(starts)]
    table = {"block": 0, "kind": "table", "first_page": 0, "text": "".join(cleaned).rstrip(), "lines": placed}
    return table, rows_of(CELLS, "a", cells(Settings(), pages, pl.DataFrame([table])))


def grid(lines, cleaned=None):
    _, found = table_of(lines, cleaned)
    rows = [[""] * (found["table_column"].max() + 1) for _ in range(found["table_row"].max() + 1)]
    for row, column, text in found.select("table_row", "table_column", "text").rows():
        rows[row][column] = text
    return rows


def markdown(table, found):
    return as_table(table, CleanVolume({}, {}, pl.DataFrame(), cells=found))


def by_rows(rows, **style):
    return [set_line(number, row, **style) for number, row in enumerate(rows)]


@pytest.mark.parametrize("slope", [0, 0.03, -0.03])
def test_an_empty_cell_keeps_its_place(slope):
    assert grid(by_rows(TOLLS, slope=slope)) == TOLLS


@pytest.mark.parametrize("slope", [0, 0.03])
def test_a_column_that_was_read_by_itself_returns_to_its_rows(slope):
    last = [set_line(number, ["", "", row[2]], slope=slope) for number, row in enumerate(TOLLS)]
    assert grid(by_rows([row[:2] for row in TOLLS], slope=slope) + last) == TOLLS


@pytest.mark.parametrize("left", [650, 690])
def test_a_speck_above_a_cell_does_not_lift_it_out_of_its_row(left):
    last = [set_line(number, ["", "", row[2]]) for number, row in enumerate(TOLLS)]
    last[3].insert(0, ("'", (left, 166, left + 4, 172)))
    rows = grid(by_rows([row[:2] for row in TOLLS]) + last)
    assert [[cell.strip("' ") for cell in row] for row in rows] == TOLLS


def test_the_columns_of_an_index_follow_one_another():
    entries = [[word, str(page)] for page, word in enumerate(["Ale", "Boats", "Coal", "Rope", "Salt", "Tolls"], 11)]
    assert grid(by_rows(entries[:3], lefts=(100, 300)) + by_rows(entries[3:], lefts=(500, 700))) == entries


def test_leaders_part_cells_and_a_speck_makes_no_column():
    rows = [["The Rope " + ". " * 16, "4"], ["The Flood " + ". " * 16, "19"], ["The Bridge", "27"]]
    lines = by_rows(rows)
    lines[2].insert(2, ("'", (350, 160, 355, 165)))
    assert [[row[0].rstrip(". '"), *row[1:]] for row in grid(lines)] == [[a.rstrip(". "), b] for a, b in rows]


def test_a_title_across_the_columns_does_not_join_them():
    title = "Tolls that were taken at the ferry in the year of the great flood"
    assert grid(by_rows([[title], *TOLLS])) == [[title, "", ""], *TOLLS]


def test_a_hebrew_table_begins_at_the_right():
    rows = [["פחם", "412"], ["סיד", "168"], ["מלח", "26"]]
    assert grid(by_rows(rows, lefts=(700, 100))) == rows


def test_cells_have_the_blocks_mended_text():
    read = [
        ["Sea coa1", "412", "9870"],
        ["L ime", "", "3920"],
        ["Blueslate", "57", "1310"],
        ["Bar-"],
        ["ley", "9", "8"],
    ]
    cleaned = ["Sea coal 412 9870\n", "Lime 3920\n", "Blue slate 57 1310\n", "Bar", "ley 9 8"]
    assert grid(by_rows(read), cleaned) == [*TOLLS[1:], ["Barley", "", ""], ["", "9", "8"]]


BOXES = st.tuples(*[st.integers(0, 400)] * 2, *[st.integers(0, 60)] * 2).map(
    lambda b: (*b[:2], b[0] + b[2], b[1] + b[3])
)
LINES = st.lists(st.tuples(st.sampled_from(["Oats", "12", "..", "—", "אב"]), BOXES), min_size=1, max_size=5)


@given(st.lists(LINES, min_size=1, max_size=8))
def test_whatever_the_boxes_no_word_is_lost_and_no_line_is_torn(lines):
    table, found = table_of(lines)
    assert Counter(" ".join(found["text"]).split()) == Counter(table["text"].split())
    spans = found.explode("spans").unnest("spans")
    assert spans.n_unique(["line", "table_row"]) == len(lines)


@given(MARKUP_LIKE)
def test_a_cell_is_never_read_as_markup(text):
    table, found = table_of(by_rows([[text, "1"], ["Oats", "2"]], lefts=(0, 2000)))
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown(table, found))
    shown = [token.children for token in tokens if token.type == "inline"][2:]
    assert tokens[0].type == "table_open"
    assert {part.type for cell in shown for part in cell} == {"text"}
    assert " ".join("".join(part.content for part in cell) for cell in shown).split() == table["text"].split()


def test_markdown_shows_only_what_the_block_still_holds():
    table, found = table_of(by_rows(TOLLS))
    cut = table | {"text": "Blue slate 57 1310", "lines": table["lines"][3:]}
    assert markdown(cut, found) == "|  |  |  |\n| --- | ---: | ---: |\n| Blue slate | 57 | 1310 |"
    assert markdown(cut | {"text": "Blue slate"}, found) == "```\nBlue slate\n```"


def test_a_table_goes_from_alto_to_markdown(tmp_path):
    def line(words):
        strings = (f'<String CONTENT="{escape(w)}" {place(b[0], b[1] + 600, b[2] - b[0])}/>' for w, b in words)
        return f"<TextLine>{''.join(strings)}</TextLine>"

    table = f'<ComposedBlock TYPE="table"><TextBlock>{"".join(map(line, by_rows(TOLLS)))}</TextBlock></ComposedBlock>'
    (tmp_path / "tolls.xml").write_text(alto(block(*f"The {prose(1)}.".split("\n")) + table))
    home = open_home(tmp_path / "home", create=True)
    add_volumes(home.registry("books"), [tmp_path / "tolls.xml"], shard_size=1, limits=Limits())
    list(made_steps(BOOKS, home, BOOKS.needed_for(CELLS.name)))
    export_books(home, tmp_path / "out", "markdown")
    (written,) = (tmp_path / "out").glob("tolls*.md")
    assert written.read_text().endswith(
        "\n\n| Cargo | Boats | Tons |\n| --- | ---: | ---: |\n| Sea coal | 412 | 9870 |\n| Lime |  | 3920 |\n"
        "| Blue slate | 57 | 1310 |\n"
    )
    stored = pl.read_parquet(home.tables / CELLS.name)
    assert stored.filter(text="Sea coal")["box"].to_list() == [[100, 730, 178, 750]]

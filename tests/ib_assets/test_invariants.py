"""What holds for any input, tried on seeded jumbles of prose, page furniture and awkward characters."""

import json
from random import Random

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ib_assets.duplicates.tables import PARAGRAPH_SIMHASHES
from ib_assets.intake.registry import add_volumes
from ib_assets.intake.tables import VOLUMES
from ib_assets.pipeline import BOOKS
from ib_assets.text.blocks import KIND_OF_ROLE
from newspaper_assets.reading_order import reading_order
from orchestration.app.demo import ferry_pages
from tests.ib_assets.export.collection import books, files, row, write_rows
from tests.orchestration.running import sql
from tests.stepping import made_steps
from typecase.home import open_home
from typecase.home.settings import Limits
from typecase.text.normalise import soft

COUNT = 3
AWKWARD = [
    *("", "", "12", "xiv", "* See", "CHAPTER I.", "har-", "-", "■ ^", "Fig. 2.", "A2", "Digitized by Google"),
    *(
        "</p><aside>",
        "a & b <c>",
        "]]> \"' \\n",
        "=1+1",
        "שלום עליכם.",
        "海。",
        "𝔊𝔯𝔬ß e\u0301",
        "a\u2028b\x85c",
        "\tso\xadft\r",
    ),
]


def jumble(seed):
    """The demo's pages, some twice or out of turn, with lines dropped and others put in."""
    chance = Random(seed)
    pages = [*ferry_pages(), "", *chance.sample(ferry_pages(), 2)][chance.randrange(4) :]
    return [
        "\n".join(chance.choice(AWKWARD) if chance.random() < 0.16 * seed else line for line in page.split("\n"))
        for page in pages
    ]


SOURCES = {f"volume{seed}": jumble(seed) for seed in range(COUNT)}


def made_home(folder, steps, shard_size, names):
    home = open_home(folder / "home", create=True)
    source = write_rows(folder / "sources/rows.jsonl", [row(name, SOURCES[name]) for name in names])
    add_volumes(home.registry("books"), [source], shard_size=shard_size, limits=Limits())
    list(made_steps(BOOKS, home, steps))
    return home


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return made_home(tmp_path_factory.mktemp("jumbles"), BOOKS.steps, COUNT, SOURCES)


def stored(home, table):
    return pl.read_parquet(home.tables / table.name / "*.parquet").sort(table.key)


def test_every_source_line_has_a_role_and_is_in_one_block_or_has_a_reason(home):
    lines = sql(home.path, "select volume_id, page, text, line, role, reason from book_lines order by 1, 2, line")
    assert [each[:3] for each in lines] == [
        (name, number, line)
        for name, pages in SOURCES.items()
        for number, page in enumerate(pages)
        for line in soft(page).split("\n")
        if line
    ]
    placed = sql(home.path, "select volume_id, own.page, own.line from book_blocks, unnest(lines) each(own)")
    assert sorted(placed) == [(name, page, line) for name, page, _, line, role, _ in lines if role in KIND_OF_ROLE]
    assert {bool(reason) for *_, role, reason in lines if role not in KIND_OF_ROLE} == {True}


def test_cleaning_is_the_same_in_other_shards_and_another_order(home, tmp_path):
    """Workers are held by test_cleaning_in_two_workers_gives_the_same_rows_and_never_loads_torch."""
    steps = BOOKS.needed_for(PARAGRAPH_SIMHASHES.name)
    other = made_home(tmp_path, steps, 2, reversed(SOURCES))
    assert len(BOOKS.shards(other)) == 2
    compared = (step.table for step in steps if step.table is not VOLUMES)  # That holds the source's path.
    assert [table.name for table in compared if not stored(home, table).equals(stored(other, table))] == []


def test_exports_read_back_equal(home, tmp_path):
    paragraphs = sql(home.path, "select volume_id, text from book_paragraphs order by volume_id, paragraph")
    assert {name for name, _ in paragraphs} == set(SOURCES)
    dataset = books(home.path, tmp_path / "dataset")
    assert [(name, each.text) for name in SOURCES for each in dataset[name].paragraphs] == paragraphs
    rows = files(home.path, tmp_path / "jsonl", "jsonl")
    assert [(name, json.loads(line)["text"]) for name in SOURCES for line in rows[name].splitlines()] == paragraphs
    blocks = "select volume_id, list(text order by kind = 'footnote', block) from book_blocks group by 1"
    whole = {name: "\n\n".join(texts) + "\n" for name, texts in sql(home.path, blocks)}
    assert files(home.path, tmp_path / "text", "text") == whole


# On a coarse grid, so that edges tie, and boxes overlap or lie within others.
GRIDDED = st.builds(
    lambda x, y, width, height: (x, y, x + width, y + height),
    st.sampled_from([0, 50, 200, 500, 1000]),
    st.sampled_from([0, 10, 20, 300, 600, 1200]),
    st.sampled_from([50, 100, 200, 480, 980]),
    st.sampled_from([10, 20, 40, 300, 600]),
)


@given(st.lists(GRIDDED, max_size=14, unique=True), st.randoms(), st.sampled_from([1500, 3000]), st.booleans())
def test_reading_order_is_a_permutation_that_ignores_the_order_given(boxes, chance, height, right_to_left):
    def read(given):
        return [given[i] for i in reading_order(given, 2000, height, right_to_left=right_to_left)]

    assert sorted(read(boxes)) == sorted(boxes)
    assert read(chance.sample(boxes, len(boxes))) == read(boxes)

"""What the README shows is what the demo makes, and the code in CONTRIBUTING.md works."""

import re
from pathlib import Path

import polars as pl

from tests.orchestration.running import sql
from typecase.formats.records import Page
from typecase.settings import Settings

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def names_in(code):
    exec(code, names := {})
    return names


def test_the_page_before_and_after_is_the_demos(demo_home):
    before, after = blocks("README.md", "text")
    lines = sql(demo_home, "select role, text from book_lines order by volume_id, page, line")
    assert before in "".join(f"{role:14}{text}\n" for role, text in lines)
    (book,) = demo_home.glob("exports/markdown/ferry*.md")
    assert " ".join(after.split()) in book.read_text(encoding="utf-8")


def test_the_example_of_a_format_reads_its_file():
    read = names_in(blocks("CONTRIBUTING.md", "python")[0])["read_leaves"]
    leaf = b'<leaf number="iv"><para><row>One</row><row>two</row></para><para><row>Three</row></para></leaf>'
    assert read(b"<leaves>" + leaf + b"<leaf/></leaves>").pages == [Page("One\ntwo\n\nThree", label="iv"), Page("")]


def test_the_example_of_an_asset_makes_its_rows(demo_home):
    names = names_in(blocks("CONTRIBUTING.md", "python")[1])
    blocks_and_paragraphs = [
        pl.read_parquet(demo_home / "tables" / table.name / "00000.parquet").filter(volume_id="turmuhr")
        for table in names["LENGTHS_STEP"].inputs[1:]
    ]
    made = pl.DataFrame(names["lengths"](Settings(), *blocks_and_paragraphs))
    assert ["volume_id", *made.columns] == names["LENGTHS"].schema.names()
    counted = r"select paragraph, len(regexp_extract_all(text, '\S+')) from book_paragraphs"
    assert made.rows() == sql(demo_home, f"{counted} where volume_id = 'turmuhr' order by 1") != []

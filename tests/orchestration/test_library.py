"""`typecase.open`, on the home that the demo makes."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from PIL import Image

import typecase
from tests.orchestration.running import sql
from typecase.errors import BadInput, BadSetting

NOTEBOOK = Path(__file__).parents[2] / "examples/name-over-time.ipynb"


@pytest.fixture(scope="module")
def opened(whole_demo):
    return typecase.open(whole_demo)


def test_a_query_and_a_table_give_the_rows_of_the_command(opened, whole_demo):
    query = "select volume_id, paragraph, text from book_paragraphs order by all"
    assert opened.sql(query).rows() == sql(whole_demo, query) != []
    lazy = opened.table("book_paragraphs").select("volume_id", "paragraph", "text")
    assert lazy.sort(pl.all()).collect().equals(opened.sql(query))
    assert lazy.filter(volume_id="turmuhr").head(2).collect()["volume_id"].to_list() == ["turmuhr"] * 2
    assert lazy.join(lazy, ["volume_id", "paragraph"]).select(pl.len()).collect().item() == opened.sql(query).height
    assert opened.sql("select title from book_volumes where volume_id = ?", ["turmuhr"]).item() == "Die Turmuhr"


@pytest.mark.parametrize(
    "join",
    ["newspaper_scans join newspaper_issues using (issue_id)", "book_lines join book_pages using (volume_id, page)"],
)
def test_a_join_may_repeat_a_name(opened, join):
    assert opened.sql(f"from {join}").height == opened.sql(f"select count(*) from {join}").item() > 0


def test_every_table_can_be_collected(opened):
    for name in opened.sql("show tables")["name"]:
        assert opened.table(name).collect().height == opened.sql(f"select count(*) from {name}").item(), name


def test_search_gives_each_occurrence_in_its_context(opened):
    hits = opened.search("ferry", collection="books", width=20)
    counted = r"select sum(len(regexp_extract_all(lower(text), '\bferry\b')))::int from book_blocks"
    assert hits.height == opened.sql(counted).item()
    assert hits.columns[:3] == ["left", "match", "right"]
    blocks = {(row[0], row[1]): row[2] for row in opened.sql("select volume_id, block, text from book_blocks").rows()}
    for hit in hits.to_dicts():
        assert hit["match"].lower() == "ferry"
        assert hit["left"] + hit["match"] + hit["right"] in blocks[hit["item"], hit["block"]].replace("\n", " ")
        assert f"Volume {hit['item']}, scan {hit['page'] + 1}," in hit["citation"]
    assert set(opened.search("Wend")["collection"]) == {"books", "newspapers"}
    assert opened.search("zeppelin").schema == hits.schema


def test_a_crop_and_an_article_are_cut_from_the_scan(opened):
    query = "select scan_id, article, crops, source from newspaper_articles join newspaper_scans using (scan_id)"
    scan, article, crops, source = opened.sql(f"{query} where len(crops) > 1 order by all").row(0)
    boxes = opened.sql(
        "select x0, y0, x1, y1 from newspaper_crops where scan_id = ? and crop in ? order by crop", [scan, crops]
    )
    page = Image.open(source).convert("L")
    assert opened.image(scan).size == page.size
    cut = np.asarray(opened.image(scan, crop=min(crops)), int)
    assert np.abs(cut - np.asarray(page.crop(boxes.row(0)))).mean() < 1
    size = boxes["x1"].max() - boxes["x0"].min(), boxes["y1"].max() - boxes["y0"].min()
    assert opened.image(scan, article=article).size == size
    with pytest.raises(BadSetting, match="has no article 999"):
        opened.image(scan, article=999)


def test_mistakes_are_named(opened, tmp_path):
    for call, message in [
        (lambda: typecase.open(tmp_path), "is not a Typecase home. Give `typecase.open`"),
        (lambda: opened.table("books"), "There is no table 'books'"),
        (lambda: opened.sql("from nowhere"), "The query failed"),
        (lambda: opened.search("ferry", collection="maps"), "'books' or 'newspapers'"),
        (lambda: opened.image("turmuhr"), "No newspaper scan has the id"),
    ]:
        with pytest.raises(BadSetting, match=message):
            call()
    assert not any(tmp_path.iterdir())


def test_a_scan_that_has_changed_since_it_was_cut_gives_no_crop(whole_demo, tmp_path):
    home = shutil.copytree(whole_demo, tmp_path / "home")
    registry = home / "sources/newspapers/00000.json"
    registry.write_text(registry.read_text().replace(str(whole_demo), str(home)))
    first, second, _ = sorted(home.glob("sample/newspaper/**/*.jpg"))
    opened = typecase.open(home)
    scan = opened.sql(
        "select scan_id from newspaper_scans where ends_with(source, ?)", [str(second.relative_to(home))]
    ).item()
    assert opened.image(scan, crop=0).width
    shutil.copy(first, second)
    with pytest.raises(BadInput, match="has changed"):
        opened.image(scan, crop=0)
    with pytest.raises(BadInput, match="moved that, `typecase run`"):
        typecase.open(home.rename(tmp_path / "moved")).image(scan)


def test_the_notebook_plots_a_name_without_dagster_and_writes_nothing(whole_demo, tmp_path):
    home = shutil.copytree(whole_demo, tmp_path / "home")
    before = {path: path.stat().st_mtime_ns for path in home.rglob("*")}
    cells = [
        "".join(cell["source"]) for cell in json.loads(NOTEBOOK.read_bytes())["cells"] if cell["cell_type"] == "code"
    ]
    checks = [
        "import sys; assert 'dagster' not in sys.modules",
        "assert picture.width and by_year['hits'].sum() == hits['year'].count() > 0",
        "assert [bar.get_height() for bar in axes.patches] == by_year['rate'].to_list()",
    ]
    variables = os.environ | {"TYPECASE_HOME": str(home), "MPLBACKEND": "agg"}
    subprocess.run([sys.executable, "-c", "\n".join(cells + checks)], env=variables, cwd=tmp_path, check=True)
    assert {path: path.stat().st_mtime_ns for path in home.rglob("*")} == before

"""A home that an earlier release wrote opens whole.

`format-1.tar.xz` is the demo's home as release 0.1.0 left it, without its sources or Dagster's history, after two
corrections, a catalogue of rights, a changed setting, a withdrawal and an export.
"""

import json
import tarfile
from pathlib import Path

import polars as pl
import pytest

from orchestration.app.viewer.app import create_app
from tests.orchestration.running import sql, typecase
from typecase.home import FORMAT_VERSION, Home

FERRY = "ferry-at-wend-fe38293a"
KEPT = (
    "select volume_id, title, rights from book_volumes order by 1",
    "select volume_id, page, text from book_pages order by 1, 2",
    "select volume_id, page, line, value, fault from book_corrections",
    "select scan_id, crop, text from newspaper_text order by 1, 2",
    "select scan_id, crops, value, fault from newspaper_corrections",
)


@pytest.fixture
def earlier(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "homes/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "home"


def test_every_row_is_shown_before_any_run(earlier):
    for folder in (earlier / "tables").iterdir():
        assert sql(earlier, f"select count(*) from {folder.name}") == [(pl.read_parquet(folder / "*.parquet").height,)]
    assert "offprint-4af370a9" in typecase("withdraw", "--list", "--home", earlier).out
    client = create_app(Home(earlier)).test_client()
    assert "corrected by hand" in client.get(f"/book?id={FERRY}&page=4").text
    assert "impress his cus-</textarea>" in client.get(f"/book?id={FERRY}&page=5&edit=1").text
    assert "Barley rose." in client.get("/search?q=barley").text.replace("<mark>", "").replace("</mark>", "")
    assert json.loads(Home(earlier).marker.read_text()) == {"format": 1}


def test_a_run_keeps_ids_text_corrections_rights_and_settings(earlier, warm_workers):
    before = [sql(earlier, query) for query in KEPT]
    assert all(before)
    crops = "select distinct scan_id, unnest(crops) from newspaper_articles order by all"
    in_articles, reading = sql(earlier, crops), earlier / "tables/newspaper_tesseract_ocr/00000.parquet"
    read = reading.read_bytes()
    typecase("run", "--home", earlier)
    # The scans' files are gone, so their stories come from what was stored.
    assert (sql(earlier, crops), reading.read_bytes()) == (in_articles, read)
    assert sql(earlier, "select count(*) from newspaper_stories where text like '%Barley rose.%'") == [(1,)]
    assert not sql(earlier, "from rejects where starts_with(asset, 'newspaper')")
    assert [sql(earlier, query) for query in KEPT] == before
    assert sql(earlier, f"select role from book_lines where (volume_id, page, line) = ('{FERRY}', 4, 3)") == [
        ("debris",)
    ]
    assert sql(earlier, "select count(distinct volume_id) from book_paragraphs where method like 'c99%'") == [(2,)]
    assert json.loads(Home(earlier).marker.read_text()) == {"format": FORMAT_VERSION}


def test_a_withdrawal_reaches_the_earlier_releases_dataset(earlier, warm_workers):
    files = earlier / "exports/dataset/data/*.parquet"
    before = pl.read_parquet(files)
    typecase("withdraw", "turmuhr", "--home", earlier)
    assert pl.read_parquet(files).equals(before.filter(barcode_src=FERRY))
    assert "\n1 volume of OCR text" in (earlier / "exports/dataset/README.md").read_text()

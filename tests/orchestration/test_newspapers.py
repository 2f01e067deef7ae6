"""The newspapers graph and scanned books, through the command line."""

import os
import shutil
import signal
from pathlib import Path

import polars as pl
import pytest
from PIL import Image, ImageDraw, ImageFont

from orchestration.execution import checkpoints
from tests.newspaper_assets.deliveries import alto, mets, saved, zipped
from tests.orchestration.running import computed_by, sql, start, typecase, wait_until

READING = ("crops", "tesseract_ocr", "lines", "neural_ocr", "text", "reading_order")
JOINING = ("listed_articles", "story_parts", "articles")
TYPES = ("text_types", "image_types", "crop_types")
UNTIL = ("--until", "newspaper_articles")


def printed(village):
    page = Image.new("L", (900, 500), 255)
    lines = (
        f"The ferry at {village} was stopped by the flood",
        "on Monday, and the carrier had to wait with his",
        "horses on the northern bank until the water fell.",
        "No lives were lost, and the boat is now mended.",
    )
    ImageDraw.Draw(page).multiline_text((60, 120), "\n".join(lines), 0, ImageFont.load_default(32), spacing=14)
    return page


def write_scan(path, village):
    path.parent.mkdir(parents=True, exist_ok=True)
    printed(village).save(path)
    return path


def villages(home):
    query = """select regexp_extract(string_agg(text, ' '), 'at (\\w+) was', 1) from newspaper_articles
               join newspaper_scans using (scan_id) group by scan_id, date, page order by date, page"""
    return [village for (village,) in sql(home, query)]


def test_a_scan_is_read_again_only_when_its_pixels_or_language_change(tmp_path, warm_workers):
    home, folder = tmp_path / "home", tmp_path / "scans"
    write_scan(folder / "18710506/1.png", "Wend")
    typecase("newspapers", folder, "--language", "en", *UNTIL, "--home", home)

    write_scan(folder / "18710513/1.png", "Thorpe")
    computed = computed_by(home, "newspapers", folder, "--language", "en", *UNTIL)
    steps = ("issues", "scans", "corrections", *READING, *TYPES, *JOINING)
    assert computed == {f"newspaper_{name}": 1 for name in steps}

    moved = shutil.copytree(folder, tmp_path / "moved", copy_function=shutil.copy)
    shutil.rmtree(folder)
    assert "Sources that are gone" in typecase("status", "--home", home).out
    assert computed_by(home, "run", *UNTIL) == {}
    typecase("export", "newspapers", moved / "out", "--format", "text", "--home", home)
    assert len(list(moved.glob("out/*.txt"))) == 2

    (catalogue := tmp_path / "titles.csv").write_text("folder,title\nmoved,The Courier\n")
    assert computed_by(home, "newspapers", moved, "--metadata", catalogue, *UNTIL) == {
        "newspaper_issues": 2,
        "newspaper_scans": 2,
        # These read the issue's and the scans' rows, and no pixels.
        "newspaper_story_parts": 2,
    }
    assert sql(home, "select distinct title from newspaper_issues") == [("The Courier",)]

    write_scan(moved / "18710506/1.png", "Barton")
    assert computed_by(home, "run", *UNTIL)["newspaper_tesseract_ocr"] == 1
    assert villages(home) == ["Barton", "Thorpe"]


def test_bad_pages_are_rejects_and_the_rest_of_the_issue_goes_on(tmp_path, warm_workers):
    home, folder = tmp_path / "home", write_scan(tmp_path / "issue/1.png", "Wend").parent
    (folder / "mets.xml").write_text(mets(["1.png"], ["2.png"], ["3.png"], ["4.png", "4.xml"]))
    (folder / "2.png").write_bytes((folder / "1.png").read_bytes()[:999])
    (folder / "4.xml").write_text(alto())
    said = typecase("newspapers", folder, "--language", "en", *UNTIL, "--home", home, status=3)
    assert "3 items rejected" in said.out
    assert "fails the check few_rejects. Rejected: 3 of 4." in said.err
    assert sql(home, "select parse_filename(source), asset from rejects order by item") == [
        (name, "newspaper_scans") for name in ("2.png", "mets.xml", "4.xml")
    ]
    assert villages(home) == ["Wend"]

    write_scan(folder / "2.png", "Thorpe")
    typecase("run", "--set", "newspapers.delivered_ocr=true", *UNTIL, "--home", home, status=3)
    assert villages(home) == ["Wend", "Thorpe", ""]
    assert sql(home, "select text from newspaper_text where engine = 'delivered'") == [("Ferry",)]


def test_a_killed_shard_keeps_the_scans_that_it_had_finished(tmp_path, warm_workers):
    home, log = tmp_path / "home", tmp_path / "log"
    scans = [write_scan(tmp_path / f"scans/{number}.png", f"No. {number}") for number in range(10)]
    until = ("--until", "newspaper_tesseract_ocr", "--home", home)
    process = start("newspapers", scans[0].parent, "--language", "en", "--workers", 1, *until, log=log)
    table = home / "tables/newspaper_tesseract_ocr"
    wait_until(lambda: any(table.glob(".*/*.item")), process)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    assert not any(table.glob("*.parquet"))

    # A saved reading is marked, so reading its scan again would show.
    saved = checkpoints.restore(file := next(table.glob(".*/*.item")))
    checkpoints.save(file, saved.rows.with_columns(text=pl.lit("The ferry, as it was saved")))
    typecase("run", *until)
    assert sql(home, "select count(distinct scan_id) from newspaper_tesseract_ocr where text like '%saved'") == [(1,)]
    assert sql(home, "select count(distinct scan_id) from newspaper_tesseract_ocr where text like '%ferry%'") == [(10,)]
    assert not any(table.glob(".*/*.item"))


@pytest.mark.skipif(not Path("/proc").exists(), reason="Workers are found through /proc")
def test_a_worker_that_crashes_inside_tesseract_costs_no_scan(tmp_path):
    home, log = tmp_path / "home", tmp_path / "log"
    scans = [write_scan(tmp_path / f"scans/{number}.png", f"No. {number}") for number in range(6)]
    until = ("--until", "newspaper_tesseract_ocr", "--home", home)
    process = start("newspapers", scans[0].parent, "--language", "en", "--workers", 1, *until, log=log)
    wait_until(lambda: any(home.glob("tables/newspaper_tesseract_ocr/.*/*.item")), process, pause=0.01)
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    (worker,) = (child for child in children if "tesserocr" in Path(f"/proc/{child}/maps").read_text())
    os.kill(int(worker), signal.SIGSEGV)
    assert process.wait() == 0, log.read_text()
    read = "select count(*), count(distinct scan_id) from newspaper_tesseract_ocr where text like '%ferry%'"
    assert sql(home, read) == [(6, 6)]


@pytest.mark.parametrize(("style", "ending"), [("jsonl", ".jsonl"), ("alto", ".xml")])
def test_an_export_writes_a_file_for_each_scan(whole_demo, tmp_path, style, ending):
    home = shutil.copytree(whole_demo, tmp_path / "home")
    assert "Wrote 3 scans" in typecase("export", "newspapers", tmp_path / "out", "--format", style, "--home", home).out
    expected = {f"{scan_id}{ending}" for (scan_id,) in sql(home, "select scan_id from newspaper_scans")}
    assert {path.name for path in (tmp_path / "out").iterdir()} == expected | (
        {"README.md"} if style == "jsonl" else set()
    )


def test_scanned_books_are_read_and_each_page_only_once(tmp_path, warm_workers):
    home, folder = tmp_path / "home", tmp_path / "books"
    write_scan(folder / "loose/10.png", "Thorpe")
    write_scan(folder / "loose/2.png", "Wend")
    (folder / "loose/3.png").write_bytes(b"torn")
    printed("Barton").save(folder / "bound.pdf", save_all=True, append_images=[printed("Melton")], resolution=200)
    (folder / "packed.zip").write_bytes(zipped({"1.tif": saved(printed("Sutton"), "TIFF")}))
    write_scan(folder / "typed_images/1.png", "Spare")
    (folder / "typed.txt").write_text("The ferry at Norton was stopped.")
    typecase("books", folder, "--language", "en", "--until", "book_volumes", "--home", home)
    readings = {path: path.stat().st_mtime_ns for path in home.glob("ocr/*/*.json")}
    assert len(readings) == 5

    typecase("run", "--until", "book_pages", "--home", home)
    assert {path: path.stat().st_mtime_ns for path in home.glob("ocr/*/*.json")} == readings
    query = """select parse_filename(source), list(regexp_extract(text, 'at (\\w+) was', 1) order by page), ocr_engine,
                      len(warnings)
               from book_volumes join book_pages using (volume_id) group by all order by 1"""
    assert sql(home, query) == [
        ("bound.pdf", ["Barton", "Melton"], "Tesseract", 0),
        ("loose", ["Wend", "", "Thorpe"], "Tesseract", 1),
        ("packed.zip", ["Sutton"], "Tesseract", 0),
        ("typed.txt", ["Norton"], None, 0),
    ]

import gzip
import json
import shutil
import zipfile
from pathlib import Path

import polars as pl
import pytest

from ib_assets.export.amending import BooksAmendment
from ib_assets.intake.entry import load_shard
from ib_assets.intake.registry import add_volumes
from newspaper_assets.intake.records import load_scans
from newspaper_assets.intake.registry import add_issues
from orchestration.app.demo import ferry_pages
from orchestration.app.withdrawal import registries
from orchestration.app.withdrawal.exports import mark_outdated, update_exports
from orchestration.app.withdrawal.traces import remove_orphaned_partitions, remove_working_files
from orchestration.execution import checkpoints
from orchestration.execution.assembly import Pieces
from tests.newspaper_assets import stated_home
from tests.newspaper_assets.stated_home import FIRST, FRONT, LATE, REPRINT, SECOND
from tests.orchestration.running import file_stamps, rewritten, sql, typecase, write_book
from typecase.errors import BadSetting
from typecase.home import Home, open_home
from typecase.home.files import unfinished_name
from typecase.home.relocation import follow_home
from typecase.home.settings import Limits
from typecase.home.shards import all_records
from typecase.home.storage import ItemRecord, digest_of
from typecase.home.withdrawals import load_withdrawals
from typecase.reader import Book
from typecase.search.bloom import BLOCK_BYTES, may_hold
from typecase.search.summaries import word_probe


def holding(folder, *words):
    """The files that hold any of the words, in their bytes or, for Parquet, in their rows."""
    found = set()
    for file in filter(Path.is_file, folder.rglob("*")):
        content = file.read_bytes()
        if file.suffix == ".parquet":
            content += str(pl.read_parquet(file).rows()).encode()
        if any(word.encode() in content for word in words):
            found.add(str(file.relative_to(folder)))
    return found


def confirming(home, word):
    """The shards whose summaries for search would confirm a guess at the word, trusted or not."""
    found, probe = [], word_probe(word, is_prefix=False)
    for file in home.glob(".summaries/search/books/*"):
        bits = file.read_bytes().partition(b"\n")[2]
        found += [file.name] * may_hold(lambda at, bits=bits: bits[at : at + BLOCK_BYTES], len(bits), probe)
    return found


def books_in(dataset):
    return [Book(row) for row in pl.read_parquet(dataset / "data/*.parquet").to_dicts()]


def take_out(home, *names):
    """As far as the registry, as a command that was killed there would leave it."""
    registries.record_withdrawals(home, list(map(str, names)))
    registries.deregister_withdrawn(home)


def add_books(home, *paths):
    return add_volumes(home.registry("books"), paths, shard_size=2, limits=Limits())


def add_newspapers(home, *paths):
    return add_issues(home.registry("newspapers"), paths, shard_size=11, limits=Limits())


def write_rows(path, *barcodes):
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        "".join(json.dumps({"barcode_src": name, "text_by_page_src": ["Same."]}) + "\n" for name in barcodes)
    )
    return path


@pytest.fixture
def bare(tmp_path):
    return open_home(tmp_path / "home", create=True)


def test_a_kept_copy_leaves_every_table_and_export_of_a_moved_home(tmp_path, warm_workers):
    first, out = tmp_path / "first", tmp_path / "out"
    open_home(first, create=True).settings_file.write_text("books.shard_size = 1\n")
    (downloads := first / "downloads").mkdir()
    chapter = "\f".join(ferry_pages()[-3:])
    (downloads / "best.txt").write_text(chapter.replace("The ", "The quagga and the ", 4))
    (downloads / "other.txt").write_text(chapter.replace(" the ", " tlie ", 12).replace(" and ", " aud ", 3))
    typecase("books", downloads, "--home", first)
    ((kept, copy),) = sql(first, "select distinct of_volume_id, volume_id from book_duplicates")
    assert kept.startswith("best")
    for style in ("institutional", "jsonl"):
        typecase("export", "books", out / style, "--format", style, "--language", "en", "--home", first)
    for folder in (first / "exports" / "text", out / "away"):
        typecase("export", "books", folder, "--format", "text", "--home", first)
    typecase("report", "books", "--home", first)
    (notes := out / "jsonl" / "notes.txt").write_text("mine")
    away, home = (out / "away").rename(tmp_path / "away"), first.rename(tmp_path / "moved")
    assert "tables/book_language_models/all.parquet" in holding(home, "quagga")
    assert any(name.startswith("dagster/") for name in holding(home, kept))
    assert f"jsonl/{copy}.jsonl" in holding(out, kept)
    assert any(each.is_duplicate for book in books_in(out / "institutional") for each in book.paragraphs)
    assert confirming(home, "quagga") == ["00000"]

    said = typecase("withdraw", home / "downloads" / "best.txt", "--home", home)

    assert f"Withdrew 1 volume: {kept}." in said.out
    assert holding(home, kept, "uagga") == {"sources/books/withdrawn.json", "downloads/best.txt"}
    assert not confirming(home, "quagga")
    assert not holding(out, kept, "uagga")
    assert sql(home, "select volume_id, source from book_volumes") == [(copy, f"{home}/downloads/other.txt")]
    assert sql(home, "select count(*) from book_duplicates") == [(0,)]
    (left,) = books_in(out / "institutional")
    assert (left.barcode, len(left.paragraphs.filter(deduplicated=True))) == (copy, left.paragraph_count)
    assert "of which 0 are marked" in (out / "institutional/README.md").read_text()
    assert "--language eng" in (out / "institutional/README.md").read_text()
    assert [file.name for file in (home / "exports/text").iterdir()] == [f"{copy}.txt"]
    assert notes.read_text() == "mine"
    assert f"Not reached: {out / 'away'}" in said.err
    assert f"Not reached: {out / 'away'}" in typecase("withdraw", "--list", "--home", home).out

    refused = typecase("export", "books", away, "--format", "text", "--home", home, status=2)
    assert "no record of writing it" in refused.err
    away.rename(out / "away")
    typecase("export", "books", out / "away", "--format", "markdown", "--home", home)
    assert not holding(out, kept, "uagga")

    again = typecase("books", home / "downloads", "--home", home)
    assert "as withdrawn" in again.err
    assert "Nothing was stale" in again.out


def test_a_stopped_withdrawal_of_everything_is_finished_by_repeating_it(home):
    take_out(Home(home), *(name for (name,) in sql(home, "select volume_id from book_volumes")))
    typecase("report", "books", "--home", home)
    assert "unfinished" in typecase("export", "books", home / "exports" / "late", "--home", home, status=2).err
    assert "(unfinished)" in typecase("withdraw", "--list", "--home", home).out

    assert "Already withdrawn" in typecase("withdraw", "turmuhr", "--home", home).out

    assert not [
        name for name in holding(home, "turmuhr", "Turmuhr", "Wend") if not name.startswith(("sample", "sources"))
    ]
    assert not [*home.glob("exports/markdown/*"), *home.glob("exports/dataset/data/*")]
    assert "0 volumes of OCR text" in (home / "exports/dataset/README.md").read_text()
    assert "unfinished" not in typecase("withdraw", "--list", "--home", home).out


def test_a_reject_is_withdrawn_and_put_back_and_no_new_asset_is_begun(tmp_path, warm_workers):
    home, rows = tmp_path / "home", write_rows(tmp_path / "in" / "rows.jsonl", "one")
    (broken := rows.with_name("broken.zip")).write_bytes(b"PK\x03\x04 cut short")
    typecase("books", rows.parent, "--until", "book_volumes", "--home", home, status=3)
    broken.unlink()
    before = file_stamps(home)
    for names in (["one", "nobody"], [""], ["--undo", "one"], ["--list", "one"], []):
        typecase("withdraw", *names, "--home", home, status=2)
    assert not rewritten(home, before)
    assert not load_withdrawals(home / "sources/books")

    registries.record_withdrawals(Home(home), [str(broken), "one"])
    assert "holds 0 volumes" in typecase("run", "--until", "book_volumes", "--home", home).out
    assert sql(home, "select item from rejects union select volume_id from book_volumes") == []
    assert holding(home, "broken") == {"sources/books/withdrawn.json"}

    typecase("withdraw", "--undo", rows, "--home", home)
    assert sql(home, "select volume_id from book_volumes") == [("one",)]
    assert file_stamps(home).keys() == before.keys()


def test_a_first_printing_leaves_the_newspapers_and_their_exports(tmp_path, tmp_path_factory, warm_workers):
    home = shutil.copytree(stated_home.shared_home(tmp_path_factory.getbasetemp()), tmp_path / "home")
    out = tmp_path / "out"
    typecase("export", "newspapers", scans := tmp_path / "scans", "--home", home)
    rows_before = pl.read_parquet(scans / "*.parquet")
    for style in ("articles", "text", "alto"):
        typecase("export", "newspapers", out, "--format", style, "--home", home)
    typecase("report", "newspapers", "--home", home)
    assert sql(home, f"select count(*) from newspaper_reprints where scan_id = '{FRONT}'") == [(1,)]
    before = file_stamps(home)
    for record in home.glob("sources/newspapers/0*.json"):  # The scans' disk is away.
        record.write_text(record.read_text().replace("/sources/", "/away/"))

    typecase("withdraw", FRONT, LATE, "--home", home)

    gone = (FRONT, LATE, "Lincoln")
    assert holding(home, *gone) == {"sources/newspapers/withdrawn.json"}
    assert not holding(out, *gone)
    assert not holding(scans, *gone)
    remaining = rows_before.filter(pl.col("scan_id_gen") != FRONT, pl.col("issue_id_src") != LATE)
    assert pl.read_parquet(scans / "*.parquet").equals(remaining)
    assert sum(json.loads(file.read_text())["row_count"] for file in scans.glob("*.json")) == remaining.height
    assert f"\n{remaining.height} scans of" in (scans / "README.md").read_text()
    assert f"| Articles | {pl.read_parquet(out / 'data/*.parquet').height}," in (out / "README.md").read_text()
    assert len(list(out.glob("*.txt"))) == len(list(out.glob("*.xml"))) == 12
    assert REPRINT in pl.read_parquet(out / "data/*.parquet")["scan_id"]
    assert sql(home, f"select min(page), count(*) from newspaper_scans where issue_id = '{FIRST}'") == [(1, 10)]
    assert before.keys() - rewritten(home, before) <= {"newspaper_listed_articles/00000"}  # No METS, so no rows.


def test_a_withdrawn_volume_stays_out_in_every_guise(bare, tmp_path):
    book, twin = write_book(tmp_path / "in/book.txt", "Wend"), write_book(tmp_path / "in/twin.txt", "Wend")
    rows, closed = write_rows(tmp_path / "in/rows.jsonl", "a", "b"), write_rows(tmp_path / "in/closed.jsonl", "c")
    (broken := tmp_path / "in/broken.zip").write_bytes(b"PK\x03\x04 cut short")
    add_books(bare, book.parent)
    take_out(bare, book, "a", closed, broken)
    staying = set(all_records(bare.registry("books")))
    assert {name.split("-")[0] for name in staying} == {"twin", "b"}

    shutil.copy(book, tmp_path / "in/copy.txt")
    write_book(book, "Edited")
    write_rows(rows, "a", "b", "new")
    write_rows(closed, "c", "d")
    with zipfile.ZipFile(broken, "w") as mended:
        mended.writestr("book.txt", "Mended at last.")
    added = add_books(bare, twin.parent)

    assert set(all_records(bare.registry("books"))) == set(added.volume_ids) == {*staying, "new"}
    assert added.new == 1
    assert any("as withdrawn" in note for note in added.notes)


def test_withdrawn_pages_stay_out_and_come_back_in_their_places(tmp_path):
    home, sources = stated_home.new_home(tmp_path), tmp_path / "sources"
    registry = home.registry("newspapers")
    whole = all_records(registry)
    take_out(home, f"{FIRST}_0002", sources / SECOND, sources / "undated" / "cutting.png")
    left = all_records(registry)
    assert list(left) == [FIRST, LATE]

    added = add_newspapers(home, sources)
    assert all_records(registry) == left
    assert (added.new, len(added.scan_ids)) == (0, 11)
    assert f"{FIRST}_0002" in added.notes[-1]
    add_newspapers(home, shutil.copytree(sources, tmp_path / "copy"))
    assert all_records(registry) == left

    with pytest.raises(BadSetting, match="nothing was withdrawn"):
        registries.put_back(home, [LATE])
    registries.put_back(home, [FIRST, SECOND, str(sources / "undated")])
    assert all_records(registry) == whole
    assert not load_withdrawals(registry)


def test_only_its_own_readings_and_checkpoints_go(bare, tmp_path):
    add_books(bare, write_rows(tmp_path / "rows.jsonl", "gone", "stays"))
    partition = bare.tables / "book_bpb" / "00000.parquet"
    for name in ("gone", "stays"):
        checkpoints.save(checkpoints.checkpoint_path(partition, name, ""), pl.DataFrame({"volume_id": [name]}))
        (bare.page_readings / digest_of(name)).mkdir(parents=True)
    partition.with_name(".spool.unfinished").write_text("gone")
    take_out(bare, "gone")

    bare.spill.mkdir()
    (bare.spill / "left by a killed run").write_text("gone")
    remove_working_files(bare, registries.PIPELINES[0], load_withdrawals(bare.registry("books")))
    assert not bare.spill.exists()

    assert list(filter(Path.is_file, bare.tables.rglob("*"))) == [checkpoints.checkpoint_path(partition, "stays", "")]
    assert [folder.name for folder in bare.page_readings.iterdir()] == [digest_of("stays")]


def test_what_was_made_ahead_goes_and_so_does_what_an_uninstalled_plugin_left_unfinished(bare, tmp_path):
    add_books(bare, write_rows(tmp_path / "rows.jsonl", "stays", "gone"))
    rows = pl.DataFrame({"volume_id": ["stays", "gone"]})
    ahead = checkpoints.ahead_path(bare.tables / "book_bpb" / "00000.parquet")
    Pieces(ahead.parent).leave((ItemRecord("gone", "", ""), rows.tail(1)))
    rows.write_parquet(ahead)
    unfinished_name(bare.tables / "of_a_plugin" / "00000.parquet").write_text("gone")
    take_out(bare, "gone")

    remove_working_files(bare, registries.PIPELINES[0], withdrawals := load_withdrawals(bare.registry("books")))
    remove_orphaned_partitions(bare, withdrawals)

    assert not any(map(Path.is_file, bare.tables.rglob("*")))


def test_files_that_the_home_did_not_write_are_left_and_reported(home, tmp_path):
    (out := tmp_path / "out").mkdir()
    (mine := out / "turmuhr.txt").write_text("my notes")
    for _ in range(2):
        typecase("export", "books", out, "--format", "text", "--language", "eng", "--home", home)
    (replaced := next(home.glob("exports/dataset/data/*"))).write_text("another dataset")
    take_out(Home(home), "turmuhr")
    mark_outdated(Home(home), "books")

    (failed,) = update_exports(Home(home)).failed

    assert f"{replaced.name} is not as this home wrote it" in failed
    assert (mine.read_text(), replaced.read_text()) == ("my notes", "another dataset")
    assert not (home / "exports/markdown/turmuhr.md").exists()


def test_sources_inside_a_home_follow_it_once_the_originals_are_gone(bare, tmp_path):
    outside, inside = write_book(tmp_path / "home-books/a.txt", "Out"), write_book(bare.path / "sample/b.txt", "In")
    (issue := bare.path / "downloads/18710506").mkdir(parents=True)
    (issue / "1.png").write_bytes(stated_home.page_image(1))
    follow_home(bare)
    add_books(bare, outside, inside)
    add_newspapers(bare, issue)
    copy = Home(shutil.copytree(bare.path, tmp_path / "Bücher"))
    follow_home(copy)
    assert all_records(copy.registry("books")) == all_records(bare.registry("books"))

    shutil.rmtree(bare.path)
    follow_home(copy)

    sources = [entry.source for entry in load_shard(copy.registry("books"), "00000")]
    assert sorted(sources) == [f"{copy.path}/sample/b.txt", str(outside)]
    (scan,) = load_scans(copy.registry("newspapers"), "00000")
    assert scan.source == scan.image.path == f"{copy.path}/downloads/18710506/1.png"
    assert not holding(copy.path, f"{bare.path}/")
    assert add_books(copy, copy.path / "sample").new == add_newspapers(copy, copy.path / "downloads").new == 0


def test_a_moved_home_reads_no_scan_again(tmp_path):
    first = stated_home.new_home(tmp_path, sources=SECOND)
    (tmp_path / "sources").rename(first.path / "downloads")
    add_newspapers(first, first.path / "downloads" / SECOND)
    follow_home(first)
    stated_home.run(first)
    before, moved = file_stamps(first.path), Home(first.path.rename(tmp_path / "moved"))

    follow_home(moved)
    stated_home.run(moved)

    assert sql(moved.path, "select source from newspaper_scans") == [(f"{moved.path}/downloads/{SECOND}/0003.png",)]
    assert not {"newspaper_crops/00000", "newspaper_tesseract_ocr/00000"} & rewritten(moved.path, before)


def test_a_dataset_loses_its_item_and_gains_nothing(home, tmp_path):
    typecase("export", "books", rewritten_card := tmp_path / "rewritten", "--home", home)
    (rewritten_card / "README.md").write_text("# Our corpus\n")
    card = home / "exports/dataset/README.md"
    card.write_text(card.read_text() + "\nWith our thanks.\n")
    before = pl.read_parquet(rewritten_card / "data/*.parquet")
    typecase("books", write_book(tmp_path / "later.txt", "Later"), "--no-run", "--home", home)

    said = typecase("withdraw", "turmuhr", "--home", home)

    for dataset in (rewritten_card, card.parent):
        assert pl.read_parquet(dataset / "data/*.parquet").equals(before.filter(pl.col("barcode_src") != "turmuhr"))
    assert (rewritten_card / "README.md").read_text() == "# Our corpus\n"
    assert f"The card in {rewritten_card} is your own" in said.err
    assert "\n1 volume of OCR text" in card.read_text()
    assert card.read_text().endswith("With our thanks.\n")


def test_of_two_remaining_copies_the_first_is_kept_and_the_other_points_to_it():
    def row(name):
        paragraphs = "".join(f'<p data-bpb="2.0" data-paragraph="{n}">Text {n}</p>\n' for n in (7, 8))
        body = f'<section>\n<aside data-cluster="a&amp;b:3-4">\n{paragraphs}</aside>\n</section>'
        return {"barcode_src": name, "middlematter_gen": body, "bpb_p10_gen": 1, "bpb_p90_gen": 3}

    amendment = BooksAmendment({"a&b"})
    first, second = (Book(amendment.amended(row(name))) for name in ("first", "second"))
    assert [(each.cluster_id, each.is_representative) for each in (*first.paragraphs, *second.paragraphs)] == [
        (f"first:{number}", is_kept) for is_kept in (True, False) for number in (7, 8)
    ]
    assert [book.row["processed_middlematter_gen"] for book in (first, second)] == ["Text 7\n\nText 8", ""]


def test_a_page_that_is_copied_out_of_its_issue_stays_out(tmp_path):
    home = stated_home.new_home(tmp_path, sources=SECOND)
    (scan, *_) = load_scans(home.registry("newspapers"), "00000")
    take_out(home, scan.scan_id)
    (folder := tmp_path / "loose").mkdir()
    added = add_newspapers(home, shutil.copy(scan.source, folder / "cutting.png"))
    assert (added.scan_ids, "as withdrawn" in added.notes[-1]) == ([], True)


def test_a_report_is_reached_wherever_it_was_written(home, tmp_path):
    typecase("report", "books", "--out", report := tmp_path / "report.html", "--home", home)
    assert "turmuhr" in report.read_text().lower()
    typecase("withdraw", "turmuhr", "--home", home)
    assert "turmuhr" not in report.read_text().lower()


def test_a_copy_of_a_home_and_a_withdrawal_both_leave_what_is_not_theirs(home, tmp_path):
    typecase("export", "books", out := tmp_path / "out", "--format", "text", "--home", home)
    typecase("withdraw", "turmuhr", "--home", shutil.copytree(home, tmp_path / "copy"))
    assert (out / "turmuhr.txt").exists()
    (out / "turmuhr.txt").write_text("My own transcription.")
    assert "has been changed" in typecase("withdraw", "turmuhr", "--home", home, status=1).err
    assert (out / "turmuhr.txt").read_text() == "My own transcription."


def test_a_gzipped_copy_of_a_withdrawn_book_stays_out(bare, tmp_path):
    add_books(bare, book := write_book(tmp_path / "in/book.txt", "Wend"))
    take_out(bare, book)
    (packed := tmp_path / "other.txt.gz").write_bytes(gzip.compress(book.read_bytes()))
    assert add_books(bare, packed).volume_ids == []

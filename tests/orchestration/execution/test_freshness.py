"""What a run computes, as Dagster's own record of it says."""

import os
import re

from ib_assets.pipeline import BOOKS
from tests.orchestration.running import (
    computed_by,
    data_versions,
    file_stamps,
    rewritten,
    sql,
    typecase,
    write_book,
)

SHARDED = [step.name for step in BOOKS.needed_for("book_paragraph_simhashes") if step.sharded]
CLEANING = ("--until", "book_paragraph_simhashes")


def test_a_second_run_computes_and_writes_nothing(home):
    before = file_stamps(home)
    assert computed_by(home, "run") == {}
    assert "Nothing was stale" in typecase("run", "--home", home).out
    assert file_stamps(home) == before


def test_a_setting_is_saved_and_redoes_only_what_reads_it(home):
    before = file_stamps(home)
    computed = computed_by(home, "run", "--set", "books.chunker=printed", *CLEANING)
    assert computed == {"book_paragraphs": 2, "book_paragraph_simhashes": 2}
    assert rewritten(home, before) == {"book_paragraphs/00000", "book_paragraph_simhashes/00000"}
    assert sql(home, "select distinct method from book_paragraphs") == [("printed, lexical",)]
    assert computed_by(home, "run", *CLEANING) == {}


def test_a_new_or_changed_volume_costs_only_itself(home, tmp_path):
    typecase("run", "--set", "books.model_volumes=1", *CLEANING, "--home", home)
    book = write_book(tmp_path / "books" / "orm.txt", "Orm")
    old_blocks = sql(home, "select * from book_blocks order by all")
    assert computed_by(home, "books", book, *CLEANING) == dict.fromkeys(SHARDED, 1)

    os.utime(book, (1e9, 1e9))
    assert computed_by(home, "run", *CLEANING) == {"book_volumes": 1, "book_pages": 1}

    write_book(book, "Thorpe")
    assert re.search(r"book_pages +0/1 .* 1 changed", typecase("status", "--home", home).out)
    assert computed_by(home, "run", *CLEANING) == {name: 1 for name in SHARDED if name != "book_corrections"}
    assert sql(home, "select count(*) from book_paragraphs where text like '%ferry at Thorpe%'") == [(1,)]
    assert sql(home, "select * from book_blocks where volume_id not like 'orm%' order by all") == old_blocks


def test_a_new_shard_leaves_the_old_one_and_the_pinned_model_alone(home, tmp_path):
    typecase("run", "--set", "books.model_volumes=1", *CLEANING, "--home", home)
    before = file_stamps(home)
    typecase("books", write_book(tmp_path / "orm.txt", "Orm"), "--set", "books.shard_size=2", *CLEANING, "--home", home)
    assert rewritten(home, before) == {f"{name}/00001" for name in SHARDED}

    # The English model gains a volume, and the German one becomes provisional.
    assert computed_by(home, "run", "--set", "books.model_volumes=2", *CLEANING)["book_blocks"] == 3


def test_redo_stops_where_nothing_changes(home):
    before = data_versions(home)
    assert computed_by(home, "run", "--redo", "book_lines") == {"book_lines": 2}
    assert data_versions(home) == before


def test_until_runs_only_what_its_asset_needs(home, tmp_path):
    computed = computed_by(home, "books", write_book(tmp_path / "orm.txt", "Orm"), "--until", "book_endmatter")
    assert computed == {"book_volumes": 1, "book_pages": 1, "book_corrections": 1, "book_endmatter": 1}
    report = typecase("status", "--home", home).out
    assert re.search(r"book_endmatter +1/1", report)
    assert re.search(r"book_page_simhashes +0/1 .* 1 new", report)
    assert re.search(r"book_blocks +0/1 .* may change with", report)


def test_a_source_that_is_gone_keeps_its_text(home, tmp_path):
    book = write_book(tmp_path / "orm.txt", "Orm")
    typecase("books", book, "--until", "book_pages", "--home", home)
    book.unlink()
    typecase("run", "--redo", "book_pages", *CLEANING, "--home", home)
    assert sql(home, "select count(*) from book_paragraphs where text like '%ferry at Orm%'") == [(1,)]
    assert re.search(rf"Sources that are gone.*\n  {re.escape(str(book))}", typecase("status", "--home", home).out)


def test_a_retry_leaves_other_shards_waiting(home, tmp_path):
    (bad := tmp_path / "cut.txt").write_text("")
    typecase("books", bad, "--set", "books.shard_size=3", "--until", "book_volumes", "--home", home, status=3)
    typecase("books", write_book(tmp_path / "orm.txt", "Orm"), "--no-run", "--home", home)
    write_book(bad, "Thorpe")
    assert "left for `typecase run`" in typecase("run", "--retry", "all", "--home", home).err
    assert sql(home, "from rejects") == []
    assert sql(home, "select distinct volume_id[:3] from book_lines where volume_id[:3] in ('cut', 'orm')") == [
        ("cut",)
    ]

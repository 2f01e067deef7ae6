import csv
import io
import json
import os
import re
import signal
import socket
import subprocess

import duckdb
import pytest

from orchestration.pipelines import TABLES
from tests.newspaper_assets.deliveries import page
from tests.orchestration.running import (
    PROGRAM,
    data_versions,
    file_stamps,
    sql,
    start,
    typecase,
    wait_until,
    write_book,
)
from typecase.graph.tables import sql_type
from typecase.home import Home
from typecase.home.views import connect


def test_the_demo_fills_every_table_as_declared(whole_demo):
    with connect(Home(whole_demo), TABLES) as database:
        for table in TABLES:
            rows = database.table(table.name)
            described = [
                (name, str(kind).replace('"', "")) for name, kind in zip(rows.columns, rows.types, strict=True)
            ]
            assert described == [(column.name, sql_type(column.type)) for column in table.columns]
            assert len(rows) or table.name.endswith(("_corrections", "_doubtful_pages", "_listed_articles", "_cells"))
    assert len(list(whole_demo.glob("exports/markdown/*.md"))) == 3
    assert len(list(whole_demo.glob("exports/newspaper/*"))) == 6


def test_a_bad_file_is_a_reject_with_status_3_until_it_is_mended(home, tmp_path):
    bad, good = tmp_path / "books" / "cut.txt", write_book(tmp_path / "books" / "orm.txt", "Orm")
    bad.write_text("")
    assert "1 item rejected" in typecase("books", bad, good, "--home", home, status=3).out
    ((source, asset, reason),) = sql(home, "select source, asset, reason from rejects")
    assert (source, asset) == (str(bad), "book_volumes")
    assert reason in typecase("status", "--home", home).out
    assert sql(home, "select count(distinct volume_id) from book_paragraphs") == [(3,)]

    typecase("run", "--home", home, status=0)
    typecase("books", bad, "--home", home, status=3)
    write_book(bad, "Thorpe")
    typecase("books", bad, "--until", "book_pages", "--home", home, status=0)
    assert sql(home, "from rejects") == []


def test_a_missing_model_fails_with_status_1_and_blames_no_item(home, tmp_path):
    setting = f"models.tiling_vectors={tmp_path / 'absent'}"
    assert "models.tiling_vectors" in typecase("run", "--set", setting, "--home", home, status=1).err
    assert sql(home, "from rejects") == []
    assert re.search(r"book_paragraphs +0/1 .* models.tiling_vectors", typecase("status", "--home", home).out)
    assert "FAIL  models" in typecase("doctor", "--home", home, status=1).out


def test_a_table_that_cannot_be_written_fails_with_status_1(tmp_path, warm_workers):
    home = tmp_path / "home"
    (home / "tables" / "book_volumes" / "00000.parquet" / "in the way").mkdir(parents=True)
    assert "permissions" in typecase("books", write_book(tmp_path / "orm.txt", "Orm"), "--home", home, status=1).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["books"], "Name the files"),
        (["books", "no such file"], "does not exist"),
        (["newspapers"], "Name the files"),
        (["newspapers", __file__, "--language", "Wendish"], "is not a language"),
        (["newspapers", __file__, "--until", "book_pages"], "is an asset of books"),
        (["export", "newspapers", "out", "--format", "text"], "Run `typecase newspapers PATH` first"),
        (["train", "segmenter", __file__, "--image-size", "100"], "multiple of 32"),
        (["run", "--workers", "0"], "--workers"),
        (["run", "--until", "book_block"], "Did you mean book_blocks?"),
        (["run", "--redo", "book_blocks", "--until", "book_pages"], "does not reach book_blocks"),
        (["run", "--set", "books.chunkr=c99"], "Did you mean books.chunker?"),
        (["run", "--set", "books.chunker=c99", "--set", "books.shard_size=0"], "books.shard_size is '0'"),
        (["sql", "from book_block"], "show tables"),
        (["sql", "select if(range = 300000, error('late'), 1) from range(400000)", "--format", "csv"], "query failed"),
    ],
)
def test_wrong_usage_has_status_2_and_changes_nothing(home, arguments, message):
    before, settings = file_stamps(home), (home / "typecase.toml").read_text()
    assert message in typecase(*arguments, "--home", home, status=2).err
    assert file_stamps(home) == before
    assert (home / "typecase.toml").read_text() == settings


@pytest.mark.parametrize("arguments", [["run"], ["status"], ["books", __file__, "--set", "books.size=2"]])
def test_a_mistake_makes_no_home(tmp_path, arguments):
    typecase(*arguments, "--home", tmp_path / "home", status=2)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("arguments", [["run"], ["status"], ["sql", "select 1"], ["books", __file__]])
def test_a_newer_home_is_refused(home, arguments):
    (home / "typecase-home.json").write_text('{"format": 999}')
    (home / "typecase.toml").write_text("[maps]\nscale = 2\n")
    assert "Upgrade Typecase" in typecase(*arguments, "--home", home, status=2).err


def test_a_port_in_use_is_named(demo_home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port}" in typecase("ui", "--port", port, "--home", demo_home, status=2).err


def test_status_counts_each_asset(whole_demo):
    report = typecase("status", "--home", whole_demo).out
    with connect(Home(whole_demo), TABLES) as database:
        for table in TABLES:
            assert re.search(rf"{table.name} +(\d)/\1 +{len(database.table(table.name)):,}\n", report)
    assert "Everything is up to date." in report


def test_doctor_passes_before_there_is_a_home(tmp_path):
    lines = typecase("doctor", "--home", tmp_path / "home").out.splitlines()
    assert {line.split()[0] for line in lines if line[0] != " "} == {"ok"}
    assert not any(tmp_path.iterdir())


def test_sql_formats_agree(demo_home):
    def printed(style):
        query = "select title, page_count, year from book_volumes where language = 'deu'"
        return typecase("sql", query, "--format", style, "--home", demo_home).out

    assert json.loads(printed("jsonl")) == {"title": "Die Turmuhr", "page_count": 2, "year": None}
    assert printed("csv") == "title,page_count,year\nDie Turmuhr,2,\n"
    assert re.search(r"Die Turmuhr +│ +2 │ +NULL", printed("table"))


def test_csv_guards_text_that_opens_like_a_formula(demo_home):
    query = """select '=1+1' as "=a", '-x', '@y', -1, 'a,"b"' || chr(10), 0.4::float, [1, 2]"""
    heads, row = csv.reader(io.StringIO(typecase("sql", query, "--format", "csv", "--home", demo_home).out))
    assert heads[0] == "'=a"
    assert row == ["'=1+1", "'-x", "'@y", "-1", 'a,"b"\n', "0.4", "[1, 2]"]


def test_sql_streams_every_row(demo_home):
    assert sql(demo_home, "from range(5000)") == [(number,) for number in range(5000)]


def test_sql_ends_quietly_when_its_reader_leaves(demo_home):
    command = [PROGRAM, "sql", "from range(1000000)", "--format", "csv", "--home", demo_home]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"range\n"
        process.stdout.close()
        assert process.stderr.read() == b""


def test_ctrl_c_ends_a_query(demo_home, tmp_path):
    begun, log = tmp_path / "begun.csv", tmp_path / "log"
    endless = f"copy (select 1) to '{begun}'; select sum(hash(range)) from range(10000000000000)"
    process = start("sql", endless, "--home", demo_home, log=log)
    try:
        wait_until(begun.exists, process)
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == -signal.SIGINT, log.read_text()
    finally:
        process.kill()


def test_cleaning_in_two_workers_gives_the_same_rows_and_never_loads_torch(home, monkeypatch):
    before = data_versions(home)
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    redo = [part for table in TABLES for part in ("--redo", table.name)]
    command = [PROGRAM, "run", *redo, "--workers", "2", "--home", home]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "nupunkt" in loaded, "the workers' imports are in the log"
    assert not loaded & {"torch", "transformers"}
    assert data_versions(home) == before


def test_names_that_are_not_utf8_are_read_and_reported(home, tmp_path):
    good = write_book(tmp_path / "books" / os.fsdecode(b"caf\xe9.txt"), "Orm")
    good.with_name(os.fsdecode(b"th\xe9.txt")).write_text("")
    typecase("books", good.parent, "--until", "book_pages", "--home", home, status=3)
    assert (f"{good.parent}/caf\\xe9.txt",) in sql(home, "select source from book_volumes")
    assert "th\\xe9.txt" in typecase("status", "--home", home).out


@pytest.mark.parametrize(("pipeline", "name"), [("books", "Zoë.txt"), ("newspapers", "Zoë.png")])
def test_a_catalogue_names_an_accented_file_under_an_ascii_locale(tmp_path, pipeline, name):
    (tmp_path / name).write_bytes(page() if pipeline == "newspapers" else b"The tide turned at four.")
    (tmp_path / "list.csv").write_text(f"file,title\n{name},The Tidings\n", encoding="utf-8")
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [PROGRAM, pipeline, name, "--metadata", "list.csv", "--no-run", "--home", "home"]
    subprocess.run(command, cwd=tmp_path, env=ascii_only, check=True)
    assert "The Tidings" in "".join(path.read_text() for path in (tmp_path / "home").rglob("*.json*"))


def test_an_export_inside_a_source_folder_is_not_read_back(home, tmp_path):
    folder = write_book(tmp_path / "books" / "orm.txt", "Orm").parent
    typecase("export", "books", folder / "text", "--format", "text", "--home", home)
    said = typecase("books", folder, "--until", "book_volumes", "--home", home).err
    assert "holds an export" in said
    assert "Found 1 volume, 1 new" in said


def test_sql_answers_while_another_program_writes_the_catalog_and_after_it_is_damaged(home):
    count = "select count(*) from book_lines"
    expected = sql(home, count)
    assert expected[0][0] > 0
    with duckdb.connect(home / "catalog.duckdb"):
        asked = subprocess.check_output([PROGRAM, "sql", count, "--format", "csv", "--home", home])
    assert int(asked.split()[-1]) == expected[0][0]
    (home / "catalog.duckdb").write_bytes(b"torn")
    assert sql(home, count) == expected


def test_a_table_that_a_user_added_to_the_catalog_is_not_shown_empty(home):
    sql(home, "select 1")
    with duckdb.connect(home / "catalog.duckdb") as catalog:
        catalog.execute("create table mine as select 42")
    assert "mine does not exist" in typecase("sql", "select count(*) from mine", "--home", home, status=2).err

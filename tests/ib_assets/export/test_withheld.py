"""Withholding text whose copies are cut into paragraphs differently."""

import json
import shutil

import polars as pl
import pytest

from tests.ib_assets.export.collection import files, misread, row, write_rows
from tests.orchestration.running import sql, typecase
from tests.typecase.text.invented import invented_texts

WHOLE, JOINED = "whole", "joined,0001,001"
BEFORE, SHARED, AFTER, OWN, LAST = (f"{text.capitalize()}." for text in invented_texts(5, 90, seed=5))


@pytest.fixture(scope="module")
def copies(home, tmp_path_factory):
    """Two volumes share a text. The worse runs it into one of its own, so that neither paragraph is a duplicate."""
    folder = tmp_path_factory.mktemp("withheld")
    rows = [
        row(WHOLE, [f"{BEFORE}\n\n{SHARED}\n\n{AFTER}"]),
        row(JOINED, misread([f"{OWN} {SHARED}\n\n{LAST}"], 0.005, 1)),
    ]
    settings = ("--set", "books.chunker=printed")
    typecase("books", write_rows(folder / "sources" / "rows.jsonl", rows), *settings, "--home", folder / "home")
    assert sql(folder / "home", "select count(*) from book_duplicates") == [(0,)]
    return folder / "home"


def left_after_withholding(home, name, folder):
    (names := folder / "withhold.txt").write_text(name)
    written = files(home, folder / "out", "jsonl", "--withhold", names)
    return {json.loads(line)["id"] for text in written.values() for line in text.splitlines()}


@pytest.mark.parametrize("name", [f"{WHOLE}:1", f"{JOINED}:0"])
def test_every_paragraph_that_holds_the_text_goes(copies, tmp_path, name):
    assert left_after_withholding(copies, name, tmp_path) == {f"{WHOLE}:0", f"{WHOLE}:2", f"{JOINED}:1"}


def test_the_id_of_a_cluster_that_is_no_more_still_withholds_its_text(copies, tmp_path):
    [(anchor,)] = sql(copies, "select anchor from book_paragraph_letters where volume_id = 'whole' and paragraph = 1")
    assert left_after_withholding(copies, anchor, tmp_path) == {f"{WHOLE}:0", f"{WHOLE}:2", f"{JOINED}:1"}


@pytest.mark.parametrize("style", ["text", "markdown", "jsonl", "institutional"])
def test_the_passage_leaves_notes_and_front_and_back_matter_too(told_four_times, tmp_path, style):
    [(number,)] = sql(told_four_times, "select paragraph from book_paragraphs where text like '%Quarrington%'")
    (names := tmp_path / "withhold.txt").write_text(f"parish:{number}")
    options = ("--format", style, "--withhold", names, "--matter", "front,body,back", "--home", told_four_times)
    typecase("export", "books", out := tmp_path / "out", *options)
    (file,) = out.glob("data/*" if style == "institutional" else "parish.*")
    written = str(pl.read_parquet(file).rows()) if style == "institutional" else file.read_text()
    assert [word for word in ("Zebulon", "Zcbulon", "Quarrington", "eleven", "oath") if word in written] == []
    assert all(kept in written for kept in ("A blameless preface", "A blameless note", "A blameless end"))


@pytest.fixture(scope="module")
def told_four_times(tmp_path_factory):
    secret = (
        "Zebulon Quarrington of the mill lane was seen to take the parish silver from the vestry on the eve of the "
        "fair, and he sold it at the next market town for eleven pounds, as his sister has since declared on oath."
    )
    texts = [f"<p>{text.capitalize()}.</p>" for text in invented_texts(12, 90, seed=8)]
    broken = secret.replace("Zebulon", "Zcbulon").replace("vestry", "ves-<lb/>try")
    called = f'<p>So it stood.<note n="1">{secret}</note> And so on.<note n="2">A blameless note.</note></p>'
    body = "<pb/>".join([*texts[:6], f"<p>{secret}</p>", *texts[6:], called])
    (book := (folder := tmp_path_factory.mktemp("parish")) / "parish.xml").write_text(
        f'<TEI><text><pb/><div type="titlepage"><p>A blameless preface.</p><p>{broken}</p></div><pb/>{body}<pb/>'
        f'<div type="colophon"><p>{secret[:100]}<pb/>{secret[100:]}</p><p>A blameless end.</p></div></text></TEI>'
    )
    (folder / "parish_meta.xml").write_text("<metadata><identifier>parish</identifier></metadata>")
    settings = ("--set", "books.chunker=printed")
    typecase("books", book, *settings, "--home", folder / "home")
    assert sql(folder / "home", "select matter from book_blocks where text like '%oath%' order by block") == [
        (matter,) for matter in ("front", "body", "body", "back")
    ]
    return folder / "home"


def test_a_list_names_the_paragraphs_as_they_were_before_the_export_renumbered_them(copies, tmp_path):
    home = shutil.copytree(copies, tmp_path / "home")
    edited = write_rows(tmp_path / "rows.jsonl", [row(WHOLE, [f"{OWN}\n\n{BEFORE}\n\n{SHARED}\n\n{AFTER}"])])
    registry = home / "sources/books/00000.json"
    records = json.loads(registry.read_text())
    records[WHOLE] |= {"source": str(edited)}
    registry.write_text(json.dumps(records))
    for _ in range(2):
        assert f"{WHOLE}:3" not in left_after_withholding(home, f"{WHOLE}:2", tmp_path)
    assert sql(home, f"select text from book_paragraphs where volume_id = '{WHOLE}' and paragraph = 3") == [(AFTER,)]


def test_a_passage_stays_withheld_when_the_volume_that_named_it_is_withdrawn(copies, tmp_path):
    home = shutil.copytree(copies, tmp_path / "home")
    left_after_withholding(home, f"{WHOLE}:1", tmp_path)
    typecase("withdraw", WHOLE, "--home", home)
    assert left_after_withholding(home, f"{WHOLE}:1", tmp_path) == {f"{JOINED}:1"}

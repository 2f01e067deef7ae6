"""Withholding text whose copies are cut into paragraphs differently."""

import json

import pytest

from tests.books.export.collection import files, misread, row, write_rows
from tests.orchestration.running import sql, typecase
from tests.text.invented import invented_texts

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
    settings = ("--set", "duplicates.buckets=1", "--set", "books.chunker=printed")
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

"""Duplicates through the real graph, as shards are added and settings change."""

import json
import shutil

import pytest

from ib_assets.duplicates.reclustering import clusters_within
from orchestration.app.demo import ferry_pages
from tests.orchestration.running import computed_by, data_versions, sql, typecase
from tests.typecase.duplicates.collection import misread
from typecase.home import Home
from typecase.home.settings_file import load_settings

PAGES = ferry_pages()
MARKED = "select volume_id, of_volume_id, count(*) from book_duplicates group by all order by all"
UNTIL = ("--until", "book_duplicates")


def write_copy(folder, name, noise):
    pages = ["\n".join(misread(line, noise, name + line) for line in page.split("\n")) for page in PAGES]
    path = folder / f"{name}.jsonl"
    path.write_text(json.dumps({"barcode_src": name, "language_gen": "eng", "text_by_page_src": pages}))
    return path


def marked_pairs(home):
    return [row[:2] for row in sql(home, MARKED)]


@pytest.fixture(scope="module")
def three_copies(tmp_path_factory, warm_workers):
    folder = tmp_path_factory.mktemp("copies")
    copies = [write_copy(folder, *copy) for copy in (("poor", 0.03), ("fair", 0.015), ("good", 0.005))]
    settings = ("--set", "books.shard_size=2", "--set", "duplicates.buckets=2", "--set", "duplicates.copies_compared=2")
    # Mending would take away the differences between the copies that these tests are about.
    settings += ("--set", "books.mend_misreadings=false")
    typecase("books", *copies, *settings, "--home", folder / "home")
    return folder / "home"


@pytest.fixture
def home(three_copies, tmp_path):
    return shutil.copytree(three_copies, tmp_path / "home")


def test_the_best_read_copy_is_kept_and_named(three_copies):
    assert marked_pairs(three_copies) == [("fair", "good"), ("poor", "good")]
    related = sql(three_copies, "select volume_id, better_volume_id, overlap > 0.8 from book_related_volumes")
    assert sorted(related) == [("fair", "good", True), ("poor", "fair", True), ("poor", "good", True)]
    named = """select count(*) from book_duplicates d
               join book_paragraphs p on (p.volume_id, p.paragraph) = (of_volume_id, of_paragraph)
               anti join book_duplicates k on (k.volume_id, k.paragraph) = (p.volume_id, p.paragraph)"""
    assert sql(three_copies, named) == sql(three_copies, "select count(*) from book_duplicates")


def test_a_better_copy_takes_over_and_clusters_keep_their_ids(home, tmp_path):
    ids = "select distinct cluster_id from book_duplicate_clusters"
    before = set(sql(home, ids))
    computed = computed_by(home, "books", write_copy(tmp_path, "perfect", 0), *UNTIL)
    assert computed["book_fingerprints"] == computed["book_paragraphs"] == 1
    assert {of_volume for _, of_volume in marked_pairs(home)} == {"perfect"}
    assert len(before & set(sql(home, ids))) >= 0.8 * len(before)

    joined_in_part = data_versions(home)
    typecase("run", "--redo", "book_fingerprints", "--redo", "book_duplicate_pairs", *UNTIL, "--home", home)
    assert data_versions(home) == joined_in_part


def test_another_number_of_buckets_gives_the_same_rows(home):
    tables = [f"select * from {name} order by all" for name in ("book_duplicate_pairs", "book_duplicates")]
    before = [sql(home, query) for query in tables]
    typecase("run", "--set", "duplicates.buckets=1", *UNTIL, "--home", home)
    assert [sql(home, query) for query in tables] == before


def test_the_published_method_finds_only_near_exact_copies(home, tmp_path):
    twin = tmp_path / "twin.jsonl"
    twin.write_text(write_copy(tmp_path, "poor", 0.03).read_text().replace('"poor"', '"twin"'))
    typecase("books", twin, "--set", "duplicates.method=simhash", "--home", home)
    counts = {(volume, other): count for volume, other, count in sql(home, MARKED)}
    assert [(counts.pop(("twin", "poor")),)] == sql(
        home, "select count(*) from book_paragraphs where volume_id = 'twin'"
    )
    assert sum(counts.values()) <= 2
    assert sql(home, "select overlap from book_related_volumes where volume_id = 'twin'") == [(1,)]
    assert kept_by(home, "poor", [("poor", [0]), ("twin", None)]) == {"poor"}
    assert kept_by(home, "twin", [("twin", None)]) == set()


def kept_by(home, volume, kept):
    with clusters_within(Home(home), load_settings(Home(home).settings_file), kept) as members_of:
        return set(members_of(volume)["of_volume_id"])


def test_where_the_kept_copy_is_left_out_the_next_best_stays(three_copies):
    assert kept_by(three_copies, "poor", [("poor", None), ("fair", None)]) == {"fair"}
    assert kept_by(three_copies, "poor", [("poor", None), ("fair", None), ("good", [0])]) == {"fair", "good"}
    assert kept_by(three_copies, "poor", [("poor", None)]) == set()

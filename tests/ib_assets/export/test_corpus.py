"""The training preset, the readings of a second scan, and JSON Lines in `datasets`."""

import json
import re
import shutil
import textwrap

import polars as pl
import pytest

from ib_assets.export.filters import Filters
from ib_assets.export.readings import usable_readings
from ib_assets.review.citations import line_anchor
from ib_assets.review.citations import lines_of as lines_of_page
from ib_assets.variants.vouched import Vouched
from orchestration.app.demo import manuscript
from orchestration.app.demo.typesetting import typeset
from orchestration.execution.workers import shared_workers
from tests.ib_assets.export.collection import dataset_rows, export, files, row, write_rows
from tests.orchestration.running import sql, typecase
from typecase.home import Home
from typecase.home.corrections import Correction, save_corrections

FERRY = "\n".join(line for line in manuscript("ferry.txt").splitlines() if len(line) > 200)
NEWS = [line for line in manuscript("courier.txt").splitlines() if len(line) > 200]
ROSTER = " ".join(
    f"Abbott, John {name}., private, Co. B; enlisted Aug. {ord(name) - 64}, 1862." for name in "ABCDEFGHIJK"
)
KEPT, OTHER, RESET = "kept", "other", "reset"


@pytest.fixture(scope="module")
def scans(tmp_path_factory):
    """Two scans of one edition, another edition that is read no worse, a miscellany and a worn leaf."""
    folder = tmp_path_factory.mktemp("scans")
    pages = "\f".join(typeset(FERRY, "THE FERRY."))
    kept = pages.replace(" were ", " wzxe ", 1)
    other = pages.replace(" was ", " w^xs ", 6)
    reset = "\n\n".join(textwrap.fill(line, 71) for line in FERRY.replace(" and ", " a^xd ", 12).splitlines())
    rows = [
        row(KEPT, kept.split("\f"), rights="pd"),
        row(OTHER, other.split("\f"), year="1871", rights="ic"),
        row(RESET, [reset], rights="pd"),
        row("miscellany", typeset("\n".join([" ".join(NEWS[:3]), ROSTER]), "A MISCELLANY."), title="Odds"),
        row("worn", [NEWS[3].replace("e", "^", 3)]),
    ]
    settings = ("--set", "books.chunker=printed")
    with shared_workers(1):
        typecase("books", write_rows(folder / "sources/rows.jsonl", rows), *settings, "--home", folder / "home")
        yield folder / "home"


def lines_of(out):
    return [json.loads(line) for file in sorted(out.glob("*.jsonl")) for line in file.read_bytes().splitlines()]


def test_variants_are_of_one_edition_only_and_name_the_better_reading(scans):
    found = sql(scans, "select distinct volume_id, other_volume_id, reading, better, better_reading from book_variants")
    assert set(found) == {
        (KEPT, OTHER, "wzxe", "other", "were"),
        (KEPT, OTHER, "was", "this", "was"),
        (OTHER, KEPT, "were", "this", "were"),
        (OTHER, KEPT, "w^xs", "other", "was"),
    }


def test_the_kept_copy_takes_the_better_reading_and_says_so(scans, tmp_path):
    assert "At 1 place" in export(scans, tmp_path, "--format", "jsonl", "--no-duplicates").out
    lines = [line for line in lines_of(tmp_path) if line["volume_id"] == KEPT]
    stored = sql(scans, f"select text from book_paragraphs where volume_id = '{KEPT}' order by paragraph")
    assert [line["text"] for line in lines] == [text.replace("wzxe", "were") for (text,) in stored]
    assert [line["variants"] for line in lines] == [text.count("wzxe") for (text,) in stored]


@pytest.mark.parametrize("option", [("--no-variants",), ("--rights", "pd")])
def test_no_reading_comes_from_a_copy_that_is_left_out(scans, tmp_path, option):
    assert "wzxe" in files(scans, tmp_path, "text", "--no-duplicates", *option)[KEPT]


def test_a_withdrawal_takes_its_readings_out_of_the_exports(scans, tmp_path):
    home = shutil.copytree(scans, tmp_path / "home")

    def written():
        return (tmp_path / "text/kept.txt").read_text("utf-8"), dataset_rows(tmp_path / "set")[0]["middlematter_gen"]

    export(home, tmp_path / "text", "--format", "text", "--no-duplicates")
    export(home, tmp_path / "set", "--no-duplicates")
    assert not any("wzxe" in text for text in written())
    assert "At 1 place" in (tmp_path / "set/README.md").read_text("utf-8")
    typecase("withdraw", OTHER, "--home", home)
    assert all("wzxe" in text for text in written())
    assert "At 1 place" not in (tmp_path / "set/README.md").read_text("utf-8")
    assert sql(home, "from book_variants") == []


@pytest.mark.parametrize(
    ("kind", "value", "stays"), [("text", None, True), ("misreading", "wzxe", True), ("misreading", "the", False)]
)
def test_no_reading_replaces_what_a_reader_has_vouched_for(scans, tmp_path, kind, value, stays):
    home = shutil.copytree(scans, tmp_path / "home")
    ((page, line),) = sql(home, "select page, line from book_variants where reading = 'wzxe'")
    ((text,),) = sql(home, f"select text from book_pages where volume_id = '{KEPT}' and page = {page}")
    lines = lines_of_page(text)
    place = {"item": KEPT, "page": page, "line": line, "anchor": line_anchor(lines, line), "saved": "now"}
    save_corrections(Home(home), "books", KEPT, [Correction(kind=kind, value=value or lines[line], **place)])
    assert ("wzxe" in files(home, tmp_path / "out", "text", "--no-duplicates")[KEPT]) == stays
    assert sql(home, "select better from book_variants where reading = 'wzxe'") == [("this" if stays else "other",)]


def test_a_correction_guards_a_word_that_begins_or_ends_on_its_line():
    lines = [{"page": 0, "line": 0, "start": 0}, {"page": 0, "line": 1, "start": 10}]
    blocks = pl.DataFrame({"text": ["a long jovrney, w ith tlie rest"], "lines": [lines]})

    def guarded(kind, line, value):
        saved = pl.DataFrame([{"kind": kind, "page": 0, "line": line, "value": value, "fault": None}])
        vouched = Vouched(blocks, saved)
        return [word[0] for word in re.finditer(r"\w+", blocks["text"][0]) if vouched.touches(0, *word.span())]

    assert guarded("text", 0, "a long jov-") == ["a", "long", "jovrney"]
    assert guarded("text", 1, "rney, w ith tlie rest") == ["jovrney", "w", "ith", "tlie", "rest"]
    assert guarded("misreading", 0, "jovrney") == guarded("misreading", 1, "jovrney") == ["jovrney"]
    assert guarded("misreading", 1, "w ith") == ["w", "ith"]


def test_a_withheld_or_disputed_reading_is_not_taken():
    names = ["other_volume_id", "other_paragraph", "block", "start", "stop", "better", "better_reading"]
    places = [
        *(("b", 0, 0, 0, 4, "other", "then"), ("c", 0, 0, 0, 4, "other", "them")),
        *(("b", 0, 0, 9, 12, "other", "was"), ("c", 0, 0, 9, 12, "other", "was")),
        ("b", 1, 1, 0, 3, "other", "the"),
        ("b", 2, 2, 0, 3, None, "tho"),
    ]
    usable = usable_readings(pl.DataFrame(places, names, orient="row"), {"b", "c"}, {"b": {1}})
    assert usable["better_reading"].to_list() == ["was"]


def test_the_preset_keeps_legible_prose_and_says_what_it_dropped(scans, tmp_path):
    said = export(scans, tmp_path, "--format", "jsonl", "--preset", "training").out
    lines, card = lines_of(tmp_path), (tmp_path / "README.md").read_text("utf-8")
    text = " ".join(line["text"] for line in lines)
    assert [text.count(each[:40]) for each in (NEWS[0], FERRY.splitlines()[-1], ROSTER, "^")] == [1, 1, 0, 0]
    assert {tuple(line["kinds"]) for line in lines} == {("paragraph",)}
    for reason in ("misread", "non-prose"):
        assert f"dropped as {reason}" in said
        assert f"| dropped as {reason} |" in card
    assert f"| kept | {len(lines)} |" in card


def test_duplicates_are_counted_too(scans, tmp_path):
    export(scans, tmp_path, "--format", "text", "--preset", "training", "--max-misread", "1")
    assert "| dropped as duplicate |" in (tmp_path / "REPORT").read_text("utf-8")


def test_options_override_the_preset(scans, tmp_path):
    options = ("--preset", "training", "--keep-duplicates", "--max-misread", "100%", "--min-prose", "0")
    export(scans, tmp_path, *options)
    qualities = [each for volume in dataset_rows(tmp_path) for each in volume["paragraph_quality_gen"]]
    stored = sql(scans, "select misread from book_paragraph_quality")
    assert sorted(each["misread"] for each in qualities) == sorted(share for (share,) in stored)


@pytest.mark.parametrize("option", [("--max-misread", "2"), ("--min-prose", "most"), ("--kind", "prose")])
def test_a_bad_share_or_kind_is_refused(scans, tmp_path, option):
    assert f"{option[0]}: '{option[1]}' is no" in export(scans, tmp_path, *option, status=2).err


def test_a_record_from_before_these_filters_still_loads():
    assert Filters.from_record({"ids": [], "withhold": [], "no_duplicates": True}) == Filters(no_duplicates=True)


@pytest.mark.parametrize("options", [(), ("--max-misread", "1")])
def test_json_lines_load_in_datasets_with_nulls_in_the_first_file(home, tmp_path, options):
    from datasets import load_dataset, load_dataset_builder

    export(home, out := tmp_path / "out", "--format", "jsonl", *options)
    lines, cache = lines_of(out), {"cache_dir": str(tmp_path / "cache")}
    assert lines[0]["title"] is None and any(line["title"] for line in lines)
    notes = [note for line in lines for note in line["footnotes"]]
    assert notes and all(notes)
    stored = sql(home, "select volume_id, title, author, year, rights from book_volumes")
    assert {tuple(map(line.get, ("volume_id", "title", "author", "year", "rights"))) for line in lines} <= set(stored)
    assert load_dataset(str(out), split="train", **cache).to_list() == lines
    assert list(load_dataset(str(out), split="train", streaming=True, **cache)) == lines
    features = load_dataset_builder(str(out), **cache).info.features
    named = load_dataset("json", data_files=str(out / "*.jsonl"), features=features, split="train", **cache)
    assert named.to_list() == lines


def test_a_volume_named_like_a_split_loads_with_the_rest(scans, tmp_path):
    from datasets import load_dataset

    export(scans, out := tmp_path / "out", "--format", "jsonl")
    (out / "worn.jsonl").rename(out / "test.jsonl")
    assert load_dataset(str(out), cache_dir=tmp_path / "cache").num_rows == {"train": len(lines_of(out))}

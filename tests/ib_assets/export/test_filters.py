import json
import re
import shutil

import polars as pl
import pytest

from ib_assets.export.filters import Bounds
from ib_assets.export.lists import CLUSTER_HEADINGS, VOLUME_HEADINGS, Names, read_list
from ib_assets.export.remaining import remaining_blocks
from ib_assets.export.volume import CleanVolume, Paragraph
from tests.ib_assets.export.collection import FERRY, SECOND, THIRD, books, dataset_rows, export, files
from tests.orchestration.running import typecase
from typecase.home.file_names import file_stem
from typecase.home.settings_file import save_settings


def places(exported, **wanted):
    return {(name, each.index) for name, book in exported.items() for each in book.paragraphs.filter(**wanted)}


def assert_every_duplicate_names_a_kept_paragraph(exported):
    paragraphs = {f"{name}:{each.index}": each for name, book in exported.items() for each in book.paragraphs}
    named = {each.cluster_id for each in paragraphs.values() if each.is_duplicate}
    assert named == {name for name, each in paragraphs.items() if each.is_representative}


@pytest.mark.parametrize(
    ("options", "volumes"),
    [
        (["--rights", "PD,ic"], {FERRY, SECOND, THIRD}),
        (["--rights", "Public domain, says the library", "--rights", "ic"], {FERRY, "007"}),
        (["--language", "German,fr"], {"007"}),
        (["--years", "-1871"], {FERRY, "007"}),
        (["--years", "1871-1902", "--rights", "pd"], {SECOND}),
        (["--paragraph-language", "de"], {"007"}),
        (["--paragraph-language", "de,UNKNOWN", "--years", "1850"], {"007"}),
        (["--matter", "front"], {FERRY, SECOND, THIRD}),
    ],
)
def test_filters_choose_volumes(home, tmp_path, options, volumes):
    written = files(home, tmp_path, "text", *options)
    assert written.keys() == {file_stem(name, set()) for name in volumes}


def test_ids_and_rights_that_match_nothing_are_reported(home, tmp_path):
    (ids := tmp_path / "ids.csv").write_text("Title;Barcode\r\nUhr;7\r\n;\r\nFerry;second\r\nLost;gone\r\n", "utf-16")
    said = export(home, tmp_path / "out", "--format", "text", "--ids", ids, "--rights", "pd", "--rights", "cc0")
    assert "No volume matches 1 id in ids.csv: gone." in said.err
    assert "No volume has the rights: cc0." in said.err
    assert "Wrote 1 volume" in said.out
    assert "12 not in --ids, 1 with other rights" in said.out


def test_no_duplicates_keeps_exactly_the_unmarked_paragraphs(home, whole, tmp_path):
    kept = books(home, tmp_path, "--no-duplicates")
    assert places(kept) == places(whole, deduplicated=True) < places(whole)
    assert THIRD not in kept
    assert (len(kept[FERRY].footnotes), len(kept[SECOND].footnotes)) == (2, 0)
    assert_every_duplicate_names_a_kept_paragraph(whole)


def test_the_best_remaining_copy_stays_when_a_filter_drops_the_representative(home, whole, tmp_path):
    rest = books(home, tmp_path, "--rights", "pd")
    assert all(each.is_representative for each in rest[SECOND].paragraphs[:-1])
    assert {each.cluster_id.rpartition(":")[0] for each in rest[THIRD].paragraphs} == {SECOND}
    assert rest[THIRD].paragraphs[0].stable_cluster_id == whole[FERRY].paragraphs[0].stable_cluster_id
    assert_every_duplicate_names_a_kept_paragraph(rest)
    assert places(books(home, tmp_path, "--rights", "pd", "--no-duplicates", "--no-variants")) == places(
        {SECOND: whole[SECOND]}
    )


def test_a_range_of_scores_drops_representatives_and_keeps_their_passages(home, whole, tmp_path):
    least = whole[FERRY].paragraphs[0].bpb + 0.0001
    rest = books(home, tmp_path, "--bpb", f"{least:.4f}-")
    assert places(rest) == places(whole, bpb_min=round(least, 4))
    assert (FERRY, 0) not in places(rest)
    assert (SECOND, 0) in places(rest, deduplicated=True)
    assert_every_duplicate_names_a_kept_paragraph(rest)


def test_a_percentile_band_is_of_each_volumes_own_scores(home, whole, tmp_path):
    lines = files(home, tmp_path, "jsonl", "--bpb-percentiles", "10-90", "--rights", "pd")[SECOND].splitlines()
    band = whole[SECOND].paragraphs.filter(bpb_min=whole[SECOND].bpb.p10, bpb_max=whole[SECOND].bpb.p90)
    assert [json.loads(line)["paragraph"] for line in lines] == [each.index for each in band]
    assert len(band) == len(whole[SECOND].paragraphs) - 2


def test_whole_copies_go_but_not_a_copy_of_what_only_they_held(home, whole, tmp_path):
    assert [each.cluster_id.rpartition(":")[0] for each in whole["offprint"].paragraphs] == [SECOND]
    rest = books(home, tmp_path, "--no-duplicate-volumes")
    assert whole.keys() - rest.keys() == {SECOND, THIRD}
    assert not rest["offprint"].paragraphs[0].is_duplicate
    assert rest["medley"].paragraphs[0].is_duplicate
    assert_every_duplicate_names_a_kept_paragraph(rest)


@pytest.mark.parametrize("style", ["institutional", "text", "markdown", "jsonl"])
def test_a_withheld_cluster_leaves_every_copy_in_every_format(home, whole, tmp_path, style):
    last = whole[FERRY].paragraphs[-1]
    (names := tmp_path / "withhold.txt").write_text(f"{last.stable_cluster_id}\n{THIRD}:0\n007:1\nno-such\n007:99\n")
    said = export(home, out := tmp_path / "out", "--format", style, "--withhold", names)
    assert "No cluster matches 2 ids in withhold.txt: no-such, 007:99." in said.err
    if style == "institutional":
        written = json.dumps(dataset_rows(out), ensure_ascii=False)
    else:
        written = "".join(path.read_text(encoding="utf-8") for path in out.iterdir())
    clusters = (last.cluster_id, whole[THIRD].paragraphs[0].cluster_id)
    gone = [each for book in whole.values() for each in book.paragraphs if each.cluster_id in clusters]
    assert len(gone) >= 6
    for each in (*gone, whole["007"].paragraphs[1]):
        assert max(each.text.split("\n"), key=len)[:40] not in written
    assert max(whole[THIRD].paragraphs[3].text.split("\n"), key=len)[:40] in written


def test_lists_that_are_given_together_all_count(home, tmp_path):
    for name, line in (("a", SECOND), ("b", "007"), ("c", f"{SECOND}:0"), ("d", "007:1")):
        (tmp_path / name).write_text(line)
    lists = (
        "--ids",
        tmp_path / "a",
        "--ids",
        tmp_path / "b",
        "--withhold",
        tmp_path / "c",
        "--withhold",
        tmp_path / "d",
    )
    kept = books(home, tmp_path / "out", *lists)
    assert kept.keys() == {SECOND, "007"}
    assert not places(kept) & {(SECOND, 0), ("007", 1)}


@pytest.mark.parametrize("listed", ["", "no-such\n"])
def test_a_list_that_withholds_nothing_exports_nothing(home, tmp_path, listed):
    (names := tmp_path / "withhold.txt").write_text(listed)
    assert "nothing would be withheld" in export(home, tmp_path / "out", "--withhold", names, status=2).err
    assert not (tmp_path / "out").exists()


def test_a_setting_that_has_not_been_run_is_run_before_a_filter_marks(home, tmp_path):
    changed = shutil.copytree(home, tmp_path / "home")
    save_settings(changed / "typecase.toml", ["duplicates.method=simhash"])
    options = ("jsonl", "--rights", "pd", "--no-duplicates")
    written = files(changed, tmp_path / "changed", *options)
    assert written != files(home, tmp_path / "before", *options)
    assert "Nothing was stale" in typecase("run", "--until", "book_representatives", "--home", changed).out
    assert json.loads(written[SECOND].splitlines()[0])["source"] == "rows.jsonl"


def test_matter_chooses_the_parts_of_a_volume(home, whole, tmp_path):
    (body,) = books(home, tmp_path / "body", "--matter", "body", "--years", "1871").values()
    assert (body.frontmatter, len(body.paragraphs)) == ((), len(whole[FERRY].paragraphs))
    (front,) = files(home, tmp_path / "front", "jsonl", "--matter", "front,back", "--years", "1871").values()
    assert {json.loads(line)["matter"] for line in front.splitlines()} == {"front"}
    assert "SUBSCRIBERS" in front


@pytest.mark.parametrize(
    ("option", "value", "said"),
    [
        ("--years", "1900-1850", "lower number first"),
        ("--years", "1850-99", "in full"),
        ("--years", "Victorian", "1850-1899"),
        ("--bpb", "2", "not a range"),
        ("--bpb", "1,5-2,5", "1.2-3.5"),
        ("--bpb-percentiles", "10-900", "past 100"),
        ("--language", "Elvish", "ISO 639"),
        ("--language", "", "ISO 639"),
        ("--matter", "middle", "front, body, back"),
        ("--rights", " ", "such as `pd`"),
        ("--ids", "no-such-file", "cannot be read"),
        ("--years", "1500", "11 undated"),
    ],
)
def test_a_bad_filter_exits_2_with_the_remedy_and_writes_nothing(home, tmp_path, option, value, said):
    assert said in export(home, tmp_path / "out", "--format", "text", option, value, status=2).err
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    "saved",
    [
        "007\ncafé\na,b\n".encode(),
        "\ufeffvolume_id\r\n007\r\n\r\n café \r\na,b\r\n007".encode(),
        '# Wanted\r007\rcafe\u0301\r"a,b"\r'.encode("utf-16"),
        'Shelf list;\n\nTitle;Volume ID\nOne;="007"\n;\n"Two; or Three";café\nFour;a,b\n'.encode("cp1252"),
        'barcode,title\n\'007,One\ncafé,Two\nbarcode,title\n"a,b",Three\n'.encode(),
        '007, café, "a,b"'.encode(),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, saved):
    (path := tmp_path / "list").write_bytes(saved)
    assert read_list(path, VOLUME_HEADINGS, {"007", "café", "a,b"}) == ["007", "café", "a,b"]


def test_a_query_of_duplicates_is_read_by_its_cluster_column(tmp_path):
    (path := tmp_path / "list").write_text("volume_id,paragraph,cluster_id\nv,3,abc\nw,4,abc\n")
    assert read_list(path, CLUSTER_HEADINGS) == ["abc"]


def test_an_altered_id_is_matched_only_where_it_fits_one_volume():
    names = Names(["007", "Same", "same"])
    assert [names.find(name) for name in ("7.0", "same", "SAME")] == ["007", "same", None]


def test_a_missing_value_is_within_no_bounds():
    assert None not in Bounds(most=3)


def test_a_block_that_loses_its_middle_becomes_two_that_cite_their_own_pages():
    lines = [{"page": page, "line": 0, "start": start} for page, start in ((3, 0), (4, 7), (5, 15))]
    block = {"block": 0, "kind": "paragraph", "matter": "body", "text": "One. Two two. Three.", "lines": lines}
    blocks = pl.DataFrame([block | {"first_page": 3, "last_page": 5}])
    spans = [{"block": 0, "start": 5, "stop": 13}]
    dropped = Paragraph(1, 0, "Two two.", 3, 0, 4, 0, spans, None, None, None, None, False, kept=False)
    parts = remaining_blocks(CleanVolume({}, {}, blocks, [dropped]))
    assert [(each["text"], [(line["page"], line["start"]) for line in each["lines"]]) for each in parts] == [
        ("One.", [(3, 0)]),
        ("Three.", [(4, 0), (5, 1)]),
    ]


def test_an_export_ends_by_saying_how_much_text_it_left_out_and_why(home, tmp_path):
    def written(*options):
        said = export(home, tmp_path / options[0], "--format", *options).out.splitlines()[-1]
        return said, sum(len(json.loads(line)["text"]) for f in tmp_path.glob("jsonl/*.jsonl") for line in f.open())

    assert written("text")[0].startswith("Of the volumes written, no cleaned text is left out. Cleaning set aside")
    said, whole = written("jsonl")
    assert "in front matter" in said and "duplicate" not in said.partition("Cleaning")[0]
    said, less = written("jsonl", "--no-duplicates")
    counted = int(re.search(r"([\d,]+) in duplicate paragraphs", said)[1].replace(",", ""))
    assert 0 < counted <= whole - less

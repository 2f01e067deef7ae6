import gzip
from pathlib import Path

import pytest

from ib_assets.intake.entry import entry_stamp
from ib_assets.intake.registry import add_volumes
from typecase.home.settings import Limits
from typecase.text.language import volume_language

DJVU = "<DjVuXML><BODY><OBJECT><LINE><WORD>boxed</WORD></LINE></OBJECT></BODY></DjVuXML>"
META = "<metadata><identifier>tides00reed</identifier><title>Tides</title><language>ger</language></metadata>"


@pytest.mark.parametrize(
    "names",
    [
        ("1.txt", "2.TXT", "10.txt"),
        ("9-300-1.txt", "9-100-2.txt", "9-200-3.txt"),
        ("p9_v2.txt", "p10_v2.txt", "p11_v2.txt"),
        ("7.txt", "7a.txt", "8.txt"),
        ("title_1.txt", "preface_2.txt", "body_3.txt"),
    ],
)
@pytest.mark.parametrize("packed", [False, True])
def test_pages_are_ordered_by_the_number_that_counts_them(library, names, packed):
    files = {f"book/{name}": text for name, text in zip(names, "abc", strict=True)}
    files |= {"book/README.txt": "about", "__MACOSX/book/._1.txt": "x", "book/.DS_Store": "x", "book/1.jpg": "x"}
    library.put({"Book.ZIP": library.zipped(files)} if packed else files)
    library.add()
    assert library.texts() == [["a", "b", "c"]]
    assert Path(library.entries()[0].source).name == ("Book.ZIP" if packed else "book")


def test_numbered_books_are_not_pages(library):
    library.put({"a/1.txt": "a\fb", "a/2.txt": "c\fd", "b/v1.txt": "word " * 9000, "b/v2.txt": "more " * 9000})
    library.put({"c/x1_djvu.txt": "a", "c/x2_djvu.txt": "b", "d/emma1815.txt": "a", "d/kim1901.txt": "b"})
    assert library.add().new == 8


def test_the_override_replaces_the_guess_and_is_remembered(library):
    library.put({"f/1.txt": "a", "f/2.txt": "b", "g/one.txt": "c", "g/two.txt": "d"})
    library.add()
    library.add("f", folder="books")
    library.add("g", folder="pages")
    assert library.add().new == 0
    assert library.texts() == [["a"], ["b"], ["c", "d"]]


def test_a_zip_of_pages_is_one_book_in_a_folder_of_books(library):
    library.put({"x.zip": library.zipped({"1.txt": "a", "2.txt": "b"})})
    library.add(folder="books")
    library.add()
    assert library.texts() == [["a", "b"]]


def test_a_broken_zip_is_rejected_though_a_file_shares_its_name(library):
    library.put({"x.zip": library.zipped({"1.txt": "a"})[:30], "x.txt": "b"})
    library.add()
    read, rejected = library.texts()
    assert read == ["b"]
    assert rejected.startswith("x.zip: the archive is cut short")


def test_two_series_in_one_folder(library):
    library.put({f"{volume}_{n}.txt": f"{volume}{n}" for volume in ("v1", "v2") for n in (1, 2, 3)})
    library.add()
    assert library.texts() == [["v11", "v12", "v13"], ["v21", "v22", "v23"]]


def test_an_item_in_several_formats_is_one_volume(library):
    library.put({"My Book_djvu.txt": "plain", "My Book_djvu.xml": DJVU, "My Book_meta.xml": META})
    library.put({"My Book_jp2.zip": library.zipped({"a/1.jp2": "x"}), "My Book.pdf": "%PDF"})
    assert library.add().volume_ids == ["tides00reed"]
    (volume,) = library.volumes()
    assert (volume.pages[0].text, volume.metadata.title, volume.metadata.language) == ("boxed", "Tides", "deu")
    library.put({"My Book_djvu.xml": DJVU[:30]})
    (volume,) = library.volumes()
    assert volume.pages[0].text == "plain"
    assert "cut short" in volume.warnings[0]


def test_pages_in_several_formats_are_one_volume(library):
    library.put({"b/alto/1.xml": library.alto("a"), "b/alto/2.xml": "<alto><La", "b/images/1.png": "x"})
    library.put({"b/txt/1.txt": "x", "b/txt/2.txt": "b"})
    library.add()
    assert library.texts() == [["a", "b"]]


def test_a_lost_page_keeps_its_place(library):
    library.put({f"{n}.xml": library.alto(str(n)) for n in (1, 3, 4)} | {"2.xml": ""})
    library.add()
    assert library.texts() == [["1", "", "3", "4"]]
    assert "2.xml is lost" in library.volumes()[0].warnings[0]


def test_mets_beside_a_hathitrust_zip_gives_id_order_and_labels(library):
    files = "".join(f'<file ID="f{n}"><FLocat href="0000000{n}.txt"/></file>' for n in (1, 2))
    pages = "".join(f'<div TYPE="page" ORDER="{3 - n}" ORDERLABEL="{n}0"><fptr FILEID="f{n}"/></div>' for n in (1, 2))
    mets = f'<mets OBJID="xx.390150" PROFILE="hathitrust">{files}<structMap>{pages}</structMap></mets>'
    packed = library.zipped({"390150/00000001.txt": "a", "390150/00000002.txt": "b"})
    library.put({"390150.zip": packed, "390150.mets.xml": mets})
    assert library.add("390150.zip").volume_ids == library.add().volume_ids == ["xx.390150"]
    assert [(page.text, page.label) for page in library.volumes()[0].pages] == [("b", "20"), ("a", "10")]


def test_boxes_stay_with_their_lines(library):
    library.put({"x.xml": library.alto("Ã¼ber", "\u200b", "a\u2028b")})
    library.add()
    (page,) = library.volumes()[0].pages
    assert (page.text, [box[1] for box in page.boxes]) == ("über\na b", [0, 2])


def test_archives_within_archives(library):
    inner = library.zipped({"1.txt": "a", "2.txt.gz": gzip.compress(b"b")})
    library.put({"all.zip": library.zipped({"x.zip": inner, "y.txt.gz": gzip.compress(b"c\fd"), "z.zip": inner[:50]})})
    library.add()
    assert library.texts()[:2] == [["a", "b"], ["c", "d"]]
    assert "all.zip/z.zip: the archive is cut short" in library.texts()[2]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("x_djvu.txt", b"", "empty"),
        ("x_djvu.xml", b"<DjVuXML><BO", "cut short"),
        ("x.zip", b"PK\x03\x04", "cut short"),
        ("x.txt.gz", gzip.compress(b"words " * 99)[:-9], "cut short"),
        ("x.txt", bytes(range(256)) * 9, "binary"),
        ("x.parquet", b"PAR1", "cut short"),
        ("x.docx", b"PK", "no format that is read"),
        ("x.png", b"x", "is no TIFF"),
        ("x.djvu", b"x", "Convert it"),
        ("x_meta.xml", META, "only metadata"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_a_reject_under_its_own_name(library, name, content, cause):
    library.put({name: content, "good.txt": "a"})
    library.add(name, "good.txt")
    good, reason = library.texts()
    assert good == ["a"]
    assert name in reason
    assert cause in reason
    assert library.entries()[1].source == str(library.root / name)


@pytest.mark.parametrize("setting", ["file_mb", "expanded_mb", "archive_depth", "archive_members"])
def test_limits_are_named(library, setting):
    library.limits = Limits(**{setting: 1})
    inner = library.zipped({"big.txt": "word " * 300_000, "README": ""})
    library.put({"x.zip": library.zipped({"y.zip": inner})})
    library.add()
    assert f"limits.{setting}" in library.texts()[0]


def test_scans_homes_and_loops(library):
    library.put({"scans/1.jpg": "x", "home/typecase-home.json": "{}", "home/export.txt": "a"})
    (library.root / "loop").symlink_to(library.root)
    library.add()
    (reason,) = library.texts()
    assert "1.jpg is lost" in reason


def test_the_stamp_follows_pages_and_sidecars(library):
    library.put({"b/1.txt": "a", "b/2.txt": "b", "x_djvu.txt": "c"})
    library.add()
    before = list(map(entry_stamp, library.entries()))
    assert before == list(map(entry_stamp, library.entries()))
    library.put({"b/3.txt": "c", "x_meta.xml": META})
    assert not set(before) & set(map(entry_stamp, library.entries()))
    assert library.texts()[1] == ["a", "b", "c"]
    assert library.volumes()[0].metadata.title == "Tides"
    (library.root / "x_djvu.txt").unlink()
    assert entry_stamp(library.entries()[0]) is None


def test_the_sample_volumes(library, corpus):
    folders = sorted((corpus / "books/volumes").iterdir())
    add_volumes(library.registry, [corpus / "books/volumes"], shard_size=200, limits=Limits())
    names = [Path(entry.source).relative_to(corpus / "books/volumes").parts[0] for entry in library.entries()]
    assert sorted(names) == [folder.name for folder in folders]
    volumes = dict(zip(names, library.volumes(), strict=True))
    assert not any(volume.warnings for volume in volumes.values())
    expected = {"cis-zonaras-1870": "grc", "cis-hobbes-1668": "lat", "daghregister-wu-89095845566": "nld"}
    assert {name: volume_language([page.text for page in volumes[name].pages]) for name in expected} == expected


def test_a_page_that_the_mets_order_forgets_goes_by_its_name(library):
    files = "".join(f'<file ID="f{n}"><FLocat href="text/{n}.xml"/></file>' for n in (1, 3))
    pages = "".join(f'<div TYPE="page"><fptr FILEID="f{n}"/></div>' for n in (0, 1, 2, 3))
    library.put({"b/mets.xml": f"<mets>{files}<structMap>{pages}</structMap></mets>"})
    library.put({f"b/text/{n}.xml": library.alto(str(n)) for n in (1, 2, 3)})
    assert library.add("b/mets.xml").volume_ids == library.add().volume_ids
    assert library.texts() == [["", "1", "2", "3"]]


def test_another_items_metadata_is_not_borrowed(library):
    library.put({"a_meta.xml": META, "b_djvu.txt": "b"})
    assert library.add().volume_ids == ["b"]
    assert library.volumes()[0].metadata.title is None


def test_two_books_whose_names_differ_in_case_or_ending_are_two(library):
    library.put({"Poems.txt": "a\fb", "poems.text": "c\fd", "odes.txt": "e\ff", "odes.txt.gz": gzip.compress(b"e\ff")})
    library.add()
    assert sorted(library.texts()) == [["a", "b"], ["c", "d"], ["e", "f"]]
    assert library.add().new == 0


def test_pages_whose_numbers_lie_far_apart_get_a_note(library):
    library.put({f"sermons/sermon-{year}.txt": "Dearly beloved" for year in (1701, 1755, 1802)})
    (note,) = library.add().notes
    assert "--folder books" in note


@pytest.mark.parametrize(
    ("names", "volumes"),
    [
        (["b/tif/1.tif", "b/jpg/1.jpg", "b/thumbs/1.jpg"], {"tif": "scans"}),
        (["b/1.tif", "b/2.tif", "b/thumbs/1.jpg"], {"b": "scans"}),
        (["b/transcript/1.txt", "b/transcript/2.txt", "b/scans/1.jpg"], {"transcript": "pages"}),
        (["a.txt", "b.txt", "a_jp2/1.jp2", "c/1.jp2"], {"a.txt": "file", "b.txt": "file", "c": "scans"}),
        (["a/1.png", "b/1.png"], {"a": "scans", "b": "scans"}),
    ],
)
def test_scans_are_a_volume_only_where_it_has_no_text_and_no_better_scans(library, names, volumes):
    library.put({name: name for name in names})
    library.add()
    assert {entry.source.rpartition("/")[2]: entry.kind for entry in library.entries()} == volumes

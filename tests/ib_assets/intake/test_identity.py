"""An id, a title and rights stay with their own book or scan."""

import shutil
from dataclasses import replace

import pytest
from PIL import Image

from ib_assets.intake.identity import Sketches
from ib_assets.intake.reading import read_volume
from newspaper_assets.intake.reading import checksum
from tests.ib_assets.intake.test_library_records import HTID, hathifile
from tests.newspaper_assets.deliveries import Desk, saved
from tests.typecase.text.invented import invented_texts
from typecase.errors import BadSetting
from typecase.formats.fields import year_of
from typecase.home.shards import all_records, save_records

ONE, OTHER = (" ".join(invented_texts(8, 90, seed=seed)) for seed in (1, 2))


def tiff(blot):
    """All have one size, and the same first 256 KB."""
    image = Image.new("L", (600, 800), 255)
    image.paste(0, (blot, 700, blot + 20, 720))
    return saved(image, "TIFF")


def describe(library, text, name="list.csv"):
    (path := library.root.with_name(name)).write_text(text)
    return library.add(catalogue=path, folder="books")


def stated(library, field="rights"):
    volumes = (
        read_volume(e, library.limits, sketches=Sketches(library.registry / f"{e.volume_id}.s"))
        for e in library.entries()
    )
    by_file = {
        entry.name: getattr(volume.metadata, field) for entry, volume in zip(library.entries(), volumes, strict=True)
    }
    return [by_file[name] for name in sorted(by_file)]


@pytest.mark.parametrize("is_format_1", [False, True])
def test_a_scan_with_the_same_start_is_another_and_a_moved_one_is_itself(tmp_path, is_format_1):
    desk = Desk(tmp_path)
    desk.put({"one/0001.tif": tiff(10)})
    (first,) = desk.add().scan_ids
    stored = {first: checksum(desk.issues()[0].scans[0], desk.settings.limits)}
    if is_format_1:
        records = all_records(desk.registry)
        for scan in (scan for record in records.values() for scan in record["scans"]):
            del scan["content"], scan["hashed_at"]
        save_records(desk.registry, records, 250)
    shutil.rmtree(desk.root / "one")
    desk.put({"two/0001.tif": tiff(90), "three/renamed.tif": tiff(10)})
    assert desk.add("two", checksums=lambda: stored).scan_ids != [first]
    assert desk.add("three", checksums=lambda: stored).scan_ids == [first]


def test_a_book_of_scans_with_the_same_start_is_another(library):
    library.put({"one/1.tif": tiff(10)})
    (first,) = library.add("one").volume_ids
    shutil.rmtree(library.root / "one")
    library.put({"two/1.tif": tiff(90), "three/1.tif": tiff(10)})
    assert library.add("two").volume_ids != [first]
    assert library.add("three").volume_ids == [first]


@pytest.mark.parametrize("added_again", [False, True])
def test_rights_outlast_an_edit_and_not_another_book(library, added_again):
    def after_saving(text):
        library.put({"scan.txt": text})
        if added_again:
            library.add()
        return stated(library)

    library.put({"scan.txt": ONE})
    describe(library, "file,title,rights\nscan.txt,One,pd\n")
    edited = ONE.replace("e", "c", 40).encode("utf-16")
    assert [after_saving(text) for text in (ONE, edited, OTHER, ONE, OTHER)] == [["pd"], ["pd"], [None], ["pd"], [None]]
    describe(library, "file,title\nscan.txt,Other\n")
    assert (stated(library, "title"), stated(library)) == (["Other"], [None])


def test_two_books_that_exchange_names_keep_their_own_ids_and_rights(library):
    library.put({"a.txt": ONE, "b.txt": OTHER})
    a, b = describe(library, "file,rights\na.txt,pd\nb.txt,ic\n").volume_ids
    library.put({"a.txt": OTHER, "b.txt": ONE})
    assert (library.add().volume_ids, stated(library)) == ([b, a], ["ic", "pd"])


def test_an_empty_cell_clears_and_a_missing_column_does_not(library, tmp_path):
    library.put({"a.txt": ONE})
    describe(library, "file,title,rights\na.txt,One,pd\n")
    assert "Cleared" in describe(library, "file,rights\na.txt,\n").notes[-1]
    assert (stated(library, "title"), stated(library)) == (["One"], [None])

    desk = Desk(tmp_path / "registry")
    desk.put({"cutting.tif": tiff(10)})
    desk.add()
    desk.describe("file,title,date\ncutting.tif,The Courier,1871\n")
    desk.describe("file,date\ncutting.tif,\n")
    assert (desk.issues()[0].facts.title, desk.issues()[0].facts.date) == ("The Courier", None)


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ('file\ttitle\trights\n0001.txt\t"Tis so\tic\n0002.txt\t"Corn" laws\tpd\n', ['"Tis so', '"Corn" laws']),
        ('file\ttitle\trights\n0001.txt\t"Tis so\tic\n0002.txt\tSix by 4"\tpd\n', ['"Tis so', 'Six by 4"']),
        ('file\ttitle\trights\n0001.txt\t"A\nB"\tic\n0002.txt\t"""C"" D"\tpd', ["A B", '"C" D']),
        ("id,file,title,rights\n1,0002.txt,Old,pd\n2,0001.txt,New,ic\n", ["New", "Old"]),
    ],
)
def test_rows_reach_their_own_files(library, text, titles):
    library.put({"0001.txt": ONE, "0002.txt": OTHER})
    describe(library, text)
    assert (stated(library, "title"), stated(library)) == (titles, ["ic", "pd"])


def test_a_row_that_names_two_volumes_is_an_error(library):
    library.put({"a.txt": ONE, "b.txt": OTHER})
    a, b = library.add().volume_ids
    with pytest.raises(BadSetting, match=f"line 2: it fits both {a} and {b}"):
        describe(library, f"volume_id,file,rights\n{a},b.txt,pd\n")


@pytest.mark.parametrize(
    ("date", "year"),
    [
        ("1276 [i.e. 1859]", 1859),
        ("1276 [1859]", 1859),
        ("1895 [i. e. 1859?]", 1859),
        ("1859 [c1858]", 1859),
        ("1859-1861", 1859),
        ("1900 [i.e. c1959]", 1959),
        ("1276 [ie 1859]", 1859),
    ],
)
def test_a_cataloguers_correction_is_the_year(date, year):
    assert year_of(date) == year


@pytest.mark.parametrize("was_read", [False, True])
def test_the_same_catalogue_again_gives_another_book_nothing(library, was_read):
    library.put({"scan.txt": ONE})
    describe(library, "file,rights\nscan.txt,pd\n")
    assert not was_read or stated(library) == ["pd"]
    library.put({"scan.txt": OTHER})
    describe(library, "file,rights\nscan.txt,pd\n")
    assert stated(library) == [None]
    for rights in ("", "pd"):
        describe(library, f"file,rights\nscan.txt,{rights}\n")
    assert stated(library) == ["pd"]


def test_a_delivered_record_stays_with_its_book(library):
    library.put({"ark+=13960=t0000ferry.txt": ONE, "hathi_full_20260101.txt": hathifile(HTID)})
    library.add()
    assert stated(library) == ["pd"]
    library.put({"ark+=13960=t0000ferry.txt": OTHER})
    library.add()
    assert stated(library) == [None]


def test_values_of_format_1_are_held_against_the_stored_text(library):
    library.put({"scan.txt": OTHER})
    library.add()
    entry = replace(library.entries()[0], catalogue=(("rights", "pd"),))
    volumes = (
        read_volume(entry, library.limits, sketches=Sketches(library.registry / text[:9], [text]))
        for text in (ONE, OTHER)
    )
    assert [volume.metadata.rights for volume in volumes] == [None, "pd"]


def test_a_row_whose_file_is_absent_does_not_fall_back_on_its_number(library):
    library.put({"0002.txt": ONE})
    assert "match no volume" in describe(library, "id,file,rights\n2,absent.txt,pd\n").notes[-1]
    assert stated(library) == [None]


@pytest.mark.parametrize("separator", ",|")
def test_a_quotation_mark_that_swallows_a_row_is_an_error(library, separator):
    library.put({"a.txt": ONE, "b.txt": OTHER})
    with pytest.raises(BadSetting, match="line 2: a quotation mark"):
        describe(library, 'file,title,rights\na.txt,"Poems,ic\nb.txt,At 12",pd\n'.replace(",", separator))

"""Titles come from workbooks, MARC and Hathifiles, whether they are given or lie beside the volumes."""

import gzip
import io
import json
from datetime import datetime

import pytest
from openpyxl import Workbook
from pymarc import Field, Record, Subfield, record_to_xml

from typecase.errors import BadSetting

HTID = "uc1.ark:/13960/t0000ferry"
FERRY = ("The ferry at Wend", "Reed, Ann", 1859, "eng")


def field(tag, **subfields):
    return Field(tag, subfields=[Subfield(*each) for each in subfields.items()])


def marc(title="The ferry at Wend /", *more):
    fixed = Field("008", data="850101s1859    enk           000 0 eng d")
    return Record(
        fields=[fixed, field("100", a="Reed, Ann,", d="1801-1870."), field("245", a=title, c="by A. R."), *more]
    )


def as_xml(*records):
    return b"<collection>" + b"".join(map(record_to_xml, records)) + b"</collection>"


def as_binary(*records):
    return b"".join(record.as_marc() for record in records)


def hathifile(*htids):
    rows = [dict.fromkeys(range(26), "") | {0: htid, 1: "allow", 2: "pd", 16: "1859", 18: "eng"} for htid in htids]
    rows = [row | {11: 'The "ferry at Wend / by A. R.', 25: "Reed, Ann,"} for row in rows]
    return "".join("\t".join(row.values()) + "\n" for row in rows).encode()


def described(library, files, catalogue=None):
    zipped = library.zipped({f"ark+=13960=t0000ferry/0000000{n}.txt": "A page." for n in (1, 2)})
    library.put({"in/ark+=13960=t0000ferry.zip": zipped, "in/other.txt": "Another book.", **files})
    library.notes = library.add("in", catalogue=catalogue and library.root / catalogue).notes
    ferry, other = (volume.metadata for volume in library.volumes())
    assert other.title is None
    return ferry


def facts(metadata):
    return metadata.title, metadata.author, metadata.year, metadata.language


@pytest.mark.parametrize("save", [as_binary, as_xml])
@pytest.mark.parametrize("folder", ["", "in/"])
@pytest.mark.parametrize("named", [field("974", u=HTID), field("856", u=f"https://hdl.handle.net/2027/{HTID}")])
def test_marc_is_joined_on_the_librarys_id(library, save, folder, named):
    name = f"{folder}records.{'xml' if save is as_xml else 'mrc'}"
    records = save(marc("Not held", field("974", u="uc1.b000000001")), marc("The ferry at Wend /", named))
    assert facts(described(library, {name: records}, None if folder else name)) == FERRY


def test_each_volume_of_a_work_has_its_own_rights_and_number(library):
    items = [field("974", u="uc1.b000000001", r="pd", z="v.1"), field("974", u=HTID, r="ic", z="v.2", y="1931")]
    found = described(library, {"a.xml.gz": gzip.compress(as_xml(marc("The ferry.", *items)))}, "a.xml.gz")
    assert (found.title, found.year, found.rights) == ("The ferry v.2", 1931, "ic")


def test_a_damaged_record_costs_only_itself_and_is_named(library):
    damaged = bytearray(marc("Spoilt").as_marc())
    damaged[12:17] = b"xxxxx"
    assert (
        facts(
            described(
                library, {"a.mrc": bytes(damaged) + marc("The ferry at Wend", field("974", u=HTID)).as_marc()}, "a.mrc"
            )
        )
        == FERRY
    )
    assert "record 1" in library.notes[0]


@pytest.mark.parametrize("name", ["hathi_full_20260101.txt.gz", "extract.tsv", "in/hathi_upd_20260102.txt"])
def test_a_hathifile_is_read_as_downloaded(library, name):
    rows = hathifile("mdp.39015000000001", HTID)
    found = described(
        library, {name: gzip.compress(rows) if name.endswith("gz") else rows}, None if "/" in name else name
    )
    assert (found.title, found.author, found.year, found.rights) == ('The "ferry at Wend', "Reed, Ann", 1859, "pd")


def test_the_users_catalogue_outranks_records_that_lie_beside_a_volume(library):
    files = {"in/hathi_full_20260101.txt": hathifile(HTID), "a.csv": f"htid,rights\n{HTID},ic\n"}
    assert described(library, files, "a.csv").rights == "ic"
    assert described(library, {}).rights == "ic"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("ferry_marc.xml", record_to_xml(marc())),
        ("ferry.mrc", marc().as_marc()),
        ("ferry.mets.xml", b"<mets><dmdSec>" + record_to_xml(marc()) + b"</dmdSec></mets>"),
        ("ferry.json", json.dumps({"records": {"1": {"marc-xml": as_xml(marc()).decode()}}})),
        (
            "ferry_dc.xml",
            (
                "<dc><title>The ferry at Wend</title><creator>Reed, Ann</creator><date>1859</date><language>"
                "en</language></dc>"
            ),
        ),
    ],
)
def test_a_volumes_own_record_is_used_unasked(library, name, content):
    library.put({"ferry.txt": "A page.", name: content})
    library.add("ferry.txt")
    assert [facts(volume.metadata) for volume in library.volumes()] == [FERRY]


def test_a_workbook_is_read_from_the_sheet_that_has_a_header(library):
    book = Workbook()
    book.active.append(["Read the next sheet"])
    sheet = book.create_sheet()
    for row in (
        ["Our books"],
        [],
        ["HTID", "Title", "Author", "Date", "Language"],
        [HTID, *FERRY[:2], datetime(1859, 3, 1), "en"],
    ):
        sheet.append(row)
    book.save(saved := io.BytesIO())
    assert facts(described(library, {"Books.XLSX": saved.getvalue()}, "Books.XLSX")) == FERRY


@pytest.mark.parametrize(
    ("name", "cause"), [("a.xlsx", "no workbook"), ("a.xls", "Save it as .xlsx"), ("a.xml", "cut short")]
)
def test_a_catalogue_that_cannot_be_read_names_its_cause(library, name, cause):
    with pytest.raises(BadSetting, match=cause):
        described(library, {name: as_xml(marc())[:-30] if name == "a.xml" else b"PK"}, name)


def test_a_line_end_after_each_record_loses_none(library):
    records = [marc("Not held"), marc("Nor this"), marc("The ferry at Wend /", field("974", u=HTID))]
    assert facts(described(library, {"a.mrc": b"\n".join(map(as_binary, records))}, "a.mrc")) == FERRY

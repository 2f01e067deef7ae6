import hashlib

import pytest
from lxml import etree

from tests.mets_schema import valid_mets
from typecase.export.mets import MASTER, Area, Description, Division, PageFile, PhysicalPage, as_mets
from typecase.formats.mets import read_mets
from typecase.formats.records import Metadata

TITLE = 'Tom & "Jerry" <1>'


def book():
    pages = [
        PhysicalPage([PageFile.of("a b/1#.xml", b"<alto/>"), PageFile.of("1.png", b"", MASTER, "image/png")], "iv"),
        PhysicalPage([PageFile.of("a b/2.xml", b"")]),
    ]
    described = Description(TITLE, "Egan, Pierce", "1821", "London", "eng", "pd", {"oclc": "12", "record": "r1"})
    chapters = [
        Division("chapter", "One\x02", [Area(0), Area(1)]),
        Division("chapter", "Two", [Area(0, (1, 2, 3, 4), "b1", "b2"), Area(1, (1, 2, 3, 4))], identifier="c 2"),
    ]
    return as_mets("v:1", described, pages, Division("monograph", TITLE, children=chapters))


def test_a_volume_is_valid_and_reads_back():
    root, read = valid_mets(book()), read_mets(book())
    assert read.metadata == Metadata(TITLE, "Egan, Pierce", 1821, "eng", "pd", {"oclc": "12", "record": "r1"})
    assert [(page.files, page.label) for page in read.pages] == [(("1#.xml", "1.png"), "iv"), (("2.xml",), None)]
    assert root.find(".//{*}file").get("CHECKSUM") == hashlib.sha256(b"<alto/>").hexdigest()
    assert [area.get("FILEID") for area in root.iter("{*}area")] == ["master1", "fulltext1", "fulltext2"]
    assert len(root.findall(".//{*}smLink")) == 5


def test_a_volume_of_which_nothing_is_known_is_valid():
    assert valid_mets(as_mets("v", Description(), [PhysicalPage([])], Division("monograph"))).get("OBJID") == "v"


def test_the_schemas_reach_the_description():
    with pytest.raises(etree.DocumentInvalid):
        valid_mets(book().replace(b"mods:placeTerm", b"mods:town"))

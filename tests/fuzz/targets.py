"""Each parser as a function of bytes. It may refuse them with a message, and must otherwise give what can be stored."""

import gzip
import io
import tarfile
import zipfile
from dataclasses import asdict
from functools import partial

from ib_assets.export.lists import VOLUME_HEADINGS, read_list
from ib_assets.intake import catalogue as book_catalogue
from ib_assets.intake.institutional import list_rows, read_row
from newspaper_assets.enrichment.thesaurus import matches, read_thesaurus
from newspaper_assets.intake import catalogue as newspaper_catalogue
from newspaper_assets.intake.mets import listed_issues, read_listing
from newspaper_assets.intake.names import page_number_of, path_facts, series_of
from orchestration.app.fetch.manifests import canvases_of, description_of, members_of
from orchestration.app.fetch.scanned import describe
from orchestration.app.fetch.untrusted import record
from orchestration.app.fetch.web import Reply
from tests.fuzz import samples
from typecase.formats.alto import alto_layouts
from typecase.formats.archives import open_archive
from typecase.formats.detect import format_of, read_document
from typecase.formats.files import disk_file
from typecase.formats.internet_archive import read_meta_json, read_meta_xml
from typecase.formats.markup import parse
from typecase.formats.mets import read_mets
from typecase.formats.page_xml import page_xml_layouts
from typecase.formats.regions import only_page
from typecase.home import Home
from typecase.home.corrections import corrections_file, load_corrections, stray_files
from typecase.home.settings import Limits
from typecase.home.settings_file import load_settings
from typecase.search.query import parse_query, spans_in

LIMITS = Limits(file_mb=1, expanded_mb=1)


def saved(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def storable(value):
    """Half a surrogate pair raises here, as it would when a table is written."""
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ():
        storable(each)
    if isinstance(value, str):
        value.encode()


def document(form, data, _):
    read = read_document(data, form)
    storable(asdict(read))
    for page in read.pages:
        assert len(page.boxes) in (0, sum(map(bool, page.text.split("\n")))), "a box for each line"
    return read


def layout(read, data, _):
    return only_page(read(parse(data)[0]))


def metadata(read, data, _):
    storable(asdict(found := read(data)))
    return found


def detected(data, folder):
    return [format_of(disk_file(saved(folder / name, data))) for name in ("a.xml", "a.json")]


def rows(data, folder):
    file = disk_file(saved(folder / "rows.jsonl", data))
    read = [place.fault or read_row(file, "jsonl", place, LIMITS) for place in list_rows(file, "jsonl", LIMITS)]
    storable([each if isinstance(each, str) else asdict(each) for each in read])
    return read


def archive(name, data, folder):
    tree = open_archive(disk_file(saved(folder / name, data)), LIMITS)
    return [file.read(LIMITS) for file in tree.files.values()]


def catalogue(module, data, folder):
    read, _ = module.read_catalogue(path := saved(folder / "catalogue.csv", data))
    module.apply_catalogue(path, read, [])
    return [(row.keys, row.values) for row in read]


def id_list(data, folder):
    return read_list(saved(folder / "ids.csv", data), VOLUME_HEADINGS)


def thesaurus(data, folder):
    read = read_thesaurus(str(saved(folder / "thesaurus.txt", data)))
    storable([*read.categories, *read.categories.values()])
    return read.categories, matches(samples.SENTENCE, read)


def settings(data, folder):
    return load_settings(saved(folder / "typecase.toml", data))


def corrections(data, folder):
    saved(corrections_file(home := Home(folder), "books", "x"), data)
    return load_corrections(home, "books", "x"), list(stray_files(home, "books"))


def manifest(data, folder):
    stated = record(Reply(data, "manifest", None).json())
    members_of(stated)
    for is_issue in (False, True):
        describe(folder, description_of(stated, "manifest", is_issue=is_issue), canvases_of(stated).pages)
        written = read_mets((folder / "mets.xml").read_bytes())
        assert not written.warnings
    return written.pages


def query(data, _):
    typed = data.decode(errors="surrogateescape")
    spans = spans_in(typed, parse_query(typed, f_for_s=True))
    assert all(0 <= start < stop <= len(typed) for start, stop in spans)
    return spans


def path(data, _):
    name = data.decode(errors="surrogateescape")[:255]
    return path_facts(name), series_of(name, False), page_number_of(name, True)


def _packed():
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as made:
        for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
            made.writestr(zipfile.ZipInfo(f"{method}.txt"), "A page.", method)
    member = tarfile.TarInfo("é.txt")
    member.size = 7
    return zipped.getvalue(), member.tobuf() + b"A page.".ljust(1536, b"\0")


_ZIP, _TAR = _packed()

TARGETS = {
    "text": (partial(document, "text"), samples.TEXT),
    "alto": (partial(document, "alto"), samples.ALTO),
    "page_xml": (partial(document, "page_xml"), samples.PAGE_XML),
    "hocr": (partial(document, "hocr"), samples.HOCR),
    "xhtml": (partial(document, "hocr"), samples.PROLOG + samples.HOCR),
    "djvu_xml": (partial(document, "djvu_xml"), samples.DJVU),
    "abbyy": (partial(document, "abbyy"), samples.ABBYY),
    "tei": (partial(document, "tei"), samples.TEI),
    "alto_layout": (partial(layout, alto_layouts), samples.ALTO),
    "page_xml_layout": (partial(layout, page_xml_layouts), samples.PAGE_XML),
    "mets": (partial(metadata, read_mets), samples.METS),
    "issue_mets": (partial(metadata, read_listing), samples.METS),
    "batch": (lambda data, _: listed_issues(data), samples.BATCH),
    "meta_xml": (partial(metadata, read_meta_xml), samples.META_XML),
    "meta_json": (partial(metadata, read_meta_json), samples.META_JSON),
    "detected": (detected, samples.ABBYY),
    "rows": (rows, samples.ROWS),
    "book_catalogue": (partial(catalogue, book_catalogue), samples.BOOK_CATALOGUE),
    "newspaper_catalogue": (partial(catalogue, newspaper_catalogue), samples.NEWSPAPER_CATALOGUE),
    "id_list": (id_list, samples.ID_LIST),
    "thesaurus": (thesaurus, samples.THESAURUS),
    "settings": (settings, samples.SETTINGS),
    "corrections": (corrections, samples.CORRECTIONS),
    "manifest_2": (manifest, samples.MANIFEST_2),
    "manifest_3": (manifest, samples.MANIFEST_3),
    "query": (query, samples.QUERY),
    "path": (path, "sn83045462/1860-01-02/ed-1/star_18600102_02_p4_300dpi.jp2"),
    "zip": (partial(archive, "a.zip"), _ZIP),
    "tar": (partial(archive, "a.tar"), _TAR),
    "tgz": (partial(archive, "a.tgz"), gzip.compress(_TAR, mtime=0)),
}
"""By name: the parser, which is also given a scratch folder, and a sound input."""

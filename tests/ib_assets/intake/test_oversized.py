"""What is too large is refused by name, without being loaded. What is only large is read whole."""

import gzip
import os
import tarfile
import tracemalloc

import pytest
from PIL import Image

from tests.fuzz import samples
from tests.newspaper_assets.deliveries import Desk, mets, page, saved, tarred
from typecase.errors import BadInput
from typecase.formats.detect import read_document
from typecase.formats.files import MB
from typecase.home.settings import Limits, Settings

SMALL = Limits(file_mb=1, expanded_mb=2, archive_members=50, megapixels=1)
MARKUP = {
    "alto": samples.ALTO,
    "page_xml": samples.PAGE_XML,
    "hocr": samples.HOCR,
    "djvu_xml": samples.DJVU,
    "abbyy": samples.ABBYY,
    "tei": samples.TEI,
}


def with_peak(action):
    tracemalloc.start()
    try:
        return action(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["big.txt", "big.xml", "big.pdf"])
def test_a_file_of_50_gigabytes(library, name):
    library.put({name: samples.ALTO})
    os.truncate(library.root / name, 50 << 30)  # It takes no room on the disk.
    library.add()
    (reason,) = library.texts()
    assert reason.startswith(f"{name}: it is 51,200 MB, and `limits.file_mb` is 1024")


@pytest.mark.parametrize("name", ["big.xml.gz", "big.jsonl.gz", "big.zip"])
def test_what_expands_too_far_is_not_unpacked(library, name):
    library.limits, start = SMALL, (samples.ALTO if "xml" in name else samples.ROWS[:50]).encode()
    if name.endswith(".zip"):
        library.put({name: library.zipped({"big.txt": b"a" * 20 * MB})})
    else:
        library.put({name: gzip.compress(start) + gzip.compress(b"a" * MB) * 100})
    (_, (reason,)), peak = with_peak(lambda: (library.add(), library.texts()))
    assert reason.startswith(name)
    assert "`limits." in reason
    assert peak < 10 * MB


def test_an_image_of_too_many_pixels_in_a_book(library):
    library.limits = SMALL
    library.put({"book/1.png": saved(Image.new("1", (2000, 1000)), "PNG")})
    library.add()
    assert "1.png is lost: the image is 2,000 by 1,000 pixels, and `limits.megapixels` is 1" in library.texts()[0]


def test_oversized_newspapers_cost_only_themselves(tmp_path):
    desk, member = Desk(tmp_path), tarfile.TarInfo("1.tif")
    desk.settings, member.size = Settings(limits=SMALL), 5 << 30
    desk.put({"long.tar.gz": gzip.compress(member.tobuf()), "many.tgz": tarred({f"{n}.png": "" for n in range(51)})})
    desk.put({"issue/mets.xml": mets(["1.png"]) + " " * MB, "issue/1.png": page()})
    notes = desk.add().notes
    said = sorted(map(str, desk.read()))
    assert said[0] == "[40]"
    assert said[1].startswith("long.tar.gz: it expands too far, and `limits.expanded_mb` is 2")
    assert said[2].startswith("many.tgz: the archive holds too many files, and `limits.archive_members` is 50")
    assert any("mets.xml" in note and "`limits.file_mb`" in note for note in notes)


@pytest.mark.parametrize("form", [form for form in MARKUP if form != "hocr"])
def test_entities_that_multiply_are_not_expanded(form):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    prolog = f'{samples.PROLOG}<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]>'
    read = read_document(MARKUP[form].replace(samples.PROLOG, prolog).replace("château", "&e10;").encode(), form)
    assert "près du &e10;, où" in read.pages[0].text
    assert read.warnings


@pytest.mark.parametrize("form", ["alto", "hocr"])
def test_a_line_of_over_10_megabytes_is_read_whole(form):
    line = "a" * 11_000_000
    read = read_document(MARKUP[form].replace("château", line).encode(), form)
    assert (line in read.pages[0].text, "bateau" in read.pages[0].text, read.warnings) == (True, True, [])


@pytest.mark.parametrize("depth", [300, 50_000])
@pytest.mark.parametrize("form", ["hocr", "tei"])
def test_deep_nesting_is_read_or_refused_and_loses_nothing_in_silence(form, depth):
    data = MARKUP[form].replace("château", f"{'<b>' * depth}château{'</b>' * depth}").encode()
    if depth < 1000:
        assert "duchâteau,où" in read_document(data, form).pages[0].text.replace(" ", "")
    else:
        with pytest.raises(BadInput, match="nested too deep"):
            read_document(data, form)

import html
import io
import re
import shutil
import subprocess
import unicodedata

import cv2
import numpy as np
import pikepdf
import pypdfium2
import pytest
from PIL import Image, ImageOps
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from typecase.errors import BadInput
from typecase.export.pdf import Bookmark, PdfDocument, PdfPage, write_pdf
from typecase.export.pdf.pictures import ScanFile
from typecase.formats.files import disk_file
from typecase.formats.pdf import read_pdf
from typecase.formats.regions import TextLine
from typecase.formats.word_boxes import boxed_words
from typecase.formats.words import Word, runs_right_to_left
from typecase.home.settings import Limits
from typecase.images.decode import decode_page
from typecase.images.straight import quarter_turned

SIZE = 600, 900
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="poppler is not installed")
SCRIPTS = [
    "The ﬁrst ſtreet (No. 5) cost £3 \\ a-",
    "Ἐν ἀρχῇ ἦν ὁ λόγος, и слово было",
    "בראשית ברא אלהים את השמים",
    "في البدء خلق الله السماوات",
    "आरंभ में परमेश्वर ने",
    "起初神創造天地𠮷",
    "ในปฐมกาล พระเจ้า",
]


def picture():
    """Paper with a dark corner and a stripe, so that every turn and mirror image differs."""
    pixels = np.full(SIZE[::-1], 235, np.uint8)
    pixels[40:120, 30:200], pixels[300:700, 500:520] = 20, 90
    return Image.fromarray(pixels)


def line(text, top=200, slope=0):
    words, left = [], 40
    for word in text.split():
        start, stop, y = left, left + 12 * len(word), top + round(slope * left)
        start, stop = (SIZE[0] - stop, SIZE[0] - start) if runs_right_to_left(text) else (start, stop)
        words.append(Word(word, (start, y, stop, y + 24)))
        left += 12 * len(word) + 10
    return TextLine(tuple(words))


def written(folder, pages, **options):
    outcome = write_pdf(path := folder / "out.pdf", PdfDocument(pages, **options), Limits())
    assert (outcome.is_written, outcome.faults) == (True, [])
    with pikepdf.open(path) as pdf:
        assert pdf.check_pdf_syntax() == []
    return path


def page_of(source, blocks=(), frame=0, turn=0):
    return PdfPage(ScanFile(disk_file(source), frame, turn), blocks, SIZE[::-1] if turn % 180 else SIZE)


def with_text(folder, blocks, **options):
    picture().save(source := folder / "scan.png")
    return written(folder, [page_of(source, blocks)], **options)


def pixels_of(path, frame=0):
    return decode_page(disk_file(path), frame, Limits()).astype(int)


def images_in(path):
    with pikepdf.open(path) as pdf:
        streams = (each for each in pdf.objects if isinstance(each, pikepdf.Stream))
        return [each.read_raw_bytes() for each in streams if each.get("/Subtype") == "/Image"]


def pdftotext(path, *options):
    ended = subprocess.run(["pdftotext", *options, path, "-"], capture_output=True, text=True, check=True)
    assert not ended.stderr
    return "".join(each for each in ended.stdout if unicodedata.category(each) != "Cf")


@pytest.mark.parametrize(
    ("name", "mode", "options", "is_copied"),
    [
        ("a.jpg", "L", {}, True),
        ("a.jpg", "RGB", {"progressive": True}, True),
        ("a.jp2", "L", {}, True),
        ("a.jp2", "RGB", {}, True),
        ("a.j2k", "L", {}, True),
        ("a.tif", "1", {"compression": "group4", "strip_size": 1 << 20}, True),
        ("a.tif", "1", {"compression": "group4", "strip_size": 1 << 20, "tiffinfo": {262: 0}}, True),
        ("a.tif", "1", {"compression": "group4", "strip_size": 1 << 20, "tiffinfo": {266: 2}}, False),
        ("a.tif", "1", {"compression": "group4", "strip_size": 1000}, False),
        ("a.tif", "L", {"compression": "tiff_lzw"}, False),
        ("a.png", "1", {}, False),
        ("a.png", "P", {}, False),
        ("a.png", "RGBA", {}, False),
        ("a.webp", "RGB", {}, False),
    ],
)
def test_a_scan_keeps_its_pixels_and_where_possible_its_bytes(tmp_path, name, mode, options, is_copied):
    picture().convert(mode, dither=Image.Dither.NONE).save(source := tmp_path / name, **options)
    path = written(tmp_path, [page_of(source)])
    assert np.array_equal(pixels_of(path), pixels_of(source))
    (stored,) = images_in(path)
    assert stored in source.read_bytes() or not is_copied


@pytest.mark.parametrize("name", ["a.tif", "a.png"])
@pytest.mark.parametrize("shape", [(90, 60), (90, 60, 3)])
def test_sixteen_bits_are_all_kept(tmp_path, name, shape):
    deep = np.random.default_rng(0).integers(0, 1 << 16, shape, np.uint16)
    cv2.imwrite(str(source := tmp_path / name), deep[..., ::-1] if deep.ndim > 2 else deep)
    with pikepdf.open(written(tmp_path, [page_of(source)])) as pdf:
        (image,) = pdf.pages[0].Resources.XObject.values()
        assert image.read_bytes() == deep.astype(">u2").tobytes()


@pytest.mark.parametrize("name", ["a.jpg", "a.tif", "a.png"])
@pytest.mark.parametrize(
    ("orientation", "turn"), [(1, 90), (2, 0), (3, 270), (4, 0), (5, 0), (6, 180), (7, 0), (8, 90)]
)
def test_a_scan_is_shown_upright(tmp_path, name, orientation, turn):
    exif = Image.Exif()
    exif[274] = orientation
    picture().save(source := tmp_path / name, exif=exif)
    path = written(tmp_path, [page_of(source, turn=turn)])
    assert np.array_equal(pixels_of(path), quarter_turned(pixels_of(source), turn))


def test_a_scan_whose_size_in_points_is_rounded_is_not_blurred(tmp_path):
    picture().convert("1").resize((1959, 2167)).save(source := tmp_path / "a.png", dpi=(300, 300))
    assert np.array_equal(pixels_of(written(tmp_path, [page_of(source)])), pixels_of(source))


def test_a_fax_has_the_shape_of_its_paper_and_its_words_at_their_boxes(tmp_path):
    picture().save(source := tmp_path / "fax.tif", dpi=(200, 100))
    (page,) = read_pdf(written(tmp_path, [page_of(source, [[line("Fax")]])]).read_bytes()).pages
    assert (page.width, page.height, page.boxes) == (216, 648, ((14, 144, 27, 161),))


def test_text_in_any_script_reads_back_exactly(tmp_path):
    texts = [*SCRIPTS, "שנת 1948, (ה׳תש״ח) Berlin ו-20", "e\u0301 ^ ~ ll 𝔄"]
    lines = [line(text, 100 + 40 * place) for place, text in enumerate(texts)]
    read = read_pdf(with_text(tmp_path, [lines[5:], lines[:5]], title="Tom & <Jerry> (1)").read_bytes())
    assert read.pages[0].text == "\n".join([*texts[5:], "", *texts[:5]])
    assert (read.metadata.title, read.pages[0].layer_doubt) == ("Tom & <Jerry> (1)", None)


@needs_poppler
@pytest.mark.parametrize("text", SCRIPTS)
def test_poppler_reads_any_script(tmp_path, text):
    assert pdftotext(with_text(tmp_path, [[line(text)]])).strip() == text


@needs_poppler
@pytest.mark.parametrize("slope", [0, 0.05])
def test_words_lie_at_their_boxes(tmp_path, slope):
    own = line("Words of a crooked line keep their places", slope=slope)
    found = re.findall(
        r'<word xMin="(.+?)" yMin="(.+?)" xMax="(.+?)" yMax="(.+?)">(.+?)<',
        pdftotext(with_text(tmp_path, [[own]]), "-bbox"),
    )
    placed = {html.unescape(text): [float(edge) * 300 / 72 for edge in edges] for *edges, text in found}
    assert placed == {word.text: pytest.approx(word.box, abs=2) for word in own.words}


@needs_poppler
def test_words_whose_boxes_touch_or_overlap_stay_apart(tmp_path):
    boxes = [(100, 100, 200, 130), (200, 100, 400, 130), (300, 100, 380, 130)]
    path = with_text(tmp_path, [[TextLine(tuple(map(Word, ["one", "two", "six"], boxes)))]])
    assert pdftotext(path, "-raw").strip() == pdftotext(path).strip() == "one two six"


def test_words_without_a_box_of_their_own_keep_their_order(tmp_path):
    shared, later = (100, 100, 200, 130), (400, 100, 500, 130)
    boxes = [None, shared, shared, None, later, None]
    lines = [TextLine(tuple(map(Word, "abcdef", boxes))), TextLine((Word("no"), Word("box")))]
    upright = TextLine((Word("起初神創造天地", (500, 200, 530, 410)),))
    (page,) = read_pdf(with_text(tmp_path, [lines, [upright]]).read_bytes()).pages
    assert page.text == "a b c d e f\nno box\n\n起初神創造天地"
    lefts = [word.box[0] for word in boxed_words("a b c d e f", page.word_boxes[0])]
    assert lefts == sorted(set(lefts))
    assert page.boxes[2] == (120, 48, 127, 98)


def test_a_page_that_another_program_has_changed_is_still_read(tmp_path):
    path = with_text(tmp_path, [[line("The first line of the page"), line("and then the second one", 230)]])
    with pikepdf.open(path) as pdf:
        pdf.pages[0].contents_add(b"q Q", prepend=True)
        pdf.save(changed := io.BytesIO())
    assert read_pdf(changed.getvalue()).pages[0].text == "The first line of the page\nand then the second one"


def source_pdf(path, *, is_under=False):
    """Two pages that share one list of resources, each with a JPEG and old OCR. The first has a stamp."""
    canvas, jpegs = Canvas(str(path), (144, 216)), []
    for image in (picture(), ImageOps.mirror(picture())):
        image.save(jpeg := io.BytesIO(), "JPEG")
        jpegs.append(jpeg.getvalue())
        for step in ("text", "image")[:: 1 if is_under else -1]:
            canvas.saveState()
            if step == "image":
                canvas.drawImage(ImageReader(io.BytesIO(jpegs[-1])), 0, 0, 144, 216)
            else:
                canvas.drawString(10, 100, "Stale", mode=None if is_under else 3)
            canvas.restoreState()
        canvas.drawString(10, 10, "Stamp")
        canvas.showPage()
    canvas.save()
    with pikepdf.open(path, allow_overwriting_input=True) as pdf:
        first, second = pdf.pages
        for name, image in second.Resources.XObject.items():
            first.Resources.XObject[name] = image
        pdf.save(stream_decode_level=pikepdf.StreamDecodeLevel.generalized)
    return path


@pytest.mark.parametrize("is_under", [False, True])
@pytest.mark.parametrize(("rotate", "turn"), [(0, 0), (90, 0), (270, 180)])
def test_a_pdfs_page_is_copied_without_its_old_text_or_its_neighbours(tmp_path, is_under, rotate, turn):
    source = source_pdf(tmp_path / "source.pdf", is_under=is_under)
    with pikepdf.open(source, allow_overwriting_input=True) as pdf:
        pdf.Root.Pages.Rotate = rotate
        for page in pdf.pages:
            del page.obj["/Rotate"]
        pdf.save()
    path = written(tmp_path, [page_of(source, [[line("Fresh")]], turn=turn)])
    assert np.abs(pixels_of(path) - quarter_turned(pixels_of(source), turn)).mean() < 0.1
    (stored,) = images_in(path)
    assert stored in images_in(source)
    assert "Stale" not in pypdfium2.PdfDocument(path)[0].get_textpage().get_text_bounded()
    assert read_pdf(path.read_bytes()).pages[0].text == "Fresh"
    assert not shutil.which("pdftotext") or pdftotext(path).strip() == "Fresh"


@pytest.mark.parametrize("is_partial", [False, True])
def test_half_a_spread_brings_none_of_the_other_half_if_anything_is_withheld(tmp_path, is_partial):
    with pikepdf.open(source_pdf(source := tmp_path / "source.pdf"), allow_overwriting_input=True) as pdf:
        pdf.pages[0].CropBox = [72, 0, 144, 216]
        pdf.save()
    path = written(tmp_path, [page_of(source)], is_partial=is_partial)
    assert np.array_equal(pixels_of(path), pixels_of(source))
    with pikepdf.open(path) as pdf:
        widths = [each.Width for each in pdf.objects if isinstance(each, pikepdf.Stream) and "/Width" in each]
    assert widths == [300 if is_partial else 600]


def test_half_a_spread_in_type_brings_none_of_the_other_half_if_anything_is_withheld(tmp_path):
    canvas = Canvas(str(source := tmp_path / "spread.pdf"), (144, 216))
    canvas.drawString(10, 100, "Shown")
    canvas.drawString(200, 100, "Secret")
    canvas.save()
    for is_partial in (False, True):
        with pikepdf.open(written(tmp_path, [page_of(source)], is_partial=is_partial)) as pdf:
            content = b"".join(each.read_bytes() for each in pdf.objects if isinstance(each, pikepdf.Stream))
        assert (b"Secret" in content) != is_partial


def test_a_damaged_scan_costs_only_its_own_image(tmp_path):
    picture().save(sound := tmp_path / "sound.jpg")
    (cut := tmp_path / "cut.jpg").write_bytes(sound.read_bytes()[:2000])
    pages = [page_of(cut, [[line("Kept")]]), PdfPage(BadInput("It is gone."), [], None), page_of(sound)]
    outcome = write_pdf(path := tmp_path / "out.pdf", PdfDocument(pages), Limits())
    assert outcome.complaint("v").startswith("The PDF of v lacks the scans of 2 pages. cut.jpg: the image is cut short")
    assert images_in(path) == [sound.read_bytes()]
    assert [page.text for page in read_pdf(path.read_bytes()).pages] == ["Kept", "", ""]
    assert not write_pdf(none := tmp_path / "none.pdf", PdfDocument(pages[:2]), Limits()).is_written
    assert not none.exists()


def test_bookmarks_lead_to_their_place_and_the_file_is_the_same_every_time(tmp_path):
    marks = [Bookmark("Глава (1)", 0, children=[Bookmark("x" * 300, 0, (100, 300, 200, 320))])]
    first = with_text(tmp_path, [], bookmarks=marks).read_bytes()
    assert with_text(tmp_path, [], bookmarks=marks).read_bytes() == first
    found = list(pypdfium2.PdfDocument(first).get_toc())
    assert [(each.level, each.get_title()) for each in found] == [(0, "Глава (1)"), (1, "x" * 199 + "…")]
    assert found[1].get_dest().get_view()[1][:2] == [24, 144]

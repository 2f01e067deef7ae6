"""Each page is given its own image or none, and its boxes lie on the ink."""

import io

import pytest
from PIL import Image

from ib_assets.intake.page_images import images_of, volume_images
from ib_assets.intake.rows import pages
from ib_assets.intake.scans import PageReader
from ib_assets.intake.steps import STAGE
from ib_assets.intake.tables import PAGES
from ib_assets.pipeline import BOOKS
from tests.stepping import made_steps
from tests.typecase.formats.pdfs import column, lines, pdf, printed
from tests.typecase.formats.test_page_layouts import alto, block
from typecase.errors import BadInput
from typecase.graph.tables import rows_of
from typecase.home import Home
from typecase.home.settings import Settings


def saved(*images, form="PNG"):
    images[0].save(file := io.BytesIO(), form, save_all=len(images) > 1, append_images=images[1:])
    return file.getvalue()


def blank(size=(50, 100), frames=1, form="PNG"):
    return saved(*[Image.new("L", size, 255)] * frames, form=form)


def text(number, image=None):
    head = f"<Description><sourceImageInformation><fileName>{image}</fileName></sourceImageInformation></Description>"
    return alto(block(f"page {number}"), head if image else "")


def series(pattern, numbers, content=lambda _: blank()):
    return {pattern.format(number): content(number) for number in numbers}


def djvu(*leaves):
    word = '<LINE><WORD coords="1,9,5,2">word</WORD></LINE>'
    objects = (f'<OBJECT width="500" height="1000" usemap="x_{leaf:04}.djvu">{word}</OBJECT>' for leaf in leaves)
    return f"<DjVuXML><BODY>{''.join(objects)}</BODY></DjVuXML>"


def mets(*pairs):
    names = [name for pair in pairs for name in pair]
    files = "".join(f'<file ID="{name}"><FLocat href="{name}"/></file>' for name in names)
    divisions = "".join(f'<div TYPE="page"><fptr FILEID="{a}"/><fptr FILEID="{b}"/></div>' for a, b in pairs)
    return f'<mets><fileSec>{files}</fileSec><structMap TYPE="physical">{divisions}</structMap></mets>'


def found(library, files):
    """The first volume's rows, and its images."""
    library.put(files)
    library.add()
    entry = next(iter(sorted(library.entries(), key=lambda entry: entry.kind == "scans")))
    rows = rows_of(PAGES, entry.volume_id, pages(Settings(), entry, PageReader()))
    return rows, images_of(entry, entry.format, rows, library.limits)


def named(library, files):
    return [image and f"{image.file.name}{f'#{image.frame}' * bool(image.frame)}" for image in found(library, files)[1]]


ALTO = series("b/alto/{}.xml", (1, 2, 3), text)
TWO_PAGES = "The first page.\fThe second page."
DELIVERIES = {
    "a folder of images": (ALTO | series("b/images/{}.png", (1, 2, 3)), ["1.png", "2.png", "3.png"]),
    "one is missing": (ALTO | series("b/images/{}.png", (1, 3)), ["1.png", None, "3.png"]),
    "a cover has no text": (ALTO | series("b/images/{}.png", (0, 1, 2, 3)), ["1.png", "2.png", "3.png"]),
    "the images count from 0": (ALTO | series("b/images/{}.png", (0, 1, 2)), [None] * 3),
    "other names, same numbers": (ALTO | series("b/tif/s_0{}.png", (1, 2, 3)), ["s_01.png", "s_02.png", "s_03.png"]),
    "plates are no pages": (ALTO | series("b/plates/{}.png", (1, 2, 3)), [None] * 3),
    "the text names its image": (
        series("b/{}.xml", (1, 2), lambda n: text(n, f"C:\\scans\\s{9 - n}.tif")) | series("b/s{}.png", (7, 8)),
        ["s8.png", "s7.png"],
    ),
    "the names disagree": (
        series("b/{}.xml", (1, 2), lambda n: text(n, f"{n + 1}.png")) | series("b/{}.png", (1, 2, 3)),
        [None, None],
    ),
    "a METS file pairs them": (
        ALTO
        | series("b/images/s{}.png", (1, 2, 3))
        | {"b/mets.xml": mets(("2.xml", "s1.png"), ("1.xml", "s3.png"), ("3.xml", "s2.png"))},
        ["s1.png", "s3.png", "s2.png"],
    ),
    "a text file holds two pages": (
        {"b/1.txt": "One.", "b/2.txt": "Two.", "b/3.txt": "Three.", "b/4.txt": "Four.", "b/5.txt": "Five."}
        | {"b/0.txt": TWO_PAGES}
        | series("b/{}.png", range(6)),
        [None, None, "1.png", "2.png", "3.png", "4.png", "5.png"],
    ),
    "a TIFF of as many pages": ({"x.txt": TWO_PAGES, "x.tif": blank(frames=2, form="TIFF")}, ["x.tif", "x.tif#1"]),
    "a TIFF of more pages": ({"x.txt": TWO_PAGES, "x.tif": blank(frames=3, form="TIFF")}, [None, None]),
    "as many pictures by chance": ({"x.txt": TWO_PAGES} | series("photo{}.png", (1, 2)), [None, None]),
    "as many illustrations by chance": ({"x.txt": TWO_PAGES} | series("images/{}.png", (1, 2)), [None, None]),
    "as many images, named for the text": ({"x.txt": TWO_PAGES} | series("x/{}.png", (1, 2)), ["1.png", "2.png"]),
    "too many images for chance": (
        {"x.txt": "\f".join([TWO_PAGES] * 10)} | series("images/{}.png", range(20)),
        [f"{number}.png" for number in range(20)],
    ),
    "as many images, of the same shape": ({"x.xml": text(1), "images/1.png": blank()}, ["1.png"]),
    "as many images, of another shape": ({"x.xml": text(1), "x.png": blank((100, 50))}, [None]),
    "images among several books": ({"x.xml": text(1), "y.xml": text(2), "images/1.png": blank()}, [None]),
}


@pytest.mark.parametrize("name", DELIVERIES)
def test_a_delivery_gives_each_page_its_own_image_or_none(library, name):
    files, expected = DELIVERIES[name]
    assert named(library, files) == expected


def test_a_hathitrust_zip(library):
    inside = series("39015/0000000{}.txt", (1, 2), "Page {}.".format) | series("39015/0000000{}.jp2", (1, 2))
    assert named(library, {"39015.zip": library.zipped(inside)}) == ["00000001.jp2", "00000002.jp2"]


def test_the_internet_archive_reads_only_some_of_its_leaves(library):
    leaves = library.zipped(series("x_jp2/x_{:04}.jp2", range(5)))
    assert named(library, {"x_djvu.xml": djvu(1, 3), "x_jp2.zip": leaves}) == ["x_0001.jp2", "x_0003.jp2"]


@pytest.mark.parametrize(("order", "expected"), [(1, ["x.pdf", "x.pdf#1"]), (-1, [None, None])])
def test_a_pdf_beside_a_text_must_have_its_pages(library, order, expected):
    halves = lines()[:5], lines()[5:]
    drawn = pdf(*(lambda canvas, half=half: column(canvas, half) for half in halves[::order]))
    assert named(library, {"x.txt": "\f".join(map("\n".join, halves)), "x.pdf": drawn}) == expected


def test_boxes_are_scaled_and_are_not_placed_on_an_image_that_is_cropped_otherwise(library):
    _, images = found(library, ALTO | {"b/images/1.png": blank((500, 1000)), "b/images/3.png": blank((600, 1000))})
    assert images[0].placement(library.limits).box((100, 100, 210, 120)) == (50, 50, 105, 60)
    assert images[2].placement(library.limits).box((100, 100, 210, 120)) is None


def sideways_layer():
    def draw(canvas):
        canvas.translate(560, 0)
        canvas.rotate(90)
        canvas.translate(0, -100)
        column(canvas, lines())

    return pdf(draw)


def sideways_scan():
    return saved(
        Image.new("L", (1260, 1680), 255), printed(lines()).rotate(92, expand=True, fillcolor=255), form="TIFF"
    )


@pytest.mark.parametrize(("name", "make"), [("x.pdf", sideways_layer), ("x.tif", sideways_scan)])
def test_the_boxes_of_a_turned_page_hold_its_ink(library, name, make):
    rows, images = found(library, {name: make()})
    ink, placement = images[-1].upright(library.limits) < 128, images[-1].placement(library.limits)
    assert images[-1].turn == 90
    assert ink.shape == (placement.height, placement.width)
    whole = ink.sum()
    for edges in rows["line_boxes"][-1]:
        left, top, right, bottom = map(round, placement.box(edges))
        ink[top:bottom, left:right] = False
    assert ink.sum() < 0.05 * whole


def test_a_source_that_has_changed_or_is_gone_gives_no_images(library, tmp_path):
    home = Home(tmp_path / "home")
    library.registry = home.registry("books")
    library.put(series("b/{}.xml", (1, 2), text) | series("b/{}.png", (1, 2)))
    (volume,) = library.add().volume_ids
    assert volume_images(home, "00000", volume, Settings()) == []
    list(made_steps(BOOKS, home, STAGE.steps))
    assert [image.file.name for image in volume_images(home, "00000", volume, Settings())] == ["1.png", "2.png"]
    library.put({"b/0.xml": text(0)})
    with pytest.raises(BadInput, match="has changed since it was read"):
        volume_images(home, "00000", volume, Settings())
    (library.root / "b").rename(library.root / "c")
    with pytest.raises(BadInput, match="is no longer where it was added from"):
        volume_images(home, "00000", volume, Settings())

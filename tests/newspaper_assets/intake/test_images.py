"""Every kind of image gives the same upright grey page."""

import struct
import zlib

import numpy as np
import pypdfium2
import pytest
from PIL import ExifTags, Image

from tests.newspaper_assets.deliveries import saved
from typecase.errors import BadInput
from typecase.formats.files import disk_file
from typecase.home.settings import Limits
from typecase.images.decode import checked_size, count_pages, decode_page

# Ink in the top left corner alone, so that any turn or mirroring shows.
PAGE = np.full((320, 240), 255, np.uint8)
PAGE[:96, :48] = 0
GREY = Image.fromarray(PAGE)
SHADED = PAGE // 2 + 64


def turned(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return exif


def clear_paper():
    return Image.merge("LA", (Image.new("L", GREY.size), Image.fromarray(255 - PAGE)))


def rotated_pdf(tmp_path):
    pdf = pypdfium2.PdfDocument(saved(GREY.rotate(90, expand=True), "PDF", resolution=300))
    pdf[0].set_rotation(90)
    pdf.save(tmp_path / "turned.pdf")
    return (tmp_path / "turned.pdf").read_bytes()


def as_file(tmp_path, content):
    (path := tmp_path / "scan").write_bytes(content)
    return disk_file(path)


KINDS = {
    "jp2": (saved(GREY, "JPEG2000"), PAGE),
    "colour jp2": (saved(GREY.convert("RGB"), "JPEG2000"), PAGE),
    "jp2 of one level": (saved(GREY, "JPEG2000", num_resolutions=1), PAGE),
    "1-bit tiff": (saved(GREY.convert("1"), "TIFF", compression="group4"), PAGE),
    "16-bit tiff": (saved(Image.fromarray(SHADED.astype(np.uint16) * 257), "TIFF"), SHADED),
    "12 bits in 16": (saved(Image.fromarray(SHADED.astype(np.uint16) * 16), "TIFF"), SHADED),
    "cmyk tiff": (saved(GREY.convert("CMYK"), "TIFF", compression="tiff_lzw"), PAGE),
    "sideways tiff": (saved(GREY.rotate(90, expand=True), "TIFF", exif=turned(6)), PAGE),
    "cmyk jpeg": (saved(GREY.convert("CMYK"), "JPEG"), PAGE),
    "jpeg on its left": (saved(GREY.rotate(90, expand=True), "JPEG", exif=turned(6)), PAGE),
    "jpeg on its right": (saved(GREY.rotate(-90, expand=True), "JPEG", exif=turned(8)), PAGE),
    "jpeg on its head": (saved(GREY.rotate(180), "JPEG", exif=turned(3)), PAGE),
    "palette png": (saved(GREY.convert("P"), "PNG"), PAGE),
    "transparent png": (saved(clear_paper(), "PNG"), PAGE),
    "webp": (saved(GREY, "WEBP"), PAGE),
    "pdf at 72 dpi": (saved(GREY, "PDF"), PAGE),
    "1-bit pdf at 400 dpi": (saved(GREY.convert("1"), "PDF", resolution=400), PAGE),
}


@pytest.mark.parametrize("kind", [*KINDS, "rotated pdf"])
def test_each_kind_is_read_upright_at_its_own_size(tmp_path, kind):
    content, expected = KINDS.get(kind) or (rotated_pdf(tmp_path), PAGE)
    file = as_file(tmp_path, content)
    assert (count_pages(file, Limits()), checked_size(file, 0, Limits())) == (1, (240, 320))
    read = decode_page(file, 0, Limits())
    assert (read.shape, read.dtype) == (expected.shape, np.uint8)
    assert np.abs(read.astype(int) - expected).mean() < 1.5


@pytest.mark.parametrize("kind", ["jp2", "16-bit tiff", "jpeg on its left", "palette png", "webp", "pdf at 72 dpi"])
def test_a_file_that_is_cut_short_is_found_before_it_is_used(tmp_path, kind):
    content = KINDS[kind][0]
    with pytest.raises(BadInput, match="cut short"):
        checked_size(as_file(tmp_path, content[: len(content) * 3 // 4]), 0, Limits())


def test_a_pdf_whose_image_is_damaged_is_not_taken_for_blank_paper(tmp_path):
    content = saved(GREY, "PDF").replace(b"\xff\xd8\xff", b"\0\0\0")
    with pytest.raises(BadInput, match="cut short"):
        checked_size(as_file(tmp_path, content), 0, Limits())


def test_a_scan_of_130_megapixels(tmp_path):
    image = Image.new("1", (10_000, 13_000), 1)
    image.paste(0, (9_000, 12_000, 10_000, 13_000))
    read = decode_page(as_file(tmp_path, saved(image, "TIFF", compression="group4")), 0, Limits())
    assert (read.shape, read[0, 0], read[-1, -1]) == ((13_000, 10_000), 255, 0)


@pytest.mark.parametrize("read", [checked_size, decode_page])
def test_the_limit_refuses_from_the_header_alone(tmp_path, read):
    # The pixels are not there, so any attempt to decode them would give another message.
    content = saved(GREY, "PNG")
    header = b"IHDR" + struct.pack(">II", 50_000, 60_000) + content[24:29]
    content = content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]
    with pytest.raises(BadInput, match=r"50,000 by 60,000 pixels, and `limits\.megapixels` is 200"):
        read(as_file(tmp_path, content), 0, Limits())


@pytest.mark.parametrize(
    ("frames", "widths"),
    [
        ("page 1, preview 1", [1800]),
        ("preview 1, page 1", [1800]),
        ("page 1, half 1, preview 1", [1800]),
        ("page 1, preview 1, page 2, preview 2", [1800, 1800]),
        ("page 1, half 2", [1800, 900]),
    ],
)
def test_a_reduced_copy_in_a_tiff_is_no_page(tmp_path, frames, widths):
    def frame(size, seed):
        blots = np.random.default_rng(int(seed)).integers(0, 255, (40, 30), np.uint8)
        width = {"page": 1800, "half": 900, "preview": 150}[size]
        return Image.fromarray(blots).resize((width, width * 4 // 3), Image.Resampling.NEAREST)

    first, *rest = (frame(*each.split()) for each in frames.split(","))
    file = as_file(tmp_path, saved(first, "TIFF", save_all=True, append_images=rest, compression="packbits"))
    assert [checked_size(file, page, Limits())[0] for page in range(count_pages(file, Limits()))] == widths


def test_a_dark_border_makes_no_page_a_copy_and_thumbnails_may_stand_last(tmp_path):
    def bordered(seed, width):
        blots = np.pad(np.random.default_rng(seed).integers(200, 255, (80, 60), np.uint8), 4)
        return Image.fromarray(blots).resize((width, width * 4 // 3), Image.Resampling.NEAREST)

    first, *rest = bordered(1, 1800), bordered(2, 900), *[bordered(1, 1800).resize((160, 160))] * 2
    file = as_file(tmp_path, saved(first, "TIFF", save_all=True, append_images=rest, compression="packbits"))
    assert count_pages(file, Limits()) == 2

"""Makes a PDF's image of a scan. JPEG, JPEG 2000 and Group 4 are copied, and anything else is stored without loss."""

import io
import zlib
from contextlib import closing
from typing import IO, Any, NamedTuple

import cv2
import numpy as np
import pikepdf
import pypdfium2  # type: ignore[import-untyped]
import pypdfium2.raw as pdfium  # type: ignore[import-untyped]
from numpy.typing import NDArray
from pikepdf import Dictionary, Matrix, Name
from PIL import Image
from PIL.ExifTags import Base as Tag

from typecase.formats.pdf import open_pdf
from typecase.home.settings import Limits
from typecase.images import pdf_pages
from typecase.images.raster import opened_page, orientation_of, white_level

_POINTS_PER_INCH, _USUAL_DPI, _MIN_STATED_DPI = 72, 300, 100
"""A lower resolution than the least is a screen's, which programs write when they know none."""
_MAX_STRETCH = 5
_SPACES = {1: Name.DeviceGray, 3: Name.DeviceRGB, 4: Name.DeviceCMYK}
_PROFILE_CHANNELS = {b"GRAY": 1, b"RGB ": 3, b"CMYK": 4}
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_PNG_UP_FILTER, _PNG_PREDICTOR, _ROWS_AT_ONCE = 2, 12, 512
_DEEP_WHITE = 0xFFFF
_PNG_DEPTH_OFFSET = 24
_QUARTER_TURN = Matrix(0, -1, 1, 0, 0, 1)


class Picture(NamedTuple):
    """What a page shows."""

    form: pikepdf.Object
    """An image or a form XObject."""
    to_unit_square: Matrix
    """The transform under which the form fills the unit square."""
    size: tuple[float, float]
    """Its width and height in points."""
    pixels: tuple[int, int] | None = None
    """An image's width and height in pixels, which need not be square, as a fax's are not."""

    def turned(self, degrees: int) -> "Picture":
        """Return it turned clockwise by a multiple of 90 degrees."""
        matrix, size, pixels = self.to_unit_square, self.size, self.pixels
        for _ in range(degrees // 90 % 4):
            matrix, size, pixels = matrix @ _QUARTER_TURN, size[::-1], pixels and pixels[::-1]
        return Picture(self.form, matrix, size, pixels)


def form_of(pdf: pikepdf.Pdf, content: bytes, box: tuple[float, ...], resources: pikepdf.Object) -> pikepdf.Object:
    """Return a form XObject, which is a drawing that a page can place."""
    return pdf.make_stream(content, Type=Name.XObject, Subtype=Name.Form, BBox=list(box), Resources=resources)


def raster_picture(pdf: pikepdf.Pdf, stream: IO[bytes], index: int, limits: Limits) -> Picture:
    """Return a page of an image file, turned as its EXIF orientation says."""
    with opened_page(stream, index, limits) as image:
        dpi, profile = _resolution(image), image.info.get("icc_profile")
        if (stored := _copied(pdf, image, stream)) is None:
            deep = _deep_colour(image, stream)
            image.load()
            stored = _decoded(pdf, image) if deep is None else _deflated(pdf, deep)
        swap, down, along = orientation_of(image)
    if profile and _SPACES.get(channels := _PROFILE_CHANNELS.get(profile[16:20], 0), "") == stored.get("/ColorSpace"):
        stored.ColorSpace = [Name.ICCBased, pdf.make_stream(profile, N=channels)]
    pixels = int(stored.Width), int(stored.Height)
    size = pixels[0] * _POINTS_PER_INCH / dpi[0], pixels[1] * _POINTS_PER_INCH / dpi[1]
    size, pixels = (size[::-1], pixels[::-1]) if swap else (size, pixels)
    transposed = Matrix(0, -1, -1, 0, 1, 1) if swap else Matrix()
    return Picture(stored, transposed @ Matrix(along, 0, 0, down, along < 0, down < 0), size, pixels)


def drawn_page(pdf: pikepdf.Pdf, stream: IO[bytes], index: int, limits: Limits) -> Picture:
    """Return the pixels that a PDF's page shows, at the resolution of its scan, and nothing else of it."""
    width, height = pdf_pages.checked_size(stream, index, limits)
    stream.seek(0)
    with (
        closing(open_pdf(stream)) as source,
        closing(source[index]) as page,
        closing(pypdfium2.PdfBitmap.new_native(width, height, pdfium.FPDFBitmap_BGR)) as bitmap,
    ):
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
        pdfium.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, 0)
        pixels = bitmap.to_numpy()[..., ::-1]
        is_grey = all(np.array_equal(pixels[..., 0], pixels[..., channel]) for channel in (1, 2))
        return Picture(_deflated(pdf, pixels[..., 0] if is_grey else pixels), Matrix(), page.get_size())


def _resolution(image: Image.Image) -> tuple[float, float]:
    across, down = map(float, image.info.get("dpi", (0, 0)))
    is_credible = max(across, down) >= _MIN_STATED_DPI and 0 < across <= _MAX_STRETCH * down <= _MAX_STRETCH**2 * across
    return (across, down) if is_credible else (_USUAL_DPI, _USUAL_DPI)


def _image(pdf: pikepdf.Pdf, data: bytes, size: tuple[int, int], **entries: Any) -> pikepdf.Object:
    return pdf.make_stream(data, Type=Name.XObject, Subtype=Name.Image, Width=size[0], Height=size[1], **entries)


def _copied(pdf: pikepdf.Pdf, image: Image.Image, stream: IO[bytes]) -> pikepdf.Object | None:
    """Return the image with its bytes as they are, or None if a PDF cannot hold them."""
    if image.format in ("JPEG", "MPO"):
        stream.seek(0)
        space = _SPACES[len(image.getbands())]
        stored = _image(pdf, stream.read(), image.size, Filter=Name.DCTDecode, ColorSpace=space, BitsPerComponent=8)
        if image.mode == "CMYK" and "adobe" in image.info:
            stored.Decode = [1, 0] * 4
        return stored
    if image.format == "JPEG2000":
        stream.seek(0)
        stored = _image(pdf, stream.read(), image.size, Filter=Name.JPXDecode)
        if image.has_transparency_data:
            stored.SMaskInData = 1
        elif image.mode in ("L", "I;16", "RGB"):
            stored.ColorSpace = _SPACES[len(image.getbands())]
        return stored
    # Pillow turns a TIFF as it loads it, so one that is to be turned is decoded.
    tags = getattr(image, "tag_v2", {})
    return _group_4(pdf, image, stream) if tags.get(Tag.Orientation, 1) == 1 else None


def _group_4(pdf: pikepdf.Pdf, image: Any, stream: IO[bytes]) -> pikepdf.Object | None:
    """Return a TIFF's Group 4 data as it is, if it is in one strip. Several strips do not join into one stream."""
    if image.info.get("compression") != "group4" or len(offsets := image.tag_v2.get(Tag.StripOffsets, ())) != 1:
        return None
    stream.seek(offsets[0])
    data = stream.read(image.tag_v2.get(Tag.StripByteCounts, (-1,))[0])
    is_inverted = image.tag_v2.get(Tag.PhotometricInterpretation) == 1
    return _image(
        pdf,
        data.translate(_REVERSED_BITS) if image.tag_v2.get(Tag.FillOrder) == 2 else data,
        image.size,
        Filter=Name.CCITTFaxDecode,
        DecodeParms=Dictionary(K=-1, Columns=image.width, Rows=image.height, BlackIs1=is_inverted),
        ColorSpace=Name.DeviceGray,
        BitsPerComponent=1,
    )


def _deep_colour(image: Any, stream: IO[bytes]) -> NDArray[Any] | None:
    """Return the pixels of an image with 16 bits for each colour, of which Pillow would keep 8. Others give None."""
    tags = getattr(image, "tag_v2", {})
    if image.mode != "RGB" or tags.get(Tag.Orientation, 1) != 1:
        return None
    stream.seek(_PNG_DEPTH_OFFSET)
    if 16 not in (stream.read(1) if image.format == "PNG" else tags.get(Tag.BitsPerSample, ())):
        return None
    stream.seek(0)
    frames = (image.tell(), image.tell() + 1)
    is_read, pages = cv2.imdecodemulti(np.frombuffer(stream.read(), np.uint8), cv2.IMREAD_UNCHANGED, None, frames)
    return pages[0][..., 2::-1] if is_read else None


def _decoded(pdf: pikepdf.Pdf, image: Image.Image) -> pikepdf.Object:
    """Return a loaded image with the same pixels, on white where it is transparent."""
    if image.mode == "1":
        plain = Image.frombytes("1", image.size, image.tobytes())
        plain.save(file := io.BytesIO(), "TIFF", compression="group4", tiffinfo={Tag.RowsPerStrip: image.height})
        with Image.open(file) as strip:
            stored = _group_4(pdf, strip, file)
        assert stored is not None
        return stored
    if image.mode[0] in "IF":
        pixels = np.asarray(image)
        scale = _DEEP_WHITE / white_level(float(pixels.max()), image.mode)
        stored = _deflated(pdf, (pixels * np.float32(scale)).round().clip(0, _DEEP_WHITE).astype(np.uint16))
        if getattr(image, "tag_v2", {}).get(Tag.PhotometricInterpretation) == 0:
            stored.Decode = [1, 0]
        return stored
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return _deflated(pdf, np.asarray(image if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB")))


def _deflated(pdf: pikepdf.Pdf, pixels: NDArray[Any]) -> pikepdf.Object:
    """Return pixels of 8 or 16 bits, each row stored as its difference from the one above, as PNG does."""
    (height, width), channels = pixels.shape[:2], pixels.shape[2] if pixels.ndim > 2 else 1
    packer, packed, above = zlib.compressobj(), [], np.zeros((1, width * channels * pixels.itemsize), np.uint8)
    for top in range(0, height, _ROWS_AT_ONCE):
        strip = np.ascontiguousarray(pixels[top : top + _ROWS_AT_ONCE], pixels.dtype.newbyteorder(">"))
        rows = strip.reshape(len(strip), -1).view(np.uint8)
        packed.append(packer.compress(np.insert(np.diff(rows, axis=0, prepend=above), 0, _PNG_UP_FILTER, 1).tobytes()))
        above = rows[-1:]
    bits = 8 * pixels.itemsize
    return _image(
        pdf,
        b"".join([*packed, packer.flush()]),
        (width, height),
        Filter=Name.FlateDecode,
        DecodeParms=Dictionary(Predictor=_PNG_PREDICTOR, Colors=channels, BitsPerComponent=bits, Columns=width),
        ColorSpace=_SPACES[channels],
        BitsPerComponent=bits,
    )

"""Makes a scan's rows of `newspaper_tesseract_ocr`."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from newspaper_assets.crops.delivered import delivered_reading
from newspaper_assets.crops.records import Shape
from newspaper_assets.crops.rules.masks import Boxes, Centres, area, as_boxes, shared
from newspaper_assets.intake.reading import delivered_xml, load_image, page_size
from newspaper_assets.intake.records import Scan
from newspaper_assets.ocr.tables import TESSERACT_OCR
from typecase.errors import BadInput
from typecase.formats.records import Box
from typecase.graph.tables import Columns, record_lists
from typecase.home.settings import Settings
from typecase.images.prepare import page_pitch
from typecase.images.straight import Frame, Grey
from typecase.ocr import tessdata
from typecase.ocr.blocks import checked_language, read_block
from typecase.ocr.fitting import Fit, fit_page, sample_lines
from typecase.ocr.tesseract import Layout, Word, confidence_of, evidence, is_lettering, lines_of, text_of
from typecase.text.language import UNDETERMINED

# An advert may be one stack of lines, or have parts side by side, so both are tried.
_LAYOUTS: dict[Shape, tuple[Layout, ...]] = {
    "text": ("block",),
    "heading": ("block",),
    "boxed": ("block", "page"),
    "picture": ("page",),
}

_MAX_SAMPLED_CROPS = 4
_MAX_SAMPLED_AREA_RATIO = 8
_MIN_HOLE_SHARE_INSIDE = 0.5


@dataclass(frozen=True, slots=True)
class _PlacedCrop:
    frame: Frame
    box: Box
    shape: Shape


def tesseract_ocr(settings: Settings, scan: Scan, crops: pl.DataFrame) -> Columns:
    """Return the first reading of each crop: the delivered one if the crops were delivered, and else Tesseract's."""
    if "delivered" in crops["segmenter"] and (xml := delivered_xml(scan, settings.limits)):
        return delivered_reading(xml, *page_size(scan, settings.limits), scan.language)
    if scan.language and scan.language != UNDETERMINED and not tessdata.can_read(scan.language, settings.ocr.tessdata):
        missing = tessdata.missing_data(scan.language, settings.ocr.tessdata)
        raise BadInput(f"{scan.source}: its language is {scan.language!r}. {missing} Then add it again.")
    image = load_image(scan, settings.limits)
    height, width = image.shape
    placed = [
        _PlacedCrop(Frame(width, height, round(skew, 2)), tuple(box), shape)
        for skew, box, shape in crops.select("skew", "straight_box", "shape").iter_rows()
    ]
    pitch = page_pitch(image)
    largest = sorted(placed, key=lambda crop: (crop.shape != "text", -area(crop.box)))[:_MAX_SAMPLED_CROPS]
    largest = [
        crop
        for crop in largest
        if crop.shape == largest[0].shape and area(crop.box) > area(largest[0].box) / _MAX_SAMPLED_AREA_RATIO
    ]
    sample = sample_lines([crop.frame.cut(image, crop.box) for crop in largest], pitch)
    fit, language = fit_page(sample, pitch, scan.language, settings.ocr.tessdata)
    boxes = as_boxes([crop.box for crop in placed])
    readings = [_read(image, crop, holes, pitch, fit) for crop, holes in zip(placed, _holes(boxes), strict=True)]
    texts = [text_of(words) for words, _ in readings]
    if not scan.language:
        try:
            language = checked_language(
                [word for words, _ in readings for word in words], language, settings.ocr.tessdata
            )
        except BadInput as error:
            raise BadInput(f"{scan.source}: {error}") from error
    return {
        "crop": crops["crop"],
        "text": texts,
        "words": record_lists(TESSERACT_OCR.schema["words"], [_word_rows(words) for words, _ in readings]),
        "confidence": [confidence_of(words) for words, _ in readings],
        "language": [language] * len(placed),
        "fraktur": [used.fraktur for _, used in readings],
        "engine": ["tesseract"] * len(placed),
        "model": [used.describe(pitch) for _, used in readings],
    }


def _holes(boxes: Boxes) -> Iterator[list[Box]]:
    """Yield, for each box, the smaller boxes that lie mostly inside it.

    Text runs round a picture, so its box may hold the picture's. What lies there is read as the smaller crop.
    """
    centres, areas = Centres(boxes), (boxes[:, 2:] - boxes[:, :2]).clip(0).prod(axis=1)
    for box, own in zip(boxes.tolist(), areas, strict=True):
        near = centres.within(box)
        smaller = boxes[near[areas[near] < own]].tolist()
        yield [other for other in smaller if shared(other, box) > _MIN_HOLE_SHARE_INSIDE * area(other)]


def _read(image: Grey, crop: _PlacedCrop, holes: list[Box], pitch: float, fit: Fit) -> tuple[list[Word], Fit]:
    readings = (read_block(image, crop.frame, crop.box, pitch, fit, layout, holes) for layout in _LAYOUTS[crop.shape])
    words, used = max(readings, key=lambda reading: evidence(reading[0]))
    if crop.shape == "picture":
        words = [word for line in lines_of(words) if is_lettering(line) for word in line]
    return words, used


def _word_rows(words: list[Word]) -> list[tuple[str, int, int, int, int, int, float]]:
    return [
        (word.text, number, *word.box, word.confidence) for number, line in enumerate(lines_of(words)) for word in line
    ]

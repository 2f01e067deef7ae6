"""Takes crops and a first reading from the ALTO or PAGE-XML that came with a scan."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from statistics import median

from newspaper_assets.crops.records import Crop, Shape
from newspaper_assets.ocr.tables import TESSERACT_OCR
from typecase.errors import BadInput
from typecase.formats.alto import alto_layouts
from typecase.formats.layout import enclosing
from typecase.formats.markup import local_name, parse
from typecase.formats.page_xml import page_xml_layouts
from typecase.formats.records import Box
from typecase.formats.regions import PageLayout, Region, TextLine, only_page
from typecase.formats.words import Word
from typecase.graph.tables import Columns, record_lists
from typecase.text.direction import is_right_to_left
from typecase.text.language import volume_language

_READERS = {"alto": alto_layouts, "PcGts": page_xml_layouts}
_REMEDY = "Replace it, or set newspapers.delivered_ocr=false to read the image"
_MAX_DISTORTION_RATIO = 1.03
_MIN_LARGER_TYPE_RATIO = 1.3
_MAX_HEADING_LINES = 4

_WordRow = tuple[str, int, int, int, int, int, float | None]
_MAX_SHARE_OF_LINES_OUTSIDE = 0.05
_MIN_RULE_LENGTH_IN_THICKNESSES = 5


def delivered_crops(xml: bytes, width: int, height: int) -> list[Crop]:
    """Return the file's regions as crops, in the file's reading order, and in pixels of an image of this size."""
    page = _placed_page(xml, width, height)
    usual = _type_size([line for region in page.regions for line in region.lines])
    crops = []
    for region in page.regions:
        assert region.box
        size = _type_size(region.lines)
        shape, headed = (region.kind, region.headed) if region.kind else _shape_of(region.lines, usual)
        rule = _rule_above(region.box, page)
        crops.append(Crop(region.box, shape, type_size=size, rule_above=rule, headed=headed or shape == "heading"))
    return crops


def delivered_reading(xml: bytes, width: int, height: int, language: str | None) -> Columns:
    """Return the rows of `newspaper_tesseract_ocr` for the crops of `delivered_crops`."""
    page = _placed_page(xml, width, height)
    texts, count = [region.text for region in page.regions], len(page.regions)
    words = [_word_rows(region) for region in page.regions]
    return {
        "crop": range(count),
        "text": texts,
        "words": record_lists(TESSERACT_OCR.schema["words"], words),
        "confidence": list(map(_mean_confidence, words)),
        "language": [language or volume_language(texts)] * count,
        "fraktur": [region.fraktur for region in page.regions],
        "engine": ["delivered"] * count,
        "model": [f"{page.format} from {page.software}" if page.software else page.format] * count,
    }


def _placed_page(xml: bytes, width: int, height: int) -> PageLayout:
    """Return the regions that hold text or a picture, with a box in pixels for each region, line and word."""
    try:
        page = _layout(xml)
        scale = _Scale(page, width, height)
        kept = [region for region in page.regions if region.lines or (region.kind and region.box)]
        return replace(page, regions=[_placed(region, scale) for region in kept], rules=list(map(scale, page.rules)))
    except BadInput as error:
        raise BadInput(f"the delivered OCR cannot be used: {error}. {_REMEDY}") from error


def _layout(xml: bytes) -> PageLayout:
    try:
        root, warnings = parse(xml)
    except BadInput as error:
        raise BadInput(str(error).removesuffix(". Fetch it again")) from error
    if warnings:
        raise BadInput("; ".join(warnings))
    if local_name(root) not in _READERS:
        raise BadInput(f"it is neither ALTO nor PAGE-XML, but <{local_name(root)}>")
    page = only_page(_READERS[local_name(root)](root))
    if any(not region.kind for region in page.regions) and not any(region.lines for region in page.regions):
        raise BadInput("it marks out blocks of text, but holds none of their text")
    return page


class _Scale:
    """Converts boxes from the file's unit to pixels.

    The page's stated size gives the scale, whatever the unit or the image's resolution.
    """

    def __init__(self, page: PageLayout, width: int, height: int) -> None:
        if page.width and page.height and page.width > 0 and page.height > 0:
            stated = page.width, page.height
        elif page.unit == "pixel":
            stated = width, height
        else:
            raise BadInput(f"it measures in {page.unit} and gives no size for the page")
        self.across, self.down, self.width, self.height = width / stated[0], height / stated[1], width, height
        if max(self.across / self.down, self.down / self.across) > _MAX_DISTORTION_RATIO:
            raise BadInput(
                f"its page is {stated[0]} by {stated[1]}, which is not the shape of the image, {width} by {height}"
            )
        boxes = [box for region in page.regions for line in region.lines if (box := line.box or region.box)]
        outside = sum(x0 + x1 > 2 * stated[0] or y0 + y1 > 2 * stated[1] for x0, y0, x1, y1 in boxes)
        if outside > _MAX_SHARE_OF_LINES_OUTSIDE * len(boxes):
            raise BadInput(f"{outside} of its {len(boxes)} lines lie outside a page of {stated[0]} by {stated[1]}")

    def __call__(self, box: Box) -> Box:
        x0, x1 = _span(box[0] * self.across, box[2] * self.across, self.width)
        y0, y1 = _span(box[1] * self.down, box[3] * self.down, self.height)
        return x0, y0, x1, y1


def _span(start: float, end: float, limit: int) -> tuple[int, int]:
    """Return a span rounded to whole pixels, at least one pixel long and within the image."""
    first = min(max(round(start), 0), limit - 1)
    return first, min(max(round(end), first + 1), limit)


def _placed(region: Region, scale: _Scale) -> Region:
    """Return a region with all its boxes in pixels.

    Lines without a box share their region's height, and words without one share their line's width.
    """
    trusted = region.box if region.kind or _holds_its_lines(region) else None
    box = trusted or enclosing(line.box for line in region.lines) or region.box
    if not box:
        raise BadInput(f"it does not say where the text {region.text[:30]!r} lies")
    left, top, right, bottom = box = scale(box)
    step = (bottom - top) / max(len(region.lines), 1)
    shares = iter((left, int(top + i * step), right, round(top + (i + 1) * step)) for i in range(len(region.lines)))
    paragraphs = tuple(tuple(_placed_line(line, next(shares), scale) for line in own) for own in region.paragraphs)
    return replace(region, box=box, paragraphs=paragraphs)


def _holds_its_lines(region: Region) -> bool:
    """Tell whether the centre of each line lies in its region's box.

    Some Chronicling America batches have each block's width and height the wrong way round.
    """
    if not region.box:
        return False
    left, top, right, bottom = region.box
    boxes = (line.box for line in region.lines if line.box)
    return all(2 * left < x0 + x1 < 2 * right and 2 * top < y0 + y1 < 2 * bottom for x0, y0, x1, y1 in boxes)


def _placed_line(line: TextLine, share: Box, scale: _Scale) -> TextLine:
    """Return a line with all its boxes in pixels. `share` is its box if the file gives none."""
    left, top, right, bottom = box = scale(line.box) if line.box else share
    starts = list(accumulate((len(word.text) + 1 for word in line.words), initial=0))
    start, end = (right, left) if is_right_to_left(line.text) else (left, right)
    letter = (end - start) / (starts[-1] - 1)
    words = []
    for word, offset in zip(line.words, starts, strict=False):
        x0, x1 = sorted(round(start + letters * letter) for letters in (offset, offset + len(word.text)))
        words.append(word._replace(box=scale(word.box) if word.box else (x0, top, x1, bottom)))
    return TextLine(tuple(words), box)


def _type_size(lines: Sequence[TextLine]) -> float | None:
    heights = [word.box[3] - word.box[1] for line in lines for word in line.words if word.box and _is_word(word)]
    return float(median(heights)) if heights else None


def _is_word(word: Word) -> bool:
    return sum(map(str.isalnum, word.text)) > 1


def _shape_of(lines: Sequence[TextLine], usual: float | None) -> tuple[Shape, bool]:
    """Return the shape of a block that the file does not label, and whether it opens with a heading."""
    if len(lines) <= _MAX_HEADING_LINES and usual and (_type_size(lines) or 0) > _MIN_LARGER_TYPE_RATIO * usual:
        return "heading", True
    rest = _type_size(lines[1:])
    return "text", bool(rest and (_type_size(lines[:1]) or 0) > _MIN_LARGER_TYPE_RATIO * rest)


def _rule_above(box: Box, page: PageLayout) -> Box | None:
    """Return the nearest level rule over a box, with no other region between them."""

    def over(other: Box) -> bool:
        shared = min(box[2], other[2]) - max(box[0], other[0])
        return 2 * shared > min(box[2] - box[0], other[2] - other[0]) and other[1] < box[1]

    level = (rule for rule in page.rules if rule[2] - rule[0] > _MIN_RULE_LENGTH_IN_THICKNESSES * (rule[3] - rule[1]))
    rule = max(filter(over, level), key=lambda rule: rule[3], default=None)
    between = (region.box for region in page.regions if rule and region.box and region.box[1] > rule[1])
    return None if any(map(over, between)) else rule


def _word_rows(region: Region) -> list[_WordRow]:
    numbered = ((number, word) for number, line in enumerate(region.lines) for word in line.words)
    return [(word.text, number, *word.box, word.confidence) for number, word in numbered if word.box]


def _mean_confidence(words: Sequence[_WordRow]) -> float | None:
    rated = [(len(text), confidence) for text, *_, confidence in words if confidence is not None]
    return sum(length * value for length, value in rated) / sum(length for length, _ in rated) if rated else None

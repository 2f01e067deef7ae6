"""Compares a PDF's doubtful text layers with what their pages show, and reads by OCR the pages that they fail."""

import re
from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING

from rapidfuzz import fuzz

from ib_assets.intake.scans import BY_TESSERACT, PageReader
from typecase.errors import BadInput, MachineFault
from typecase.formats.files import File
from typecase.formats.layout import enclosing
from typecase.formats.records import Box, Document, Page, WordBoxes
from typecase.home.settings import Limits

if TYPE_CHECKING:
    from typecase.images.straight import Grey

_MIN_AGREEMENT = 0.7
"""A layer is the page's text if it holds this share of the letters that OCR reads, in similar lines."""
_MIN_LIKE_LINE_PERCENT, _MIN_SAME_LINE_PERCENT = 60, 85
_LINE = re.compile(r"[^\n]*\S[^\n]*")
_MIN_NEW_LETTERS, _MIN_NEW_LINES = 20, 1.5
_MIN_LINE_COUNT_RATIO = 0.9
"""Two pages are about as long when one has this share of the other's lines."""
_MIN_PROVED_PAGES = 3
"""After this many pages in no known language have proved right, the book is taken to be in a rare one."""
_MAX_LINES_SOUGHT = 200
_MAX_CHARS_COMPARED = 50_000


def lacks_text_layer(document: Document) -> bool:
    """Tell whether most pages of a PDF may need OCR, so that any other format of the book is the better source."""
    if document.format != "pdf":
        return False
    from typecase.formats.pdf import doubts

    lacking = (doubts.NO_LAYER, doubts.STAMP_ONLY, doubts.GLYPH_CODES)
    return 2 * sum(page.layer_doubt in lacking for page in document.pages) > len(document.pages)


def with_layers_checked(document: Document, file: File, reader: PageReader, limits: Limits) -> Document:
    """Return the document with OCR for each page whose layer is not its text. Other formats are unchanged."""
    if not any(page.layer_doubt for page in document.pages):
        return document
    from typecase.formats.pdf import doubts

    pages, warnings, proved = list(document.pages), list(document.warnings), Counter[bool]()
    whole_pages: list[int] = []
    for index, layer in enumerate(document.pages):
        # Wide margins look like a layer that stops short, until some pages of that length have proved whole.
        as_long = sum(
            _MIN_LINE_COUNT_RATIO * lines <= len(layer.boxes) <= lines / _MIN_LINE_COUNT_RATIO for lines in whole_pages
        )
        if layer.layer_doubt == doubts.SHORT_LAYER and as_long >= _MIN_PROVED_PAGES:
            continue
        is_trusted = proved[True] >= _MIN_PROVED_PAGES and not proved[False]
        if not layer.layer_doubt or (layer.layer_doubt == doubts.NO_LANGUAGE and is_trusted):
            continue
        try:
            pages[index] = _best_reading(layer, _image(file, index, layer, limits), reader)
        except (BadInput, MachineFault) as error:
            # Missing language data stops a run of scans. It must not stop a book of which only a plate needs it.
            if isinstance(error, MachineFault) and lacks_text_layer(document):
                raise
            if layer.layer_doubt not in (doubts.NO_LANGUAGE, doubts.SHORT_LAYER):
                pages[index] = _unread(layer, str(error).rstrip("."))
                warnings.append(f"{file.name}, page {index + 1} is lost: {str(error).rstrip('.')}")
        if layer.layer_doubt == doubts.NO_LANGUAGE:
            proved[pages[index].read_by != "ocr"] += 1
        elif layer.layer_doubt == doubts.SHORT_LAYER and pages[index] is layer:
            whole_pages.append(len(layer.boxes))
    has_ocr = any(page.read_by == "ocr" for page in pages)
    metadata = document.metadata.over(BY_TESSERACT) if has_ocr else document.metadata
    return replace(document, pages=pages, metadata=metadata, warnings=warnings)


def _image(file: File, index: int, layer: Page, limits: Limits) -> "Grey":
    from typecase.formats.pdf.doubts import STAMP_ONLY
    from typecase.images.contrast import positive
    from typecase.images.pdf_pages import checked_size, decode_page

    with file.seekable(limits) as stream:
        checked_size(stream, index, limits)
        return positive(decode_page(stream, index, limits, with_text=layer.layer_doubt != STAMP_ONLY))


def _best_reading(layer: Page, image: "Grey", reader: PageReader) -> Page:
    """Return a page's layer, its reading by OCR, or the two combined, according to the doubt about the layer."""
    from typecase.formats.pdf import doubts

    doubt = layer.layer_doubt
    is_partial = doubt in (doubts.PARTIAL_LAYER, doubts.SHORT_LAYER, doubts.STAMP_ONLY)
    if is_partial and not _shows_more(layer, image):
        return layer
    read = replace(reader.read(image), layer_doubt=doubt)
    if doubt == doubts.NO_LAYER:
        return read
    if read.fault or not read.text:
        # A picture beside a sound layer is no fault, but a whole scan that has only a stamp is.
        if doubt == doubts.GLYPH_CODES:
            return _unread(layer, read.fault or "OCR found no text in its image")
        return _under_stamp(read, layer) if doubt == doubts.STAMP_ONLY and read.fault else layer
    if doubt == doubts.GLYPH_CODES:
        return read
    if _holds_reading(layer, read):
        return _completed(layer, read) if is_partial else layer
    return _under_stamp(read, layer) if doubt == doubts.STAMP_ONLY else read


def _shows_more(layer: Page, image: "Grey") -> bool:
    """Tell whether the image has rows of letters where the layer has no line, which is far quicker than OCR."""
    from typecase.images.letters import printed_lines
    from typecase.images.straight import quarter_turned

    upright = quarter_turned(image, layer.turn).copy()
    scale = upright.shape[1] / (layer.width or 1)
    written = 0.0
    for left, top, right, bottom in filter(None, layer.boxes):
        margin, written = (bottom - top) / 3, written + (right - left) * scale
        rows = slice(max(0, round((top - margin) * scale)), round((bottom + margin) * scale))
        upright[rows, max(0, round((left - margin) * scale)) : round((right + margin) * scale)] = upright.max()
    # The scan may lie on its side.
    unwritten = (printed_lines(quarter_turned(upright, turn), _MAX_LINES_SOUGHT) for turn in (0, 90))
    least = min((1 - _MIN_AGREEMENT) * written, _MIN_NEW_LINES * written / max(len(layer.boxes), 1))
    return any(sum(box[2] - box[0] for box, _ in lines) > least for lines in unwritten)


def _completed(layer: Page, read: Page) -> Page:
    """Add the lines that OCR read and a sound layer lacks, above the first of the layer's that lies under them."""
    known, scale = _letters(layer.text[:_MAX_CHARS_COMPARED]), (layer.width or 1) / (read.width or 1)
    lines, boxes, words = [], [], []
    for line, found, edges in zip(_LINE.findall(read.text), read.boxes, _word_boxes(read), strict=True):
        left, top, right, bottom = (round(edge * scale) for edge in found or (0, 0, 0, 0))
        x, y = (left + right) / 2, (top + bottom) / 2
        is_covered = any(box and box[0] <= x <= box[2] and box[1] <= y <= box[3] for box in layer.boxes)
        if not is_covered and fuzz.partial_ratio(_letters(line), known) < _MIN_SAME_LINE_PERCENT:
            lines.append(line)
            boxes.append((left, top, right, bottom))
            words.append(tuple(edge and round(edge * scale) for edge in edges))
    if read.turn != layer.turn or len(_letters("".join(lines))) < _MIN_NEW_LETTERS:
        return layer
    left, top, right, _ = enclosing(boxes) or (0, 0, 0, 0)
    under = (i for i, box in enumerate(layer.boxes) if box and box[1] > top and box[0] < right and box[2] > left)
    place = next(under, len(layer.boxes))
    at = [*(line.start() for line in _LINE.finditer(layer.text)), len(layer.text)][place]
    roles = layer.roles or (None,) * len(layer.boxes)
    return replace(
        layer,
        text="\n\n".join(filter(None, (layer.text[:at].strip("\n"), "\n".join(lines), layer.text[at:]))),
        boxes=(*layer.boxes[:place], *boxes, *layer.boxes[place:]),
        roles=(*roles[:place], *(None,) * len(boxes), *roles[place:]),
        word_boxes=(*_word_boxes(layer)[:place], *words, *_word_boxes(layer)[place:]),
        read_by="ocr",
    )


def _word_boxes(page: Page) -> tuple[WordBoxes, ...]:
    """Return the boxes of each line's words, with an entry for every line even if the page has none."""
    return page.word_boxes or ((),) * len(page.boxes)


def _holds_reading(layer: Page, read: Page) -> bool:
    """Tell whether the layer has nearly all the lines that OCR read, whatever their order."""
    known, lines = _letters(layer.text[:_MAX_CHARS_COMPARED]), list(map(_letters, read.text.split("\n")))
    new = sum(
        len(line)
        for line in lines
        if len(line) > len(known) or fuzz.partial_ratio(line, known) < _MIN_LIKE_LINE_PERCENT
    )
    return new < max(_MIN_NEW_LETTERS, (1 - _MIN_AGREEMENT) * sum(map(len, lines)))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()


def _under_stamp(read: Page, layer: Page) -> Page:
    """Return the reading of a scan, followed by the words that the PDF prints on it."""
    stamp: tuple[Box | None, ...] = (None,) * len(layer.boxes)
    return replace(
        read,
        text=f"{read.text}\n\n{layer.text}".lstrip("\n"),
        boxes=read.boxes + stamp,
        word_boxes=_word_boxes(read) + ((),) * len(stamp),
        roles=(read.roles or (None,) * len(read.boxes)) + ("watermark",) * len(stamp),
    )


def _unread(layer: Page, cause: str) -> Page:
    """Return a page with the fault that OCR could not replace its layer. Glyph codes are marked as debris."""
    from typecase.formats.pdf.doubts import GLYPH_CODES

    roles = ("debris",) * len(layer.boxes) if layer.layer_doubt == GLYPH_CODES else layer.roles
    return replace(layer, roles=roles, fault=f"{layer.layer_doubt}, and {cause}")

"""A scan's tables, made from crops and text that a test states, with no OCR."""

import polars as pl

from newspaper_assets.crop_types.tables import ADVERT, CONTENT, CROP_TYPES, MASTHEAD, PICTURE
from newspaper_assets.crops import tables
from newspaper_assets.crops.delivered import delivered_crops, delivered_reading
from newspaper_assets.crops.records import Crop, crop_columns
from newspaper_assets.intake.records import Scan
from newspaper_assets.intake.tables import SCANS
from newspaper_assets.ocr.best_text import best_text
from newspaper_assets.ocr.lines import lines
from newspaper_assets.ocr.tables import BEST_TEXT, LINES, NEURAL_OCR, TESSERACT_OCR
from newspaper_assets.reading_order.rows import ordered
from newspaper_assets.reading_order.tables import READING_ORDER
from newspaper_assets.stories.assembling import assemble
from newspaper_assets.stories.model import shipped_models
from newspaper_assets.stories.pages import ScanRows
from newspaper_assets.stories.rows import articles, part_columns
from newspaper_assets.stories.tables import ARTICLES, STORY_PARTS
from typecase.graph.tables import rows_of
from typecase.home.settings import Settings
from typecase.images.straight import Frame

SCAN = Scan("scan", "issue", "/scans/1.tif", language="eng")


def stated_tables(crops, texts, frame, second=(), settings=None, types=()):
    """Each word gets a box of its own, on a grid within its crop."""
    rows = []
    for number, (crop, text) in enumerate(zip(crops, texts, strict=True)):
        words = []
        for line, printed in enumerate(filter(None, text.split("\n"))):
            for i, word in enumerate(printed.split()):
                x, y = crop.box[0] + 10 * i, crop.box[1] + 10 * line
                words.append(
                    {"text": word, "line": line, "x0": x, "y0": y, "x1": x + 9, "y1": y + 9, "confidence": 0.5}
                )
        reading = {"language": "eng", "fraktur": False, "engine": "tesseract", "model": "5"}
        rows.append({"scan_id": "scan", "crop": number, "text": text, "words": words} | reading)
    first = pl.DataFrame(rows, TESSERACT_OCR.schema)
    printed = [line for number, pair in enumerate(zip(crops, texts, strict=True)) for line in _lines(number, *pair)]
    return _derived(crop_columns(crops, frame, "rules"), first, second, settings or Settings(), frame, types, printed)


def _lines(number, crop, text):
    """The lines share their crop's height. A heading's are larger and bolder."""
    printed, (left, top, right, bottom) = list(filter(None, text.split("\n"))), crop.box
    for line, words in enumerate(printed):
        is_heading = crop.shape == "heading" or (crop.headed and words in text.split("\n\n")[0])
        y, step = top + (bottom - top) * line // len(printed), (bottom - top) // len(printed)
        yield {
            "scan_id": "scan",
            "crop": number,
            "line": line,
            "text": words,
            "confidence": 0.9,
            "box": [left, y, right, y + max(step - 2, 1)],
            "size": crop.type_size or (24 if is_heading else 12),
            "weight": 4 if is_heading else 2,
            "rule_width": 0,
            "rules": 0,
            "is_ornament": False,
        }


def demo_tables(page):
    crops = [Crop(crop.box, crop.shape, headed=crop.headed) for crop in page.crops]
    types = [
        MASTHEAD if not crop.article else {"boxed": ADVERT, "picture": PICTURE}.get(crop.shape, CONTENT)
        for crop in page.crops
    ]
    return stated_tables(crops, [crop.text for crop in page.crops], page.frame, types=types)


def delivered_tables(xml, width, height, settings=None):
    crops = crop_columns(delivered_crops(xml, width, height), Frame(width, height), "delivered")
    first = rows_of(TESSERACT_OCR, "scan", delivered_reading(xml, width, height, "eng"))
    return _derived(crops, first, (), settings or Settings(), Frame(width, height))


def _derived(columns, first, second, settings, frame, types=(), printed=None):
    crops = rows_of(tables.CROPS, "scan", columns)
    neural = pl.DataFrame(list(second), NEURAL_OCR.schema)
    text = rows_of(BEST_TEXT, "scan", best_text(settings, SCAN, crops, first, neural))
    order = rows_of(READING_ORDER, "scan", ordered(settings, SCAN, crops, text))
    typed = pl.DataFrame(
        [{"crop": crop, "type": name, "confidence": 0.9} for crop, name in enumerate(types)], CROP_TYPES.schema
    )
    if printed is None:
        measured = rows_of(LINES, "scan", lines(settings, SCAN, crops, first))
    else:
        measured = pl.DataFrame(printed, LINES.schema)
    record = pl.DataFrame([{"scan_id": "scan", "page": 0, "width": frame.width, "height": frame.height}], SCANS.schema)
    scans = [ScanRows(record, crops, measured, text, order, typed, "eng")]
    parts = rows_of(STORY_PARTS, "issue", part_columns(assemble(scans, shipped_models()), scans, "eng"))
    joined = rows_of(ARTICLES, "scan", articles(settings, SCAN, parts))
    made = (tables.CROPS, TESSERACT_OCR, LINES, NEURAL_OCR, BEST_TEXT, READING_ORDER, STORY_PARTS, ARTICLES)
    return dict(
        zip((table.name for table in made), (crops, first, measured, neural, text, order, parts, joined), strict=True)
    )

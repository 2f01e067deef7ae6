"""Sets made-up pages line by line, and gives the rows that reading them would."""

import textwrap

import polars as pl

from newspaper_assets.crop_types.tables import CONTENT, CROP_TYPES
from newspaper_assets.crops.records import Crop, crop_columns
from newspaper_assets.crops.tables import CROPS
from newspaper_assets.intake.records import Scan
from newspaper_assets.intake.tables import SCANS
from newspaper_assets.ocr.tables import BEST_TEXT, LINES
from newspaper_assets.reading_order.tables import READING_ORDER
from newspaper_assets.stories.assembling import assemble
from newspaper_assets.stories.model import shipped_models
from newspaper_assets.stories.pages import ScanRows
from newspaper_assets.stories.rows import articles, part_columns, stories
from newspaper_assets.stories.tables import ARTICLES, STORIES, STORY_PARTS
from typecase.graph.tables import rows_of
from typecase.images.straight import Frame

COLUMN, PITCH, SIZE, LETTERS = 400, 18, 12, 40


class SetPage:
    """Each `crop` opens a crop under whatever its column holds, and the other methods add lines to it."""

    def __init__(self, number=0):
        self.number, self._feet, self._crops, self._rule = number, {}, [], 0

    def crop(self, column, kind=CONTENT, shape="text"):
        self._column = column
        self._crops.append({"type": kind, "shape": shape, "lines": [], "texts": []})
        return self

    def rule(self, share=0.5):
        self._rule = round(share * COLUMN)
        self._feet[self._column] = self._feet.get(self._column, 100) + PITCH
        return self

    def head(self, text, size=2.0, weight=1.7, second=None):
        width = min(COLUMN, round(len(text) * 10 * size**0.5))
        self._line(text, (COLUMN - width) // 2, width, size, weight, second)
        self._crops[-1]["texts"].append(text)
        return self

    def text(self, text):
        lines = textwrap.wrap(text, LETTERS)
        for number, line in enumerate(lines):
            indent = 15 * (not number and text[0].isupper())
            is_short = number == len(lines) - 1 and text.endswith(".")
            self._line(line, indent, len(line) * 9 if is_short else COLUMN - indent, 1, 1, None)
        self._crops[-1]["texts"].append(text)
        return self

    def _line(self, text, indent, width, size, weight, second):
        x, y = 50 + self._column * (COLUMN + 15) + indent, self._feet.get(self._column, 100)
        self._feet[self._column] = y + round(PITCH * size)
        own = {"text": text, "box": [x, y, x + width, y + round(SIZE * size)], "second_reading": second}
        style = {"size": SIZE * size, "weight": 2 * weight, "confidence": 0.9, "is_ornament": False}
        self._crops[-1]["lines"].append(own | style | {"rule_width": self._rule, "rules": int(self._rule > 0)})
        self._rule = 0

    def rows(self):
        scan_id, crops, lines = f"p{self.number + 1}", [], []
        for number, crop in enumerate(self._crops):
            left, top, right, bottom = zip(*(line["box"] for line in crop["lines"]), strict=True)
            crops.append(Crop((min(left), min(top), max(right), max(bottom)), crop["shape"]))
            lines += [line | {"crop": number, "line": place} for place, line in enumerate(crop["lines"])]
        every = [
            {
                "crop": n,
                "position": n,
                "text": "\n\n".join(crop["texts"]),
                "engine": "tesseract",
                "type": crop["type"],
                "confidence": 0.9,
            }
            for n, crop in enumerate(self._crops)
        ]
        return ScanRows(
            pl.DataFrame([{"scan_id": scan_id, "page": self.number, "width": 2000, "height": 3000}], SCANS.schema),
            rows_of(CROPS, scan_id, crop_columns(crops, Frame(2000, 3000), "rules")),
            pl.DataFrame(lines, LINES.schema),
            *(pl.DataFrame(every, table.schema) for table in (BEST_TEXT, READING_ORDER, CROP_TYPES)),
            "eng",
        )


def read(*pages):
    """Return the rows of the parts, the articles and the stories of an issue of these pages."""
    scans = [page.rows() for page in pages]
    parts = rows_of(STORY_PARTS, "issue", part_columns(assemble(scans, shipped_models()), scans, "eng"))
    by_scan = [
        rows_of(ARTICLES, s.scan_id, articles(None, Scan(s.scan_id, "issue", "", language="eng"), parts)) for s in scans
    ]
    issue = pl.DataFrame({"title": ["Courier"], "date": ["1871-05-06"], "year": [1871], "language": ["eng"]})
    return parts, pl.concat(by_scan), rows_of(STORIES, "issue", stories(None, issue, [[s.scan] for s in scans], parts))

"""Makes a scan's rows of `newspaper_lines`: where each printed line stands, and in what type."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import cv2
import numpy as np
import polars as pl

from newspaper_assets.crops.rules.masks import Blobs, Boxes
from newspaper_assets.intake.reading import load_image
from newspaper_assets.intake.records import Scan
from newspaper_assets.intake.scan_steps import has_pixels
from newspaper_assets.ocr.display_type import DisplayLine, read_display_lines
from newspaper_assets.ocr.readings import FirstReading, FirstWord, first_readings
from typecase.formats.records import Box
from typecase.graph.tables import Columns, columns_of
from typecase.home.settings import Settings
from typecase.images.prepare import FAINT_INK, INK, LINE, turned, working_copy
from typecase.images.straight import Frame, Grey
from typecase.models import second_ocr

_MIN_LETTER_HEIGHT_IN_PIXELS = 5
_MIN_LETTER_SHARE_OF_LINE = 0.3
"""What is lower than this share of a line's height is punctuation or dirt."""
_TALL_LETTER_QUANTILE = 0.8
_MIN_RULE_LENGTH_IN_LINES = 1.4
_MAX_RULE_THICKNESS_IN_LINES = 0.3
_RULE_REACH_IN_LINES = 2.5
_MIN_SHARE_OF_ORNAMENT_IN_RULE = 0.45
_MAX_ORNAMENT_CONFIDENCE = 0.8
_MIN_DISTINCT_LETTERS_IN_WORD = 4
_CONFIDENCE_IF_UNSTATED = 0.85


@dataclass
class _Line:
    crop: int
    line: int
    text: str
    box: Box
    confidence: float
    size: float
    least_confidence: float
    weight: float | None = None
    rule_width: int = 0
    rules: int = 0
    is_ornament: bool = False
    second_reading: str | None = None

    @property
    def has_words(self) -> bool:
        """Whether it holds several real words. A rule is read as dashes and a letter or two, repeated."""
        words = re.findall(r"[^\W\d_]+", self.text.lower())
        return sum(len(set(word)) >= _MIN_DISTINCT_LETTERS_IN_WORD for word in words) > 1


def lines(settings: Settings, scan: Scan, crops: pl.DataFrame, tesseract: pl.DataFrame) -> Columns:
    """Return each line of the first reading. Without the scan's image, its words' boxes give what they can."""
    firsts = first_readings(crops, tesseract)
    image = load_image(scan, settings.limits) if firsts and has_pixels(scan) else None
    # The page's centre matters only to a skew, and a page without an image has none or is no longer measured.
    height, width = (crops["y1"].max(), crops["x1"].max()) if image is None else image.shape
    frames = {first.crop: Frame(int(width), int(height), first.skew) for first in firsts}
    found = {first.crop: _lines_of(first, frames[first.crop]) for first in firsts}
    every = [line for own in found.values() for line in own]
    if image is not None and every:
        working, scale = working_copy(image)
        for skew, own in groupby(sorted(firsts, key=lambda first: first.skew), lambda first: first.skew):
            print_ = _Print(turned(working, skew), scale)
            for first in own:
                print_.measure(found[first.crop], first.straight_box)
        has_rapid = second_ocr(settings.models) == "rapidocr"
        roman = {first.crop for first in firsts if not first.fraktur} & {*tesseract.filter(engine="tesseract")["crop"]}
        chosen = [line for line in every if line.crop in roman and not line.is_ornament and has_rapid]
        described = [
            DisplayLine(frames[each.crop], each.box, each.text, each.size, each.weight or 0, each.least_confidence)
            for each in chosen
        ]
        for number, reading in read_display_lines(image, described).items():
            chosen[number].second_reading = reading
    names = ("crop", "line", "text", "box", "confidence", "size", "weight", "rule_width", "rules", "is_ornament")
    return columns_of(every, *names, "second_reading")


def _lines_of(first: FirstReading, frame: Frame) -> list[_Line]:
    grouped = ((number, list(words)) for number, words in groupby(first.words, lambda word: word.line))
    return [_line(first.crop, number, words, frame) for number, words in grouped]


def _line(crop: int, number: int, words: Sequence[FirstWord], frame: Frame) -> _Line:
    starts, ends = frame.straight_corners([(word.x0, word.y0, word.x1, word.y1) for word in words])
    # Specks at a line's ends are read as words, and some of Tesseract's boxes reach into the next line.
    letters = np.array([sum(map(str.isalnum, word.text)) for word in words])
    real = letters > 0 if letters.any() else np.ones(len(words), np.bool_)
    each = np.repeat(np.arange(len(words)), np.maximum(letters, real))
    top, bottom = np.quantile(starts[each, 1], 0.35), np.quantile(ends[each, 1], 0.65)
    box = round(starts[real, 0].min()), round(top), round(ends[real, 0].max()), round(bottom)
    confidences = np.array([_CONFIDENCE_IF_UNSTATED if word.confidence is None else word.confidence for word in words])
    text = " ".join(word.text for word in words)
    return _Line(crop, number, text, box, float(confidences[each].mean()), float(bottom - top), confidences[real].min())


class _Print:
    """The letters and horizontal rules of a straightened working copy."""

    def __init__(self, page: Grey, scale: float) -> None:
        self._page, self._scale = page, scale
        self._ink = page < INK
        blobs = Blobs(self._ink.view(np.uint8)).boxes
        blobs = blobs[blobs[:, 3] - blobs[:, 1] >= _MIN_LETTER_HEIGHT_IN_PIXELS]
        self._letters = blobs[np.argsort(blobs[:, 1] + blobs[:, 3], kind="stable")]
        self._middles = (self._letters[:, 1] + self._letters[:, 3]) / 2
        self._rules = _horizontal_rules(page)

    def measure(self, lines: Sequence[_Line], crop: Box) -> None:
        """Fill in the type and the rules of one crop's lines."""
        left, top, right, _ = np.multiply(crop, self._scale)
        rules = self._rules[np.minimum(self._rules[:, 2], right) - np.maximum(self._rules[:, 0], left) > LINE]
        levels = (rules[:, 1] + rules[:, 3]) / 2
        above = top - _RULE_REACH_IN_LINES * LINE
        for line in lines:
            x0, y0, x1, y1 = np.multiply(line.box, self._scale).round().clip(0).astype(int).tolist()
            own = self._letters[slice(*np.searchsorted(self._middles, (y0, y1)))]
            own = own[(own[:, 0] >= x0 - 2) & (own[:, 2] <= x1 + 2)]
            heights = own[:, 3] - own[:, 1]
            heights = heights[heights >= _MIN_LETTER_SHARE_OF_LINE * (y1 - y0)]
            through = rules[(levels >= y0 - 2) & (levels <= y1 + 2)]
            ruled = (np.minimum(through[:, 2], x1) - np.maximum(through[:, 0], x0)).max(initial=0)
            is_ruled = ruled > _MIN_SHARE_OF_ORNAMENT_IN_RULE * (x1 - x0) and line.confidence < _MAX_ORNAMENT_CONFIDENCE
            line.is_ornament = bool(is_ruled and len(heights) * LINE < (x1 - x0) / 2 + LINE and not line.has_words)
            if line.is_ornament:
                continue
            if len(heights):
                line.size = float(np.quantile(heights, _TALL_LETTER_QUANTILE)) / self._scale
            line.weight = self._stroke_width(x0, y0, x1, y1) / self._scale
            between = rules[(levels > above) & (levels < y0 + 2)]
            line.rules = len(between)
            line.rule_width = round((between[:, 2] - between[:, 0]).max(initial=0) / self._scale)
            above = y1 - 2

    def _stroke_width(self, x0: int, y0: int, x1: int, y1: int) -> float:
        """Return the ink for each stroke that a row crosses. Greys count, as strokes may be a pixel wide."""
        ink = self._ink[y0:y1, x0:x1]
        darkness = (255 - self._page[y0:y1, x0:x1][self._page[y0:y1, x0:x1] < FAINT_INK]).sum(dtype=np.int64) / 255
        return float(darkness / max(1, np.count_nonzero(ink[:, 1:] > ink[:, :-1])))


def _horizontal_rules(page: Grey) -> Boxes:
    """Return the boxes of runs of ink that are longer than any letter, and have paper over and under them."""
    faint = (page < FAINT_INK).view(np.uint8)
    thick = cv2.morphologyEx(
        faint, cv2.MORPH_OPEN, np.ones((round(_MAX_RULE_THICKNESS_IN_LINES * LINE) + 2, 1), np.uint8)
    )
    thin = cv2.dilate(cv2.subtract(faint, thick), np.ones((2, 1), np.uint8))
    runs = cv2.morphologyEx(thin, cv2.MORPH_OPEN, np.ones((1, round(_MIN_RULE_LENGTH_IN_LINES * LINE)), np.uint8))
    # An ornament or a break in the ink may interrupt a rule.
    return Blobs(np.asarray(cv2.morphologyEx(runs, cv2.MORPH_CLOSE, np.ones((3, LINE + 1), np.uint8)), np.uint8)).boxes

"""Reads headlines again, apart from their crops: rescaled, stretched to an ordinary width, and by the second engine."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from typecase.formats.records import Box
from typecase.images.straight import Frame, Grey
from typecase.ocr import rapid

_MIN_DISPLAY_SIZE_RATIO = 1.3
_MIN_BOLD_WEIGHT_RATIO = 1.05
_MIN_CAPITALISED_SHARE = 0.7
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")
_MIN_SURE_CONFIDENCE = 0.9
_MAX_LINES_READ = 50
_MAX_CHARACTERS = 70
_MAX_LENGTH_IN_HEIGHTS = 60
_MARGINS_IN_HEIGHTS = (0.6, 0.22)
"""The margins around a line, across and down."""
_HEIGHT_IN_PIXELS = 44
_USUAL_LETTER_WIDTH_IN_HEIGHTS = 0.6
_MAX_STRETCH = 2.2
_RAPID_STRETCH = 1.3
"""RapidOCR narrows what it is given, which suits body type."""


class DisplayLine(NamedTuple):
    """A line that may be a headline. Its box is on the straightened page."""

    frame: Frame
    box: Box
    text: str
    size: float
    weight: float
    least_confidence: float


def read_display_lines(scan: Grey, lines: Sequence[DisplayLine]) -> dict[int, str]:
    """Return RapidOCR's reading of each large or bold line that holds an unsure word, by their place in `lines`."""
    if not lines:
        return {}
    letters = [len(line.text) for line in lines]
    size, weight = (
        np.median(np.repeat([getattr(line, name) for line in lines], letters)) for name in ("size", "weight")
    )

    def prominence(line: DisplayLine) -> float:
        # Heavy inking makes body type bold too, but leaves its words in lower case.
        boldness = line.weight / weight if weight and capitalised_share(line.text) >= _MIN_CAPITALISED_SHARE else 0
        return float(max(line.size / size / _MIN_DISPLAY_SIZE_RATIO, boldness / _MIN_BOLD_WEIGHT_RATIO))

    unsure = [
        number
        for number, line in enumerate(lines)
        if prominence(line) > 1 and line.least_confidence < _MIN_SURE_CONFIDENCE and len(line.text) < _MAX_CHARACTERS
    ]
    found = {}
    for number in sorted(unsure, key=lambda number: -prominence(lines[number]))[:_MAX_LINES_READ]:
        if rapid.knows_script(lines[number].text) and (image := _normalised(scan, lines[number])) is not None:
            letters_read = rapid.read_line(np.asarray(cv2.resize(image, None, fx=_RAPID_STRETCH, fy=1), np.uint8))
            found[number] = " ".join("".join(letter.text for letter in letters_read).split())
    return found


def capitalised_share(text: str) -> float:
    """Return the share of a text's longer words that begin with a capital."""
    words = _LONG_WORD.findall(text)
    return sum(word[0].isupper() for word in words) / len(words) if words else 0


def _normalised(scan: Grey, line: DisplayLine) -> Grey | None:
    """Return the line at one height and full contrast, with condensed letters widened. A mere streak gives None."""
    x0, y0, x1, y1 = line.box
    if min(x1 - x0, y1 - y0) <= 2 or x1 - x0 > _MAX_LENGTH_IN_HEIGHTS * (y1 - y0):
        return None
    across, down = (round(margin * (y1 - y0)) for margin in _MARGINS_IN_HEIGHTS)
    box = (
        max(x0 - across // 2, 0),
        max(y0 - down, 0),
        min(x1 + across // 2, line.frame.width),
        min(y1 + down, line.frame.height),
    )
    if box[2] <= box[0] or box[3] <= box[1]:
        return None
    cut = line.frame.cut(scan, box)
    letter_width = (x1 - x0) / len(line.text) / line.size
    scale, stretch = (
        _HEIGHT_IN_PIXELS / len(cut),
        np.clip(_USUAL_LETTER_WIDTH_IN_HEIGHTS / letter_width, 1, _MAX_STRETCH),
    )
    width = max(1, round(cut.shape[1] * scale * stretch))
    sized = cv2.resize(cut, (width, _HEIGHT_IN_PIXELS), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    dark, light = np.quantile(sized, (0.03, 0.7))
    return np.asarray(((sized - dark) * 255 / max(light - dark, 1)).clip(0, 255), np.uint8)

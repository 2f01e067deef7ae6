"""Reads again, with RapidOCR, the parts of lines that Tesseract is unsure of."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from newspaper_assets.intake.reading import load_image
from newspaper_assets.intake.records import Scan
from newspaper_assets.ocr.readings import FirstReading, FirstWord, Reading
from newspaper_assets.ocr.word_choice import bare, mended
from typecase.formats.records import Box
from typecase.home.settings import Settings
from typecase.images.straight import Frame
from typecase.ocr import rapid

_MIN_SURE_CONFIDENCE = 0.9
_MIN_KNOWN_WORD_CONFIDENCE = 0.5
"""From this confidence up, a word that Tesseract is sure of elsewhere on the page is not read again.

Rereading such words cost an eighth, and mended none.
"""
_LINE_LENGTH_IN_HEIGHTS = 12
"""The length of a column's line over its height, which is what the recogniser's time follows."""
_MARGINS_IN_HEIGHTS = (0.5, 0.15)
"""The margins around the words, across and down, in heights of their line."""
_MAX_LENGTH_IN_HEIGHTS = 100
_MIN_SIDE_IN_PIXELS = 5


@dataclass(frozen=True, slots=True)
class _Stretch:
    """The unsure words of one line, with a neighbour on each side.

    That much is read nearly as well as the whole line, and sooner.
    """

    first: FirstReading
    line: list[FirstWord]
    start: int
    end: int

    @property
    def words(self) -> list[FirstWord]:
        return self.line[self.start : self.end]

    @property
    def confidence(self) -> float:
        return min(word.confidence for word in self.words if bare(word.text))


def reread(settings: Settings, scan: Scan, firsts: list[FirstReading]) -> list[Reading]:
    """Return a reading for each crop that had words read again, the least sure first, up to `ocr.reread_lines`."""
    legible = [first for first in firsts if not first.fraktur and rapid.knows_script(first.text)]
    vocabulary = {
        bare(word.text) for first in legible for word in first.words if word.confidence >= _MIN_SURE_CONFIDENCE
    } - {""}
    stretches = [stretch for first in legible for stretch in _stretches(first, settings.ocr.unsure_below, vocabulary)]
    allowance: float = settings.ocr.reread_lines * _LINE_LENGTH_IN_HEIGHTS
    if not (stretches and allowance):
        return []
    page = load_image(scan, settings.limits)
    lines: dict[int, dict[int, list[str]]] = defaultdict(dict)
    # Words with a confidence under 0.4 repay the time four times as well as those above.
    for stretch in sorted(stretches, key=lambda stretch: stretch.confidence):
        frame = Frame(page.shape[1], page.shape[0], stretch.first.skew)
        x0, y0, x1, y1 = box = _straight_box(stretch, frame)
        if min(x1 - x0, y1 - y0) < _MIN_SIDE_IN_PIXELS or (length := (x1 - x0) / (y1 - y0)) > _MAX_LENGTH_IN_HEIGHTS:
            continue
        if (allowance := allowance - max(length, 2)) < 0:
            break
        line = lines[stretch.first.crop].setdefault(stretch.line[0].line, [word.text for word in stretch.line])
        line[stretch.start : stretch.end] = mended(stretch.words, rapid.read_line(frame.cut(page, box)), vocabulary)
    return [_reading(first, lines[first.crop]) for first in legible if first.crop in lines]


def _stretches(first: FirstReading, unsure_below: float, vocabulary: Collection[str]) -> Iterator[_Stretch]:
    def is_unsure(word: FirstWord) -> bool:
        letters = bare(word.text)
        is_known = _MIN_KNOWN_WORD_CONFIDENCE <= word.confidence < _MIN_SURE_CONFIDENCE and letters in vocabulary
        return bool(letters) and word.confidence < unsure_below and not is_known

    for _, words in groupby(first.words, lambda word: word.line):
        line = list(words)
        unsure = list(map(is_unsure, line))
        wanted = [any(unsure[max(0, index - 1) : index + 2]) for index in range(len(line))]
        for is_wanted, run in groupby(range(len(line)), wanted.__getitem__):
            if is_wanted:
                indices = list(run)
                yield _Stretch(first, line, indices[0], indices[-1] + 1)


def _straight_box(stretch: _Stretch, frame: Frame) -> Box:
    """Return the box of a stretch on the straightened page, with its margins."""
    starts, ends = frame.straight_corners([(word.x0, word.y0, word.x1, word.y1) for word in stretch.line])
    # Some of Tesseract's boxes reach into the next line, and some words have no tall letter.
    top, bottom = np.quantile(starts[:, 1], 0.25), np.quantile(ends[:, 1], 0.75)
    own = slice(stretch.start, stretch.end)
    across, down = np.multiply(_MARGINS_IN_HEIGHTS, bottom - top)
    corners = np.array([(starts[own, 0].min() - across, top - down), (ends[own, 0].max() + across, bottom + down)])
    x0, y0, x1, y1 = corners.round().clip(0, (frame.width, frame.height)).astype(int).ravel().tolist()
    return x0, y0, x1, y1


def _reading(first: FirstReading, reread_lines: dict[int, list[str]]) -> Reading:
    """Return the crop's first reading, with the lines that were read again put in."""
    lines: list[str | None] = list(first.text.split("\n"))
    printed = [index for index, line in enumerate(lines) if line and line.strip()]
    for number, words in reread_lines.items():
        # A line that was only specks goes, and must not look like the end of a paragraph.
        lines[printed[number]] = " ".join(filter(None, words)) or None
    text = "\n".join(line for line in lines if line is not None)
    if text == first.text:
        return Reading(first.crop, None, "not_better", "it read no word better than Tesseract")
    return Reading(first.crop, text, "ok")

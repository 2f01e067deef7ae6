"""RapidOCR's reading of the lines that Tesseract is unsure of."""

import math
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean

import numpy as np

from newspaper_assets.intake import Scan, load_image
from newspaper_assets.second_reading.records import FirstReading, FirstWord, Reading
from typecase.images.straight import Frame, Grey
from typecase.ocr import rapid
from typecase.settings import Settings

_MOST_LINES = 200


@dataclass(frozen=True, slots=True)
class _Line:
    first: FirstReading
    words: list[FirstWord]


def reread(settings: Settings, scan: Scan, firsts: list[FirstReading]) -> list[Reading]:
    lines = [
        _Line(first, list(words))
        for first in firsts
        if not first.fraktur and first.shape != "picture" and rapid.knows_script(first.text)
        for _, words in groupby(first.words, lambda word: word.line)
    ]
    unsure = [line for line in lines if min(word.confidence for word in line.words) < settings.ocr.unsure_below]
    if not unsure:
        return []
    page = load_image(scan, settings.limits)
    mended: dict[int, dict[int, str]] = {}
    for line in unsure[:_MOST_LINES]:
        second = rapid.read_line(_pixels(page, line))
        better = mended.setdefault(line.first.crop, {})
        if second and fmean(word.confidence for word in second) > fmean(word.confidence for word in line.words):
            better[line.words[0].line] = " ".join(word.text for word in second)
    return [_reading(first, mended[first.crop]) for first in firsts if first.crop in mended]


def _pixels(page: Grey, line: _Line) -> Grey:
    frame = Frame(page.shape[1], page.shape[0], line.first.skew)
    boxes = np.array([word[2:6] for word in line.words], np.float64)
    sizes = boxes[:, 2:] - boxes[:, :2]
    centres = np.c_[(boxes[:, :2] + boxes[:, 2:]) / 2, np.ones(len(boxes))] @ frame.matrix().T
    # A word's upright box is larger than the word by the slant of its sides.
    halves = (sizes - sizes[:, ::-1] * abs(math.sin(math.radians(frame.skew)))).clip(1) / 2
    x0, y0 = ((centres - halves).min(axis=0) - 2).clip(0).astype(int).tolist()
    x1, y1 = ((centres + halves).max(axis=0) + 2).astype(int).tolist()
    return frame.cut(page, (x0, y0, x1, y1))


def _reading(first: FirstReading, better: dict[int, str]) -> Reading:
    lines = first.text.split("\n")
    printed = [index for index, line in enumerate(lines) if line.strip()]
    for number, text in better.items():
        lines[printed[number]] = text
    text = "\n".join(lines)
    if text == first.text:
        return Reading(first.crop, None, "not_better", "it changed no word")
    return Reading(first.crop, text, "ok")

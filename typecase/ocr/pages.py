"""Reads a whole page of a book, and leaves its layout to Tesseract."""

import numpy as np

from typecase.formats.layout import enclosing
from typecase.formats.records import Page
from typecase.images.letters import leaf_pitches
from typecase.images.measure import skew_of
from typecase.images.prepare import LINE, small_letters, working_copy
from typecase.images.straight import Frame, Grey
from typecase.ocr.blocks import checked_language, read_block
from typecase.ocr.fitting import fit_page, sample_lines
from typecase.ocr.fraktur import mended
from typecase.ocr.sparse import with_missed_lines
from typecase.ocr.tesseract import evidence, lines_of, text_of


def read_page(image: Grey, language: str | None, tessdata: str) -> Page:
    """`language` is ISO 639-3, or None to find it. Line boxes are in pixels of `image`."""
    readings = (_read_at(image, pitch, language, tessdata) for pitch in leaf_pitches(image))
    return max(readings, key=lambda reading: reading[1])[0]


def _read_at(image: Grey, supposed_pitch: float, language: str | None, tessdata: str) -> tuple[Page, float]:
    """The page, and the evidence for that reading."""
    height, width = image.shape
    working, scale = working_copy(image, supposed_pitch)
    letters, pitch = small_letters(working), LINE / scale
    if not letters.any():
        return Page("", width=width, height=height), 0
    frame = Frame(width, height, skew_of(letters, LINE))
    down, across = np.nonzero(letters)
    (x0, x1), (y0, y1) = (np.quantile(place / scale, (0.01, 0.99)).astype(int).tolist() for place in (across, down))
    printed = frame.cut(image, (max(0, x0 - round(pitch)), y0, x1 + 1, y1 + 1))
    fit, sampled = fit_page(sample_lines([printed], pitch), pitch, language, tessdata)
    words, fit = read_block(image, frame, (0, 0, width, height), pitch, fit, "page")
    words = with_missed_lines(words, image, fit)
    text = text_of(words)
    if (language or checked_language(words, sampled, tessdata)) == "deu" and fit.fraktur:
        (text,) = mended([text], tessdata)
    boxes = tuple(enclosing(word.box for word in line) for line in lines_of(words))
    return Page(text, boxes, width, height), evidence(words)

"""Reads a whole page of a book, and leaves its layout to Tesseract."""

from dataclasses import replace

import numpy as np

from typecase.formats.layout import enclosing
from typecase.formats.records import Page
from typecase.images.letters import leaf_pitches, printed_lines
from typecase.images.measure import skew_of
from typecase.images.prepare import LINE, small_letters, working_copy
from typecase.images.straight import Frame, Grey, quarter_turned
from typecase.ocr.blocks import checked_language, read_block
from typecase.ocr.fitting import fit_page, sample_lines
from typecase.ocr.fraktur import mended
from typecase.ocr.orientation import upright_turn
from typecase.ocr.sparse import with_missed_lines
from typecase.ocr.tesseract import LEGIBLE, confidence_of, evidence, lines_of, text_of

ILLEGIBLE = "OCR could not read it. It may be a picture, too faint, or in another language than was given"
_FEWEST_LINES = 3
_SOUND_PART = 100
"""The evidence of a few lines. A page that has so much is text with a picture, whatever its mean confidence."""


def read_page(image: Grey, language: str | None, tessdata: str) -> Page:
    """`language` is ISO 639-3, or None to find it. Line boxes are in pixels of `image`, once it is upright."""
    upright = quarter_turned(image, turn := upright_turn(image, language, tessdata))
    readings = (_read_at(upright, pitch, language, tessdata) for pitch in leaf_pitches(upright))
    return replace(max(readings, key=lambda reading: reading[1])[0], read_by="ocr", turn=turn)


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
    legible = [(confidence_of(line) or 0) >= LEGIBLE for line in lines_of(words)]
    sound = sum(evidence(line) for line, is_legible in zip(lines_of(words), legible, strict=True) if is_legible)
    if not words or (confidence_of(words) or 0) >= LEGIBLE or sound >= _SOUND_PART:
        is_unread = not words and len(printed_lines(image, _FEWEST_LINES)) == _FEWEST_LINES
        return Page(text, boxes, width, height, fault=ILLEGIBLE if is_unread else None), evidence(words)
    roles = tuple(None if is_legible else "debris" for is_legible in legible)
    return Page(text, boxes, width, height, roles=roles, fault=ILLEGIBLE), evidence(words)

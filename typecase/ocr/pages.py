"""Reads a whole page of a book, and leaves its layout to Tesseract."""

import numpy as np

from typecase.formats.layout import enclosing
from typecase.formats.records import Page
from typecase.images.measure import skew_of
from typecase.images.prepare import LINE, leaf_pitch, small_letters, working_copy
from typecase.images.straight import Frame, Grey
from typecase.ocr.blocks import checked_language, read_block
from typecase.ocr.fitting import fit_page, sample_lines
from typecase.ocr.fraktur import mended
from typecase.ocr.tesseract import lines_of, text_of


def read_page(image: Grey, language: str | None, tessdata: str) -> Page:
    """`language` is ISO 639-3, or None to find it. Line boxes are in pixels of `image`."""
    height, width = image.shape
    working, scale = working_copy(image, leaf_pitch(image))
    letters, pitch = small_letters(working), LINE / scale
    if not letters.any():
        return Page("", width=width, height=height)
    frame = Frame(width, height, skew_of(letters, LINE))
    down, across = np.nonzero(letters)
    (x0, x1), (y0, y1) = (np.quantile(place / scale, (0.01, 0.99)).astype(int).tolist() for place in (across, down))
    printed = frame.cut(image, (max(0, x0 - round(pitch)), y0, x1 + 1, y1 + 1))
    fit, sampled = fit_page(sample_lines([printed], pitch), pitch, language, tessdata)
    words, fit = read_block(image, frame, (0, 0, width, height), pitch, fit, "page")
    text = text_of(words)
    if (language or checked_language(words, sampled, tessdata)) == "deu" and fit.fraktur:
        (text,) = mended([text], tessdata)
    return Page(text, tuple(enclosing(word.box for word in line) for line in lines_of(words)), width, height)

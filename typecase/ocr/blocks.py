"""Reads one block of a page in the way that was fitted to the page."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from typecase.errors import BadInput
from typecase.formats.records import Box
from typecase.images.measure import resized
from typecase.images.straight import Frame, Grey
from typecase.ocr import tessdata
from typecase.ocr.bands import Band, bands_of, cleared, gaps_between_lines
from typecase.ocr.fitting import Fit
from typecase.ocr.tesseract import LEGIBLE, LONGEST_SIDE, Layout, Word, confidence_of, evidence, lines_of, read_words
from typecase.text.language import UNDETERMINED, detect_language

_BORDER_PIXELS = 10
_DOUBTFUL_CONFIDENCE = 0.65
_MIN_CONFIDENCE_DROP = 0.4
"""A line that is only somewhat worse than its neighbours is badly printed, and reads no better alone."""
_SOUND_CONFIDENCE = 0.85
_MIN_LEAD_OF_OTHER_TYPE = 0.1
# The German Fraktur model has no letters for the ch and ck ligatures, and writes these signs for them.
_LIGATURES = ((re.compile(r"c?<h?"), "ch"), (re.compile(r"c?>k?"), "ck"))
_MIN_SKIPPED_INK_WIDTH = 0.6
"""Ink of this width, in line pitches, is two letters or more."""
_MIN_LINE_HEIGHT, _MAX_LINE_HEIGHT = 0.4, 1.3
"""The bounds on the height of one line's ink, in line pitches."""
_MAX_ASTRAY_CONFIDENCE, _MIN_ASTRAY_HEIGHT = 0.3, 1.7
"""A word that is so doubtful, and so many line pitches high, shows that Tesseract misplaced its line's edges."""
_MIN_LEAD_OF_REREADING = 0.1
_MIN_BLOCK_PIXELS = 3
_MAX_LINES_IN_OTHER_TYPE = 30
_MIN_CHARACTERS_TO_REJECT = 1000
"""A page with no more text than this is never rejected for its language."""
_INK_GREY = 128


def read_block(
    scan: Grey, frame: Frame, box: Box, pitch: float, fit: Fit, layout: Layout = "block", holes: Sequence[Box] = ()
) -> tuple[list[Word], Fit]:
    """Return the words in a straight box, less its `holes`, and the fit that read them.

    The words' boxes are on the upright scan.
    """
    pad = round(0.7 * pitch)
    left, top = max(0, box[0] - pad), max(0, box[1] - pad)
    wide = left, top, min(frame.width, box[2] + pad), min(frame.height, box[3] + pad)
    if min(box[2] - box[0], box[3] - box[1]) < _MIN_BLOCK_PIXELS:
        return [], fit
    scale = fit.pitch / pitch

    def scaled(straight: Box) -> Box:
        x0, y0, x1, y1 = (np.subtract(straight, (left, top, left, top)) * scale).round().clip(0).astype(int).tolist()
        return x0, y0, x1, y1

    image = fit.prepared(frame.cut(scan, wide), pitch)
    for x0, y0, x1, y1 in map(scaled, holes):
        image[y0:y1, x0:x1] = 255
    image = cleared(image, scaled(box), fit.pitch)[:, :LONGEST_SIDE]
    bands = bands_of(image, fit.pitch, LONGEST_SIDE // 4) if layout == "block" else [Band(0, LONGEST_SIDE, 1)]
    words = _read_bands(image, bands, fit, layout)
    is_short = len(image) < _MAX_LINES_IN_OTHER_TYPE * fit.pitch
    if fit.other_type and words and (confidence_of(words) or 0) < _DOUBTFUL_CONFIDENCE and is_short:
        other = replace(fit, data=fit.other_type, fraktur=not fit.fraktur)
        again = _read_bands(image, bands, other, layout)
        if (confidence_of(again) or 0) > (confidence_of(words) or 0) + _MIN_LEAD_OF_OTHER_TYPE:
            words, fit = again, other

    def on_scan(x0: int, y0: int, x1: int, y1: int) -> Box:
        edges = (np.array((x0, y0, x1, y1)) / scale + (left, top, left, top)).clip(box[:2] * 2, box[2:] * 2)
        return frame.to_original((int(edges[0]), int(edges[1]), round(edges[2]), round(edges[3])))

    return [word._replace(box=on_scan(*word.box)) for word in words], fit


def checked_language(words: Sequence[Word], sampled: str, setting: str) -> str:
    """Return the language of a page for which none was stated.

    Raise `BadInput` if Tesseract lacks its data, since another language's data would spoil the text.
    """
    text = " ".join(word.text for word in words)
    # What is read of an upturned page, or of another script, may look like any language.
    is_legible = (confidence_of(words) or 0) >= LEGIBLE
    language = (is_legible and detect_language(text)) or sampled
    is_long = len(text) > _MIN_CHARACTERS_TO_REJECT
    if is_legible and language != UNDETERMINED and is_long and not tessdata.can_read(language, setting):
        raise BadInput(
            f"its text seems to be in {language!r}. {tessdata.missing_data(language, setting)} "
            "Then add it again. If the language is another, give it with --language."
        )
    return language


def _read_bands(image: Grey, bands: Sequence[Band], fit: Fit, layout: Layout) -> list[Word]:
    words: list[Word] = []
    for band in bands:
        padded = np.pad(
            fit.weighted(resized(image[band.top : band.bottom], band.shrink)), _BORDER_PIXELS, constant_values=255
        )
        paragraphs, lines = (words[-1].paragraph + 1, words[-1].line + 1) if words else (0, 0)
        read = read_words(padded, fit.folder, fit.data, layout)
        for word in read if layout == "line" else _with_bad_lines_reread(read, padded, fit, layout):
            x0, y0, x1, y1 = (round((edge - _BORDER_PIXELS) / band.shrink) for edge in word.box)
            text = _spelt_out(word.text) if fit.fraktur else word.text
            placed = x0, y0 + band.top, x1, y1 + band.top
            words.append(Word(text, placed, word.confidence, paragraphs + word.paragraph, lines + word.line))
    return words


def _with_bad_lines_reread(words: list[Word], padded: Grey, fit: Fit, layout: Layout) -> list[Word]:
    """Return the words, with each line that was read far worse than its neighbours read again by itself.

    That mends the lines whose edges Tesseract misplaced.
    """
    usual, mended = confidence_of(words) or 0, []
    gaps = gaps_between_lines(padded, fit.pitch)
    for line in lines_of(words):
        own = confidence_of(line) or 0
        below = int(np.searchsorted(gaps, np.median([word.box[1] + word.box[3] for word in line]) / 2))
        astray = any(
            word.confidence < _MAX_ASTRAY_CONFIDENCE and word.box[3] - word.box[1] > _MIN_ASTRAY_HEIGHT * fit.pitch
            for word in line
        )
        has_holes = layout == "page" and _skips_letters(line, padded, fit.pitch)
        is_bad = (astray and own < _SOUND_CONFIDENCE) or own < usual - _MIN_CONFIDENCE_DROP or has_holes
        if is_bad and 0 < below < len(gaps):
            top, bottom = int(gaps[below - 1]), int(gaps[below])
            down, across = np.nonzero(padded[top:bottom] < _INK_GREY)
            # On a whole page, the same rows may hold a line of another column.
            is_alone = len(down) and (
                layout == "block" or np.ptp(across) < line[-1].box[2] - line[0].box[0] + fit.pitch
            )
            if is_alone and _MIN_LINE_HEIGHT * fit.pitch < np.ptp(down) < _MAX_LINE_HEIGHT * fit.pitch:
                x, y = max(0, int(across.min()) - 5), top + max(0, int(down.min()) - 2)
                cut = padded[y : min(bottom, top + down.max() + 3), x : across.max() + 5]
                again = read_words(np.pad(cut, 3, constant_values=255), fit.folder, fit.data, "line")
                surer = (confidence_of(again) or 0) > own + (0 if astray else _MIN_LEAD_OF_REREADING)
                if (surer or has_holes) and evidence(again) > max(0, evidence(line)):
                    shifted = (tuple(np.add(word.box, (x - 3, y - 3) * 2).tolist()) for word in again)
                    place = line[0].paragraph, line[0].line
                    line = [Word(w.text, box, w.confidence, *place) for w, box in zip(again, shifted, strict=True)]
        mended += line
    return mended


def _skips_letters(line: Sequence[Word], padded: Grey, pitch: float) -> bool:
    """Tell whether ink lies between a line's words. Tesseract's page layout may take small letters for a picture."""
    top, bottom = (int(np.median([word.box[side] for word in line])) for side in (1, 3))
    between = (padded[top:bottom, one.box[2] : other.box[0]] for one, other in pairwise(line))
    return any((gap < _INK_GREY).any(axis=0).sum() > _MIN_SKIPPED_INK_WIDTH * pitch for gap in between)


def _spelt_out(text: str) -> str:
    """Return the word with ch and ck for the signs that the Fraktur model writes for those ligatures."""
    if any(map(str.isalpha, text)):
        for sign, letters in _LIGATURES:
            text = sign.sub(letters, text)
    return text

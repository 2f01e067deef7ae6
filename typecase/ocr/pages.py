"""Reads a whole page of a book, and leaves its layout to Tesseract."""

from dataclasses import replace

import numpy as np

from typecase.formats.layout import enclosing
from typecase.formats.records import Box, Page
from typecase.formats.word_boxes import word_boxes
from typecase.formats.words import Word as BoxedWord
from typecase.images.letters import leaf_pitches, printed_lines, slope_of_lines
from typecase.images.measure import skew_of
from typecase.images.prepare import LINE, small_letters, working_copy
from typecase.images.straight import Frame, Grey, quarter_turned
from typecase.ocr.blocks import checked_language, read_block
from typecase.ocr.fitting import Fit, fit_page, sample_lines
from typecase.ocr.fraktur import mended
from typecase.ocr.orientation import upright_turn
from typecase.ocr.tesseract import LEGIBLE, Word, confidence_of, evidence, is_lettering, lines_of, text_of

ILLEGIBLE = "OCR could not read it. It may be a picture, too faint, or in another language than was given"
_MIN_UNREAD_LINES = 3
_MIN_LEGIBLE_EVIDENCE = 100
"""The evidence of a few lines. A page that has so much is text with a picture, whatever its mean confidence."""
_FULL_PAGE_EVIDENCE = 300
"""The evidence of some ten lines, which Tesseract's own layout can be trusted with."""
_MAX_LINES_REREAD = 20


def read_page(image: Grey, language: str | None, tessdata: str) -> Page:
    """Return the page that OCR reads in an image. Its boxes are in pixels of `image`, once that is upright.

    `language` is ISO 639-3, or None to detect it. `tessdata` is the setting `ocr.tessdata`.
    """
    upright = quarter_turned(image, turn := upright_turn(image, language, tessdata))
    readings = (_read_at(upright, pitch, language, tessdata) for pitch in leaf_pitches(upright))
    return replace(max(readings, key=lambda reading: reading[1])[0], read_by="ocr", turn=turn)


def _read_at(image: Grey, supposed_pitch: float, language: str | None, tessdata: str) -> tuple[Page, float]:
    """Return the page as read at one supposed distance between lines, and the evidence for that reading."""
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
    # Mending may have changed the text since the words were read.
    read = ([BoxedWord(word.text, word.box) for word in line] for line in lines_of(words))
    page = Page(text, boxes, width, height, word_boxes=tuple(map(word_boxes, filter(None, text.split("\n")), read)))
    legible = [(confidence_of(line) or 0) >= LEGIBLE for line in lines_of(words)]
    legible_evidence = sum(
        evidence(line) for line, is_legible in zip(lines_of(words), legible, strict=True) if is_legible
    )
    if not words or (confidence_of(words) or 0) >= LEGIBLE or legible_evidence >= _MIN_LEGIBLE_EVIDENCE:
        is_unread = not words and len(printed_lines(image, _MIN_UNREAD_LINES)) == _MIN_UNREAD_LINES
        return replace(page, fault=ILLEGIBLE if is_unread else None), evidence(words)
    roles = tuple(None if is_legible else "debris" for is_legible in legible)
    return replace(page, roles=roles, fault=ILLEGIBLE), evidence(words)


def with_missed_lines(words: list[Word], image: Grey, fit: Fit) -> list[Word]:
    """Return the words, adding the printed lines that Tesseract's layout missed on a page with little text."""
    if evidence(words) >= _FULL_PAGE_EVIDENCE:
        return words
    plain = replace(fit, pitch=Fit(fit.folder, fit.data).pitch, weight="as printed")
    frame = Frame(image.shape[1], image.shape[0], slope_of_lines(image))
    for box, pitch in printed_lines(frame.cut(image, (0, 0, frame.width, frame.height)), _MAX_LINES_REREAD):
        found = [word for word in words if _lies_in(word.box, box, frame)]
        read = enclosing(word.box for word in found) if found and is_lettering(found) else None
        if read and read[2] - read[0] > box[2] - box[0] - 2 * pitch:
            continue
        again, _ = read_block(image, frame, box, pitch, plain)
        if again and is_lettering(again) and evidence(again) > evidence(found):
            words = _with_line([word for word in words if word not in found], again, pitch)
    return words


def _lies_in(word: Box, line: Box, frame: Frame) -> bool:
    """Tell whether the middle of a word's box lies in a line's box, which is on the straightened page."""
    x, y = frame.matrix() @ ((word[0] + word[2]) / 2, (word[1] + word[3]) / 2, 1)
    return bool(line[0] <= x <= line[2] and line[1] <= y <= line[3])


def _with_line(words: list[Word], new: list[Word], pitch: float) -> list[Word]:
    """Return the words with a new line before the first that lies lower, in the paragraph of a line close to it."""
    lines, top = lines_of(words), min(word.box[1] for word in new)
    tops = [min(word.box[1] for word in line) for line in lines]
    at = next((i for i, other in enumerate(tops) if other > top), len(lines))
    close = (lines[i][0].paragraph for i in (at - 1, at) if 0 <= i < len(lines) and abs(tops[i] - top) < 2 * pitch)
    paragraph = next(close, max((word.paragraph for word in words), default=0) + 1)
    lines.insert(at, [word._replace(paragraph=paragraph) for word in new])
    return [word._replace(line=number) for number, line in enumerate(lines) for word in line]

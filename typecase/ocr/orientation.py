"""Finds which way up a scan is, by reading a few of its lines each way."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from typecase.images.letters import leaf_pitches
from typecase.images.measure import skew_of
from typecase.images.prepare import LINE, small_letters, working_copy
from typecase.images.straight import Frame, Grey, quarter_turned
from typecase.ocr import tessdata
from typecase.ocr.fitting import Fit
from typecase.ocr.tesseract import Word, read_words

_SAMPLES, _SAMPLE_LINES, _SAMPLE_WIDTH = 4, 5, 16
"""How many samples are read, and their height and width in distances between lines."""
_SURE_CONFIDENCE, _MIN_WORD_LETTERS = 0.75, 3
_UPRIGHT_SURE_SHARE = 0.5
"""The share of letters in sure words at which no other way is tried."""
_MIN_SURE_LETTERS, _MIN_SURE_SHARE, _MIN_LEAD_RATIO = 12, 0.2, 2.5
"""A page is turned only if it then has this count and share of sure letters, and this multiple of any other way's."""


def upright_turn(scan: Grey, language: str | None, setting: str) -> int:
    """Return the degrees clockwise, in right angles, that turn a scan upright. In doubt it stays as it is.

    `language` is ISO 639-3 or None, and `setting` is `ocr.tessdata`.
    """
    fits = _fits(language, setting)
    samples = cache(lambda turn: list(_samples(quarter_turned(scan, turn))))
    sure: dict[int, int] = {}
    for turn in (0, 180, 90, 270):
        turned = [quarter_turned(sample, turn - turn % 180) for sample in samples(turn % 180)]
        readings = [(0, 0.0)]
        for fit in fits:
            words = [word for each in turned for word in read_words(each, fit.folder, fit.data)]
            readings.append(_sure_letters(words))
            if readings[-1][0] >= 2 * _MIN_SURE_LETTERS and readings[-1][1] >= _UPRIGHT_SURE_SHARE:
                return turn
        count, share = max(readings)
        sure[turn] = count if share >= _MIN_SURE_SHARE or not turn else min(count, _MIN_SURE_LETTERS - 1)
    best, second = sorted(sure, key=sure.__getitem__, reverse=True)[:2]
    return best if sure[best] >= max(_MIN_SURE_LETTERS, _MIN_LEAD_RATIO * sure[second]) else 0


def _fits(language: str | None, setting: str) -> list[Fit]:
    """Return the data to try: the language's own or else English, and then Fraktur."""
    folder, installed = tessdata.data_folder(setting), tessdata.languages(setting)
    if language and tessdata.can_read(language, setting):
        names = [tessdata.roman_data(language, setting)]
    else:
        names = ["eng"] if "eng" in installed else installed[:1]
    fraktur = tessdata.fraktur_data(None, setting)[:1] if tessdata.was_printed_in_fraktur(language) else []
    return [Fit(folder, name) for name in dict.fromkeys(names + fraktur)]


def _samples(scan: Grey) -> Iterator[Grey]:
    """Yield a few level pieces of the page where letters lie thickest, at the size that Tesseract reads best."""
    working, scale = working_copy(scan, leaf_pitches(scan)[-1] if min(scan.shape) > LINE else None)
    letters = small_letters(working)
    if not letters.any():
        return
    frame, pitch = Frame(scan.shape[1], scan.shape[0], skew_of(letters, LINE)), LINE / scale
    cells = max(1, working.shape[1] // LINE), max(1, working.shape[0] // LINE)
    density = cv2.resize(letters.astype(np.float32), cells, interpolation=cv2.INTER_AREA)
    density = cv2.blur(density, (_SAMPLE_WIDTH, _SAMPLE_LINES), borderType=cv2.BORDER_CONSTANT)
    fit = Fit(Path(), "")
    for _ in range(_SAMPLES):
        row, column = map(int, np.unravel_index(density.argmax(), density.shape))
        if density[row, column] <= 0:
            return
        x, y = frame.matrix() @ ((column + 0.5) * pitch, (row + 0.5) * pitch, 1)
        reach = np.array((-_SAMPLE_WIDTH, -_SAMPLE_LINES, _SAMPLE_WIDTH, _SAMPLE_LINES)) * pitch / 2
        left, top, right, bottom = (
            np.add(reach, (x, y, x, y)).clip(0, (frame.width, frame.height) * 2).astype(int).tolist()
        )
        if min(right - left, bottom - top) > pitch:
            piece = frame.cut(scan, (left, top, right, bottom))
            yield np.pad(fit.weighted(fit.prepared(piece, pitch)), 8, constant_values=255)
        rows, columns = (
            slice(max(0, row - _SAMPLE_LINES), row + _SAMPLE_LINES),
            slice(max(0, column - _SAMPLE_WIDTH), column + _SAMPLE_WIDTH),
        )
        density[rows, columns] = 0


def _sure_letters(words: Sequence[Word]) -> tuple[int, float]:
    """Return how many letters and figures lie in words that were surely read, and their share of all."""
    sizes = [sum(map(str.isalnum, word.text)) for word in words]
    pairs = zip(words, sizes, strict=True)
    sure = sum(size for word, size in pairs if size >= _MIN_WORD_LETTERS and word.confidence >= _SURE_CONFIDENCE)
    return sure, sure / max(sum(sizes), 1)

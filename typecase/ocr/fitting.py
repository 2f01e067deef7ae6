"""Fits the language data, scale and stroke weight to a page, by Tesseract's confidence on a sample of its lines."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from typecase.images.contrast import even
from typecase.images.measure import resized
from typecase.images.straight import Grey
from typecase.ocr import tessdata
from typecase.ocr.bands import gaps_between_lines
from typecase.ocr.tesseract import Word, confidence_of, read_words, text_of, version
from typecase.text.language import UNDETERMINED, detect_language

_STROKE_GAMMAS = {"thinner": 0.6, "as printed": 1.0, "thicker": 1.6}
"""The gamma of each stroke weight, which moves the grey edge of a stroke in or out."""
_SMALLER_PITCH, _LARGER_PITCH = 22, 38
_SAMPLE_PARTS, _SAMPLE_LINES, _SAMPLE_WIDTH_IN_PITCHES = 4, 3, 18
_SURE_CONFIDENCE = 0.93
_MIN_LEAD = 0.008
"""The gain in mean confidence for which another fit is preferred."""
_HOPELESS_LEAD, _DECISIVE_LEAD = -0.02, 0.06
"""A lead on half of the sample, beyond the one that is needed, which spares reading the other half."""
_MIN_LEAD_OF_OTHER_MODEL = 0.06
"""The `Fraktur` script model leaves out ligatures, and is sure of the words that remain."""
_MIN_LEAD_OF_FRAKTUR = 0.03
"""The Fraktur models also read roman type, and at times with a little more confidence than its own."""


@dataclass(frozen=True, slots=True)
class Fit:
    """The way in which Tesseract reads a page: its language data, the scale and the stroke weight."""

    folder: Path
    data: str
    fraktur: bool = False
    pitch: int = 28
    """The distance between lines, in pixels of the image that Tesseract is given."""
    weight: str = "as printed"
    other_type: str | None = None
    """The data for roman passages on a Fraktur page, or the reverse."""

    def describe(self, page_pitch: float) -> str:
        """Return the fit in words, for a page with `page_pitch` pixels between its lines."""
        return f"tesseract {version()}, {self.data}, scale {self.pitch / page_pitch:.2f}, strokes {self.weight}"

    def prepared(self, image: Grey, page_pitch: float) -> Grey:
        """Return the image scaled to this fit's pitch, with its contrast evened."""
        return even(resized(image, self.pitch / page_pitch), self.pitch, gentle=True)

    def weighted(self, prepared: Grey) -> Grey:
        """Return a prepared image smoothed, with its strokes at this fit's weight."""
        curve = (255 * np.linspace(0, 1, 256) ** _STROKE_GAMMAS[self.weight]).round().astype(np.uint8)
        return np.asarray(cv2.LUT(cv2.GaussianBlur(prepared, (3, 3), 0.55), curve), np.uint8)


def sample_lines(blocks: Sequence[Grey], pitch: float) -> list[Grey]:
    """Return images of a few lines from each of several places in the blocks, which come largest first."""
    parts = []
    for i in range(_SAMPLE_PARTS if blocks else 0):
        block = blocks[i % len(blocks)]
        start = max(0, round(len(block) * (i + 0.5) / _SAMPLE_PARTS - 3 * pitch))
        piece = block[start : start + round((_SAMPLE_LINES + 3) * pitch), : round(_SAMPLE_WIDTH_IN_PITCHES * pitch)]
        gaps = gaps_between_lines(even(piece, pitch), pitch)
        parts.append(piece[gaps[0] : gaps[: _SAMPLE_LINES + 1][-1]] if len(gaps) > 1 else piece)
    return parts


def fit_page(sample: Sequence[Grey], pitch: float, language: str | None, setting: str) -> tuple[Fit, str]:
    """Return the best fit for a page, and its language. If none is stated, it is detected in the sample's text."""
    folder, installed = tessdata.data_folder(setting), tessdata.languages(setting)
    tried: list[Fit] = []

    @cache
    def read_part(fit: Fit, part: int) -> list[Word]:
        tried.append(fit)
        padded = np.pad(fit.weighted(fit.prepared(sample[part], pitch)), 8, constant_values=255)
        return read_words(padded, folder, fit.data)

    def read(fit: Fit, step: int = 1) -> list[Word]:
        return [word for part in range(0, len(sample), step) for word in read_part(fit, part)]

    def score(fit: Fit, step: int = 1) -> float:
        return confidence_of(read(fit, step)) or 0

    def better(fit: Fit, rival: Fit | None, margin: float = _MIN_LEAD) -> Fit:
        """Return the rival if it beats `fit` by `margin`. It is not tried where `fit` is sure already."""
        if not rival or (score(fit, 2) >= _SURE_CONFIDENCE - _DECISIVE_LEAD and score(fit) >= _SURE_CONFIDENCE):
            return fit
        lead = score(rival, 2) - score(fit, 2) - margin
        # Half of the sample may be bare paper, and it may make a close rival look far better than it is.
        if read(fit, 2) and (lead < _HOPELESS_LEAD or (lead > _DECISIVE_LEAD and rival.data != fit.data)):
            return rival if lead > 0 else fit
        return rival if score(rival) > score(fit) + margin else fit

    def in_either_type(language: str | None) -> Fit:
        """Return the better of the language's roman and Fraktur data."""
        first = "eng" if "eng" in installed or not installed else installed[0]
        roman = Fit(folder, tessdata.roman_data(language or first, setting))
        fraktur = (Fit(folder, name, fraktur=True) for name in tessdata.fraktur_data(language, setting))
        chosen = better(roman, next(fraktur, None), _MIN_LEAD_OF_FRAKTUR)
        return better(chosen, next(fraktur, None), _MIN_LEAD_OF_OTHER_MODEL) if chosen.fraktur else chosen

    if language in (None, UNDETERMINED):
        fit = in_either_type(None)
        language = detect_language(text_of(read(fit))) or UNDETERMINED
        # A dozen lines can mislead, so only the whole page may show that data is missing.
        if tessdata.can_read(language, setting):
            fit = in_either_type(language)
    else:
        fit = in_either_type(language)
    others = [other.data for other in dict.fromkeys(tried) if other.fraktur != fit.fraktur]
    # Where a step one way helps, a step the other way is not tried.
    thinner = better(fit, replace(fit, weight="thinner"))
    fit = thinner if thinner != fit else better(fit, replace(fit, weight="thicker"))
    fit = better(fit, smaller := replace(fit, pitch=_SMALLER_PITCH))
    if smaller in tried and score(smaller, 2) < score(fit, 2) - _MIN_LEAD:
        fit = better(fit, replace(fit, pitch=_LARGER_PITCH))
    return replace(fit, other_type=others[-1] if others else None), language or UNDETERMINED

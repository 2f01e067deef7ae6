"""RapidOCR's recogniser, on single lines.

Its bundled weights are run through ONNX Runtime directly. That spares each worker the second that importing
`rapidocr` takes, can never download, and gives the confidence of every letter.
"""

from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from typecase.errors import MachineFault
from typecase.images.straight import Grey
from typecase.models import loading
from typecase.network import disable_telemetry

_LINE_HEIGHT_PIXELS = 48
_WIDTH_SCALE = 0.7
"""Old print is read better, and sooner, at this share of its width: wide letters and gaps confuse the model."""
_LAST_LATIN = "\u024f"
_MARKS = "–—‘’“”†‡•…"
_MIN_LATIN_SHARE = 0.9


class Letter(NamedTuple):
    """A character that RapidOCR read, with its confidence from 0 to 1."""

    text: str
    confidence: float


@dataclass(frozen=True)
class _Recogniser:
    session: Any
    classes: NDArray[np.intp]
    """The outputs that stand for `letters`."""
    letters: list[str]
    known: frozenset[str]


def knows_script(text: str) -> bool:
    """Tell whether the text is in the Latin script. The model has no Cyrillic, Hebrew, Arabic or Greek accents."""
    letters = [letter for letter in text if letter.isalpha()]
    return sum(letter <= _LAST_LATIN for letter in letters) >= _MIN_LATIN_SHARE * len(letters)


def can_write(word: str) -> bool:
    """Tell whether the model has every letter and figure of the word. It would be sure of `1` for `⅛`."""
    return all(letter in _recogniser().known for letter in word if letter.isalnum())


def read_line(line: Grey) -> list[Letter]:
    """Return the letters, marks and spaces in an image of a line or part of one."""
    recogniser = _recogniser()
    width = max(_LINE_HEIGHT_PIXELS, round(_WIDTH_SCALE * _LINE_HEIGHT_PIXELS * line.shape[1] / line.shape[0]))
    shrinks = line.shape[0] > _LINE_HEIGHT_PIXELS
    sized = cv2.resize(
        line, (width, _LINE_HEIGHT_PIXELS), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    )
    pixels = np.broadcast_to(sized.astype(np.float32) / 127.5 - 1, (1, 3, _LINE_HEIGHT_PIXELS, width))
    (output,) = recogniser.session.run(None, {recogniser.session.get_inputs()[0].name: pixels.copy()})
    return _decoded(output[0][:, recogniser.classes], recogniser.letters)


def _decoded(chances: NDArray[np.float32], letters: list[str]) -> list[Letter]:
    """Return the CTC decoding: the likeliest class of each step, with repeats merged and blanks dropped."""
    best = chances.argmax(axis=1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    peaks = np.maximum.reduceat(chances.max(axis=1), starts)
    return [Letter(letters[index], float(peak)) for index, peak in zip(best[starts], peaks, strict=True) if index]


@cache
def _recogniser() -> _Recogniser:
    disable_telemetry()
    import onnxruntime  # type: ignore[import-untyped]

    package = find_spec("rapidocr")
    weights = sorted(Path(package.origin).parent.glob("models/*_rec_*.onnx")) if package and package.origin else []
    if not weights:
        raise MachineFault(
            "models.second_ocr is 'rapidocr', whose weights are not installed. "
            "Install Typecase again, or set models.second_ocr to 'none'."
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    with loading("rapidocr", "models.second_ocr"):
        session = onnxruntime.InferenceSession(weights[-1], options, providers=["CPUExecutionProvider"])
        alphabet = ["", *session.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
    # Most of its 18,000 classes are Chinese, which it would otherwise see in blots.
    classes = [index for index, letter in enumerate(alphabet) if letter <= _LAST_LATIN or letter in _MARKS]
    letters = [alphabet[index] for index in classes]
    return _Recogniser(session, np.array(classes), letters, frozenset(letters))

"""RapidOCR's recogniser, on single lines.

Its bundled weights are run through ONNX Runtime directly. That spares each worker the second that importing
`rapidocr` takes, can never download, and gives the confidence of every letter.
"""

import unicodedata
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

_HEIGHT = 48
SQUEEZE = 1.0
_MARKS = "–—‘’“”†‡•…"


class Word(NamedTuple):
    text: str
    confidence: float
    """That of its least certain letter."""


@dataclass(frozen=True)
class _Recogniser:
    session: Any
    classes: NDArray[np.intp]
    """The outputs that stand for `letters`."""
    letters: list[str]


def knows_script(text: str) -> bool:
    """Whether the text is in the Latin script. The model has no Cyrillic, Hebrew or Arabic, and no Greek accents."""
    letters = [letter for letter in text if letter.isalpha()]
    return sum(unicodedata.name(letter, "").startswith("LATIN") for letter in letters) >= 0.9 * len(letters)


def read_line(line: Grey) -> list[Word]:
    recogniser = _recogniser()
    width = max(_HEIGHT, round(SQUEEZE * _HEIGHT * line.shape[1] / line.shape[0]))
    shrinks = line.shape[0] > _HEIGHT
    sized = cv2.resize(line, (width, _HEIGHT), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)
    pixels = np.broadcast_to(sized.astype(np.float32) / 127.5 - 1, (1, 3, _HEIGHT, width))
    (output,) = recogniser.session.run(None, {recogniser.session.get_inputs()[0].name: pixels.copy()})
    return _decoded(output[0][:, recogniser.classes], recogniser.letters)


def _decoded(chances: NDArray[np.float32], letters: list[str]) -> list[Word]:
    """CTC: the likeliest class of each step, with repeats merged and blanks dropped."""
    best = chances.argmax(axis=1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    words = [Word("", 1.0)]
    for index, chance in zip(best[starts], np.maximum.reduceat(chances.max(axis=1), starts), strict=True):
        if letters[index] == " ":
            words.append(Word("", 1.0))
        elif letters[index]:
            words[-1] = Word(words[-1].text + letters[index], min(words[-1].confidence, float(chance)))
    return [word for word in words if word.text]


@cache
def _recogniser() -> _Recogniser:
    import onnxruntime  # type: ignore[import-untyped]

    package = find_spec("rapidocr")
    weights = sorted(Path(package.origin).parent.glob("models/*_rec_*.onnx")) if package and package.origin else []
    if not weights:
        raise MachineFault(
            "models.second_ocr is 'rapidocr', whose weights are not installed. "
            "Run `make install`, or set models.second_ocr to 'none'."
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    with loading("rapidocr", "models.second_ocr"):
        session = onnxruntime.InferenceSession(weights[-1], options, providers=["CPUExecutionProvider"])
        alphabet = ["", *session.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
    # Most of its 18,000 classes are Chinese, which it would otherwise see in blots.
    classes = [index for index, letter in enumerate(alphabet) if letter < "\u0250" or letter in _MARKS]
    return _Recogniser(session, np.array(classes), [alphabet[index] for index in classes])

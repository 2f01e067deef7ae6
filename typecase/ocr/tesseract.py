"""Runs Tesseract, on one thread, and gives its words."""

import os
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from typecase.errors import MachineFault
from typecase.formats.records import Box

if TYPE_CHECKING:
    from typecase.images.straight import Grey

Layout = Literal["page", "block", "line"]
_MODES: dict[Layout, int] = {"page": 3, "block": 6, "line": 13}
_MIN_LETTERING_CONFIDENCE, _MIN_LETTERS_IN_WORD = 0.75, 3
LEGIBLE = 0.5
"""The mean confidence below which a reading is not credible."""
LONGEST_SIDE = 32_000
"""The longest side of an image, in pixels. Tesseract holds coordinates in 16 bits."""


class Word(NamedTuple):
    """A word that Tesseract read, with the numbers of its paragraph and its line."""

    text: str
    box: Box
    confidence: float
    """Tesseract's confidence, from 0 to 1."""
    paragraph: int
    line: int


def read_words(image: "Grey", folder: Path, data: str, layout: Layout = "block") -> list[Word]:
    """Return the words in an image, as read with the language data named `data` in `folder`."""
    engine = _engine(folder, data)
    height, width = image.shape
    engine.SetPageSegMode(_MODES[layout])
    engine.SetImageBytes(image.tobytes(), width, height, 1, width)
    engine.SetSourceResolution(300)
    engine.Recognize()
    words, paragraph, line = [], -1, -1
    for row in engine.GetTSVText(0).split("\n"):
        match row.split("\t", 11):
            case ["3", *_]:
                paragraph += 1
            case ["4", *_]:
                line += 1
            case ["5", *_, left, top, across, down, confidence, text] if text.strip():
                box = int(left), int(top), int(left) + int(across), int(top) + int(down)
                words.append(Word(text.strip(), box, max(0.0, float(confidence)) / 100, paragraph, line))
    engine.Clear()
    return words


def lines_of(words: Sequence[Word]) -> list[list[Word]]:
    """Return the words grouped by line."""
    return [list(line) for _, line in groupby(words, lambda word: word.line)]


def text_of(words: Sequence[Word]) -> str:
    """Return the words as text, with a line for each printed line and a blank one between paragraphs."""
    paragraphs = (lines_of(list(own)) for _, own in groupby(words, lambda word: word.paragraph))
    return "\n\n".join("\n".join(" ".join(word.text for word in line) for line in lines) for lines in paragraphs)


def confidence_of(words: Sequence[Word]) -> float | None:
    """Return the words' mean confidence, weighted by their lengths, or None if there are none."""
    letters = sum(len(word.text) for word in words)
    return sum(word.confidence * len(word.text) for word in words) / letters if letters else None


def evidence(words: Sequence[Word]) -> float:
    """Return a score for choosing between readings. Sure letters count for a reading, and doubtful ones against."""
    return sum((word.confidence - 0.5) * len(word.text) for word in words)


def is_lettering(line: Sequence[Word]) -> bool:
    """Tell whether a line is real text, since Tesseract finds letters in any hatching."""
    letters = max(sum(map(str.isalnum, word.text)) for word in line)
    return letters >= _MIN_LETTERS_IN_WORD and (confidence_of(line) or 0) >= _MIN_LETTERING_CONFIDENCE


def version() -> str:
    """Return the version of the Tesseract library."""
    return str(_library().tesseract_version().split()[1])


def _library() -> Any:
    # Workers already fill the cores, and OpenMP's threads then make each page many times slower.
    os.environ.setdefault("OMP_THREAD_LIMIT", "1")
    import tesserocr  # type: ignore[import-untyped]

    return tesserocr


@lru_cache(maxsize=4)
def _engine(folder: Path, data: str) -> Any:
    tesserocr = _library()
    # A second try of each doubtful line as white on black costs a tenth of the time.
    variables = {"debug_file": os.devnull, "invert_threshold": "0.3"}
    try:
        return tesserocr.PyTessBaseAPI(f"{folder}/", data, oem=tesserocr.OEM.LSTM_ONLY, variables=variables)
    except RuntimeError as error:
        raise MachineFault(f"{folder / data}.traineddata cannot be loaded. Install or download it again.") from error

"""Finds the lines that Tesseract passes over on a page with few, such as an imprint or a plate's caption."""

from dataclasses import replace

from typecase.formats.layout import enclosing
from typecase.formats.records import Box
from typecase.images.letters import printed_lines, slope_of_lines
from typecase.images.straight import Frame, Grey
from typecase.ocr.blocks import read_block
from typecase.ocr.fitting import Fit
from typecase.ocr.tesseract import Word, evidence, is_lettering, lines_of

_FULL_PAGE = 300
"""The evidence of some ten lines, which Tesseract's own layout can be trusted with."""
_MOST_LINES = 20


def with_missed_lines(words: list[Word], image: Grey, fit: Fit) -> list[Word]:
    if evidence(words) >= _FULL_PAGE:
        return words
    plain = replace(fit, pitch=Fit(fit.folder, fit.data).pitch, weight="as printed")
    frame = Frame(image.shape[1], image.shape[0], slope_of_lines(image))
    for box, pitch in printed_lines(frame.cut(image, (0, 0, frame.width, frame.height)), _MOST_LINES):
        found = [word for word in words if _lies_in(word.box, box, frame)]
        read = enclosing(word.box for word in found) if found and is_lettering(found) else None
        if read and read[2] - read[0] > box[2] - box[0] - 2 * pitch:
            continue
        again, _ = read_block(image, frame, box, pitch, plain)
        if again and is_lettering(again) and evidence(again) > evidence(found):
            words = _with_line([word for word in words if word not in found], again, pitch)
    return words


def _lies_in(word: Box, line: Box, frame: Frame) -> bool:
    x, y = frame.matrix() @ ((word[0] + word[2]) / 2, (word[1] + word[3]) / 2, 1)
    return bool(line[0] <= x <= line[2] and line[1] <= y <= line[3])


def _with_line(words: list[Word], new: list[Word], pitch: float) -> list[Word]:
    """Puts it before the first line that lies lower, in the paragraph of a line that is close above or below."""
    lines, top = lines_of(words), min(word.box[1] for word in new)
    tops = [min(word.box[1] for word in line) for line in lines]
    at = next((i for i, other in enumerate(tops) if other > top), len(lines))
    close = (lines[i][0].paragraph for i in (at - 1, at) if 0 <= i < len(lines) and abs(tops[i] - top) < 2 * pitch)
    paragraph = next(close, max((word.paragraph for word in words), default=0) + 1)
    lines.insert(at, [word._replace(paragraph=paragraph) for word in new])
    return [word._replace(line=number) for number, line in enumerate(lines) for word in line]

"""Sets a newspaper page in three ruled columns, and records what it printed where."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from newspaper_assets.crops.records import Shape
from typecase.formats.layout import enclosing
from typecase.formats.records import Box
from typecase.images.straight import Grey

WIDTH, HEIGHT = 1260, 1640
_COLUMNS, _COLUMN_WIDTH, _GUTTER, _MARGIN = 3, 352, 32, 70
_FOOT = HEIGHT - _MARGIN
_BODY_SIZE, _LEADING, _INDENT = 22, 28, 24
_GAP_UNDER_HEADLINE = 18
_SPACES_IN_EM = 3
_SYLLABLE = re.compile(r"(?<=[a-z][aeiou][lmnprst])(?=[bcdfgmnpstv][aeiou][a-z]{2})")


@dataclass(frozen=True)
class Printed:
    """The ground truth of one crop."""

    box: Box
    shape: Shape
    text: str
    """The text with its printed line breaks, and a blank line between paragraphs."""
    article: int
    headed: bool = False


@dataclass(frozen=True)
class _Line:
    """A line of a paragraph, and whether it is the first or the last."""

    words: list[str]
    opens: bool
    closes: bool


class Compositor:
    """Sets one page. Each call sets one article under whatever its columns already hold."""

    def __init__(self) -> None:
        self.crops: list[Printed] = []
        self._image = Image.new("L", (WIDTH, HEIGHT), 255)
        self._draw = ImageDraw.Draw(self._image)
        self._top = _MARGIN
        self._filled = [_MARGIN] * _COLUMNS
        self._across: list[Box] = []
        self._article = -1

    def masthead(self, title: str | None, dateline: str) -> None:
        left, right, y = self._begin(0, _COLUMNS)
        if title:
            self._record([self._centred(title, left, right, y, 100, bold=2)], "heading", title)
            y += 124
        self._record([self._centred(dateline, left, right, y, _BODY_SIZE)], "text", dateline)
        self._draw.line((left, y + 42, right, y + 42), 0, 4)
        self._top = y + 62
        self._filled = [self._top] * _COLUMNS

    def story(self, copy: Sequence[str], column: int, span: int = 1, depth: int | None = None) -> None:
        """Set a headline and paragraphs, which run on to the next column at the foot or after `depth` lines."""
        headline, *paragraphs = copy
        left, right, y = self._begin(column, span)
        head = self._centred(headline, left, right, y, 30 if span == 1 else 46, bold=1)
        self._fill(column, span, y, head[3] + _GAP_UNDER_HEADLINE)
        if span > 1:
            self._record([head], "heading", headline)
        lines = [line for paragraph in paragraphs for line in _wrapped(paragraph)]
        while lines:
            top = self._filled[column]
            count = depth or (_FOOT - top) // _LEADING
            here, lines = lines[:count], lines[count:]
            boxes = [self._justified(line, _left(column), top + i * _LEADING) for i, line in enumerate(here)]
            text = "\n".join("\n" * line.opens + " ".join(line.words) for line in here).strip()
            if span == 1 and top == head[3] + _GAP_UNDER_HEADLINE:
                self._record([head, *boxes], "text", f"{headline}\n\n{text}", headed=True)
            else:
                self._record(boxes, "text", text)
            self._filled[column] = top + len(here) * _LEADING
            column += 1

    def advert(self, copy: Sequence[str], column: int, span: int = 1) -> None:
        """Set an advert in a frame, as deep as the space that is left."""
        left, right, top = self._begin(column, span, ruled=False)
        self._draw.rectangle((left, top, right, _FOOT), outline=0, width=4)
        step = min((_FOOT - top) // (len(copy) + 2), 64)
        y = (top + _FOOT - step * len(copy)) // 2
        for i, line in enumerate(copy):
            self._centred(line, left, right, y + i * step, 20 if i else 36, bold=not i)
        self._fill(column, span, top - 20, _FOOT)
        self._record([(left, top, right + 1, _FOOT + 1)], "boxed", "\n".join(copy), headed=True)

    def picture(self, caption: str, column: int, span: int) -> None:
        left, right, top = self._begin(column, span)
        engraving = _bridge(right - left, 400)
        self._image.paste(engraving, (left, top))
        self._record([(left, top, right, top + engraving.height)], "picture", "")
        box = self._centred(caption, left, right, top + engraving.height + 16, _BODY_SIZE)
        self._record([box], "text", caption)
        self._fill(column, span, top, box[3] + 6)

    def finished(self) -> Grey:
        """Return the page's image, with a rule down each gutter wherever nothing crosses it."""
        for column in range(1, _COLUMNS):
            x, start = _left(column) - _GUTTER // 2, self._top
            crossing = sorted((top, bottom) for left, top, right, bottom in self._across if left < x < right)
            for end, resume in (*crossing, (_FOOT, _FOOT)):
                if end - start > 2 * _LEADING:
                    self._draw.line((x, start, x, end), 0, 2)
                start = resume
        return np.array(self._image)

    def _begin(self, column: int, span: int, *, ruled: bool = True) -> tuple[int, int, int]:
        """Begin a new article, and return its left, right and top."""
        self._article += 1
        left, right = _left(column), _left(column + span) - _GUTTER
        y = max(self._filled[column : column + span])
        if y > self._top:
            if ruled:
                self._draw.line((left, y + 14, right, y + 14), 0, 2)
            y += 32
        return left, right, y

    def _fill(self, column: int, span: int, top: int, bottom: int) -> None:
        self._filled[column : column + span] = [bottom] * span
        self._across.append((_left(column), top, _left(column + span) - _GUTTER, bottom))

    def _record(self, boxes: Sequence[Box], shape: Shape, text: str, *, headed: bool = False) -> None:
        box = enclosing(boxes)
        assert box and box[3] <= _FOOT + 1, f"{text[:30]!r} does not fit the page"
        self.crops.append(Printed(box, shape, text, self._article, headed or shape == "heading"))

    def _centred(self, text: str, left: int, right: int, y: int, size: int, bold: int = 0) -> Box:
        return self._print(text, (left + right - _font(size).getlength(text)) / 2, y, size, bold)

    def _justified(self, line: _Line, left: int, y: int) -> Box:
        font, x = _font(_BODY_SIZE), float(left + _INDENT * line.opens)
        spare = left + _COLUMN_WIDTH - x - sum(map(font.getlength, line.words))
        space = _BODY_SIZE / _SPACES_IN_EM if line.closes else spare / max(len(line.words) - 1, 1)
        boxes = []
        for word in line.words:
            boxes.append(self._print(word, x, y, _BODY_SIZE))
            x += font.getlength(word) + space
        return boxes[0][0], min(box[1] for box in boxes), boxes[-1][2], max(box[3] for box in boxes)

    def _print(self, text: str, x: float, y: int, size: int, bold: int = 0) -> Box:
        self._draw.text((round(x), y), text, 0, _font(size), stroke_width=bold)
        x0, y0, x1, y1 = map(round, self._draw.textbbox((round(x), y), text, _font(size), stroke_width=bold))
        return x0, y0, x1, y1


def _left(column: int) -> int:
    return _MARGIN + column * (_COLUMN_WIDTH + _GUTTER)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def _wrapped(paragraph: str) -> Iterator[_Line]:
    """Yield the paragraph's lines at the width of a column, with long words hyphenated."""
    words: list[str] = []
    opens = True

    def fits(word: str) -> bool:
        width = sum(map(_font(_BODY_SIZE).getlength, (*words, word))) + len(words) * _BODY_SIZE / _SPACES_IN_EM
        return width <= _COLUMN_WIDTH - _INDENT * opens

    for word in paragraph.split():
        if not fits(word):
            cut = max((at.start() for at in _SYLLABLE.finditer(word) if fits(word[: at.start()] + "-")), default=0)
            yield _Line([*words, word[:cut] + "-"] if cut else words, opens, closes=False)
            words, opens, word = [], False, word[cut:]
        words.append(word)
    yield _Line(words, opens, closes=True)


def _bridge(width: int, height: int) -> Image.Image:
    """Return a drawing of a bridge in tones, screened into dots as a press would print it."""
    image = Image.linear_gradient("L").resize((width, height)).point(lambda grey: 170 + grey // 3)
    draw, water, span = ImageDraw.Draw(image), 0.76 * height, width / 5
    draw.ellipse((-0.2 * width, 0.2 * height, 0.6 * width, 1.2 * height), 150)
    draw.ellipse((0.4 * width, 0.28 * height, 1.3 * width, 1.2 * height), 125)
    draw.rectangle((0, 0.44 * height, width, water), 55)
    for arch in range(5):
        draw.pieslice(((arch + 0.12) * span, water - 0.6 * span, (arch + 0.88) * span, water + 0.6 * span), 180, 0, 205)
    draw.rectangle((0, water, width, height), 110)
    draw.rectangle((0, 0, width - 1, height - 1), outline=0, width=2)
    return image.convert("1").convert("L")

"""Gathers a page's glyphs into words, in a frame in which their lines run level."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from math import atan2, cos, degrees, radians, sin
from statistics import median

from typecase.formats.pdf.glyphs import Edges, Glyph
from typecase.formats.words import IDEOGRAPHIC, RIGHT_TO_LEFT, logical_order

# Distances are in heights of the type.
_MAX_LETTER_GAP, _MAX_WORD_GAP, _MAX_BASELINE_SHIFT = 0.7, 1.5, 0.45
_MAX_WORD_OVERLAP, _MAX_GLYPH_OVERLAP = 0.3, 0.5
_MAX_SIZE_RATIO = 1.7
_MAX_RAISED_SIZE, _MIN_RISE = 0.88, 0.2
_MIN_COVERED_SHARE = 0.6
"""A run of words is a second copy when others cover this much of its length."""
_MIN_SLOPED_RUN_LENGTH = 8
_MAX_LEVEL_DEGREES = 0.1
MAX_LETTERS_WEIGHED = 20
"""A word counts towards the usual size of type once for each of its letters, up to this many."""
_BEFORE_IDEOGRAPHS, _FIRST_RIGHT_TO_LEFT = "\u2e7f", "\u0590"
# Letters that only end a word, and the Arabic article, which only opens one.
_ENDING, _OPENING = "ךםןףץةى", "ال"


@dataclass(slots=True, eq=False)
class Word:
    """A word, or the part of one that the file draws in one go."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    glyphs: list[Glyph]

    @property
    def box(self) -> Edges:
        """Return its box on the page as it is displayed."""
        lefts, tops, rights, bottoms = zip(*(glyph.box for glyph in self.glyphs), strict=True)
        return min(lefts), min(tops), max(rights), max(bottoms)

    @property
    def is_visible(self) -> bool:
        return self.glyphs[0].style.is_visible


def runs_downwards(glyphs: Sequence[Glyph]) -> bool:
    """Tell whether upright glyphs are Chinese or Japanese that is set in vertical lines."""
    ideographs = [glyph for glyph in glyphs if glyph.text > _BEFORE_IDEOGRAPHS and IDEOGRAPHIC.match(glyph.text)]
    steps = [(abs(b.box[0] - a.box[0]), b.box[1] - a.box[1]) for a, b in pairwise(ideographs)]
    return 2 * len(ideographs) > len(glyphs) and 2 * sum(down > 2 * across for across, down in steps) > len(steps)


def level_words(glyphs: Sequence[Glyph], angle: float) -> list[Word]:
    """Return the words of glyphs whose lines run at about `angle`, with any second layer over them left out."""
    runs = runs_of(_evenly_sized(list(_words(glyphs, angle))))
    # The layer of a crooked scan has level words on sloping lines.
    slopes = [
        degrees(atan2(run[-1].baseline - run[0].baseline, run[-1].left - run[0].left))
        for run in runs
        if run[-1].left - run[0].left > _MIN_SLOPED_RUN_LENGTH * run[0].size
    ]
    if slopes and abs(slope := median(slopes)) > _MAX_LEVEL_DEGREES:
        runs = runs_of(_evenly_sized(list(_words(glyphs, angle + slope))))
    words = [word for run in _uncovered(runs) for word in run]
    _spell_right_to_left(words)
    return words


def _words(glyphs: Sequence[Glyph], angle: float) -> Iterator[Word]:
    along, across = cos(radians(angle)), sin(radians(angle))
    word: Word | None = None
    for glyph in glyphs:
        (x0, y0, x1, y1), (x, y), size = glyph.box, glyph.origin, glyph.style.size
        middle = ((x0 + x1) * along + (y0 + y1) * across) / 2
        half = ((x1 - x0) if abs(along) > abs(across) else (y1 - y0)) / 2
        baseline, left, right = y * along - x * across, middle - half, middle + half
        own = Word(glyph.text, left, right, baseline, size, [glyph])
        if (
            word
            and not glyph.after_gap
            and max(left - word.right, word.left - right) < _MAX_LETTER_GAP * size
            and abs(baseline - word.baseline) < _MAX_BASELINE_SHIFT * max(size, word.size)
            and 1 / _MAX_SIZE_RATIO < size / word.size < _MAX_SIZE_RATIO
            and not _starts_again(word, glyph, left)
            and (size == word.size or not (is_raised(own, word) or is_raised(word, own)))
        ):
            word.text, word.left, word.right = word.text + glyph.text, min(word.left, left), max(word.right, right)
            word.glyphs.append(glyph)
        else:
            yield from [word] if word else []
            word = own
    yield from [word] if word else []


def is_raised(word: Word, beside: Word) -> bool:
    """Tell whether a word is small figures above the line, such as a note's call or a power."""
    is_above = word.size < _MAX_RAISED_SIZE * beside.size and beside.baseline - word.baseline > _MIN_RISE * beside.size
    return is_above and word.is_visible and word.text.isdecimal()


def _starts_again(word: Word, glyph: Glyph, left: float) -> bool:
    """Tell whether another text object draws over the word, as a second layer does."""
    is_other = glyph.style.run != word.glyphs[-1].style.run
    return is_other and glyph.text < _FIRST_RIGHT_TO_LEFT and left < word.right - _MAX_GLYPH_OVERLAP * word.size


def _evenly_sized(words: list[Word]) -> list[Word]:
    """Give all but the very large invisible words the usual size, since OCR sizes each word to fit its box."""
    hidden = [word for word in words if not word.is_visible]
    usual = median(word.size for word in hidden for _ in word.text[:MAX_LETTERS_WEIGHED]) if hidden else 0
    for word in hidden:
        word.size = usual if word.size < _MAX_SIZE_RATIO * usual else word.size
    return words


def runs_of(words: Sequence[Word], widest_gap: float = _MAX_WORD_GAP) -> list[list[Word]]:
    """Group the words that follow one another both in the file and along a line."""
    runs: list[list[Word]] = []
    for word in words:
        last = runs[-1][-1] if runs else None
        gap = max(word.left - last.right, last.left - word.right) / word.size if last else 0
        if (
            last
            and -_MAX_WORD_OVERLAP < gap < widest_gap
            and abs(word.baseline - last.baseline) < _MAX_BASELINE_SHIFT * word.size
        ):
            runs[-1].append(word)
        else:
            runs.append([word])
    return runs


def _uncovered(runs: list[list[Word]]) -> list[list[Word]]:
    """Keep one of the runs that lie on each other: the visible one, or else the later, which is the newer OCR."""
    step = median(run[0].size for run in runs) if runs else 1
    rows: dict[int, list[Word]] = {}
    kept: set[int] = set()
    for place in sorted(range(len(runs)), key=lambda place: (not runs[place][0].is_visible, -place)):
        run = runs[place]
        near = (rows.get(round(word.baseline / step) + row, ()) for word in (run[0], run[-1]) for row in (-1, 0, 1))
        others = {other for row in near for other in row}
        length = sum(word.right - word.left for word in run)
        if not others or _covered(run, others) <= _MIN_COVERED_SHARE * length:
            kept.add(place)
            for word in run:
                rows.setdefault(round(word.baseline / step), []).append(word)
    return [run for place, run in enumerate(runs) if place in kept]


def _covered(run: list[Word], others: set[Word]) -> float:
    """Return how much of the run's length repeats other words. Visible words may also cross, as a stamp's do."""
    left, right = min(word.left for word in run), max(word.right for word in run)
    covered = 0.0
    for other in (other for other in others if other.left < right and other.right > left):
        for word in run:
            shared = min(word.right, other.right) - max(word.left, other.left)
            is_level = abs(word.baseline - other.baseline) < _MAX_BASELINE_SHIFT * min(word.size, other.size)
            is_copy = word.text == other.text or not (word.is_visible or other.is_visible)
            covered += shared if shared > 0 and is_level and is_copy else 0
    return covered


def _spell_right_to_left(words: list[Word]) -> None:
    """Spell Hebrew and Arabic words from where their letters lie, since files store them in either order."""
    own = [word for word in words if not word.text.isascii() and RIGHT_TO_LEFT.search(word.text)]
    # Marks that stand by themselves, such as a closing quotation mark and a full stop, run the way of the text.
    marks = [word for word in words if not any(map(str.isalnum, word.text))] if 2 * len(own) > len(words) else []
    for word in own + marks:
        word.text = _spelt(word, backwards=False)
    letters = ["".join(RIGHT_TO_LEFT.findall(word.text)) for word in own]
    forwards, backwards = (
        sum(
            text[::step].endswith(tuple(_ENDING)) + text[::step].startswith(_OPENING)
            for text in letters
            if len(text) > 2
        )
        for step in (1, -1)
    )
    if backwards > 2 * forwards:
        # Simple OCR tools lay each string from the left, whatever its script. It may hold a word, or a whole line.
        for _, drawn in groupby(words, lambda word: word.glyphs[0].style.run):
            string = list(drawn)
            if any(RIGHT_TO_LEFT.search(word.text) for word in string):
                _mirror(string)


def _mirror(string: list[Word]) -> None:
    """Reverse the places and the spelling of a string's words."""
    span = min(word.left for word in string) + max(word.right for word in string)
    for word in string:
        word.left, word.right = span - word.right, span - word.left
        word.text = _spelt(word, backwards=True)


def _spelt(word: Word, *, backwards: bool) -> str:
    """Return a right-to-left word's text from where its glyphs lie. A word drawn `backwards` is read from the left."""
    along = round(word.glyphs[0].style.angle / 90) % 4
    side, sign = along % 2, 1 if along < 2 else -1

    def place(glyph: Glyph) -> float:
        return sign * (glyph.box[side] + glyph.box[side + 2])

    # The letters of a ligature share a place. PDFium may give lam and alef the wrong way round.
    letters = ["".join(glyph.text for glyph in own) for _, own in groupby(sorted(word.glyphs, key=place), place)]
    letters = [re.sub("^([اأإآ])ل$", r"ل\1", text) for text in letters]
    if backwards:
        return "".join(letters)
    pieces = ["".join(run) if is_number else list(run) for is_number, run in groupby(letters, str.isdigit)]
    flat = [each for piece in pieces for each in ([piece] if isinstance(piece, str) else piece)]
    return "".join(logical_order(flat, str, right_to_left=True))

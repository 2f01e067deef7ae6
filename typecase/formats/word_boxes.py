"""Ties boxes to the words of a line's text, and keeps them tied when that text changes.

A line's words are what `str.split` makes of its text. Their boxes are held in one flat run of edges, four to a word,
since a book has hundreds of thousands of them.
"""

from collections.abc import Sequence
from itertools import chain

from rapidfuzz.distance import Levenshtein

from typecase.formats.records import Box, WordBoxes
from typecase.formats.words import Word

_UNKNOWN = (None, None, None, None)
_MAX_CHARACTERS_ALIGNED = 20_000
"""Aligning takes quadratic time, so a changed line that is longer than any printed one loses its words' boxes."""


def word_boxes(text: str, known: Sequence[Word]) -> WordBoxes:
    """Return the boxes of the words of `text`, given a reading of that line which may be spelt or spaced differently.

    A word that joins several known ones has the box around them. The parts of one that was split share its box.
    """
    if not known:
        return ()
    texts, boxes, _ = zip(*known, strict=True)
    words = tuple(text.split())
    if words != texts and any(boxes):
        boxes = _aligned(words, texts, boxes)
    if None not in boxes:
        return tuple(chain.from_iterable(boxes))
    return tuple(edge for box in boxes for edge in box or _UNKNOWN) if any(boxes) else ()


def boxed_words(text: str, edges: Sequence[int | None] | None) -> list[Word]:
    """Return a line's words, each with its box if that is known. `edges` is its entry in `book_pages.word_boxes`."""
    words = text.split()
    if not edges or len(edges) != 4 * len(words):
        return list(map(Word, words))
    fours = zip(words, edges[::4], edges[1::4], edges[2::4], edges[3::4], strict=True)
    return [
        Word(word, None if x0 is None or y0 is None or x1 is None or y1 is None else (x0, y0, x1, y1))
        for word, x0, y0, x1, y1 in fours
    ]


def carried_over(edges: WordBoxes, old: str, new: str) -> WordBoxes:
    """Return the boxes of a line's words, once its text has changed from `old` to `new`."""
    return word_boxes(new, boxed_words(old, edges)) if edges and old != new else edges


def source_words(words: Sequence[str], known: Sequence[Word]) -> list[Sequence[Word]]:
    """Return, for each word of a line, the run of words that it comes from in another reading of that line."""
    # A word's place in the line is aligned as if it were a box, one unit wide.
    places = [(place, 0, place + 1, 1) for place in range(len(known))]
    runs = _aligned(tuple(words), [word.text for word in known], places) or [None] * len(words)
    return [known[run[0] : run[2]] if run else () for run in runs]


def _aligned(words: Sequence[str], texts: Sequence[str], boxes: Sequence[Box | None]) -> tuple[Box | None, ...]:
    """Give each word the box around the known words from which its characters come."""
    texts = ["".join(text.split()) for text in texts]
    if tuple(texts) == words:
        return tuple(boxes)
    # The spaces are aligned too, so that a dropped mark is not matched with the same mark in the next word.
    new, old = " ".join(words), " ".join(texts)
    if max(len(new), len(old)) > _MAX_CHARACTERS_ALIGNED:
        return ()
    joint = " "
    if "".join(words) == "".join(texts):
        new, old, joint = "".join(words), "".join(texts), ""
    owners, sources = _owners(words, joint), _owners(texts, joint)
    found: list[Box | None] = [None] * len(words)
    for edit in Levenshtein.opcodes(new, old):
        pairs = zip(owners[edit.src_start : edit.src_end], sources[edit.dest_start : edit.dest_end], strict=False)
        for owner, source in set(pairs):
            if owner is not None and source is not None and (box := boxes[source]):
                own = found[owner] or box
                found[owner] = min(own[0], box[0]), min(own[1], box[1]), max(own[2], box[2]), max(own[3], box[3])
    return tuple(found)


def _owners(words: Sequence[str], joint: str) -> list[int | None]:
    """Return the number of the word that each character belongs to, when the words are run together with `joint`."""
    owners: list[int | None] = []
    for number, word in enumerate(words):
        owners += [number] * len(word) + [None] * len(joint)
    return owners

"""How well a text was read, judged with no dictionary."""

from collections.abc import Sequence
from dataclasses import dataclass

from typecase.text.vocabulary import Vocabulary, count_words


@dataclass(frozen=True)
class ReadingQuality:
    words: int
    misread: float
    cut_off: float
    cut_line_starts: float
    cut_line_ends: float


def judge_reading(lines: Sequence[str], model: Vocabulary) -> ReadingQuality:
    book = count_words(lines)
    unknown = sum(count == 1 and not model[word] for word, count in book.counts.items())
    return ReadingQuality(book.total, unknown / max(book.total, 1), 0, 0, 0)

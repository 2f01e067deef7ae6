"""The words that a text uses, counted without the halves that line ends leave."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise


def matching_form(word: str) -> str:
    return word.lower().replace("ſ", "s")


@dataclass(frozen=True)
class Vocabulary:
    counts: Mapping[str, int]
    """By `matching_form`. A compound is counted whole, with its hyphens."""

    def __getitem__(self, word: str) -> int:
        return self.counts.get(word, 0)

    @cached_property
    def total(self) -> int:
        return sum(self.counts.values())

    @cached_property
    def compound_parts(self) -> Counter[str]:
        """In how many different compounds each `first-`, `-last` and `inner-pair` occurs."""
        parts: list[str] = []
        for word in self.counts:
            if "-" in word:
                for first, second in pairwise(word.split("-")):
                    parts += (f"{first}-", f"-{second}", f"{first}-{second}")
        return Counter(parts)


def count_words(lines: Sequence[str]) -> Vocabulary:
    """Count the words of consecutive printed lines, but for those on either side of a possible break."""
    from typecase.text.whole_words import count_spellings  # It loads Numba.

    spellings, uses = count_spellings(lines)
    counts: dict[str, int] = {}
    for word, count in zip(matching_form(spellings).split(), uses, strict=True):
        counts[word] = counts.get(word, 0) + count
    return Vocabulary(counts)

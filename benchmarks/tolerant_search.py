"""Measures the search for misread words, as in `Beecher~`, against proofread editions.

Run `python -m benchmarks.tolerant_search HOME [SEED [WORDS]]`, on a home that holds the sample volumes.

Half of the words are names and half are rare words, drawn from the editions. Each volume is aligned with its edition,
and an occurrence or a hit is scored if it stands in a run that agrees, or in a short stretch between two such runs.
"""

import random
import sys
from bisect import bisect_left
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

from rapidfuzz.distance import Levenshtein

import typecase
from benchmarks.corpus import book_source, book_truth
from typecase.home import open_home
from typecase.search.finding import Filters, find
from typecase.search.library import Library
from typecase.search.query import parse_query, spans_in
from typecase.search.words import joined_words, words_in

SEED, WORDS, SHORTEST_WORD, MOST_USES_OF_RARE = 2026, 200, 4, 5
RIGHT_WORDS_AROUND, LONGEST_STRETCH = 2, 10


class Pair:
    """A volume beside its edition. A place is a word on which they agree, or a stretch on which they differ."""

    def __init__(self, blocks: list[str], edition: str) -> None:
        printed = list(words_in(edition := edition.replace("_", " ")))
        read = [(block, start, word) for block, text in enumerate(blocks) for word, start, _ in words_in(text)]
        self.blocks, self.starts = blocks, [each[:2] for each in read]
        aligned = Levenshtein.opcodes([each[0] for each in printed], [each[2] for each in read]).as_matching_blocks()
        runs = [run for run in aligned if run.size >= RIGHT_WORDS_AROUND]
        edition_places = {run.a + step: run.a + step for run in runs for step in range(run.size)}
        self.places = {run.b + step: run.a + step for run in runs for step in range(run.size)}
        for one, other in pairwise(runs):
            theirs, ours = range(one.a + one.size, other.a), range(one.b + one.size, other.b)
            if max(len(theirs), len(ours)) <= LONGEST_STRETCH:
                edition_places |= dict.fromkeys(theirs, -theirs.start)
                self.places |= dict.fromkeys(ours, -theirs.start)
        self.true: dict[str, Counter[int]] = defaultdict(Counter)
        for number, word in [*enumerate(each[0] for each in printed), *joined_words(edition, printed).items()]:
            if number in edition_places:
                self.true[word][edition_places[number]] += 1
        self.written = [edition[slice(*printed[number][1:])] for number in edition_places]

    def hits(self, blocks: list[int], typed: str) -> Counter[int]:
        """Return how many occurrences the search marks at each place."""
        query = parse_query(typed)
        starts = ((block, start) for block in blocks for start, _ in spans_in(self.blocks[block], query))
        numbers = (bisect_left(self.starts, start) for start in starts)
        return Counter(self.places[number] for number in numbers if number in self.places)


def pairs_in(home: str) -> dict[str, Pair]:
    blocks = typecase.open(home).sql(
        "select source, volume_id, text from book_blocks join book_volumes using (volume_id) order by block"
    )
    pairs = {}
    for pair in book_truth("pairs.tsv"):
        if "proofread" in pair["truth"]:
            own = blocks.filter(source=book_source(pair["ocr"]))
            edition = Path(book_source(pair["truth"])).read_text(encoding="utf-8-sig", errors="replace")
            pairs[own["volume_id"][0]] = Pair(own["text"].to_list(), edition)
    return pairs


def drawn(pairs: dict[str, Pair], seed: int, count: int) -> dict[str, list[str]]:
    """Return names, which never begin with a small letter, and rare words, which do."""
    uses = Counter(word for pair in pairs.values() for word in pair.written)
    words = sorted(word for word in uses if word.isalpha() and len(word) >= SHORTEST_WORD)
    names = [word for word in words if word.istitle() and word.lower() not in uses]
    rare = [word for word in words if word.islower() and uses[word] + uses[word.title()] <= MOST_USES_OF_RARE]
    chance = random.Random(seed)
    return {"names": chance.sample(names, count // 2), "rare words": chance.sample(rare, count // 2)}


def score(library: Library, pairs: dict[str, Pair], typed: str) -> Counter[str]:
    found = find(library, parse_query(typed), Filters("books"))
    blocks, count = {holding.item: units.tolist() for holding, units in found.selected}, Counter[str]()
    for item, pair in pairs.items():
        true, hits = pair.true[next(words_in(typed))[0]], pair.hits(blocks.get(item, []), typed)
        count.update(true=true.total(), hits=hits.total(), right=(true & hits).total())
    return count


def main() -> None:
    home, *numbers = sys.argv[1:]
    seed, size = (*map(int, numbers), *(SEED, WORDS)[len(numbers) :])
    library, pairs = Library(open_home(home)), pairs_in(home)
    for mark in ("", "~"):
        counts = {
            kind: sum((score(library, pairs, word + mark) for word in words), Counter[str]())
            for kind, words in drawn(pairs, seed, size).items()
        }
        for kind, count in (counts | {"both": sum(counts.values(), Counter[str]())}).items():
            print(
                f"word{mark:1} {kind:10} found {count['right'] / count['true']:.1%} of {count['true']:,};",
                f"right {count['right'] / count['hits']:.1%} of {count['hits']:,}",
            )


if __name__ == "__main__":
    main()

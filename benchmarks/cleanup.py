"""Measures the cleaning of OCR'd books against their proofread Project Gutenberg editions.

Run `python -m benchmarks.cleanup HOME`, on a home that holds the sample volumes.

A place is scored only where the OCR has the edition's words around it.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import polars as pl

import typecase
from benchmarks.corpus import book_source, book_truth
from benchmarks.words import Run, runs_of, words_of

RUN = 4
"""A run of this many words has a place in the edition if it occurs there exactly once."""
PRINTED_PAGE_NUMBER = re.compile(r"\{[\divxl]+\}")


class Text:
    """A text's words, and the positions of those that open a paragraph."""

    def __init__(self, paragraphs: Iterable[str]) -> None:
        self.words: list[str] = []
        self.openings: set[int] = set()
        for paragraph in paragraphs:
            self.openings.add(len(self.words))
            self.words += words_of(paragraph)
        runs = runs_of(self.words, RUN)
        self.counts = Counter(runs)
        self.places = {run: start for start, run in enumerate(runs) if self.counts[run] == 1}
        self.joined = " ".join(["", *self.words, ""])

    def has(self, phrase: Iterable[str]) -> bool:
        return " ".join(["", *phrase, ""]) in self.joined

    def covered_by(self, words: list[str]) -> set[int]:
        """Return the positions in this text that runs of the given words account for."""
        return {self.places[run] + step for run in runs_of(words, RUN) if run in self.places for step in range(RUN)}


def page_turns(pages: list[str], edition: Text) -> Iterator[list[str]]:
    """Yield the edition's words around each page turn at which the OCR read both sides rightly."""
    for before, after in pairwise(map(words_of, pages)):
        ending, opening = edition.covered_by(before), edition.covered_by(after)
        for last in sorted(ending - opening, reverse=True):
            if last + 1 in opening:
                yield edition.words[last + 1 - RUN : last + 1 + RUN]
                break
            if last + 1 not in ending and last + 2 in opening and is_split(edition.words[last + 1], before, after):
                yield edition.words[last + 1 - RUN : last + 2 + RUN]
                break


def is_split(word: str, before: list[str], after: list[str]) -> bool:
    """Return whether one page has the start of a word, and the next page has the rest."""
    starts = (start for start in before if word.startswith(start))
    return word[0].isalpha() and any(word.removeprefix(start).lstrip("-") in after for start in starts)


def broken_words(pages: list[str], edition: Text) -> Iterator[Run]:
    """Yield the edition's form of each word that a line breaks with a hyphen, among the words next to it."""
    for page in pages:
        for upper, lower in pairwise(line for line in page.splitlines() if line):
            if upper.endswith("-") and upper[-2:-1].isalpha() and lower[0].isalpha():
                (*left, start), (rest, *right) = words_of(upper), words_of(lower)
                forms = {(*left[-2:], word, *right[:1]) for word in (start + rest, f"{start}-{rest}")}
                if len(printed := forms & edition.counts.keys()) == 1:
                    yield printed.pop()


def paragraph_breaks(cleaned: Text, edition: Text) -> Counter[str]:
    """Count the breaks that each text has in the middle of a run that both hold once."""
    count: Counter[str] = Counter()
    for run in cleaned.places.keys() & edition.places.keys():
        found, true = (text.places[run] + RUN // 2 in text.openings for text in (cleaned, edition))
        count.update(breaks_found=int(found), breaks_true=int(true), breaks_right=int(found and true))
    return count


def measure(pages: list[str], blocks: pl.DataFrame, edition: Text) -> Counter[str]:
    # Footnotes are set apart from the running text, but their words are still kept.
    running = Text(blocks.filter(pl.col("kind") != "footnote")["text"])
    notes = Text(blocks.filter(kind="footnote")["text"])
    turns = [running.has(phrase) for phrase in page_turns(pages, edition)]
    hyphens = [run in running.counts or run in notes.counts for run in broken_words(pages, edition)]
    read = {place for page in pages for line in page.splitlines() for place in edition.covered_by(words_of(line))}
    kept = read & edition.covered_by(running.words + notes.words)
    count = paragraph_breaks(running, edition)
    count.update(turns=len(turns), turns_right=sum(turns), hyphens=len(hyphens), hyphens_right=sum(hyphens))
    count.update(words=len(read), words_right=len(kept))
    return count


def report(name: str, count: Counter[str]) -> None:
    shares = (
        f"{kind} {count[f'{kind}_right'] / count[kind]:.2%} of {count[kind]:,}"
        for kind in ("turns", "hyphens", "words")
        if count[kind]
    )
    f1 = 2 * count["breaks_right"] / (count["breaks_found"] + count["breaks_true"])
    print(f"{name:26} paragraph F1 {f1:.3f} on {count['breaks_true']:,} breaks", *shares, sep="; ")


def main() -> None:
    home, total = typecase.open(sys.argv[1]), Counter[str]()
    pages = home.sql("select source, text from book_pages join book_volumes using (volume_id) order by page")
    blocks = home.sql("select source, kind, text from book_blocks join book_volumes using (volume_id) order by block")
    for pair in book_truth("pairs.tsv"):
        if pair["truth"].startswith("truth/proofread/"):
            proofread = Path(book_source(pair["truth"])).read_text(encoding="utf-8", errors="replace")
            edition = Text(re.split(r"\n\s*\n", PRINTED_PAGE_NUMBER.sub("", proofread)))
            source = book_source(pair["ocr"])
            count = measure(pages.filter(source=source)["text"].to_list(), blocks.filter(source=source), edition)
            report(pair["ocr"].split("/")[1], count)
            total += count
    report("All", total)


if __name__ == "__main__":
    main()

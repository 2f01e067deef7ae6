"""Measures the mending of misread words against proofread editions.

Run `python -m benchmarks.misreadings HOME`, on a home that holds the sample volumes.

Each volume's blocks are aligned with its edition twice, with and without the edits of kind `misreading`. A place is
scored only between words that are right on both sides.
"""

import re
import sys
import unicodedata
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import Any

from rapidfuzz.distance import Levenshtein

import typecase
from benchmarks.corpus import book_source, book_truth

HELD_OUT = ("hathi-uiuo-t1hh76z12", "hathi-loc-t6b28cj7c")
"""The volumes whose missed words were never looked at while the mender was made."""
RIGHT_WORDS_AROUND, MAX_WORDS = 2, 3


def words_of(text: str) -> list[str]:
    """Return the words without case or hyphens, in which editions differ."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=\w)[-¬⸗]\n?(?=\w)", "", unicodedata.normalize("NFKC", text)).casefold())


def unmended(block: dict[str, Any]) -> str:
    text = block["text"]
    for edit in reversed(block["edits"]):
        if edit["kind"] == "misreading":
            text = text[: edit["start"]] + edit["removed"] + text[edit["start"] + len(edit["added"]) :]
    return text


def aligned(words: list[str], edition: list[str]) -> tuple[set[int], dict[tuple[int, int], list[str]]]:
    """Return the edition's words that are read rightly, and what stands for each short stretch between those."""
    runs = [run for run in Levenshtein.opcodes(edition, words).as_matching_blocks() if run.size >= RIGHT_WORDS_AROUND]
    right = {run.a + step for run in runs for step in range(run.size)}
    gaps = {(one.a + one.size, other.a): words[one.b + one.size : other.b] for one, other in pairwise(runs)}
    return right, {
        (start, stop): read for (start, stop), read in gaps.items() if 0 < stop - start <= MAX_WORDS >= len(read) > 0
    }


def measure(before: list[str], after: list[str], edition: list[str]) -> Counter[str]:
    (was_right, misread), (is_right, left) = aligned(before, edition), aligned(after, edition)
    printed, read = set(edition), set(before)
    # A word that the OCR never has right is more likely this edition's spelling than a misreading.
    garbled = {
        place for place, words in misread.items() if set(words) - printed and read >= set(edition[slice(*place)])
    }
    mended = {place for place in misread if is_right.issuperset(range(*place))}
    return Counter(
        garbled=len(garbled),
        mended=len(mended & garbled),
        right=len(mended),
        wrong=sum(
            not set(left[place]) <= {*misread[place], *edition[slice(*place)]} for place in left.keys() & misread
        ),
        spoiled=sum(was_right.issuperset(range(*place)) for place in left),
        words=len(after),
    )


def report(name: str, count: Counter[str]) -> None:
    changes = count["right"] + count["wrong"] + count["spoiled"]
    print(
        f"{name:26} mended {count['mended'] / max(count['garbled'], 1):.1%} of {count['garbled']:,};",
        f"right {count['right'] / max(changes, 1):.1%} of {changes:,};",
        f"spoiled {100_000 * count['spoiled'] / count['words']:.1f} in 100,000",
    )


def main() -> None:
    home, totals = typecase.open(sys.argv[1]), {"developed on": Counter[str](), "held out": Counter[str]()}
    blocks = home.sql("select source, text, edits from book_blocks join book_volumes using (volume_id) order by block")
    for pair in book_truth("pairs.tsv"):
        truth, name = Path(book_source(pair["truth"])), Path(pair["ocr"]).parts[1]
        files = sorted(truth.iterdir()) if truth.is_dir() else [truth]
        edition = words_of("\n".join(file.read_text(encoding="utf-8-sig", errors="replace") for file in files))
        own = blocks.filter(source=book_source(pair["ocr"]))
        count = measure(
            words_of("\n\n".join(map(unmended, own.to_dicts()))), words_of("\n\n".join(own["text"])), edition
        )
        report(name, count)
        totals["held out" if name in HELD_OUT else "developed on"] += count
    for name, count in {**totals, "all": sum(totals.values(), Counter[str]())}.items():
        report(name, count)


if __name__ == "__main__":
    main()

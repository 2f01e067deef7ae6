"""Measures the search for pages that were scanned twice, and for the text that two real volumes share.

Run `python -m benchmarks.second_copies HOME`, on a home that holds the sample volumes.

Shared text is counted in runs of four words that both volumes of a pair hold, so it needs no labels.
"""

import sys
from collections import defaultdict

import polars as pl

import typecase
from benchmarks.corpus import book_source, book_truth
from benchmarks.words import Run, runs_of, words_of

RUN = 4
LEAST_CONFIRMED = 0.25
"""The share of a duplicate's runs that the other volume must hold. One misread word in either copy spoils four runs."""
RESCANS = "select source, page, duplicate_of from book_duplicate_pages join book_volumes using (volume_id)"
PARAGRAPHS = """
    select volume.source, original.source as original, paragraph.text
    from book_paragraphs paragraph
    join book_volumes volume using (volume_id)
    left join book_duplicates duplicate using (volume_id, paragraph)
    left join book_volumes original on original.volume_id = duplicate.of_volume_id
"""


def report_rescans(rescans: pl.DataFrame) -> None:
    found = {(source, frozenset(pages)) for source, *pages in rescans.iter_rows()}
    known = {
        (book_source(row["volume"]), frozenset((int(row["page_index_a"]), int(row["page_index_b"]))))
        for row in book_truth("duplicate-pages.tsv")
    }
    print(f"Pages scanned twice: {len(found & known)} of {len(known)} found, and {len(found - known)} others")


def report_duplicates(paragraphs: pl.DataFrame) -> None:
    pairs = {(book_source(row["a"]), book_source(row["b"])): row["a"] for row in book_truth("duplicates.tsv")}
    across = paragraphs.filter(pl.col("original") != pl.col("source"))
    compared = {*across["original"], *(source for pair in pairs for source in pair)}
    kept: dict[str, set[Run]] = defaultdict(set)
    flagged: dict[str, set[Run]] = defaultdict(set)
    for source, original, text in paragraphs.filter(pl.col("source").is_in(compared)).iter_rows():
        (flagged if original else kept)[source].update(runs_of(words_of(text), RUN))
    held = {source: kept[source] | flagged[source] for source in compared}

    counts = []
    for (a, b), path in pairs.items():
        shared = held[a] & held[b]
        counts.append((len(shared), len(shared & (flagged[a] | flagged[b])), len(shared & (kept[a] | kept[b]))))
        report_pair(path.split("/")[1], *counts[-1])
    report_pair("All", *map(sum, zip(*counts, strict=True)))

    confirmed = total = 0
    for _, original, text in across.iter_rows():
        runs = runs_of(words_of(text), RUN)
        total += len(runs)
        if sum(run in held[original] for run in runs) >= LEAST_CONFIRMED * len(runs):
            confirmed += len(runs)
    print(f"Of the text flagged as a copy of another volume, {confirmed / total:.1%} is confirmed there")


def report_pair(name: str, shared: int, flagged: int, kept: int) -> None:
    print(
        f"{name:32} {shared:8,} shared runs: {flagged / shared:.1%} flagged in a copy, {kept / shared:.2%} kept in one"
    )


def main() -> None:
    home = typecase.open(sys.argv[1])
    report_rescans(home.sql(RESCANS))
    report_duplicates(home.sql(PARAGRAPHS))


if __name__ == "__main__":
    main()

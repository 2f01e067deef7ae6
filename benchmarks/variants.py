"""Measures what the better readings of a second scan gain, on the two scans of one proofread novel.

Run `python -m benchmarks.variants HOME`, on a home that holds the sample volumes.
"""

import re
import sys
from collections import Counter

import polars as pl
from rapidfuzz.distance import Levenshtein

from benchmarks.corpus import book_source, book_truth, corpus_folder
from benchmarks.words import words_of
from ib_assets.export.readings import usable_readings, with_readings
from ib_assets.export.stored_volumes import StoredVolumes
from ib_assets.export.volume import Rows
from ib_assets.intake.tables import VOLUMES
from ib_assets.text.stored_text import paragraph_texts
from ib_assets.text.tables import BLOCKS, PARAGRAPHS
from ib_assets.variants.tables import VARIANTS
from typecase.home import open_home
from typecase.home.storage import WHOLE_COLLECTION, Partition

TRUTH = "truth/proofread/pg3365.txt"
# A longer difference is a passage that the edition lacks, such as a caption, or that only it has.
MAX_ERROR_WORDS = 4


def spelt(text: str) -> list[str]:
    return words_of(text.replace("-", " "))


def errors_in(rows: Rows, truth: list[str]) -> dict[int, int]:
    """Return the number of wrong words at each place in the proofread text at which the volume departs from it."""
    read = spelt("\n".join(paragraph_texts(rows(BLOCKS), rows(PARAGRAPHS))))
    numbers = {word: number for number, word in enumerate({*read, *truth})}
    blocks = Levenshtein.opcodes(*([numbers[word] for word in each] for each in (truth, read))).as_matching_blocks()
    errors, true_at, read_at = {}, 0, 0
    for block in blocks:
        if 0 < (size := max(block.a - true_at, block.b - read_at)) <= MAX_ERROR_WORDS:
            errors[true_at] = size
        true_at, read_at = block.a + block.size, block.b + block.size
    return errors


def main() -> None:
    home = open_home(sys.argv[1])
    proofread = (corpus_folder() / "books" / TRUTH).read_text(encoding="utf-8")
    truth = spelt(re.split(r"\*\*\* ?(?:START|END) OF.*", proofread)[1])
    scans = {book_source(pair["ocr"]): pair["ocr"] for pair in book_truth("pairs.tsv") if pair["truth"] == TRUTH}
    store, variants = StoredVolumes(home, (VOLUMES, BLOCKS, PARAGRAPHS)), Partition(home, VARIANTS, WHOLE_COLLECTION)
    for volume in store:
        if path := scans.get(volume.rows(VOLUMES)["source"][0]):
            places: pl.DataFrame = variants.rows(volume.volume_id)
            readings = usable_readings(places, store.every_id(), {})
            before, after = (errors_in(rows, truth) for rows in (volume.rows, with_readings(volume.rows, readings)))
            print(
                f"{path.split('/')[1]}: {places.height:,} variants, {readings.height:,} readings taken; "
                f"word errors {Counter(before).total():,} -> {Counter(after).total():,} in {len(truth):,} words; "
                f"{len(before.keys() - after.keys())} places mended, {len(after.keys() - before.keys())} spoiled"
            )


if __name__ == "__main__":
    main()

"""Measures `book_reading_quality` against proofread texts, and shows how it ranks the sample's pairs of copies.

Run `python -m benchmarks.reading_quality HOME`, on a home that holds the sample volumes.
"""

import re
import sys
import unicodedata
from itertools import pairwise
from pathlib import Path

import polars as pl
import regex
from scipy.stats import spearmanr

from benchmarks.corpus import book_source, book_truth, corpus_folder
from ib_assets.text.stored_text import cleaned_lines
from orchestration.pipelines import TABLES
from typecase.home import open_home
from typecase.home.views import connect
from typecase.text.misreading import judge_reading
from typecase.text.vocabulary import matching_form

BOOKS = corpus_folder() / "books"
NO_SAMPLE = pl.DataFrame(schema={"word": pl.String, "count": pl.Int64})


def words_of(text: str) -> list[str]:
    return regex.findall(r"[\p{L}\p{M}]+", matching_form(unicodedata.normalize("NFC", text)))


def true_share(paragraphs: list[str], truth: Path) -> float:
    """Words that the proofread text never uses, in the paragraphs that it holds."""
    files = sorted(truth.iterdir()) if truth.is_dir() else [truth]
    proofread = words_of(re.sub(r"[-⸗¬]\n+", "", "\n".join(file.read_text(encoding="utf-8") for file in files)))
    known, pairs = set(proofread), set(pairwise(proofread))
    held = [
        word
        for words in map(words_of, paragraphs)
        if sum(pair in pairs for pair in pairwise(words)) > 0.4 * len(words)
        for word in words
    ]
    return sum(word not in known for word in held) / len(held)


def main() -> None:
    with connect(open_home(sys.argv[1]), TABLES) as connection:
        rows = connection.sql("from book_reading_quality join book_volumes using (volume_id)").pl().to_dicts()
        volumes = {row["source"]: row for row in rows}

        def volume_at(path: str) -> dict:
            return volumes[book_source(path)]

        def rows_in(table: str, volume: dict) -> pl.DataFrame:
            return connection.sql(f"from {table} where volume_id = ?", params=[volume["volume_id"]]).pl()

        figures = []
        for pair in book_truth("pairs.tsv"):
            volume = volume_at(pair["ocr"])
            true = true_share(rows_in("book_paragraphs", volume)["text"].to_list(), BOOKS / pair["truth"])
            figures.append((true, volume["misread"] + volume["cut_off"]))
            print(f"{pair['ocr'].split('/')[1]:34} true {true:6.2%}  estimated {figures[-1][1]:6.2%}")
        print(f"rank correlation {spearmanr(figures).statistic:.2f} on {len(figures)} volumes")

        for pair in book_truth("duplicates.tsv"):
            print()
            for path in (pair["a"], pair["b"]):
                volume = volume_at(path)
                alone = judge_reading(cleaned_lines(rows_in("book_blocks", volume).filter(matter="body")), NO_SAMPLE)
                print(
                    f"{path.split('/')[1]:34} misread {volume['misread']:.2%} + cut off {volume['cut_off']:.2%} "
                    f"(starts {volume['cut_line_starts']:.1%}, ends {volume['cut_line_ends']:.1%}); "
                    f"with no language sample {alone.misread + alone.cut_off:.2%}"
                )


if __name__ == "__main__":
    main()

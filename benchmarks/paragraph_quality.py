"""Measures each paragraph's estimated share of misread words against proofread texts.

Run `python -m benchmarks.paragraph_quality HOME`, on a home that holds the sample volumes.
"""

import re
import sys
from itertools import pairwise
from pathlib import Path

import polars as pl
from scipy.stats import spearmanr

from benchmarks.corpus import book_source, book_truth, corpus_folder
from benchmarks.words import words_of
from ib_assets.export.filters import PRESETS
from orchestration.pipelines import TABLES
from typecase.home import open_home
from typecase.home.views import connect
from typecase.text.hidden_misreading import with_hidden_misreadings
from typecase.text.passage_misreading import Passages, misread_shares

HELD_OUT = ("hathi-uc2-t9m32ps9k", "hathi-loc-t6b28cj7c", "hathi-miun-aas6023")
# A paragraph is in the proofread text if that has this share of its pairs of words.
MIN_SHARED_PAIRS = 0.6
TRAINING = PRESETS["training"]
QUERY = """select text, misread, book_volumes.language from book_paragraphs
           join book_paragraph_quality using (volume_id, paragraph) join book_volumes using (volume_id)
           where source = ?"""


def spelt(text: str) -> list[str]:
    return words_of(text.replace("-", " "))


def proofread_text(truth: Path) -> str:
    files = sorted(truth.iterdir()) if truth.is_dir() else [truth]
    text = re.sub(r"[-⸗¬]\n+", "", "\n".join(file.read_text(encoding="utf-8") for file in files))
    return max(re.split(r"\*\*\* ?(?:START|END) OF.*", text), key=len)


def true_shares(texts: list[str], proofread: str) -> list[float | None]:
    """Return each text's share of words that the proofread text never uses, or None if it lacks the passage."""
    truth = spelt(proofread)
    pairs = set(pairwise(truth))
    known = {*truth, *map("".join, pairs)}
    return [
        sum(word not in known and not word.isdigit() for word in words) / len(words)
        if sum(pair in pairs for pair in pairwise(words)) > MIN_SHARED_PAIRS * len(words)
        else None
        for words in map(spelt, texts)
    ]


def kept_of_proofread(proofread: str, language: str) -> float:
    """Return the share of a proofread text, cut to the size of paragraphs, that the training preset would keep."""
    texts = [""]
    for printed in re.split(r"\n\s*\n", proofread.replace("_", "").replace("--", "—")):
        texts[-1] += " ".join(printed.split()) + "\n"
        texts += [""] * (len(texts[-1]) > 600)
    passages = Passages.of(texts, [language] * len(texts))
    estimates = with_hidden_misreadings(passages, misread_shares(passages, language, {}), [0] * len(texts))
    shares = zip(texts, estimates, passages.prose, strict=True)
    kept = [text for text, share, prose in shares if share <= TRAINING.max_misread and prose >= TRAINING.min_prose]
    return sum(map(len, kept)) / sum(map(len, texts))


def described(rows: pl.DataFrame) -> str:
    passing = rows.filter(pl.col("misread") <= TRAINING.max_misread)
    return (
        f"{rows.height:5} paragraphs, true {rows['true'].mean():.2%}, estimated {rows['misread'].mean():.2%}, "
        f"rank correlation {spearmanr(rows['true'], rows['misread']).statistic:.2f}; "
        f"{passing.height} pass the preset, true {passing['true'].mean() or 0:.2%}"
    )


def main() -> None:
    found = []
    with connect(open_home(sys.argv[1]), TABLES) as connection:
        for pair in book_truth("pairs.tsv"):
            name, proofread = pair["ocr"].split("/")[1], proofread_text(corpus_folder() / "books" / pair["truth"])
            rows = connection.sql(QUERY, params=[book_source(pair["ocr"])]).pl()
            true = pl.Series(true_shares(rows["text"].to_list(), proofread), dtype=pl.Float64)
            if (rows := rows.with_columns(true=true, held_out=name in HELD_OUT).drop_nulls("true")).height:
                found.append(rows)
                kept = kept_of_proofread(proofread, rows["language"][0])
                print(f"{name:26} {described(rows)}; {kept:.1%} of the proofread text passes")
    for (held_out,), rows in pl.concat(found).partition_by("held_out", as_dict=True).items():
        print(f"{'held out' if held_out else 'used in development':26} {described(rows)}")


if __name__ == "__main__":
    main()

"""Measures the byte n-gram model: against noise, against flattery, against a neural model, and for speed.

Run `python -m benchmarks.bits_per_byte HOME [MODEL]`, on a home that holds the sample volumes in the `cpu` profile.
MODEL, such as HuggingFaceTB/SmolLM2-135M, takes some minutes.
"""

import random
import sys
import time
import zlib
from statistics import mean, median

import polars as pl
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from benchmarks.corpus import corpus_folder
from orchestration.pipelines import TABLES
from typecase.home import open_home
from typecase.home.views import connect
from typecase.models import named_model
from typecase.network import disable_telemetry
from typecase.text.byte_ngrams import bits_per_byte, train
from typecase.text.causal import causal_bits_per_byte
from typecase.text.held_out import score_held_out

Samples = dict[str, list[str]]
NOISE = 0.05
COMPARED = 200


def with_noise(text: str, chance: random.Random) -> str:
    """Characters are replaced by others of the same text, which are harder to notice than random ones."""
    return "".join(chance.choice(text) if chance.random() < NOISE else character for character in text)


def noise(samples: Samples) -> None:
    chance, passages = random.Random(0), [passage for own in samples.values() for passage in own]
    clean, noisy, each = [], [], []
    for file in sorted(corpus_folder().glob("books/truth/proofread/*.txt")):
        blocks = (" ".join(block.split()) for block in file.read_text(encoding="utf-8").split("\n\n"))
        texts = [text for text in blocks if len(text) >= 200]
        scores = score_held_out(texts + [with_noise(text, chance) for text in texts], passages).bpb
        clean += scores[: len(texts)]
        noisy += scores[len(texts) :]
        each.append(roc_auc_score([0] * len(texts) + [1] * len(texts), scores))
    pooled = roc_auc_score([0] * len(clean) + [1] * len(noisy), clean + noisy)
    print(f"AUC {pooled:.3f} on {len(clean):,} paragraphs of {len(each)} books; by book {min(each):.3f} at the least")


def flattery(samples: Samples, paragraphs: pl.DataFrame) -> None:
    """Each volume's bits per byte as stored, beside what a model of the whole sample would give it."""
    whole = train([passage for own in samples.values() for passage in own])
    volumes = [own for (volume,), own in paragraphs.group_by("volume_id", maintain_order=True) if volume in samples]
    held_out = [own["bpb"].median() for own in volumes]
    left_in = [median(bits_per_byte(whole, own["text"].to_list())) for own in volumes]
    print(f"median bits per byte, mean of {len(volumes)} volumes: {mean(held_out):.2f}; left in, {mean(left_in):.2f}")


def speed(samples: Samples, paragraphs: pl.DataFrame) -> None:
    books = {volume: own["text"].to_list() for (volume,), own in paragraphs.group_by("volume_id")}
    start = time.process_time()
    for volume, texts in books.items():
        score_held_out(texts, [passage for other, own in samples.items() if other != volume for passage in own])
    middle = time.process_time()
    text = "\n".join(paragraphs["text"]).encode()
    zlib.compress(text, 6)
    print(
        f"{(middle - start) / (time.process_time() - middle):.0f} x zlib: {(middle - start) / len(books):.2f} s for a "
        f"book of {len(text) / len(books) / 1e6:.2f} MB, building its model included"
    )


def agreement(paragraphs: pl.DataFrame, name: str) -> None:
    chosen = paragraphs.filter(pl.col("text").str.len_chars().is_between(200, 1000)).sample(COMPARED, seed=0)
    neural = causal_bits_per_byte(chosen["text"].to_list(), named_model("bpb", name, "MODEL"))
    both = chosen.with_columns(neural=pl.Series(neural))
    prose = both.filter(pl.col("text").str.count_matches(r"\p{L}") > 0.6 * pl.col("text").str.len_chars())
    for kind, own in (("paragraphs", both), ("of them that are mostly letters", prose)):
        print(f"rank correlation with {name}: {spearmanr(own['bpb'], own['neural'])[0]:.2f} on {own.height} {kind}")


def main() -> None:
    disable_telemetry()
    with connect(open_home(sys.argv[1]), TABLES) as connection:
        (model,) = connection.sql("select volumes, passages from book_byte_models where language = 'eng'").fetchall()
        paragraphs = connection.sql(
            """select volume_id, text, bpb from book_paragraphs join book_bpb using (volume_id, paragraph)
               where model = 'ngram:eng' and bpb is not null order by volume_id, paragraph"""
        ).pl()
    samples = dict(zip(*model, strict=True))
    noise(samples)
    flattery(samples, paragraphs)
    speed(samples, paragraphs)
    for name in sys.argv[2:]:
        agreement(paragraphs, name)


if __name__ == "__main__":
    main()

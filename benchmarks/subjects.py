"""Measures how often subjects by similarity agree with those of a zero-shot NLI model.

Run `python -m benchmarks.subjects HOME [MODEL]`, on a home that has `newspaper_text`. On a CPU, a large model takes
some ten seconds a crop.
"""

import random
import sys

import numpy as np

from newspaper_assets.enrichment.flatten import flattened
from newspaper_assets.enrichment.subjects import read_subjects, scores_by_inference, scores_by_similarity
from newspaper_assets.ocr.tables import BEST_TEXT, TESSERACT_OCR
from typecase.home import open_home
from typecase.home.settings import Models
from typecase.home.views import connect
from typecase.models import model_for, named_model
from typecase.text.embedding import embed_texts

SAMPLE = 60
# The NLI model reads only English, and its time grows with a crop's length.
CROPS = """select distinct newspaper_text.text from newspaper_text join newspaper_tesseract_ocr using (scan_id, crop)
           where language = 'eng' and confidence > 0.7 and length(newspaper_text.text) between 150 and 600 order by 1"""


def main(home: str, name: str = "facebook/bart-large-mnli") -> None:
    with connect(open_home(home), (BEST_TEXT, TESSERACT_OCR)) as database:
        texts = random.Random(0).sample([flattened(text) for (text,) in database.sql(CROPS).fetchall()], SAMPLE)
    subjects, embedder = read_subjects("")[0], model_for("text_embeddings", Models())
    alike = np.argsort(-scores_by_similarity(embed_texts(texts, embedder), subjects, embedder))
    inferred = scores_by_inference(texts, subjects, named_model("subjects", name, "MODEL")).argmax(axis=1)
    for text, ours, theirs in zip(texts, alike[:, 0], inferred, strict=True):
        print(f"{subjects[ours].label[:14]:16}{subjects[theirs].label[:14]:16}{text[:120]}")
    by_chance = sum((alike[:, 0] == label).mean() * (inferred == label).mean() for label in range(len(subjects)))
    first, among_three = ((inferred == alike[:, :count].T).any(axis=0).mean() for count in (1, 3))
    print(f"{SAMPLE} crops: the first subject agrees in {first:.0%}, and would in {by_chance:.0%} by chance")
    print(f"The NLI model's first is among similarity's first three in {among_three:.0%}")


if __name__ == "__main__":
    main(*sys.argv[1:])

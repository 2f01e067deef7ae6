"""Measures the `cpu` profile's sentence splitter on Universal Dependencies test sets, as the F1 of the boundaries.

Run `python -m benchmarks.sentences`.

Each language's sentences are run together into blocks. The end of a block is given, so it is not scored.
"""

from itertools import accumulate
from statistics import mean

from benchmarks.corpus import treebank_sentences
from typecase.home.settings import Models
from typecase.models import model_for
from typecase.text.sentences import learn_abbreviations, split_sentences

SENTENCES_IN_A_BLOCK = 40
UNSPACED = ("jpn", "zho")
OUTSIDE_THE_MEAN = ("lat", "tha")
"""Thai has no sentence punctuation, and the Latin charters have few capitals."""


def inner_boundaries(sentences: list[str]) -> set[int]:
    """Return the number of letters and digits before each boundary, so that spaces and quotes do not move it."""
    return set(accumulate(sum(map(str.isalnum, sentence)) for sentence in sentences[:-1]))


def boundary_f1(language: str, sentences: list[str]) -> float:
    groups = [sentences[at : at + SENTENCES_IN_A_BLOCK] for at in range(0, len(sentences), SENTENCES_IN_A_BLOCK)]
    blocks = [("" if language in UNSPACED else " ").join(group) for group in groups]
    split = split_sentences(blocks, language, learn_abbreviations(blocks), model_for("sentences", Models()))
    right = total = 0
    for group, block, spans in zip(groups, blocks, split.spans, strict=True):
        true, found = inner_boundaries(group), inner_boundaries([block[start:stop] for start, stop in spans])
        right += len(true & found)
        total += len(true) + len(found)
    return 2 * right / total


def main() -> None:
    scores = {language: boundary_f1(language, sentences) for language, sentences in treebank_sentences().items()}
    for language, score in scores.items():
        print(f"{language} {score:.3f}")
    counted = [score for language, score in scores.items() if language not in OUTSIDE_THE_MEAN]
    print(f"Mean of {len(counted)} languages, without {' and '.join(OUTSIDE_THE_MEAN)}: {mean(counted):.3f}")


if __name__ == "__main__":
    main()

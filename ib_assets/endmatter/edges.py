"""Where the body starts and ends.

Each gap between two pages is scored as the start and as the end, by what it would leave outside and by whether it looks
like a break in the book. Gap `n` lies before page `n`.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ib_assets.endmatter import counts as c
from ib_assets.endmatter.features import OPENING, PREFACE, Matrix, Pages, echo, printed_numbers, usual

BODY_BIAS = 1.3
"""In log odds: losing a page of text is worse than keeping a page of preface."""
MOST_EVIDENCE = 4.0
"""In log odds: no single page outweighs a run of others."""
RIDGE = 30
EVIDENCE_WEIGHT = 0.4
"""Fixed, because when it is learnt one misjudged index of 200 pages drives it to nothing."""


def gap_features(probability: Matrix, pages: Pages) -> tuple[Matrix, Matrix]:
    """A row for each gap as the start, and as the end.

    `probability` is that of each page being body. The first column is the evidence for body that the cut gives up.
    """
    evidence = np.clip(np.log(probability + 1e-9) - np.log(1 - probability + 1e-9), -MOST_EVIDENCE, MOST_EVIDENCE)
    size = pages.letters + pages.counts[:, c.DIGIT]
    fullness = np.minimum(size / usual(size), 1)
    preface = np.maximum(pages.headings[:, PREFACE], pages.roman)
    # The network has seen few books. Whatever it thinks, plain text is endmatter only with some sign of a preface.
    unmarked = np.maximum(preface, echo(preface[:, None], 0.9)[:, 0]) < 0.7
    evidence = np.where(_is_plain(pages) & unmarked, np.maximum(evidence, 0), evidence)
    # Plates and half-titles occur inside the body too, so a nearly empty page says less.
    before = np.concatenate([[0], np.cumsum((evidence + BODY_BIAS) * np.maximum(fullness, 0.25))])

    def previous(values: ArrayLike) -> Matrix:
        return np.concatenate([[0], values])

    def following(values: ArrayLike) -> Matrix:
        return np.concatenate([values, [0]])

    gaps = np.arange(len(size) + 1)
    headed = pages.headings[:, :OPENING].max(axis=1)
    a_break = [
        previous(fullness),
        following(fullness),
        previous(evidence) / MOST_EVIDENCE,
        following(evidence) / MOST_EVIDENCE,
        previous(pages.runs_on * (fullness > 0.7)),
        following(pages.blanks_before > 0),
        following(pages.number > 0),
        following(headed),
        previous(headed),
        previous(np.convolve(evidence, np.ones(5) / 20)[:-4]),
        following(np.convolve(evidence, np.ones(5) / 20)[4:]),
    ]
    number = printed_numbers(pages)
    start = [
        gaps == 0,
        following((number >= 1) & (number <= 3) & (previous(np.nan_to_num(number))[:-1] < 1)),
        following(pages.headings[:, OPENING]),
        following(np.convolve(preface, np.ones(4) / 4)[3:]),
        following(np.convolve(pages.number > 0, np.ones(4) / 4)[3:]),
    ]
    end = [gaps == len(size), previous(pages.number > 0)]
    return np.column_stack([-before, *a_break, *start]), np.column_stack([before - before[-1], *a_break, *end])


def _is_plain(pages: Pages) -> NDArray[np.bool_]:
    """Prose or verse: whole words, with few capitals, figures and symbols."""
    marks = pages.counts[:, c.UPPER] + pages.counts[:, c.SYMBOL] + 6 * pages.counts[:, c.NUMBERS]
    return (marks <= 0.12 * pages.letters) & (14 * pages.counts[:, c.LONG_WORDS] >= pages.letters)


def best_run(start_scores: Matrix, end_scores: Matrix) -> tuple[int, int]:
    """The best start and end with at least one page between them."""
    end = 1 + int(np.argmax(np.maximum.accumulate(start_scores[:-1]) + end_scores[1:]))
    return int(np.argmax(start_scores[:end])), end


def fit_choice(choices: list[tuple[Matrix, int]], prior: Matrix | None = None, ridge: float = RIDGE) -> Matrix:
    """Weights under which the right row of each matrix is likeliest: a conditional logit, by Newton's method."""
    if prior is None:
        prior = np.r_[EVIDENCE_WEIGHT, np.zeros(choices[0][0].shape[1] - 1)]
    weights = prior.copy()
    for _ in range(10):
        gradient, curvature = ridge * (weights - prior), ridge * np.eye(len(weights))
        for rows, right in choices:
            scores = rows @ weights
            odds = np.exp(scores - scores.max())
            centred = rows - odds @ rows / odds.sum()
            gradient -= centred[right]
            curvature += centred.T * odds @ centred / odds.sum()
        weights[1:] -= 0.7 * np.linalg.solve(curvature[1:, 1:], gradient[1:])
    return weights

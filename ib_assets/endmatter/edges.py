"""Chooses where the body starts and ends.

Each gap between two pages is scored as the start and as the end, by what it would leave outside and by whether it looks
like a break in the book. Gap `n` lies before page `n`.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ib_assets.endmatter import counts as c
from ib_assets.endmatter.features import OPENING, PREFACE, Matrix, Pages, fading_maximum, printed_numbers, usual

BODY_BIAS = 1.3
"""The log odds added to each page, since losing a page of text is worse than keeping a page of preface."""
MAX_EVIDENCE = 4.0
"""The cap on a page's log odds, so that no single page outweighs a run of others."""
RIDGE = 30
EVIDENCE_WEIGHT = 0.4
"""The weight of the pages' evidence. It is not learnt, as one misjudged index of 200 pages would drive it to 0."""

_PREFACE_FADING_PER_PAGE = 0.9
_MIN_PREFACE_HINT = 0.7
_MIN_PAGE_WEIGHT = 0.25
_MIN_FULLNESS_TO_RUN_ON = 0.7
_MAX_FIRST_PAGE_NUMBER = 3
_CAPITALS_PER_NUMBER = 6  # A number counts against plain text as much as this many capitals.
_MAX_PLAIN_MARKS_PER_LETTER = 0.12
_MAX_PLAIN_LETTERS_PER_LONG_WORD = 14
_NEWTON_STEPS = 10
_NEWTON_DAMPING = 0.7


def gap_features(probability: Matrix, pages: Pages) -> tuple[Matrix, Matrix]:
    """Return two matrices, with a row for each gap as the start of the body and as its end.

    `probability` is that of each page being body. The first column is the evidence for body that the cut gives up.
    """
    evidence = np.clip(np.log(probability + 1e-9) - np.log(1 - probability + 1e-9), -MAX_EVIDENCE, MAX_EVIDENCE)
    size = pages.letters + pages.counts[:, c.DIGIT]
    fullness = np.minimum(size / usual(size), 1)
    preface = np.maximum(pages.headings[:, PREFACE], pages.roman)
    # The network has seen few books. Whatever it thinks, plain text is endmatter only with some sign of a preface.
    unmarked = np.maximum(preface, fading_maximum(preface[:, None], _PREFACE_FADING_PER_PAGE)[:, 0]) < _MIN_PREFACE_HINT
    evidence = np.where(_is_plain(pages) & unmarked, np.maximum(evidence, 0), evidence)
    # Plates and half-titles occur inside the body too, so a nearly empty page says less.
    before = np.concatenate([[0], np.cumsum((evidence + BODY_BIAS) * np.maximum(fullness, _MIN_PAGE_WEIGHT))])

    def previous(values: ArrayLike) -> Matrix:
        return np.concatenate([[0], values])

    def following(values: ArrayLike) -> Matrix:
        return np.concatenate([values, [0]])

    gaps = np.arange(len(size) + 1)
    headed = pages.headings[:, :OPENING].max(axis=1)
    a_break = [
        previous(fullness),
        following(fullness),
        previous(evidence) / MAX_EVIDENCE,
        following(evidence) / MAX_EVIDENCE,
        previous(pages.runs_on * (fullness > _MIN_FULLNESS_TO_RUN_ON)),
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
        following((number >= 1) & (number <= _MAX_FIRST_PAGE_NUMBER) & (previous(np.nan_to_num(number))[:-1] < 1)),
        following(pages.headings[:, OPENING]),
        following(np.convolve(preface, np.ones(4) / 4)[3:]),
        following(np.convolve(pages.number > 0, np.ones(4) / 4)[3:]),
    ]
    end = [gaps == len(size), previous(pages.number > 0)]
    return np.column_stack([-before, *a_break, *start]), np.column_stack([before - before[-1], *a_break, *end])


def _is_plain(pages: Pages) -> NDArray[np.bool_]:
    """Tell for each page whether it is prose or verse: whole words, with few capitals, figures and symbols."""
    marks = pages.counts[:, c.UPPER] + pages.counts[:, c.SYMBOL] + _CAPITALS_PER_NUMBER * pages.counts[:, c.NUMBERS]
    has_words = _MAX_PLAIN_LETTERS_PER_LONG_WORD * pages.counts[:, c.LONG_WORDS] >= pages.letters
    return (marks <= _MAX_PLAIN_MARKS_PER_LETTER * pages.letters) & has_words


def best_run(start_scores: Matrix, end_scores: Matrix) -> tuple[int, int]:
    """Return the best start and end that have at least one page between them."""
    end = 1 + int(np.argmax(np.maximum.accumulate(start_scores[:-1]) + end_scores[1:]))
    return int(np.argmax(start_scores[:end])), end


def fit_choice(choices: list[tuple[Matrix, int]], prior: Matrix | None = None, ridge: float = RIDGE) -> Matrix:
    """Return the weights that make the right row of each matrix likeliest: a conditional logit, by Newton's method."""
    if prior is None:
        prior = np.r_[EVIDENCE_WEIGHT, np.zeros(choices[0][0].shape[1] - 1)]
    weights = prior.copy()
    for _ in range(_NEWTON_STEPS):
        gradient, curvature = ridge * (weights - prior), ridge * np.eye(len(weights))
        for rows, right in choices:
            scores = rows @ weights
            odds = np.exp(scores - scores.max())
            centred = rows - odds @ rows / odds.sum()
            gradient -= centred[right]
            curvature += centred.T * odds @ centred / odds.sum()
        weights[1:] -= _NEWTON_DAMPING * np.linalg.solve(curvature[1:, 1:], gradient[1:])
    return weights

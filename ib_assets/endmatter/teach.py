"""Teaches the shipped classifier a user's corrections. All else is held still, so a few pages will do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ib_assets.endmatter.classifier import Model, classify_pages, shipped_model
from ib_assets.endmatter.edges import fit_choice, gap_features
from ib_assets.endmatter.features import Matrix, Pages, features, measure

_NETWORK_RIDGE, _EDGE_RIDGE = 0.3, 1.0
# In pages: a long run of corrections, or a long book, counts for no more than this many.
_MOST_CORRECTED, _HELD_STILL = 10, 5
_FOLDS = 4


@dataclass(frozen=True)
class Lesson:
    texts: Sequence[str]
    corrected: Mapping[int, str]
    """The matter of each corrected page. A volume with none only holds the classifier still."""


@dataclass(frozen=True)
class Marks:
    """How many of the corrected pages get their matter."""

    corrected: int
    before: int
    after: int
    unseen: int | None
    """With each volume kept out of the training that is tried on it. None if there is one volume."""
    moved: int
    """Pages that nobody corrected, and whose matter changes."""


@dataclass(frozen=True)
class _Measured:
    lesson: Lesson
    shipped: list[str]
    pages: Pages
    rows: Matrix
    is_corrected: NDArray[np.bool_]
    is_body: NDArray[np.bool_]


def teach(lessons: Sequence[Lesson]) -> tuple[Model, Marks]:
    volumes = [_measured(lesson) for lesson in lessons if any(map(str.isalnum, "".join(lesson.texts)))]
    model, taught = _fit(volumes), [volume for volume in volumes if volume.lesson.corrected]
    folds, unseen = min(_FOLDS, len(taught)), 0
    for tried in (taught[fold::folds] for fold in range(folds) if folds > 1):
        blind = _fit([volume for volume in volumes if not any(volume is each for each in tried)])
        unseen += sum(_right(each, _matters(each.lesson, blind)) for each in tried)
    found = [(volume, _matters(volume.lesson, model)) for volume in volumes]
    return model, Marks(
        corrected=sum(len(volume.lesson.corrected) for volume in taught),
        before=sum(_right(volume, volume.shipped) for volume in taught),
        after=sum(_right(*pair) for pair in found),
        unseen=unseen if folds > 1 else None,
        moved=sum(
            old != new and page not in volume.lesson.corrected
            for volume, matters in found
            for page, (old, new) in enumerate(zip(volume.shipped, matters, strict=True))
        ),
    )


def _matters(lesson: Lesson, model: Model) -> list[str]:
    return [page.matter for page in classify_pages(lesson.texts, model)]


def _right(volume: _Measured, matters: Sequence[str]) -> int:
    return sum(matters[page] == matter for page, matter in volume.lesson.corrected.items())


def _measured(lesson: Lesson) -> _Measured:
    (printed, pages), shipped = measure(lesson.texts), _matters(lesson, shipped_model())
    is_body = np.array([lesson.corrected.get(page, shipped[page]) == "body" for page in printed.tolist()])
    return _Measured(lesson, shipped, pages, features(pages), np.isin(printed, list(lesson.corrected)), is_body)


def _fit(volumes: Sequence[_Measured]) -> Model:
    shipped = shipped_model()
    if not volumes:
        return shipped
    shift = _body_shift(volumes, shipped)
    weights, bias = shipped.network.output_weights.copy(), shipped.network.output_bias.copy()
    weights[:, 0] += shift[:-1]
    bias[0] += shift[-1]
    network = shipped.network._replace(output_weights=weights, output_bias=bias)
    starts, ends = [], []
    for volume in (volume for volume in volumes if volume.is_body.any()):
        as_start, as_end = gap_features(network.probabilities(volume.rows)[:, 0], volume.pages)
        first, last = np.flatnonzero(volume.is_body)[[0, -1]].tolist()
        starts.append((as_start[: last + 1], first))
        ends.append((as_end[first + 1 :], last - first))
    edges = fit_choice(starts, shipped.start_weights, _EDGE_RIDGE), fit_choice(ends, shipped.end_weights, _EDGE_RIDGE)
    return Model(network, edges[0], edges[1], is_taught=True)


def _body_shift(volumes: Sequence[_Measured], shipped: Model) -> Matrix:
    """What to add to the body's score for each hidden unit, and last to its bias: a logistic regression."""
    from scipy.optimize import minimize  # type: ignore[import-untyped]
    from scipy.special import expit, logit  # type: ignore[import-untyped]

    rows = np.vstack([volume.rows for volume in volumes])
    units = np.column_stack([shipped.network.hidden(rows), np.ones(len(rows))])
    before = shipped.network.probabilities(rows)[:, 0].clip(1e-6, 1 - 1e-6)
    is_corrected = np.concatenate([volume.is_corrected for volume in volumes])
    targets = np.where(is_corrected, np.concatenate([volume.is_body for volume in volumes]), before)
    weights = np.concatenate(
        [
            np.where(own, min(1, _MOST_CORRECTED / max(own.sum(), 1)), _HELD_STILL / len(own))
            for own in (volume.is_corrected for volume in volumes)
        ]
    )

    def loss(shift: Matrix) -> tuple[float, Matrix]:
        scores = logit(before) + units @ shift
        total = weights @ (np.logaddexp(0, scores) - targets * scores) + _NETWORK_RIDGE * shift @ shift / 2
        return total, units.T @ (weights * (expit(scores) - targets)) + _NETWORK_RIDGE * shift

    return np.asarray(minimize(loss, np.zeros(units.shape[1]), jac=True, method="L-BFGS-B").x)

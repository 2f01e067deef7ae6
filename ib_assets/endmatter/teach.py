"""Fine-tunes the shipped classifier on a user's corrections. All else is held still, so a few pages will do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ib_assets.endmatter.classifier import Model, classify_pages, shipped_model
from ib_assets.endmatter.edges import fit_choice, gap_features
from ib_assets.endmatter.features import Matrix, Pages, features, measure

_NETWORK_RIDGE, _EDGE_RIDGE = 0.3, 1.0
# A volume's corrected pages, and its other pages, together count for no more than this many pages.
_MAX_CORRECTED_WEIGHT, _UNCORRECTED_WEIGHT = 10, 5
_FOLDS = 4


@dataclass(frozen=True)
class CorrectedVolume:
    """The text of a volume's pages, and a person's corrections to their matter."""

    texts: Sequence[str]
    corrected: Mapping[int, str]
    """The matter of each corrected page. A volume with none only keeps the classifier from drifting."""


@dataclass(frozen=True)
class Agreement:
    """How far the shipped and the new classifier agree with the corrections."""

    corrected: int
    """The number of corrected pages."""
    before: int
    """How many of them the shipped classifier gets right."""
    after: int
    """How many the new one gets right."""
    unseen: int | None
    """How many are right when their own volume is kept out of the training, or None if there is one volume."""
    moved: int
    """How many pages that nobody corrected change their matter."""


@dataclass(frozen=True)
class _Measured:
    """A corrected volume with its features, and the matter that the shipped classifier gives each page."""

    source: CorrectedVolume
    shipped: list[str]
    pages: Pages
    rows: Matrix
    is_corrected: NDArray[np.bool_]
    is_body: NDArray[np.bool_]


def teach(sources: Sequence[CorrectedVolume]) -> tuple[Model, Agreement]:
    """Return the classifier fine-tuned on the corrections, and how far it agrees with them."""
    volumes = [_measured(source) for source in sources if any(map(str.isalnum, "".join(source.texts)))]
    model, taught = _fit(volumes), [volume for volume in volumes if volume.source.corrected]
    folds, unseen = min(_FOLDS, len(taught)), 0
    for held_out in (taught[fold::folds] for fold in range(folds) if folds > 1):
        without_fold = _fit([volume for volume in volumes if not any(volume is each for each in held_out)])
        unseen += sum(_count_agreeing(each, _matters(each.source, without_fold)) for each in held_out)
    found = [(volume, _matters(volume.source, model)) for volume in volumes]
    return model, Agreement(
        corrected=sum(len(volume.source.corrected) for volume in taught),
        before=sum(_count_agreeing(volume, volume.shipped) for volume in taught),
        after=sum(_count_agreeing(*pair) for pair in found),
        unseen=unseen if folds > 1 else None,
        moved=sum(
            old != new and page not in volume.source.corrected
            for volume, matters in found
            for page, (old, new) in enumerate(zip(volume.shipped, matters, strict=True))
        ),
    )


def _matters(source: CorrectedVolume, model: Model) -> list[str]:
    return [page.matter for page in classify_pages(source.texts, model)]


def _count_agreeing(volume: _Measured, matters: Sequence[str]) -> int:
    return sum(matters[page] == matter for page, matter in volume.source.corrected.items())


def _measured(source: CorrectedVolume) -> _Measured:
    (printed, pages), shipped = measure(source.texts), _matters(source, shipped_model())
    is_body = np.array([source.corrected.get(page, shipped[page]) == "body" for page in printed.tolist()])
    return _Measured(source, shipped, pages, features(pages), np.isin(printed, list(source.corrected)), is_body)


def _fit(volumes: Sequence[_Measured]) -> Model:
    """Return the shipped model with its score for body, and its weights for the edges, fitted to the volumes."""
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
    """Return what to add to the body's weight for each hidden unit, and last to its bias, by logistic regression."""
    from scipy.optimize import minimize  # type: ignore[import-untyped]
    from scipy.special import expit, logit  # type: ignore[import-untyped]

    rows = np.vstack([volume.rows for volume in volumes])
    units = np.column_stack([shipped.network.hidden(rows), np.ones(len(rows))])
    before = shipped.network.probabilities(rows)[:, 0].clip(1e-6, 1 - 1e-6)
    is_corrected = np.concatenate([volume.is_corrected for volume in volumes])
    targets = np.where(is_corrected, np.concatenate([volume.is_body for volume in volumes]), before)
    weights = np.concatenate(
        [
            np.where(own, min(1, _MAX_CORRECTED_WEIGHT / max(own.sum(), 1)), _UNCORRECTED_WEIGHT / len(own))
            for own in (volume.is_corrected for volume in volumes)
        ]
    )

    def loss(shift: Matrix) -> tuple[float, Matrix]:
        scores = logit(before) + units @ shift
        total = weights @ (np.logaddexp(0, scores) - targets * scores) + _NETWORK_RIDGE * shift @ shift / 2
        return total, units.T @ (weights * (expit(scores) - targets)) + _NETWORK_RIDGE * shift

    return np.asarray(minimize(loss, np.zeros(units.shape[1]), jac=True, method="L-BFGS-B").x)

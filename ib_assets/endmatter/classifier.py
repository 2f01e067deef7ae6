"""Scores each page with a small network, then takes the best unbroken run of pages as the body."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple, cast

import numpy as np

from ib_assets.endmatter import counts
from ib_assets.endmatter.back_matter import end_of_body
from ib_assets.endmatter.edges import best_run, gap_features
from ib_assets.endmatter.features import Matrix, Pages, features, measure
from typecase import models

Matter = Literal["front", "body", "back"]
Kind = Literal["body", "toc_index", "biblio", "otherendmatter", "blank"]

KINDS: tuple[Kind, ...] = ("body", "toc_index", "biblio", "otherendmatter")
"""The kinds of printed page, in the order of the network's outputs."""
WEIGHTS = Path(__file__).with_name("weights.npz")
TAUGHT_WEIGHTS = "endmatter.npz"
_MAX_EXCERPT_PAGES = 8
_MIN_BODY_SHARE = 0.15
# A page counts as taught to be endmatter if fine-tuning lowered its probability of being body by more than this.
_MIN_TAUGHT_DROP = 0.2

_CAPITALS_PER_NUMBER = 10  # In an excerpt, a number counts against a page as much as this many capitals.
_MEDIAN_PAGE_IN_FULL_PAGES = 4  # A page is full if this many of it make the median page.


@dataclass(frozen=True, slots=True)
class PageMatter:
    """The part of the volume in which a page lies, and what kind of page it is."""

    matter: Matter
    kind: Kind
    confidence: float
    """The network's probability for `kind`. It is low where a page's place overruled its appearance."""

    def corrected(self, matter: str) -> "PageMatter":
        """Return the record with the matter that a person chose, and a kind that fits it."""
        is_body = matter == "body"
        fits = self.kind == "blank" or is_body == (self.kind == "body")
        return PageMatter(cast(Matter, matter), self.kind if fits else "body" if is_body else "otherendmatter", 1.0)


class Network(NamedTuple):
    """A network with one hidden layer of rectified units."""

    hidden_weights: Matrix
    hidden_bias: Matrix
    output_weights: Matrix
    output_bias: Matrix

    def hidden(self, rows: Matrix) -> Matrix:
        """Return the hidden units' values for each page."""
        # This uses einsum, because a threaded matrix product spins on cores that other workers need.
        units: Matrix = np.maximum(np.einsum("pf,fh->ph", rows, self.hidden_weights) + self.hidden_bias, 0)
        return units

    def probabilities(self, rows: Matrix) -> Matrix:
        """Return each page's probability for each of `KINDS`."""
        scores = np.einsum("ph,hk->pk", self.hidden(rows), self.output_weights) + self.output_bias
        odds: Matrix = np.exp(scores - scores.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        return odds


class Model(NamedTuple):
    """The network that scores pages, and the weights that choose where the body starts and ends."""

    network: Network
    start_weights: Matrix
    end_weights: Matrix
    is_taught: bool = False
    """Whether it has learnt from a person's corrections."""

    def save(self, path: Path | BinaryIO) -> None:
        arrays = (*self.network, self.start_weights, self.end_weights)
        np.savez_compressed(path, *(array.astype(np.float32) for array in arrays))


def shipped_model() -> Model:
    return _read(WEIGHTS)


def load_model(named: models.Model) -> Model:
    """Return the fine-tuned model in the named folder, or the shipped one if there is no folder."""
    if not named.folder:
        return shipped_model()
    with models.loading(named.name, named.setting):
        return _read(named.folder / TAUGHT_WEIGHTS, named.identity)._replace(is_taught=True)


@cache
def _read(path: Path, identity: str = "") -> Model:
    """Read a model's file. `identity` only keys the cache, so that a changed file is read again."""
    with np.load(path) as stored:
        *layers, start_weights, end_weights = (stored[name].astype(np.float64) for name in stored.files)
    return Model(Network(*layers), start_weights, end_weights)


def classify_pages(
    pages: Sequence[str], model: Model | None = None, stated: Sequence[Kind | None] = ()
) -> list[PageMatter]:
    """Return a record for each page of a volume: front matter, then the body, then back matter.

    `stated` has the kind of each page that the source calls endmatter. Those at the two ends are taken at its word.
    """
    own = [page for page, kind in enumerate(stated) if not kind and pages[page]]
    if not any(stated) or not own:
        return _classified(pages, model)
    front = [PageMatter("front", kind or "blank", 1.0) for kind in stated[: own[0]]]
    back = [PageMatter("back", kind or "blank", 1.0) for kind in stated[own[-1] + 1 :]]
    return front + _classified(pages[own[0] : own[-1] + 1], model) + back


def _classified(pages: Sequence[str], model: Model | None) -> list[PageMatter]:
    printed, measured = measure(pages)
    if not len(printed):
        return [PageMatter("body", "blank", 1.0)] * len(pages)
    model = model or shipped_model()
    rows = features(measured)
    probabilities = model.network.probabilities(rows)
    start, end = _body(probabilities[:, 0], measured, model)
    # What a person has taught the model to see as endmatter needs no other proof.
    untaught = shipped_model().network.probabilities(rows) if model.is_taught else probabilities
    taught = (untaught - probabilities)[end:, 0] > _MIN_TAUGHT_DROP
    end = end_of_body([pages[page] for page in printed], end, taught.tolist())
    kinds = 1 + probabilities[:, 1:].argmax(axis=1)
    kinds[start:end] = 0

    # Blank leaves at the very edge are endmatter only in a volume that has some there.
    first = printed[start] if start else 0
    last = printed[end - 1] if end < len(printed) else len(pages)
    confidences = probabilities[np.arange(len(kinds)), kinds].round(4)
    found = {int(page): (KINDS[kind], float(p)) for page, kind, p in zip(printed, kinds, confidences, strict=True)}
    return [
        PageMatter("front" if page < first else "back" if page > last else "body", *found.get(page, ("blank", 1.0)))
        for page in range(len(pages))
    ]


def _body(probability: Matrix, pages: Pages, model: Model) -> tuple[int, int]:
    """Return the start and the end of the body, counting printed pages only."""
    as_start, as_end = gap_features(probability, pages)
    start, end = best_run(as_start @ model.start_weights, as_end @ model.end_weights)
    if len(probability) <= _MAX_EXCERPT_PAGES:
        # A few pages give no measure of what is usual, so only pages thick with capitals or figures are left out.
        marks = pages.counts[:, counts.UPPER] + _CAPITALS_PER_NUMBER * pages.counts[:, counts.NUMBERS]
        if len(plain := np.flatnonzero(marks <= pages.letters / 2)):
            start, end = min(start, int(plain[0])), max(end, int(plain[-1]) + 1)

    size = pages.letters + pages.counts[:, counts.DIGIT]
    if size[start:end].sum() < _MIN_BODY_SHARE * size.sum():
        # The lists are the book itself, as in a concordance or a directory: the body takes in all the full pages.
        full = np.flatnonzero(size >= np.median(size) / _MEDIAN_PAGE_IN_FULL_PAGES)
        return int(full[0]), int(full[-1]) + 1
    return start, end

"""Trains the shipped network: `python -m ib_assets.endmatter.train CORPUS`.

A few dozen volumes are too few to learn from as they stand, so their parts are recombined into many new ones.
"""

import argparse
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ib_assets.endmatter.classifier import KINDS, WEIGHTS, Kind, Model, Network
from ib_assets.endmatter.edges import fit_choice, gap_features
from ib_assets.endmatter.features import Matrix, Pages, features, measure
from ib_assets.endmatter.generated import generated_pages
from ib_assets.endmatter.labels import LabelledVolume, labelled_volumes

RECOMBINED_VOLUMES = 900
ROWS_PER_PART = 10
NETWORKS, HIDDEN_UNITS = 4, 24
SHARE_WITHOUT_HEADINGS = 0.25
UNLABELLED = -1

_SOURCE_CHARACTERS = 50_000  # Generated pages take their words from this much of the body.
_MAX_SHORT_PAGE_CHARACTERS = 600
_EXCERPT_SHARE = 0.25  # This share and the next two are of the recombined volumes.
_MISCELLANY_SHARE = 0.3
_BIBLIOGRAPHY_SHARE = 0.2
_FOLDS = 3


class Part(NamedTuple):
    """A run of printed pages, with the index in `KINDS` of each."""

    pages: Pages
    kinds: NDArray[np.intp]

    def take(self, rows: NDArray[np.intp]) -> "Part":
        return Part(self.pages.take(rows), self.kinds[rows])


class VolumeParts(NamedTuple):
    """A volume's front matter, body and back matter, with sections of endmatter generated from its words."""

    front: Part
    body: Part
    back: Part
    generated: dict[Kind, list[Part]]


def split_volume(volume: LabelledVolume) -> list[VolumeParts]:
    """Return a volume's parts in four styles: as printed, one line to a page, without capitals, and on small pages."""
    body = [page for page, kind in volume.labels.items() if kind == "body"]
    first, last = min(body), max(body) + 1
    labels = dict.fromkeys(range(first, last), "body") | volume.labels
    kinds = [KINDS.index(labels[page]) if page in labels else UNLABELLED for page in range(len(volume.pages))]
    random, text = Random(volume.name), " ".join(volume.pages[first:last])[:_SOURCE_CHARACTERS]
    sections = {kind: [generated_pages(kind, text, random) for _ in range(4)] for kind in KINDS[1:]}

    versions = []
    for restyle in (str, _reflowed, _caseless, _pocket_sized):

        def part(pages: Sequence[str], kinds: Sequence[int], restyle: Callable[[str], str] = restyle) -> Part:
            printed, measured = measure([restyle(page) for page in pages])
            return Part(measured, np.array(kinds, np.intp)[printed])

        spans = (slice(first), slice(first, last), slice(last, None))
        front, middle, back = (part(volume.pages[span], kinds[span]) for span in spans)
        generated = {k: [part(s, [KINDS.index(k)] * len(s)) for s in own] for k, own in sections.items()}
        versions.append(VolumeParts(front, middle, back, generated))
    return versions


def _reflowed(page: str) -> str:
    return " ".join(page.replace("-\n", "").split())


def _caseless(page: str) -> str:
    return re.sub(r"(?<=[^\W\d]) (?=[a-m])", "", page.lower())


def _pocket_sized(page: str) -> str:
    return (
        page[len(page) // 2 :][: 80 + len(page) % 300].strip() if len(page) > _MAX_SHORT_PAGE_CHARACTERS else page[:200]
    )


def _recombined(volumes: Sequence[list[VolumeParts]], count: int, random: Random) -> Iterator[list[Part]]:
    """Yield each volume as it is, then `count` volumes and excerpts put together from the parts of several."""
    for versions in volumes:
        yield from [list(versions[0][:3])] * 4
    for _ in range(count):
        style = random.choices(range(4), [12, 2, 3, 3])[0]
        source, opening, closing = (random.choice(volumes)[style] for _ in range(3))
        length = len(source.body.kinds)
        if random.random() < _EXCERPT_SHARE:
            start = random.choice([0, random.randrange(length)])
            yield [source.body.take(np.arange(start, min(length, start + random.choice([1, 3, 8, 20, 60]))))]
            continue
        half = min(length // 2, random.choice([5, 15, 50, 500]))
        body = [source.body.take(np.r_[:half, length - half : length])]
        if random.random() < _MISCELLANY_SHARE:
            # A periodical or a miscellany may open or close with something quite unlike the rest.
            piece = random.choice(volumes)[style].body
            body.insert(random.randint(0, 1), piece.take(np.arange(min(len(piece.kinds), random.randint(3, 30)))))
        title, listing, bibliography, index = (
            random.choice(source.generated[kind]) for kind in ("otherendmatter", "toc_index", "biblio", "toc_index")
        )
        front = random.choices([[opening.front], [source.front], [title, listing], [title], []], [5, 3, 1, 1, 1])[0]
        back = random.choices([[closing.back], [source.back], [index], []], [4, 2, 1, 2])[0]
        yield [*front, *body, *([bibliography] if random.random() < _BIBLIOGRAPHY_SHARE else []), *back]


def _joined(parts: list[Part], random: Random) -> Part:
    """Return the parts as one volume, sometimes with its headings hidden."""
    pages = Pages(*(np.concatenate(arrays) for arrays in zip(*(part.pages for part in parts), strict=True)))
    if random.random() < SHARE_WITHOUT_HEADINGS:
        pages.headings[:] = 0
    return Part(pages, np.concatenate([part.kinds for part in parts]))


def _examples(parts: list[Part], random: Random) -> tuple[Matrix, NDArray[np.intp]]:
    """Return features and kinds for a few pages of each part, and always for its edges, where mistakes are made."""
    pages, kinds = _joined(parts, random)
    rows, start = set(), 0
    for part in parts:
        span = range(start, start := start + len(part.kinds))
        near = [*span[:15], *span[-15:]]
        rows |= {*span[:2], *span[-2:], *(row for pool in (span, near) for row in _sampled_rows(pool, random))}
    chosen = sorted(row for row in rows if kinds[row] != UNLABELLED)
    return features(pages)[chosen], kinds[chosen]


def _sampled_rows(rows: Sequence[int], random: Random) -> list[int]:
    return random.sample(rows, min(len(rows), ROWS_PER_PART))


def _fit_network(volumes: Sequence[list[VolumeParts]]) -> Network:
    from sklearn.exceptions import ConvergenceWarning  # type: ignore[import-untyped]
    from sklearn.neural_network import MLPClassifier  # type: ignore[import-untyped]

    random = Random(0)
    examples = [_examples(parts, random) for parts in _recombined(volumes, RECOMBINED_VOLUMES, random)]
    rows, kinds = (np.concatenate(arrays) for arrays in zip(*examples, strict=True))
    mean, spread = rows.mean(axis=0), rows.std(axis=0) + 0.05
    scaled = ((rows - mean) / spread).astype(np.float32)
    # Training stops early on purpose: longer runs learn the volumes by heart.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = [
            MLPClassifier((HIDDEN_UNITS,), alpha=1, max_iter=8, random_state=seed).fit(scaled, kinds)
            for seed in range(NETWORKS)
        ]
    # Side by side, the networks are one wider network that averages their scores.
    hidden = np.hstack([model.coefs_[0] for model in fitted]) / spread[:, None]
    return Network(
        hidden,
        np.hstack([model.intercepts_[0] for model in fitted]) - mean @ hidden,
        np.vstack([model.coefs_[1] for model in fitted]) / NETWORKS,
        np.mean([model.intercepts_[1] for model in fitted], axis=0),
    )


def train(works: Sequence[list[list[VolumeParts]]]) -> Model:
    """Return a model trained on `works`, which holds the copies of each work, each as `split_volume` gives it."""
    starts, ends, random = [], [], Random(1)
    # The edges learn how far to trust the network from volumes that it has not seen.
    for fold in range(_FOLDS):
        network = _fit_network([copy for index, work in enumerate(works) if index % _FOLDS != fold for copy in work])
        held_out = [copy for work in works[fold::_FOLDS] for copy in work]
        for parts in _recombined(held_out, RECOMBINED_VOLUMES // 6, random):
            pages, kinds = _joined(parts, random)
            as_start, as_end = gap_features(network.probabilities(features(pages))[:, 0], pages)
            body = np.flatnonzero(kinds == 0)
            starts.append((as_start[: body[-1] + 1], int(body[0])))
            ends.append((as_end[body[0] + 1 :], len(body) - 1))
    return Model(_fit_network([copy for work in works for copy in work]), fit_choice(starts), fit_choice(ends))


def split_works(volumes: Sequence[LabelledVolume]) -> dict[str, list[list[VolumeParts]]]:
    """Split each volume into its parts, and group the copies of each work."""
    works: dict[str, list[list[VolumeParts]]] = {}
    for volume in volumes:
        works.setdefault(volume.work, []).append(split_volume(volume))
    return works


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the sample corpus, which holds the labelled volumes")
    train(list(split_works(labelled_volumes(parser.parse_args().corpus)).values())).save(WEIGHTS)
    print(f"Wrote {WEIGHTS}")


if __name__ == "__main__":
    main()

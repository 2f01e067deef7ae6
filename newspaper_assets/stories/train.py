"""Trains the shipped models of stories: `python -m newspaper_assets.stories.train CORPUS HOME...`.

The homes must hold the labelled pages, read as far as `newspaper_crop_types`.
"""

import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random

import numpy as np
import polars as pl

from newspaper_assets.stories.cues import Cues, Draft, Page
from newspaper_assets.stories.grouping import group_page
from newspaper_assets.stories.labels import Item, LabelledIssue, label_pieces, labelled_issues
from newspaper_assets.stories.model import ADVERTS_FILE, LINKS_FILE, Classifier, Models, as_features, compressed
from newspaper_assets.stories.pages import Placed, ScanRows
from newspaper_assets.stories.story_types import advert_cues
from typecase.home import open_home

_LINK_TREES = {"n_estimators": 260, "max_depth": 5, "learning_rate": 0.05, "max_features": 0.08, "min_samples_leaf": 10}
_ADVERT_TREES = {"n_estimators": 150, "max_depth": 3, "learning_rate": 0.05, "max_features": 0.3, "min_samples_leaf": 8}
_UNCLEAR_KINDS = ("adverts", "filler")
"""Two pieces of such an item may or may not belong together."""
_WEIGHT_OUTSIDE_STORIES = 0.3
_PASSES = ((0, True), (0.12, True), (0.12, True), (0, False))
"""Each page is gone through with this rate of mistakes, and with or without its image.

A model that never saw a wrong choice would not recover from one.
"""
_LINK_NETWORK, _ADVERT_NETWORK = {"alpha": 0.05, "max_iter": 12}, {"alpha": 3.0, "max_iter": 200}
_HIDDEN_UNITS = 48
_MIN_SPREAD = 0.15


@dataclass
class Examples:
    rows: list[Cues] = field(default_factory=list)
    answers: list[bool] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)

    def add(self, row: Cues, answer: bool, weight: float = 1) -> None:
        self.rows.append(row)
        self.answers.append(answer)
        self.weights.append(weight)


def examples_of(issue: LabelledIssue) -> tuple[Examples, Examples]:
    """Return an issue's examples of links, and of adverts and news."""
    links, adverts = Examples(), Examples()
    for scan, items in zip(issue.scans, issue.training_items, strict=True):
        for seed, (rate, has_image) in enumerate(_PASSES):
            page = (scan if has_image else _without_image(scan)).page()
            labels = label_pieces(scan, page, items)
            for draft in _grouped_by_labels(page, labels, links, Random(seed), rate):
                if not rate and (item := labels[draft.pieces[0]]) and item.kind in ("story", "advert", "adverts"):
                    adverts.add(advert_cues([Placed(0, page, number) for number in draft.pieces]), item.kind != "story")
    return links, adverts


def _without_image(scan: ScanRows) -> ScanRows:
    """Return the scan as if it had been delivered as XML alone, which shows neither rules nor the weight of type."""
    unmeasured = scan.lines.with_columns(
        weight=pl.lit(None, pl.Float32), rule_width=0, rules=0, second_reading=pl.lit(None, pl.String)
    )
    crops = scan.crops.with_columns(rule_above=pl.lit(None, scan.crops.schema["rule_above"]), headed=False)
    return replace(scan, crops=crops, lines=unmeasured)


def _grouped_by_labels(
    page: Page, labels: Sequence[Item | None], examples: Examples, random: Random, mistake_rate: float
) -> list[Draft]:
    """Group the page by its labels, with some mistakes, and record each choice that it takes as an example."""

    def choose(number: int, drafts: Sequence[Draft], cues: list[Cues]) -> Draft | None:
        if not (own := labels[number]):
            # What has no label stays with its crop, as it mostly would in a real run.
            return next((draft for draft, row in zip(drafts, cues, strict=True) if row["same_crop"]), None)
        others = [next(filter(None, (labels[each] for each in reversed(draft.pieces))), None) for draft in drafts]
        for other, row in zip(others, cues, strict=True):
            if other and not (other.kind == own.kind and own.kind in _UNCLEAR_KINDS):
                examples.add(row, other is own, 1 if "story" in (own.kind, other.kind) else _WEIGHT_OUTSIDE_STORIES)
        same = [(draft, row) for draft, other, row in zip(drafts, others, cues, strict=True) if other is own]
        right = next((draft for draft, row in same if own.kind not in _UNCLEAR_KINDS or row["same_crop"]), None)
        if random.random() < mistake_rate:
            return None if right else drafts[0] if page.pieces[number].is_heading else None
        return right

    return group_page(page, choose)


def train(examples: Sequence[tuple[Examples, Examples]]) -> Models:
    links, adverts = zip(*examples, strict=True)
    return Models(_fitted(links, _LINK_TREES, _LINK_NETWORK), _fitted(adverts, _ADVERT_TREES, _ADVERT_NETWORK))


def _fitted(examples: Sequence[Examples], options: dict[str, float], network_options: dict[str, float]) -> Classifier:
    from sklearn.ensemble import GradientBoostingClassifier  # type: ignore[import-untyped]
    from sklearn.exceptions import ConvergenceWarning  # type: ignore[import-untyped]
    from sklearn.neural_network import MLPClassifier  # type: ignore[import-untyped]
    from sklearn.preprocessing import StandardScaler  # type: ignore[import-untyped]

    rows = [row for each in examples for row in each.rows]
    answers, weights = (np.concatenate([getattr(each, name) for each in examples]) for name in ("answers", "weights"))
    model = GradientBoostingClassifier(init="zero", subsample=0.4, random_state=0, **options)
    model.fit(features := as_features(rows, list(rows[0])), answers, weights)
    scaler = StandardScaler().fit(compressed(features))
    scale = np.maximum(scaler.scale_, _MIN_SPREAD)
    network = MLPClassifier((_HIDDEN_UNITS,), random_state=0, **network_options)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit((compressed(features) - scaler.mean_) / scale, answers, sample_weight=weights)
    first = network.coefs_[0] / scale[:, None]
    trees = [each.tree_ for each in model.estimators_[:, 0]]
    to_right = np.concatenate([tree.children_right - np.arange(tree.node_count) for tree in trees])
    return Classifier(
        np.array(list(rows[0])),
        np.cumsum([0, *(tree.node_count for tree in trees[:-1])]).astype(np.int32),
        np.concatenate([tree.feature for tree in trees]).astype(np.int16),
        np.concatenate([tree.threshold for tree in trees]).astype(np.float32),
        to_right.clip(0).astype(np.int16),
        (model.learning_rate * np.concatenate([tree.value[:, 0, 0] for tree in trees])).astype(np.float32),
        np.vstack([first, network.intercepts_[0] - scaler.mean_ @ first]).astype(np.float32),
        np.append(network.coefs_[1], network.intercepts_[1]).astype(np.float32),
    )


if __name__ == "__main__":
    if len(sys.argv) <= 2:
        sys.exit("Usage: python -m newspaper_assets.stories.train CORPUS HOME...")
    models = train(
        [examples_of(each) for each in labelled_issues(list(map(open_home, sys.argv[2:])), Path(sys.argv[1]))]
    )
    models.links.save(LINKS_FILE)
    models.adverts.save(ADVERTS_FILE)

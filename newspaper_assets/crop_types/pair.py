"""The two classifiers of the shipped kind together, on labelled crops whose features have been worked out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from newspaper_assets.crop_types.answers import Answer, merged, unless_blank
from newspaper_assets.crop_types.runs import Floats
from newspaper_assets.crop_types.weights import Features, Weights, save_weights, weights_file


@dataclass(frozen=True)
class Sample:
    """One page's crops, in reading order."""

    types: Sequence[str | None]
    """None where a crop has no label."""
    texts: Sequence[str]
    wording: Features
    look: Floats | None
    """None for a page that came with no image."""


@dataclass(frozen=True)
class Pair:
    text: Weights
    image: Weights

    def typed(self, sample: Sample) -> list[tuple[str, str | None, str]]:
        """Each crop's type by its text, by its look, and by both."""
        by_text = unless_blank(self.text.answers(sample.wording), sample.texts)
        blind: list[Answer | None] = [None] * len(by_text)
        both = zip(by_text, blind if sample.look is None else self.image.answers(sample.look), strict=True)
        return [(text.type, image.type if image else None, merged(text, image)[0].type) for text, image in both]

    def save(self, folder: Path | None) -> None:
        save_weights(self.text, weights_file("text", folder))
        save_weights(self.image, weights_file("image", folder))

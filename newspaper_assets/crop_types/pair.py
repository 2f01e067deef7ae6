"""Runs the text and image classifiers of the shipped kind together, on crops whose features have been worked out."""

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
    """Each crop's label, or None where it has none."""
    texts: Sequence[str]
    text_features: Features
    image_features: Floats | None
    """The crops' image features, or None for a page that came with no image."""


@dataclass(frozen=True)
class Pair:
    """A text classifier and an image classifier, which are trained and saved together."""

    text: Weights
    image: Weights

    def typed(self, sample: Sample) -> list[tuple[str, str | None, str]]:
        """Return each crop's type by its text, by its image, and by both."""
        by_text = unless_blank(self.text.answers(sample.text_features), sample.texts)
        blind: list[Answer | None] = [None] * len(by_text)
        both = zip(
            by_text, blind if sample.image_features is None else self.image.answers(sample.image_features), strict=True
        )
        return [(text.type, image.type if image else None, merged(text, image)[0].type) for text, image in both]

    def save(self, folder: Path | None) -> None:
        """Save both classifiers in a folder, or over the shipped ones if it is None."""
        save_weights(self.text, weights_file("text", folder))
        save_weights(self.image, weights_file("image", folder))

"""Carries out `typecase train segmenter`, and prints how to use the weights."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from newspaper_assets.crops.yolo import train
from typecase.home import home_at


def train_segmenter(
    path: str | None, sources: Sequence[Path], out: Path | None, epochs: int, image_size: int, base: str | None
) -> None:
    out = out or home_at(path).path / "models" / "segmenter.pt"
    weights = train.train_segmenter(sources, out, epochs=epochs, image_size=image_size, base=base).resolve()
    print(
        f"Wrote {weights}. To use it, give `--set {shlex.quote(f'models.crops={weights}')}` to `typecase newspapers`."
    )

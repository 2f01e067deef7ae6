"""Trains a segmenter of one class, as the published one is, on the user's own boxes."""

import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from tqdm import tqdm  # type: ignore[import-untyped]

from newspaper_assets.crops.yolo.dataset import HELD_OUT_EVERY, write_dataset
from newspaper_assets.crops.yolo.labels import labelled_pages
from newspaper_assets.crops.yolo.library import PUBLISHED_SIZE, best_device, load, yolo_class
from typecase.errors import BadSetting, MachineFault
from typecase.home.files import replacing
from typecase.models import BUILT_IN, Model, loading, named_model
from typecase.wording import counted

_NANO = "yolo26n"
_ARCHITECTURE = re.compile(r"(yolo(?:26|11|v8)[nsmlx])(?:\.yaml)?")
_BATCH = 4
_RECIPE = {
    # Ultralytics would otherwise take one step in 64 pages, which may be all that a library has labelled.
    "batch": _BATCH,
    "nbs": _BATCH,
    "optimizer": "AdamW",
    "lr0": 0.002,
    "warmup_bias_lr": 0.0,
    # The best epoch is judged by the head that `detect` uses.
    "nms": False,
    # Pages come whole, grey and the right way round.
    "mosaic": 0.0,
    "fliplr": 0.0,
    "hsv_h": 0.0,
    "hsv_s": 0.0,
    "scale": 0.15,
    "translate": 0.05,
    "max_det": 500,
    # The check of mixed precision downloads a model.
    "amp": False,
    "plots": False,
}
_MIN_IMAGE_SIZE_IN_PIXELS = 64
_STRIDE_IN_PIXELS = 32


def train_segmenter(
    sources: Sequence[Path], out: Path, *, epochs: int = 100, image_size: int = PUBLISHED_SIZE, base: str | None = None
) -> Path:
    """Train a segmenter, and return its weights: `out` if it ends in `.pt`, else `best.pt` in that folder.

    `base` is an architecture to train from nothing, such as `yolo26n`, or weights to start from.
    """
    if epochs < 1:
        raise BadSetting(f"Training needs at least 1 epoch, not {epochs}.")
    if image_size < _MIN_IMAGE_SIZE_IN_PIXELS or image_size % _STRIDE_IN_PIXELS:
        raise BadSetting(f"The image size has to be a multiple of 32 from 64 up, such as 960, not {image_size}.")
    pages = labelled_pages(sources)
    weights = _writable(out if out.suffix == ".pt" else out / "best.pt")
    with TemporaryDirectory(prefix="typecase-train-") as scratch:
        description = write_dataset(pages, Path(scratch), image_size)
        network = _starting_point(base or _NANO)
        _supply_font()
        held_out = len(pages) // HELD_OUT_EVERY
        with tqdm(desc="Training", total=epochs, unit="epoch") as progress:
            network.add_callback("on_train_epoch_end", lambda _: progress.update())
            # With a `project` in place of `save_dir`, a run is uploaded to any account that the environment names.
            scores = network.train(
                data=str(description),
                save_dir=str(Path(scratch, "run")),
                epochs=epochs,
                imgsz=image_size,
                device=best_device(Model(base or _NANO, "--base", "")),
                val=bool(held_out),
                **_RECIPE,
            )
        with replacing(weights) as unfinished:
            shutil.copyfile(network.trainer.best, unfinished)
    judged = counted(held_out, "held-out page") if held_out else "the training pages, which flatters it"
    print(f"mAP50 is {scores.box.map50:.2f} on {judged}.", file=sys.stderr)
    return weights


def _writable(weights: Path) -> Path:
    """Return the path once it is known to be writable, so that a fault shows now and not after hours of training."""
    try:
        weights.parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=weights.parent).close()
    except OSError as error:
        raise BadSetting(f"{weights} cannot be written ({error.strerror}). Name another place.") from error
    if weights.is_dir():
        raise BadSetting(f"{weights} is a folder. Name another place for the weights.")
    return weights


def _starting_point(base: str) -> Any:
    if architecture := _ARCHITECTURE.fullmatch(base):
        with loading(base, "--base"):
            return yolo_class()(f"{architecture[1]}.yaml")
    if base == BUILT_IN["crops"] or (base.endswith(".pt") and not Path(base).expanduser().exists()):
        raise BadSetting(f"--base is {base!r}, and there is no such file. Name weights, or an architecture: {_NANO}.")
    network = load(named_model("crops", base, "--base"))
    if network.task != "detect":
        raise MachineFault(f"--base is {base!r}, which learns from outlines, not boxes. Name a detector's weights.")
    return network


def _supply_font() -> None:
    """Give ultralytics a font named Arial.

    It downloads one otherwise, even with plots off.
    """
    from matplotlib import get_data_path
    from ultralytics.utils import USER_CONFIG_DIR

    if not (font := USER_CONFIG_DIR / "Arial.ttf").exists():
        shutil.copyfile(Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf"), font)

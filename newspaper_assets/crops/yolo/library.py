"""Sets ultralytics up so that it never calls out, and holds what training and detection have to agree on."""

import os
import shutil
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PIL import Image

from typecase.errors import MachineFault
from typecase.images.contrast import as_published
from typecase.images.measure import resized
from typecase.images.straight import Grey
from typecase.models import Model, loading
from typecase.models.networks import device_for
from typecase.network import disable_telemetry

PUBLISHED_SIZE = 960

_SERVICES = ("sync", "clearml", "comet", "dvc", "mlflow", "raytune", "tensorboard", "wandb")


def load(model: Model) -> Any:
    """Return the ultralytics `YOLO` of a detector's weights."""
    network = _opened(model)
    if network.task not in ("detect", "segment"):
        raise MachineFault(
            f"{model.setting} is {model.name!r}, a model for the task {network.task!r}, which gives no upright boxes. "
            "Name the weights of a detector."
        )
    return network


def load_classifier(model: Model) -> Any:
    network = _opened(model)
    if network.task != "classify":
        raise MachineFault(
            f"{model.setting} is {model.name!r}, a model for the task {network.task!r}. "
            "Name the weights of a classifier."
        )
    return network


def predict(network: Any, model: Model, images: Any, **options: Any) -> Any:
    """Run the network on the best device, and return ultralytics' results."""
    import torch

    device, threads = best_device(model), torch.get_num_threads()
    try:
        bits = 16 if device.type == "cuda" else 32
        return network.predict(images, device=device, quantize=bits, verbose=False, **options)
    except torch.OutOfMemoryError as error:
        raise MachineFault(f"The GPU has no room for {model.name!r}. Run again with fewer --workers.") from error
    finally:
        # On its first page ultralytics takes every core, which the other workers need.
        torch.set_num_threads(threads)


@cache
def yolo_class() -> Any:
    """Import and return ultralytics' `YOLO`, with its telemetry and reporting switched off."""
    disable_telemetry()
    os.environ["YOLO_CONFIG_DIR"] = _own_settings().name
    os.environ.setdefault("YOLO_VERBOSE", "false")
    # A checkpoint is a pickle, which could otherwise run any code.
    os.environ.setdefault("ULTRALYTICS_SAFE_LOAD", "true")
    pillows_own = Image.open
    from ultralytics import YOLO  # type: ignore[attr-defined]
    from ultralytics.utils import SETTINGS

    # Its replacement answers a damaged scan with an ImportError, which would fail the step and not just that scan.
    Image.open = pillows_own
    # In memory only: a program that imported ultralytics first has the user's own settings file open.
    dict.update(SETTINGS, dict.fromkeys(_SERVICES, False))
    return YOLO


def best_device(model: Model) -> Any:
    import torch

    return torch.device("mps" if torch.mps.is_available() else device_for(model))


def model_input(page: Grey, size: int) -> Grey:
    """Return the page at no more than `size` a side, with the contrast that the published weights expect."""
    return as_published(resized(page, min(1, size / max(page.shape))))


@cache
def _own_settings() -> TemporaryDirectory[str]:
    """Return a folder for ultralytics' settings, which lasts as long as the process.

    The user's own settings may hold an account to report to.
    """
    return TemporaryDirectory(prefix="typecase-yolo-")


def _opened(model: Model) -> Any:
    weights = _weights(model)
    with loading(model.name, model.setting), TemporaryDirectory() as folder:
        # Ultralytics rewrites some paths, such as one with an apostrophe, and seeks online what it then cannot find.
        return yolo_class()(shutil.copyfile(weights, Path(folder, "weights.pt")))


def _weights(model: Model) -> Path:
    if model.file:
        return model.file
    found = sorted(model.folder.rglob("*.pt")) if model.folder else []
    chosen = [path for path in found if path.name == "best.pt"] or found
    if len(chosen) != 1:
        held = f"several sets of weights ({', '.join(map(str, chosen[:3]))})" if chosen else "no .pt file"
        raise MachineFault(f"{model.setting} is {model.name!r}, which holds {held}. Name one .pt file.")
    return chosen[0]

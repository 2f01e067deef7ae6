"""Which model does each job, and what stands for it in a fingerprint."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal, cast

import xxhash

from typecase.errors import MachineFault, TypecaseError
from typecase.home.settings import Enrichment, Models, Settings
from typecase.models.pins import last_unpinned, pinned_revision
from typecase.network import disable_telemetry

Job = Literal[
    "endmatter",
    "sentences",
    "tiling_vectors",
    "bpb",
    "crops",
    "text_types",
    "image_types",
    "entities",
    "subjects",
    "text_embeddings",
    "image_embeddings",
]

BUILT_IN: dict[Job, str] = {
    "endmatter": "shipped",
    "sentences": "rules",
    "tiling_vectors": "lexical",
    "bpb": "ngram",
    "crops": "rules",
    "text_types": "shipped",
    "image_types": "shipped",
    "subjects": "similarity",
}
DOWNLOADING = ("entities", "subjects", "text_embeddings", "image_embeddings")
"""The enrichments whose `cpu` models come from the Hub."""
INT8 = "int8:"
"""Before a model's name, this has it run in 8-bit integers, without torch. It is part of the model's identity."""
_INT8_JOBS: tuple[Job, ...] = ("entities", "text_embeddings", "image_embeddings")
_IN_BOTH_PROFILES: dict[Job, str] = {"entities": "dslim/bert-base-NER", "image_embeddings": "facebook/dinov2-small"}
PROFILES: dict[str, dict[Job, str]] = {
    "cpu": {
        **BUILT_IN,
        **{job: INT8 + name for job, name in _IN_BOTH_PROFILES.items()},
        "text_embeddings": f"{INT8}sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    },
    "gpu": {
        "endmatter": "shipped",
        "sentences": "segment-any-text/sat-3l-sm",
        "tiling_vectors": "minishlab/potion-multilingual-128M",
        "bpb": "Qwen/Qwen3-0.6B-Base",
        "crops": "institutional/institutional-newspapers-segmenter-yolo26x",
        "text_types": "institutional/institutional-newspapers-crop-classifier-text-model2vec",
        "image_types": "institutional/institutional-newspapers-crop-classifier-image-yolo26m-cls",
        "subjects": "MoritzLaurer/ModernBERT-large-zeroshot-v2.0",
        "text_embeddings": "minishlab/potion-multilingual-128M",
        **_IN_BOTH_PROFILES,
    },
}
# Not a `Job`: a vision model is only ever served, so it has no files to fetch or to hash.
SECOND_OCR = {"cpu": "rapidocr", "gpu": "rednote-hilab/dots.mocr"}

_GATED_SEGMENTER = (
    "This model is gated, and for non-commercial use only. Accept its terms on its Hub page and put a read token in "
    "HF_TOKEN, or go without it by `--set models.crops=rules`."
)
_ONE_FILE_JOBS: tuple[Job, ...] = ("crops", "image_types")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(?:@\w[\w./-]*)?")
# Repositories often hold the same weights again for other runtimes.
_UNUSED_FILES = ["*.onnx", "*.h5", "*.msgpack", "*.ot", "onnx/*", "openvino/*"]
_OLDER_WEIGHTS = "pytorch_model*.bin"


@dataclass(frozen=True)
class Model:
    """A model that has been found: built in, on disk, or downloaded from the Hub."""

    name: str
    setting: str
    """The setting or option that named it, for messages."""
    identity: str
    """What stands for it in a fingerprint: a built-in name, a hash of its files, or its Hub name and revision."""
    folder: Path | None = None
    """Where its files are. A built-in model has none."""
    file: Path | None = None
    """Its weights, where the setting names one file of `folder`."""
    needs_gpu: bool = False
    is_int8: bool = False


def model_for(job: Job, models: Models) -> Model:
    """Return the model that the settings name for a job. One from the Hub is downloaded on first use."""
    return named_model(job, model_name(job, models), f"models.{job}", models)


def model_name(job: Job, models: Models) -> str:
    """Return the name that is set for a job's model, or else the profile's."""
    return getattr(models, job) or PROFILES[models.profile][job]


def named_model(job: Job, name: str, setting: str, models: Models | None = None) -> Model:
    """Return the model of that name, which is downloaded if need be.

    `setting` is where the user gave the name, for messages. `models` has the home's profile and pinned revisions.
    """
    if name.startswith(INT8):
        if job not in _INT8_JOBS:
            raise MachineFault(f"{setting} is {name!r}, but `{INT8}` is only for entities and embeddings. Take it off.")
        model = _located(job, name.removeprefix(INT8), setting, models or Models())
        return replace(model, name=INT8 + model.name, identity=INT8 + model.identity, is_int8=True)
    model = _located(job, name, setting, models or Models())
    return replace(model, needs_gpu=bool(models and models.profile == "gpu"))


def _located(job: Job, name: str, setting: str, models: Models) -> Model:
    if name == BUILT_IN.get(job):
        return Model(name, setting, name)
    path = Path(name).expanduser().resolve()
    if path.is_dir():
        return Model(name, setting, f"folder@{_folder_digest(path)}", path)
    if job in _ONE_FILE_JOBS and path.is_file():
        status = path.stat()
        with loading(name, setting):
            digest = _digest(path, status.st_size, status.st_mtime_ns)
        return Model(name, setting, f"file@{digest.hex()}", path.parent, path)
    # A mistyped path such as `models/best.pt` has the form of a Hub name.
    if not _HUB_NAME.fullmatch(name) or path.suffix == ".pt":
        local = "a file, a folder" if job in _ONE_FILE_JOBS else "a folder"
        local = f"{BUILT_IN[job]!r}, {local}," if job in BUILT_IN else local
        example = f" such as {PROFILES['gpu'][job]!r}" if "/" in PROFILES["gpu"][job] else ""
        raise MachineFault(f"{setting} is {name!r}, which is neither {local} nor a Hub name{example}.")
    (repository, _, asked), home = name.partition("@"), models.home
    if models.is_by_name:
        return Model(repository, setting, f"{name}@{last_unpinned(home) if home else ''}")

    def snapshot(revision: str) -> Path:
        with loading(name, setting):
            return _snapshot(repository, revision or None)

    folder = snapshot(pinned_revision(home, name, lambda: snapshot(asked).name) if home else asked)
    return Model(repository, setting, f"{repository}@{folder.name}", folder)


def second_ocr(models: Models) -> str:
    """Return the name of the second OCR engine: `rapidocr`, `none`, or a vision model's name."""
    return models.second_ocr or SECOND_OCR[models.profile]


def identity_of(job: Job, settings: Settings) -> str:
    """Return what stands for a job's model in a fingerprint."""
    return model_for(job, settings.models).identity


@cache
def json_file(model: Model, name: str) -> Any:
    """Return the content of one of the model's JSON files, or an empty dict if it lacks that file."""
    with loading(model.name, model.setting):
        return json.loads(path.read_bytes()) if model.folder and (path := model.folder / name).exists() else {}


@contextmanager
def loading(name: str, setting: str) -> Iterator[None]:
    """Report a failure to fetch or load a model as a fault of the machine, with its remedy."""
    job = setting.removeprefix("models.")
    without = f" `--set enrichment.{job}=false` goes without it." if job in Enrichment.model_fields else ""
    if job == "text_embeddings":
        without += " Subjects by similarity use it too, so add `--set enrichment.subjects=false`."
    try:
        yield
    except TypecaseError:
        raise
    except ImportError as error:
        if job in DOWNLOADING:
            without = f" Its default in the `cpu` profile, {PROFILES['cpu'][cast(Job, job)]!r}, does not."
        raise MachineFault(
            f"{setting} is {name!r}, which needs the neural extra ({error}).{without} "
            "To install it, run: pip install 'typecase[neural]'"
        ) from error
    except Exception as error:  # Model libraries share no base class for a missing or damaged file.
        cause = str(error).strip().partition("\n")[0]
        if name.partition("@")[0] == PROFILES["gpu"]["crops"]:
            without += f" {_GATED_SEGMENTER}"
        raise MachineFault(
            f"{setting} is {name!r}, which cannot be loaded ({type(error).__name__}: {cause}). "
            f"Set {setting} to a model that this machine can reach, or to a folder that holds one.{without}"
        ) from error


@cache
def _snapshot(name: str, revision: str | None) -> Path:
    """Download the model if need be, and return its folder in the Hub cache, which is named for its revision."""
    disable_telemetry()
    import httpx
    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import disable_progress_bars

    def fetched(*unwanted: str) -> Path:
        download = partial(snapshot_download, name, revision=revision, ignore_patterns=[*_UNUSED_FILES, *unwanted])
        try:
            return Path(download())
        except (OSError, httpx.TransportError):
            # For a branch the client turns to its cache when the Hub is out of reach, but not for a commit.
            with suppress(OSError):
                return Path(download(local_files_only=True))
            raise

    # A model that is already here would show progress bars in every command and every worker.
    with disable_progress_bars() if try_to_load_from_cache(name, "config.json", revision=revision) else nullcontext():
        folder = fetched(_OLDER_WEIGHTS)
        return folder if any(folder.glob("*.safetensors")) else fetched()


def _folder_digest(folder: Path) -> str:
    """Return a hash of the folder's content, so that a model can be moved or copied and nothing goes stale."""
    digest = xxhash.xxh3_64()
    for path in sorted(folder.rglob("*")):
        inside = path.relative_to(folder)
        if path.is_file() and not any(part.startswith(".") for part in inside.parts):
            status = path.stat()
            digest.update(inside.as_posix().encode() + _digest(path, status.st_size, status.st_mtime_ns))
    return digest.hexdigest()


@cache
def _digest(path: Path, size: int, modified: int) -> bytes:
    """Return a hash of the file. Size and time are only the cache's key: a process reads unchanged weights once."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).digest()

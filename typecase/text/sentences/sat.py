"""Segment any Text (SaT), through wtpsplit, for scripts that Nupunkt cannot split."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, compress
from pathlib import Path
from typing import Any

from typecase.models import Model, loading
from typecase.models.networks import device_for

_TOKENIZER = "FacebookAI/xlm-roberta-base"


def sat_cuts(texts: Sequence[str], model: Model) -> list[list[int]]:
    """Return, for each text, the offsets between its sentences."""
    splitter = _load(model)
    # wtpsplit crashes on a text in which its tokenizer finds nothing.
    worded = [any(map(str.isalnum, text)) for text in texts]
    # A line of verse is not a sentence, and wtpsplit would make it one.
    lines = [text.replace("\n", " ") for text in compress(texts, worded)]
    pieces = iter(splitter.split(lines, threshold=_threshold(model)) if lines else ())
    return [list(accumulate(map(len, next(pieces))))[:-1] if has_words else [] for has_words in worded]


def _threshold(model: Model) -> float:
    """Return wtpsplit's own default threshold. Left to itself, it would look for "sm" anywhere in the folder's path."""
    return 0.25 if Path(model.name).name.endswith("-sm") else 0.025


@lru_cache(maxsize=1)
def _load(model: Model) -> Any:
    with loading(model.name, model.setting):
        from wtpsplit import SaT  # type: ignore[import-untyped]

        has_tokenizer = model.folder is not None and (model.folder / "tokenizer.json").exists()
        splitter = SaT(str(model.folder), tokenizer_name_or_path=str(model.folder) if has_tokenizer else _TOKENIZER)
        if (device := device_for(model)) != "cpu":
            splitter.half().to(device)
        return splitter

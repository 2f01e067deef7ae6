"""The sample of a language's text that its byte n-gram model counts."""

import math
from collections.abc import Mapping, Sequence
from functools import partial

import polars as pl

from ib_assets import tables
from ib_assets.annotations.printed_lines import with_text
from ib_assets.language_models import volumes_by_language
from typecase.settings import Settings
from typecase.steps import Columns, Scope, Work
from typecase.storage import Partition
from typecase.text.hyphens import join_lines, learn_usage

_LANGUAGE_CHARACTERS = 1_500_000
# The sample is stored, and must stay small beside the collection.
_MOST_OF_A_VOLUME = 0.25
_PASSAGE_LINES = 30

Passage = Sequence[str]


def byte_model_work(scope: Scope) -> list[Work]:
    """A model depends on no volume: once built it is pinned, so that new volumes make no old one stale."""
    shards = zip(scope.inputs[tables.PAGES.name], scope.inputs[tables.LINES.name], strict=True)
    held = {key: (pages, lines) for pages, lines in shards for key, item in lines.items.items() if not item.error}
    return [
        Work(
            language,
            f"the {language} byte model",
            [language],
            partial(_arguments, scope.settings, language, volumes, held),
        )
        for language, volumes in volumes_by_language(scope.inputs[tables.VOLUMES.name]).items()
    ]


def build_byte_model(settings: Settings, language: str, samples: Mapping[str, Sequence[Passage]]) -> Columns:
    return {
        "volumes": [list(samples)],
        "provisional": [len(samples) < settings.books.model_volumes],
        "passages": [[_run_together(sample, language) for sample in samples.values()]],
    }


def _arguments(
    settings: Settings, language: str, volumes: Sequence[str], held: Mapping[str, tuple[Partition, Partition]]
) -> tuple[Settings, str, dict[str, list[Passage]]]:
    chosen = [volume for volume in volumes if volume in held][: settings.books.model_volumes]
    samples = {}
    for volume in chosen:
        pages, lines = held[volume]
        printed = with_text(lines.rows(volume), pages.rows(volume)).filter(pl.col("role").is_in(("body", "verse")))
        samples[volume] = _spread(printed["text"], _LANGUAGE_CHARACTERS // len(chosen))
        pages.close()
        lines.close()
    return settings, language, samples


def _spread(lines: pl.Series, characters: int) -> list[Passage]:
    """Runs of lines from all through a volume, with no more than that many characters."""
    lines = lines.str.head(characters // _PASSAGE_LINES + 1)
    step = _PASSAGE_LINES * max(1 / _MOST_OF_A_VOLUME, lines.str.len_chars().sum() / characters)
    return [lines.slice(round(run * step), _PASSAGE_LINES).to_list() for run in range(math.ceil(len(lines) / step))]


def _run_together(passages: Sequence[Passage], language: str) -> list[str]:
    usage = learn_usage([line for passage in passages for line in passage], language)
    return [join_lines(passage, usage) for passage in passages if passage]

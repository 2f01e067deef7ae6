"""Samples the text of each language that its byte n-gram model counts."""

from collections.abc import Mapping, Sequence
from functools import partial

import polars as pl

from ib_assets.intake.tables import PAGES
from ib_assets.layout.tables import LINES
from ib_assets.text import tables
from ib_assets.text.stored_text import with_text
from typecase.graph.steps import Deferred, Item, Scope
from typecase.graph.tables import Columns
from typecase.home.storage import Partition, RowsAt

_LANGUAGE_CHARACTERS = 1_500_000
# The sample is stored, and must stay small beside the collection.
_MAX_SHARE_OF_VOLUME = 0.25
_PASSAGE_CHARACTERS = 1500

Passage = Sequence[str]


def byte_model_items(scope: Scope) -> list[Item]:
    """Return an item for each language model. A byte model samples its volumes, and is pinned and rebuilt with it."""
    shards = zip(scope.inputs[PAGES.name], scope.inputs[LINES.name], strict=True)
    held = {key: (pages, lines) for pages, lines in shards for key, item in lines.items.items() if not item.error}
    models = scope.input(tables.LANGUAGE_MODELS)
    return [
        Item(language, f"the {language} byte model", [model.digest], partial(_arguments, models, language, held))
        for language, model in models.items.items()
        if not model.error
    ]


def build_byte_model(language: str, samples: Mapping[str, Sequence[Passage]]) -> Columns:
    """Return a language's row of `book_byte_models`, from the passages sampled in each volume."""
    return {"volumes": [list(samples)], "passages": [[_run_together(sample, language) for sample in samples.values()]]}


def _arguments(
    models: Partition, language: str, held: Mapping[str, tuple[Partition, Partition]]
) -> tuple[str, Deferred]:
    """Return the arguments for `build_byte_model`."""
    chosen = (volume for volume in models.rows(language)["volumes"][0] if volume in held)
    return language, Deferred(partial(_samples, {key: [part.place(key) for part in held[key]] for key in chosen}))


def _samples(chosen: Mapping[str, Sequence[RowsAt]]) -> dict[str, list[Passage]]:
    """Return the passages of a language's sampled volumes, from each one's pages and lines."""
    samples = {}
    for volume, (pages, lines) in chosen.items():
        printed = with_text(lines.read(), pages.read()).filter(pl.col("role").is_in(("body", "verse")))
        samples[volume] = _spread(printed["text"], _LANGUAGE_CHARACTERS // len(chosen))
    return samples


def _spread(lines: pl.Series, characters: int) -> list[Passage]:
    """Return runs of lines from all through a volume, with about that many characters at most."""
    lengths = lines.str.len_chars()
    step = _PASSAGE_CHARACTERS * max(1 / _MAX_SHARE_OF_VOLUME, lengths.sum() / characters)
    starts = lengths.cum_sum() - lengths
    # Some sources run a whole page into one line.
    runs = pl.DataFrame({"run": starts // step, "text": lines.str.head(_PASSAGE_CHARACTERS)})
    sampled = runs.filter(starts % step < _PASSAGE_CHARACTERS, pl.col("text") != "")
    return sampled.group_by("run", maintain_order=True).agg("text")["text"].to_list()


def _run_together(passages: Sequence[Passage], language: str) -> list[str]:
    from typecase.text.hyphens import join_lines, learn_usage

    usage = learn_usage([line for passage in passages for line in passage], language)
    return [join_lines(passage, usage) for passage in passages]

"""Builds each language's model: its word counts and abbreviations, from capped samples of its volumes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING

import polars as pl

from ib_assets.intake.tables import PAGES, VOLUMES
from ib_assets.text import tables
from typecase.graph.steps import Deferred, Item, Scope
from typecase.graph.tables import Columns
from typecase.home import Home
from typecase.home.settings import Settings
from typecase.home.storage import WHOLE_COLLECTION, Partition, RowsAt, digest_of, rows_digest
from typecase.home.withdrawals import ids_of, load_withdrawals

if TYPE_CHECKING:
    from typecase.text.mending.lexicon import Lexicon
    from typecase.text.vocabulary import Vocabulary

_SAMPLE_CHARACTERS = 400_000
_MAX_WORDS = 100_000
_FIRST_HALF = r" [\p{L}\p{Nl}\p{No}]{2,8}[-¬⸗][\s\x1c-\x1f]"
_LANGUAGES_KEPT = 4


def volumes_by_language(volumes: Iterable[Partition]) -> dict[str, list[str]]:
    """Return each language's volume ids, in the order in which they are sampled."""
    grouped = defaultdict(list)
    for partition in volumes:
        for item in partition.items.values():
            if item.language and not item.error:
                grouped[item.language].append(item.key)
    return {language: sorted(grouped[language], key=digest_of) for language in sorted(grouped)}


def language_items(scope: Scope) -> list[Item]:
    """Return an item to build for each language.

    A model is rebuilt as its volumes change, until its sample is full. After that only a withdrawal from it does so.
    """
    withdrawals = load_withdrawals(scope.home.registry("books"))
    withdrawn = ids_of(withdrawals)
    pages = {
        key: part
        for part in scope.inputs[PAGES.name]
        for key, item in part.items.items()
        if not item.error and key not in withdrawn
    }

    def made_from(language: str, volumes: Sequence[str]) -> list[object]:
        if len(held := [volume for volume in volumes if volume in pages]) < scope.settings.books.model_volumes:
            return [language, *([volume, pages[volume].items[volume].digest] for volume in held)]
        return [language, *(each.item_id for each in withdrawals if each.sampled_for == language)]

    return [
        Item(
            language,
            f"the {language} language model",
            made_from(language, volumes),
            partial(_arguments, scope.settings, language, volumes, pages),
        )
        for language, volumes in volumes_by_language(scope.inputs[VOLUMES.name]).items()
    ]


def sampled_volumes(home: Home) -> dict[str, str]:
    """Return the volumes from which the stored models were built, each with its model's language."""
    models = Partition(home, tables.LANGUAGE_MODELS, WHOLE_COLLECTION)
    if not models.manifest:
        return {}
    rows = pl.read_parquet(models.path, columns=["language", "volumes"], glob=False)
    return {volume: language for language, volumes in rows.iter_rows() for volume in volumes}


def _arguments(
    settings: Settings, language: str, volumes: Sequence[str], pages: Mapping[str, Partition]
) -> tuple[Settings, str, Deferred]:
    """Return the arguments for `build_model`."""
    chosen = [volume for volume in volumes if volume in pages][: settings.books.model_volumes]
    return settings, language, Deferred(partial(_samples, {volume: pages[volume].place(volume) for volume in chosen}))


def _samples(pages: Mapping[str, RowsAt]) -> dict[str, list[str]]:
    return {volume: _middle(place.read()["text"]) for volume, place in pages.items()}


def _middle(pages: pl.Series) -> list[str]:
    """Return the pages in the middle of a volume, which are the least likely to be contents or index."""
    ends = pages.str.len_chars().cum_sum()
    start = (ends[-1] - _SAMPLE_CHARACTERS) / 2 if len(ends) else 0
    inside = (ends > start) & (ends.shift(1, fill_value=0) < start + _SAMPLE_CHARACTERS)
    return pages.filter(inside).str.head(_SAMPLE_CHARACTERS).to_list()


def build_model(settings: Settings, language: str, samples: Mapping[str, Sequence[str]]) -> Columns:
    """Return a language's row of `book_language_models`, from the sampled pages of each volume."""
    from typecase.text.sentences import learn_abbreviations
    from typecase.text.vocabulary import count_words, matching_form

    pages = [page for sample in samples.values() for page in sample]
    counts = count_words([line for page in pages for line in page.split("\n") if line]).counts
    # A word seen once is as likely to be a misreading, and one seen more often before a line's hyphen is a half.
    broken = pl.Series(pages, dtype=pl.String).str.extract_all(_FIRST_HALF).explode().drop_nulls()
    halves = Counter(matching_form(half[1:-2]) for half in broken.to_list())
    words = sorted(word for word, count in counts.items() if count > 1 and count > halves.get(word, 0))
    words.sort(key=counts.__getitem__, reverse=True)
    return {
        "volumes": [list(samples)],
        "provisional": [len(samples) < settings.books.model_volumes],
        "words": [words[:_MAX_WORDS]],
        "counts": [[counts[word] for word in words[:_MAX_WORDS]]],
        "abbreviations": [learn_abbreviations(pages)],
    }


@dataclass(frozen=True)
class Sample:
    """A language's row of `book_language_models`, with the tables for looking words up, each made when first used."""

    digest: str
    row: pl.DataFrame = field(compare=False)

    @cached_property
    def vocabulary(self) -> "Vocabulary":
        from typecase.text.vocabulary import Vocabulary

        return Vocabulary(dict(zip(self.row["words"][0].to_list(), self.row["counts"][0].to_list(), strict=True)))

    @cached_property
    def lexicon(self) -> "Lexicon":
        from typecase.text.mending.lexicon import lexicon_of

        return lexicon_of(*(self.row[name][0] for name in ("language", "words", "counts")))


def sample_of(model: pl.DataFrame) -> Sample:
    """Return a model's sample. The last few languages' are kept, with the tables that have been made for them."""
    return _first_equal(Sample(rows_digest(model), model))


@lru_cache(maxsize=_LANGUAGES_KEPT)
def _first_equal(sample: Sample) -> Sample:
    return sample


def abbreviations_of(model: pl.DataFrame) -> list[str]:
    return list(model["abbreviations"][0])

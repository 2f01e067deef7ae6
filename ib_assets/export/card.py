"""The dataset card: what the dataset holds, how it was made, and on what terms it may be used."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ib_assets import tables
from ib_assets.annotations.tables import BPB
from ib_assets.export.markup import ASIDE
from ib_assets.export.shelf import Shelf
from ib_assets.export.tables import ADDED_COLUMNS, PUBLISHED_COLUMNS
from typecase.catalog import connect
from typecase.export.dataset import Layout
from typecase.export.documents import render
from typecase.export.parquet import Row
from typecase.steps import Step
from typecase.text.language import UNDETERMINED

_MOST_RIGHTS_LISTED = 50
_MODEL_COLUMNS = {
    "Sentences": (tables.SENTENCES, "splitter"),
    "Paragraphs and sections": (tables.PARAGRAPHS, "method"),
    "Bits per byte": (BPB, "model"),
}


@dataclass(frozen=True)
class Provenance:
    settings: dict[str, list[str]]
    """Shards that were made at different times may give a setting several values."""
    models: dict[str, list[str]]
    options: list[str]


@dataclass
class Contents:
    languages: Counter[str] = field(default_factory=Counter)
    rights: Counter[str | None] = field(default_factory=Counter)
    years: Counter[int | None] = field(default_factory=Counter)
    paragraphs: int = 0
    duplicates: int = 0

    def count(self, row: Row) -> Row:
        self.languages[row["primary_language_gen"]] += 1
        self.rights[row["rights_ext"]] += 1
        self.years[row["year_ext"]] += 1
        self.paragraphs += row["middlematter_gen"].count("</p>")
        self.duplicates += sum(aside["paragraphs"].count("</p>") for aside in ASIDE.finditer(row["middlematter_gen"]))
        return row


def provenance_of(shelf: Shelf, recipes: Iterable[tuple[Step, dict[str, str]]], options: Sequence[str]) -> Provenance:
    """From what the stored tables record, as the home's settings may have changed since they were made."""
    settings: dict[str, set[str]] = defaultdict(set)
    for step, recipe in recipes:
        for name in set(step.settings) & recipe.keys():
            settings[name].add(recipe[name])
    with connect(shelf.home, (tables.BLOCKS, *(table for table, _ in _MODEL_COLUMNS.values()))) as database:
        models = {
            job: database.sql(f"select distinct {column} from stored.{table.name} order by 1").pl()[column].to_list()
            for job, (table, column) in _MODEL_COLUMNS.items()
        }
    return Provenance({name: sorted(settings[name]) for name in sorted(settings)}, models, list(options))


def dataset_card(layout: Layout, contents: Contents, provenance: Provenance) -> str:
    rights = contents.rights.most_common()
    return render(
        __package__,
        "card.txt",
        layout,
        data_files=layout.data[0],
        contents=contents,
        provenance=provenance,
        language_tags=[code for code, _ in contents.languages.most_common() if code != UNDETERMINED],
        years=sorted(year for year in contents.years if year is not None),
        rights=rights[:_MOST_RIGHTS_LISTED],
        other_rights=sum(count for _, count in rights[_MOST_RIGHTS_LISTED:]),
        published=PUBLISHED_COLUMNS,
        added=ADDED_COLUMNS,
    )

"""The dataset's card, which says how it was made, and its skill, which tells an agent how to query it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from ib_assets.annotations.tables import BPB
from ib_assets.export.account import Account
from ib_assets.export.markup import ASIDE
from ib_assets.export.stored_volumes import StoredVolumes
from ib_assets.export.tables import ADDED_COLUMNS, DATASET_COLUMNS, PUBLISHED_COLUMNS
from ib_assets.text import tables
from typecase.export.dataset import Layout
from typecase.export.documents import Skill, render
from typecase.export.parquet import Row
from typecase.graph.steps import Step
from typecase.home.views import connect
from typecase.text.language import UNDETERMINED

_MAX_RIGHTS_LISTED = 50
_MODEL_COLUMNS = {
    "Sentences": (tables.SENTENCES, "splitter"),
    "Paragraphs and sections": (tables.PARAGRAPHS, "method"),
    "Bits per byte": (BPB, "model"),
}


@dataclass(frozen=True)
class Provenance:
    """The settings, models and export options with which a dataset was made."""

    settings: dict[str, list[str]]
    """Each setting's values. Shards that were made at different times may give it several."""
    models: dict[str, list[str]]
    account: Account


@dataclass
class Contents:
    """Running counts of what a dataset holds, for its card."""

    languages: Counter[str] = field(default_factory=Counter)
    rights: Counter[str | None] = field(default_factory=Counter)
    years: Counter[int | None] = field(default_factory=Counter)
    paragraphs: int = 0
    duplicates: int = 0

    def count(self, row: Row) -> Row:
        """Add a row to the counts, and return it unchanged."""
        self.languages[row["primary_language_gen"]] += 1
        self.rights[row["rights_ext"]] += 1
        self.years[row["year_ext"]] += 1
        self.paragraphs += row["middlematter_gen"].count("</p>")
        self.duplicates += sum(aside["paragraphs"].count("</p>") for aside in ASIDE.finditer(row["middlematter_gen"]))
        return row


def provenance_of(store: StoredVolumes, recipes: Iterable[tuple[Step, dict[str, str]]], account: Account) -> Provenance:
    """Return the provenance that the stored tables record, as the settings may have changed since they were made."""
    settings: dict[str, set[str]] = defaultdict(set)
    for step, recipe in recipes:
        for name in set(step.settings) & recipe.keys():
            settings[name].add(recipe[name])
    with connect(store.home, (tables.BLOCKS, *(table for table, _ in _MODEL_COLUMNS.values()))) as database:
        models = {
            job: database.sql(f"select distinct {column} from stored.{table.name} order by 1").pl()[column].to_list()
            for job, (table, column) in _MODEL_COLUMNS.items()
        }
    return Provenance({name: sorted(settings[name]) for name in sorted(settings)}, models, account)


def dataset_card(layout: Layout, contents: Contents, provenance: Provenance) -> str:
    """Return the text of the dataset's card."""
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
        rights=rights[:_MAX_RIGHTS_LISTED],
        other_rights=sum(count for _, count in rights[_MAX_RIGHTS_LISTED:]),
        published=PUBLISHED_COLUMNS,
        added=ADDED_COLUMNS,
    )


BOOKS_SKILL = Skill(
    "typecase-books",
    "Query this Parquet dataset of cleaned library books with DuckDB. Use it to find, count or quote passages, and "
    "for questions about the volumes' languages, years, rights, quality or shared text.",
    "books",
    DATASET_COLUMNS,
    (
        "A row is a whole volume. The four `matter_gen` columns are large, so never select one whole.",
        "`middlematter_gen` is HTML, in which `&`, `<` and `>` are escaped. Each `p` is a paragraph, and one inside an "
        "`aside` is a duplicate of text kept elsewhere. `reader.py` parses it in Python.",
        "`processed_middlematter_gen` lacks duplicates and a fifth of the other paragraphs. Do not search in it.",
        "Cite `barcode_src` and a paragraph's `data-first-printed-page`. `data-first-page` counts every scan, from 0.",
        "`paragraph_quality_gen` gives each `p` its kinds of block and its estimated share of misread words.",
        "Bits per byte can be compared only within one language.",
    ),
    {
        "How much is there in each language?": """
            select primary_language_gen as language, count(*) as volumes, sum(token_count_gen) as tokens
            from books group by language order by volumes desc, language""",
        "Which volumes are dated before 1900, and on what terms?": """
            select barcode_src, title_src, year_ext, rights_ext
            from books where year_ext < 1900 order by year_ext, barcode_src""",
        "Where does a word occur?": """
            with paragraphs as (
                select barcode_src, unnest(regexp_extract_all(middlematter_gen, '(?s)<p .*?</p>')) as markup from books
            )
            select barcode_src, regexp_extract(markup, 'data-first-page="(\\d+)"', 1)::integer as page,
                   regexp_replace(markup, '<[^>]*>', '', 'g') as text
            from paragraphs where text ilike '%bridge%' order by barcode_src, page limit 100""",
        "Which volumes repeat the text of which?": """
            with runs as (
                select barcode_src,
                       unnest(regexp_extract_all(middlematter_gen, '<aside data-cluster="([^"]*):', 1)) as kept_in
                from books
            )
            select barcode_src, kept_in, count(*) as passages from runs group by all order by passages desc, 1, 2""",
    },
)

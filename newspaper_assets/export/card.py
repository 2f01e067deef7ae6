"""Writes a newspaper dataset's card: what it holds, how it was made, and on what terms it may be used."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from newspaper_assets.export.stored_scans import PUBLIC_DOMAIN_BEFORE
from newspaper_assets.export.tables import ADDED_COLUMNS, ARTICLE_COLUMNS, PUBLISHED_COLUMNS
from typecase.export.dataset import Layout
from typecase.export.documents import render
from typecase.export.parquet import Row
from typecase.text.language import UNDETERMINED

_MAX_LISTED = 20
_JOBS = {
    "crops": "Crops",
    "ocr": "Best reading",
    "text_types": "Type from text",
    "image_types": "Type from image",
    "entities": "Entities",
    "subjects": "Subjects",
}


@dataclass
class Contents:
    """What a dataset holds. It is counted from the rows that are written, so it tells of nothing that is withheld."""

    corpus: str
    published_before: int | None
    issues: set[str] = field(default_factory=set)
    issue_scans: set[str] = field(default_factory=set)
    issue_crops: set[str] = field(default_factory=set)
    """The scans and the crops of the issue that is being counted, as stories share both."""
    titles: Counter[str | None] = field(default_factory=Counter)
    years: Counter[int | None] = field(default_factory=Counter)
    languages: Counter[str] = field(default_factory=Counter)
    crops: int = 0
    articles: int = 0
    images: int = 0
    image_faults: list[str] = field(default_factory=list)
    models: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    vectors: dict[str, Counter[tuple[str, int]]] = field(
        default_factory=lambda: {"text": Counter(), "image": Counter()}
    )
    """The number of scans, by the model and the width of their embeddings."""

    def count_scan(self, row: Row) -> Row:
        """Count a row of the dataset of scans."""
        self._count_page(row["issue_id_src"], row["title_ext"] or row["newspaper_id_src"], row["year_ext"])
        self.languages.update(code.lower() for code in row["crop_language_gen"] if code)
        self.crops += len(row["crop_id_gen"])
        self.articles += len(set(row["crop_article_id_gen"]) - {None})
        self.images += row["scan_image"] is not None
        self.count_models(row)
        for kind, scans in self.vectors.items():
            widths = {len(vector) for vector in row[f"crop_{kind}_embeddings"] if vector}
            scans.update((model, width) for model in row["models_gen"][f"{kind}_embeddings"] for width in widths)
        return row

    def count_article(self, row: Row) -> Row:
        """Count a row of the dataset of articles, in which an issue's rows stand together."""
        if row["issue_id"] not in self.issues:
            self.issue_scans, self.issue_crops = set(), set()
        # An earlier release wrote a row for each page, with no `scan_ids`.
        for scan_id in {row["scan_id"], *row.get("scan_ids", ())} - self.issue_scans:
            self.issue_scans.add(scan_id)
            self._count_page(row["issue_id"], row["title"] or row["title_id"], row["year"])
        self.issue_crops |= (new := {crop["crop_id"] for crop in row["crops"]} - self.issue_crops)
        self.languages.update(filter(None, [row["language"]]))
        self.crops += len(new)
        self.articles += 1
        return row

    def count_models(self, scan: Row) -> None:
        for job, models in scan["models_gen"].items():
            self.models[job].update(models)

    def _count_page(self, issue_id: str, title: str | None, year: int | None) -> None:
        self.issues.add(issue_id)
        self.titles[title] += 1
        self.years[year] += 1

    @property
    def mixed_vectors(self) -> list[str]:
        """The kinds of embedding that come from more than one model."""
        return [kind for kind, scans in self.vectors.items() if len(scans) > 1]


def dataset_card(layout: Layout, contents: Contents, data_files: str, *, by_scan: bool) -> str:
    years = sorted(year for year in contents.years if year is not None)
    return render(
        __package__,
        "card.txt",
        layout,
        by_scan=by_scan,
        data_files=data_files,
        contents=contents,
        years=years,
        usual_cut_off=PUBLIC_DOMAIN_BEFORE,
        later=sum(contents.years[year] for year in years if year >= PUBLIC_DOMAIN_BEFORE),
        language_tags=[code for code, _ in contents.languages.most_common(_MAX_LISTED) if code != UNDETERMINED],
        most_listed=_MAX_LISTED,
        jobs=_JOBS | ({"thesaurus": "Thesaurus"} if by_scan else {}),
        columns={"Published column": PUBLISHED_COLUMNS, "Added column": ADDED_COLUMNS}
        if by_scan
        else {"Column": ARTICLE_COLUMNS},
    )

"""The steps that read people's corrections, index the text, and pick pages to check."""

from dataclasses import replace
from functools import partial
from typing import Any

from newspaper_assets.crop_types.tables import CROP_TYPES, TEXT_TYPES
from newspaper_assets.crops import tables as papers
from newspaper_assets.intake.scan_steps import from_rows
from newspaper_assets.intake.tables import SCANS
from newspaper_assets.ocr.tables import BEST_TEXT, TESSERACT_OCR
from newspaper_assets.review import tables
from newspaper_assets.review.printed_lines import READ_TABLES, joined_scans
from typecase.graph.pipelines import Stage
from typecase.graph.review import reading_corrections
from typecase.graph.steps import Item, Scope
from typecase.home.corrections import load_corrections

_FITTING = from_rows(tables.CORRECTIONS, 2, "newspaper_assets.review.corrections:corrections", *READ_TABLES)


def _with_joined_scans(scope: Scope) -> list[Item]:
    """Return each scan with its own rows, and those of the scans that its corrections join a story to."""
    items = {item.key: item for item in _FITTING.items(scope)}

    def arguments(key: str, others: list[str]) -> tuple[Any, ...]:
        return key, {each: [scope.input(table).rows(each) for table in READ_TABLES] for each in (key, *others)}

    def widened(item: Item) -> Item:
        others = [key for key in joined_scans(load_corrections(scope.home, "newspapers", item.key)) if key in items]
        made_from = [items[key].made_from for key in (item.key, *others)]
        return replace(item, made_from=made_from, arguments=partial(arguments, item.key, others))

    return [widened(item) for item in items.values()]


STAGE = Stage(
    "review",
    (
        reading_corrections(replace(_FITTING, items=_with_joined_scans, chained=False), "newspapers"),
        from_rows(tables.SEARCH_INDEX, 2, "newspaper_assets.review.rows:search_index", BEST_TEXT),
        from_rows(
            tables.DOUBTS,
            2,
            "newspaper_assets.review.doubts:doubtful_page",
            *(SCANS, papers.CROPS, TESSERACT_OCR, BEST_TEXT, TEXT_TYPES, CROP_TYPES, tables.CORRECTIONS),
        ),
    ),
)

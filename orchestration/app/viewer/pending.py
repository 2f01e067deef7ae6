"""Works out a scan's crops as the next run will make them, with the corrections that are saved now and no others."""

from dataclasses import dataclass, replace

from newspaper_assets.crop_types.tables import CROP_TYPES, IMAGE_TYPES, TEXT_TYPES
from newspaper_assets.crops import tables
from newspaper_assets.intake.records import load_scans
from newspaper_assets.ocr.mending.nearby import nearby_pages
from newspaper_assets.ocr.tables import BEST_TEXT, NEURAL_OCR, TESSERACT_OCR
from newspaper_assets.reading_order.tables import READING_ORDER
from newspaper_assets.review import corrected
from newspaper_assets.review.corrections import corrected_order, corrected_values
from newspaper_assets.review.tables import CORRECTED, CORRECTIONS
from orchestration.app.viewer import parameters
from typecase.graph.tables import Table, rows_of
from typecase.home.settings_file import load_settings
from typecase.search.library import Holding, Library, Rows


@dataclass(frozen=True)
class CorrectedCrops:
    """A scan's reading order, with each crop's text and type."""

    order: list[int]
    texts: dict[int, str]
    types: dict[int, str | None]
    text_rows: Rows
    type_rows: Rows


def corrected_crops(library: Library, scan: Holding, corrections: Rows) -> CorrectedCrops:
    """Return the scan's crops with these corrections applied.

    The tables still hold a correction that has been undone, so what it replaced is worked out again.
    """
    crops, texts, order, types = (
        library.rows(table, scan) for table in (tables.CROPS, BEST_TEXT, READING_ORDER, CROP_TYPES)
    )

    def rows(*read: Table) -> list[Rows]:
        return [library.rows(table, scan) for table in read]

    undone_texts = set(texts.filter(engine=CORRECTED)["crop"]) - corrected_values(corrections, "text").keys()
    undone_types = set(types.filter(decided_by=CORRECTED)["crop"]) - corrected_values(corrections, "type").keys()
    may_be_undone = not corrected_order(corrections) and (
        corrected_order(library.rows(CORRECTIONS, scan)) or parameters.lagging(scan, READING_ORDER)
    )
    if undone_texts or undone_types or may_be_undone:
        settings = load_settings(library.home.settings_file)
        scans = list(load_scans(library.home.registry("newspapers"), scan.shard))
        (own,) = (each for each in scans if each.scan_id == scan.item)
        if undone_texts:
            first, second = rows(TESSERACT_OCR, NEURAL_OCR)
            others = (library.rows(TESSERACT_OCR, replace(scan, item=key)) for key in nearby_pages(scans)[scan.item])
            made = corrected.text(settings, own, crops, first, second, corrections, *others)
            texts = rows_of(BEST_TEXT, scan.item, made)
        if undone_types:
            by_text, by_image = rows(TEXT_TYPES, IMAGE_TYPES)
            types = rows_of(CROP_TYPES, scan.item, corrected.types(settings, own, by_text, by_image, corrections))
        if may_be_undone and set(texts["crop"]) == set(crops["crop"]):
            order = rows_of(READING_ORDER, scan.item, corrected.order(settings, own, crops, texts, corrections))
    stored = order.sort("position")["crop"].to_list()
    texts = _overlaid(texts, "text", corrected_values(corrections, "text"), engine=CORRECTED, edits=[])
    types = _overlaid(types, "type", corrected_values(corrections, "type"), confidence=1.0, decided_by=CORRECTED)
    return CorrectedCrops(
        corrected_order(corrections) or (stored if set(stored) == set(crops["crop"]) else list(crops["crop"])),
        dict(texts["crop", "text"].rows()) | corrected_values(corrections, "text"),
        dict(types["crop", "type"].rows()) | corrected_values(corrections, "type"),
        texts,
        types,
    )


def _overlaid(rows: Rows, name: str, values: dict[int, str], **marks: object) -> Rows:
    """Return the rows with the corrected values of one column, and with `marks` in the rows that were corrected."""
    changed = [{"crop": crop, name: value, **marks} for crop, value in values.items()]
    return rows.update(Rows(changed, {key: rows.schema[key] for key in ("crop", name, *marks)}), on="crop")

"""The exports that give each scan a file of its own: text, JSON Lines, ALTO, or a picture of its crops."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, fields
from pathlib import Path, PurePath

import polars as pl

from newspaper_assets.crops import tables
from newspaper_assets.export.alto import as_alto
from newspaper_assets.export.overlay import as_overlay
from newspaper_assets.export.shares import shared_crops
from newspaper_assets.export.stored_scans import ReadPage, Row, StoredScans
from newspaper_assets.intake.records import Facts
from newspaper_assets.intake.tables import SCANS
from newspaper_assets.ocr.tables import BEST_TEXT, NEURAL_OCR, TESSERACT_OCR
from newspaper_assets.reading_order.tables import READING_ORDER
from newspaper_assets.stories.tables import ARTICLES
from typecase.errors import BadInput
from typecase.export.jsonl import jsonl_card
from typecase.graph.tables import INTEGER, TEXT, Table, records
from typecase.home.file_names import file_stem
from typecase.home.files import replacing
from typecase.wording import counted, storable

_SCAN_FIELDS = ("scan_id", "issue_id", "source", "page", "page_number", "width", "height")


@dataclass(frozen=True)
class Format:
    """A kind of file that is written for each scan."""

    suffix: str
    render: Callable[[ReadPage], bytes]
    reads: tuple[Table, ...]
    """The tables that `render` reads, in the order of the graph."""


def as_text(page: ReadPage) -> bytes:
    """Return a scan's articles as plain text. Two blank lines part articles, and one parts paragraphs."""
    return "\n\n".join(f"{article['text']}\n" for article in page.articles if article["text"]).encode()


def as_jsonl(page: ReadPage) -> bytes:
    """Return one article a line, with all that is needed to cite it and to find it on the scan."""
    crops, texts, order = map(page.by_crop, (tables.CROPS, BEST_TEXT, READING_ORDER))
    facts = {name: storable(value) if isinstance(value, str) else value for name, value in asdict(page.facts).items()}
    shared = {name: page.record[name] for name in _SCAN_FIELDS} | facts
    shared["source"] = PurePath(shared["source"]).name

    shares = shared_crops(articles := page.articles)

    def described(crop: int, article: int) -> Row:
        share, text = shares.get(crop, {}).get(article), texts[crop]["text"]
        return {
            "crop": crop,
            "position": order[crop]["position"],
            "box": share.box if share else [crops[crop][edge] for edge in ("x0", "y0", "x1", "y1")],
            "shape": crops[crop]["shape"],
            "engine": texts[crop]["engine"],
            "text": share.text_of(text) if share else text,
        }

    rows = (shared | row | {"crops": [described(crop, row["article"]) for crop in row["crops"]]} for row in articles)
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def _has_whole_dates(store: StoredScans) -> bool:
    """Tell whether every date has its day."""
    return all(len(issue.facts.date) == len("YYYY-MM-DD") for issue in store.exported() if issue.facts.date)


def card_of(store: StoredScans) -> str:
    """Return the card of the export in JSON Lines."""
    # Arrow reads a whole date as a time, which would gain an hour and minutes if it were declared as text.
    schema = {
        **{name: SCANS.schema[name] for name in _SCAN_FIELDS},
        **{each.name: INTEGER if each.name == "edition" else TEXT for each in fields(Facts)},
        "date": pl.Date() if _has_whole_dates(store) else TEXT,
        **ARTICLES.schema,
        "crops": records(crop=INTEGER, position=INTEGER, box=pl.List(INTEGER), shape=TEXT, engine=TEXT, text=TEXT),
    }
    return jsonl_card("newspapers", "Newspaper articles", schema)


_ORDERED = (READING_ORDER, ARTICLES)
FILE_FORMATS = {
    "text": Format(".txt", as_text, (ARTICLES,)),
    "jsonl": Format(".jsonl", as_jsonl, (SCANS, tables.CROPS, BEST_TEXT, *_ORDERED)),
    "alto": Format(".xml", as_alto, (SCANS, tables.CROPS, TESSERACT_OCR, NEURAL_OCR, BEST_TEXT, *_ORDERED)),
    "overlay": Format(".overlay.jpg", as_overlay, (SCANS, tables.CROPS, READING_ORDER)),
}


def write_files(out: Path, chosen: Format, store: StoredScans, pages: Iterable[ReadPage]) -> None:
    """Write a file for each page. Images that can no longer be read are an error once the rest are written."""
    stems, faults = _stems(store), []
    for page in pages:
        try:
            content = chosen.render(page)
        except BadInput as error:
            faults.append(str(error))
            continue
        with replacing(out / (stems[page.scan.scan_id] + chosen.suffix)) as scratch:
            scratch.write_bytes(content)
    if faults:
        raise BadInput(f"Left out {counted(len(faults), 'scan')} and wrote the rest to {out}. The first: {faults[0]}")


def file_names(out: Path, chosen: Format, store: StoredScans) -> dict[str, Path]:
    """Return the file of each scan that is exported, by the scan's id."""
    stems, scans = _stems(store), (scan.scan_id for issue in store.exported() for scan in issue.scans)
    return {scan: out / (stems[scan] + chosen.suffix) for scan in scans}


def withheld_files(out: Path, store: StoredScans) -> Iterator[Path]:
    """Return the files in `out`, of any format, that are named for a scan that is withheld."""
    stems = _stems(store)
    named = (out / (stems[scan] + each.suffix) for scan in sorted(store.withheld()) for each in FILE_FORMATS.values())
    return filter(Path.is_file, named)


def _stems(store: StoredScans) -> dict[str, str]:
    # Scans that are left out take their names too, so that no cut-off renames a file.
    taken: set[str] = set()
    return {scan.scan_id: file_stem(scan.scan_id, taken) for scan in store.every_scan()}

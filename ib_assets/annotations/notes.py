"""Records what was done to a volume and what was not, as counts and in plain words."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from ib_assets.annotations.tables import EDIT_COUNTS, WORDS_TO_JUDGE
from ib_assets.layout.tables import SET_ASIDE_ROLES
from typecase.graph.tables import Columns
from typecase.home.settings import Settings
from typecase.wording import counted

Rows = pl.DataFrame
Row = Mapping[str, Any]

_SENTENCES = {
    "Repaired in the source": {"encoding_repairs": "doubly encoded character", "entity_repairs": "escaped character"},
    "Pages kept apart from the body": {"front_pages": "front page", "back_pages": "back page"},
    "Pages set aside": {"duplicate_pages": "second scan"},
    "Lines set aside": {
        "running_head_lines": "running head",
        "page_number_lines": "page number",
        "signature_lines": "printer's signature",
        "catchword_lines": "catchword",
        "watermark_lines": "watermark",
        "figure_marker_lines": "figure marker",
        "line_number_lines": "line number",
        "debris_lines": "unreadable line",
    },
    "Kept apart from the paragraphs": {"footnotes": "note"},
    "Joined across the ends of lines": {
        "hyphens_removed": "broken word",
        "hyphens_kept": "hyphenated compound",
        "words_rejoined": "unmarked break",
    },
    "Taken out of lines": {
        "joined_heads_removed": "running head",
        "line_numbers_removed": "line number",
        "stray_marks_removed": "stray mark",
        "soft_hyphens_removed": "soft hyphen",
    },
    "Mended": {"misreadings_mended": "misread word", "lines_typed": "typed line"},
}
# Lost hyphens and ornamented initials make sound scans show up to this much.
_MIN_CUT_SHARE = 0.02

_MIN_MISREAD_SHARE = 0.0005  # A smaller share would be printed as 0.0%.


def notes(
    _: Settings, volumes: Rows, duplicates: Rows, endmatter: Rows, lines: Rows, blocks: Rows, qualities: Rows
) -> Columns:
    """Return a volume's row of `book_notes`."""
    volume, quality = volumes.row(0, named=True), qualities.row(0, named=True)
    repairs = {repair["kind"]: repair["count"] for repair in volume["repairs"]}
    matters, roles = Counter(endmatter["matter"]), Counter(dict(lines["role"].value_counts().rows()))
    edits = Counter(blocks["edits"].explode().drop_nulls().struct.field("kind").to_list())
    row = {
        "ocr_engine": volume["ocr_engine"],
        "encoding_repairs": repairs.get("double_encoding", 0),
        "entity_repairs": repairs.get("entities", 0),
        "duplicate_pages": duplicates.height,
        "front_pages": matters["front"],
        "back_pages": matters["back"],
        "lines": lines.height,
        **{f"{role}_lines": roles[role] for role in SET_ASIDE_ROLES},
        "footnotes": blocks.filter(kind="footnote").height,
        **{column: edits[kind] for kind, (column, _) in EDIT_COUNTS.items()},
        **{name: quality[name] for name in ("misread", "cut_line_starts", "cut_line_ends")},
        "not_repaired": list(_not_repaired(volume, quality, blocks["text"])),
    }
    row["text"] = "\n".join(_in_words(row))
    return {name: [value] for name, value in row.items()}


def _not_repaired(volume: Row, quality: Row, texts: pl.Series) -> Iterator[str]:
    """Yield a phrase for each fault that remains in the cleaned text."""
    if quality["words"] < WORDS_TO_JUDGE:
        yield "the text is too short to judge how well it was read"
    elif quality["misread"] >= _MIN_MISREAD_SHARE:
        yield f"about {quality['misread']:.1%} of the words still seem misread"
    for edge in ("starts", "ends"):
        if quality[f"cut_line_{edge}"] >= _MIN_CUT_SHARE:
            yield f"letters seem to be missing from the {edge} of lines"
    if lost := int(texts.str.count_matches("\ufffd").sum()):
        yield f"the text has {counted(lost, 'replacement character')} (U+FFFD) where the source lost a character"
    if volume["pages_inferred"]:
        yield "the source marks no pages, so page references are estimates"
    yield from (" ".join(warning.split()).rstrip(".") for warning in volume["warnings"])


def _in_words(row: Row) -> Iterator[str]:
    """Yield the row's counts and faults as sentences."""
    yield f"OCR engine: {' '.join((row['ocr_engine'] or 'not named in the source').split())}."
    for opening, nouns in _SENTENCES.items():
        if counts := [counted(row[column], noun) for column, noun in nouns.items() if row[column]]:
            yield f"{opening}: {', '.join(counts)}."
    yield (
        f"Cut off, as at the binding: about {row['cut_line_starts']:.1%} of line starts "
        f"and {row['cut_line_ends']:.1%} of line ends."
    )
    yield from (f"Not repaired: {fault}." for fault in row["not_repaired"])

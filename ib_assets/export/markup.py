"""Makes a volume's row in the format of Institutional Books Enriched Text.

Its text columns are laid out as pieces that point to their text, so that `book_export` can store them without it.
"""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import fmean
from typing import Any, Literal, NamedTuple

from ib_assets.export.tables import PUBLISHED_COLUMNS, RECORD_COLUMNS, STATS_COLUMNS
from ib_assets.export.volume import CleanVolume, Footnote, Paragraph
from typecase.text.language import UNDETERMINED

ASIDE = re.compile(
    r'<aside data-cluster="(?P<volume>[^"]*):(?P<first>\d+)(?:-\d+)?">\n(?P<paragraphs>.*?)</aside>\n', re.DOTALL
)
"""Matches a run of duplicates, as it is written."""

_PLAIN_COLUMN = "processed_middlematter_gen"
_PAGE_CLASSES = ("toc_index", "biblio")


class _Text(NamedTuple):
    """Some of the book's own text, with the page, block or paragraph that it comes from."""

    source: Literal["page", "block", "paragraph"]
    number: int
    text: str


_Parts = Iterator[str | _Text]
"""Markup, and the book's text between it."""

Piece = tuple[str, str, str | None, int | None]
"""A column, some markup, and the kind and number of the text that follows, if any does."""


def dataset_row(volume: CleanVolume) -> dict[str, Any]:
    """Return a volume's whole row of the dataset."""
    row = metadata_columns(volume)
    for column, parts in _text_columns(volume).items():
        row[column] = "".join(part if isinstance(part, str) else _written(part, column, volume) for part in parts)
    return row


def metadata_columns(volume: CleanVolume) -> dict[str, Any]:
    """Return every column of a volume's row but those that hold the text."""
    return {
        "barcode_src": volume.record["volume_id"],
        "primary_language_gen": volume.record["language"],
        **{f"{name}_gen": volume.stats[name] for name in STATS_COLUMNS},
        **{column: volume.record[name] for column, name in RECORD_COLUMNS.items()},
        "notes_gen": volume.notes,
    }


def pieces(volume: CleanVolume) -> Iterator[Piece]:
    """Yield the text columns as pieces of markup, each with a pointer to the text that follows it."""
    for column, parts in _text_columns(volume).items():
        before = ""
        for part in parts:
            if isinstance(part, str):
                before += part
            else:
                yield column, before, part.source, part.number
                before = ""
        if before:
            yield column, before, None, None


def published_id(volume_id: str, paragraph: int) -> str:
    """Return a paragraph's id in the published form, `BARCODE:N`."""
    return f"{volume_id}:{paragraph}"


def printed_score(bpb: float | None) -> str | None:
    """Return bits per byte as the dataset prints it, or None if there is no positive score."""
    return f"{bpb:.4f}" if bpb is not None and bpb > 0 else None


def _written(part: _Text, column: str, volume: CleanVolume) -> str:
    text = volume.folded(part.text)
    return text if column == _PLAIN_COLUMN else html.escape(text, quote=False)


def _text_columns(volume: CleanVolume) -> dict[str, _Parts]:
    contents = (
        ("body", _processed(volume)),
        ("front", _endmatter(volume, "front", "header")),
        ("body", _body(volume)),
        ("back", _endmatter(volume, "back", "footer")),
    )
    names = (column.name for column in PUBLISHED_COLUMNS if not column.stored)
    return {
        name: parts if matter in volume.matters else iter(())
        for name, (matter, parts) in zip(names, contents, strict=True)
    }


def _processed(volume: CleanVolume) -> _Parts:
    """Yield the plain text: kept paragraphs that are not duplicates, between the 10th and 90th percentiles of bpb."""
    least, most, separator = volume.stats["bpb_p10"], volume.stats["bpb_p90"], ""
    for each in volume.paragraphs:
        score = printed_score(each.bpb)
        if each.kept and not each.is_duplicate and score and least <= float(score) <= most:
            yield from (separator, _Text("paragraph", each.paragraph, each.text))
            separator = "\n\n"


def _endmatter(volume: CleanVolume, matter: str, root: str) -> _Parts:
    if pages := [page for page in volume.end_pages if page.matter == matter]:
        yield f"<{root}>\n"
        for page in pages:
            kind = page.kind if page.kind in _PAGE_CLASSES else "otherendmatter"
            yield _tag("div", {"class": kind, **_page_attributes(volume, page.page)})
            yield from (_Text("page", page.page, page.text), "</div>\n")
        yield f"</{root}>"


def _body(volume: CleanVolume) -> _Parts:
    notes = volume.footnotes_by_paragraph()
    if None in notes:
        yield from _section(volume, [], notes[None])
    for place, (_, members) in enumerate(groupby(volume.paragraphs, lambda each: each.section)):
        kept = [each for each in members if each.kept]
        if place:
            yield "\n"
        yield from _section(volume, kept, [note for each in kept for note in notes[each.paragraph]])


def _section(volume: CleanVolume, paragraphs: Sequence[Paragraph], notes: Sequence[Footnote]) -> _Parts:
    scores = [each.bpb for each in paragraphs if each.bpb is not None and each.bpb > 0]
    yield _tag("section", {"data-bpb": printed_score(fmean(scores)) if scores else None}) + "\n"
    for run in _runs(paragraphs):
        if run[0].is_duplicate:
            yield _tag("aside", {"data-cluster": _run_id(run)}) + "\n"
        for each in run:
            yield from (_paragraph_tag(volume, each), _Text("paragraph", each.paragraph, each.text), "</p>\n")
        if run[0].is_duplicate:
            yield "</aside>\n"
    # As a `div` at the section's end, a note breaks no run of duplicates, and is not counted as a paragraph.
    for note in notes:
        yield _tag("div", {"class": "footnote", "data-paragraph": note.follows, **_page_attributes(volume, note.page)})
        yield from (_Text("block", note.block, note.text), "</div>\n")
    yield "</section>" if paragraphs or notes else "\n</section>"


def _runs(paragraphs: Sequence[Paragraph]) -> list[list[Paragraph]]:
    """Return each paragraph as a run of its own, but join neighbouring duplicates of neighbouring representatives."""
    runs: list[list[Paragraph]] = []
    for each in paragraphs:
        if runs and _continues(runs[-1][-1], each):
            runs[-1].append(each)
        else:
            runs.append([each])
    return runs


def _continues(last: Paragraph, following: Paragraph) -> bool:
    if not (last.is_duplicate and following.is_duplicate and last.representative):
        return False
    volume_id, number = last.representative
    return following.paragraph == last.paragraph + 1 and following.representative == (volume_id, number + 1)


def _run_id(run: Sequence[Paragraph]) -> str:
    assert run[0].representative
    volume_id, first = run[0].representative
    return published_id(volume_id, first) + (f"-{first + len(run) - 1}" if len(run) > 1 else "")


def _paragraph_tag(volume: CleanVolume, each: Paragraph) -> str:
    stands_for = None if each.is_duplicate else each.representative
    return _tag(
        "p",
        {
            "data-bpb": printed_score(each.bpb),
            "data-language": "UNKNOWN" if each.language == UNDETERMINED else each.language,
            "data-representative": True if stands_for else None,
            "data-clusterid": published_id(*stands_for) if stands_for else None,
            "data-stable-clusterid": each.cluster_id,
            "data-paragraph": each.paragraph,
            "data-first-page": each.first_page,
            "data-first-line": each.first_line,
            "data-last-page": each.last_page,
            "data-last-line": each.last_line,
            "data-first-printed-page": volume.printed.get(each.first_page),
            "data-last-printed-page": volume.printed.get(each.last_page),
        },
    )


def _page_attributes(volume: CleanVolume, page: int) -> dict[str, str | int | None]:
    return {"data-page": page, "data-printed-page": volume.printed.get(page)}


def _tag(name: str, attributes: dict[str, str | int | None]) -> str:
    """Return an opening tag. None leaves an attribute out, and True writes it bare.

    Ids and page labels come from users, so they are escaped.
    """
    written = [
        f" {key}" if value is True else f' {key}="{quotable(value) if isinstance(value, str) else value}"'
        for key, value in attributes.items()
        if value is not None
    ]
    return f"<{name}{''.join(written)}>"


def quotable(value: str) -> str:
    """Return the value escaped to stand between an attribute's double quotes."""
    return html.escape(value, quote=False).replace('"', "&quot;")

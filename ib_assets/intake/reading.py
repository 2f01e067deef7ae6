"""Reads a registered volume into repaired, soft-normalised pages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest

from ib_assets.intake.entry import RECORD, Entry
from ib_assets.intake.identity import Sketches
from ib_assets.intake.institutional import RowPlace, read_row
from ib_assets.intake.page_files import TypedFile, in_mets_order
from ib_assets.intake.pagination import infer_pages
from ib_assets.intake.routes import file_at, follow, page_files_of, sidecar_files
from ib_assets.intake.scans import BY_TESSERACT, PageReader, frames_of, is_page_image, page_images, read_or_blank
from ib_assets.intake.sidecars import read_sidecars
from ib_assets.intake.text_layers import lacks_text_layer, with_layers_checked
from typecase.errors import BadInput
from typecase.formats.detect import format_of, read_document
from typecase.formats.files import MB, File, open_zip, over_limit
from typecase.formats.mets import MetsPage
from typecase.formats.records import Document, Metadata, Page
from typecase.formats.word_boxes import carried_over
from typecase.home.settings import Limits
from typecase.text.normalise import soft
from typecase.text.repair import repair_pages

_MAX_WARNINGS = 20
_DESCRIBE_AGAIN = "Give its own with --metadata. If they are the same, give a row of empty cells first"
_PLAIN_READER = PageReader()
_HATHITRUST_PAGE_DIGITS = 8
_UNSTATED = (None, None, None)


@dataclass(frozen=True, slots=True)
class Volume:
    """A volume as it was read, with the count of each kind of repair that its text needed."""

    metadata: Metadata
    pages: list[Page]
    format: str
    pages_inferred: bool
    repairs: dict[str, int]
    warnings: list[str]


def read_volume(
    entry: Entry, limits: Limits, reader: PageReader = _PLAIN_READER, sketches: Sketches | None = None
) -> Volume:
    """Read a volume's pages and metadata, or raise `BadInput` with the cause.

    `sketches` tell which text the catalogue described. Without them, every value of the catalogue is taken.
    """
    if entry.fault:
        raise BadInput(f"{entry.fault}.")
    try:
        sidecars = read_sidecars(sidecar_files(entry, limits), limits)
        reader = replace(reader, language=_given_metadata(entry).over(sidecars.metadata).language)
        if entry.kind == "row":
            place = RowPlace(entry.row, entry.offset, entry.library_id, entry.digest)
            document = _with_text(read_row(file_at(entry, entry.routes[0], limits), entry.format, place, limits))
        elif entry.kind == "pages":
            document = _with_text(_read_page_files(entry, sidecars.pages, limits, reader))
        elif entry.kind == "scans":
            document = _with_text(_read_scans(entry, sidecars.pages, limits, reader))
        else:
            document = _read_best_format(entry, limits, reader)
    except BadInput as error:
        if sketches:
            sketches.note_unreadable(entry)
        row = f", row {entry.row}" if entry.kind == "row" else ""
        raise BadInput(f"{'/'.join(entry.routes[0])}{row}: {error}.") from error

    texts, repairs = repair_pages([page.text for page in document.pages])
    pages = [_normalised(page, text) for page, text in zip(document.pages, texts, strict=True)]
    if not document.has_page_marks:
        pages = [page for stretch in pages for page in _inferred_pages(stretch)]
    warnings = document.warnings + sidecars.warnings
    if sketches and (lapsed := sketches.lapsed(entry, texts, limits)):
        warnings.insert(
            0, f"it is not the text that was described, so has lost its {', '.join(lapsed)}. {_DESCRIBE_AGAIN}"
        )
        still_valid = tuple(each for each in entry.catalogue if each[0] not in lapsed)
        entry = replace(entry, catalogue=still_valid, record=() if RECORD in lapsed else entry.record)
    if len(warnings) > _MAX_WARNINGS:
        warnings[_MAX_WARNINGS:] = [f"and {len(warnings) - _MAX_WARNINGS} more warnings"]
    metadata = _given_metadata(entry).over(sidecars.metadata).over(document.metadata)
    return Volume(metadata, pages, document.format, not document.has_page_marks, repairs, warnings)


def _given_metadata(entry: Entry) -> Metadata:
    """Return what `--language`, the catalogue and the library's record say, in that order of precedence."""
    return Metadata(language=entry.language).over(_metadata_of(entry.catalogue)).over(_metadata_of(entry.record))


def _metadata_of(fields: Iterable[tuple[str, str]]) -> Metadata:
    values = dict(fields)
    return Metadata(
        title=values.get("title"),
        author=values.get("author"),
        year=int(values["year"]) if "year" in values else None,
        language=values.get("language"),
        rights=values.get("rights"),
    )


def _normalised(page: Page, text: str) -> Page:
    """Return a page with `text`, soft-normalised, as its text."""
    if not page.boxes and not page.roles and not page.word_boxes:
        return replace(page, text=soft(text))
    # A line at a time, as normalising can empty a line or split it, and each must keep its boxes and its role.
    given = zip_longest(page.boxes, page.roles, page.word_boxes)
    lines, kept = [], []
    for source, line in zip(page.text.split("\n"), text.split("\n"), strict=True):
        box, role, edges = next(given, _UNSTATED) if source.strip() else _UNSTATED
        if clean := soft(line).replace("\n", " "):
            lines.append(clean)
            kept.append((box, role, carried_over(edges, source, clean) if edges else ()))
        elif not line.strip():
            lines.append("")
    boxes, roles, words = zip(*kept, strict=True) if kept else ((), (), ())
    return replace(
        page,
        text="\n".join(lines).strip("\n"),
        boxes=page.boxes and boxes,
        roles=page.roles and roles,
        word_boxes=page.word_boxes and words,
    )


def _inferred_pages(stretch: Page) -> list[Page]:
    """Cut a text that has no page marks into pages, each with its lines' roles."""
    roles = iter(stretch.roles)
    return [
        replace(stretch, text=text, roles=tuple(islice(roles, sum(map(bool, text.split("\n"))))))
        for text in infer_pages(stretch.text)
    ]


def _with_text(document: Document) -> Document:
    """Return the document, or raise `BadInput` if no page has any text."""
    if any(page.text.strip("\ufeff\x00 \t\r\n") for page in document.pages):
        return document
    if causes := [*document.warnings, *(page.fault for page in document.pages if page.fault)]:
        raise BadInput(f"no text could be read; {causes[0]}")
    if document.metadata.ocr_engine == BY_TESSERACT.ocr_engine and document.format in ("images", "pdf"):
        raise BadInput("OCR found no text on any page. Check that its scans are pages of print")
    raise BadInput("it is empty: no page holds any text. Fetch it again, or run OCR on its scans")


def _read_best_format(entry: Entry, limits: Limits, reader: PageReader) -> Document:
    """Read the first of a book's formats that gives text. OCR is run only where no format holds the text."""
    failures: list[tuple[str, BadInput]] = []
    scanned: list[tuple[Document, File]] = []
    for route in entry.routes:
        try:
            file = file_at(entry, route, limits)
            document = read_document(file.read(limits), format_of(file), limits)
            if lacks_text_layer(document):
                scanned.append((document, file))
                continue
            return _in_place_of(failures, file, _with_text(with_layers_checked(document, file, reader, limits)))
        except BadInput as error:
            failures.append((route[-1], error))
    for document, file in scanned:
        return _in_place_of(failures, file, _with_text(with_layers_checked(document, file, reader, limits)))
    raise failures[0][1]


def _in_place_of(failures: list[tuple[str, BadInput]], file: File, document: Document) -> Document:
    """Return the document with a warning for each better format that failed."""
    passed_over = [f"{file.name} was read in place of {name}: {error}" for name, error in failures]
    return replace(document, warnings=passed_over + document.warnings)


def _read_scans(entry: Entry, mets_pages: list[MetsPage], limits: Limits, reader: PageReader) -> Document:
    place = follow(entry, entry.routes[0], limits)
    warnings: list[str] = []
    if isinstance(place, File) and is_page_image(place):
        pages = [read_or_blank(reader, place, frame, limits, warnings) for frame in range(frames_of(place, limits))]
        return Document("images", pages, BY_TESSERACT, warnings)
    folder = open_zip(place, limits) if isinstance(place, File) else place
    if not (images := page_images(folder.files.values(), limits)):
        raise BadInput("its page images are gone. Put them back, or add it again")
    ordered, warnings = in_mets_order([[(image, "image")] for image in images], mets_pages)
    pages = [
        replace(read_or_blank(reader, files[0][0], 0, limits, warnings) if files else Page(""), label=label)
        for files, label in ordered
    ]
    return Document("images", pages, BY_TESSERACT, warnings)


def _read_page_files(entry: Entry, mets_pages: list[MetsPage], limits: Limits, reader: PageReader) -> Document:
    files = page_files_of(entry, limits)
    if not files:
        raise BadInput("its page files are gone. Put them back, or add it again")
    if (size := sum(page[0][0].size for page in files)) > limits.expanded_mb * MB:
        raise over_limit(f"its pages come to {size / MB:,.0f} MB", "expanded_mb", limits)

    ordered, warnings = in_mets_order(files, mets_pages)
    pages: list[Page] = []
    metadata, held = Metadata(), 0
    for formats, label in ordered:
        document = _read_page(formats, limits, reader, warnings)
        if not pages:
            metadata = document.metadata
        pages += [replace(page, label=label) for page in document.pages] if label else document.pages
        held += sum(len(page.text) for page in document.pages)
        if held > limits.expanded_mb * MB:  # A gzipped page does not say beforehand how large it is.
            raise over_limit("its pages expand too far", "expanded_mb", limits)
    if entry.library_id and entry.format == "text" and files[0][0][0].name[:_HATHITRUST_PAGE_DIGITS].isdigit():
        metadata = Metadata(identifiers={"hathitrust": entry.library_id.replace("+", ":").replace("=", "/")})
    return Document(files[0][0][1], pages, metadata, warnings)


def _read_page(formats: Sequence[TypedFile], limits: Limits, reader: PageReader, warnings: list[str]) -> Document:
    """Read a page from its first readable format.

    A page that cannot be read stays as a blank one, so that those after it keep their numbers.
    """
    fault = None
    for file, form in formats:
        try:
            document = with_layers_checked(read_document(file.read(limits), form, limits), file, reader, limits)
        except BadInput as error:
            warnings.append(f"{file.name} is lost: {error}")
            fault = fault or f"{file.name}: {error}"
        else:
            warnings += [f"{file.name}: {warning}" for warning in document.warnings]
            if document.pages:
                return document
    return Document("text", [Page("", fault=fault)])

"""Fetches items from the Internet Archive: each book's best OCR, with the item's metadata."""

import gzip
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from urllib.parse import quote, unquote

from ib_assets.intake.names import item_stem
from orchestration.app.fetch.downloads import Downloads, Remote, write_if_changed, write_record
from orchestration.app.fetch.retries import Refused
from orchestration.app.fetch.untrusted import Record, record, records, whole_number, without_secrets
from orchestration.app.fetch.web import Web
from orchestration.execution.progress import say, with_progress
from typecase.errors import BadInput
from typecase.formats.files import MB, over_limit

_TIMEOUT_SECONDS = 12
_SEARCH_TEXT, _PAGE_INDEX = "ocr search text", "ocr page index"
_ENDINGS = {
    "djvu xml": "_djvu.xml",
    "hocr": "_hocr.html",
    "abbyy gz": "_abbyy.gz",
    "chocr": "_chocr.html.gz",
    _SEARCH_TEXT: "_hocr_searchtext.txt",
    "text pdf": "_text.pdf",
    "additional text pdf": "_text.pdf",
    "djvutxt": "_djvu.txt",
}
"""The file ending that the intake knows for each OCR format.

The best come first: line boxes, page breaks, bare text.
"""
_IDENTIFIER = re.compile(r"(?:https?://[^/]+/(?:details|download|metadata)/)?([A-Za-z0-9@_][\w.@-]{0,99})([/?#].*)?")
_RESTRICTED = "it is restricted: its record is public, but its text is not. Ask the library that holds it"
_MAX_FILES_LISTED = 12


def fetch_items(downloads: Downloads, names: Sequence[str], base: str) -> None:
    """Download the items that these identifiers or addresses name."""
    with closing(Web(timeout=_TIMEOUT_SECONDS)) as web:
        for name in with_progress(names, "Internet Archive", len(names)):
            with downloads.item(name):
                _fetch_item(downloads, web, name, base)


def _fetch_item(downloads: Downloads, web: Web, name: str, base: str) -> None:
    if not (named := _IDENTIFIER.fullmatch(name)) or (named[2] and "://" not in name):
        raise BadInput("it is not an identifier. Give the name that follows /details/ in the item's address")
    identifier = named[1]
    reply = web.get(f"{base}/metadata/{quote(identifier)}")
    item = record(reply.json()) if reply.content.strip() else {}
    books = _books(item)
    for stem, formats in books.items():
        with downloads.item(identifier if len(books) == 1 else f"{identifier}, {stem}"):
            prefix = downloads.path("ia", identifier, stem)
            text = _fetch_best(downloads, web, f"{base}/download/{quote(identifier)}", formats, prefix)
            described = {"source": without_secrets(reply.url), "metadata": item["metadata"]}
            write_record(Path(f"{prefix}_meta.json"), described)
            downloads.sources.append(text)


def _books(item: Record) -> dict[str, dict[str, Record]]:
    """Return the item's OCR files, by stem and format. One item can hold several books, under any names."""
    if _is_true(item.get("is_dark")):
        raise BadInput("it is dark: the Archive has withdrawn it from view. Only the Archive can restore it")
    if "error" in item:
        raise BadInput(f"the Archive could not look it up ({item['error']}). Fetch it later")
    if not record(item.get("metadata")):
        raise BadInput("it is unknown: the Archive has no such item. Check its spelling and its capitals")
    files = [file for file in records(item.get("files")) if isinstance(file.get("name"), str)]
    books: dict[str, dict[str, Record]] = defaultdict(dict)
    for file in files:
        # The Archive keeps replaced files under `history/`.
        if not file["name"].startswith("history/") and ".." not in unquote(file["name"]).split("/"):
            books[item_stem(file["name"])].setdefault(str(file.get("format")).lower(), file)
    if readable := {stem: formats for stem, formats in books.items() if formats.keys() & _ENDINGS}:
        return readable
    if _is_true(record(item["metadata"]).get("access-restricted-item")):
        raise BadInput(_RESTRICTED)
    held = ", ".join(file["name"] for file in files[:_MAX_FILES_LISTED]) or "no files"
    more = f" and {len(files) - _MAX_FILES_LISTED:,} more" if len(files) > _MAX_FILES_LISTED else ""
    raise BadInput(f"it has no OCR text. It holds {held}{more}. Give the address of its scans to `typecase fetch`")


def _fetch_best(downloads: Downloads, web: Web, folder: str, formats: Mapping[str, Record], prefix: Path) -> Path:
    """Download a book in the best format that the Archive will give, and return its path."""
    refusals: list[Refused] = []
    for form, ending in _ENDINGS.items():
        if form not in formats or _is_true(formats[form].get("private")):
            continue
        target = Path(f"{prefix}{ending}")
        try:
            if form == _SEARCH_TEXT and _PAGE_INDEX in formats:
                packed = [target.with_name(f".{prefix.name}_{role}.gz") for role in ("text", "index")]
                for path, file in zip(packed, (formats[form], formats[_PAGE_INDEX]), strict=True):
                    web.download(downloads, path, _remote(folder, file))
                write_if_changed(target, _paged_text(downloads, *packed))
            else:
                target = Path(f"{target}.gz") if form == _SEARCH_TEXT else target
                web.download(downloads, target, _remote(folder, formats[form]))
        except Refused as refusal:
            refusals.append(refusal)
        else:
            say(*(without_secrets(f"{target.name} was taken instead: {refusal}.") for refusal in refusals[:1]))
            return target
    if not refusals or any(refusal.is_restricted for refusal in refusals):
        raise BadInput(_RESTRICTED)
    raise refusals[0]


def _remote(folder: str, file: Record) -> Remote:
    checksums = {name: str(file[name]) for name in ("md5", "sha1") if file.get(name)}
    return Remote(f"{folder}/{quote(file['name'])}", whole_number(file.get("size")), checksums)


def _paged_text(downloads: Downloads, text_file: Path, index_file: Path) -> bytes:
    """Return the Archive's search text, with a form feed at each page break that its index gives."""

    def unpacked(path: Path) -> bytes:
        with gzip.open(path) as file:
            if len(content := file.read(downloads.limits.file_mb * MB + 1)) > downloads.limits.file_mb * MB:
                raise over_limit("its text expands too far", "file_mb", downloads.limits)
        return content

    try:
        # The index counts characters, though its maker's notes say bytes.
        text = unpacked(text_file).decode()
        pages, reached = [], 0
        for start, end, *_ in json.loads(unpacked(index_file)):
            pages.append(text[max(start, reached) : end].replace("\f", "\n"))
            reached = max(reached, end)
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError, TypeError) as error:
        raise BadInput(f"its search text or page index is damaged ({error}). Tell the Archive") from error
    return "\f".join(pages).encode()


def _is_true(flag: object) -> bool:
    """Tell whether a flag is set. The Archive writes most flags as strings."""
    return str(flag).lower() == "true"

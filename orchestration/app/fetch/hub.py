"""Fetches Institutional Books rows from the Hugging Face Hub, in byte ranges, so that a sample costs no whole file."""

import io
import json
import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pyarrow  # type: ignore[import-untyped]
import pyarrow.parquet  # type: ignore[import-untyped]

from ib_assets.intake.institutional import BARCODE, PAGES
from orchestration.app.fetch.downloads import Downloads, Remote, read_record, write_record
from orchestration.app.fetch.retries import Refused
from orchestration.app.fetch.untrusted import record, records, safe_name, whole_number, without_secrets
from orchestration.app.fetch.web import Web
from orchestration.execution.progress import say, with_progress
from typecase.errors import BadInput, BadSetting
from typecase.formats.files import MB, over_limit

_TERMS = "Institutional Books is for noncommercial use only, and may not be redistributed, even in part"
_CLEANED_TEXT_COLUMN = "text_by_page_gen"
"""The dataset's own cleaned text, which is half of every row and is never read."""
_READ_AHEAD = 8 * MB
_DATASET = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


@dataclass(frozen=True)
class Wanted:
    """The rows that the user asked for."""

    dataset: str
    revision: str
    split: str
    limit: int | None
    barcodes: Collection[str]


class _NoAccess(Exception):
    """The Hub has refused access. That holds for every file of the dataset, so no other is tried."""


def fetch_rows(downloads: Downloads, wanted: Wanted, base: str) -> None:
    """Download each wanted row as a file of JSON Lines."""
    token = _token()
    with closing(Web(tokens={base: token} if token else {})) as web, downloads.item(wanted.dataset):
        if not _DATASET.fullmatch(wanted.dataset):
            raise BadInput("it is not a dataset's name. Write it as OWNER/NAME")
        try:
            _fetch_rows(downloads, web, wanted, base)
        except _NoAccess as no_access:
            page = f"{base}/datasets/{wanted.dataset}"
            raise BadInput(_explained(no_access.args[0], page, has_token=bool(token))) from no_access


def _fetch_rows(downloads: Downloads, web: Web, wanted: Wanted, base: str) -> None:
    with _stopping_without_access():
        files = _files(web, wanted, base)
    missing, remaining = set(wanted.barcodes), wanted.limit
    for name, remote in with_progress(files.items(), f"Files of {wanted.dataset}", len(files)):
        with downloads.item(name), _stopping_without_access():
            file = _File(downloads, web, remote, downloads.path("hf", *wanted.dataset.split("/"), name))
            barcodes = file.barcodes()
            rows = [row for row, barcode in enumerate(barcodes) if not wanted.barcodes or barcode in missing][
                :remaining
            ]
            missing -= {barcodes[row] for row in rows}
            remaining = remaining and remaining - len(rows)
            file.save_rows(rows, barcodes)
        if remaining == 0 or (wanted.barcodes and not missing):
            break
    for barcode in sorted(missing) if remaining != 0 else ():
        with downloads.item(barcode):
            raise BadInput(f"no row that was read of {wanted.dataset} has this barcode. Check its spelling")
    if downloads.written and wanted.dataset.startswith("institutional/"):
        say(f"{_TERMS}. Its terms also limit what may be published from it.")


def _files(web: Web, wanted: Wanted, base: str) -> dict[str, Remote]:
    """Return the Parquet files of the wanted split, by name."""
    revision = quote(wanted.revision, safe="")
    page: str | None = f"{base}/api/datasets/{wanted.dataset}/tree/{revision}?recursive=true"
    files, seen = {}, set()
    while page and page not in seen:
        seen.add(page)
        reply = web.get(page)
        for entry in records(reply.json()):
            name = str(entry.get("path"))
            if name.endswith(".parquet") and ".." not in name.split("/"):
                url = f"{base}/datasets/{wanted.dataset}/resolve/{revision}/{quote(name)}"
                content_id = record(entry.get("lfs")).get("oid") or entry.get("oid") or ""
                files[name] = Remote(url, whole_number(entry.get("size")), revision=str(content_id))
        page = reply.next_page

    def of_split(split: str) -> list[str]:
        return [name for name in files if re.search(rf"(?<![a-z])(?:{split})(?![a-z])", name)]

    # On the Hub, files that name no split are all of `train`.
    is_undivided = wanted.split == "train" and not of_split("train|test|validation")
    if not (names := list(files) if is_undivided else of_split(re.escape(wanted.split))):
        held = ", ".join(list(files)[:5]) or "no Parquet file"
        raise BadInput(f"it has no Parquet files of the split {wanted.split}. It holds {held}. Check --split")
    return {name: files[name] for name in sorted(names)}


@dataclass
class _File:
    """One Parquet file of the dataset, and the folder of its rows."""

    downloads: Downloads
    web: Web
    remote: Remote
    folder: Path
    _opened: Any = None

    def barcodes(self) -> list[str]:
        """Return each row's barcode. They are stored, so that a later fetch knows without asking which rows it has."""
        listing = self.folder / ".barcodes"
        if (known := read_record(listing)).get("version") != self.remote.version:
            with self._parquet() as parquet:
                found = parquet.read([BARCODE], use_threads=False)[BARCODE].to_pylist()
            known = {"version": self.remote.version, "barcodes": [str(barcode or "") for barcode in found]}
            write_record(listing, known)
        return list(known["barcodes"])

    def save_rows(self, rows: Sequence[int], barcodes: Sequence[str]) -> None:
        """Download those of these rows that the folder lacks, and list them all as sources."""
        first = {barcode: row for row, barcode in reversed(list(enumerate(barcodes))) if barcode}
        names = {row: barcodes[row] if row == first.get(barcodes[row]) else f"row {row}" for row in rows}
        targets = {row: self.folder / f"{safe_name(name)}.jsonl" for row, name in names.items()}
        lacking = {row for row, target in targets.items() if not self.downloads.holds(target, self.remote)}
        self.downloads.sources += [target for row, target in targets.items() if row not in lacking]
        for row, batch in self._rows(lacking) if lacking else ():
            with self.downloads.item(names[row]):
                if batch.nbytes > self.downloads.limits.file_mb * MB:
                    raise over_limit("the row is too long", "file_mb", self.downloads.limits)
                line = json.dumps(batch.to_pylist()[0], ensure_ascii=False, default=str) + "\n"
                self.downloads.store(targets[row], self.remote, line.encode())
                self.downloads.sources.append(targets[row])

    def _rows(self, wanted: Collection[int]) -> Iterator[tuple[int, Any]]:
        with self._parquet() as parquet:
            columns = [name for name in parquet.schema_arrow.names if name != _CLEANED_TEXT_COLUMN]
            start = 0
            for group in range(parquet.num_row_groups):
                end = start + parquet.metadata.row_group(group).num_rows
                if inside := [row for row in wanted if start <= row < end]:
                    batches = parquet.iter_batches(1, [group], columns, use_threads=False)
                    numbered = zip(range(start, max(inside) + 1), batches, strict=False)
                    yield from ((row, batch) for row, batch in numbered if row in wanted)
                start = end

    @contextmanager
    def _parquet(self) -> Iterator[Any]:
        try:
            if not self._opened:
                source = _RangeReader(self.web, self.remote, self.downloads)
                self._opened = pyarrow.parquet.ParquetFile(source, buffer_size=_READ_AHEAD, pre_buffer=False)
            if not {BARCODE, PAGES} <= set(self._opened.schema_arrow.names):
                raise BadInput(f"it lacks `{BARCODE}` or `{PAGES}`, so it is not Institutional Books. Check the name")
            yield self._opened
        except (pyarrow.ArrowException, OSError) as error:
            raise BadInput(f"the Parquet file is damaged ({error}). Fetch it later") from error


class _RangeReader(io.RawIOBase):
    """A remote file that pyarrow can seek in."""

    def __init__(self, web: Web, remote: Remote, downloads: Downloads) -> None:
        self._web, self._remote, self._size, self._limits = web, remote, remote.size or 0, downloads.limits
        self._at = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._size)[whence]
        return self._at

    def read(self, size: int = -1) -> bytes:
        length = self._size - self._at if size < 0 else min(size, self._size - self._at)
        if length > max(self._limits.file_mb * MB, _READ_AHEAD):
            raise over_limit("a part of the file is too large", "file_mb", self._limits)
        content = self._web.read_range(self._remote, self._at, length) if length > 0 else b""
        self._at += len(content)
        return content


@contextmanager
def _stopping_without_access() -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        if refusal.is_restricted or refusal.code == "RepoNotFound":
            raise _NoAccess(refusal) from refusal
        raise


def _explained(refusal: Refused, page: str, *, has_token: bool) -> str:
    """Say why the Hub refused access, and what to do about it."""
    page = without_secrets(page)
    if refusal.code == "RepoNotFound":
        return "there is no such dataset, or it is private. Check its name, and the token in HF_TOKEN"
    if not has_token:
        remedy = f"no token was found. Accept its terms at {page}, then put a read token in HF_TOKEN"
    elif refusal.status == HTTPStatus.UNAUTHORIZED:
        remedy = f"the token was not accepted. Put a valid read token in HF_TOKEN, and accept the terms at {page}"
    else:
        remedy = f"the token has no access. Accept the terms at {page}, and allow the token to read gated datasets"
    # The Hub does not tell a stranger whether a private dataset exists.
    state = "gated" if refusal.code == "GatedRepo" else "gated, private or misspelt"
    return f"it is {state}, and {remedy}. {_TERMS}"


def _token() -> str:
    """Return the user's token from where the Hub's own tools keep it, or an empty string."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    saved = Path(os.environ.get("HF_TOKEN_PATH") or Path(os.environ.get("HF_HOME") or cache / "huggingface", "token"))
    saved = saved.expanduser()
    token = (os.environ.get("HF_TOKEN") or (saved.read_text("utf-8-sig", "replace") if saved.is_file() else "")).strip()
    # The HTTP library would quote such a token in its error.
    if not re.fullmatch(r"[!-~]*", token):
        raise BadSetting(f"The token in HF_TOKEN or {saved} holds a space or a stray character. Copy it again.")
    return token

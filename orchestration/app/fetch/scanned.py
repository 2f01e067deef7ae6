"""Stores a run of page images with a METS file, from which either pipeline reads their order and description."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lxml import etree  # type: ignore[import-untyped]
from lxml.builder import ElementMaker  # type: ignore[import-untyped]

from orchestration.app.fetch.downloads import Downloads, Remote, discard, write_if_changed
from orchestration.app.fetch.retries import Refused
from orchestration.app.fetch.untrusted import without_secrets
from orchestration.app.fetch.web import Web
from orchestration.execution.progress import with_progress
from typecase.errors import BadInput

_METS, _MODS = ElementMaker(namespace="http://www.loc.gov/METS/"), ElementMaker(namespace="http://www.loc.gov/mods/v3")
_HREF = "{http://www.w3.org/1999/xlink}href"
_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")
_MAX_FAILURES_IN_A_ROW = 5


@dataclass(frozen=True)
class PageFile:
    """A page's image or OCR file, under the name that it is stored by."""

    name: str
    choices: Sequence[Remote]
    """The places to get it from, best first. The next is tried when one is refused."""


@dataclass(frozen=True)
class Page:
    files: Sequence[PageFile]
    label: str = ""


@dataclass(frozen=True)
class Description:
    """The metadata of a book or an issue, which goes into its METS file."""

    url: str
    title: str = ""
    author: str = ""
    date: str = ""
    edition: str = ""
    place: str = ""
    languages: Sequence[str] = ()
    rights: str = ""
    lccn: str = ""


def fetch_files(downloads: Downloads, web: Web, name: str, folder: Path, files: Sequence[PageFile]) -> None:
    """Download the files into the folder. One that fails costs its page, and several in a row fail the whole item."""
    failed_in_a_row, failed = 0, []
    for file in with_progress(files, folder.name[:32], len(files)):
        failed_in_a_row += 1
        with downloads.item(f"{name}, {file.name}"):
            _fetch_choice(downloads, web, folder / file.name, file.choices)
            failed_in_a_row = 0
        failed += [folder / file.name] if failed_in_a_row else []
        if failed_in_a_row == min(_MAX_FAILURES_IN_A_ROW, len(files)):
            raise BadInput("no more of its pages were tried, and it was not added. Fetch it again once they are served")
    # What an earlier listing had in such a place may be another page. It is kept out of the intake's sight.
    for path in filter(Path.exists, failed):
        path.replace(path.with_name(f".{path.name}.superseded"))


def _fetch_choice(downloads: Downloads, web: Web, target: Path, choices: Sequence[Remote]) -> None:
    if any(downloads.holds(target, remote) for remote in choices):
        return
    refusals = []
    for remote in choices:
        try:
            web.download(downloads, target, remote)
            return
        except Refused as refusal:
            refusals.append(refusal)
    raise refusals[0] if refusals else BadInput("no image is listed for this page. Tell its library")


def describe(folder: Path, description: Description, pages: Sequence[Page]) -> None:
    """Write the folder's METS file, and remove the pages that only an earlier listing had.

    The intake would otherwise put those pages last.
    """
    names = {file.name for page in pages for file in page.files}
    for path in folder.glob("[0-9]*"):
        if path.name not in names:
            discard(path)
    write_if_changed(folder / "mets.xml", _mets(description, pages))


def _mets(about: Description, pages: Sequence[Page]) -> bytes:
    def mods(tag: str, text: str, **attributes: str) -> etree._Element:
        return _MODS(tag, _NOT_XML.sub(" ", text), **attributes)

    record = _MODS.mods(
        _MODS.titleInfo(mods("title", about.title)),
        _MODS.name(mods("namePart", about.author)),
        _MODS.originInfo(mods("dateIssued", about.date), _MODS.place(mods("placeTerm", about.place))),
        *(_MODS.language(mods("languageTerm", language)) for language in about.languages),
        _MODS.part(_MODS.detail(mods("number", about.edition), type="edition")),
        mods("accessCondition", about.rights),
        mods("identifier", about.lccn, type="lccn"),
        mods("identifier", without_secrets(about.url), type="uri"),
    )
    files = (file.name for page in pages for file in page.files)
    divisions = (
        _METS.div(
            *(_METS.fptr(FILEID=f"f{file.name}") for file in page.files),
            TYPE="page",
            ORDER=str(order),
            ORDERLABEL=_NOT_XML.sub(" ", page.label),
        )
        for order, page in enumerate(pages, 1)
    )
    root = _METS.mets(
        _METS.dmdSec(_METS.mdWrap(_METS.xmlData(record), MDTYPE="MODS"), ID="whole"),
        _METS.fileSec(
            _METS.fileGrp(*(_METS.file(_METS.FLocat({_HREF: name}, LOCTYPE="URL"), ID=f"f{name}") for name in files))
        ),
        _METS.structMap(_METS.div(*divisions, DMDID="whole"), TYPE="physical"),
    )
    return bytes(etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True))

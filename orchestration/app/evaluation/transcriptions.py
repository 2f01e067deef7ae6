"""Finds and reads the user's transcriptions."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from typecase.errors import BadInput
from typecase.formats.detect import METADATA_FORMATS, TEXT_FORMATS, format_of, read_document
from typecase.formats.files import disk_file, list_folder
from typecase.home.settings import Limits
from typecase.text.repair import repair_pages
from typecase.wording import storable

# These often lie beside transcriptions, and nobody would take them for one.
_PASSED_OVER = ("image", "pdf", *METADATA_FORMATS)
# Proofread editions put notes and captions in labelled brackets, and mark page turns and breaks.
_LABELLED = re.compile(r"\[(?:Illustration|Sidenote|Footnote(?: \w{1,4})?)(?::|(?=]))([^\[\]]*)]")
_NOT_PRINTED = re.compile(r"\[Pg \w{1,8}]|^(?: +\*){5}$", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Transcription:
    """The text of one file."""

    name: str
    """Its path within the folder that was given, or else its file name."""
    path: Path
    text: str
    warnings: list[str]


def read_transcriptions(
    truth: Path, limits: Limits, own_pages: Collection[Path]
) -> tuple[list[Transcription], dict[str, str]]:
    """Return the transcriptions in a file or under a folder, and why each other file could not be read.

    `own_pages` are the pages of earlier evaluations, which are often kept beside the transcriptions.
    """
    read, faults = [], {}
    paths = [each for each in _files(truth, set()) if each.resolve() not in own_pages] if truth.is_dir() else [truth]
    for path in paths:
        name = storable(path.name if path == truth else str(path.relative_to(truth)))
        try:
            form = format_of(disk_file(path))
            if path == truth or form not in _PASSED_OVER:
                read.append(_read(name, path, form, limits))
        except BadInput as error:
            faults[name] = str(error)
    return read, faults


def _files(folder: Path, seen: set[Path]) -> Iterator[Path]:
    if folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    listing = list_folder(folder)
    yield from (folder / name for name in listing.files)
    for name in listing.folders:
        yield from _files(folder / name, seen)


def _read(name: str, path: Path, form: str, limits: Limits) -> Transcription:
    if form not in TEXT_FORMATS or form == "pdf":
        raise BadInput("it is not plain text, PAGE or ALTO. Save it as one of those, with .txt or .xml after its name")
    document = read_document(disk_file(path).read(limits), form, limits)
    # What a reader marks as no part of the work, such as Project Gutenberg's licence, was not printed.
    pages, _ = repair_pages([page.text for page in document.pages if page.endmatter != "otherendmatter"])
    text = "\n".join(line for page in pages for line in page.splitlines())
    text = _NOT_PRINTED.sub("", _LABELLED.sub(r"\1", text))
    if not any(map(str.isalnum, text)):
        raise BadInput("it holds no text. If it is the transcription of a blank page, leave it out")
    return Transcription(name, path.resolve(), text, document.warnings)

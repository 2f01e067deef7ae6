"""The header of a volume's TEI: its record, and how its text was made."""

import re
from importlib.metadata import version
from typing import Any

from lxml import etree  # type: ignore[import-untyped]

from ib_assets.export.printed_lines import TYPED
from ib_assets.export.tei_markup import add, new
from ib_assets.export.volume import CleanVolume
from typecase.export.xml import language_tag
from typecase.formats.markup import Element
from typecase.formats.tei import GUESSED

_CORRECTORS = {
    "misreading": ("Misread words mended", "Typecase"),
    TYPED: ("Lines typed", "A reader"),
    "variant": ("Better readings taken from another scan of this edition", "Typecase"),
}
"""What was done and by whom, for each kind of edit that a `corr` may name in its `resp`."""


def header(volume: CleanVolume, edit_kinds: set[str]) -> Element:
    """Return the `teiHeader` of a volume whose text has edits of these kinds."""
    record, root = volume.record, new("teiHeader")
    file = add(root, "fileDesc")
    _describe(titles := add(file, "titleStmt"), record)
    for kind, (deed, doer) in _CORRECTORS.items():
        if kind in edit_kinds:
            add(statement := add(titles, "respStmt", id=kind), "resp", deed)
            add(statement, "name", doer)
    add(file, "extent", f"{record['page_count']} scanned pages")
    # TEI wants an agency before all else here, and only the user knows which.
    add(publication := add(file, "publicationStmt"), "publisher")
    add(publication, "idno", record["volume_id"], type="volume_id")
    if record["rights"]:
        add(add(publication, "availability"), "p", record["rights"])
    _describe(source := add(add(file, "sourceDesc"), "bibl"), record)
    if year := record["year"] or record["year_guess"]:
        add(source, "date", str(year), when=f"{year:04d}", cert=None if record["year"] else GUESSED)
    for each in record["identifiers"]:
        add(source, "idno", each["value"], type=re.sub(r"[^\w.-]", "_", each["scheme"]) or None)
    add(source, "idno", record["source"], type="file")
    _describe_encoding(add(root, "encodingDesc"), volume)
    add(add(add(root, "profileDesc"), "langUsage"), "language", ident=language_tag(record["language"]))
    etree.indent(root)
    return root


def _describe(parent: Element, record: dict[str, Any]) -> None:
    for name in ("title", "author"):
        guess = None if record[name] else record[f"{name}_guess"]
        if record[name] or guess or name == "title":
            add(parent, name, record[name] or guess, cert=guess and GUESSED)


def _describe_encoding(parent: Element, volume: CleanVolume) -> None:
    add(add(add(parent, "appInfo"), "application", ident="Typecase", version=_release()), "label", "Typecase")
    lacking = [matter for matter in ("front", "body", "back") if matter not in volume.matters]
    cuts = [f"The {matter} matter is left out." for matter in lacking]
    if volume.is_abridged:
        cuts.append("Filters have left out some of the text, and with it all running heads and other forme work.")
    if cuts:
        add(add(parent, "samplingDecl"), "p", " ".join(cuts))
    practice = add(parent, "editorialDecl")
    engine = f" by {volume.record['ocr_engine']}" if volume.record["ocr_engine"] else ""
    correction = f"In each choice, sic is what was read{engine} and corr is what the page is taken to have."
    add(add(practice, "correction", method="markup"), "p", correction)
    hyphens = "A hyphen at the end of a line is kept only where it is taken to belong to the word."
    add(add(practice, "hyphenation", eol="some"), "p", hyphens)
    changes = "Specks, libraries' stamps, editors' line numbers and second scans of pages are left out."
    changes += " Ligatures, curly quotes and long s are folded." * volume.fold
    add(add(practice, "normalization", method="silent"), "p", changes)
    inferred = " The source had no page marks, so the pages were inferred too." * volume.record["pages_inferred"]
    add(add(practice, "interpretation"), "p", f"The structure was found by program.{inferred}")


def _release() -> str:
    """Return Typecase's version without any suffix, which TEI does not allow."""
    return ".".join(re.findall(r"\d+", version("typecase"))[:3])

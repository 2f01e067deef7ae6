"""Reads the metadata files that lie beside a volume's text."""

from collections.abc import Iterable
from itertools import islice

from ib_assets.intake.library_records import holdings_in
from typecase.errors import BadInput
from typecase.formats.detect import format_of
from typecase.formats.files import File
from typecase.formats.internet_archive import read_meta_json, read_meta_xml
from typecase.formats.mets import Mets, MetsPage, read_mets
from typecase.formats.records import Metadata
from typecase.home.settings import Limits


def read_sidecars(files: Iterable[File], limits: Limits) -> Mets:
    """Return all that the files say. One that cannot be read costs only a warning."""
    metadata = Metadata()
    mets_pages: list[MetsPage] = []
    warnings: list[str] = []
    for file in files:
        try:
            match format_of(file):
                case "meta_json":
                    metadata = metadata.over(read_meta_json(file.read(limits)))
                case "meta_xml":
                    metadata = metadata.over(read_meta_xml(file.read(limits)))
                case "marc" | "marcxml" as form:
                    metadata = metadata.over(_only_record(file, form, warnings))
                case "hathifile":
                    pass
                case _:
                    mets = read_mets(file.read(limits))
                    metadata = metadata.over(mets.metadata)
                    mets_pages = max(mets_pages, mets.pages, key=len)
                    warnings += [f"{file.name}: {warning}" for warning in mets.warnings]
        except BadInput as error:
            warnings.append(f"{file.name} was not used: {error}")
    return Mets(metadata, mets_pages, warnings)


def _only_record(file: File, form: str, warnings: list[str]) -> Metadata:
    """Return a file's one record. A file of several is joined by id when its volumes are added."""
    faults: list[str] = []
    works = list(islice((holding for holding in holdings_in(file, form, faults) if holding.is_of_work), 2))
    warnings += [f"{file.name}: {fault} is damaged, and was not used" for fault in faults[:1]]
    return works[0].metadata if len(works) == 1 else Metadata()

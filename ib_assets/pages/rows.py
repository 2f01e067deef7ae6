"""The functions that make a volume's rows of page hashes, rescanned pages and page numbers."""

from ib_assets.pages.page_numbers import Folio, find_folios
from ib_assets.pages.rescans import find_rescans
from typecase.graph.tables import Columns, Rows, columns_of
from typecase.home.settings import Settings
from typecase.text.simhash import hex_simhashes


def page_simhashes(_: Settings, pages: Rows) -> Columns:
    return {"page": pages["page"], "simhash": hex_simhashes(pages["text"].to_list())}


def duplicate_pages(_: Settings, pages: Rows, hashes: Rows) -> Columns:
    """Return a row for each page that is set aside as a second scan."""
    rescans = find_rescans(pages["text"].to_list(), [int(digits, 16) for digits in hashes["simhash"]])
    return columns_of(rescans, "page", "duplicate_of", "similarity")


def page_numbers(_: Settings, pages: Rows, duplicates: Rows) -> Columns:
    """Return each page's printed number, or else the source's label. A second scan takes the kept copy's number."""
    kept_copy = dict(duplicates.select("page", "duplicate_of").iter_rows())
    folios = find_folios({page: text for page, text in pages.select("page", "text").rows() if page not in kept_copy})
    for page, label in pages.select("page", "label").drop_nulls().iter_rows():
        folios.setdefault(page, Folio(label, "source"))
    folios |= {page: Folio(folios[kept].printed, "inferred") for page, kept in kept_copy.items() if kept in folios}
    numbered = sorted(folios)
    return {"page": numbered, **columns_of([folios[page] for page in numbered], "printed", "basis", "line")}

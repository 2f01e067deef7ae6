"""Tells the files of one volume's pages from files that are whole books."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import median

from ib_assets.intake.names import is_from_internet_archive, is_paperwork, item_stem
from typecase.errors import BadInput
from typecase.formats.detect import TEXT_FORMATS, extension, format_of, read_document
from typecase.formats.files import MB, File
from typecase.formats.mets import MetsPage
from typecase.home.settings import Limits
from typecase.intake.names import PageName, in_page_order, page_name

# A dense folio page has under 15,000 characters, of two bytes in Greek or Cyrillic, and a few MB of ALTO.
MAX_TEXT_PAGE_BYTES = 30_000
_MAX_MARKUP_PAGE_BYTES = 8 * MB
_MIN_PAGES_PER_PREFIX = 3

TypedFile = tuple[File, str]
"""A file and its format."""


def page_shapes(texts: Sequence[TypedFile], limits: Limits) -> set[str]:
    """Return the shapes of the names under which a folder holds single pages. A folder of books has none."""
    groups: dict[str, list[TypedFile]] = defaultdict(list)
    numbers: dict[str, set[PageName]] = defaultdict(set)
    for file, form in texts:
        if (name := page_name(file.name)) and not is_from_internet_archive(file.name):
            groups[name.shape].append((file, form))
            numbers[name.shape].add(name)
    series = {shape for shape, files in groups.items() if len(numbers[shape]) > 1 and _are_single(files, limits)}
    # Names of their own (`title_1`, `preface_2`) are pages only when their numbers make a run with the rest.
    lone = [shape for shape in groups if len(numbers[shape]) == 1]
    run = [name.number for shape in (*series, *lone) for name in numbers[shape]]
    if len(set(run)) == len(run) > 1 and max(run) - min(run) < 2 * len(run):
        single = {shape for shape in lone if _are_single(groups[shape], limits)}
        if series or len(single) == len(lone):
            series |= single
    return series


def _are_single(files: list[TypedFile], limits: Limits) -> bool:
    """Tell whether files hold one page each, judging by three of them in the best format."""
    form = min((form for _, form in files), key=TEXT_FORMATS.index)
    alike = [file for file, other in files if other == form]
    largest = MAX_TEXT_PAGE_BYTES if form in ("text", "tei") else _MAX_MARKUP_PAGE_BYTES
    if form == "epub" or (form != "pdf" and median(file.size for file in alike) > largest):
        return False
    samples = {alike[len(alike) * quarter // 4].name: alike[len(alike) * quarter // 4] for quarter in (1, 2, 3)}
    verdicts = [_is_single(file, form, largest, limits) for file in samples.values()]
    return verdicts.count(True) > verdicts.count(False)


def _is_single(file: File, form: str, largest: int, limits: Limits) -> bool | None:
    """Tell whether a file holds one page. Return None if it cannot be read."""
    try:
        if form == "pdf":
            from typecase.formats.pdf import count_pages

            return count_pages(file.read(limits)) == 1
        data = file.head(largest + 1)
        if len(data) > largest:
            return False
        pages = read_document(data, form).pages
        return len(pages) <= 1 and not (form == "text" and len(pages[0].text) > MAX_TEXT_PAGE_BYTES / 2)
    except BadInput:
        return None


def volume_prefixes(names: Iterable[PageName]) -> list[str]:
    """Return a prefix for each volume, where several number their pages from the start in one folder.

    For a folder of one volume, the only prefix is the empty string.
    """
    by_prefix: dict[str, set[int]] = defaultdict(set)
    for name in names:
        by_prefix[name.before].add(name.number)
    counts = [len(numbers) for numbers in by_prefix.values()]
    overlap = sum(counts) - len(set().union(*by_prefix.values()))
    return (
        sorted(by_prefix)
        if len(counts) > 1 and min(counts) >= _MIN_PAGES_PER_PREFIX and overlap >= 2 and "" not in by_prefix
        else [""]
    )


def choose_pages(folders: Sequence[Iterable[File]], shapes: Sequence[str], prefix: str) -> list[list[TypedFile]]:
    """Return a volume's pages in order, each as its files, best format first."""
    by_folder = [_pages_in(files, set(shapes), prefix) for files in folders]
    # Folders of different formats may name the same page differently, so the fullest and best sets the pages.
    by_folder.sort(key=lambda pages: (-len(pages), min((_rank(files[0]) for files in pages.values()), default=0)))
    pages = by_folder[0]
    for other in by_folder[1:]:
        for name in other.keys() & pages.keys():
            pages[name] = sorted(pages[name] + other[name], key=_rank)
    return [pages[name] for name in in_page_order(pages)]


def _pages_in(files: Iterable[File], shapes: set[str], prefix: str) -> dict[PageName, list[TypedFile]]:
    pages: dict[PageName, list[TypedFile]] = defaultdict(list)
    for file in files:
        name = page_name(file.name) or PageName(file.name.lower().partition(".")[0], -1, "")
        if (name.number >= 0 and name.shape in shapes) if shapes else not is_paperwork(file.name):
            form = format_of(file)
            if shapes and form == "unknown" and extension(file.name) == "xml":
                form = "damaged"  # It stands in the run of pages, so it keeps its place.
            if form in TEXT_FORMATS and prefix in ("", name.before):
                pages[name].append((file, form))
    return {name: sorted(found, key=_rank) if len(found) > 1 else found for name, found in pages.items()}


def _rank(typed: TypedFile) -> int:
    return TEXT_FORMATS.index(typed[1])


def in_mets_order(
    pages: list[list[TypedFile]], listed: list[MetsPage]
) -> tuple[list[tuple[list[TypedFile], str | None]], list[str]]:
    """Return each page's files and label, in the order of the METS file, and warnings.

    A page that is listed and has no text is a blank one.
    """
    if not listed:
        return [(page, None) for page in pages], []
    place_of = {item_stem(name).lower(): i for i, each in enumerate(listed) for name in each.files}
    places = [place_of.get(item_stem(page[0][0].name).lower()) for page in pages]
    taken = set(places) - {None}
    if 2 * len(taken) <= len(pages):
        return [(page, None) for page in pages], ["the METS file names other files, so pages are ordered by name"]

    at_place: dict[int, list[list[TypedFile]]] = defaultdict(list)
    warnings, last = [], 0
    for page, place in zip(pages, places, strict=True):
        if place is None:
            warnings.append(f"{page[0][0].name} is not in the METS file's order, and is placed by its name")
            place = last + 1 if last + 1 < len(listed) and last + 1 not in taken and at_place else last
        last = place
        at_place[last].append(page)
    wanted = (name for i, each in enumerate(listed) if i not in at_place for name in each.files)
    if missing := [name for name in wanted if extension(name) in ("txt", "xml")]:
        warnings.append(f"{len(missing)} page files that the METS file names are missing, the first {missing[0]}")
    return [(page, each.label) for i, each in enumerate(listed) for page in at_place.get(i, [[]])], warnings

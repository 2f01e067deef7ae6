"""Tells the files of one volume's pages from files that are whole books."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import median

from ib_assets.intake.names import is_from_internet_archive, is_paperwork, item_stem
from typecase.errors import BadInput
from typecase.formats.detect import TEXT_FORMATS, extension, format_of, read_document
from typecase.formats.files import MB, File
from typecase.formats.mets import Leaf
from typecase.home.settings import Limits
from typecase.intake.ordering import PageName, in_page_order, natural_key, page_name

# In bytes. A dense folio page has under 15,000 characters, of two bytes in Greek or Cyrillic, and a few MB of ALTO.
LARGEST_TEXT_PAGE = 30_000
LARGEST_MARKUP_PAGE = 8 * MB

Typed = tuple[File, str]
"""A file and its format."""


def page_shapes(texts: Sequence[Typed], limits: Limits) -> set[str]:
    """The shapes of the names under which a folder holds single pages. Empty for a folder of books."""
    groups: dict[str, list[Typed]] = defaultdict(list)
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


def _are_single(files: list[Typed], limits: Limits) -> bool:
    form = min((form for _, form in files), key=TEXT_FORMATS.index)
    alike = [file for file, other in files if other == form]
    largest = LARGEST_TEXT_PAGE if form in ("text", "tei") else LARGEST_MARKUP_PAGE
    if form == "epub" or (form != "pdf" and median(file.size for file in alike) > largest):
        return False
    samples = {alike[len(alike) * quarter // 4].name: alike[len(alike) * quarter // 4] for quarter in (1, 2, 3)}
    verdicts = [_is_single(file, form, largest, limits) for file in samples.values()]
    return verdicts.count(True) > verdicts.count(False)


def _is_single(file: File, form: str, largest: int, limits: Limits) -> bool | None:
    try:
        if form == "pdf":
            from typecase.formats.pdf import count_pages

            return count_pages(file.read(limits)) == 1
        data = file.head(largest + 1)
        if len(data) > largest:
            return False
        pages = read_document(data, form).pages
        return len(pages) <= 1 and not (form == "text" and len(pages[0].text) > LARGEST_TEXT_PAGE / 2)
    except BadInput:
        return None


def volume_prefixes(names: Iterable[PageName]) -> list[str]:
    """One prefix for each volume, where several count their pages from the start in one folder. Else just ``."""
    by_prefix: dict[str, set[int]] = defaultdict(set)
    for name in names:
        by_prefix[name.before].add(name.number)
    counts = [len(numbers) for numbers in by_prefix.values()]
    overlap = sum(counts) - len(set().union(*by_prefix.values()))
    return sorted(by_prefix) if len(counts) > 1 and min(counts) >= 3 and overlap >= 2 and "" not in by_prefix else [""]


def choose_pages(folders: Sequence[Iterable[File]], shapes: Sequence[str], prefix: str) -> list[list[Typed]]:
    """A volume's pages in order, each as its files, best format first."""
    by_folder = [_pages_in(files, set(shapes), prefix) for files in folders]
    # Folders of different formats may name the same page differently, so the fullest and best sets the pages.
    by_folder.sort(key=lambda pages: (-len(pages), min((_rank(files[0]) for files in pages.values()), default=0)))
    pages = by_folder[0]
    for other in by_folder[1:]:
        for name in other.keys() & pages.keys():
            pages[name] = sorted(pages[name] + other[name], key=_rank)
    unnumbered = sorted((name for name in pages if name.number < 0), key=lambda name: natural_key(name.before))
    return [pages[name] for name in unnumbered + in_page_order(name for name in pages if name.number >= 0)]


def _pages_in(files: Iterable[File], shapes: set[str], prefix: str) -> dict[PageName, list[Typed]]:
    pages: dict[PageName, list[Typed]] = defaultdict(list)
    for file in files:
        name = page_name(file.name) or PageName(file.name.lower().partition(".")[0], -1, "")
        if (name.number >= 0 and name.shape in shapes) if shapes else not is_paperwork(file.name):
            form = format_of(file)
            if shapes and form == "unknown" and extension(file.name) == "xml":
                form = "damaged"  # It stands in the run of pages, so it keeps its place.
            if form in TEXT_FORMATS and prefix in ("", name.before):
                pages[name].append((file, form))
    return {name: sorted(found, key=_rank) if len(found) > 1 else found for name, found in pages.items()}


def _rank(typed: Typed) -> int:
    return TEXT_FORMATS.index(typed[1])


def in_mets_order(
    pages: list[list[Typed]], leaves: list[Leaf]
) -> tuple[list[tuple[list[Typed], str | None]], list[str]]:
    """Each page's files and label, and warnings. A scanned leaf that has no text is a blank page."""
    if not leaves:
        return [(page, None) for page in pages], []
    leaf_of = {item_stem(name).lower(): i for i, leaf in enumerate(leaves) for name in leaf.files}
    places = [leaf_of.get(item_stem(page[0][0].name).lower()) for page in pages]
    taken = set(places) - {None}
    if 2 * len(taken) <= len(pages):
        return [(page, None) for page in pages], ["the METS file names other files, so pages are ordered by name"]

    on_leaf: dict[int, list[list[Typed]]] = defaultdict(list)
    warnings, leaf = [], 0
    for page, place in zip(pages, places, strict=True):
        if place is None:
            warnings.append(f"{page[0][0].name} is not in the METS file's order, and is placed by its name")
            place = leaf + 1 if leaf + 1 < len(leaves) and leaf + 1 not in taken and on_leaf else leaf
        leaf = place
        on_leaf[leaf].append(page)
    wanted = (name for i, leaf in enumerate(leaves) if i not in on_leaf for name in leaf.files)
    if missing := [name for name in wanted if extension(name) in ("txt", "xml")]:
        warnings.append(f"{len(missing)} page files that the METS file names are missing, the first {missing[0]}")
    return [(page, leaf.label) for i, leaf in enumerate(leaves) for page in on_leaf.get(i, [[]])], warnings

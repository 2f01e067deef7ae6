"""Matches the issues that METS files describe to the files that were in fact delivered."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from newspaper_assets.intake.members import Member, best_image, best_xml, page_count, scan_of
from newspaper_assets.intake.mets import Listing
from newspaper_assets.intake.names import find_date, path_facts, stem_of
from newspaper_assets.intake.records import Issue, Scan
from typecase.home.settings import Limits
from typecase.intake.locations import ARCHIVE_ENDING, Location
from typecase.intake.names import natural_key


@dataclass
class Delivery:
    """One folder's files. Those that no METS file accounts for are `left` over."""

    folder: Location
    members: Sequence[Member]
    limits: Limits
    notes: list[str]
    _taken: set[Member] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._by_route = {member.route: member for member in self.members}
        self._by_stem: dict[str, list[Member]] = defaultdict(list)
        self._by_date: dict[str | None, list[Member]] = defaultdict(list)
        for member in self.members:
            self._by_stem[member.stem].append(member)
            self._by_date[_date_of(member.stem)].append(member)

    def left(self) -> list[Member]:
        """Return the files that no issue has taken so far."""
        return [member for member in self.members if member not in self._taken]

    def issues(self, listings: Sequence[tuple[Member, Listing]]) -> Iterator[Issue]:
        """Yield the issue of each METS file, and take its files."""
        # A validated twin, `X_1.xml`, lists the same files as `X.xml`.
        distinct: dict[frozenset[str], tuple[Member, Listing]] = {}
        for mets, listing in sorted(listings, key=lambda pair: (bool(pair[1].warnings), len(pair[0].file.name))):
            distinct.setdefault(frozenset(_routes(mets, listing.routes)), (mets, listing))
        for mets, listing in distinct.values():
            if not listing.is_reel:
                self.notes += [f"{mets.location.address}: {warning}." for warning in listing.warnings]
                yield self._issue(mets, listing, alone=len(distinct) == 1)
            for route in _routes(mets, listing.routes):
                self._taken.update(self._by_stem[stem_of(posixpath.basename(route))])

    def _issue(self, mets: Member, listing: Listing, alone: bool) -> Issue:
        """Return one METS file's issue. It is `alone` if no other METS file shares its folder."""
        facts = listing.facts
        from_path = path_facts(mets.location.address)
        if facts.date and from_path.date and from_path.date.startswith(facts.date):
            facts = replace(facts, date=from_path.date)
        facts = facts.over(from_path if facts.date in (None, from_path.date) else replace(from_path, edition=None))

        pages = self._files_of_pages(mets, listing)
        self._taken.update(member for files in pages for member in files)
        images = [best_image(files) for files in pages]
        others = [m for m in self._near(mets, listing, facts.date, alone) if m.kind == "image" and m not in self._taken]
        counts = {member: page_count(member, self.limits) for member in others}
        whole = best_image(m for m in others if counts[m] == len(pages) and (len(pages) > 1 or not any(images)))
        scans = []
        for index, (page, files, image) in enumerate(zip(listing.pages, pages, images, strict=True)):
            if (xml := best_xml(files)) or image or whole:
                scans.append(scan_of(image or whole, xml, 0 if image or not whole else index, page.number))
            else:
                scans.append(_missing(mets, index, page.routes, page.number))
        uneven = None if whole or any(images) else best_image(m for m in others if counts[m] > 1)
        if len(pages) == 1 and images[0] and (count := page_count(images[0], self.limits)) > 1:
            uneven, counts[images[0]] = images[0], count
        if uneven:
            self.notes.append(
                f"{uneven.location.address} has {counts[uneven]} pages, and {mets.file.name} lists {len(pages)}. "
                "Its pages are read without their page numbers and ALTO."
            )
            scans = [scan_of(uneven, None, frame) for frame in range(counts[uneven])]
        self._taken.update(m for m in others if counts[m] == len(pages) > 1 or m in (whole, uneven))
        if alone:
            singles = [m for m in others if counts[m] == 1 and _date_of(m.stem) in (None, facts.date)]
            scans += self._unlisted(mets, listing, singles)
        name = stem_of(ARCHIVE_ENDING.sub("", self.folder.name) + ".xml") if alone else mets.stem
        source = self.folder.path if alone else mets.location.path
        return Issue(
            "", source, self.folder.address, "" if alone else mets.stem, name, tuple(scans), facts, listed=True
        )

    def _near(self, mets: Member, listing: Listing, date: str | None, alone: bool) -> Sequence[Member]:
        """Return the files that may be this issue's, where others share its folder."""
        if alone:
            return self.members
        named = (self._by_route[route] for route in sorted(_routes(mets, listing.routes)) if route in self._by_route)
        namesakes = self._by_stem[mets.stem.removesuffix("mets").rstrip("-_.")]
        return list(dict.fromkeys((*named, *namesakes, *(self._by_date[date] if date else ()))))

    def _files_of_pages(self, mets: Member, listing: Listing) -> list[list[Member]]:
        """Return the files listed for each page, and their namesakes in other formats.

        A file of many pages belongs to no one page.
        """
        routes = [_routes(mets, page.routes) for page in listing.pages]
        stems = [{stem_of(posixpath.basename(route)) for route in page} for page in routes]
        uses = Counter(name for page in (*routes, *stems) for name in set(page))
        return [
            [self._by_route[route] for route in own_routes if route in self._by_route and uses[route] == 1]
            + [member for stem in sorted(own_stems) if uses[stem] == 1 for member in self._by_stem[stem]]
            for own_routes, own_stems in zip(routes, stems, strict=True)
        ]

    def _unlisted(self, mets: Member, listing: Listing, singles: list[Member]) -> list[Scan]:
        """Return the pages that lie with the issue's own, and that its METS file leaves out."""
        routes = _routes(mets, listing.routes)
        named = {stem_of(posixpath.basename(route)) for route in routes}
        folders = {posixpath.dirname(route) for route in routes}
        left = (m for m in singles if m not in self._taken and posixpath.dirname(m.route) in folders)
        scans = []
        for stem in sorted({member.stem for member in left} - named, key=natural_key):
            files = self._by_stem[stem]
            self._taken.update(files)
            scans.append(scan_of(best_image(files), best_xml(files)))
            self.notes.append(f"{mets.location.address} does not list the page {stem}, which is put last.")
        return scans


def _routes(mets: Member, routes: Sequence[str] | frozenset[str]) -> list[str]:
    """Return a METS file's routes as they lead from the issue's folder, in lower case."""
    return [posixpath.normpath(posixpath.join(*mets.trail, route)).lower() for route in routes]


def _date_of(stem: str) -> str | None:
    dated = find_date(stem)
    return dated.date if dated else None


def _missing(mets: Member, index: int, routes: Sequence[str], number: str | None) -> Scan:
    """Return a scan that stands for a listed page whose files are missing."""
    names = [posixpath.basename(route) for route in routes]
    cause = (
        f"none of its files is there ({', '.join(names)}). Put one of them back, and add the issue again"
        if names
        else "it is listed with no file, so it was not scanned"
    )
    name = stem_of(names[0]) if names else str(index + 1)
    fault = f"{mets.location.short}, page {index + 1}: {cause}"
    return Scan("", "", mets.location.path, page_number=number, name=name, fault=fault)

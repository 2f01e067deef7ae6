"""Fetches Chronicling America: issues and their titles from the loc.gov API, and NDNP batches from any address."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from http import HTTPStatus
from urllib.parse import quote, urlencode

from newspaper_assets.intake.mets import listed_issues, read_listing
from orchestration.app.fetch.downloads import Downloads, Remote, read_record, write_record
from orchestration.app.fetch.retries import Pace, Refused
from orchestration.app.fetch.scanned import Description, Page, PageFile, describe, fetch_files
from orchestration.app.fetch.untrusted import Record, as_list, record, records, safe_name, whole_number
from orchestration.app.fetch.web import Web
from orchestration.execution.progress import say
from typecase.errors import BadInput
from typecase.formats.detect import extension
from typecase.formats.fields import joined
from typecase.wording import counted

_BLOCK_SECONDS = 300
_BULK_ADVICE = (
    "Use the Library's bulk downloads, which https://guides.loc.gov/chronicling-america/additional-features describes, "
    "and add them with `typecase newspapers`"
)
_MANIFESTS = ("batch.xml", "batch_1.xml", "BATCH.xml", "BATCH_1.xml")
_PAGE_SIZE, _MOST_RESULTS = 100, 100_000
_NAME = re.compile(
    r"(?:https?://[^/]+/(?:item|resource|lccn)/)?(?P<lccn>[a-z]{0,3}\d{8,10})"
    r"(?:/(?P<date>\d{4}-\d\d-\d\d)(?:/ed-(?P<edition>\d\d?))?)?/?(?:\?.*)?"
)
_BATCH = re.compile(r"(?P<root>https?://.+?/(?P<name>[^/]+))(?:/data(?:/batch(?:_1)?\.xml)?)?/?", re.IGNORECASE)
_ISSUE_METS = re.compile(r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)\d\d(?:_1)?\.xml")
_TITLE = re.compile(r"(?P<title>.+?)\.?(?: \[volume\])? \((?P<place>[^()]+)\)(?:,? [\d?]{4}-.*)?")
_IMAGES = {"image/jp2": "jp2", "application/pdf": "pdf"}
"""The extension of each image type to fetch, best first. The JPEGs that an issue lists are thumbnails."""


@dataclass(frozen=True)
class Span:
    """A range of ISO dates that includes both its ends."""

    first: str
    last: str

    def holds(self, date: str) -> bool:
        return self.first <= date <= self.last


def fetch_issues(downloads: Downloads, names: Sequence[str], span: Span, base: str, per_minute: int) -> None:
    """Download the issues of the named titles, days, editions or batches. `span` limits a title or a batch."""
    say(f"At most {counted(per_minute, 'request')} a minute are made, and a page takes two.")
    with closing(Web(pace=Pace(per_minute, _BLOCK_SECONDS), bulk_advice=_BULK_ADVICE)) as web:
        library = _Library(downloads, web, base)
        for name in names:
            with downloads.item(name):
                if named := _NAME.fullmatch(name):
                    library.fetch(named["lccn"], named["date"], named["edition"], span)
                elif batch := _BATCH.fullmatch(name):
                    _fetch_batch(downloads, web, batch["root"], batch["name"], span)
                else:
                    raise BadInput("it is no title, issue or batch. Write sn83045462, or sn83045462/1860-01-02/ed-1")


@dataclass
class _Library:
    """A client of the Library of Congress's API, which remembers the titles that it has looked up."""

    downloads: Downloads
    web: Web
    base: str
    _titles: dict[str, Description] = field(default_factory=dict)

    def fetch(self, lccn: str, date: str | None, edition: str | None, span: Span) -> None:
        if lccn not in self._titles:
            self._titles[lccn] = self._title(lccn)
        span = Span(date, date) if date else span
        issues = [(date, int(edition))] if date and edition else sorted(set(self._issues(lccn, span)))
        if not issues:
            raise BadInput(f"it has no issue online from {span.first} to {span.last}. Check the dates")
        say(f"{self._titles[lccn].title}: {counted(len(issues), 'issue')}.")
        for day, number in issues:
            with self.downloads.item(name := f"{lccn}/{day}/ed-{number}"):
                self._fetch_issue(name, replace(self._titles[lccn], date=day, edition=str(number)))

    def _title(self, lccn: str) -> Description:
        url = f"{self.base}/item/{lccn}/"
        item = record(record(self.web.get(f"{url}?fo=json").json()).get("item"))
        if not (title := joined(item.get("title") or item.get("newspaper_title"))):
            raise BadInput("the Library has no title with this LCCN. Check its spelling")
        write_record(self.downloads.path("loc", lccn, "title.json"), item)
        # The Library writes a title as `The Star (Reno, Nev.) 1890-1912`.
        parts = _TITLE.fullmatch(title)
        places = (joined(as_list(item.get(name))[:1]) for name in ("location_city", "location_state"))
        return Description(
            url,
            title=parts["title"] if parts else title,
            place=re.sub(r"[\[\]]", "", parts["place"]) if parts else ", ".join(filter(None, places)).title(),
            languages=[str(language) for language in as_list(item.get("language"))],
            lccn=lccn,
        )

    def _issues(self, lccn: str, span: Span) -> Iterator[tuple[str, int]]:
        """Yield the date and edition of each of the title's issues in the span."""
        query = {"fa": f"number_lccn:{lccn}", "dl": "issue", "dates": f"{span.first}/{span.last}", "c": _PAGE_SIZE}
        for page in range(1, _MOST_RESULTS // _PAGE_SIZE + 1):
            url = f"{self.base}/collections/chronicling-america/?{urlencode({**query, 'sp': page, 'fo': 'json'})}"
            listing = record(self.web.get(url).json())
            for result in records(listing.get("results")):
                found = _NAME.fullmatch(str(result.get("id")))
                if found and found["lccn"] == lccn and found["date"] and span.holds(found["date"]):
                    yield found["date"], int(found["edition"] or 1)
            if not listing.get("results") or not record(listing.get("pagination")).get("next"):
                return
        raise BadInput(f"the Library lists no more than {_MOST_RESULTS:,} results. Narrow --from and --to")

    def _fetch_issue(self, name: str, description: Description) -> None:
        url, folder = f"{self.base}/item/{name}/", self.downloads.path("loc", *name.split("/"))
        # A request takes six seconds, so a whole issue is known from its stored listing.
        pages = _pages(read_record(listing := folder / ".listing"))
        files = [file for page in pages for file in page.files]
        if not files or not all(f.choices and self.downloads.holds(folder / f.name, f.choices[0]) for f in files):
            issue = {"resources": record(self.web.get(f"{url}?fo=json").json()).get("resources")}
            if not (pages := _pages(issue)):
                raise BadInput(f"{url} lists no pages. Open it in a browser")
            fetch_files(self.downloads, self.web, name, folder, [file for page in pages for file in page.files])
            write_record(listing, issue)
        describe(folder, replace(description, url=url), pages)
        self.downloads.sources.append(folder)


def _pages(issue: Record) -> list[Page]:
    """Return the issue's pages, numbered as they are listed. The files' own names count frames of microfilm."""
    pages = []
    listed = (files for resource in records(issue.get("resources")) for files in as_list(resource.get("files")))
    for number, files in enumerate(listed, 1):
        remotes = {
            str(file.get("mimetype")): Remote(str(file["url"]), whole_number(file.get("size")) or None)
            for file in records(files)
            if file.get("url")
        }
        form = next((form for form in _IMAGES if form in remotes), None)
        image = PageFile(f"{number:04}.{_IMAGES.get(form or '', 'jp2')}", [remotes[form]] if form else [])
        alto = [PageFile(f"{number:04}.xml", [remotes["text/xml"]])] if "text/xml" in remotes else []
        pages.append(Page([image, *alto], str(number)))
    return pages


def _manifest(web: Web, root: str) -> bytes:
    """Return a batch's list of issues, under whichever of its usual names the batch has it."""
    for name in _MANIFESTS:
        try:
            return web.get(f"{root}/data/{name}").content
        except Refused as refusal:
            # A bucket that may not be listed answers 403 for a file that it lacks.
            if refusal.status not in (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
                raise
    raise BadInput(f"{root}/data was not found, or has none of {', '.join(_MANIFESTS)}. Check the address")


def _fetch_batch(downloads: Downloads, web: Web, root: str, name: str, span: Span) -> None:
    """Download a batch's issues, taking only what their METS files list: not a reel's targets, nor `_1.xml` twins."""
    routes = listed_issues(_manifest(web, root))
    dated = ((route, _ISSUE_METS.fullmatch(posixpath.basename(route))) for route in routes)
    if not (routes := [route for route, day in dated if not day or span.holds("-".join(day.groups()))]):
        raise BadInput(f"its batch.xml lists no issue from {span.first} to {span.last}. Check the address and dates")
    for route in routes:
        with downloads.item(label := f"{name}/{route}"):
            if route.startswith(("/", "..")) or "/" not in route:
                raise BadInput("it lies in no issue's folder of the batch. Tell the batch's maker")
            mets, url = downloads.path("loc", name, *route.split("/")), f"{root}/data/{quote(route)}"
            web.download(downloads, mets, Remote(url))
            files = []
            for page in read_listing(mets.read_bytes()).pages:
                # METS also names a master TIFF, which is not distributed.
                own = {extension(each): each for each in page.routes if safe_name(each) == each}
                for file in filter(None, (own.get("jp2") or own.get("pdf"), own.get("xml"))):
                    files.append(PageFile(file, [Remote(f"{posixpath.dirname(url)}/{quote(file)}")]))
            if not files:
                raise BadInput("its METS file lists no pages beside it. Tell the batch's maker")
            fetch_files(downloads, web, label, mets.parent, files)
            downloads.sources.append(mets.parent)

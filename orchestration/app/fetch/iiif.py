"""Fetches IIIF manifests and collections: the largest image of every page."""

import re
from collections import deque
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from PIL import Image

from orchestration.app.fetch.downloads import Downloads
from orchestration.app.fetch.manifests import canvases_of, description_of, kind_of, members_of
from orchestration.app.fetch.retries import Pace
from orchestration.app.fetch.scanned import describe, fetch_files
from orchestration.app.fetch.untrusted import Record, address_key, record
from orchestration.app.fetch.web import Web
from orchestration.execution.progress import say
from typecase.errors import BadInput
from typecase.formats.files import over_limit
from typecase.wording import listed

_BLOCK_SECONDS = 30


def fetch_manifests(downloads: Downloads, urls: Sequence[str], *, as_issues: bool, per_minute: int) -> None:
    """Download each manifest at these addresses, and each in the collections there, into a folder of its own."""
    waiting, seen = deque(dict.fromkeys(urls)), set(urls)
    with closing(Web(pace=Pace(per_minute, _BLOCK_SECONDS))) as web:
        while waiting:
            with downloads.item(url := waiting.popleft()):
                document = record(web.get(url).json())
                if kind_of(document) == "manifest":
                    _fetch_manifest(downloads, web, url, document, as_issues)
                    continue
                if kind_of(document) != "collection":
                    raise BadInput("it is no IIIF manifest or collection. Look for the IIIF link on the item's page")
                if not (members := members_of(document)):
                    raise BadInput("the collection is empty. Check the address")
                new = [member for member in dict.fromkeys(members) if member not in seen]
                if len(seen) + len(new) > downloads.limits.archive_members:
                    raise over_limit("the collection has too many members", "archive_members", downloads.limits)
                waiting += new
                seen.update(new)


def _fetch_manifest(downloads: Downloads, web: Web, url: str, manifest: Record, is_issue: bool) -> None:
    description, canvases = description_of(manifest, url, is_issue=is_issue), canvases_of(manifest)
    files = [file for page in canvases.pages for file in page.files]
    if not any(file.choices for file in files):
        raise BadInput("the manifest lists no page images. Check the address")
    if len(files) > downloads.limits.archive_members:
        raise over_limit("the manifest has too many pages", "archive_members", downloads.limits)
    # The address alone finds the folder again, as a library may mend a title.
    key, name = address_key(url), re.sub(r"\W+", "-", description.title.lower())[:40].strip("-")
    folder = next(downloads.path("iiif").glob(f"*-{key}"), downloads.path("iiif", f"{name or 'manifest'}-{key}"))
    fetch_files(downloads, web, url, folder, files)
    describe(folder, description, canvases.pages)
    downloads.sources.append(folder)
    shrunk = [name for name, width in canvases.widths.items() if _is_narrower(folder / name, width)]
    say(
        *listed(f"{folder.name}: left out, as they are outside the page order", canvases.unpaged),
        *listed(f"{folder.name}: two facing pages, which are read as one", canvases.spreads),
        *listed(f"{folder.name}: made of several images, of which the first was taken", canvases.layered),
        *listed(f"{folder.name}: served below full size, so OCR may be poor", shrunk),
    )


def _is_narrower(path: Path, width: int) -> bool:
    # The intake reports an image that cannot be read.
    with suppress(OSError, Image.DecompressionBombError), Image.open(path) as image:
        return image.width < width
    return False

"""Fetches files and folders from `s3://` and other fsspec addresses, under their own names."""

import glob
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import fsspec  # type: ignore[import-untyped]

from orchestration.app.fetch.downloads import Downloads, Remote, Stream
from orchestration.app.fetch.retries import Transient
from orchestration.app.fetch.untrusted import Record, address_key, whole_number, without_secrets
from orchestration.app.fetch.web import Web
from orchestration.execution.progress import with_progress
from typecase.errors import BadInput, MachineFault
from typecase.formats.files import MB, is_litter

_CHUNK = 8 * MB
_REVISIONS = ("ETag", "etag", "generation", "sha", "LastModified", "last_modified", "mtime", "modify", "created")
"""The keys under which file systems give a value that changes with a file's content, surest first."""


def fetch_addresses(downloads: Downloads, addresses: Sequence[str], options: Mapping[str, object]) -> None:
    """Download the file, folder or pattern at each address. `options` go to the file system."""
    with closing(Web()) as web:
        for address in addresses:
            with downloads.item(address):
                protocol, _, rest = without_secrets(address).partition("://")
                if protocol.lower() in ("http", "https"):
                    _fetch_link(downloads, web, address, rest)
                elif "::" in address or not rest:
                    # The caches that a chain can name would write outside the home.
                    raise BadInput("it is not one address, such as s3://bucket/folder. Chains with `::` are not read")
                else:
                    _fetch_tree(downloads, address, protocol, rest.partition("/")[0], options)


def _fetch_link(downloads: Downloads, web: Web, address: str, rest: str) -> None:
    """Download one file over HTTP. fsspec would follow every link of a web page, and would not honour `Retry-After`."""
    route, _, query = rest.partition("#")[0].partition("?")
    *folders, name = map(unquote, route.split("/"))
    if not folders or not name:
        raise BadInput("a web address must name one file. For a manifest, use `typecase fetch iiif`")
    target = downloads.path("web", *folders, *([address_key(address)] if query else []), name)
    with _name_in_use():
        web.download(downloads, target, Remote(address))
    downloads.sources.append(target)


def _fetch_tree(downloads: Downloads, address: str, protocol: str, host: str, options: Mapping[str, object]) -> None:
    """Download every file that an fsspec address names."""
    try:
        fsspec.get_filesystem_class(protocol)
    except ImportError as error:
        remedy = "Install it with `pip install 'typecase[s3]'`" if protocol in ("s3", "s3a") else error
        raise MachineFault(f"{protocol}:// needs a package that is not installed. {remedy}.") from error
    except ValueError as error:
        raise BadInput(f"fsspec knows no {protocol}://. Check its spelling") from error
    with _remote_faults():
        system, root = fsspec.url_to_fs(address, skip_instance_cache=True, **options)
        is_pattern = glob.has_magic(root) and not system.exists(root)
        found = system.glob(root, detail=True) if is_pattern else system.find(root, detail=True)
        is_folder = not is_pattern and system.isdir(root)

    def names(path: str) -> list[str]:
        # Some file systems begin their paths with the host or bucket, and others leave it out.
        parts = list(filter(None, path.split("/")))
        return parts if not host or parts[:1] == [host] else [host, *parts]

    depth = len(names(root)) - (not is_folder)
    files = {
        path: info
        for path, info in sorted(found.items())
        if info.get("type") != "directory" and not path.endswith("/")
        if ".." in names(path) or not any(map(is_litter, names(path)[depth:]))
    }
    if not files:
        raise BadInput("no file is there. Check the address")
    fetched: list[Path] = []
    for path, info in with_progress(files.items(), f"Files at {protocol}://{host}", len(files)):
        url = f"{protocol}://{'' if host else '/'}{'/'.join(names(path))}"
        with downloads.item(url), _name_in_use():
            if ".." in names(path) or (is_folder and names(path)[:depth] != names(root)):
                raise BadInput("its name leads out of its folder. Rename it")
            target = downloads.path(protocol, *names(path))
            remote = Remote(url, whole_number(info.get("size")), revision=_revision(info))
            downloads.fetch(target, remote, partial(_stream, system, path, remote.size))
            fetched.append(target)
    downloads.sources += [downloads.path(protocol, *names(root))] if is_folder and fetched else fetched


def _revision(info: Record) -> str:
    return f"{info.get('size')} {next((info[name] for name in _REVISIONS if info.get(name)), '')}"


@contextmanager
def _stream(system: Any, path: str, size: int | None, start: int, _validator: str) -> Iterator[Stream]:
    def chunks() -> Iterator[bytes]:
        with _remote_faults(), system.open(path, "rb", block_size=_CHUNK) as file:
            file.seek(start)
            yield from iter(partial(file.read, _CHUNK), b"")

    yield Stream(chunks(), start, size)


@contextmanager
def _remote_faults() -> Iterator[None]:
    """Turn a file system's errors into faults that give the remedy."""
    try:
        yield
    except FileNotFoundError as error:
        raise BadInput("it was not found. Check the address") from error
    except PermissionError as error:
        raise BadInput(f"it is restricted ({error}). Check your credentials") from error
    except Exception as error:  # Each file system raises the errors of its own client library.
        raise Transient(
            f"it could not be read ({error}). Check the network and your credentials. "
            "A public bucket needs `--option anon=true`"
        ) from error


@contextmanager
def _name_in_use() -> Iterator[None]:
    """Report a clash of a file and a folder as bad input. A bucket can hold both `a` and `a/b`, which a disk cannot."""
    try:
        yield
    except (FileExistsError, NotADirectoryError, IsADirectoryError) as error:
        raise BadInput("a file and a folder would have the same name. Rename one of them") from error

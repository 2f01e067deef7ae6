"""The real s3fs client, against a bucket on loopback."""

import os
from xml.sax.saxutils import escape

import pytest
from fsspec.registry import known_implementations

from orchestration.app.fetch import filesystems
from tests.newspaper_assets.deliveries import mets, page
from tests.orchestration.app.fetch.serving import Reply, etag, file
from typecase.network import disable_telemetry

META = b"<metadata><identifier>tides00reed</identifier><title>Tides</title></metadata>"


def error(status, code):
    return Reply(status, f"<Error><Code>{code}</Code><Message>{code}</Message></Error>".encode())


class Bucket:
    def __init__(self, site, home):
        self.site, self.home, self.objects = site, home, {}
        site.put("/shelf", self._listing)
        site.otherwise = lambda request: self.objects.get(request.path.removeprefix("/shelf/"), error(404, "NoSuchKey"))

    def _listing(self, request):
        prefix, entries = request.query.get("prefix", ""), set()
        for key, content in self.objects.items():
            folder, slash, _ = key.removeprefix(prefix).partition("/")
            if key.startswith(prefix) and slash and request.query.get("delimiter"):
                entries.add(f"<CommonPrefixes><Prefix>{escape(prefix + folder)}/</Prefix></CommonPrefixes>")
            elif key.startswith(prefix):
                facts = f"<Key>{escape(key)}</Key><Size>{len(content)}</Size><ETag>{etag(content)}</ETag>"
                entries.add(f"<Contents>{facts}</Contents>")
        body = f"<KeyCount>{len(entries)}</KeyCount>{''.join(sorted(entries))}"
        return Reply(200, f"<ListBucketResult>{body}</ListBucketResult>".encode())

    def fetch(self, path, *options, anon=True, **expected):
        own = "--option", f"endpoint_url={self.site.url}", "--option", f"anon={anon}"
        return self.home.fetch(f"s3://shelf/{path}", *own, *options, **expected)


@pytest.fixture
def bucket(site, home):
    pytest.importorskip("s3fs")
    return Bucket(site, home)


def test_a_folder_is_added_with_its_metadata_and_only_changes_are_fetched_again(bucket, home):
    books = {"books/tides_djvu.txt": b"Flood", "books/tides_meta.xml": META, "books/more/orm.txt": b"Orm"}
    bucket.objects = books | {"books/": b"", "books/.DS_Store": b"x", "bookshop.txt": b"Other"}
    bucket.fetch("books")
    assert (home.texts(), home.volumes()["tides00reed"].metadata.title) == ([["Flood"], ["Orm"]], "Tides")

    bucket.objects["books/tides_djvu.txt"] = b"Ebbed"
    said = bucket.fetch("books/")
    assert ("Downloaded 1 file" in said, "kept 2" in said, home.texts()) == (True, True, [["Ebbed"], ["Orm"]])


def test_a_pattern_or_one_file_with_keys_that_are_not_saved(bucket, home):
    bucket.objects = {"a.txt": b"Flood", "b.text": b"Ebb", "c.text": b"Neap"}
    bucket.fetch("*.txt")
    bucket.fetch("b.text", "--option", "key=invented", "--option", "secret=hush", anon=False)
    assert home.texts() == [["Ebb"], ["Flood"]]
    assert "Credential=invented/" in bucket.site.requests[-1].headers["Authorization"]
    assert not home.holds_text("hush")


def test_a_folder_of_newspapers(bucket, home):
    bucket.objects = {"in/x.xml": mets(["b.png"], ["a.png"]).encode(), "in/a.png": page(width=41), "in/b.png": page()}
    bucket.fetch("in", "--as", "newspapers")
    assert (home.issues()[0].facts.title, home.widths()) == ("The Courier", [[40, 41]])


def test_an_object_resumes_in_the_next_command(bucket, home, site, monkeypatch):
    monkeypatch.setattr(filesystems, "_CHUNK", 100)
    bucket.objects = {"tides.txt": (content := b"The tide came in. " * 50)}

    def first_part_only(request):
        return (
            file(content)
            if request.headers.get("Range", "bytes=0-").startswith("bytes=0-")
            else error(403, "AccessDenied")
        )

    site.put("/shelf/tides.txt", first_part_only)
    assert "restricted" in bucket.fetch("tides.txt", status=1)
    assert home.files() == []
    site.put("/shelf/tides.txt", content)
    site.requests.clear()
    bucket.fetch("tides.txt")
    assert home.files()[0].read_bytes() == content
    assert not any(request.headers.get("Range", "").startswith("bytes=0-") for request in site.requests)


def test_keys_that_no_disk_can_hold_cost_only_themselves(bucket, home, tmp_path):
    bucket.objects = dict.fromkeys(["in/../../../../../out.txt", "in/a.txt", "in/a.txt/b.txt", "in/c.txt"], b"Flood")
    assert "leads out of its folder" in bucket.fetch("in", status=3)
    assert "c.txt" in home.names()
    assert all(path.is_relative_to(home.path) for path in tmp_path.rglob("*") if path.is_file())


def test_absent_closed_and_keyless_are_told_apart(bucket, site):
    assert "no file is there" in bucket.fetch("nothing", status=1)
    assert "anon=true" in bucket.fetch("in", anon=False, status=1)
    site.otherwise = site.routes["/shelf"] = error(403, "AccessDenied")
    assert "restricted" in bucket.fetch("in", status=1)


def test_the_clouds_metadata_address_is_asked_only_on_request(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "false")
    disable_telemetry()
    assert os.environ.pop("AWS_EC2_METADATA_DISABLED") == "false"
    disable_telemetry()
    assert os.environ["AWS_EC2_METADATA_DISABLED"] == "true"


def test_another_file_system(home, tmp_path):
    (folder := tmp_path / "mounted").mkdir()
    (folder / "tides.txt").write_text("Flood")
    home.fetch(folder.as_uri(), "--language", "deu")
    (folder / "tides.txt").unlink()
    assert (home.texts(), home.entries()[0].language) == ([["Flood"]], "deu")


def test_addresses_that_are_not_read(home, tmp_path, monkeypatch):
    assert "knows no nosuch://" in home.fetch("nosuch://a/b", status=1)
    assert "Chains" in home.fetch(f"simplecache::{tmp_path.as_uri()}", status=1)
    absent = {"class": "not_installed.FileSystem", "err": "Install not_installed"}
    monkeypatch.setitem(known_implementations, "absent", absent)
    assert "Install not_installed" in home.fetch("absent://a/b", status=1)

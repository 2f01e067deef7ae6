"""What holds for every service, shown on plain web addresses."""

import gzip
from email.utils import formatdate

import pytest

from orchestration.app.fetch.untrusted import safe_name
from tests.orchestration.app.fetch.serving import Reply, file, in_turn, redirect

BOOK = b"The tide came in.\fThe tide went out."
PAGES = ["The tide came in.", "The tide went out."]


def ranges(site):
    return [request.headers["Range"] for request in site.requests]


def test_a_dropped_connection_resumes(home, site):
    home.fetch(site.put("/tides.txt", in_turn(file(BOOK, cut=10), BOOK)))
    assert ranges(site) == [None, "bytes=10-"]
    assert site.requests[0].headers["User-Agent"].startswith("typecase/")
    assert home.texts() == [PAGES]


def test_half_a_file_is_never_seen_and_the_next_command_finishes_it(home, site):
    url = site.put("/tides.txt", file(BOOK, cut=5))
    assert "1 item not fetched" in home.fetch(url, status=1)
    assert (home.files(), home.entries()) == ([], [])

    site.put("/tides.txt", BOOK)
    home.fetch(url)
    assert ranges(site) == [None, "bytes=5-", "bytes=10-", "bytes=15-"]
    assert home.texts() == [PAGES]
    assert not list(home.downloads.rglob("*.part"))

    before = home.stamps()
    assert "kept 1 from before" in home.fetch(url)
    assert (len(site.requests), home.stamps()) == (4, before)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (file(BOOK.upper(), cut=10), BOOK),
        (file(BOOK.upper(), cut=10), file(BOOK, heeds_if_range=False)),
        (file(BOOK.upper(), cut=10, tagged=False), file(BOOK, tagged=False)),
        (file(BOOK.upper() * 3, cut=80), file(BOOK, heeds_if_range=False)),
        (file(BOOK, cut=10), Reply(200, BOOK)),
    ],
    ids=["changed", "If-Range ignored", "no validator", "shorter now", "Range ignored"],
)
def test_halves_of_different_files_are_never_joined(home, site, first, second):
    home.fetch(site.put("/tides.txt", in_turn(first, second)))
    assert home.texts() == [PAGES]


@pytest.mark.parametrize(("status", "as_date"), [(429, False), (503, True)])
def test_retry_after_is_honoured(home, site, clock, status, as_date):
    busy = Reply(status, headers={"Retry-After": formatdate(clock.now + 90, usegmt=True) if as_date else 90})
    assert "Waiting" in home.fetch(site.put("/tides.txt", in_turn(busy, BOOK)))
    assert site.requests[1].at - site.requests[0].at == 90


@pytest.mark.parametrize("value", ["soon", "-5", "Mon, 01 Jan 99999 00:00:00 GMT"])
def test_a_senseless_retry_after_is_passed_over(home, site, value):
    home.fetch(site.put("/tides.txt", in_turn(Reply(503, headers={"Retry-After": value}), BOOK)))
    assert home.texts() == [PAGES]


def test_a_host_that_asks_for_hours_is_left_alone(home, site):
    urls = site.put("/a.txt", Reply(429, headers={"Retry-After": 7200})), site.put("/b.txt", BOOK)
    assert home.fetch(*urls, status=1).count("no requests in the next 120 minutes") >= 2
    assert len(site.requests) == 1


@pytest.mark.parametrize(
    ("answer", "cause", "requests"),
    [
        (Reply(404), "was not found", 1),
        (Reply(403), "is restricted", 1),
        (Reply(500), "busy or down", 3),
        (Reply(200), "gave nothing", 1),
        (b"<!DOCTYPE html><p>Log in", "gave a web page", 1),
        (redirect("/bad.jpg"), "redirects without end", 10),
        (b"x" * 1_100_000, "limits.file_mb", 1),
        (Reply(200, gzip.compress(b"x" * 1_100_000), {"Content-Encoding": "gzip"}), "limits.file_mb", 1),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_costs_only_itself(home, site, answer, cause, requests):
    urls = site.put("/bad.jpg", answer), site.put("/tides.txt", BOOK)
    assert cause in home.fetch(*urls, "--set", "limits.file_mb=1", status=3)
    assert (home.names(), len(site.asked("bad"))) == (["tides.txt"], requests)
    assert not list(home.downloads.rglob("*.part"))


def test_a_redirect_to_a_local_file_is_not_followed(home, site, tmp_path):
    (private := tmp_path / "private.txt").write_bytes(BOOK)
    assert "not an http or https address" in home.fetch(site.put("/a.txt", redirect(private.as_uri())), status=1)
    assert home.files() == []


@pytest.mark.parametrize("name", ["tides.txt", "tides.txt.gz"])
def test_compression_on_the_way_is_told_from_a_stored_gzip(home, site, name):
    home.fetch(site.put(f"/{name}", Reply(200, packed := gzip.compress(BOOK), {"Content-Encoding": "gzip"})))
    assert home.files()[0].read_bytes() == (packed if name.endswith(".gz") else BOOK)
    assert home.texts() == [PAGES]


def test_an_address_cannot_lead_out_of_the_home(home, site, tmp_path):
    site.otherwise = BOOK
    home.fetch(f"{site.url}/%2e%2e/%2e%2e/%2e%2e/%2e%2e/a.txt", f"{site.url}/..%2f..%2f..%2f..%2fb.txt")
    assert len(home.files()) == 2
    assert all(path.is_relative_to(home.path) for path in tmp_path.rglob("*") if path.is_file())


def test_unsafe_names_stay_apart():
    names = ["", ".", "..", "a/b", "a_b", "a\\b", "a\0b", ".a", "_a", "é" * 300, "é" * 301, "\ud800"]
    safe = set(map(safe_name, names))
    assert len(safe) == len(names)
    assert all(name[0] != "." and "/" not in name and len(name.encode()) < 200 for name in safe)


def test_a_query_that_looks_secret_still_tells_files_apart(home, site):
    url = site.put("/get.txt", lambda request: f"Book {request.query['key']}".encode())
    home.fetch(f"{url}?key=one", f"{url}?key=two")
    assert home.texts() == [["Book one"], ["Book two"]]


def test_secrets_are_sent_but_neither_shown_nor_stored(home, site):
    url = site.put("/tides.txt", in_turn(Reply(403), BOOK)).replace("//", "//ann:hush1@") + "?X-Amz-Signature=hush"
    assert "hush" not in home.fetch(url, status=1) + home.fetch(url)
    assert site.requests[1].query == {"X-Amz-Signature": "hush"}
    assert site.requests[1].headers["Authorization"].startswith("Basic ")
    assert not home.holds_text("hush")
    assert "kept 1 from before" in home.fetch(f"{url}-anew")


@pytest.mark.parametrize("option", [("--language", "no such"), ("--set", "no.such=1"), ("--until", "newspaper_scans")])
def test_a_wrong_option_is_refused_before_any_request(home, site, option):
    home.fetch(site.put("/tides.txt", BOOK), *option, status=2)
    assert not site.requests
    assert not home.path.exists()

from itertools import pairwise

import pytest

from newspaper_assets.intake.records import Facts
from tests.newspaper_assets.deliveries import alto, mets, page
from tests.orchestration.app.fetch.serving import Reply, as_json, in_turn

LCCN = "sn00000001"
ISSUES = {"1871-05-06/ed-1": (42, 41), "1871-05-06/ed-2": (43,), "1872-01-06/ed-1": (44,)}


def courier(date, edition=1):
    return Facts("The Courier", LCCN, date, edition, "deu", "Wend, Ohio")


def put_page(site, width):
    forms = {
        "image/jpeg": (f"{width}.jpg", b"a thumbnail"),
        "image/jp2": (f"{width}.jp2", page("JPEG2000", width)),
        "text/xml": (f"{width}.xml", alto().encode()),
    }
    return [
        {"mimetype": form, "url": site.put(f"/storage/{name}", content), "size": len(content)}
        for form, (name, content) in forms.items()
    ]


@pytest.fixture
def loc(home, site):
    def search(request):
        """One result to a page, whatever the dates."""
        at = int(request.query["sp"])
        found = [{"id": f"{site.url}/item/{LCCN}/{list(ISSUES)[at - 1]}/"}]
        return as_json({"results": found, "pagination": {"next": "more" if at < len(ISSUES) else None}})

    title = {"title": "The Courier (Wend, Ohio) 1860-1899", "language": ["german"]}
    site.put(f"/item/{LCCN}/", as_json({"item": title}))
    site.put("/collections/chronicling-america/", search)
    for name, widths in ISSUES.items():
        site.put(f"/item/{LCCN}/{name}/", as_json({"resources": [{"files": [put_page(site, w) for w in widths]}]}))
    return lambda *names, **expected: home.fetch("loc", *names, "--base-url", site.url, **expected)


def gaps(site):
    return [later.at - earlier.at for earlier, later in pairwise(site.requests)]


def test_a_titles_issues_are_read_with_its_metadata_at_ten_requests_a_minute(loc, home, site):
    loc(LCCN, "--to", 1871)
    assert [(issue.issue_id, issue.facts) for issue in home.issues()] == [
        (f"{LCCN}_1871050601", courier("1871-05-06")),
        (f"{LCCN}_1871050602", courier("1871-05-06", 2)),
    ]
    assert home.widths() == [[42, 41], [43]]
    assert all(scan.xml for issue in home.issues() for scan in issue.scans)
    assert (set(gaps(site)), site.asked(".jpg")) == ({6}, [])

    site.requests.clear()
    loc(LCCN)
    assert home.widths() == [[42, 41], [43], [44]]
    assert (len(site.asked("/storage/")), site.asked("1871")) == (2, [])


@pytest.mark.parametrize(("name", "widths"), [("1871-05-06", [[42, 41], [43]]), ("1871-05-06/ed-2", [[43]])])
def test_a_day_or_an_edition(loc, home, site, name, widths):
    loc(f"{LCCN}/{name}", "--per-minute", 20)
    assert (home.widths(), set(gaps(site))) == (widths, {3})


def test_a_429_is_waited_out_for_the_length_of_the_block(loc, site):
    site.put(f"/item/{LCCN}/", in_turn(Reply(429), site.routes[f"/item/{LCCN}/"]))
    loc(f"{LCCN}/1872-01-06/ed-1")
    assert gaps(site)[0] == 300


def test_a_page_of_the_wrong_size_is_left_out_until_it_is_served_whole(loc, home, site):
    whole = site.routes["/storage/42.jp2"]
    site.put("/storage/42.jp2", whole[:-9])
    assert "bytes, not the" in loc(f"{LCCN}/1871-05-06/ed-1", status=3)
    assert "0001.jp2" not in home.names()
    site.put("/storage/42.jp2", whole)
    loc(f"{LCCN}/1871-05-06/ed-1")
    assert home.widths() == [[42, 41]]


def test_wrong_names_and_rates(loc, site):
    for option in (("--per-minute", 21), ("--from", "May"), ("--from", 1900, "--to", 1800)):
        loc(LCCN, *option, status=2)
    assert not site.requests
    said = loc("courier", "sn99999999", f"{LCCN}/1900-01-01", status=1)
    assert [cause for cause in ("no title, issue or batch", "not found", "no issue online") if cause not in said] == []


def test_a_batch_gives_only_what_its_issues_list(loc, home, site, tmp_path):
    data, issue = "/batch_oh_wend_ver01/data", f"{LCCN}/00280000001/1871050601"
    routes = [f"./{issue}/1871050601.xml", f"{LCCN}/00280000001/1872010601/1872010601.xml", "../../../../../out/x.xml"]
    site.put(f"{data}/batch.xml", f"<batch>{''.join(f'<issue>{route}</issue>' for route in routes)}</batch>".encode())
    leaves = [[f"{frame}.{ending}" for ending in ("tif", "jp2", "pdf", "xml")] for frame in ("0009", "0007")]
    site.put(f"{data}/{issue}/1871050601.xml", mets(*leaves).encode())
    for frame, width in (("0009", 41), ("0007", 42)):
        site.put(f"{data}/{issue}/{frame}.jp2", page("JPEG2000", width))
        site.put(f"{data}/{issue}/{frame}.xml", alto().encode())
    assert "lies in no issue's folder" in loc(f"{site.url}/batch_oh_wend_ver01/", "--to", 1871, status=3)
    assert ([issue.facts for issue in home.issues()], home.widths()) == ([courier("1871-05-06")], [[41, 42]])
    assert len(site.requests) == 6
    assert all(path.is_relative_to(home.path) for path in tmp_path.rglob("*") if path.is_file())


@pytest.mark.parametrize("name", ["batch_1.xml", "BATCH_1.xml"])
def test_a_batchs_manifest_may_have_its_other_names(loc, home, site, name):
    data, issue = "/batch_oh_wend_ver01/data", f"{LCCN}/00280000001/1871050601"
    site.put(f"{data}/{name}", f"<batch><issue>{issue}/1871050601.xml</issue></batch>".encode())
    site.put(f"{data}/{issue}/1871050601.xml", mets(["0009.jp2"]).encode())
    site.put(f"{data}/{issue}/0009.jp2", page("JPEG2000", 41))
    loc(f"{site.url}/batch_oh_wend_ver01/")
    assert home.widths() == [[41]]


def test_a_check_for_robots_is_named_and_not_tried_again(loc, site):
    site.put(f"/item/{LCCN}/", Reply(403, b"<html>Just a moment...</html>", {"Content-Type": "text/html"}))
    said = loc(LCCN, status=1)
    assert ("check for robots" in said, "bulk downloads" in said, "restricted" in said) == (True, True, False)
    assert len(site.requests) == 1

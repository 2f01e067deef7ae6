from itertools import pairwise

import pytest
from PIL import Image, ImageDraw, ImageFont

from newspaper_assets.intake.records import Facts
from tests.newspaper_assets.deliveries import page, saved
from tests.orchestration.app.fetch.serving import Reply, as_json, in_turn

ABOUT = {"Author": "<b>Reed, Ann</b>", "Date": "1859", "Language": "English"}


def canvas(site, version, name, image, label="", **more):
    service, size = f"{site.url}/image/{name}", {2: "full", 3: "max"}[version]
    site.put(f"/image/{name}/full/{size}/0/default.jpg", image)
    if version == 2:
        resource = {"@id": f"{service}/small.jpg", "@type": "dctypes:Image", "service": {"@id": service}}
        return {"@type": "sc:Canvas", "label": label, "images": [{"resource": resource}], **more}
    body = {"id": f"{service}/small.jpg", "type": "Image", "service": [{"id": service, "type": "ImageService3"}]}
    return {"type": "Canvas", "label": {"none": [label]}, "items": [{"items": [{"body": body}]}], **more}


def manifest(version, title, canvases, about=ABOUT, **more):
    if version == 2:
        metadata = [{"label": name, "value": [{"@value": value, "@language": "en"}]} for name, value in about.items()]
        own = {"@type": "sc:Manifest", "label": title, "license": "pd", "sequences": [{"canvases": canvases}]}
    else:
        metadata = [{"label": {"en": [name]}, "value": {"none": [value]}} for name, value in about.items()]
        own = {"type": "Manifest", "label": {"cy": ["Llanw"], "en": [title]}, "rights": "pd", "items": canvases}
    return as_json({**own, "metadata": metadata, **more})


def put_issue(site, version, day, *widths):
    canvases = [canvas(site, version, f"{day}-{width}", page("JPEG", width), f"p. {width}") for width in widths]
    about = {"Date": "1860-1899", "Language": "German", "Place": "Wend"}
    return site.put(f"/{day}/manifest", manifest(version, f"The Courier, 1871-05-{day}", canvases, about))


def printed(text):
    image = Image.new("L", (500, 260), 255)
    ImageDraw.Draw(image).text((40, 40), f"{text}\nover the sands\nand the stones", 0, ImageFont.load_default(40))
    return saved(image, "JPEG")


@pytest.mark.parametrize("version", [2, 3])
def test_a_manifest_is_read_as_a_book(home, site, version):
    outside = {2: {"viewingHint": "non-paged"}, 3: {"behavior": ["non-paged"]}}[version]
    canvases = [
        canvas(site, version, "spine", printed("Spine"), "Spine", **outside),
        canvas(site, version, "z", printed("The water came in"), "p. iv"),
        canvas(site, version, "a", printed("The water went out"), "Plate"),
    ]
    url = site.put("/manifest", manifest(version, "Tides & <Times>", canvases, viewingDirection="right-to-left"))
    assert "outside the page order: Spine" in home.fetch("iiif", url)
    (volume,) = home.volumes().values()
    about = volume.metadata
    assert (about.title, about.author, about.year, about.language) == ("Tides & <Times>", "Reed, Ann", 1859, "eng")
    assert (about.rights, about.identifiers, volume.warnings) == ("pd", {"uri": url}, [])
    assert [(each.text.partition("\n")[0], each.label) for each in volume.pages] == [
        ("The water came in", "iv"),
        ("The water went out", None),
    ]
    assert len(site.requests) == 3


@pytest.mark.parametrize("version", [2, 3])
def test_a_collection_is_read_as_issues(home, site, version):
    urls = [put_issue(site, version, "06", 42, 41), put_issue(site, version, "13", 43), f"{site.url}/run"]
    if version == 2:
        collection = {"@type": "sc:Collection", "manifests": [{"@id": url} for url in urls]}
    else:
        collection = {"type": "Collection", "items": [{"id": url} for url in urls]}
    home.fetch("iiif", site.put("/run", as_json(collection)), "--as", "newspapers")
    assert [issue.facts for issue in home.issues()] == [
        Facts("The Courier", None, f"1871-05-{day}", None, "deu", "Wend") for day in ("06", "13")
    ]
    assert home.widths() == [[42, 41], [43]]
    assert [scan.page_number for scan in home.issues()[0].scans] == ["42", "41"]


def test_a_missing_page_keeps_its_place_and_is_fetched_alone_later(home, site):
    arguments = "iiif", put_issue(site, 3, "06", 41, 42, 43), "--as", "newspapers"
    image = site.routes.pop(path := "/image/06-42/full/max/0/default.jpg")
    assert "0002.jpg" in home.fetch(*arguments, status=3)
    assert home.widths() == [[41, None, 43]]

    site.put(path, image)
    site.requests.clear()
    home.fetch(*arguments)
    assert ([request.path for request in site.asked("/image/")], home.widths()) == ([path], [[41, 42, 43]])
    before = home.stamps()
    home.fetch(*arguments)
    assert home.stamps() == before


def test_a_mended_manifest_replaces_the_issues_pages(home, site):
    home.fetch("iiif", put_issue(site, 2, "06", 41, 42, 43), "--as", "newspapers")
    home.fetch("iiif", put_issue(site, 2, "06", 43, 41), "--as", "newspapers")
    assert home.widths() == [[43, 41]]


def test_pages_stay_when_their_replacements_cannot_be_had(home, site):
    home.fetch("iiif", put_issue(site, 2, "06", 41, 42), "--as", "newspapers")
    url = put_issue(site, 2, "06", 51, 52)
    for path in [path for path in site.routes if "/06-5" in path]:
        del site.routes[path]
    home.fetch("iiif", url, "--as", "newspapers", status=1)
    assert home.widths() == [[41, 42]]


def test_a_smaller_image_is_taken_where_the_largest_is_refused_and_that_is_said(home, site):
    refused = canvas(site, 2, "a", Reply(403))
    refused["images"][0]["resource"]["width"] = 4000
    site.put("/image/a/small.jpg", page("JPEG", 44))
    url = site.put("/manifest", manifest(2, "Tides", [refused]))
    assert "served below full size" in home.fetch("iiif", url, "--as", "newspapers")
    assert home.widths() == [[44]]


def test_a_closed_book_is_given_up_and_not_added(home, site):
    canvases = [canvas(site, 3, n, Reply(401)) for n in range(30)]
    assert "restricted" in home.fetch("iiif", site.put("/manifest", manifest(3, "Tides", canvases)), status=1)
    assert (len(site.asked("/max/")), home.entries()) == (5, [])


def test_manifests_named_by_a_query_stay_apart_and_inside_the_home(home, site, tmp_path):
    books = {key: manifest(3, "../../../../Tides", [canvas(site, 3, key, page("JPEG"))]) for key in "ab"}
    url = site.put("/manifest", lambda request: books[request.query["key"]])
    home.fetch("iiif", f"{url}?key=a", f"{url}?key=b")
    assert [entry.kind for entry in home.entries()] == ["scans", "scans"]
    assert all(path.is_relative_to(home.path) for path in tmp_path.rglob("*") if path.is_file())


def test_what_is_no_manifest_is_named(home, site, tmp_path):
    (private := tmp_path / "private.jpg").write_bytes(page("JPEG"))
    local = {"images": [{"resource": {"@id": private.as_uri()}}]}
    causes = {
        "did not answer with JSON": b"<html>A viewer",
        "no IIIF manifest or collection": as_json([1]),
        "lists no page images": as_json({"type": "Manifest", "items": [7, {"items": "x"}], "label": 3, "metadata": 1}),
        "collection is empty": as_json({"type": "Collection"}),
        "not an http or https address": manifest(2, "Tides", [local]),
    }
    said = home.fetch("iiif", *(site.put(f"/{n}", reply) for n, reply in enumerate(causes.values())), status=1)
    assert ([cause for cause in causes if cause not in said], home.files()) == ([], [])


@pytest.mark.parametrize(
    ("answers", "waits"),
    [
        ([], [1]),
        ([Reply(429), Reply(429)], [30, 60, 1]),
        ([Reply(429, headers={"RateLimit": '"api";r=0;t=55'})], [55, 1]),
    ],
)
def test_requests_are_paced_and_wait_longer_after_each_refusal(home, site, answers, waits):
    url = put_issue(site, 3, "06", 41)
    site.put("/06/manifest", in_turn(*answers, site.routes["/06/manifest"]))
    home.fetch("iiif", url)
    assert [later.at - earlier.at for earlier, later in pairwise(site.requests)] == waits

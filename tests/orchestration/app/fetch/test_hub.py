import hashlib
import io
import os
from pathlib import Path
from random import Random

import pyarrow
import pyarrow.parquet
import pytest

from tests.orchestration.app.fetch.serving import Reply, as_json, file, in_turn, redirect

DATASET, TOKEN = "institutional/invented-books", "hf_invented"
TREE = f"/api/datasets/{DATASET}/tree/main"


def row(barcode, filler=""):
    return {
        "barcode_src": barcode,
        "title_src": f"Tides {barcode}",
        "author_src": "Reed, Ann",
        "date1_src": "1859",
        "language_gen": "eng",
        "identifiers_src": {"ocolc": ["77"]},
        "text_by_page_src": [f"Flood {barcode}", f"Ebb{filler}"],
        "text_by_page_gen": ["cleaned elsewhere"],
    }


def parquet(rows):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), stream := io.BytesIO(), row_group_size=2)
    return stream.getvalue()


class Hub:
    """As on the Hub, the listing is open and paged, and files lie behind the gate on another host."""

    def __init__(self, site, store, home):
        self.site, self.store, self.home, self.listed = site, store, home, {}
        site.put(TREE, self._listing)

    def put(self, name, content):
        oid = hashlib.sha256(content).hexdigest()
        self.listed[name] = {"type": "file", "path": name, "size": len(content), "lfs": {"oid": oid}}
        self.store.put(f"/{name}", content)
        self.site.put(f"/datasets/{DATASET}/resolve/main/{name}", lambda request: self._gate(request, name))

    def _gate(self, request, name):
        given = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if given == TOKEN:
            return redirect(f"{self.store.url}/{name}")
        return Reply(403 if given == "hf_outsider" else 401, headers={"X-Error-Code": "GatedRepo"})

    def _listing(self, request):
        at = int(request.query.get("cursor", 0))
        following = {"Link": f'<{self.site.url}{TREE}?cursor={at + 1}>; rel="next"'}
        return as_json(list(self.listed.values())[at : at + 1], **following if at + 1 < len(self.listed) else {})

    def fetch(self, *options, **expected):
        return self.home.fetch("hf", DATASET, *options, "--base-url", self.site.url, **expected)


@pytest.fixture
def hub(site, other_site, home, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    hub = Hub(site, other_site, home)
    hub.put("README.md", b"A card")
    hub.put("data/train-0.parquet", parquet([row("b1"), row("b2"), row("b3")]))
    hub.put("data/train-1.parquet", parquet([row("b4"), row("b5")]))
    hub.put("data/test-0.parquet", parquet([row("t1")]))
    return hub


def test_rows_become_volumes_and_the_token_stays_with_the_hub(hub, home):
    said = hub.fetch()
    assert sorted(home.volumes()) == ["b1", "b2", "b3", "b4", "b5"]
    volume = home.volumes()["b3"]
    about = volume.metadata
    assert (about.title, about.author, about.year, about.language) == ("Tides b3", "Reed, Ann", 1859, "eng")
    assert ([page.text for page in volume.pages], about.identifiers["oclc"]) == (["Flood b3", "Ebb"], "77")
    assert "noncommercial" in said
    assert {request.headers["Authorization"] for request in hub.store.requests} == {None}
    assert TOKEN not in said
    assert not home.holds_text(TOKEN)


def test_a_larger_limit_goes_on_from_the_smaller(hub, home):
    hub.fetch("--limit", 3)
    assert (sorted(home.volumes()), hub.store.asked("train-1")) == (["b1", "b2", "b3"], [])
    before, asked = home.stamps(), len(hub.store.requests)
    hub.fetch("--limit", 4)
    assert sorted(home.volumes()) == ["b1", "b2", "b3", "b4"]
    assert (len(hub.store.asked("train-0")), home.stamps().items() > before.items()) == (asked, True)


def test_one_volume_costs_a_small_part_of_its_file(hub, home):
    content = parquet([row(f"c{n}", Random(n).randbytes(20_000).hex()) for n in range(40)])
    hub.put("data/train-0.parquet", content)
    hub.fetch("--barcode", "c21")
    spans = [request.headers["Range"].removeprefix("bytes=").split("-") for request in hub.store.requests]
    assert sum(int(last) - int(first) for first, last in spans) < len(content) / 4
    assert [pages[0] for pages in home.texts()] == ["Flood c21"]


def test_barcodes_and_splits(hub, home):
    assert "b9: no row" in hub.fetch("--barcode", "b5", "--barcode", "b9", status=3)
    hub.fetch("--split", "test")
    assert sorted(home.volumes()) == ["b5", "t1"]
    assert "Check --split" in hub.fetch("--split", "dev", status=1)


@pytest.mark.parametrize(
    ("token", "cause"),
    [
        ("", "no token was found"),
        ("hf_lapsed", "the token was not accepted"),
        ("hf_outsider", "the token has no access"),
    ],
)
def test_the_gate_is_explained_once(hub, home, monkeypatch, token, cause):
    monkeypatch.setenv("HF_TOKEN", token)
    said = hub.fetch(status=1)
    assert f"it is gated, and {cause}" in said
    assert f"{hub.site.url}/datasets/{DATASET}," in said or f"{hub.site.url}/datasets/{DATASET}." in said
    assert "noncommercial" in said
    assert (len(hub.site.asked("/resolve/")), home.files()) == (1, [])


@pytest.mark.parametrize(
    ("reply", "cause"),
    [(Reply(404, headers={"X-Error-Code": "RepoNotFound"}), "no such dataset"), (Reply(401), "private or misspelt")],
)
def test_an_unknown_dataset_is_not_just_called_gated(hub, reply, cause):
    hub.site.put(TREE, reply)
    assert cause in hub.fetch(status=1)


def test_a_saved_token_is_used_and_a_garbled_one_is_not_shown(hub, home, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_two words")
    assert "hf_two" not in hub.fetch(status=2)
    monkeypatch.delenv("HF_TOKEN")
    (saved := Path(os.environ["HF_HOME"])).mkdir(parents=True)
    (saved / "token").write_text(f"{TOKEN}\n")
    hub.fetch("--limit", 1)
    assert list(home.volumes()) == ["b1"]


def test_a_range_that_is_refused_or_cut_is_asked_for_again(hub, home):
    content = hub.store.routes["/data/train-0.parquet"]
    hub.store.put(
        "/data/train-0.parquet", in_turn(Reply(429, headers={"Retry-After": 30}), file(content, cut=9), content)
    )
    hub.fetch("--limit", 1)
    assert hub.store.requests[1].at - hub.store.requests[0].at == 30
    assert home.texts() == [["Flood b1", "Ebb"]]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("damaged", "is damaged"), ("foreign", "not Institutional Books"), ("changed", "has changed"), ("down", "down")],
)
def test_a_bad_file_costs_only_its_rows(hub, home, fault, cause):
    name = "data/train-0.parquet"
    content = hub.store.routes[f"/{name}"]
    if fault in ("damaged", "foreign"):
        hub.put(name, content[:-20] if fault == "damaged" else parquet([{"text": "a"}]))
    else:
        hub.store.put(f"/{name}", content * 2 if fault == "changed" else in_turn(content, Reply(503)))
    assert cause in hub.fetch(status=3)
    assert sorted(home.volumes()) == ["b4", "b5"]


def test_odd_barcodes_lose_no_row_and_stay_in_the_home(hub, home, tmp_path):
    barcodes = ["../../../../../../out", "twin", "twin", None]
    hub.put("data/train-0.parquet", parquet([row(barcode, str(n)) for n, barcode in enumerate(barcodes)]))
    hub.fetch("--limit", 4)
    assert sorted(pages[1] for pages in home.texts()) == ["Ebb0", "Ebb1", "Ebb2", "Ebb3"]
    assert all(path.is_relative_to(home.path) for path in tmp_path.rglob("*") if path.is_file())

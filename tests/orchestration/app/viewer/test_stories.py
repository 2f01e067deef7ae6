"""Splitting, joining and heading the demo's stories, without a browser."""

import json

import lxml.html

import typecase as package
from newspaper_assets.stories.tables import STORIES, STORY_PARTS
from orchestration.app.viewer.pending_stories import issue_stories
from tests.orchestration.app.viewer.test_pages import shown, words
from tests.orchestration.running import computed_by, sql
from typecase.home import Home
from typecase.home.corrections import corrections_file


def story(viewed, phrase):
    """The page that the Courier's first hit for a phrase leads to."""
    hits = shown(viewed, "/search", q=f'"{phrase}"', **{"in": "newspapers"})
    return opened(viewed, hits.xpath("//ol[@class='hits']//a/@href")[0])


def opened(viewed, link):
    return lxml.html.fromstring(viewed.client.get(link).text)


def lines(page):
    return {words(label): label.xpath("input/@value")[0] for label in page.xpath("//ol[@aria-label]//label")}


def post(viewed, page, kind, status=303, **values):
    (form,) = page.xpath(f"//form[starts-with(@action, '/scan/{'join' if kind == 'join' else 'split'}')]")
    reply = viewed.client.post(f"/scan/{kind}", data=dict(form.form_values()) | values)
    assert reply.status_code == status, reply.text
    return opened(viewed, reply.location) if status == 303 else words(lxml.html.fromstring(reply.text))


def join(viewed, page, name):
    return post(viewed, page, "join", after=page.xpath(f"//option[contains(., '{name}')]/@value")[0])


def seen(page):
    return tuple(words(page.find_class(name)[0]) for name in ("headline", "about", "article"))


def names(page):
    return page.xpath("//dl//a/bdi/text()")


def test_what_the_page_shows_at_once_is_what_the_next_run_keeps(viewed):
    whole = story(viewed, "final passage")
    texts, values = zip(*lines(whole).items(), strict=True)
    rest = post(viewed, whole, "split", ticked=values[12])
    assert tuple(lines(rest)) == texts[12:]
    assert seen(rest)[0] == "No headline"
    first = opened(viewed, rest.xpath("//nav[@aria-label='Stories in this crop']/a/@href")[0])
    assert tuple(lines(first)) == texts[:12]

    assert (
        seen(post(viewed, rest, "headline", ticked=list(values[12:14]), headline=" Two\n<b>lines "))[0]
        == "Two <b>lines"
    )
    joined = join(viewed, story(viewed, "school treat"), "Two <b>lines")
    assert seen(joined)[:2] == ("Two <b>lines", "Content · p. 1, p. 2")
    assert "children of the parish" in seen(joined)[2]
    assert seen(opened(viewed, joined.find_class("about")[0].xpath("a/@href")[0])) == seen(joined)

    scan = viewed.library.holding("newspapers", viewed.front)
    with viewed.client.application.test_request_context():
        foreseen = issue_stories(viewed.library, scan)
        computed = computed_by(viewed.home, "run", "--until", "newspaper_stories")
        stored = issue_stories(viewed.library, scan)
    assert (computed[STORY_PARTS.name], computed[STORIES.name]) == (1, 1)
    assert (foreseen.is_waiting, stored.is_waiting) == (True, False)
    assert foreseen.parts.equals(stored.parts) and foreseen.stories.equals(stored.stories)
    kept = "select headline, pages from newspaper_stories where joined_by = 'correction' order by story"
    assert sql(viewed.home, kept) == [("THE LAST CROSSING", ["1"]), ("Two <b>lines", ["1", "2"])]

    computed_by(viewed.home, "run", "--until", "newspaper_articles")
    home, crop = package.open(viewed.home), int(values[0].split("-")[0])
    hits = home.search("the", item=viewed.front).filter(crop=crop)["citation"]
    assert [citation.split(", The Wend Courier")[0] for citation in hits.unique(maintain_order=True)] == [
        "“THE LAST CROSSING”",
        "“Two <b>lines”",
    ]
    halves = sql(
        viewed.home, f"from newspaper_articles select article where scan_id = '{viewed.front}' and {crop} in crops"
    )
    heights = [home.image(viewed.front, article=article).height for (article,) in halves]
    assert len(heights) == 2 and 0.9 < sum(heights) / home.image(viewed.front, crop=crop).height < 1.05

    for form in shown(viewed, "/corrections").forms:
        if form.action == "/undo":
            viewed.client.post("/undo", data=dict(form.form_values()))
    assert seen(story(viewed, "final passage")) == seen(whole)


def test_names_and_reprints_are_the_storys_and_not_the_crops(viewed):
    advert = story(viewed, "martha quill")
    named = next(value for text, value in lines(advert).items() if "Martha Quill" in text)
    rest = post(viewed, advert, "split", ticked=named)
    first = opened(viewed, rest.xpath("//nav[@aria-label='Stories in this crop']/a/@href")[0])
    assert ["Martha Quill" in names(page) for page in (advert, first, rest)] == [True, False, True]
    assert "Reprints (0)" in words(treat := story(viewed, "school treat"))
    assert "Reprints (1)" in words(join(viewed, treat, "THE LAST CROSSING"))


def test_a_form_that_makes_no_sense_or_is_out_of_date_saves_nothing(viewed):
    page, elsewhere = story(viewed, "final passage"), story(viewed, "news from wend")
    first, second, *_ = values = list(lines(page).values())
    assert "tick one" in post(viewed, page, "split", 400)
    assert "already begins" in post(viewed, page, "split", 400, ticked=first)
    assert "tick fewer" in post(viewed, page, "headline", 400, ticked=values)
    assert "No story was chosen" in post(viewed, page, "join", 400)
    assert "one issue" in post(viewed, page, "join", 400, after=next(iter(lines(elsewhere).values())))
    for stale in ("nonsense", second.replace("-1-", "-2-", 1)):
        assert "has changed" in post(viewed, page, "split", 409, ticked=stale)
    assert not (viewed.home / "corrections").exists()


def test_a_correction_follows_its_line_and_one_that_no_longer_fits_has_a_fault(viewed):
    join(viewed, story(viewed, "school treat"), "THE LAST CROSSING")
    scan = viewed.library.holding("newspapers", viewed.library.holdings("newspapers")["item"][1])
    file = corrections_file(Home(viewed.home), "newspapers", scan.item)
    saved = json.loads(file.read_text())
    own, target = saved["anchor"].split()
    changes = [
        ({"line": 7}, None),
        ({"anchor": f"other {target}"}, "The line, its crop"),
        ({"boxes": [[0, 0, 9, 9], saved["boxes"][1]]}, "The line, its crop"),
        ({"anchor": f"{own} other"}, "The line that it w"),
        ({"value": "gone#0"}, "The page that it w"),
        ({"value": viewed.library.holdings("newspapers")["item"][2] + "#0"}, "The page that it w"),
        ({"kind": "split"}, "The split has the "),
    ]
    file.write_text("".join(json.dumps(saved | change) + "\n" for change, _ in changes))
    rows = viewed.library.corrections(scan)
    assert [fault and fault[:18] for fault in rows["fault"]] == [fault for _, fault in changes]
    assert rows["line", "to_scan_id", "to_line"].row(0) == (0, viewed.front, 0)
    assert seen(story(viewed, "school treat"))[0] == "THE LAST CROSSING"

"""Stories, as the shipped models make them of pages that are set here."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import polars as pl
import pytest

from newspaper_assets.crop_types.tables import ADVERT, CONTENT, MASTHEAD
from newspaper_assets.stories import train
from newspaper_assets.stories.conventions import Jump, byline_of, dateline_of, jump_of
from orchestration.app.demo.newspaper import true_pages
from tests.newspaper_assets.set_pages import demo_tables, stated_tables
from tests.newspaper_assets.stories.typeset import SetPage, read
from typecase.images.straight import Frame

FLOOD = (
    "The river Wend rose eleven feet in the night and swept the lower meadows, where Farmer Holloway lost his hay. "
    "The miller and his household were taken from their windows by boatmen, who worked until daylight among the "
    "wreckage of the weir. The embankment held, though the water stood within a foot of its crest."
)
MORE_FLOOD = (
    "The boatmen went out again at noon to the weir, and brought Farmer Holloway across the meadows to see his hay. "
    "The miller thinks that the river will fall by Sunday, and the embankment is watched by men with lanterns."
)
COUNCIL = (
    "The council met on Tuesday and voted a rate of fourpence for the new lamps. Alderman Pryce objected that the "
    "contract had never been advertised, but the mayor ruled him out of order, and the accounts were passed."
)
LEGION = (
    "At the district convention the veterans elected their officers for the coming year, and much of the credit for "
    "the banquet belongs to the chairman, who is the assistant"
)


def told(*pages):
    return read(*pages)[2].select("headline", "text").rows()


@pytest.mark.parametrize("number", [0, 1])
def test_the_true_crops_of_the_demo_give_its_true_articles(number):
    page = true_pages()[number]
    true = [list(crops) for _, crops in groupby(range(len(page.crops)), lambda crop: page.crops[crop].article)]
    assert demo_tables(page)["newspaper_articles"]["crops"].to_list() == true


def test_a_story_has_its_headline_decks_byline_and_dateline():
    page = SetPage().crop(0).head("GREAT FLOOD", 3).rule(0.2).head("Miller's Family Saved", 1.5)
    page.head("By JANE ORM", 1, 1.3).text(f"WEND, May 5.—{FLOOD}")
    (story,) = read(page)[2].to_dicts()
    described = [story[name] for name in ("headline", "decks", "byline", "dateline", "type", "pages", "title")]
    assert described == ["GREAT FLOOD", ["Miller's Family Saved"], "JANE ORM", "WEND, May 5", CONTENT, ["1"], "Courier"]
    assert story["text"] == f"# GREAT FLOOD\n\n# Miller's Family Saved\n\nBy JANE ORM\n\nWEND, May 5.—{FLOOD}"


def test_one_crop_is_split_at_bold_heads_and_not_at_crossheads_in_capitals():
    page = SetPage().crop(0).head("The Flood at Wend.", 1, 1.6).text(f"Wend, May 5.—{FLOOD}")
    page.head("THE SECOND DAY.", 0.85, 1).text(MORE_FLOOD)
    page.rule(0.15).head("Doings in Council.", 1, 1.6).text(f"Orm, May 4.—{COUNCIL}")
    parts, articles, _ = read(page)
    assert articles.select("crops", "headline").rows() == [([0], "The Flood at Wend."), ([0], "Doings in Council.")]
    assert parts["role"].to_list() == ["headline", "text", "crosshead", "text", "headline", "text"]
    assert parts["lines"].sum() == page.rows().lines.height


def test_a_story_resumes_under_a_cut_off_rule_in_the_next_column():
    page = SetPage().crop(0).head("Great Flood").text(FLOOD).text(MORE_FLOOD)
    page.crop(0).rule().head("Legion Notes").text(f"{LEGION} superin-")
    page.crop(1).head("Council Meets").text(COUNCIL)
    page.crop(1).rule(1).text(
        "tendent of the copper works. The veterans hold their next convention and banquet at Orm."
    )
    flood, legion, council = told(page)
    assert [flood[0], legion[0], council] == [
        "Great Flood",
        "Legion Notes",
        ("Council Meets", f"# Council Meets\n\n{COUNCIL}"),
    ]
    assert "the assistant superintendent of the copper works." in legion[1]


def test_a_doubtful_crop_neither_splits_a_story_nor_makes_it_an_advert():
    page = SetPage().crop(0).head("Great Flood").text(FLOOD.removesuffix(" its crest."))
    page.crop(1, ADVERT).text("its crest for some hours, and was watched by the whole village all night.")
    page.crop(1).text(MORE_FLOOD)
    assert read(page)[1].select("crops", "type").rows() == [([0, 1, 2], CONTENT)]


def test_a_framed_advert_stands_apart_and_the_story_passes_it():
    page = SetPage().crop(0).head("Great Flood").text(FLOOD.removesuffix(" its crest."))
    page.crop(0, ADVERT, "boxed").rule(1).head("BOOTS AND SHOES", 3, 3).head("Only $2.50 a Pair", 2).head("ORM & SON")
    page.crop(1).text(f"its crest. {MORE_FLOOD}")
    assert read(page)[1].select("crops", "type").rows() == [([0, 2], CONTENT), ([1], ADVERT)]


def test_continued_on_page_three_is_followed():
    first = SetPage(0).crop(0).head("GREAT FLOOD", 3).text(FLOOD.removesuffix(" its crest."))
    first.head("(Continued on Page Three.)", 1, 1.2).crop(1).head("LEGION NOTES", 3).text(f"{LEGION} clerk.")
    second = SetPage(1).crop(0).head("COUNCIL MEETS", 3).text(COUNCIL)
    third = (
        SetPage(2)
        .crop(0)
        .head("GREAT FLOOD")
        .head("(Continued from First Page.)", 1, 1.2)
        .text(f"its crest. {MORE_FLOOD}")
    )
    _, articles, stories = read(first, second, third)
    assert articles["story_id"].to_list() == ["p1_a0", "p1_a1", "p2_a0", "p1_a0"]
    assert stories.select("pages", "article_ids", "text").row(0) == (
        ["1", "3"],
        ["p1_a0", "p3_a0"],
        f"# GREAT FLOOD\n\n{FLOOD} {MORE_FLOOD}",
    )


def test_a_story_runs_on_to_the_next_page_and_a_new_headline_does_not():
    def first():
        return (
            SetPage(0)
            .crop(0)
            .head("Council Meets")
            .text(COUNCIL)
            .crop(1)
            .head("Great Flood")
            .text(FLOOD.removesuffix(" its crest."))
        )

    assert told(first(), SetPage(1).crop(0).text(f"its crest. {MORE_FLOOD} {MORE_FLOOD}"))[1:] == [
        ("Great Flood", f"# Great Flood\n\n{FLOOD} {MORE_FLOOD} {MORE_FLOOD}")
    ]
    assert len(told(first(), SetPage(1).crop(0).head("The Boatmen").text(MORE_FLOOD))) == 3
    front = (
        SetPage(1).crop(0, MASTHEAD).head("THE COURIER", 9, 6).crop(0).rule(3).text(f"{LEGION} clerk. {LEGION} mayor.")
    )
    assert read(first(), front)[2]["pages"].list.len().max() == 1


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("RIVER RSES IN NGHT", "RIVER RISES IN NIGHT", "RIVER RISES IN NIGHT"),
        ("RIVER RISES IN NIGHT", "RIVERRISES IN NIGHT", "RIVER RISES IN NIGHT"),
        ("| HOLLOWAV'S LOSS —", "HOLLOVVAV'S LOSS", "HOLLOWAY'S LOSS"),
    ],
)
def test_a_headline_is_the_reading_that_the_story_bears_out(first, second, expected):
    ((headline, text),) = told(SetPage().crop(0).head(first, 3, second=second).text(FLOOD).text(MORE_FLOOD))
    assert (headline, text.partition("\n")[0]) == (expected, f"# {expected}")


def test_a_rule_that_was_read_as_dashes_is_no_text_and_hides_no_headline():
    parts, articles, _ = read(SetPage().crop(0).head("—_——", 0.5, 5).head("GREAT FLOOD", 3).text(FLOOD))
    assert articles.select("headline", "text").rows() == [("GREAT FLOOD", f"# GREAT FLOOD\n\n{FLOOD}")]
    assert parts["role"].to_list() == ["ornament", "headline", "text"]


def test_a_blank_page_has_no_articles():
    assert stated_tables([], [], Frame(2200, 3000))["newspaper_articles"].is_empty()


@pytest.mark.parametrize(
    ("line", "jump"),
    [
        ("Continued on page 12", Jump("to", 12)),
        ("(Continued from First Page.)", Jump("from", 1)),
        ("Contfnned on page 14", Jump("to", 14)),
        ("Fortsetzung auf Seite 3", Jump("to", 3)),
        ("Suite de la page 1", Jump("from", 1)),
        ("Continued from page +", Jump("from", None)),
        ("He continued on his way.", None),
        ("The debate was continued on the next day", None),
    ],
)
def test_jump_notes(line, jump):
    assert jump_of(line) == jump


def test_datelines_and_bylines():
    texts = ("LINCOLN, Neb., March 2.—[Special", "Wien, 5. Juli. (Eigenbericht.)", "Then, in March 1887, he left.")
    assert list(map(dateline_of, texts)) == ["LINCOLN, Neb., March 2", "Wien, 5. Juli", None]
    assert dateline_of("Paris, 8 juillet. On dit que") == "Paris, 8 juillet"
    assert [byline_of(text) for text in ("By EDWARD W. PICKARD", "By noon it had gone.")] == ["EDWARD W. PICKARD", None]


def test_training_learns_a_plain_boundary():
    points = np.random.default_rng(0).normal(size=(600, 2)) * 10
    examples = train.Examples([{"x": x, "y": y} for x, y in points], list(points[:, 0] > 0), [1] * len(points))
    odds = train.train([(examples, examples)]).adverts.log_odds([{"x": -9, "y": 3}, {"x": 9, "y": 3}])
    assert odds[0] < -1 < 1 < odds[1]


def rewritten(page, text, engine):
    rows = page.rows()
    page.rows = lambda: replace(rows, text=rows.text.with_columns(text=pl.lit(text), engine=pl.lit(engine)))
    return page


@pytest.mark.parametrize("engine", ["correction", "dots.mocr"])
def test_text_that_is_unlike_the_first_reading_stays_whole(engine):
    page = (
        SetPage()
        .crop(0)
        .head("—_——", 0.5, 5)
        .head("GREAT FLOOD", 3)
        .text(FLOOD)
        .rule()
        .head("COUNCIL", 3)
        .text(COUNCIL)
    )
    assert told(rewritten(page, "Other words stand here now. 1 2 3", engine)) == [
        (None, "Other words stand here now. 1 2 3")
    ]


def test_a_heading_keeps_its_signs_and_a_line_to_fill_in_costs_no_time():
    for heading in ("PRICES DOWN 50 %", f"NAME {'_' * 60} ADDRESS"):
        assert told(SetPage().crop(0).head(heading, 3).text(FLOOD))[0][0] == heading


def test_a_script_without_spaces_is_cut_at_the_line():
    head, body = "大水の知らせ", "川の水は夜のうちに増えて低い田畑を流した。" * 8
    page = SetPage().crop(0).head(head, 3).text(body)
    assert told(rewritten(page, head + body, "tesseract")) == [(head, f"# {head}\n\n{body}")]

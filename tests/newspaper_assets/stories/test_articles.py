from itertools import groupby

import pytest

from newspaper_assets.crop_types.tables import ADVERT, CONTENT, MASTHEAD, PICTURE, SECTION_HEADING
from newspaper_assets.crops.records import Crop
from orchestration.app.demo.newspaper import true_pages
from tests.newspaper_assets.set_pages import demo_tables, stated_tables
from typecase.images.straight import Frame


def at(column, top, bottom, span=1):
    return 100 + 500 * column, top, 80 + 500 * (column + span), bottom


def joined(*pieces):
    made = stated_tables([crop for crop, _ in pieces], [text for _, text in pieces], Frame(2200, 3000))
    return made["newspaper_articles"].select("crops", "headline", "text").rows()


def groups(*pieces):
    return [crops for crops, _, _ in joined(*pieces)]


@pytest.mark.parametrize("number", [0, 1])
def test_the_true_crops_of_the_demo_give_its_true_articles(number):
    page = true_pages()[number]
    numbers = range(len(page.crops))
    true = [list(crops) for _, crops in groupby(numbers, lambda crop: page.crops[crop].article)]
    assert demo_tables(page)["newspaper_articles"]["crops"].to_list() == true


def test_a_headline_its_decks_and_its_columns_are_one_article_with_the_broken_word_mended():
    assert joined(
        (Crop(at(0, 100, 130, span=2), "heading", type_size=20), "Latest"),
        (Crop(at(0, 140, 220, span=2), "heading", type_size=60), "Great Flood"),
        (Crop(at(0, 240, 2900)), "Water filled the har-"),
        (Crop(at(1, 240, 2900)), "bour by noon."),
    ) == [([0, 1, 2, 3], "Great Flood", "# Latest\n\n# Great Flood\n\nWater filled the harbour by noon.")]


@pytest.mark.parametrize(
    ("foot", "top", "text"),
    [("He sailed to", "London.", "He sailed to London."), ("He sailed.", "She stayed.", "He sailed.\n\nShe stayed.")],
)
def test_text_with_no_heading_runs_on_into_the_next_column(foot, top, text):
    assert joined((Crop(at(0, 100, 2900)), foot), (Crop(at(1, 100, 2900)), top)) == [([0, 1], None, text)]


def test_a_story_passes_an_advert_and_a_picture_which_stand_alone():
    assert groups(
        (Crop(at(0, 100, 2000), headed=True), "THE FLOOD\n\nIt rose until"),
        (Crop(at(0, 2020, 2900), "boxed"), "Boots"),
        (Crop(at(1, 100, 800), "picture"), ""),
        (Crop(at(1, 810, 840)), "The river."),
        (Crop(at(1, 880, 2900)), "the evening."),
    ) == [[0, 4], [1], [2, 3]]


@pytest.mark.parametrize(
    ("rule", "text", "expected"),
    [
        (None, "Wool is dear.", [[0, 1]]),
        (at(0, 1005, 1008), "Wool is dear.", [[0], [1]]),
        (at(0, 1005, 1008), "of all kinds.", [[0, 1]]),
        (None, "WOOL\n\nIt is dear.", [[0], [1]]),
        (None, "THE PRICE OF WOOL\nis high.", [[0, 1]]),
        (None, "VIII\n\nHe left.", [[0, 1]]),
    ],
)
def test_a_rule_or_a_heading_opens_an_article_unless_a_sentence_crosses_it(rule, text, expected):
    assert groups((Crop(at(0, 100, 1000)), "We had corn"), (Crop(at(0, 1020, 2900), rule_above=rule), text)) == expected


@pytest.mark.parametrize(("ruled", "expected"), [(True, [[0, 1], [2], [3], [4]]), (False, [[0], [1], [2], [3], [4]])])
def test_a_small_heading_with_no_rule_is_a_crosshead_only_on_a_page_that_rules_off_its_stories(ruled, expected):
    def story(place, heading, rule):
        top = 100 + 560 * place
        crop = Crop(at(0, top, top + 540), headed=True, rule_above=at(0, top - 10, top - 8) if rule else None)
        return crop, f"{heading}\n\nThe river rose in the night\nand fell again by morning."

    rest = (story(place, "Brief News", ruled) for place in (2, 3, 4))
    assert groups(story(0, "THE FLOOD", False), story(1, "Mill Saved", False), *rest) == expected


def test_type_size_tells_a_headline_with_decks_from_a_last_line_that_was_taken_for_a_heading():
    ((crops, headline, text),) = joined(
        (Crop(at(0, 100, 500), headed=True, type_size=30), "THE FLOOD\n\nMill Is Saved\n\nNobody Hurt"),
        (Crop(at(0, 530, 2860), type_size=10, rule_above=(290, 510, 390, 512)), "She told her hus-"),
        (Crop(at(0, 2865, 2900), "heading", type_size=12), "band about it."),
    )
    assert (crops, headline, text.split("\n")[-1]) == ([0, 1, 2], "THE FLOOD", "She told her husband about it.")


def test_a_short_crop_in_large_type_heads_a_story_and_finishes_no_sentence():
    assert joined(
        (Crop(at(0, 100, 2900), type_size=10), "In two weeks meat prices"),
        (Crop(at(1, 100, 170), type_size=17), "Old Miner Dies\nIn California"),
        (Crop(at(1, 190, 2900), type_size=10), "The news came today."),
    ) == [
        ([0], None, "In two weeks meat prices"),
        ([1, 2], "Old Miner Dies In California", "# Old Miner Dies In California\n\nThe news came today."),
    ]


def test_the_masthead_does_not_head_the_first_story():
    rule = at(0, 320, 325, span=2)
    assert groups(
        (Crop(at(0, 100, 300, span=2), "heading"), "The Courier"),
        (Crop(at(0, 340, 2900), rule_above=rule), "Rain fell."),
        (Crop(at(1, 340, 2900), rule_above=rule), "It stopped."),
    ) == [[0], [1, 2]]


def test_a_blank_page_has_no_articles():
    assert joined() == []


def typed(*pieces):
    crops, texts, types = zip(*pieces, strict=True)
    return (
        stated_tables(crops, texts, Frame(2200, 3000), types=types)["newspaper_articles"].select("crops", "type").rows()
    )


def test_an_advert_set_like_news_stands_apart_and_each_runs_on_past_the_other():
    pieces = (
        (Crop(at(0, 100, 2000)), "It rose until", CONTENT),
        (Crop(at(0, 2010, 2900)), "Boots and", ADVERT),
        (Crop(at(1, 100, 800)), "shoes, cheap.", ADVERT),
        (Crop(at(1, 810, 2900)), "the evening.", CONTENT),
    )
    assert typed(*pieces) == [([0, 3], CONTENT), ([1, 2], ADVERT)]
    assert typed(*((crop, text, None) for crop, text, _ in pieces)) == [([0, 1, 2, 3], None)]


def test_a_masthead_in_a_column_joins_neither_story():
    assert typed(
        (Crop(at(0, 100, 1500)), "It rained.", CONTENT),
        (Crop(at(0, 1510, 1560), "heading"), "The Courier", MASTHEAD),
        (Crop(at(0, 1570, 1700)), "Two dollars a year.", MASTHEAD),
        (Crop(at(0, 1710, 2900)), "We oppose the bill.", CONTENT),
    ) == [([0], CONTENT), ([1, 2], MASTHEAD), ([3], CONTENT)]


def test_an_advert_beside_the_nameplate_is_not_part_of_the_masthead():
    assert typed(
        (Crop(at(0, 100, 200)), "Boots.", ADVERT),
        (Crop(at(1, 100, 200), "heading"), "The Courier", MASTHEAD),
        *((Crop(at(i, 240, 2900), rule_above=at(0, 220, 222, span=2)), "It rained.", CONTENT) for i in (0, 1)),
    ) == [([0], ADVERT), ([1], MASTHEAD), ([2, 3], CONTENT)]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (SECTION_HEADING, ADVERT, [([0, 1], ADVERT)]),
        (SECTION_HEADING, CONTENT, [([0, 1], CONTENT)]),
        (ADVERT, CONTENT, [([0], ADVERT), ([1], CONTENT)]),
    ],
)
def test_a_heading_takes_the_type_of_what_it_heads_unless_it_is_an_advert(first, second, expected):
    assert (
        typed((Crop(at(0, 100, 150), "heading"), "Coal", first), (Crop(at(0, 160, 2900)), "It is.", second)) == expected
    )


def test_a_picture_with_its_caption_is_a_picture():
    pieces = (Crop(at(0, 100, 800), "picture"), "", PICTURE), (Crop(at(0, 810, 840)), "The river.", CONTENT)
    assert typed(*pieces) == [([0, 1], PICTURE)]

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newspaper_assets.crops.records import Crop
from newspaper_assets.reading_order import reading_order
from tests.newspaper_assets.set_pages import stated_tables
from typecase.home.settings import Settings
from typecase.images.straight import Frame
from typecase.text.direction import reads_right_to_left

WIDTH, HEIGHT = 2200, 3000


def at(column, top, bottom, span=1):
    return 100 + 500 * column, top, 80 + 500 * (column + span), bottom


# Each page is listed in its reading order.
HEADLINES = [
    at(0, 100, 300, span=4),
    *(at(0, 350, 1500), at(0, 1520, 2900)),
    *(at(1, 350, 450, span=2), at(1, 470, 1300), at(2, 470, 1300)),
    *(at(1, 1330, 1430, span=2), at(1, 1450, 2900), at(2, 1450, 2100), at(2, 2120, 2900)),
    *(at(3, 350, 900), at(3, 920, 2900)),
]
NEWS = [box for i in range(4) for box in (at(i, 100, 700 + 200 * i), at(i, 710 + 200 * i, 2000))]


def feuilleton(top):
    return [*NEWS, *(at(column, top, 2900) for column in range(4))]


def read(boxes, width=WIDTH, height=HEIGHT, **options):
    """The boxes' order, once they have been shuffled with the options that go with them."""
    shuffle = random.Random(1).sample(range(len(boxes)), len(boxes))
    for name in options.keys() & {"texts", "leaves", "pictures"}:
        options[name] = [options[name][i] for i in shuffle]
    return [shuffle[i] for i in reading_order([boxes[i] for i in shuffle], width, height, **options)]


def in_order(boxes):
    return list(range(len(boxes)))


def test_a_headline_across_columns_comes_after_what_is_above_it_and_before_its_columns():
    assert read(HEADLINES) == in_order(HEADLINES)


def test_a_feuilleton_is_read_after_the_news_when_a_rule_or_a_clear_strip_parts_them():
    tight, spaced = feuilleton(2000), feuilleton(2060)
    assert read(tight)[:3] == [0, 1, 8]
    assert read(tight, rules=[at(0, 1998, 2002, span=4)]) == in_order(tight)
    assert read(spaced) == in_order(spaced)


def test_a_sentence_that_crosses_a_clear_strip_shows_that_it_is_no_feuilleton():
    assert read(feuilleton(2060), texts=[""] * 8 + ["and so on"] * 4)[:3] == [0, 1, 8]


def test_a_spread_is_read_leaf_by_leaf():
    leaf = feuilleton(2060)
    spread = leaf + [(x0 + WIDTH, y0, x1 + WIDTH, y1) for x0, y0, x1, y1 in leaf]
    assert read(spread, width=2 * WIDTH) == in_order(spread)
    leaves = [0] * len(leaf) + [1] * len(leaf)
    assert read(spread, width=2 * WIDTH, height=3 * WIDTH, leaves=leaves) == in_order(spread)
    backwards = read(spread, width=2 * WIDTH, leaves=leaves, right_to_left=True)
    assert [leaves[i] for i in backwards] == leaves[::-1]


@pytest.mark.parametrize("degrees", [-5, -2, 1, 3, 5])
def test_a_tilted_page_is_read_like_the_upright_one(degrees):
    frame = Frame(WIDTH + 600, HEIGHT + 600, degrees)
    tilted = [frame.to_original([edge + 300 for edge in box]) for box in HEADLINES]
    assert read(tilted, frame.width, frame.height) == in_order(tilted)


def test_right_to_left_is_the_mirror_image():
    mirrored = [(WIDTH - x1, y0, WIDTH - x0, y1) for x0, y0, x1, y1 in HEADLINES]
    assert read(mirrored, right_to_left=True) == in_order(mirrored) != read(mirrored)


def test_direction_comes_from_the_letters_and_else_from_the_language():
    assert reads_right_to_left(None, ["שלום עליכם " * 20])
    assert not reads_right_to_left("yid", ["An English page " * 20])
    assert reads_right_to_left("yid", ["1871"])


def test_a_sentence_jumps_a_wide_picture():
    boxes = [at(0, 100, 900), at(0, 920, 1600, span=2), at(0, 1620, 2900), at(1, 100, 900), at(1, 1620, 2900)]
    boxes.append(at(2, 100, 2900))
    pictures = [False, True, False, False, False, False]
    assert read(boxes, pictures=pictures, texts=["It was", "", "raining.", "A.", "B.", "C."]) == in_order(boxes)
    assert read(boxes, pictures=pictures, texts=["Dry.", "", "Wet.", "A.", "B.", "C."]) == [0, 3, 1, 2, 4, 5]


def test_a_column_goes_on_through_a_crop_that_has_taken_in_its_neighbour():
    wide = (*at(0, 1000, 1500)[:2], *at(1, 1000, 1500)[2:])
    boxes = [at(0, 100, 990), wide, at(0, 1510, 2900), at(1, 100, 990), at(1, 1510, 2900), at(2, 100, 2900)]
    assert read(boxes, texts=["It was", "raining.", "A.", "B.", "C.", "D."]) == in_order(boxes)
    assert read(boxes, texts=["Dry.", "Wet.", "A.", "B.", "C.", "D."]) == [0, 3, 1, 2, 4, 5]


def test_the_published_method_reads_straight_down_each_strip():
    assert read(feuilleton(2060), method="hdbscan") == [0, 1, 8, 2, 3, 9, 4, 5, 10, 6, 7, 11]


@pytest.mark.parametrize(("method", "third"), [("columns", 2), ("hdbscan", 8), ("delivered", 2)])
def test_the_setting_picks_the_method(method, third):
    crops = [Crop(box) for box in feuilleton(2060)]
    settings = Settings(newspapers={"reading_order": method})
    made = stated_tables(crops, [""] * len(crops), Frame(WIDTH, HEIGHT), settings=settings)
    assert made["newspaper_reading_order"].filter(position=2)["crop"].item() == third


@given(
    st.lists(st.tuples(*[st.integers(0, 3000)] * 4), max_size=25),
    st.sampled_from(["columns", "hdbscan"]),
    st.booleans(),
)
def test_any_boxes_come_back_once_each(boxes, method, right_to_left):
    assert sorted(reading_order(boxes, WIDTH, HEIGHT, method=method, right_to_left=right_to_left)) == in_order(boxes)


@given(st.permutations(HEADLINES))
def test_the_order_in_which_boxes_are_given_does_not_matter(boxes):
    assert [boxes[i] for i in reading_order(boxes, WIDTH, HEIGHT)] == HEADLINES


def test_wrong_arguments_are_named():
    with pytest.raises(ValueError, match="12 boxes and 1 texts"):
        reading_order(HEADLINES, WIDTH, HEIGHT, texts=["one"])
    with pytest.raises(ValueError, match="finite"):
        reading_order([(0, 0, 1, 1), (0, 0, float("nan"), 1)], WIDTH, HEIGHT)

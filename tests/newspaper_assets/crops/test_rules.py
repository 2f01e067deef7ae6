"""The `rules` segmenter, on the demo's pages and on pages that differ from them in one way each."""

from collections import Counter
from functools import cache
from itertools import cycle

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from newspaper_assets.crops.rules.masks import Blobs, area, shared
from newspaper_assets.crops.rules.page import segment
from newspaper_assets.crops.rules.separators import Separator, separator_mask
from orchestration.app.demo.newspaper import true_pages
from typecase.images.measure import line_pitch
from typecase.images.prepare import turned

PROSE = "the ferry crossed at dawn with eleven sheep and a parson who had come over from market in some haste"
PITCH, COLUMN, GUTTER = 26, 380, 30


def columns(count=3, lines=30, *, ruled=False, top=120):
    """Justified columns, and the image's pen for adding to them."""
    page = Image.new("L", (100 + count * (COLUMN + GUTTER) + 70, top + lines * PITCH + 100), 255)
    pen, font, words = ImageDraw.Draw(page), ImageFont.load_default(20), cycle(PROSE.split())
    for column in range(count):
        left = 100 + column * (COLUMN + GUTTER)
        for line in range(lines):
            own = [next(words)]
            while font.getlength(" ".join(own)) < COLUMN - 85:
                own.append(next(words))
            x, space = left, (COLUMN - sum(map(font.getlength, own))) / (len(own) - 1)
            for word in own:
                pen.text((x, top + line * PITCH), word, 0, font)
                x += font.getlength(word) + space
        if ruled and column:
            pen.line((left - GUTTER / 2, top, left - GUTTER / 2, top + lines * PITCH), 0, 2)
    return page, pen


def crops_of(page):
    return [crop for _, crops in segment(np.asarray(page)) for crop in crops]


def assert_whole_columns(crops, count=3, lines=30, scale=1):
    texts = [crop.box for crop in crops if crop.shape == "text"]
    assert len(texts) == count
    for x0, y0, x1, y1 in texts:
        assert x1 - x0 == pytest.approx(COLUMN * scale, abs=PITCH * scale)
        assert y1 - y0 == pytest.approx(lines * PITCH * scale, abs=PITCH * scale)


@cache
def demo_page(number):
    return true_pages()[number]


@pytest.mark.parametrize("number", [0, 1])
def test_each_printed_part_of_the_demo_is_found_with_its_shape(number):
    page = demo_page(number)
    found = crops_of(page.ink)
    for printed in page.crops:
        best = max(found, key=lambda crop: shared(crop.box, printed.box))
        assert shared(best.box, printed.box) > 0.8 * area(printed.box), printed
        if printed.shape in ("boxed", "picture"):
            assert best.shape == printed.shape
    assert all(crop.confidence > 0.9 for crop in found)


@pytest.mark.parametrize("ruled", [False, True])
@pytest.mark.parametrize("scale", [0.6, 1, 3])
def test_columns_are_parted_by_gutters_or_rules_at_any_resolution(ruled, scale):
    page, _ = columns(ruled=ruled)
    page = page.resize((round(page.width * scale), round(page.height * scale)), Image.Resampling.LANCZOS)
    assert line_pitch(np.asarray(page)) == pytest.approx(PITCH * scale, abs=1.1)
    assert_whole_columns(crops_of(page), scale=scale)


@pytest.mark.parametrize("skew", [-8, -1.5, 0.6, 4])
def test_a_skewed_page_is_straightened(skew):
    page = np.pad(np.asarray(columns()[0]), 100, constant_values=255)
    ((frame, crops),) = segment(turned(page, -skew))
    assert frame.skew == pytest.approx(skew, abs=0.15)
    assert_whole_columns(crops)


def test_faint_print_on_shaded_paper_inside_a_black_border():
    page = np.asarray(columns()[0]) / 255
    shaded = (0.8 + 0.2 * page) * np.linspace(130, 230, page.shape[1])
    crops = crops_of(np.pad(shaded.astype(np.uint8), 90, constant_values=10))
    assert_whole_columns(crops)
    assert len(crops) == 3


def test_a_headline_across_columns_is_one_crop_though_its_space_meets_the_gutter():
    page, pen = columns(top=200)
    font, gutter = ImageFont.load_default(70), 100 + COLUMN + GUTTER / 2
    pen.text((gutter - 14, 100), "BRIDGE", 0, font, anchor="ra")
    pen.text((gutter + 14, 100), "OPENED", 0, font)
    crops = crops_of(page)
    (headline,) = (crop for crop in crops if crop.shape == "heading")
    assert headline.box[0] < gutter - 200 < gutter + 200 < headline.box[2]
    assert_whole_columns(crops)


def test_a_rule_across_the_page_cuts_each_column_and_is_recorded():
    page, pen = columns()
    pen.rectangle((0, 120 + 20 * PITCH, page.width, 120 + 21 * PITCH), 255)
    pen.line((100, 120 + 20.5 * PITCH, page.width - 100, 120 + 20.5 * PITCH), 0, 3)
    assert Counter(bool(crop.rule_above) for crop in crops_of(page)) == {False: 3, True: 3}


def test_a_blot_in_the_gutter_joins_no_columns():
    page, pen = columns()
    pen.ellipse((100 + COLUMN - 2, 500, 100 + COLUMN + GUTTER + 2, 514), 0)
    assert all(crop.box[2] - crop.box[0] < COLUMN + 2 * GUTTER for crop in crops_of(page))


def test_each_leaf_of_a_spread_has_its_own_skew():
    leaf = np.pad(np.asarray(columns(2, 40)[0]), 40, constant_values=255)
    left, right = segment(np.hstack((turned(leaf, 1.5), turned(leaf, -1))))
    assert [left[0].skew, right[0].skew] == pytest.approx([-1.5, 1], abs=0.2)
    for side, (_, crops) in enumerate((left, right)):
        assert {crop.leaf for crop in crops} == {side}
        assert_whole_columns(crops, 2, 40)


def test_a_wide_page_of_even_columns_is_no_spread():
    assert len(segment(np.asarray(columns(4, 20)[0]))) == 1


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 3), (40, 40), (900, 700)])
@pytest.mark.parametrize("shade", [0, 128, 255])
def test_a_page_of_one_shade_has_no_text(shape, shade):
    assert [crop for crop in crops_of(np.full(shape, shade, np.uint8)) if crop.shape != "picture"] == []


def test_grain_and_show_through_are_no_text():
    behind = cv2.GaussianBlur(np.asarray(columns()[0])[:, ::-1].copy(), (0, 0), 2) / 255
    grain = np.random.default_rng(1).normal(0, 3, behind.shape)
    assert crops_of((200 + 20 * behind + grain).astype(np.uint8)) == []


@pytest.mark.parametrize("seed", range(6))
def test_any_image_gives_boxes_within_it(seed):
    random = np.random.default_rng(seed)
    page = np.full(random.integers(30, 700, 2), 255, np.uint8)
    for x, y, across, down, shade in random.integers(0, (700, 700, 200, 40, 200), (60, 5)).tolist():
        cv2.rectangle(page, (x, y), (x + across, y + down), shade, int(random.choice([-1, 1, 2])))
    for frame, crops in segment(page):
        for x0, y0, x1, y1 in (frame.to_original(crop.box) for crop in crops):
            assert 0 <= x0 < x1 <= page.shape[1]
            assert 0 <= y0 < y1 <= page.shape[0]


def test_a_wall_that_steps_aside_has_no_gap_for_two_headlines_to_meet_through():
    wall = Separator(0, np.array([20] * 30 + [26] * 30))
    assert len(Blobs(1 - separator_mask([wall], (60, 50))).boxes) == 2

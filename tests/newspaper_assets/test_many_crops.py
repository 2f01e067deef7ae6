"""The short cuts that keep a page of many crops quick give what a full search would."""

import numpy as np
import pytest

from newspaper_assets.crops.records import Crop
from newspaper_assets.crops.rules.masks import Centres, centred_in
from newspaper_assets.reading_order import reading_order
from newspaper_assets.reading_order.geometry import Bands
from newspaper_assets.stories.tables import ARTICLES
from tests.newspaper_assets.set_pages import stated_tables
from typecase.images.straight import Frame


def scattered(count):
    corners = np.random.default_rng(count).integers(0, 300, (count, 2, 2))
    return np.sort(corners, axis=1).reshape(-1, 4)


@pytest.mark.parametrize("count", [0, 1, 300])
def test_an_index_misses_no_box(count):
    boxes = scattered(count)
    centres, bands = Centres(boxes), Bands(boxes)
    for box in scattered(40).tolist():
        assert sorted(centres.within(box)) == np.flatnonzero(centred_in(boxes, box)).tolist()
        assert set(bands.near(box[1], box[3])) >= set(np.flatnonzero((boxes[:, 1] <= box[3]) & (boxes[:, 3] >= box[1])))


def test_two_thousand_shuffled_crops_are_read_column_by_column():
    boxes = [(x, y + x % 37, x + 190, y + x % 37 + 38) for x in range(0, 4000, 200) for y in range(0, 4000, 40)]
    shuffle = np.random.default_rng(0).permutation(len(boxes))
    assert shuffle[reading_order([boxes[i] for i in shuffle], 4000, 4100)].tolist() == list(range(len(boxes)))


def test_a_story_broken_off_in_every_crop_is_made_whole():
    crops = [Crop((0, 100 * i, 400, 100 * i + 98)) for i in range(60)]
    texts = ["Fore the wind the ferry ran be-", *["fore the wind the ferry ran be-"] * 58, "fore the wind, as before."]
    (text,) = stated_tables(crops, texts, Frame(400, 6000))[ARTICLES.name]["text"]
    assert text == "Fore the wind" + " the ferry ran before the wind" * 59 + ", as before."

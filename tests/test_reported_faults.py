"""Faults that users have reported of other OCR and pipeline tools, each with a small input and the right result.

These are held beside their modules:

- Text invented for a blank leaf (olmOCR 292): test_grain_and_show_through_are_no_text, and
  test_a_reply_is_kept_but_used_only_if_tesseract_bears_it_out, which also holds loops (dots.ocr 99)
- Generation without end (dots.ocr 199): test_a_crop_that_always_fails_is_marked_and_the_others_go_on
- Failures lost on a second run (olmOCR 152): test_a_bad_file_is_a_reject_with_status_3_until_it_is_mended, and
  test_a_retry_leaves_other_shards_waiting
- One page stops the rest (OCR-D core 789): test_bad_pages_are_rejects_and_the_rest_of_the_issue_goes_on
- No printed page to cite (marker 1002): test_jsonl_agrees_with_the_table_and_cites_printed_pages
- A running head in a paragraph (marker 557): test_furniture_is_set_aside_and_the_sentence_runs_on
- Duplicates that cannot be traced or grouped (datatrove 370, text-dedup 18): test_the_best_read_copy_is_kept_and_named,
  and test_a_better_copy_takes_over_and_clusters_keep_their_ids
- ALTO's unit and a doubled word (ALTO schema 4, alto-tools 16):
  test_any_unit_is_scaled_to_the_image_and_a_broken_word_is_not_doubled
- 16-bit grey and EXIF rotation (Pillow 1108, OCRmyPDF 668): test_each_kind_is_read_upright_at_its_own_size
- A restricted file, and success with nothing fetched (internetarchive 197 and 224):
  test_unknown_dark_restricted_and_textless_items_are_told_apart
- File names that are not the item's (Open Library 339): test_each_book_of_an_item_is_a_volume_inside_the_home
- Too many partitions (Dagster 33456): test_new_volumes_fill_the_last_shard_and_nothing_else_is_written
- Facing pages (Source Library 264): test_each_leaf_of_a_spread_has_its_own_skew, and test_a_spread_is_read_leaf_by_leaf
"""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import duckdb
import numpy as np
import polars as pl
import pytest
from PIL import Image

from ib_assets.pages.tables import PAGE_SIMHASHES
from newspaper_assets.crops.records import Crop
from newspaper_assets.crops.rules.page import segment
from orchestration.execution.workers import Workers
from orchestration.execution.writing import stage
from tests.ib_assets.intake.conftest import Library
from tests.ib_assets.layout.test_cleaning import Cleaned
from tests.newspaper_assets.crops.test_rules import COLUMN, GUTTER, columns
from tests.newspaper_assets.deliveries import Desk, noise, page, saved
from tests.newspaper_assets.set_pages import stated_tables
from typecase.errors import BadInput
from typecase.formats.detect import read_document
from typecase.formats.files import disk_file
from typecase.home import open_home
from typecase.home.files import publish
from typecase.home.settings import Limits, Settings
from typecase.home.storage import ItemRecord, partition_path
from typecase.home.views import refresh_database
from typecase.images.decode import checked_size
from typecase.images.prepare import turned
from typecase.images.straight import Frame


def in_reading_order(crops, texts, frame, settings=None):
    return stated_tables(crops, texts, frame, settings=settings)["newspaper_reading_order"].sort("position")["crop"]


def test_a_word_broken_in_alto_with_no_hyphen_markup_is_joined():
    """Tesseract 3101."""
    lines = ("The miller sold his flour that year by the quin-", "tal and his bran by the sack.")
    (read,) = read_document(Library.alto(*lines).encode(), "alto").pages
    assert "by the quintal and his bran" in Cleaned([read.text]).blocks[0].text


def test_a_worker_has_one_thread_unless_told_otherwise_and_obeys_the_limit_on_pixels(tmp_path, monkeypatch):
    """Tesseract 3109 and OCRmyPDF 413. Pillow's own limit is 179 megapixels."""
    monkeypatch.delenv("OMP_THREAD_LIMIT", raising=False)
    monkeypatch.setenv("MKL_NUM_THREADS", "3")
    Image.new("1", (13_500, 13_500)).save(tmp_path / "scan.png", compress_level=1)
    workers, size = Workers(1), partial(checked_size, disk_file(tmp_path / "scan.png"), 0)
    try:
        assert list(workers.map(os.getenv, ["OMP_THREAD_LIMIT", "MKL_NUM_THREADS"], str)) == ["1", "3"]
        assert list(workers.map(size, [Limits()], str)) == [(13_500, 13_500)]
        with pytest.raises(BadInput, match=r"13,500 by 13,500 pixels, and `limits\.megapixels` is 100"):
            list(workers.map(size, [Limits(megapixels=100)], str))
    finally:
        workers.close()


def test_a_jp2_with_a_broken_stream_fails_by_name_and_its_issue_goes_on(tmp_path):
    """Pillow 9455. The header is sound, so the fault shows only when pixels are loaded."""
    sound, desk = saved(noise(200, 300), "JPEG2000"), Desk(tmp_path)
    broken = sound.replace(b"\xff\x90\x00\x0a", b"\xff\x90\x00\x07")
    desk.put({"1.jp2": page("JPEG2000"), "2.jp2": broken, "3.jp2": sound}, "18710506")
    desk.add()
    ((first, reason, last),) = desk.read()
    assert (first, last) == (40, 200)
    assert "2.jp2" in reason
    assert "broken data stream" in reason


@pytest.mark.parametrize("degrees", [-3, 10])
def test_a_tilted_scan_is_read_column_by_column(degrees):
    """PaddleOCR 18189."""
    scan = turned(np.pad(np.asarray(columns(3, 50)[0]), 150, constant_values=255), degrees)
    ((frame, crops),) = segment(scan)
    lefts = [crops[crop].box[0] for crop in in_reading_order(crops, [""] * len(crops), frame)]
    assert frame.skew == pytest.approx(-degrees, abs=0.3)
    assert [round((left - min(lefts)) / (COLUMN + GUTTER)) for left in lefts] == [0, 1, 2]


def test_partitions_are_written_side_by_side_under_an_open_catalog(tmp_path):
    """Dagster 19068."""
    home, keys = open_home(tmp_path, create=True), [f"{number:05d}" for number in range(40)]

    def write(own):
        for key in own:
            rows = pl.DataFrame([(key, 0, "0")], PAGE_SIMHASHES.schema, orient="row")
            staged = stage(home, PAGE_SIMHASHES, key, {}, [(ItemRecord(key, "", "", rows=1), rows)])
            publish(staged.file, partition_path(home, PAGE_SIMHASHES, key))

    write(keys[:1])
    refresh_database(home, [PAGE_SIMHASHES])
    with duckdb.connect(home.database, read_only=True) as reader, ThreadPoolExecutor(4) as writers:
        list(writers.map(write, [keys[start::4] for start in range(4)]))
        assert sorted(reader.sql("select volume_id from book_page_simhashes").pl()["volume_id"]) == keys


def test_pages_numbered_with_no_zeros_are_in_numeric_order(tmp_path):
    """PICCL 3."""
    numbers, library, desk = (1, 2, 19, 20, 199, 200), Library(tmp_path), Desk(tmp_path)
    desk.registry = tmp_path / "issues"
    library.put({f"book/page{number}.txt": str(number) for number in numbers})
    library.add()
    assert library.texts() == [list(map(str, numbers))]
    desk.put({f"page{number}.png": page(width=number + 20) for number in numbers}, "18710506")
    desk.add()
    assert desk.read() == [[number + 20 for number in numbers]]


@pytest.mark.parametrize(
    ("direction", "text", "order"),
    [
        ("auto", "שלום עליכם " * 20, [1, 0]),
        ("auto", "An English page " * 20, [0, 1]),
        ("right_to_left", "An English page " * 20, [1, 0]),
        ("left_to_right", "שלום עליכם " * 20, [0, 1]),
    ],
    ids=["hebrew", "english", "english, set", "hebrew, set"],
)
def test_direction_follows_the_script_unless_it_is_set(direction, text, order):
    """kraken 65."""
    crops, settings = (
        [Crop((50, 50, 450, 1400)), Crop((500, 50, 900, 1400))],
        Settings(newspapers={"direction": direction}),
    )
    assert in_reading_order(crops, [text] * 2, Frame(950, 1450), settings).to_list() == order

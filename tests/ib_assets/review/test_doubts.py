"""The faults that are found in a volume's rows, and what corrections leave of them."""

import polars as pl
import pytest

from ib_assets.review.citations import lines_of
from ib_assets.review.doubts.rows import doubtful_pages
from ib_assets.review.tables import CORRECTIONS, DOUBTS
from typecase.graph.tables import rows_of

LINE = "and so the carriers waited at the ferry till dark,"
PROSE = "\n".join([LINE] * 12 + ["and went home."])


def doubts(texts, matters=None, printed=(), roles=None, corrections=(), rescans=()):
    """Return the doubts about pages. `matters` has the matter and confidence of those that are not surely body."""
    matters, roles = matters or {}, roles or {}
    lines = [
        (page, line, roles.get((page, line), "body"), False, 0)
        for page, text in enumerate(texts)
        for line in range(len(lines_of(text)))
    ]

    def rows(data, names):
        return pl.DataFrame(list(data), names.split(), orient="row")

    made = doubtful_pages(
        None,
        pl.DataFrame({"text": texts}),
        rows(rescans, "page duplicate_of similarity"),
        rows([(page, str(number), "read") for page, number in enumerate(printed)], "page printed basis"),
        rows([(page, *matters.get(page, ("body", 1.0))) for page in range(len(texts))], "page matter confidence"),
        rows(lines, "page line role opens_block head_length"),
        pl.DataFrame(),
        pl.DataFrame(schema={"misread": pl.Float64}),
        pl.DataFrame(list(corrections), CORRECTIONS.schema),
    )
    return rows_of(DOUBTS, "book", made)


@pytest.mark.parametrize("confidence", [0.1, 0.9])
def test_a_run_left_out_of_the_body_is_one_entry_until_its_last_page_is_mended(confidence):
    texts, matters = [PROSE] * 80, dict.fromkeys(range(19, 80), ("back", confidence))
    texts[30] = ""
    assert doubts(texts, matters)["page", "entry", "remedy"].rows() == [(page, 19, "body") for page in range(19, 80)]

    mended = dict.fromkeys((19, 50), ("body", 1.0))
    corrections = [{"kind": "matter", "page": page, "value": "body"} for page in mended]
    left = doubts(texts, matters | mended, corrections=corrections)
    assert (left.height, set(left["entry"])) == (59, {20})


def test_unsure_pages_at_the_front_of_the_body_are_listed_unless_they_are_prose():
    contents, matters = "\n".join(["The Crossing and the Carriers . . . 12"] * 20), {0: ("body", 0.1)}
    assert doubts([contents, *[PROSE] * 3], matters)["page", "remedy"].rows() == [(0, "front")]
    assert doubts([PROSE] * 4, matters).is_empty()


def test_a_short_run_needs_an_unsure_page_and_outlasts_its_mending():
    texts, matters = [PROSE] * 9, dict.fromkeys(range(4), ("front", 0.9))
    assert doubts(texts, matters).is_empty()
    assert doubts(texts, matters | {3: ("front", 0.1)})["page"].to_list() == [0, 1, 2, 3]
    corrections = [{"kind": "matter", "page": 3, "value": "body"}]
    assert doubts(texts, matters | {3: ("body", 1.0)}, corrections=corrections)["page"].to_list() == [0, 1, 2]


@pytest.mark.parametrize(("head", "top", "pages"), [("THE OLD FERRY", "THE OLD FERRV", [1]), ("XLVIII", "XLVIII", [])])
def test_a_heading_like_the_last_running_head_is_listed_unless_it_is_one_word(head, top, pages):
    found = doubts([f"{head}\nThe end.", f"{top}\n{PROSE}"], roles={(0, 0): "running_head", (1, 0): "heading"})
    assert found["page"].to_list() == pages


@pytest.mark.parametrize(
    "entry", ["carriers, their complaints at the ferry, 12", "Mr. John Carrier, of the Ferry House"]
)
def test_a_list_is_rightly_left_out_however_unsure_the_classifier_is(entry):
    index = "\n".join([entry] * 20)
    assert doubts([PROSE, PROSE, index], {2: ("back", 0.1)}).is_empty()


@pytest.mark.parametrize(
    ("printed", "reasons"),
    [
        ((1, 2, 3, 6, 7, 8, 9, 10, 11), ["2 pages seem to be missing between printed pages 3 and 6"]),
        ((1, 2, 3, 14, 15, 16, 7, 8, 9), []),
        ((1, 2, 3, 4, 5, 6, 1, 2, 3), []),
    ],
)
def test_pages_are_missing_only_where_the_numbers_jump_for_good(printed, reasons):
    assert [each.split(".")[0] for each in doubts([PROSE] * 9, printed=printed)["reason"]] == reasons


@pytest.mark.parametrize(("call", "marked"), [("the ferryman,* who", [[14, 15]]), ("the ferryman, who", [])])
def test_a_footnote_in_the_text_needs_its_mark_above(call, marked):
    found = doubts([PROSE, f"{call}\n{PROSE}\n\n* He was the third of his\nname to keep the boat."])
    assert [[mark["line"] for mark in marks] for marks in found["marks"].to_list()] == marked


def test_prose_that_was_set_aside_is_listed_unless_it_is_the_running_head():
    texts = [f"On the history and the uses of the ferry over the river\n{PROSE}"] * 2 + [PROSE]
    found = doubts(texts, roles={(page, 0): "running_head" for page in range(3)})
    assert found["page", "kind", "remedy"].rows() == [(2, "set_aside", "body")]
    assert found["reason"][0] == f"“{LINE}” reads like the book's text, but was set aside."


@pytest.mark.parametrize(
    ("correction", "is_listed"),
    [
        ({"kind": "misreading", "value": "tlie"}, True),
        ({"kind": "text", "value": "the"}, True),
        ({"kind": "confirmed", "value": "reading"}, True),
        ({"kind": "confirmed", "value": "rescan", "fault": "The page has changed."}, True),
        ({"kind": "confirmed", "value": "rescan"}, False),
        ({"kind": "role", "value": "body"}, False),
    ],
)
def test_only_a_correction_that_bears_on_a_doubt_answers_it(correction, is_listed):
    found = doubts([PROSE] * 2, rescans=[(1, 0, 0.7)], corrections=[{"page": 1, "line": 0} | correction])
    assert found.height == is_listed

"""Text of the body stays in the body: no note, caption, head or back matter takes it without evidence."""

from random import Random
from textwrap import fill

import pytest

from ib_assets.endmatter.classifier import classify_pages
from ib_assets.layout.lines import page_layout
from ib_assets.layout.roles import assign_roles
from tests.ib_assets.layout.test_cleaning import WORDS, Cleaned, book, prose, running_text
from typecase.text.hyphens import join_lines, learn_usage
from typecase.text.vocabulary import Vocabulary


def outside_the_body(cleaned):
    return [line.text for line in cleaned.lines if line.role in ("footnote", "caption", "marginal_note")]


def with_page(text, top="{n} THE FERRY."):
    pages = book(top)
    pages[4] = f"25 THE FERRY.\n\n{text}"
    return Cleaned(pages)


@pytest.mark.parametrize("mark", ["**", "*'", "'*", "*"])
def test_an_opening_quotation_mark_read_as_stars_opens_no_note(mark):
    speech = (
        f'{mark} You are early abroad," said the carrier, and he went\n'
        "on with the harness of the old grey mare that stood and"
    )
    assert outside_the_body(with_page(f"{prose(1, 8)} done.\n\n{speech}")) == []


def test_a_note_with_a_call_is_one_though_the_book_has_no_other():
    cleaned = with_page(f"{prose(1, 4)} ferry,* and\n{prose(2, 6)}\n\n* Now replaced by a bridge.")
    assert outside_the_body(cleaned) == ["* Now replaced by a bridge."]


@pytest.mark.parametrize("rest", [f"\n\nto see {prose(2, 4)}", ""])
def test_words_in_small_capitals_stay_in_their_sentence(rest):
    cleaned = with_page(
        f"{prose(1, 8)}\nand through all of those long years it had always been"
        + "\n" * (1 + bool(rest))
        + f"MY DREAM{rest}"
    )
    assert "had always been MY DREAM " in cleaned.texts("paragraph")[0]
    assert len(cleaned.blocks) == 1


def test_a_speech_that_a_sentence_leads_into_is_no_caption():
    pages = book("{n} THE FERRY.")
    pages[3] += "\nand the old ferryman stood up before them all and said,"
    speech = fill('"Friends, ' + " ".join(Random(3).choices(WORDS, k=42)) + '."', 36)
    pages[4] = f"25 THE FERRY.\n\n{speech}\n\n{prose(2, 6)}"
    assert outside_the_body(Cleaned(pages)) == []


def test_a_note_in_smaller_type_runs_over_beneath_a_broken_word():
    texts = [
        (
            f"{prose(1, 8)}\nand they were all seen there by the whole of the neigh-\n\n"
            "* The same was done on the railway that was made in Cum-"
        ),
        (
            f"bourhood {prose(2, 8)}\nand that was the chief of the things that the old mer-\n\n"
            "berland, where the ground is soft and engines were lost."
        ),
        f"chants {prose(3, 8)}",
    ]
    sheets = [page_layout(page, text) for page, text in enumerate(texts)]
    for sheet in sheets:
        for line in sheet.lines:
            line.box = (0, 50 * line.line, 900, 50 * line.line + (30 if line.gap else 40))
    assign_roles(sheets, {})
    notes = [(line.text[:8], line.opens_block) for sheet in sheets for line in sheet.lines if line.role == "footnote"]
    assert notes == [("* The sa", True), ("berland,", False)]


def test_a_librarys_own_notice_is_a_stamp():
    notice = "Scanned at the Wend Valley Library for private study only.\nAsk the keeper before you copy any of it."
    cleaned = Cleaned(book(foot="{n}\n\n" + notice))
    assert cleaned.texts("paragraph") == [running_text()]
    assert cleaned.roles(notice.split("\n")[1]) == {"watermark"}


def test_chapters_are_found_by_their_sequence_however_they_were_read():
    labels = ["CHAPTER I.", "CHAPTER II", "CHAPTER HI.", "CHAPTEK IV", "CHAPTER V."]
    pages = [
        f"{label}\n\n{prose(n).capitalize()}" if k == 0 else f"{n}\n\n{prose(n)}"
        for c, label in enumerate(labels)
        for k in (0, 1)
        for n in [1 + 2 * c + k]
    ]
    # The ornamental capital of the second was not read.
    pages[2] = f"CHAPTER II\n\n{prose(3)}"
    assert Cleaned(pages).texts("heading") == labels


def test_a_chapters_number_in_the_running_head_is_a_heading_only_once():
    pages = [
        f"CHAPTER {'I' * (1 + n // 5)}.\n\n{prose(n).capitalize() if n % 5 == 0 else prose(n)}\n\n{n + 1}"
        for n in range(15)
    ]
    assert Cleaned(pages).texts("heading") == ["CHAPTER I.", "CHAPTER II.", "CHAPTER III."]


def test_the_contents_tell_a_title_from_the_running_heads_that_repeat_it():
    pages = ["CONTENTS.\nThe Crossing . . . 1\nThe Rope Parts . . . 5"]
    pages += [
        (
            f"{'THE CROSSING' if n < 5 else 'THE ROPE PARTS'}\n\n"
            f"{prose(n).capitalize() if n in (1, 5) else prose(n)}\n\n{n}"
        )
        for n in range(1, 9)
    ]
    cleaned = Cleaned(pages, kinds={0: "toc_index"})
    assert cleaned.texts("heading") == ["CONTENTS.", "THE CROSSING", "THE ROPE PARTS"]


def roll(seed):
    chance = Random(seed)
    names = sorted(f"{chance.choice(WORDS).title()}, {chance.choice(WORDS).title()}" for _ in range(34))
    ends = [
        f", private; enlisted Aug. {chance.randint(1, 30)}, 1862." if seed % 2 else f" . . . . {chance.randint(18, 44)}"
        for _ in names
    ]
    return "\n".join(
        [f"COMPANY {'ABCDEFGHIK'[seed % 10]}.", *(name + end for name, end in zip(names, ends, strict=True))]
    )


def index(seed):
    chance = Random(seed)
    return "\n".join(
        f"{word.title()}, {chance.randint(1, 70)}, {chance.randint(71, 90)}"
        for word in sorted(chance.sample(WORDS, 40))
    )


POEM = (
    "AT PARTING.\n\nThe boat is on the farther shore,\nThe lamp is burning low;\n"
    "We shall not cross the water more,\nAnd it is time to go."
)
ADVERTS = "NEW NOVELS.\nThe Mill. By A. Reed. 12mo, cloth, $1.50.\nThe Weir. Third edition. 8vo, gilt, $2.00.\n" * 5


@pytest.mark.parametrize(
    "back", [[], [f"INDEX.\n{index(0)}", index(1)], [index(2), index(3)], [ADVERTS], ["DATE DUE\nUNIVERSITY LIBRARY"]]
)
@pytest.mark.parametrize(
    "closing",
    [
        ["to the sea.\n\nTHE END."],
        [POEM, POEM],
        [POEM.replace("AT PARTING", "THE INDEX FINGER"), POEM],
        list(map(roll, range(30))),
        ["\n".join(f"{word.title()}, John, 12th Mass. Vols.; served 9 mo." for word in WORDS[:30])] * 4,
        ["\n".join(f"{word.title()}, Ann, copies {(25, 2, 12, 1)[n % 4]}" for n, word in enumerate(WORDS[:30]))] * 3,
    ],
)
def test_back_matter_is_an_index_or_adverts_and_all_before_it_is_body(closing, back):
    pages = [f"{n} THE FERRY.\n\n{prose(n, 30)}" for n in range(1, 61)] + closing
    found = [page.matter for page in classify_pages(pages + back)]
    assert set(found[5 : len(pages)]) == {"body"}
    assert len(closing) > 2 or set(found[len(pages) :]) <= {"back"}


@pytest.mark.parametrize(
    ("broken", "whole"), [("dis-play", "display"), ("with-held", "withheld"), ("gas-jets", "gas-jets")]
)
def test_a_word_that_no_book_has_is_judged_by_the_language_at_large(broken, whole):
    left, right = broken.split("-")
    model = Vocabulary(dict.fromkeys(("dis", "play", "with", "held"), 9))
    assert join_lines([f"the {left}-", f"{right} there"], learn_usage(["a line"], "eng", model)) == f"the {whole} there"


def test_a_refrain_in_marked_up_text_is_no_running_head():
    pages = [f"Row, brothers, row.\n\n{prose(n, 12)}" for n in range(12)]
    sheets = [
        page_layout(n, text, None, ["body"] * len(text.replace("\n\n", "\n").split("\n")))
        for n, text in enumerate(pages)
    ]
    assign_roles(sheets, {})
    assert {line.role for sheet in sheets for line in sheet.lines} <= {"body", "verse"}

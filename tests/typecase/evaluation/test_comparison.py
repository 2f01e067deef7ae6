import textwrap

import pytest

from orchestration.app.demo import manuscript
from typecase.evaluation.comparison import compare
from typecase.evaluation.rates import Count, differences, errors_in
from typecase.evaluation.readings import Page, paired_lines, set_aside_line
from typecase.evaluation.tokens import line_tokens, text_tokens

PROSE = [each for each in manuscript("ferry.txt").splitlines() if len(each) > 300]
A, B, C = ("\n".join(textwrap.wrap(each, 60, break_on_hyphens=False)) for each in PROSE[:3])


def block(source, clean=None, page=0):
    made = [token for line in text_tokens(source if clean is None else clean) for token in line]
    return paired_lines(Page("book", page), text_tokens(source), made)


def aside(text, role, page=0):
    return [set_aside_line(Page("book", page), line_tokens(text), role)]


def compared(truth, lines):
    found = compare(text_tokens(truth), lines)
    source = sum((each.source_errors for each in found.sections), Count())
    return found, source, sum((each.clean_errors for each in found.sections), Count())


def errors(read, truth):
    return errors_in(*("".join(token.text for line in text_tokens(text) for token in line) for text in (read, truth)))


@pytest.mark.parametrize(
    ("read", "truth", "expected"),
    [
        ("tlie cat andthe dog", "the cat and the dog", Count(3, 3)),
        ("The Cafe, shut", "the Café; shut", Count(3, 2)),
        ("“ ﬁrſt ” ; ſchoͤn — so", '"_first_"; schön--so', Count()),
        ("a well-known ferry", "a well-\nknown fer⸗\nry", Count()),
        ("a well-\nknown fer-\nry", "a well-known ferry", Count()),
        ("Geburts- oder Namenstag", "Geburts-\noder Namenstag", Count()),
        ("a fer-ry", "a ferry", Count(1, 1)),
        ("渡し舟は川を渡る", "渡し船は川を渡る", Count(1, 1)),
    ],
)
def test_what_counts_as_an_error(read, truth, expected):
    assert errors(read, truth) == expected


def test_differences_hold_both_texts():
    assert list(differences("so tlie cat", "so the cat")) == [("so ", "so "), ("the ", "tlie "), ("cat", "cat")]


def test_a_mended_word_is_an_error_of_the_source_alone():
    _, source, clean = compared(A, block(A.replace(" the ", " tlie ", 2), A))
    assert (source, clean) == (Count(4, 2), Count())


@pytest.mark.parametrize(
    ("head", "read"),
    [("12\nTHE FERRY\nAT WEND.", "THE FEKRY AT WEND. 12"), ("THE FERRY AT WEND. 12", "Tiib Pbkkv xr Wkni). l2")],
)
def test_transcribed_furniture_counts_against_neither(head, read):
    found, source, clean = compared(
        f"{head}\n{A}\nB 2", aside(read, "running_head") + block(A) + aside("B 2", "signature")
    )
    assert (source, clean, found.excused) == (Count(), Count(), Count())
    assert found.furniture == [*head.split("\n"), "B 2"]


def test_omitted_furniture_and_hyphens_are_reported_apart():
    broken = f"{A} at the cross-\ning"
    lines = block(broken, broken.replace("-\n", "")) + aside("THE FERRY 13", "running_head", 1) + block(B, page=1)
    found, source, clean = compared(f"{A} at the crossing {B}", lines)
    assert (source, clean) == (Count(), Count())
    assert found.excused == Count(len("THE FERRY 13") + 1, 3 + 2)
    assert [section.page.number for section in found.sections] == [0, 1]


@pytest.mark.parametrize("role", ["debris", "running_head"])
def test_text_that_cleaning_dropped_counts_against_it(role):
    heads = [line for n in range(5) for line in aside("THE FERRY", "running_head")]
    lines = heads + block(A) + aside("Nobody answered him", role) + block(B)
    found, source, clean = compared(f"{A} Nobody answered him {B}", lines)
    assert (source, clean) == (Count(), Count(len("Nobody answered him "), 3))
    assert [line.text for line in found.lost] == ["Nobody answered him "]


def test_an_editors_line_number_counts_against_neither():
    lines = block(f"{A} at the cross-", f"{A} at the cross-") + aside("10", "line_number") + block(f"ing {B}")
    _, source, clean = compared(f"{A} at the cross- 10\ning {B}", lines)
    assert (source, clean) == (Count(), Count())


def test_a_partial_transcription_meets_only_its_stretch():
    part = " ".join(B.split()[5:-5])
    first = part.split()[0]
    found, source, _ = compared(part, block(f"{A}\n{B.replace(f'{first} ', f'{first}x ', 1)}\n{C}"))
    assert source == Count(1, 1)
    assert found.untranscribed_words > len(A.split()) + len(C.split())


def test_order_is_counted_apart_even_for_a_short_headline():
    found, source, _ = compared(f"{A}\nLATE NEWS\n{B}\n{C}", block(C) + block("LATE NEVS") + block(A) + block(B))
    assert source == Count(1, 1)
    assert found.reorderings == 3


def test_a_missed_passage_counts_on_a_page_but_not_in_an_edition():
    truth = f"{A}\n{B}\n{C}"
    page, source, clean = compared(truth, block(A) + block(C))
    assert source == clean == errors("", B)
    assert (len(page.unread), page.absent) == (1, [])
    edition, source, _ = compared(truth, block(A) + block(C, page=1))
    assert (source, edition.unread, [text.split() for text in edition.absent]) == (Count(), [], [B.split()])


def test_another_text_shares_nothing():
    assert compare(text_tokens(A), block(B) + block(C)) is None

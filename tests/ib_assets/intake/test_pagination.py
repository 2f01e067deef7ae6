import random

from hypothesis import given
from hypothesis import strategies as st

from ib_assets.intake.pagination import infer_pages
from typecase.text.normalise import soft

WORDS = ["tide", "rope", "harbour", "morning", "the", "and", "sail", "watch", "town", "boats"]


def body(seed, lines=25):
    chosen = random.Random(seed)
    return "\n".join(" ".join(chosen.choices(WORDS, k=9)) for _ in range(lines))


def test_heads_open_pages_also_where_a_number_is_misread():
    heads = [f"THE TIDES. {n}" if n % 2 else f"{n} A HARBOUR BOOK." for n in range(2, 20)]
    heads[7] = "THE TIDES. g"
    pages = [f"{head}\n\n{body(head)}" for head in heads]
    assert infer_pages("\n\n".join(pages)) == pages


def test_numbers_at_the_foot_close_pages():
    pages = [f"{body(n)}\n\n{n}" for n in range(1, 15)]
    assert infer_pages("\n\n\n\n".join(pages)) == pages


def test_a_numbered_list_turns_no_page():
    items = "\n\n".join(f"{n}. Coil the rope.\n{body(n, 4)}" for n in range(1, 6))
    pages = [f"{n} A HARBOUR BOOK.\n\n{items if n == 14 else body(n)}" for n in range(10, 20)]
    assert infer_pages("\n\n".join(pages)) == pages


def test_pages_are_of_sane_size_without_any_clue():
    assert all(1000 < len(page) < 3500 for page in infer_pages(body(0, 900)))
    assert infer_pages(body(0)) == [body(0)]


@given(st.lists(st.sampled_from(["", "1", "2", "3 HEAD", "HEAD 4", "iv", "²", "٣", "x" * 5000, body(1)]), max_size=60))
def test_no_line_is_lost(lines):
    pages = infer_pages(soft("\n".join(lines)))
    assert "\n".join(pages).split() == "\n".join(lines).split()

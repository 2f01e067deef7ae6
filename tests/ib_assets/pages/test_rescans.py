import csv
from pathlib import Path
from random import Random
from textwrap import fill

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ib_assets.endmatter.labels import read_pages
from ib_assets.pages.rescans import find_rescans
from typecase.text.simhash import simhashes

SYLLABLES = [a + b + c for a in "bcdhlmnrst" for b in "aeiou" for c in ("", "n", "r", "l")]
WORDS = ["".join(Random(n).choices(SYLLABLES, k=1 + n % 3)) for n in range(600)]
MISREADINGS = {"e": "c", "n": "u", "l": "1", "m": "rn", "h": "b", "a": "o", "i": "l"}


def prose(seed, words=180):
    return fill(" ".join(Random(seed).choices(WORDS, k=words)), 60)


def misread(text, rate=0.03, seed=0):
    random = Random(seed)
    return "".join(MISREADINGS.get(letter, letter) if random.random() < rate else letter for letter in text)


def set_aside(pages):
    return {rescan.page: rescan.duplicate_of for rescan in find_rescans(pages, simhashes(pages))}


@pytest.fixture
def book():
    return [prose(seed) for seed in range(20)]


def test_a_book_with_no_rescans_or_no_pages(book):
    assert set_aside(book) == set_aside([]) == set_aside(["", "", ""]) == {}


def test_a_pages_similarity_is_the_same_in_every_release(book):
    book.insert(6, misread(book[5]))
    (rescan,) = find_rescans(book, simhashes(book))
    assert rescan.similarity == 104 / 128


def test_the_earlier_copy_is_kept_on_a_tie(book):
    book.insert(6, book[5])
    (rescan,) = find_rescans(book, simhashes(book))
    assert (rescan.page, rescan.duplicate_of, rescan.similarity) == (6, 5, 1.0)


@pytest.mark.parametrize("damage", [misread, lambda page: page[: len(page) * 4 // 5]], ids=["misread", "cut off"])
def test_the_better_copy_is_kept(book, damage):
    assert set_aside([*book[:5], damage(book[5]), *book[5:]]) == {5: 6}
    assert set_aside([*book[:6], damage(book[5]), *book[6:]]) == {6: 5}


def test_a_run_scanned_twice_still_reads_in_order(book):
    a, b = book[5:7]
    assert set_aside([*book[:5], a, misread(b), misread(a), b, *book[7:]]) == {7: 5, 6: 8}
    assert set_aside([*book[:5], misread(a), misread(b), a, b, *book[7:]]) == {5: 7, 6: 8}
    assert set_aside([*book[:5], misread(a, 0.05), b, a, misread(b, 0.01), *book[7:]]) == {5: 7, 6: 8}


@given(st.integers(1, 5), st.integers(0, 1000))
def test_kept_pages_are_the_book_in_order(length, seed):
    order = [*range(3 + length), *range(3, 10)]
    pages = [misread(prose(page), 0.01, seed + place) for place, page in enumerate(order)]
    found = set_aside(pages)
    assert [page for place, page in enumerate(order) if place not in found] == list(range(10))
    assert found.keys().isdisjoint(found.values())


def test_a_page_scanned_three_times_points_at_the_kept_copy(book):
    assert set_aside([*book[:5], misread(book[5]), book[5], misread(book[5], seed=1), *book[6:]]) == {5: 6, 7: 6}


@pytest.mark.parametrize("rate", [0, 0.01])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The bond is 40 pounds.", "The bond is 90 pounds."),
        ("Signed by Martha Quigley.", "Signed by Joseph Fawcett."),
        ("Folio 12, entered 3 May 1841.", "Folio 27, entered 9 May 1842."),
    ],
)
def test_forms_that_differ_in_a_figure_or_a_name_stay(book, first, second, rate):
    forms = [f"{misread(prose(99), rate, seed)}\n{ending}" for seed, ending in enumerate((first, second))]
    assert set_aside([*book[:5], *forms, *book[5:]]) == {}


def test_tables_with_one_frame_stay():
    def table(seed):
        random = Random(seed)
        return "\n".join(f"Persons living at the age of {age} years {random.randrange(9999)}" for age in range(40))

    assert set_aside([table(seed) for seed in range(30)]) == {}
    assert set_aside([table(1), table(2), table(2), table(3)]) == {2: 1}


def test_a_misread_figure_is_forgiven_on_a_misread_page(book):
    pages = [*book[:5], f"{book[5]}\nin 1653, 35 ships", f"{misread(book[5])}\nin 1658, 35 ships", *book[6:]]
    assert set_aside(pages) == {6: 5}


def test_a_script_without_spaces():
    def page(seed):
        return "".join(chr(0x4E00 + code) for code in Random(seed).choices(range(900), k=400))

    rescanned = page(1)[:100] + "已" + page(1)[101:300] + "未" + page(1)[301:]
    assert set_aside([page(0), page(1), rescanned, page(2)]).keys() <= {1, 2}
    assert len(set_aside([page(0), page(1), rescanned, page(2)])) == 1
    assert set_aside([page(1) + "證人歐陽春雨", page(1) + "證人諸葛秋風"]) == {}


@pytest.mark.parametrize(
    "page",
    [
        "this leaf is quite blank",
        "Digitized by the Harbour Trust\nOriginal from\nTHE COUNTY RECORD OFFICE",
        "A HISTORY\nOF THE HARBOUR\nBY A LATE HARBOUR MASTER\nPRINTED FOR THE AUTHOR\n1841",
    ],
    ids=["under 50 characters", "scanner stamp", "cover and title page"],
)
def test_short_pages_that_books_repeat_stay(book, page):
    assert set_aside([page, page, "", page, *book]) == {}


def test_a_short_page_goes_with_its_rescanned_neighbour(book):
    plate = "PLATE IV.\nTHE OLD HARBOUR WALL, SEEN FROM THE NORTH PIER AT LOW WATER"
    assert set_aside([*book[:6], plate, book[5], plate, *book[6:]]) == {7: 5, 8: 6}


def test_thousands_of_identical_pages_keep_one():
    assert set_aside([prose(1)] * 5000) == dict.fromkeys(range(1, 5000), 0)


def test_the_known_rescans_and_no_others(corpus):
    with (corpus / "books/truth/duplicate-pages.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    wanted = {(Path(row["volume"]).parts[1], int(row["page_index_a"]), int(row["page_index_b"])) for row in rows}
    look_alikes = {"hathi-coo1-t0wq0jp2n", "hathi-uc2-t9862dt9n", "daghregister-wu-89095845566", "warner-shahnama-9a"}
    found = {
        (name, *sorted(pair))
        for name in look_alikes | {name for name, *_ in wanted}
        for pair in set_aside(read_pages(corpus / "books/volumes" / name)).items()
    }
    assert found == wanted

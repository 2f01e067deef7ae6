import pytest

from ib_assets.intake.title_page import guess_title
from tests.ib_assets.layout.test_cleaning import book, prose

PLATE = "THE LIBRARY\nOF THE\nUNIVERSITY OF WEND\nGIFT OF\nJ. Moor, 1931"
COPYRIGHT = "Copyright, 1858,\nBy MOOR & SONS."


@pytest.mark.parametrize(
    ("page", "guess"),
    [
        (
            (
                "THE\nFERRY AT WEND:\nA TALE OF THE FLOOD OF 1771.\n,^*w%\nBY\nANN REED,\nAUTHOR OF THE MILL.\n"
                "LONDON:\nPRINTED BY J. MOOR.\nMDCCCLIX."
            ),
            ("The Ferry at Wend", "Ann Reed", 1859),
        ),
        (
            "Die Fähre\nbei Wend.\nVon Anna Ried.\nLeipzig,\nVerlag von J. Moor.\n1859.",
            ("Die Fähre bei Wend", "Anna Ried", 1859),
        ),
        (
            "F E R R I E S\nOF THE\nNORTH IN 1771\nTRANSLATED\nBY J. MOOR\nBOSTON\nMOOR & CO.",
            ("Ferries of the North in 1771", None, None),
        ),
    ],
)
def test_the_title_page_is_told_from_the_pages_round_it(page, guess):
    assert guess_title([PLATE, "", page, COPYRIGHT, *book("{n}")]) == guess


def test_without_a_title_page_the_running_head_gives_the_title():
    pages = [f"{n} THE FERRY AT WEND.\n\n{prose(n)}" if n % 2 else f"CHAPTER I. {n}\n\n{prose(n)}" for n in range(20)]
    assert guess_title(pages) == ("The Ferry at Wend", None, None)


@pytest.mark.parametrize("first", ["", PLATE, f"CHAPTER I.\n\n{prose(1)}", "INDEX OF NAMES"])
def test_without_evidence_there_is_no_guess(first):
    assert guess_title([first, *book("{n}")]) == (None, None, None)

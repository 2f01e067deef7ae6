"""A table takes in all of its own lines, and none of the prose around it."""

import pytest

from tests.ib_assets.layout.test_cleaning import Cleaned, prose

FIGURES = "1841 2,310 17\n1851 2,874 21\n1861 3,002 19"


def between_prose(text):
    return Cleaned([f"{prose(1)} as follows:\n{text}\nThe {prose(2)}."])


@pytest.mark.parametrize(
    "table",
    [
        f"Wages of the two men at the rope 83 6\n{FIGURES}\nTar, oil and sundries for the boat 27 19",
        "Grey clay slate 600\nYellow slate with limestone 800\nMassive blue limestone 3,000\nGreen shale and grit 20",
        "25 sacks of barley,\n3 casks of salt fish,\n1500 roof slates,\n12 head of cattle,",
        "\n".join(["Number of", "boats in", "the year.", "Tolls", "Paid", *map(str, range(1100, 1130))]),
    ],
)
def test_a_table_is_whole_and_apart(table):
    cleaned = between_prose(table)
    assert cleaned.texts("table") == [table]
    assert len(cleaned.texts("paragraph")) == 2


@pytest.mark.parametrize("title", ["TABLE 3", "Table 3", "Chapter 3"])
def test_a_title_that_ends_in_a_figure_is_no_row(title):
    assert between_prose(f"\n{title}\n\n{FIGURES}").texts("table") == [FIGURES]


def test_prose_that_ends_or_opens_with_a_figure_stays_out_of_the_table():
    cleaned = Cleaned(
        [f"{prose(1)}\nuntil the year 1861\n{FIGURES}\nThe boats that crossed in that year were 412\n{prose(2)}"]
    )
    assert cleaned.texts("table") == [FIGURES]


def test_a_numbered_list_is_no_table():
    assert between_prose("1. Warden.\n2. Clerk.\n3. Ferryman.\n4. Boy.").texts("table") == []

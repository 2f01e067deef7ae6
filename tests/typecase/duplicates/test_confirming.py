"""Records made from one formula are no duplicates of each other, and copies are."""

import polars as pl
import pytest

from tests.typecase.duplicates.collection import joined, misread, prose
from typecase.duplicates.confirming import Words, confirmed

RECORD = (
    "Company {} became Company {} of the consolidated regiment, and was mustered out at the close of the war with {} "
    "men under Captain {}, having served through the whole of the campaign in the valley, where it was {} at the "
    "crossing of the river and afterwards did garrison duty in the town until the order came for its discharge."
)
FIRST = ("A", "G", 61, "Moor", "engaged")


def confirmed_parts(items):
    with joined(items) as database:
        found, parts = (database.table(name).pl() for name in ("passages", "parts"))
    assert found.height, "the fingerprints take them for copies"
    kept = (
        confirmed(own, parts.filter(item=own["item"][0]), lambda item: Words(items[item]))
        for own in found.partition_by("item")
    )
    return set(pl.concat(kept)["item", "part"].rows())


def volume(*records):
    return [text for n, record in enumerate(records) for text in (prose(f"{n} {record}", 60), RECORD.format(*record))]


@pytest.mark.parametrize(("place", "other"), [(1, "C"), (2, 67), (3, "Moore"), (4, "captured")])
def test_within_a_volume_one_other_fact_makes_another_record(place, other):
    assert confirmed_parts({"history": volume(FIRST, (*FIRST[:place], other, *FIRST[place + 1 :]))}) == set()


def test_within_a_volume_a_passage_that_is_only_misread_is_a_copy():
    parts = volume(FIRST, ("A", "G", 61, "Moor", "eugaged"))
    assert confirmed_parts({"history": [*parts[:3], parts[3].replace("Captain", "Captaiu")]}) == {("history", 3)}


def test_the_records_of_two_volumes_of_a_series_are_no_copies():
    series = {
        name: volume((letter, letter, men, name.title(), "engaged"))
        for name, letter, men in (("reed", "B", 4), ("wend", "K", 90))
    }
    assert confirmed_parts(series) == set()


def test_two_scans_are_copies_though_some_names_and_figures_are_misread():
    parts = [f"{prose(n, 30)} Moor {n}1 {prose(-n - 1, 30)}" for n in range(8)]
    scans = {"first": parts, "second": [misread(part, 0.02, seed) for seed, part in enumerate(parts)]}
    assert confirmed_parts(scans) == {("second", part) for part in range(8)}


def test_a_name_that_opens_a_record_tells_it_from_the_next():
    records = {name: [prose(name, 60), f"{name} enlisted. {RECORD.format(*FIRST)}"] for name in ("Hall", "Reed")}
    assert confirmed_parts({"history": [*records["Hall"], *records["Reed"]]}) == set()

"""The engine on made-up prose, in which every copy is known."""

import random

import polars as pl
import pytest

from tests.typecase.duplicates.collection import cut, duplicates, joined, loaded, misread, prose, store
from typecase.duplicates import published
from typecase.duplicates.clusters import members_query
from typecase.duplicates.pairs import join_pairs, update_pairs
from typecase.duplicates.passages import RELATED
from typecase.home.settings import Duplicates

BOOK = prose("book", 6000)


def marked_share(found, item, parts):
    return sum(len(parts[part]) for owner, part in found if owner == item) / sum(map(len, parts))


@pytest.mark.parametrize(("noise", "least_match"), [(0, 0.2), (0.02, 0.2), (0.05, 0.2), (0.1, 0.05)])
def test_a_copy_is_found_through_noise_and_other_edges(noise, least_match):
    copy = cut(misread(BOOK, noise), 2)
    found = duplicates({"good": cut(BOOK, 1), "copy": copy, "other": cut(prose("other", 3000), 3)}, least_match)
    assert marked_share(found, "copy", copy) > (0.95 if noise < 0.1 else 0.8)
    assert {(item, of_item) for (item, _), (of_item, _) in found.items()} == {("copy", "good")}


def test_a_duplicate_names_the_part_that_holds_most_of_it():
    first, second = prose(1, 100), prose(2, 100)
    items = {"a": [first, second], "b": [first[:-300], first[-300:] + second[:60], second[60:]]}
    assert duplicates(items) == {("b", 0): ("a", 0), ("b", 1): ("a", 0), ("b", 2): ("a", 1)}


def test_quotations_are_found_in_another_item_and_in_their_own():
    quoted = prose("quoted", 70)
    items = {
        "a": [f"{prose(1, 200)} {quoted} {prose(2, 200)}", prose(3, 99), quoted],
        "b": [prose(4, 99), quoted.upper(), f"{prose(5, 40)} {quoted}"],
    }
    assert duplicates(items) == {("a", 2): ("a", 0), ("b", 1): ("a", 0)}


def test_ideographs_are_matched_too():
    chance = random.Random(0)
    text = "".join(chr(chance.randint(0x4E00, 0x5E00)) for _ in range(400))
    assert set(duplicates({"a": [text], "b": [text[:90], text[90:]]})) == {("b", 0), ("b", 1)}


def test_leaders_number_tables_and_stock_phrases_make_no_clusters():
    def item(seed):
        chance = random.Random(seed)
        phrase = "In witness whereof I have hereunto set my hand and caused the seal of the county to be affixed."
        table = "\n".join(" ".join(chance.choices(("0", "0", "10", "100"), k=12)) for _ in range(40))
        return [prose(seed, 80), phrase, prose(seed + 9, 80), "Page " + ". " * 300 + "o e " * 200, table]

    assert duplicates({"a": item(1), "b": item(2), "c": item(3)}) == {}


def test_the_same_form_with_other_figures_is_no_copy():
    def report(year):
        chance = random.Random(year)
        return [" ".join(f"{prose(line, 14)} {chance.randint(1000, 9999)}." for line in range(12))]

    assert duplicates({"1871": report(1871), "1872": report(1872), "again": report(1871)}) == {
        ("again", 0): ("1871", 0)
    }


def test_entries_written_to_one_formula_are_no_copies():
    def entry(number):
        return " ".join(f"{prose(clause, 5)} {prose(f'{number} {clause}', 2)}" for clause in range(14))

    assert duplicates({"flora": [f"{entry(number)} {prose(f'own {number}', 12)}" for number in range(12)]}) == {}


def test_no_part_is_marked_by_a_chain_of_matches():
    # Each part is nine tenths of the one before, so the last shares nothing with the first.
    words = prose("chain", 400).split()
    items = {f"{step:02d}": [" ".join(words[15 * step : 15 * step + 150])] for step in range(12)}
    found = duplicates(items)
    kept = {word for item, (text,) in items.items() if (item, 0) not in found for word in text.split()}
    assert found and all(len(set(text.split()) & kept) > 0.78 * len(set(text.split())) for (text,) in items.values())
    assert not set(found.values()) & set(found)


@pytest.mark.parametrize("seed", range(6))
def test_dropping_every_duplicate_loses_no_passage(seed):
    chance = random.Random(seed)
    stock = [prose(f"{seed} {index}", chance.randint(45, 120)) for index in range(40)]

    def item(number):
        start = chance.randrange(20)
        run = [passage for passage in stock[start : start + chance.randint(5, 30)] if chance.random() > 0.1]
        run.insert(chance.randrange(len(run)), prose(f"own {seed} {number}", 45))
        return run

    sources = {str(number): item(number) for number in range(9)}
    items = {name: cut(" ".join(run), name, 20, 500) for name, run in sources.items()}
    found = duplicates(items)
    kept = " ".join(text for name, parts in items.items() for n, text in enumerate(parts) if (name, n) not in found)
    assert len(found) > 10 and not set(found.values()) & set(found)
    for words in {tuple(passage.split()) for run in sources.values() for passage in run}:
        assert any(" ".join(words[start : start + 3]) in kept for start in range(len(words) - 2))


def test_many_copies_cost_pairs_in_proportion_and_leave_one():
    passage = prose("repeated", 50)

    def count(copies):
        with joined({"a": [passage] * copies}) as database:
            return database.sql("select count(*) from pairs").fetchall()[0][0]

    assert count(2000) < 4.1 * count(500)
    assert duplicates({"a": [passage] * 500}) == {("a", part): ("a", 0) for part in range(1, 500)}


def pairs_by(join, database):
    join(database, Duplicates(copies_compared=2))
    return database.sql("from pairs order by all").pl()


@pytest.mark.parametrize("seed", range(4))
def test_joining_only_what_changed_gives_the_same_pairs(seed):
    chance = random.Random(seed)
    copies = {str(number): cut(misread(BOOK[:4000], 0.02, number), number) for number in range(9)}
    before = dict(list(copies.items())[:7])
    after = dict(copies)
    del after[chance.choice("012")]
    after[changed := chance.choice("3456")] = cut(BOOK[2000:6000], 0)
    order = [item for item in after if item in before and item != changed]
    unchanged = pl.DataFrame({"item": order})
    for item in (changed, "7", "8"):
        order.insert(chance.randint(0, len(order)), item)
    with loaded(before) as database:
        old = pairs_by(join_pairs, database)
    with loaded({item: after[item] for item in order}) as database:
        store(database, "old_pairs", [old])
        store(database, "unchanged", [unchanged])
        fresh, updated = pairs_by(join_pairs, database), pairs_by(update_pairs, database)
    assert fresh.height and updated.equals(fresh)


@pytest.mark.parametrize("prints_per_mb", [0.05, 0.005])
def test_joining_in_slices_gives_the_same_pairs(monkeypatch, prints_per_mb):
    with loaded({"a": [BOOK[:20_000]], "b": [misread(BOOK[:20_000], 0.02)]}) as database:
        database.execute("delete from prints where bucket not between 40 and 59")
        whole = pairs_by(join_pairs, database)
        monkeypatch.setattr("typecase.duplicates.pairs._PRINTS_PER_MB", prints_per_mb)
        assert whole.height and pairs_by(join_pairs, database).equals(whole)


def test_related_items_give_the_overlap_of_each_side():
    with joined({"whole": cut(BOOK, 1), "bound in": cut(BOOK[: len(BOOK) // 4], 2)}) as database:
        ((item, of_item, _, overlap, of_overlap),) = database.sql(RELATED).fetchall()
    assert (item, of_item, round(overlap, 2), round(of_overlap, 2)) == ("bound in", "whole", 1, 0.25)


def test_the_published_method_finds_every_pair_within_five_bits_and_joins_them():
    chance, hashes = random.Random(0), []
    for _ in range(60):
        centre = chance.getrandbits(128)
        hashes += [centre ^ sum(1 << bit for bit in chance.sample(range(128), flips)) for flips in (0, 1, 4, 5, 6)]
    hashes.append(hashes[0])
    near = {(b, a) for b in range(len(hashes) - 1) for a in range(b) if (hashes[a] ^ hashes[b]).bit_count() <= 5}
    with loaded({"a": ["text"] * len(hashes)}) as database:
        rows = pl.DataFrame({"item": "a", "part": range(len(hashes)), "simhash": [f"{each:032x}" for each in hashes]})
        store(database, "simhashes", [rows])
        published.join_pairs(database, range(100))
        database.execute("alter table pairs rename to earlier")
        published.join_pairs(database, range(100, 256))
        database.execute("insert into pairs from earlier")
        pairs = database.sql("select position, of_position from pairs").fetchall()
        members = database.sql(members_query(database, published.joined_parts(database))).pl()
    assert sorted(pairs) == sorted(near | {(len(hashes) - 1, 0)})
    kept = dict(members.select("part", "of_part").iter_rows())
    assert all(kept[part] == kept[other] <= other for part, other in pairs)
    assert members["cluster_id"].n_unique() == 60

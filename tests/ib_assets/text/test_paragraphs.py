import random
from itertools import pairwise
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ib_assets.text.paragraphs import LONGEST_PARAGRAPH, SHORTEST_PARAGRAPH, BlockText, make_paragraphs
from typecase.home.settings import Chunker, Models
from typecase.models import model_for

LEXICAL = model_for("tiling_vectors", Models())


def prose(subject, count, seed=0):
    """Sentences of 50 characters, with a vocabulary for each subject."""
    letters, rng = random.Random(subject), random.Random(seed)
    words = ["".join(letters.choices("abcdefghijklmnopqrstuvwxyz", k=4)) for _ in range(12)]
    return [" ".join(rng.choices(words, k=10)) + "." for _ in range(count)]


def book(*parts):
    """A string is a heading, a list is prose and a tuple is a table. Block numbers have gaps, as footnotes leave."""
    blocks = []
    for index, part in enumerate(parts):
        kind, sentences = ("heading", [part]) if isinstance(part, str) else ("paragraph", part)
        kind = "table" if isinstance(part, tuple) else kind
        spans, start = [], 0
        for sentence in sentences:
            spans.append((start, start + len(sentence)))
            start += len(sentence) + 1
        blocks.append(BlockText(2 * index, kind, " ".join(sentences), spans))
    return blocks


def tile(blocks, chunker="texttiling", long_block=3000):
    return make_paragraphs(blocks, chunker, long_block, LEXICAL)


def first_blocks(paragraphs):
    return [paragraph.spans[0][0] // 2 for paragraph in paragraphs]


def size(paragraph):
    return sum(end - start + 1 for _, start, end in paragraph.spans)


PARTS = st.sampled_from(["CHAPTER I.", "Of Bees"]) | st.builds(prose, st.integers(0, 3), st.integers(0, 25))


@given(st.lists(PARTS, max_size=12), st.sampled_from(get_args(Chunker)), st.sampled_from([200, 600, 3000]))
def test_paragraphs_hold_every_sentence_once_and_follow_print(parts, chunker, long_block):
    blocks = {block.block: block for block in book(*parts)}
    paragraphs = tile(list(blocks.values()), chunker, long_block)
    spans = [span for paragraph in paragraphs for span in paragraph.spans]
    held = [(block, own) for block, start, end in spans for own in blocks[block].sentences if start <= own[0] < end]
    assert held == [(block.block, own) for block in blocks.values() for own in block.sentences]
    assert all(b - a in (0, 1) for a, b in pairwise([0, *(paragraph.section for paragraph in paragraphs)]))
    if chunker == "texttiling_plain":
        return
    for block, start, end in spans:
        assert (start, end) == (0, len(blocks[block].text)) or len(blocks[block].text) > long_block
    for paragraph in paragraphs:
        headings = [blocks[block].kind == "heading" for block, _, _ in paragraph.spans]
        assert headings == sorted(headings, reverse=True)
        assert not headings[-1] or paragraph is paragraphs[-1]


@pytest.mark.parametrize("chunker", ["texttiling", "c99"])
def test_short_blocks_are_gathered_by_subject(chunker):
    paragraphs = tile(book(*(prose(subject, 1, seed) for subject in range(4) for seed in range(14))), chunker)
    assert first_blocks(paragraphs) == [0, 14, 28, 42]


@pytest.mark.parametrize("chunker", ["texttiling", "texttiling_plain", "c99"])
def test_a_long_block_is_cut_to_size_even_on_one_subject(chunker):
    for sentences in (prose(0, 400), prose(0, 1) * 400):
        sizes = [size(paragraph) for paragraph in tile(book(sentences), chunker)]
        assert min(sizes) >= SHORTEST_PARAGRAPH
        assert max(sizes) <= LONGEST_PARAGRAPH


def test_only_plain_tiling_cuts_inside_a_printed_paragraph():
    blocks = book(prose(0, 14) + prose(1, 14))
    assert [paragraph.spans for paragraph in tile(blocks)] == [[(0, 0, 1427)]]
    assert [paragraph.spans for paragraph in tile(blocks, "texttiling_plain")] == [[(0, 0, 713)], [(0, 714, 1427)]]


@given(st.lists(PARTS | st.just(("Oats 12 4", "Rye 9 6")), max_size=12), st.sampled_from(get_args(Chunker)))
def test_a_table_shares_no_paragraph_with_prose(parts, chunker):
    blocks = {block.block: block for block in book(*parts)}
    for paragraph in tile(list(blocks.values()), chunker):
        kinds = [blocks[block].kind for block, _, _ in paragraph.spans]
        assert "table" not in kinds or kinds == ["heading"] * kinds.count("heading") + ["table"] * kinds.count("table")


@pytest.mark.parametrize("chunker", get_args(Chunker))
def test_a_table_keeps_its_heading_and_parts_the_prose_around_it(chunker):
    blocks = book(prose(0, 1), "PRICES", ("Oats 12 4",), prose(0, 1))
    assert first_blocks(tile(blocks, chunker)) == [0, 1, 3]


@pytest.mark.parametrize("chunker", ["texttiling", "texttiling_plain", "c99"])
def test_a_long_table_is_cut_only_between_rows(chunker):
    (table,) = book(tuple(prose(0, 90) + prose(1, 90)))
    ends = {end for _, end in table.sentences[6::7]}
    table = table._replace(text="".join("\n" if at in ends else each for at, each in enumerate(table.text)))
    starts = [paragraph.spans[0][1] for paragraph in tile([table], chunker)]
    assert len(starts) > 3
    assert {table.text[start - 1] for start in starts[1:]} == {"\n"}


def test_printed_keeps_each_block_with_its_heading():
    assert first_blocks(tile(book("Of Bees", prose(0, 1), prose(0, 1), prose(1, 100)), "printed")) == [0, 2, 3]


CHAPTERS = ["CHAPTER XII.", "Chap. 3. Of Bees", "BOOK THE FIRST", "Zweites Kapitel.", "IV.", "ГЛАВА ВТОРАЯ", "第三回"]
OTHERS = ["Of Bees", "Parts of Speech", "I Go to Sea", "THE BOOK", "Book of Job", "C. Julius Caesar", "Letter Writing"]


@pytest.mark.parametrize("heading", CHAPTERS + OTHERS)
def test_a_chapter_opens_a_section(heading):
    paragraphs = tile(book(prose(0, 3), "THE HIVE", heading, prose(0, 3)))
    assert first_blocks(paragraphs) == [0, 1]
    assert paragraphs[1].section == (heading in CHAPTERS)


def test_sections_follow_the_subject_where_there_are_no_headings():
    paragraphs = tile(book(*(prose(subject, 10, seed) for subject in range(3) for seed in range(12))), "printed")
    assert [paragraph.section for paragraph in paragraphs] == [0] * 12 + [1] * 12 + [2] * 12

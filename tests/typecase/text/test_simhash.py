import mmh3
import pytest
from hypothesis import given
from hypothesis import strategies as st

from typecase.text.normalise import hard
from typecase.text.simhash import WINDOW, simhashes


def plain_simhash(text):
    text = hard(text).lower()
    grams = [text[at : at + 9] for at in range(len(text) - 8)]
    features = [text] if len(text) < 18 else [gram for gram in grams if len(set(gram)) >= 4]
    hashes = [mmh3.hash128(feature.encode(), seed=0, signed=False) for feature in features]
    return sum(1 << bit for bit in range(128) if 2 * sum(h >> bit & 1 for h in hashes) >= len(hashes))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "seventeen letters",
        "eighteen letters..",
        "." * 40,
        "The tide turned at four . . . . . . . . and the boats came in. " * 80,
        "Ἡ θάλασσα ἦτο γαληνία. Море было тихо. 海は静かだった、舟は港へ帰った。𝔊𐌰𐌱𐌲𐌳𐌴𐌵𐌶𐌷𐌸𐌹",
    ],
    ids=["empty", "hashed whole", "shortest with grams", "no feature", "long", "every width of UTF-8"],
)
def test_matches_the_plain_definition(text):
    assert simhashes([text]) == [plain_simhash(text)]


@given(st.lists(st.text(max_size=60) | st.text("ab .é海\n", max_size=60), max_size=4))
def test_matches_the_plain_definition_on_any_text(texts):
    assert simhashes(texts) == [plain_simhash(text) for text in texts]


@pytest.mark.parametrize("after", ["", "a" * WINDOW], ids=["at the end", "in the middle"])
def test_no_feature_is_lost_or_doubled_where_windows_meet(after):
    # A run of one letter has no feature, so each of the few that there are can turn the vote.
    words = "é海𐌰 tide"
    expected = plain_simhash("a" * 20 + words + after[:20])
    texts = ["a" * (WINDOW - back) + words + after for back in range(30)]
    assert simhashes(texts) == [expected] * 30


def test_ignores_case_line_breaks_and_typography():
    first, second = simhashes(["The “ﬁrst” boat—\nand the last", 'the "first" BOAT- and the last'])
    assert first == second

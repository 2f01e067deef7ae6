import pytest

from typecase.text.hidden_misreading import with_hidden_misreadings
from typecase.text.passage_misreading import Passages

PLAIN = "The miller said that he would have the boat ready."


def english(*texts):
    return Passages.of(texts, ["eng"] * len(texts))


def test_a_passage_among_faults_or_mended_words_is_doubted_and_a_distant_one_is_not():
    among_faults = with_hidden_misreadings(english(*[PLAIN] * 30), [0] + [0.02] * 5 + [0] * 24, [0] * 30)
    among_mended = with_hidden_misreadings(english(*[PLAIN] * 30), [0] * 30, [0] + [1] * 5 + [0] * 24)
    assert (among_faults[0], among_mended[0]) == pytest.approx((0.005, 0.05 / 6))
    assert (among_faults[-1], among_mended[-1]) == pytest.approx((0, 0))


@pytest.mark.parametrize(
    ("text", "language"), [("^ .,-■ ii'", "eng"), ("Gallia est omnis divisa in partes tres", "lat")]
)
def test_a_plate_or_another_language_costs_its_neighbour_nothing(text, language):
    assert with_hidden_misreadings(Passages.of([PLAIN, text], ["eng", language]), [0, 1], [0, 0]) == [0, 1]


@pytest.mark.parametrize(
    ("text", "share"),
    [
        *(
            ("It was Isabel s fan", 0.2),
            ("Oh you ll do", 0.25),
            ("They left then- house", 0.25),
            ("On the 21 st", 0.25),
        ),
        *(("It was Isabel's fan", 0), ("A two- or three-masted ship", 0), ("It cost 2 s. 6 d. in all", 0)),
    ],
)
def test_what_a_lost_apostrophe_or_a_false_break_leaves_counts_as_misread(text, share):
    assert with_hidden_misreadings(english(text), [0], [0]) == [pytest.approx(share)]


def test_a_volume_with_no_passage_has_no_share():
    assert with_hidden_misreadings(english(), [], []) == []

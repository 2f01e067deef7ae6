"""The quick ways to space, count and cut text agree with the plain ones."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nupunkt import PunktTrainer

from typecase.text.normalise import single_spaced
from typecase.text.sentences.abbreviations import train
from typecase.text.tokens import code_points, count_tokens
from typecase.text.vocabulary import count_words


@given(st.text("abſ章𝔞\x00\ud800 \n\t\u00a0\u3000\x1c", max_size=60))
def test_tokens_are_those_of_split(text):
    assert single_spaced(text) == " ".join(text.split())
    spellings, uses = count_tokens(code_points(single_spaced(text)))
    assert list(zip(spellings.split(), uses, strict=True)) == list(Counter(text.split()).items())


@pytest.mark.parametrize(
    ("lines", "counts"),
    [
        ([], {}),
        (["-", "", "a"], {}),
        (["-Tide- tide--mill, TIDE⸗mill."], {"tide": 2, "mill": 1, "tide-mill": 1}),
        (["The fer\u00adry cros\u00ad", "sed over."], {"the": 1, "ferry": 1, "over": 1}),
        (["one", "two", "three four 5."], {"four": 1}),
    ],
)
def test_only_whole_words_are_counted(lines, counts):
    assert count_words(lines).counts == counts


def test_nupunkt_learns_the_same_from_the_quick_tokens():
    text = (
        'Capt. Orme\'s boat (see p. 4), "the Wren"--sank . . . at last.\nThe crew, viz. two men, swam; who knew?\n' * 9
    )
    plain = PunktTrainer(text, include_common_abbrevs=False).get_params()
    learnt = train(text)
    assert "capt" in learnt.abbrev_types
    assert (learnt.abbrev_types, learnt.ortho_context) == (plain.abbrev_types, plain.ortho_context)

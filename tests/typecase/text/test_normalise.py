from hypothesis import given
from hypothesis import strategies as st

from typecase.text.normalise import fold, hard, soft


def test_soft_keeps_what_was_printed():
    assert soft("\ufeff  “ﬁne”\u00a0 cafe\u0301 — ſo \r\n\r\nnext\n") == "“ﬁne” café — ſo\n\nnext"


def test_hard_flattens_for_matching():
    assert hard("“ﬁne”\n har\u00adbour — ſo") == '"fine" harbour - so'


def test_fold_leaves_dashes_and_accents():
    assert fold("“ﬁne” café — ſo’s") == '"fine" café — so\'s'


@given(st.text())
def test_soft_is_settled_after_one_pass(text):
    assert soft(soft(text)) == soft(text)

import pytest
from hypothesis import given
from hypothesis import strategies as st

from typecase.text.language import detect_language, language_code, stated_language, volume_language

ENGLISH = "The harbour was full of boats that morning, and the people of the town came down to watch them sail. "
GERMAN = "Der Hafen war an diesem Morgen voller Boote, und die Leute aus der Stadt kamen herab, um ſie zu ſehen. "


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("en", "eng"),
        ("ENG", "eng"),
        ("ger", "deu"),
        (" German ", "deu"),
        ("en-US", "eng"),
        ("zh_Hant", "zho"),
        ("Greek", "ell"),
        ("grc", "grc"),
        ("iw", "heb"),
        ("Latin", "lat"),
        ("Englsh", None),
        ("", None),
    ],
)
def test_names_become_codes(name, code):
    assert language_code(name) == code


def test_a_statement_gives_its_first_language():
    assert [stated_language(s) for s in ("fre; eng", "und", "mul", None)] == ["fra", None, None, None]


@given(st.text(st.characters()))
def test_detection_takes_any_text(text):
    detect_language(text + "\ud800\x00")


def test_control_characters_do_not_hide_the_language():
    assert detect_language(ENGLISH + "\x01\x85\uffff") == "eng"


def test_a_volume_has_the_language_of_most_of_its_text():
    assert volume_language([ENGLISH * 3] * 30 + [GERMAN * 3] * 70) == "deu"
    assert volume_language(["", "12 34"]) == volume_language([]) == "und"

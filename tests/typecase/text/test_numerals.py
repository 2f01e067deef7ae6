import pytest
from hypothesis import given
from hypothesis import strategies as st

from typecase.text.numerals import Numeral, read_misread_digits, read_numeral, spell


@pytest.mark.parametrize(
    ("text", "value"),
    [("4,047", 4047), ("٤٢", 42), ("४२", 42), ("XLII", 42), ("xiij", 13), ("四十二", 42), ("一〇五", 105), ("מב", 42)],
)
def test_numbers_in_any_script(text, value):
    assert read_numeral(text).value == value


@pytest.mark.parametrize("text", ["", "mild", "4,04", "1234567", "²", "ארץ"])
def test_what_is_no_number(text):
    assert read_numeral(text) is None


@given(st.integers(1, 280))
def test_roman_numerals_read_back(value):
    assert read_numeral(spell(Numeral("roman", value))) == ("roman", value)


def test_digits_read_as_letters():
    assert [read_misread_digits(text) for text in ("IIO", "2I5", "8o", "the")] == [110, 215, 80, None]

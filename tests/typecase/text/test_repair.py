import pytest

from typecase.text.repair import repair_pages


def misread(text, encoding="latin-1"):
    return text.encode().decode(encoding)


@pytest.mark.parametrize("text", ["Grüße à Århus", "Война и миръ", "“Well—yes”"])
def test_double_encoding_is_undone_and_counted(text):
    accents = sum(not c.isascii() for c in text)
    assert repair_pages([misread(text), "plain"]) == ([text, "plain"], {"double_encoding": accents})


def test_damage_done_twice_or_through_windows_1252():
    assert repair_pages([misread(misread("für"))])[0] == ["für"]
    assert repair_pages([misread("it’s", "cp1252")])[0] == ["it’s"]


def test_one_damaged_word_among_sound_ones():
    assert repair_pages(["été à côté du cafÃ© élégant"])[0] == ["été à côté du café élégant"]


@pytest.mark.parametrize("text", ["«L'ÉTÉ» était là", "„Gruß“ und daß“", "IRMÃ” e AMANHÃ” são já", "CAFÉ—"])
def test_sound_text_is_left_alone(text):
    assert repair_pages([text]) == ([text], {})


def test_entities_only_where_most_ampersands_are_escaped():
    assert repair_pages(["&quot;Tar &amp; rope&#33;&quot; &c;"]) == (['"Tar & rope!" &c;'], {"entities": 4})
    printed = ["Smith & Co. & Sons, &c. write &amp; for it"]
    assert repair_pages(printed) == (printed, {})


def test_a_misread_byte_order_mark_goes():
    assert repair_pages(["ï»¿12 THE TIDES", "ï~~13"]) == (["12 THE TIDES", "13"], {"double_encoding": 2})
    assert repair_pages(["\n\nï~~14\n\nTHE TIDES"]) == (["\n\n14\n\nTHE TIDES"], {"double_encoding": 1})

"""What tests/fuzz/run.py has found, each cut down to its cause."""

import pytest

from tests.fuzz import samples
from tests.fuzz.targets import TARGETS
from typecase.errors import BadSetting


def parsed(name, data, folder):
    return TARGETS[name][0](data if isinstance(data, bytes) else data.encode(), folder)


@pytest.mark.parametrize("name", TARGETS)
def test_the_fuzzer_starts_from_input_that_is_read(name, tmp_path):
    assert parsed(name, TARGETS[name][1], tmp_path)


@pytest.mark.parametrize("name", ["hocr", "xhtml", "djvu_xml", "abbyy", "page_xml", "tei"])
def test_an_instruction_inside_a_word_costs_no_text(name, tmp_path):
    text = TARGETS[name][1].replace("<em>", "<?a b?><em>").replace("château", "châ<?a b?>teau")
    assert samples.SENTENCE in parsed(name, text, tmp_path).pages[0].text


def test_tags_left_open_in_a_reading_order(tmp_path):
    text = samples.PAGE_XML.replace("<OrderedGroup>", "<OrderedGroup>" + "<a>" * 1200 + "</a>" * 1200)
    assert parsed("page_xml_layout", text, tmp_path).regions[0].text == samples.SENTENCE


@pytest.mark.parametrize("name", ["mets", "issue_mets"])
@pytest.mark.parametrize("root", ["<div/>", '<FLocat href="1.tif"/>'])
def test_a_mets_file_of_which_only_a_part_is_left_lists_nothing(name, root, tmp_path):
    read = parsed(name, root, tmp_path)
    assert read.pages == []


@pytest.mark.parametrize("path", ["a\\u0000.csv", "~no such user/a.csv"])
def test_a_setting_that_can_be_no_path_is_named(path, tmp_path):
    with pytest.raises(BadSetting, match=r"enrichment\.thesaurus_file is .* no path"):
        parsed("settings", samples.SETTINGS.replace("thé.csv", path), tmp_path)


@pytest.mark.parametrize("name", ["thesaurus", "meta_json", "rows"])
def test_half_a_surrogate_pair_in_json_is_a_question_mark(name, tmp_path):
    assert "du ?, où" in str(parsed(name, TARGETS[name][1].replace("château", "\\ud800"), tmp_path))

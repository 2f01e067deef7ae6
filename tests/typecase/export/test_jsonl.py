import json
from pathlib import Path

from typecase.export.jsonl import names_a_split, typed_first_file


def test_only_what_later_files_have_a_value_for_is_made_blank_and_on_one_line(tmp_path):
    first = {"year": None, "never": None, "notes": [], "crops": [{"box": [1], "engine": None}]}
    later = {"year": 1871, "never": None, "notes": ["a"], "crops": [{"box": [2], "engine": "b"}]}
    for name, rows in {"a": [], "b": [first, first], "c": [later]}.items():
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    file, text = typed_first_file(tmp_path.iterdir())
    blank = {"year": 0, "never": None, "notes": [""], "crops": [{"box": [1], "engine": ""}]}
    assert (file.name, list(map(json.loads, text.splitlines()))) == ("b", [first, blank])
    file.write_text(text)
    assert typed_first_file(tmp_path.iterdir()) is None


def test_a_name_that_datasets_takes_for_a_split_is_noticed():
    names = ["test.jsonl", "night-train-1871.jsonl", "contest.jsonl", "devon.jsonl"]
    assert [names_a_split([Path(name)]) for name in names] == [True, True, False, False]

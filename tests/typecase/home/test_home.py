import json

import pytest

from typecase.errors import BadSetting
from typecase.home import FORMAT_VERSION, home_at, open_home
from typecase.home.files import replacing, write_text


def test_the_option_wins_over_the_environment_and_that_over_the_default(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TYPECASE_HOME", raising=False)
    assert home_at().path == tmp_path / "typecase-home"
    monkeypatch.setenv("TYPECASE_HOME", "named")
    assert home_at().path == tmp_path / "named"
    assert home_at("given").path == tmp_path / "given"


def test_a_home_is_made_only_when_asked(tmp_path):
    with pytest.raises(BadSetting, match="not a Typecase home"):
        open_home(tmp_path)
    assert not any(tmp_path.iterdir())
    assert open_home(tmp_path, create=True) == open_home(tmp_path)


@pytest.mark.parametrize(
    ("marker", "message"),
    [(json.dumps({"format": FORMAT_VERSION + 1}), "Upgrade Typecase"), ("", "damaged"), ("[]", "damaged")],
)
def test_a_newer_or_damaged_home_is_refused_and_left_alone(tmp_path, marker, message):
    home_at(tmp_path).marker.write_text(marker)
    with pytest.raises(BadSetting, match=message):
        open_home(tmp_path, create=True)
    assert home_at(tmp_path).marker.read_text() == marker


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write_text(tmp_path / "file", "old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "file") as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]

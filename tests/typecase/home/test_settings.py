import pytest

from typecase.errors import BadSetting
from typecase.home.settings import Models, Settings
from typecase.home.settings_file import load_settings, save_settings


@pytest.fixture
def file(tmp_path):
    return tmp_path / "typecase.toml"


def test_no_file_means_the_defaults(file):
    assert load_settings(file) == Settings()


def test_saving_keeps_comments_and_other_settings(file):
    file.write_text('# For the small laptop.\n[books]\nshard_size = 50  # was 200\nchunker = "c99"\n')
    save_settings(file, ["books.shard_size=7", "limits.file_mb = 5"])
    assert file.read_text().startswith('# For the small laptop.\n[books]\nshard_size = 7  # was 200\nchunker = "c99"\n')
    assert load_settings(file).limits.file_mb == 5


def test_a_file_from_a_windows_editor_is_read(file):
    file.write_bytes(b"\xef\xbb\xbf[books]\r\nshard_size = 3\r\n")
    assert load_settings(file).books.shard_size == 3


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("books.shardsize=2", "Did you mean books.shard_size"),
        ("zzz=2", "The settings are books.shard_size"),
        ("books.shard_size", "section.name=value"),
        ("books.shard_size=0", "greater than or equal to 1"),
        ("books.shard_size=many", "books.shard_size is 'many'"),
        ("books.chunker=best", "'texttiling'"),
    ],
)
def test_a_wrong_assignment_is_explained_and_nothing_is_saved(file, assignment, message):
    with pytest.raises(BadSetting, match=message):
        save_settings(file, ["books.long_block=500", assignment])
    assert not file.exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[books]\nchunkr = 'c99'", "Did you mean books.chunker"),
        ("[books]\nshard_size = -1", "books.shard_size is -1"),
        ("[books\n", "not valid TOML"),
        ("books = 3", "books is 3"),
    ],
)
def test_a_wrong_file_is_named(file, text, message):
    file.write_text(text)
    with pytest.raises(BadSetting, match=message) as caught:
        load_settings(file)
    assert str(file) in str(caught.value)


def test_an_assignment_mends_a_wrong_value_in_the_file(file):
    file.write_text("[books]\nshard_size = -1\n")
    save_settings(file, ["books.shard_size=4"])
    assert load_settings(file).books.shard_size == 4


def test_a_models_folder_is_found_from_any_directory_and_moves_with_the_home(tmp_path, monkeypatch):
    for folder in ("home/models/types", "german", "tessdata", "rules"):
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    given = ["text_types=home/models/types", "entities=a/b, deu=german", "crops=rules", "bpb=owner/name"]
    save_settings(tmp_path / "home/typecase.toml", ["ocr.tessdata=tessdata", *(f"models.{each}" for each in given)])
    moved = (tmp_path / "home").rename(tmp_path / "moved")
    monkeypatch.chdir(tmp_path / "german")
    settings = load_settings(moved / "typecase.toml")
    assert settings.ocr.tessdata == str(tmp_path / "tessdata")
    assert settings.models == Models(
        text_types=str(moved / "models/types"),
        entities=f"a/b, deu={tmp_path / 'german'}",
        crops="rules",
        bpb="owner/name",
    )

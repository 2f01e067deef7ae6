"""The annotations' tables, made by the real graph."""

import subprocess
import sys
import textwrap

import numpy as np
import pytest

from ib_assets.annotations.stats import bpb_summary, language_distribution
from ib_assets.annotations.tables import EDIT_COUNTS
from orchestration.pipelines import TABLES
from tests.orchestration.running import computed_by, sql, typecase, write_book
from tests.typecase.text.invented import invented_texts
from typecase.home import open_home
from typecase.home.views import connect
from typecase.text.byte_ngrams import bits_per_byte, train
from typecase.text.counts import count_text

_LANGUAGE = "epo"


def write_invented(path, seed):
    paragraphs = [textwrap.fill(f"{text.capitalize()}.", 64) for text in invented_texts(600, 100, seed)]
    path.write_text("\f".join("\n\n".join(paragraphs[at : at + 3]) for at in range(0, 600, 3)), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("annotations")
    home, options = folder / "home", ("--home", folder / "home", "--workers", 1)
    invented = [write_invented(folder / f"invented{seed}.txt", seed) for seed in (1, 2)]
    typecase("books", *invented, "--language", _LANGUAGE, "--until", "book_volumes", *options)
    (folder / "figures.txt").write_text("1 2 3\f4 5 6", encoding="utf-8")
    typecase(
        "books", write_book(folder / "ferry.txt", "Wend"), folder / "figures.txt", "--until", "book_stats", *options
    )
    typecase("run", "--until", "book_notes", *options)
    return home


def rows(home, table, name):
    with connect(open_home(home), TABLES) as connection:
        return connection.sql(f"from {table} where volume_id like ? order by all", params=[f"{name}%"]).pl()


def test_every_volume_and_paragraph_is_annotated(home):
    assert sql(home, "from rejects") == []
    assert sql(home, "select count(*) from book_stats join book_notes using (volume_id)") == [(4,)]
    # The table of tolls is a paragraph of its own, with too few words to tell.
    languages = rows(home, "book_paragraph_languages", "ferry")["language"].to_list()
    paragraphs = sql(home, "select text from book_paragraphs where volume_id like 'ferry%' order by paragraph")
    assert languages == ["und" if text.startswith("Waggons") else "eng" for (text,) in paragraphs]
    for table in ("book_bpb", "book_paragraph_languages"):
        assert rows(home, table, "")[:, :2].equals(rows(home, "book_paragraphs", "")[:, :2])


def test_a_volume_is_scored_by_the_other_volumes_alone(home):
    ((volumes, passages),) = sql(home, f"select volumes, passages from book_byte_models where language = '{_LANGUAGE}'")
    (other,) = (own for volume, own in zip(volumes, passages, strict=True) if volume.startswith("invented2"))
    scores, texts = rows(home, "book_bpb", "invented1"), rows(home, "book_paragraphs", "invented1")["text"]
    # A short passage of the sample may be left out, for a phrase that both volumes hold.
    assert scores["bpb"].to_list() == pytest.approx(bits_per_byte(train(other), texts.to_list()), rel=0.03)
    assert scores["bpb"].mean() > 1.03 * np.mean(bits_per_byte(train(texts.to_list()), texts.to_list()))
    assert scores.select("model", "used_own_text").unique().rows() == [(f"ngram:{_LANGUAGE}", False)]
    assert rows(home, "book_bpb", "ferry")["used_own_text"].all()
    assert sum(map(len, other)) < 0.3 * texts.str.len_chars().sum()


def test_stats_count_the_body_and_nothing_else(home):
    stats, paragraphs = rows(home, "book_stats", "ferry").row(0, named=True), rows(home, "book_paragraphs", "ferry")
    counts = count_text(" ".join(" ".join(paragraphs["text"]).split()))
    assert {name: stats[name] for name in vars(counts)} == vars(counts)
    assert (stats["paragraph_count"], stats["section_count"]) == (paragraphs.height, paragraphs["section"].max() + 1)
    assert paragraphs.height < stats["sentence_count"] < rows(home, "book_sentences", "ferry").height
    assert stats["bpb_median"] == pytest.approx(np.median(rows(home, "book_bpb", "ferry")["bpb"]))


def test_the_distribution_leaves_out_the_unknown_and_the_rare():
    assert language_distribution(["fra"] * 5 + ["und"] * 9 + ["eng"] * 6 + ["lat"] * 4) == [
        {"language": "eng", "proportion": 0.4},
        {"language": "fra", "proportion": 0.3333},
    ]


def test_percentiles_are_interpolated_over_the_scored_paragraphs():
    expected = {"min": 1, "max": 6, "median": 2, "avg": 3, "p10": 1.2, "p30": 1.6, "p70": 3.6, "p90": 5.2}
    assert bpb_summary([6, None, 1, 0, 2]) == pytest.approx({f"bpb_{name}": value for name, value in expected.items()})
    assert set(bpb_summary([None]).values()) == {None}


def test_notes_count_each_cleaning_step(home):
    notes = rows(home, "book_notes", "ferry").row(0, named=True)
    heads = rows(home, "book_lines", "ferry").filter(role="running_head").height
    edits = sum(map(len, rows(home, "book_blocks", "ferry")["edits"]))
    assert notes["running_head_lines"] == heads > 1
    assert sum(notes[column] for column, _ in EDIT_COUNTS.values()) == edits > 0
    assert f"Lines set aside: {heads} running heads" in notes["text"]
    assert all(f"Not repaired: {fault}." in notes["text"].split("\n") for fault in notes["not_repaired"])


def test_a_new_volume_costs_only_itself_once_the_sample_is_full(home):
    computed_by(home, "run", "--set", "books.model_volumes=1", "--until", "book_stats", "--workers", 1)
    added = write_book(home.parent / "second.txt", "Orle")
    computed = computed_by(home, "books", added, "--until", "book_stats", "--workers", 1)
    assert "book_byte_models" not in computed
    assert computed["book_bpb"] == computed["book_stats"] == 1


def test_the_ngram_model_loads_no_torch():
    script = """
        import sys, polars as pl
        from ib_assets.annotations import notes, rows, stats
        from typecase.home.settings import Settings
        blocks = pl.DataFrame({"text": ["It rained all day."]})
        spans = [[{"block": 0, "start": 0, "stop": 18}]]
        paragraphs = pl.DataFrame({"volume_id": ["a"], "paragraph": [0], "spans": spans})
        model = pl.DataFrame({"language": ["eng"], "volumes": [["b"]], "passages": [[["It snowed all night."]]]})
        assert 0 < rows.bpb(Settings(), blocks, paragraphs, model)["bpb"][0] < 8
        assert not {"torch", "transformers"} & sys.modules.keys()
    """
    assert subprocess.run([sys.executable, "-c", textwrap.dedent(script)], check=False).returncode == 0

"""The two newspaper datasets and the rights cut-off, through the command line."""

import io
import json
import shutil
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from markdown_it import MarkdownIt
from PIL import Image

from newspaper_assets.enrichment.tables import IMAGE_EMBEDDINGS
from newspaper_assets.export import datasets
from newspaper_assets.export.amending import ArticlesAmendment
from newspaper_assets.export.article_rows import reprint_in_story
from newspaper_assets.export.webp import as_webp
from newspaper_assets.stories.tables import STORY_PARTS
from orchestration.app.withdrawal import registries
from orchestration.app.withdrawal.exports import mark_outdated, update_exports
from orchestration.execution.workers import shared_workers
from tests.newspaper_assets import stated_home as stated
from tests.newspaper_assets.stated_home import (
    ADVERT,
    FIRST,
    FRONT,
    LATE,
    POLITICS,
    REPRINT,
    SECOND,
    SECRET,
    TITLE,
    TRADE,
)
from tests.orchestration.running import sql, typecase
from tests.skills import skill_answers
from typecase.home import Home
from typecase.home.settings import Enrichment

TEXT, INT, REAL, LIST = pa.string(), pa.int32(), pa.float32(), pa.list_
WORD = pa.struct([("text", TEXT), ("conf", REAL), ("bbox_xyxy", LIST(INT))])
MEASURES = [
    *[("tokenizability_score", REAL), ("char_count", INT), ("word_count", INT), ("word_count_unique", INT)],
    *[("word_type_token_ratio", REAL), ("sentence_count", INT), ("sentence_count_unique", INT)],
]
TERMS = LIST(pa.struct([("term", TEXT), ("count", INT)]))
MATCHES = [
    ("matches", LIST(pa.struct([("category", TEXT), ("terms", TERMS)]))),
    ("match_count", INT),
    ("term_count", INT),
]


def of_both(fields):
    return [(prefix + name, kind) for prefix in ("tesseract_", "vlm_") for name, kind in fields]


PUBLISHED = [
    ("scan_image", pa.struct([("bytes", pa.binary()), ("path", TEXT)])),
    ("corpus", TEXT),
    ("issue_id_src", TEXT),
    ("newspaper_id_src", TEXT),
    ("newspaper_id_type_gen", TEXT),
    ("page_number_gen", INT),
    ("scan_filename_src", TEXT),
    ("scan_width_src", INT),
    ("scan_height_src", INT),
    ("year_ext", INT),
    ("month_ext", INT),
    ("day_ext", INT),
    ("edition_ext", INT),
    ("metadata_source_gen", TEXT),
    ("city_gen", TEXT),
    ("state_gen", TEXT),
    ("country_gen", TEXT),
    ("language_ext", TEXT),
    ("crop_bbox_gen", LIST(LIST(REAL))),
    ("crop_bbox_conf_gen", LIST(REAL)),
    ("crop_vlm_ocr_gen", LIST(TEXT)),
    ("crop_tesseract_ocr_gen", LIST(pa.struct([("text", TEXT), ("metadata", LIST(WORD))]))),
    ("crop_vlm_ocr_token_count_gen", LIST(INT)),
    ("crop_tesseract_ocr_token_count_gen", LIST(INT)),
    (
        "crop_text_analysis_gen",
        LIST(pa.struct([*of_both(MEASURES), ("vlm_has_table", pa.bool_()), ("vlm_has_markdown", pa.bool_())])),
    ),
    ("crop_classification_gen", LIST(TEXT)),
    ("crop_classification_image_only_gen", LIST(TEXT)),
    ("crop_classification_image_only_conf_gen", LIST(REAL)),
    ("crop_classification_text_only_gen", LIST(TEXT)),
    ("crop_classification_text_only_conf_gen", LIST(REAL)),
    ("crop_language_gen", LIST(TEXT)),
    ("crop_language_conf_gen", LIST(REAL)),
    ("crop_ner_per_gen", LIST(LIST(TEXT))),
    ("crop_ner_per_conf_gen", LIST(LIST(REAL))),
    ("crop_ner_loc_gen", LIST(LIST(TEXT))),
    ("crop_ner_loc_conf_gen", LIST(LIST(REAL))),
    ("crop_ner_org_gen", LIST(LIST(TEXT))),
    ("crop_ner_org_conf_gen", LIST(LIST(REAL))),
    ("crop_subject_gen", LIST(LIST(TEXT))),
    ("crop_subject_conf_gen", LIST(LIST(REAL))),
    ("crop_chronam_thesauri_matches_exp", LIST(pa.struct(of_both(MATCHES)))),
    ("crop_text_embeddings", LIST(LIST(REAL))),
    ("crop_image_embeddings", LIST(LIST(REAL))),
]
PICTURE = "Photograph or illustration"
CUT_OFF = ("--published-before", 1931)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    with shared_workers(1):
        yield stated.shared_home(tmp_path_factory.getbasetemp())


@pytest.fixture(scope="module")
def scans(home):
    export(home, out := home.parent / "scans", "--corpus", "WEND")
    return out


@pytest.fixture(scope="module")
def articles(home):
    export(home, out := home.parent / "articles", "--format", "articles")
    return out


def export(home, out, *options, status=0):
    return typecase("export", "newspapers", out, *options, "--home", home, status=status)


def rows_in(out):
    return [row for path in sorted(out.rglob("*.parquet")) for row in pq.read_table(path).to_pylist()]


def card_of(out):
    return (out / "README.md").read_text(encoding="utf-8")


def contents(out):
    return {path.name: path.read_bytes() for path in out.rglob("*") if path.is_file()}


def test_files_have_the_published_names_columns_and_encoding(scans):
    assert contents(scans).keys() == {"README.md", "SKILL.md", "WEND-part-00000.parquet", "WEND-part-00000.json"}
    file = pq.ParquetFile(scans / "WEND-part-00000.parquet")
    assert len(PUBLISHED) == 43
    assert list(file.schema_arrow)[:43] == [pa.field(name, kind, nullable=True) for name, kind in PUBLISHED]
    features = json.loads(file.schema_arrow.metadata[b"huggingface"])
    assert features == {"info": {"features": {"scan_image": {"_type": "Image"}}}}
    groups = [file.metadata.row_group(number) for number in range(file.num_row_groups)]
    assert [group.num_rows for group in groups] == [10, 4]
    assert (groups[0].column(2).compression, groups[0].column(2).has_offset_index) == ("ZSTD", True)
    issues = list(dict.fromkeys(row["issue_id_src"] for row in rows_in(scans)))
    described = json.loads((scans / "WEND-part-00000.json").read_bytes())
    assert described == {"corpus": "WEND", "chunk_index": 0, "issue_ids": issues, "row_count": 14}
    assert issues[:3] == [FIRST, SECOND, LATE]


def test_a_row_states_its_issues_facts(scans):
    rows = rows_in(scans)
    facts = [tuple(row[name] for name, _ in PUBLISHED[1:18]) for row in rows]
    assert facts[0] == (
        *("WEND", FIRST, "sn00000001", "lccn", 1, "pages/0001.png", 300, 400, 1871, 5, 6, 1),
        *("catalogue", "Boston", "MA", "USA", "eng"),
    )
    assert facts[11][4:] == (3, "0003.png", 300, 400, 1871, 5, 13, 2, "path", *[None] * 4)
    assert facts[13][2:] == (None, None, None, "cutting.png", 300, 400, *[None] * 9)
    assert [row["page_number_gen"] for row in rows[:11]] == list(range(1, 12))
    assert rows[0]["title_ext"] == TITLE


def test_a_rows_lists_are_in_reading_order_and_in_the_published_conventions(scans):
    front, german, blank, *_ = rows_in(scans)
    assert front["crop_id_gen"] == [f"{FRONT}_c{crop}" for crop in (1, 2, 3, 0)]
    assert front["crop_article_id_gen"] == [f"{FRONT}_a{article}" for article in (0, 0, 1, 2)]
    assert (front["crop_bbox_gen"][3], front["crop_bbox_conf_gen"]) == ([20, 320, 280, 380], [1, 1, 1, 0.5])
    assert front["crop_vlm_ocr_gen"][2:] == [None, ADVERT]
    assert front["crop_vlm_ocr_engine_gen"] == ["tesseract"] * 4
    reading = front["crop_tesseract_ocr_gen"][3]
    assert (reading["text"], reading["metadata"][1]) == (
        ADVERT,
        {"text": "for", "conf": 50, "bbox_xyxy": [10, 0, 19, 9]},
    )
    assert front["crop_vlm_ocr_token_count_gen"][2:] == front["crop_tesseract_ocr_token_count_gen"][2:] == [0, 5]
    heading = front["crop_text_analysis_gen"][0]
    assert (heading["tesseract_word_count"], heading["vlm_has_markdown"], heading["vlm_has_table"]) == (4, True, False)
    assert front["crop_classification_gen"] == ["Content", "Content", PICTURE, "Advertisement"]
    answers = [
        front[f"crop_classification_{by}_only{what}_gen"][2] for by in ("image", "text") for what in ("", "_conf")
    ]
    assert answers == [PICTURE, 0.625, "Empty", 0.75]
    assert (front["crop_language_gen"][0], german["crop_language_gen"]) == ("ENG", ["DEU"])
    assert front["crop_language_conf_gen"][1:3] == [np.float32(0.9877), None]
    assert front["crop_ner_per_gen"] == [["LINCOLN"], ["Lincoln"], [], []]
    assert (front["crop_ner_loc_gen"][1], front["crop_ner_loc_conf_gen"][1]) == (["Wend"], [0.9375])
    assert (front["crop_ner_org_gen"][1], german["crop_ner_org_gen"]) == ([], [None])
    assert front["crop_subject_gen"][1:] == [[POLITICS, TRADE], [], [TRADE, POLITICS]]
    matched = front["crop_chronam_thesauri_matches_exp"]
    assert matched[1]["vlm_matches"] == [{"category": "Transport", "terms": [{"term": "ferry", "count": 1}]}]
    assert [each["tesseract_match_count"] for each in matched] == [0, 1, None, 0]
    assert (front["crop_text_embeddings"][2], front["crop_image_embeddings"][3]) == (None, [len(ADVERT), 0.5])
    assert [len(clusters) for clusters in front["crop_reprint_clusters_gen"]] == [1, 1, 0, 0]
    assert all(values == [] for name, values in blank.items() if name.startswith("crop_"))


def test_each_row_holds_its_own_page_as_webp_of_full_contrast(scans):
    for seed, row in enumerate(rows_in(scans)):
        image = Image.open(io.BytesIO(row["scan_image"]["bytes"]))
        assert (image.format, image.size, row["scan_image"]["path"]) == ("WEBP", (300, 400), None)
        edge = np.asarray(image.convert("L"))[:, 50]
        assert (edge < 128).sum() == 40 + 20 * seed
        assert edge.min() < 20 < 235 < edge.max()


def test_a_page_too_long_for_webp_is_shrunk():
    assert Image.open(io.BytesIO(as_webp(np.full((20_000, 100), 200, np.uint8)))).size == (82, 16_383)


def test_no_issue_is_split_between_files(home, scans, tmp_path, monkeypatch):
    monkeypatch.setattr(datasets, "_SCANS_IN_FILE", 2)
    export(home, tmp_path, "--corpus", "WEND")
    described = [json.loads(path.read_bytes()) for path in sorted(tmp_path.glob("*.json"))]
    assert [(each["chunk_index"], each["row_count"]) for each in described] == [(0, 11), (1, 2), (2, 1)]
    assert described[1]["issue_ids"] == [SECOND, LATE]
    assert rows_in(tmp_path) == rows_in(scans)


def test_an_article_has_its_citation_and_its_crops_annotations_merged(home, articles):
    rows = rows_in(articles)
    query = "select story_id, type, headline, text from newspaper_stories"
    assert sorted((r["article_id"], r["type"], r["headline"], r["text"]) for r in rows) == sorted(sql(home, query))
    news, picture, _, german, reprint, *_ = rows
    cited = [news[name] for name in ("title", "date", "edition", "page_number", "state", "scan_filename", "language")]
    assert cited == [TITLE, "1871-05-06", 1, "1", "MA", "pages/0001.png", "eng"]
    assert [(crop["crop_id"], crop["box"]) for crop in news["crops"]] == [
        (f"{FRONT}_c1", [20, 20, 280, 40]),
        (f"{FRONT}_c2", [20, 42, 280, 200]),
    ]
    named = [(each["text"], each["confidence"], each["mentions"], len(each["boxes"])) for each in news["entities"]]
    assert named == [("Lincoln", 1, 3, 3), ("Wend", 0.9375, 0, 0)]
    assert [each["subject"] for each in news["subjects"]] == [POLITICS, TRADE]
    assert news["subjects"][0]["score"] == pytest.approx((0.25 * 23 + 0.75 * 373) / 396)
    assert (german["language"], german["entities"], picture["subjects"], picture["reprints"]) == ("deu", None, [], [])
    ((own,), (later,)) = news["reprints"], reprint["reprints"]
    assert (later["cluster_id"], later["position"], later["first_article_id"]) == (own["cluster_id"], 1, f"{FRONT}_a0")


def test_a_story_has_one_row_for_all_its_pages_and_leaves_with_any_of_them(home, tmp_path):
    copy, second = Home(shutil.copytree(home, tmp_path / "home")), f"{FIRST}_0002"
    stated.run(copy, stated.ANSWERED | {STORY_PARTS: "running_on"}, redo=[(STORY_PARTS, "00000")])
    assert sql(copy.path, f"select crop_article_id_gen[2] from newspaper_export where scan_id = '{FRONT}'") == [
        (f"{FRONT}_a0",)
    ]
    export(copy.path, out := tmp_path / "out", "--format", "articles")
    story, *others = rows_in(out)
    assert story["text"] == f"# LINCOLN AT THE BRIDGE\n\n{stated.STORY}\n\n{stated.GERMAN}"
    assert [story[name] for name in ("story_id", "scan_id", "pages", "scan_ids", "article_ids", "joined_by")] == [
        *(f"{FRONT}_a0", FRONT, ["1", "2"], [FRONT, second], [f"{FRONT}_a0", f"{second}_a0"], "model")
    ]
    assert [(crop["scan_id"], crop["box"]) for crop in story["crops"][1:]] == [
        (FRONT, [20, 42, 280, 180]),
        (second, [30, 50, 270, 350]),
    ]
    # Every stated mention lies at the start of its crop.
    assert [(each["text"], each["box_scan_ids"]) for each in story["entities"]] == [("Lincoln", [FRONT] * 3)]
    assert (others[2]["text"], others[2]["entities"]) == (stated.ENDING, [])
    (reprint,) = story["reprints"]
    assert story["text"][reprint["start"] : reprint["stop"]] == stated.STORY
    assert "| Articles | 7, in 8 crops |" in card_of(out)
    assert "\n5 scans of 4 issues" in card_of(out)

    registries.record_withdrawals(copy, [second])
    mark_outdated(copy, "newspapers")
    assert not update_exports(copy).failed
    assert rows_in(out) == others
    assert "| Articles | 6, in 6 crops |" in card_of(out)


def test_a_reprint_on_a_later_page_is_placed_in_the_storys_text():
    opening, note = "# THE BRIDGE\n\nThe day was fine, and the town came out.", "# THE BRIDGE\n\nFrom page 1.\n\n"
    article, story = note + stated.STORY, f"{opening}\n\n{stated.STORY}"
    placed = reprint_in_story({"overlap": 1.0, "start": 2, "stop": len(article)}, article, story)
    assert story[placed["start"] : placed["stop"]] == stated.STORY
    assert 0.8 < placed["overlap"] < 1


def test_an_earlier_releases_rows_of_articles_can_be_amended(articles):
    amendment = ArticlesAmendment({FRONT}, {"corpus": "local", "published_before": None})
    added = ("story_id", "pages", "scan_ids", "article_ids", "decks", "byline", "dateline", "joined_by")
    rows = [{name: value for name, value in row.items() if name not in added} for row in rows_in(articles)]
    for row in rows:
        for reprint in row["reprints"]:
            del reprint["article_id"]
        amendment.count(row, amendment.amended(row))
    assert "| Articles | 4, in 4 crops |" in amendment.cards()[1]
    assert amendment.amended(rows[5])["reprints"][0]["first_article_id"] == f"{REPRINT}_a0"


def test_datasets_opens_both_folders_and_each_cards_example_runs(scans, articles, tmp_path, monkeypatch):
    for name, value in {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1"}.items():
        monkeypatch.setenv(name, value)
    program = "import os\n"
    for out in (articles, scans):
        (example,) = (token.content for token in MarkdownIt().parse(card_of(out)) if token.info == "python")
        program += f"os.chdir({str(out)!r})\n{example}print(len(whole := load_dataset({str(out)!r})['train']))\n"
    program += "print(scan['scan_image'].size, whole[0]['scan_image'].format)"
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, encoding="utf-8")
    assert ended.stdout.endswith("\n14\n(300, 400) WEBP\n"), ended.stderr
    for line in (f"{FRONT}_a2 Advertisement {ADVERT}", "7", f"{FRONT}_c0 Advertisement {ADVERT}"):
        assert line in ended.stdout.splitlines()


@pytest.mark.parametrize("options", [(), CUT_OFF])
def test_json_lines_load_in_datasets_as_they_were_written(home, tmp_path, monkeypatch, options):
    monkeypatch.setenv("HF_DATASETS_OFFLINE", "1")
    from datasets import load_dataset

    export(home, out := tmp_path / "out", "--format", "jsonl", *options)
    lines = [json.loads(line) for file in sorted(out.glob("*.jsonl")) for line in file.read_bytes().splitlines()]
    assert {line["headline"] is None for line in lines} == {True, False}
    assert not any(value == "" for line in lines for key, value in line.items() if key != "text")
    loaded = load_dataset(str(out), split="train", cache_dir=tmp_path / "cache").to_list()
    assert [row | {"date": row["date"] and str(row["date"])} for row in loaded] == lines


def test_the_cards_state_models_rights_and_harm_and_show_a_title_as_text(scans, articles):
    for card in map(card_of, (scans, articles)):
        assert yaml.safe_load(card.split("---\n")[1])["language"] == ["eng", "deu"]
        for said in ("harmful language", "Scans from 1931 on: 1. Undated scans: 1.", "tagger@1", "| by-text"):
            assert said in card
        assert "<td>The &lt;b&gt;Courier&lt;/b&gt; | *Wend* &amp; $5 $6 (" in MarkdownIt("js-default").render(card)
    for said in ("| words@1 | 3 | 5 |", "| looks@1 | 2 | 5 |", "| Thesaurus | example (5) |"):
        assert said in card_of(scans)
    assert "more than one model" not in card_of(scans)


def test_the_queries_of_the_scans_skill_give_right_answers(home, scans):
    answers = skill_answers(scans)
    query = """select year, type, count(*), sum(best_token_count)::bigint from newspaper_scans
               join newspaper_crop_types using (scan_id) join newspaper_text_stats using (scan_id, crop)
               group by all order by 1, 2"""
    assert answers.pop("How many crops and tokens has each type, by year?") == sql(home, query)
    news = answers.pop("Which news mentions a word?")
    assert [row[5] for row in news[:3]] == [f"{FRONT}_c1", f"{FRONT}_c2", f"{REPRINT}_c0"]
    assert (len(news), news[0][:5]) == (5, (TITLE, 1871, 5, 6, 1))
    assert answers.pop("Who is named most often?") == [("LINCOLN", 1), ("Lincoln", 1)]
    query = """select scan_id, word.text, word.x0, word.y0 from newspaper_tesseract_ocr, unnest(words) as _(word)
               where word.text ilike 'bridge%' order by all"""
    assert answers.pop("Where on the scan is a word?") == sql(home, query) != []
    alike = answers.pop("Which crops are most like the first one of news?")
    assert [crop for crop, _ in alike[:3]] == [f"{LATE}_0001_c0", f"{REPRINT}_c0", f"{FRONT}_c2"]
    ((cluster,),) = sql(home, "select distinct cluster_id from newspaper_reprints")
    assert answers == {"Which stories ran in most issues?": [(cluster, 4, 1871)]}


def test_the_queries_of_the_articles_skill_give_right_answers(articles):
    answers, dates = skill_answers(articles), ["1871-05-06", "1871-05-13", "1931-01-01", None]
    news = answers.pop("Which news mentions a word?")
    assert news[0] == (TITLE, "1871-05-06", "1", f"{FRONT}_a0", "LINCOLN AT THE BRIDGE")
    assert [row[1] for row in news] == dates
    by_year = [(1871, POLITICS, 3), (1931, POLITICS, 1), (None, POLITICS, 1)]
    assert answers.pop("What is the news about, by year?") == by_year
    assert [row[2:5] for row in answers.pop("Where is a person mentioned?")] == [(f"{FRONT}_a0", "Lincoln", 3)]
    assert [row[2] for row in answers.pop("Which papers ran the same story, earliest first?")] == dates
    assert not answers


@pytest.mark.parametrize("style", ["institutional", "articles", "jsonl"])
def test_the_cut_off_leaves_nothing_of_later_or_undated_issues_in_the_folder(home, tmp_path, style):
    def everything():
        written = (text for name, text in contents(tmp_path).items() if not name.endswith(".parquet"))
        return f"{list(contents(tmp_path))} {list(written)} {rows_in(tmp_path)}"

    export(home, tmp_path, "--format", "text")
    said = export(home, tmp_path, "--format", style, "--corpus", "earlier").err
    assert "may be in copyright: 1 from 1931 on, and 1 undated" in said
    assert SECRET in everything()
    said = export(home, tmp_path, "--format", style, *CUT_OFF)
    assert ("Withheld 2 scans: 1 from 1931 on, and 1 undated" in said.out, "copyright" in said.err) == (True, False)
    assert "12 scans" in said.out
    left = everything()
    assert [word for word in (SECRET, LATE, "cutting", "earlier-part") if word in left] == []
    assert len(list(tmp_path.glob("*.txt"))) == 12
    assert REPRINT in left


def test_the_cut_off_refuses_a_folder_that_it_could_not_clear(home, scans, tmp_path):
    before = contents(out := shutil.copytree(scans, tmp_path / "dataset"))
    assert "WEND-part-00000.parquet holds a scan" in export(home, out, "--format", "text", *CUT_OFF, status=2).err
    assert "no scan to export" in export(home, out, "--published-before", 1871, status=2).err
    assert "not from a Typecase export of this format" in export(home, out, "--format", "articles", status=2).err
    assert "--corpus" in export(home, out, "--corpus", "../up", status=2).err
    assert contents(out) == before
    (own := tmp_path / f"{LATE}_0001.txt").write_text("My transcript.")
    assert own.name in export(home, tmp_path, "--format", "text", *CUT_OFF, status=2).err
    assert own.exists()


def test_an_export_that_fails_leaves_the_earlier_one_whole(home, scans, tmp_path, monkeypatch):
    before = contents(out := shutil.copytree(scans, tmp_path / "dataset"))
    monkeypatch.setattr(datasets, "dataset_card", lambda *_, **__: (tmp_path / "absent").read_text())
    export(home, out, status=1)
    assert contents(out) == before


def test_embeddings_of_two_models_are_never_mixed_silently(home, tmp_path):
    copy = Home(shutil.copytree(home, tmp_path / "home"))
    stated.run(copy, {IMAGE_EMBEDDINGS: "other_image_embeddings"}, redo=[(IMAGE_EMBEDDINGS, "00001")])
    assert "image embeddings come from looks@1 and looks@2" in export(copy.path, tmp_path / "out").err
    for said in ("| looks@1 | 2 | 2 |", "| looks@2 | 5 | 3 |", "image embeddings come from more than one model"):
        assert said in card_of(tmp_path / "out")
    assert rows_in(tmp_path / "out")[-1]["models_gen"]["image_embeddings"] == ["looks@2"]


def test_steps_that_are_off_leave_nulls_and_a_lost_image_costs_only_itself(home, tmp_path):
    switches = [name for name, field in Enrichment.model_fields.items() if field.annotation is bool]
    stated.run(bare := stated.new_home(tmp_path, switches, sources="[su]n*[0-9d]"), stated.READ)
    (tmp_path / "sources" / SECOND / "0003.png").unlink()
    (tmp_path / "sources" / LATE / "0001.png").unlink()
    said = export(bare.path, tmp_path / "out", status=3).err
    assert "Wrote 2 scans with a null image" in said
    assert "0003.png" in said
    rows = rows_in(tmp_path / "out")
    assert [row["scan_image"] is None for row in rows] == [True, True, False]
    assert rows[0]["crop_vlm_ocr_gen"] == [stated.STORY]
    for name in (*(name for name, _ in PUBLISHED[22:]), "crop_reprint_clusters_gen"):
        assert rows[0][name] == [None], name
    assert "| `crop_text_embeddings` | *Not run* |" in card_of(tmp_path / "out")
    export(bare.path, tmp_path / "articles", "--format", "articles")
    article = rows_in(tmp_path / "articles")[0]
    assert [article[name] for name in ("type", "language", "entities", "subjects", "reprints")] == [None] * 5

"""Enrichment that needs no neural model."""

import json

import polars as pl
import pytest

from newspaper_assets.crops.records import Crop
from newspaper_assets.enrichment import rows, tables
from newspaper_assets.enrichment.entities import merged, model_names
from newspaper_assets.enrichment.flatten import flattened, unmarked
from newspaper_assets.enrichment.languages import crop_language
from newspaper_assets.enrichment.place_corrections import corrected, read_corrections
from newspaper_assets.enrichment.places import Place, read_place
from newspaper_assets.enrichment.steps import STAGE, check_settings
from newspaper_assets.enrichment.subjects import read_subjects
from newspaper_assets.enrichment.thesaurus import matches, read_thesaurus
from newspaper_assets.export.article_rows import article_entities
from newspaper_assets.intake.catalogue import read_catalogue
from newspaper_assets.ocr.readings import FirstWord
from tests.newspaper_assets.set_pages import SCAN, stated_tables
from typecase.errors import BadSetting, MachineFault
from typecase.graph.tables import rows_of
from typecase.home.settings import Models, Settings
from typecase.home.settings_file import load_settings, save_settings
from typecase.images.straight import Frame
from typecase.models import loading
from typecase.text.entities import Mention

GERMAN = (
    "Die Fähre wurde am Montag durch das Hochwasser aufgehalten, und der Fuhrmann musste mit seinen Pferden am "
    "nördlichen Ufer warten, bis das Wasser wieder gefallen war. Niemand kam dabei ums Leben, und das Boot ist heil."
)


def page(*texts, second=()):
    crops = [Crop((0, 100 * i, 400, 100 * i + 90)) for i in range(len(texts))]
    made = stated_tables(crops, texts, Frame(400, 100 * len(texts)), second)
    return [made[f"newspaper_{name}"] for name in ("text", "tesseract_ocr", "neural_ocr")]


def saved(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return str(path)


def test_flattening_mends_broken_words_and_drops_markup():
    text = "# The rail-\nway, pre- and post-war\n<table><tr><td>Smith &amp; Co</td></tr></table> &c. a < b &notice"
    assert flattened(text) == "The railway, pre- and post-war Smith & Co &c. a < b &notice"
    assert flattened("rail\u2011\nway") == "railway"
    assert len(unmarked(text)) == len(text) and "<td>" not in unmarked(text)


@pytest.mark.parametrize(
    ("text", "issue", "language", "is_scored"),
    [
        (GERMAN, "eng", "deu", True),
        (GERMAN, "deu", "deu", True),
        (" ".join(GERMAN.split()[:29]), "eng", "eng", False),
        (" ".join(GERMAN.split()[:29]), "deu", "deu", True),
        (" ".join(GERMAN.split()[:29]), None, "deu", True),
        (GERMAN, "yid", "yid", False),
        ("12 34", "eng", "eng", False),
    ],
)
def test_the_issues_language_stands_in_for_an_unsure_one(text, issue, language, is_scored):
    found = crop_language(text, issue)
    assert (found.language, found.confidence is not None) == (language, is_scored)


def test_both_readings_are_counted():
    better = {"scan_id": "scan", "crop": 0, "text": "| Oats | 12 |\n|---|---|", "engine": "vision", "status": "ok"}
    text, first, second = page("The fer-\nry ran. The ferry ran. It sank!", "", second=[better])
    counted, empty = rows_of(
        tables.TEXT_STATS, "scan", rows.text_stats(Settings(), SCAN, text, first, second)
    ).to_dicts()
    assert {name[10:]: value for name, value in counted.items() if name.startswith("tesseract_")} == {
        "token_count": 13,
        "tokenizability_score": pytest.approx(90.91),
        "char_count": 38,
        "word_count": 8,
        "word_count_unique": 5,
        "word_type_token_ratio": 62.5,
        "sentence_count": 3,
        "sentence_count_unique": 2,
    }
    assert (counted["best_word_count"], counted["best_has_table"], counted["best_has_markdown"]) == (2, True, False)
    assert (empty["best_token_count"], empty["best_word_type_token_ratio"], empty["best_has_table"]) == (0, 0, False)


THESAURUS = [
    {"category": "Trades", "keyword": "cooper", "related_terms": ["barrel maker", "Böttcher", "none"], "other": 1},
    {"category": "Things", "keyword": "barrel", "related_terms": ["maker of", "cooper", "&c."]},
]


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("raw.jsonl", "\n".join(map(json.dumps, THESAURUS)), "utf-8"),
        ("RAW.TXT", "\r\n\r\n".join(json.dumps(each, ensure_ascii=False) for each in THESAURUS), "utf-16"),
        (
            "terms.csv",
            "Our terms\r\nCategory;Keyword;Related terms\r\nTrades;cooper;barrel maker, Böttcher, none\r\n;;\r\n"
            "Things;barrel;maker of|cooper|&c.",
            "cp1252",
        ),
        (
            "frame.csv",
            "category,keyword,related_terms\nTrades,cooper,\"['barrel maker', 'Böttcher', 'none']\"\n"
            "Things,barrel,[]\nThings,maker of,\nThings,cooper,&c.",
            "utf-8-sig",
        ),
    ],
)
def test_a_thesaurus_matches_whole_words_longest_first_however_it_was_saved(tmp_path, name, text, encoding):
    thesaurus = read_thesaurus(saved(tmp_path / name, text, encoding))
    assert matches("A BARREL maker of barrels, Cooper's coopers, BÖTTCHER, &c. None but a cooper", thesaurus) == {
        "matches": [
            {"category": "Trades", "terms": [{"term": t, "count": 1} for t in ("barrel maker", "böttcher", "none")]},
            {"category": "Things", "terms": [{"term": "cooper", "count": 2}, {"term": "&c.", "count": 1}]},
        ],
        "match_count": 6,
        "term_count": 5,
    }


@pytest.mark.parametrize(
    ("scope", "country", "counts"),
    [("all", None, [1, 0, None]), ("published", "USA", [1, 0, None]), ("published", "GBR", [None] * 3)],
)
def test_matches_are_null_without_text_or_out_of_scope(scope, country, counts):
    text, first, _ = page("The rail-\nway opened.", "Nothing else did.", "")
    settings, place = Settings(enrichment={"thesaurus_scope": scope}), pl.DataFrame({"country": [country]})
    found = rows_of(tables.THESAURUS_MATCHES, "scan", rows.thesaurus_matches(settings, SCAN, text, first, place))
    assert found["best_match_count"].to_list() == found["tesseract_term_count"].to_list() == counts


@pytest.mark.parametrize(
    ("stated", "place"),
    [
        ("Washington, D.C.", ("Washington", "DC", "USA")),
        ("Washington [D.C.] :", ("Washington", "DC", "USA")),
        ("CHICOPEE, MASS.", ("Chicopee", "MA", "USA")),
        ("Park City UT", ("Park City", "UT", "USA")),
        ("St. Louis, Mo.", ("St. Louis", "MO", "USA")),
        ("Jackson, Miss.", ("Jackson", "MS", "USA")),
        ("Gary, Ind.", ("Gary", "IN", "USA")),
        ("McKeesport, Allegheny County, Pa.", ("McKeesport", "PA", "USA")),
        ("Ohio--Lucas--Toledo", ("Toledo", "OH", "USA")),
        ("Boston, MA, USA", ("Boston", "MA", "USA")),
        ("MA, USA", (None, "MA", "USA")),
        ("Toronto, Ont.", ("Toronto", "ON", "CAN")),
        ("Hull, Que.", ("Hull", "QC", "CAN")),
        ("London, England", ("London", "ENG", "GBR")),
        ("München, Bayern", ("München", "BY", "DEU")),
        ("zürich (Switzerland)", ("Zürich", None, "CHE")),
        ("France", (None, None, "FRA")),
        ("Canterbury, Kent", ("Canterbury", "KEN", "GBR")),
        ("Canterbury, Kent.", ("Canterbury", "KEN", "GBR")),
        ("Ohio, USA", (None, "OH", "USA")),
        ("Ontario", (None, "ON", "CAN")),
        ("Washington, USA", ("Washington", None, "USA")),
        ("Boston, Mass. ;", ("Boston", "MA", "USA")),
        ("[S.l.]", (None, None, None)),
    ],
)
def test_a_place_becomes_iso_codes(stated, place):
    assert read_place(stated) == Place(*place)


@pytest.mark.parametrize(
    ("stated", "language", "place", "note"),
    [
        ("Boston, MA", "eng", ("Boston", "MA", "USA"), "country MAR"),
        ("Berlin, DE", "deu", ("Berlin", None, None), "country DEU"),
        ("New York", "eng", ("New York", None, None), "no state or country"),
        ("Wend, Wessex", "eng", ("Wend", None, None), "'Wessex' is not"),
        ("Frankfurt (Main)", "deu", ("Frankfurt", None, None), "'Main' is not"),
        ("Perth, W.A.", "eng", ("Perth", None, None), "WA in USA or WA in AUS"),
        ("Seattle, WA", "eng", ("Seattle", "WA", "USA"), "WA in AUS"),
        ("London ; New York", "eng", ("London", None, None), "several places"),
        ("Boston, Mass. ; Albany, N.Y.", "eng", ("Boston", "MA", "USA"), "several places"),
    ],
)
def test_a_doubtful_place_says_so(stated, language, place, note):
    found = read_place(stated, language)
    assert found[:3] == place and note in found.note


def test_corrections_name_a_place_a_title_or_an_issue(tmp_path):
    text = 'Place;LCCN;Issue ID;City;State;Country\n"Boston, NY";;;;Mass.;\n;sn1;;Wien;;AT\n;;sn1_2;Graz;;\nWend;;;;;NA'
    corrections, _ = read_corrections(saved(tmp_path / "places.csv", text))

    def place(stated, title=None, issue="one"):
        return corrected({"place": stated, "title_id": title, "issue_id": issue, "language": None}, corrections)

    assert place("Boston, N.Y.") == place("Boston, New York") == Place("Boston", "MA", "USA")
    assert place("Albany, N.Y.") == Place("Albany", "NY", "USA")
    assert place("Boston, N.Y.", "SN1") == Place("Wien", None, "AUT")
    assert place("Wien, Austria", "sn1", "sn1_2") == Place("Graz", None, "AUT")
    assert place("Wend") == Place("Wend", None, "NAM")


@pytest.mark.parametrize(
    ("stated", "state", "place"),
    [
        ("Perth, Australia", "WA", Place("Perth", "WA", "AUS")),
        ("Hannover, Germany", "NI", Place("Hannover", "NI", "DEU")),
        ("Milano, Italy", "MI", Place("Milano", "MI", "ITA")),
        ("Perth, WA", "Western Australia", Place("Perth", "WA", "AUS")),
        ("Boston", "MA", Place("Boston", "MA", "USA")),
        ("Bonn, Germany", "MA", Place("Bonn", None, "DEU", "'MA' is no state of DEU.")),
    ],
)
def test_a_corrected_state_is_sought_in_the_country_that_was_read(tmp_path, stated, state, place):
    corrections, _ = read_corrections(saved(tmp_path / "places.csv", f"issue_id,state\none,{state}"))
    assert corrected({"place": stated, "title_id": None, "issue_id": "one", "language": None}, corrections) == place


@pytest.mark.parametrize(
    ("cells", "text", "place"),
    [
        (",Perth,WA,Australia", "Perth, WA, Australia", Place("Perth", "WA", "AUS")),
        (",Toronto,,CA", "Toronto, Canada", Place("Toronto", None, "CAN")),
        (",Berlin,,DE", "Berlin, Germany", Place("Berlin", None, "DEU")),
        (",Dover,DE,", "Dover, DE, United States", Place("Dover", "DE", "USA")),
        (",Leeds,,England", "Leeds, England", Place("Leeds", "ENG", "GBR")),
        ('"Chicopee, Mass.",,,US', "Chicopee, Mass., US", Place("Chicopee", "MA", "USA")),
        (",Tbilisi,,Georgia", "city: Tbilisi; country: Georgia", Place("Tbilisi", None, "GEO")),
        (",Lebanon,,", "city: Lebanon", Place("Lebanon")),
        (",,Bayern,DE", "state: Bayern; country: DE", Place(None, "BY", "DEU")),
        (",Wend,,Wessex", "city: Wend; country: Wessex", Place("Wend", note="'Wessex' is not a known country.")),
    ],
)
def test_a_catalogues_city_state_and_country_are_read_as_what_they_are(tmp_path, cells, text, place):
    saved(tmp_path / "titles.csv", f"lccn,place,city,state,country\nsn1,{cells}")
    ((row,), _) = read_catalogue(tmp_path / "titles.csv")
    assert row.values["place"] == text
    assert read_place(text, "eng") == read_place(text, "deu") == place


def test_subjects_come_from_a_list_or_a_csv(tmp_path):
    assert len(read_subjects("")[0]) == 12
    assert read_subjects(saved(tmp_path / "own.TXT", "Floods, Storms\r\n\r\nFairs\r\n"))[0] == (
        ("Floods, Storms", ()),
        ("Fairs", ()),
    )
    text = "Subject\tDescription\nFloods\tThe river rose.\nFairs\t\nFloods\tRain fell."
    assert read_subjects(saved(tmp_path / "own.csv", text))[0] == (
        ("Floods", ("The river rose.", "Rain fell.")),
        ("Fairs", ()),
    )


@pytest.mark.parametrize(
    ("setting", "name", "text", "message"),
    [
        ("thesaurus_file", "a.jsonl", '{"category": "A", "keyword": "b"}\n{"category"', "line 2: it is not one JSON"),
        ("thesaurus_file", "a.jsonl", '{"category": "A", "keyword": "b", "related_terms": "c"}', "not a list"),
        ("thesaurus_file", "a.jsonl", '{"category": "A", "keyword": "b", "related_terms": ""}', "not a list"),
        ("thesaurus_file", "a.jsonl", '{"category": "A", "keyword": "b", "relatd": ["c"]}', "line 1: it has no `rel"),
        ("thesaurus_file", "a.csv", "category,keyword\n,cooper", "line 2: it needs a `category`"),
        ("thesaurus_file", "a.csv", "cooper\nhooper", "no header"),
        ("subjects_file", "a.txt", "Floods", "has 1 subject"),
        ("places_file", "a.csv", "place,state\nBoston,Mas Tierra", "line 2: 'Mas Tierra' is not one state"),
        ("places_file", "a.csv", "place,country\nWend,FR\nwend,DE", "line 3: an earlier row"),
    ],
)
def test_a_wrong_file_is_refused_by_name_before_anything_runs(tmp_path, setting, name, text, message):
    with pytest.raises(BadSetting, match=f"{name}.*{message}"):
        check_settings(Settings(enrichment={setting: saved(tmp_path / name, text)}))


def test_a_file_is_found_from_any_folder_and_moves_with_the_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_settings(
        tmp_path / "home/typecase.toml", ["enrichment.places_file=home/a.csv", "enrichment.subjects_file=b.csv"]
    )
    moved = (tmp_path / "home").rename(tmp_path / "moved")
    monkeypatch.chdir("/")
    files = load_settings(moved / "typecase.toml").enrichment
    assert (files.places_file, files.subjects_file) == (str(moved / "a.csv"), str(tmp_path / "b.csv"))
    assert files.thesaurus_file == ""


def test_each_language_may_have_its_own_entity_model():
    assert model_names(Models()) == {"eng": "int8:dslim/bert-base-NER"}
    assert model_names(Models(entities="/my, own, German = a/b; fr=c/d")) == {
        "deu": "a/b",
        "eng": "/my, own",
        "fra": "c/d",
    }
    assert model_names(Models(entities="eng=none,de=a/b")) == {"deu": "a/b"}
    with pytest.raises(BadSetting, match="zz=a/b"):
        model_names(Models(entities="zz=a/b"))


def test_a_missing_embedding_model_names_both_steps_that_use_it():
    remedy = "enrichment.text_embeddings=false.*enrichment.subjects=false"
    with pytest.raises(MachineFault, match=remedy), loading("a/b", "models.text_embeddings"):
        raise OSError("absent")


def test_a_missing_extra_names_the_default_that_does_without_it():
    remedy = "needs the neural extra.*int8:facebook/dinov2-small"
    with pytest.raises(MachineFault, match=remedy), loading("a/b", "models.image_embeddings"):
        raise ImportError("No module named 'torch'")


@pytest.mark.parametrize(("body", "found", "entities"), [("DEU", None, None), ("ENG", [], [])])
def test_an_articles_entities_are_null_if_its_language_has_no_model(body, found, entities):
    crops = [
        {"crop_language_gen": "ENG", "crop_vlm_ocr_gen": "THE FERRY"},
        {"crop_language_gen": body, "crop_vlm_ocr_gen": GERMAN},
    ]
    assert article_entities(crops, [[], found]) == entities


def test_mentions_are_merged_and_found_on_each_printed_line():
    printed = [("JOHN", 0), ("HALE", 0), ("met", 0), ("Jobn", 0), ("Ha-", 0), ("le", 1), ("at", 1), ("~", 1)]
    words = [
        FirstWord(word, line, 10 * i, 20 * line, 10 * i + 9, 20 * line + 9, 1) for i, (word, line) in enumerate(printed)
    ]
    found = [Mention(2, 11, "PER", 0.9), Mention(16, 25, "PER", 0.95), Mention(29, 34, "LOC", 0.9)]
    person, place = merged("# JOHN HALE met John Hale at Zurik", found, words)
    assert (person["type"], person["text"], person["confidence"]) == ("PER", "John Hale", 0.95)
    assert person["mentions"] == [
        {"start": 2, "stop": 11, "boxes": [[0, 0, 19, 9]]},
        {"start": 16, "stop": 25, "boxes": [[30, 0, 49, 9], [50, 20, 59, 29]]},
    ]
    assert (place["text"], place["mentions"][0]["boxes"]) == ("Zurik", [])


@pytest.mark.parametrize("step", STAGE.steps, ids=lambda step: step.name)
def test_a_step_that_is_switched_off_leaves_nulls_and_seeks_no_model(step):
    absent = dict.fromkeys(("entities", "subjects", "text_embeddings", "image_embeddings"), "absent")
    settings = Settings(enrichment={step.settings[0].split(".")[1]: False}, models=absent)
    text = page("The ferry at Wend.", "")[0]
    given = [text] if step.table is tables.PLACES else [SCAN, *[pl.DataFrame(text)] * (len(step.inputs) - 1)]
    made = rows_of(step.table, "item", getattr(rows, step.compute.split(":")[1])(settings, *given))
    assert made.height == (1 if step.table is tables.PLACES else 2)
    assert all(column.is_null().all() for column in made.drop(step.table.key))
    assert not step.model or step.model(settings) == "none"

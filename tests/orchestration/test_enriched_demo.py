"""The demo's newspapers, from their scans to the dataset, with the real models of the `cpu` profile."""

import shutil

import pyarrow.parquet as pq

from tests.orchestration.running import computed_by, sql, typecase


def test_a_story_is_found_in_both_papers_earliest_first(whole_demo):
    query = """select title, city, state, country, headline from newspaper_reprints
               join newspaper_articles using (scan_id, article) join newspaper_scans using (scan_id)
               join newspaper_issues using (issue_id) join newspaper_places using (issue_id) order by position"""
    first, second = sql(whole_demo, query)
    assert first[:4] == ("The Wend Courier", "Wend", "ENG", "GBR")
    assert second == ("The Orm Mercury", "Orm", "SCT", "GBR", "NEWS FROM WEND.")


def test_every_mention_leads_to_its_words_and_to_a_box_in_its_crop(whole_demo):
    query = """select entity.text, substring(newspaper_text.text, mention.start + 1, mention.stop - mention.start),
                      mention.boxes, [x0, y0, x1, y1]
               from newspaper_entities join newspaper_text using (scan_id, crop)
               join newspaper_crops using (scan_id, crop),
                    unnest(entities) e(entity), unnest(entity.mentions) m(mention)"""
    mentions = sql(whole_demo, query)
    assert "martha quill" in {name.casefold() for name, *_ in mentions}
    for name, printed, boxes, (x0, y0, x1, y1) in mentions:
        assert printed.casefold().split() == name.casefold().split()
        assert boxes and all(x0 <= (a + c) / 2 <= x1 and y0 <= (b + d) / 2 <= y1 for a, b, c, d in boxes)


def test_the_dataset_has_every_enrichment_of_every_crop(whole_demo):
    (file,) = whole_demo.glob("exports/newspaper-dataset/**/*.parquet")
    rows = pq.read_table(file).to_pylist()
    assert len(rows) == 3
    for row in rows:
        assert {len(value) for name, value in row.items() if name.startswith("crop_")} == {len(row["crop_bbox_gen"])}
        assert set(row["crop_language_gen"]) == {"ENG"}
        assert {len(vector) for vector in row["crop_image_embeddings"]} == {384}
        assert row["crop_classification_gen"][0] == "Masthead, nameplate or running head"
        assert None not in (*row["crop_ner_per_gen"], *row["crop_subject_gen"], *row["crop_text_analysis_gen"])


def test_a_switch_and_a_new_thesaurus_redo_only_their_own_steps(whole_demo, tmp_path):
    home = shutil.copytree(whole_demo, tmp_path / "home")
    (terms := tmp_path / "terms.csv").write_text("category,keyword\nWorks,bridge\n")
    settings = "--set", "enrichment.entities=false", "--set", f"enrichment.thesaurus_file={terms}"
    computed = computed_by(home, "run", *settings)
    assert computed == {f"newspaper_{name}": 3 for name in ("entities", "thesaurus_matches", "export")}
    assert sql(home, "select distinct unnest(crop_ner_per_gen) from newspaper_export") == [(None,)]
    found = "select distinct best_matches[1].category from newspaper_thesaurus_matches where best_match_count > 0"
    assert sql(home, found) == [("Works",)]

    terms.write_text("category,keyword\nWorks,ferry\n")
    assert "model changed from terms.csv@" in typecase("status", "--home", home).out


def test_a_scan_whose_file_is_gone_loses_its_look_and_nothing_else(whole_demo, tmp_path):
    home = shutil.copytree(whole_demo, tmp_path / "home")
    registry = home / "sources/newspapers/00000.json"
    registry.write_text(registry.read_text().replace(str(whole_demo), str(tmp_path / "unmounted")))
    until = "--until", "newspaper_image_embeddings", "--home", home
    held = "select count(distinct scan_id), count(embedding) from newspaper_image_embeddings"
    typecase("run", "--set", "enrichment.image_embeddings=false", *until)
    assert sql(home, held) == [(3, 0)]

    (home / "tables/newspaper_image_embeddings/00000.parquet").unlink()
    typecase("run", "--set", "enrichment.image_embeddings=true", *until)
    assert sql(home, held) == [(3, 0)]

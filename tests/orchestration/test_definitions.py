import json
import runpy
from collections import Counter

import dagster as dg

from orchestration.graph import build_definitions
from orchestration.tags import placement
from typecase.graph.steps import Needs
from typecase.home import Home

BY_SHARD, NEWS, WHOLE = "books_shards", "newspapers_shards", ["all"]
BY_BUCKET = ["000-255"]
ASSETS = {
    "book_sources": (BY_SHARD, ""),
    "book_saved_corrections": (BY_SHARD, ""),
    "newspaper_sources": (NEWS, ""),
    "newspaper_saved_corrections": (NEWS, ""),
    "book_volumes": (BY_SHARD, "saved_corrections sources"),
    "book_pages": (BY_SHARD, "sources volumes"),
    "book_page_simhashes": (BY_SHARD, "pages volumes"),
    "book_duplicate_pages": (BY_SHARD, "page_simhashes pages volumes"),
    "book_corrections": (BY_SHARD, "pages saved_corrections volumes"),
    "book_endmatter": (BY_SHARD, "corrections pages volumes"),
    "book_page_numbers": (BY_SHARD, "duplicate_pages pages volumes"),
    "book_lines": (BY_SHARD, "corrections duplicate_pages endmatter page_numbers pages volumes"),
    "book_language_models": (WHOLE, "pages volumes"),
    "book_blocks": (BY_SHARD, "corrections endmatter language_models lines pages volumes"),
    "book_sentences": (BY_SHARD, "blocks language_models volumes"),
    "book_paragraphs": (BY_SHARD, "blocks sentences volumes"),
    "book_table_cells": (BY_SHARD, "blocks pages volumes"),
    "book_paragraph_simhashes": (BY_SHARD, "blocks paragraphs volumes"),
    "book_byte_models": (WHOLE, "language_models lines pages"),
    "book_reading_quality": (BY_SHARD, "blocks language_models volumes"),
    "book_paragraph_languages": (BY_SHARD, "blocks paragraphs volumes"),
    "book_paragraph_quality": (BY_SHARD, "blocks language_models paragraph_languages paragraphs volumes"),
    "book_bpb": (BY_SHARD, "blocks byte_models paragraphs volumes"),
    "book_stats": (BY_SHARD, "blocks bpb paragraph_languages paragraphs sentences volumes"),
    "book_notes": (BY_SHARD, "blocks duplicate_pages endmatter lines reading_quality volumes"),
    "book_search_index": (BY_SHARD, "blocks volumes"),
    "book_doubtful_pages": (
        BY_SHARD,
        "corrections duplicate_pages endmatter lines page_numbers pages paragraph_quality paragraphs volumes",
    ),
    "book_paragraph_letters": (BY_SHARD, "blocks corrections paragraphs volumes"),
    "book_fingerprints": (BY_SHARD, "blocks paragraphs volumes"),
    "book_duplicate_pairs": (BY_BUCKET, "fingerprints paragraph_simhashes reading_quality"),
    "book_shared_passages": (WHOLE, "blocks duplicate_pairs paragraph_letters paragraphs reading_quality"),
    "book_duplicate_clusters": (WHOLE, "duplicate_pairs paragraph_letters reading_quality shared_passages"),
    "book_related_volumes": (WHOLE, "duplicate_pairs paragraph_letters reading_quality shared_passages"),
    "book_variants": (WHOLE, "blocks corrections paragraphs related_volumes volumes"),
    "book_duplicates": (BY_SHARD, "duplicate_clusters volumes"),
    "book_representatives": (BY_SHARD, "duplicate_clusters volumes"),
    "book_export": (
        BY_SHARD,
        "blocks bpb duplicate_pages duplicates endmatter notes page_numbers pages paragraph_languages "
        "paragraph_quality paragraphs representatives stats volumes",
    ),
    "newspaper_issues": (NEWS, "sources"),
    "newspaper_scans": (NEWS, "issues sources"),
    "newspaper_crops": (NEWS, "scans"),
    "newspaper_tesseract_ocr": (NEWS, "crops scans"),
    "newspaper_lines": (NEWS, "crops scans tesseract_ocr"),
    "newspaper_neural_ocr": (NEWS, "crops scans tesseract_ocr"),
    "newspaper_corrections": (NEWS, "crops saved_corrections scans tesseract_ocr"),
    "newspaper_text": (NEWS, "corrections crops neural_ocr scans tesseract_ocr"),
    "newspaper_reading_order": (NEWS, "corrections crops scans text"),
    "newspaper_text_types": (NEWS, "reading_order scans text"),
    "newspaper_image_types": (NEWS, "crops reading_order scans"),
    "newspaper_crop_types": (NEWS, "corrections image_types scans text_types"),
    "newspaper_listed_articles": (NEWS, "scans"),
    "newspaper_story_parts": (
        NEWS,
        "corrections crop_types crops issues lines listed_articles reading_order scans text",
    ),
    "newspaper_articles": (NEWS, "scans story_parts"),
    "newspaper_stories": (NEWS, "issues scans story_parts"),
    "newspaper_search_index": (NEWS, "scans text"),
    "newspaper_doubtful_pages": (NEWS, "corrections crop_types crops scans tesseract_ocr text text_types"),
    "newspaper_places": (NEWS, "issues"),
    "newspaper_languages": (NEWS, "scans tesseract_ocr text"),
    "newspaper_text_stats": (NEWS, "neural_ocr scans tesseract_ocr text"),
    "newspaper_thesaurus_matches": (NEWS, "places scans tesseract_ocr text"),
    "newspaper_entities": (NEWS, "languages scans tesseract_ocr text"),
    "newspaper_text_embeddings": (NEWS, "scans text"),
    "newspaper_subjects": (NEWS, "scans text text_embeddings"),
    "newspaper_image_embeddings": (NEWS, "crops scans"),
    "newspaper_fingerprints": (NEWS, "articles scans"),
    "newspaper_reprint_pairs": (BY_BUCKET, "articles fingerprints issues scans"),
    "newspaper_shared_passages": (WHOLE, "articles issues reprint_pairs scans"),
    "newspaper_reprint_clusters": (WHOLE, "articles issues scans shared_passages"),
    "newspaper_reprints": (NEWS, "articles reprint_clusters scans"),
    "newspaper_export": (
        NEWS,
        "articles crop_types crops entities image_embeddings image_types issues languages places reading_order "
        "reprints scans subjects tesseract_ocr text text_embeddings text_stats text_types thesaurus_matches",
    ),
}


def test_the_code_location_loads_without_a_home(tmp_path, monkeypatch):
    monkeypatch.setenv("TYPECASE_HOME", str(tmp_path / "home"))
    defs = runpy.run_module("orchestration.definitions")["defs"]
    dg.Definitions.validate_loadable(defs)
    assets = {
        spec.key.to_user_string(): (
            spec.partitions_def
            and (getattr(spec.partitions_def, "name", None) or spec.partitions_def.get_partition_keys()),
            " ".join(sorted(dep.asset_key.to_user_string().partition("_")[2] for dep in spec.deps)),
        )
        for spec in defs.resolve_all_asset_specs()
    }
    assert assets == ASSETS
    assert [job.name for job in defs.jobs] == [
        *(f"{name}_phase_{n + 1}" for name, count in (("books", 6), ("newspapers", 4)) for n in range(count)),
        *("bring_up_to_date", "add_from_inbox", "add_sources", "retry_rejects", "withdraw_sources"),
    ]
    assert [sensor.name for sensor in defs.sensors] == [
        "books_inbox",
        "newspapers_inbox",
        "killed_commands",
        "next_phase",
        "follow_the_home",
    ]
    assert [schedule.default_status.name for schedule in defs.schedules] == ["STOPPED"]
    for spec in defs.resolve_all_asset_specs():
        assert spec.group_name and spec.description and spec.kinds
        assert (
            spec.key.path[-1] in ("book_volumes", "newspaper_issues")
            or not spec.deps
            or spec.metadata["dagster/column_lineage"].deps_by_column
        )
    assert not any(tmp_path.iterdir())


def test_needs_become_a_pool_a_queue_and_a_request():
    place = placement(Needs(cpus=2, memory_gb=8, gpus=1))
    assert place.pool == place.op_tags["dagster-celery/queue"] == "gpu"
    assert json.loads(place.op_tags["dagster-k8s/config"])["container_config"]["resources"] == {
        "requests": {"cpu": "2", "memory": "8Gi"},
        "limits": {"nvidia.com/gpu": "1"},
    }


def test_tags_reach_the_ops_and_follow_the_profile(tmp_path):
    def on_gpu():
        ops = [asset.op for asset in build_definitions(Home(tmp_path)).assets if isinstance(asset, dg.AssetsDefinition)]
        assert all(op.pool == op.tags["dagster-celery/queue"] and "dagster-k8s/config" in op.tags for op in ops)
        return [op.name for op in ops if op.pool == "gpu"]

    neural = ("crops", "image_types", "entities", "text_embeddings", "subjects", "image_embeddings")
    assert on_gpu() == []
    Home(tmp_path).settings_file.write_text('models.profile = "gpu"')
    assert on_gpu() == ["book_sentences", "book_bpb", *(f"newspaper_{name}" for name in neural)]


def test_the_graph_shows_stages_and_what_each_asset_runs_on(tmp_path):
    specs = {spec.key.path[0]: spec for spec in build_definitions(Home(tmp_path)).resolve_all_asset_specs()}
    assert max(Counter(spec.group_name for spec in specs.values()).values()) < 10
    assert (specs["book_lines"].group_name, specs["book_lines"].kinds) == ("books_layout", {"polars"})
    assert "tesseract" in specs["newspaper_tesseract_ocr"].kinds
    assert specs["newspaper_entities"].kinds == {"polars", "onnx", "gpu"}
    assert (specs["book_bpb"].kinds, specs["book_bpb"].tags["gpu"]) == ({"polars", "gpu"}, "optional")


def test_a_setting_or_a_model_changes_its_own_assets_code_version(tmp_path):
    def versions(settings):
        Home(tmp_path).settings_file.write_text(settings)
        return {
            (spec.key.path[0], spec.code_version)
            for spec in build_definitions(Home(tmp_path)).resolve_all_asset_specs()
        }

    changed = versions('books.chunker = "c99"\nmodels.image_embeddings = "someone/other"') - versions("")
    assert {name for name, _ in changed} == {"book_paragraphs", "newspaper_image_embeddings"}

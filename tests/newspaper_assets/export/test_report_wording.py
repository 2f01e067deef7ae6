"""What the newspapers' report and export say and draw, without a run of the graph."""

import base64
import re

import duckdb
import polars as pl
import pytest

from newspaper_assets.export.report import newspapers_report
from typecase.report import Section

# Adverts have the most crops, and news has the most tokens.
_TABLES = """
    create table newspaper_scans as select 'scan' as scan_id, 'issue' as issue_id, 1871 as year;
    create table crops as select 'scan' as scan_id, * from (
        values (0, 'Advertisement', 1), (1, 'Advertisement', 1), (2, 'Content', 90)) as _(crop, type, tokens);
    create view newspaper_crops as from crops;
    create view newspaper_articles as from crops;
    create view newspaper_crop_types as select scan_id, crop, type from crops;
    create view newspaper_text_stats as select scan_id, crop, tokens as best_token_count from crops;
    create table newspaper_reprints (cluster_id text);
    create table newspaper_languages (scan_id text, language text);
    create table newspaper_subjects (scan_id text, subjects text[]);
    create table newspaper_tesseract_ocr (scan_id text, engine text, fraktur bool, confidence real, text text);
    create table rejects as select 'newspaper_issues' as asset, unnest(['absent', 'lost']) as item"""


@pytest.fixture(scope="module")
def report():
    with duckdb.connect() as database:
        database.execute(_TABLES)
        return newspapers_report(database, [], Section("Times", "", pl.DataFrame(), None))


def test_rejected_issues_are_not_counted_as_scans(report):
    assert "2 items could not be read" in report


def test_a_type_has_one_colour_in_every_plot(report):
    _, by_crops, by_tokens = (base64.b64decode(svg).decode() for svg in re.findall(r"base64,([^\"]+)", report))

    def legend(svg):
        return re.findall(r"fill: (#\w{6})\"/>\s*</g>\s*<g id=\"text_\d+\">\s*<text[^>]*>([A-Z]\w+)<", svg)

    assert [label for _, label in legend(by_crops)] == ["Advertisement", "Content"]
    assert legend(by_tokens) == legend(by_crops)[::-1]
    assert len(dict(legend(by_crops))) == 2

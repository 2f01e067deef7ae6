"""Builds the page that `typecase report newspapers` shows."""

from collections.abc import Iterator

from duckdb import DuckDBPyConnection as Database

from typecase.report import Section, page
from typecase.report.plots import bars, columns, lines, palette
from typecase.wording import counted

_MAX_NAMED_LABELS = 14

_TOTALS = """
    select count(distinct issue_id), count(*), count(*) filter (year is null), (select count(*) from newspaper_crops),
           (select count(*) from newspaper_articles), (select count(distinct cluster_id) from newspaper_reprints),
           (select count(distinct item) from rejects where starts_with(asset, 'newspaper_'))
    from newspaper_scans"""

_LABELS = {
    "Type": ("newspaper_crop_types", "type", "Each crop's type, from its text and its look."),
    "Language": ("newspaper_languages", "language", "Each crop's language, by ISO 639-3 code."),
    "Subject": ("newspaper_subjects", "subjects[1]", "The subject that is ranked first for each crop with text."),
}

_CONFIDENCE = """
    select if(engine = 'delivered', 'Delivered', if(fraktur, 'Fraktur', 'Roman type')) as "Reading", year as "Year",
           100 * weighted_avg(confidence, length(text)) as "Confidence, %", count(distinct scan_id) as "Scans"
    from newspaper_tesseract_ocr join newspaper_scans using (scan_id)
    where year is not null and confidence is not null and text <> '' group by 1, 2 order by 1, 2"""

_TOKENS = """
    select coalesce(type, 'No type') as "Type", year as "Year", sum(best_token_count)::bigint as "Tokens"
    from newspaper_text_stats join newspaper_scans using (scan_id) left join newspaper_crop_types using (scan_id, crop)
    where year is not null and best_token_count > 0 group by all order by 2, 1"""


def newspapers_report(database: Database, warnings: list[str], times: Section) -> str:
    """Return the report as HTML."""
    ((issues, scans, undated, crops, articles, clusters, rejects),) = database.sql(_TOTALS).fetchall()
    summary = (
        f"{counted(issues, 'issue')}, {counted(scans, 'scan')}, {counted(crops, 'crop')} and "
        f"{counted(articles, 'article')}, with {counted(clusters, 'cluster')} of reprints."
    )
    if undated:
        summary += f" The plots by year leave out {counted(undated, 'undated scan')}."
    if rejects:
        summary += f" {counted(rejects, 'item')} could not be read or enriched."
    return page("The newspapers", [summary, *warnings], [*_sections(database), times])


def _sections(database: Database) -> Iterator[Section]:
    ranked: dict[str, list[str]] = {}
    for label, (table, value, explanation) in _LABELS.items():
        counts = _counts(table, value)
        totals = database.sql(
            f"""select label as "{label}", sum(crops)::bigint as "Crops"
                from ({counts}) group by 1 order by 2 desc, 1"""
        ).pl()
        shares = database.sql(
            f"""select label as "{label}", year as "Year",
                       100 * crops / sum(crops) over (partition by year) as "% of crops", crops as "Crops"
                from ({counts}) where year is not null order by 2, 1"""
        ).pl()
        ranked[label] = totals[label].to_list()
        yield Section(f"{label}s", explanation, totals, bars(totals, palette(ranked[label])))
        explanation = "The same, as shares of each year's crops."
        plot = columns(shares[:, :3], palette(ranked[label]))
        yield Section(f"{label}s by year", explanation, shares.cast({"Year": str}), plot)
    confidence, tokens = database.sql(_CONFIDENCE).pl(), database.sql(_TOKENS).pl()
    yield Section(
        "OCR confidence by year",
        "The first reading's own confidence, weighted by the length of each crop's text. It is no measure of accuracy, "
        "but a low year is worth a look.",
        confidence.cast({"Year": str}),
        lines(confidence[:, :3]),
    )
    explanation = "The o200k_base tokens of the best reading, by the type of their crop."
    plot = columns(tokens, palette([*ranked["Type"], *tokens["Type"]]))
    yield Section("Tokens by year", explanation, tokens.cast({"Year": str}), plot)


def _counts(table: str, value: str) -> str:
    """Return the SQL that counts crops by label and year.

    Rarer labels are counted together, as a plot has few colours.
    """
    return f"""
        with counts as (
            select {value} as label, newspaper_scans.year, count(*) as crops
            from {table} join newspaper_scans using (scan_id) where {value} is not null group by all
        ), named as (
            select label from counts group by label order by sum(crops) desc, label limit {_MAX_NAMED_LABELS}
        )
        select if(label in (from named), label, 'All others') as label, year, sum(crops)::bigint as crops
        from counts group by 1, 2"""

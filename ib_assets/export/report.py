"""Builds the page that `typecase report books` writes."""

from duckdb import DuckDBPyConnection as Database

from ib_assets.layout.tables import SET_ASIDE_ROLES
from typecase.report import Section, page
from typecase.report.plots import bars, lines
from typecase.wording import counted

_MAX_ROWS, _MAX_PLOTTED_LANGUAGES = 15, 8

_TOTALS = """
    select (select count(*) from book_volumes), (select coalesce(sum(page_count), 0) from book_volumes),
           (select count(*) from stored.book_paragraphs), (select count(*) from book_duplicates),
           (select count(distinct item) from rejects where starts_with(asset, 'book_'))"""

_LANGUAGES = f"""
    select language as "Language", count(*) as "Paragraphs", count(distinct volume_id) as "Volumes that hold any"
    from book_paragraph_languages group by all order by 2 desc, 1 limit {_MAX_ROWS}"""

# The median of volumes' medians needs a row in memory for each volume, not for each paragraph.
_BPB = f"""
    with scored as (
        select language, year, bpb_median from book_stats join book_volumes using (volume_id) where bpb_median > 0
    ), largest as (
        select language from scored where year is not null group by all order by count(*) desc, 1
        limit {_MAX_PLOTTED_LANGUAGES}
    )
    select language as "Language", year // 10 * 10 as "Decade", median(bpb_median) as "Bits per byte",
           count(*) as "Volumes"
    from scored semi join largest using (language) where year is not null group by all order by 1, 2"""

_BPB_BY_LANGUAGE = f"""
    select language as "Language", median(bpb_median) as "Bits per byte", count(*) as "Volumes"
    from book_stats join book_volumes using (volume_id) where bpb_median > 0
    group by all order by 3 desc, 1 limit {_MAX_ROWS}"""

_SET_ASIDE = """
    with roles as (select role, count(*) as lines from stored.book_lines group by role)
    select role as "Role", lines as "Lines", 100 * lines / (select sum(lines) from roles) as "% of all lines"
    from roles where role in ? order by 2 desc, 1"""

_WORST = f"""
    select volume_id as "Volume", 100 * misread::double as "% misread", 100 * cut_off::double as "% cut off",
           title as "Title", language as "Language"
    from book_reading_quality join book_volumes using (volume_id) where words > 0
    order by misread + cut_off desc, 1 limit {_MAX_ROWS}"""

# The text is cut from the paragraph's first block, as the view of every paragraph's text is costly.
_CLUSTERS = f"""
    with largest as (
        select cluster_id, of_volume_id as volume_id, of_paragraph as paragraph, count(*) as members,
               count(distinct book_duplicate_clusters.volume_id) as volumes
        from book_duplicate_clusters group by 1, 2, 3 order by members desc, cluster_id limit {_MAX_ROWS}
    ), opening as (
        select largest.*, unnest(spans[1]) from largest join stored.book_paragraphs using (volume_id, paragraph)
    )
    select cluster_id as "Cluster", members as "Paragraphs", volumes as "Volumes", volume_id as "Kept in",
           substring(text, start + 1, least(stop - start, 120)) as "Opening words"
    from opening join stored.book_blocks using (volume_id, block) order by members desc, cluster_id"""

_REUSE = f"""
    select own.language || ' from ' || kept.language as "Volumes' languages", count(*) as "Duplicate paragraphs",
           count(distinct own.volume_id) as "Volumes"
    from book_duplicates join book_volumes own using (volume_id) join book_volumes kept on kept.volume_id = of_volume_id
    where own.volume_id <> of_volume_id group by all order by 2 desc, 1 limit {_MAX_ROWS}"""


def books_report(database: Database, warnings: list[str]) -> str:
    """Return the report as HTML, with `warnings` under its summary."""
    ((volumes, pages, paragraphs, duplicates, rejects),) = database.sql(_TOTALS).fetchall()
    summary = (
        f"{counted(volumes, 'volume')}, {counted(pages, 'page')} and {counted(paragraphs, 'paragraph')}, with "
        f"{counted(duplicates, 'duplicate')} among them."
    )
    if rejects:
        summary += f" {counted(rejects, 'volume')} could not be read or cleaned."
    return page("The books", [summary, *warnings], _sections(database))


def _sections(database: Database) -> list[Section]:
    languages, by_year, by_language, worst, clusters, reuse = (
        database.sql(query).pl() for query in (_LANGUAGES, _BPB, _BPB_BY_LANGUAGE, _WORST, _CLUSTERS, _REUSE)
    )
    set_aside = database.sql(_SET_ASIDE, params=[list(SET_ASIDE_ROLES)]).pl()
    return [
        Section(
            "Languages",
            "The commonest languages of paragraphs, by ISO 639-3 code. Where none could be told, it is und.",
            languages,
            bars(languages[:, :2]),
        ),
        Section(
            "Bits per byte, by language",
            "How surprising the text is to a language model: the median of the volumes' medians. Noise scores high. "
            "So does a language of which the model has seen little, so compare volumes within one language.",
            by_language,
            bars(by_language[:, :2]),
        ),
        Section(
            "Bits per byte, by year",
            "The same for each decade, of volumes whose year is known. A catalogue (--metadata) supplies years.",
            by_year.cast({"Decade": str}),
            lines(by_year[:, :3]),
        ),
        Section(
            "What cleaning set aside",
            "Lines that are not in the cleaned text. Each is still in book_lines, with its reason.",
            set_aside,
            bars(set_aside[:, :2]),
        ),
        Section(
            "The worst-read volumes",
            "The share of words that seem misread, or cut off at the edge of the scan.",
            worst,
            bars(worst[:, :3]),
            rows_shown=True,
        ),
        Section(
            "The largest clusters",
            "A cluster is one kept paragraph and its duplicates. An export can withhold one by its id.",
            clusters,
            bars(clusters[:, :2]),
            rows_shown=True,
        ),
        Section(
            "Reuse between languages",
            "Paragraphs that another volume holds too, by the language of each volume. Translations are not found.",
            reuse,
            bars(reuse[:, :2]),
        ),
    ]

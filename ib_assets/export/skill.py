"""What an agent needs to know to query the books dataset."""

from ib_assets.export.tables import DATASET_COLUMNS
from typecase.export.documents import Skill

BOOKS_SKILL = Skill(
    "typecase-books",
    "Query this Parquet dataset of cleaned library books with DuckDB. Use it to find, count or quote passages, and "
    "for questions about the volumes' languages, years, rights, quality or shared text.",
    "books",
    DATASET_COLUMNS,
    (
        "A row is a whole volume. The four `matter_gen` columns are large, so never select one whole.",
        "`middlematter_gen` is HTML, in which `&`, `<` and `>` are escaped. Each `p` is a paragraph, and one inside an "
        "`aside` is a duplicate of text kept elsewhere. `reader.py` parses it in Python.",
        "`processed_middlematter_gen` lacks duplicates and a fifth of the other paragraphs. Do not search in it.",
        "Cite `barcode_src` and a paragraph's `data-first-printed-page`. `data-first-page` counts every scan, from 0.",
        "Bits per byte can be compared only within one language.",
    ),
    {
        "How much is there in each language?": """
            select primary_language_gen as language, count(*) as volumes, sum(token_count_gen) as tokens
            from books group by language order by volumes desc, language""",
        "Which volumes are dated before 1900, and on what terms?": """
            select barcode_src, title_src, year_ext, rights_ext
            from books where year_ext < 1900 order by year_ext, barcode_src""",
        "Where does a word occur?": """
            with paragraphs as (
                select barcode_src, unnest(regexp_extract_all(middlematter_gen, '(?s)<p .*?</p>')) as markup from books
            )
            select barcode_src, regexp_extract(markup, 'data-first-page="(\\d+)"', 1)::integer as page,
                   regexp_replace(markup, '<[^>]*>', '', 'g') as text
            from paragraphs where text ilike '%bridge%' order by barcode_src, page limit 100""",
        "Which volumes repeat the text of which?": """
            with runs as (
                select barcode_src,
                       unnest(regexp_extract_all(middlematter_gen, '<aside data-cluster="([^"]*):', 1)) as kept_in
                from books
            )
            select barcode_src, kept_in, count(*) as passages from runs group by all order by passages desc, 1, 2""",
    },
)

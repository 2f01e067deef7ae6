"""What an agent needs to know to query each newspaper dataset."""

from newspaper_assets.export.tables import ARTICLE_COLUMNS, SCAN_COLUMNS
from typecase.export.documents import Skill

_NULLS = "A null annotation was not made, and an empty list means that nothing was found. Do not count them alike."
_NAMES = "Names are as printed. One person has many spellings, and many people share one."

SCANS_SKILL = Skill(
    "typecase-newspaper-scans",
    "Query this Parquet dataset of historical newspaper pages with DuckDB. Use it to find, count or quote news, "
    "adverts and pictures by date, type, language, subject or name, to place words on a scan, or to find reprints.",
    "scans",
    SCAN_COLUMNS,
    (
        "A row is a scan. Every `crop_` column is a list in reading order, so `unnest` several in one `select` to get "
        "a row for each crop.",
        "Name your columns. `scan_image`, the embeddings and `crop_tesseract_ocr_gen` are large.",
        "`crop_vlm_ocr_gen` is the text to read and search. News has the type `Content`.",
        "`crop_language_gen` is in upper case, and `language_ext` in lower.",
        "Cite `title_ext`, the date, `page_number_gen` and `crop_id_gen`.",
        _NULLS,
        _NAMES,
    ),
    {
        "How many crops and tokens has each type, by year?": """
            select year, type, count(*) as crops, sum(tokens) as tokens from (
                select year_ext as year, unnest(crop_classification_gen) as type,
                       unnest(crop_vlm_ocr_token_count_gen) as tokens
                from scans
            ) group by all order by year, type""",
        "Which news mentions a word?": """
            select title_ext, year_ext, month_ext, day_ext, page_number_gen, crop_id, text from (
                select title_ext, year_ext, month_ext, day_ext, page_number_gen, unnest(crop_id_gen) as crop_id,
                       unnest(crop_classification_gen) as type, unnest(crop_vlm_ocr_gen) as text
                from scans
            ) where type = 'Content' and text ilike '%bridge%'
            order by year_ext, month_ext, day_ext, crop_id limit 100""",
        "Who is named most often?": """
            select person, count(*) as crops
            from (select unnest(flatten(crop_ner_per_gen)) as person from scans)
            group by person order by crops desc, person limit 20""",
        "Where on the scan is a word?": """
            with crops as (
                select scan_id_gen, unnest(crop_bbox_gen) as box, unnest(crop_tesseract_ocr_gen) as reading from scans
            ), words as (
                select scan_id_gen, box, unnest(reading.metadata) as word from crops
            )
            select scan_id_gen, word.text, box[1]::integer + word.bbox_xyxy[1] as x,
                   box[2]::integer + word.bbox_xyxy[2] as y
            from words where word.text ilike 'bridge%' order by all limit 100""",
        "Which crops are most like the first one of news?": """
            with crops as (
                select unnest(crop_id_gen) as crop_id, unnest(crop_classification_gen) as type,
                       unnest(crop_text_embeddings) as vector, models_gen.text_embeddings as model
                from scans
            ), chosen as (
                select * from crops where type = 'Content' and vector is not null order by crop_id limit 1
            )
            select crops.crop_id, list_cosine_similarity(crops.vector, chosen.vector) as similarity
            from crops join chosen using (model) where crops.vector is not null and crops.crop_id <> chosen.crop_id
            order by similarity desc, crops.crop_id limit 5""",
        "Which stories ran in most issues?": """
            select cluster_id, count(distinct issue_id_src) as issues, min(year_ext) as first_year
            from (select issue_id_src, year_ext, unnest(flatten(crop_reprint_clusters_gen)) as cluster_id from scans)
            group by cluster_id order by issues desc, cluster_id limit 20""",
    },
)

ARTICLES_SKILL = Skill(
    "typecase-newspaper-articles",
    "Query this Parquet dataset of historical newspaper articles with DuckDB. Use it to find, count or quote news and "
    "adverts by date, type, language or subject, to list every mention of a name, or to trace a story's reprints.",
    "articles",
    ARTICLE_COLUMNS,
    (
        "A row is a whole story, an advert, a picture or a masthead. News has the `type` `Content`.",
        "`date` is text, and may be a year alone. Use `year` for ranges.",
        "Cite `headline`, `title`, `date`, `pages` and `story_id`. `page_number` and `scan_id` are of its first page.",
        _NULLS,
        _NAMES,
    ),
    {
        "Which news mentions a word?": """
            select title, date, page_number, article_id, headline
            from articles where type = 'Content' and text ilike '%bridge%' order by date, article_id limit 100""",
        "What is the news about, by year?": """
            select year, subjects[1].subject as subject, count(*) as articles
            from articles where type = 'Content' and len(subjects) > 0 group by all order by year, articles desc, 2""",
        "Where is a person mentioned?": """
            select title, date, article_id, entity.text as name, entity.mentions, entity.boxes
            from (select title, date, article_id, unnest(entities) as entity from articles)
            where entity.type = 'PER' and entity.text ilike '%lincoln%' order by date, article_id limit 100""",
        "Which papers ran the same story, earliest first?": """
            select reprint.cluster_id, title, date, article_id
            from (select title, date, article_id, unnest(reprints) as reprint from articles)
            order by reprint.cluster_id, reprint.position limit 100""",
    },
)

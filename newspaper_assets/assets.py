"""The newspapers graph: what each asset reads, and which function makes its rows."""

from dataclasses import replace
from functools import cache, partial

from newspaper_assets import tables
from newspaper_assets.checks import CHECKS
from newspaper_assets.crop_types.steps import TYPE_STEPS
from newspaper_assets.crop_types.tables import CROP_TYPES
from newspaper_assets.enrich.steps import ENRICH_STEPS
from newspaper_assets.export.steps import EXPORT_STEPS
from newspaper_assets.intake import load_issues, stamp
from newspaper_assets.intake.records import to_record
from newspaper_assets.reprints.steps import REPRINT_STEPS
from newspaper_assets.review.steps import CORRECTIONS_STEP, REVIEW_STEPS
from newspaper_assets.review.tables import CORRECTIONS
from newspaper_assets.scan_tables import ISSUES, SCANS
from newspaper_assets.work import ONE_PAGE, from_pixels, from_rows, model_needs
from typecase.models import BUILT_IN, model_for, model_name, second_ocr
from typecase.ocr.tessdata import can_read, identity
from typecase.settings import LIMIT_NAMES, Settings
from typecase.steps import LIGHT, Needs, Pipeline, Scope, Step, Work


def _issue_work(scope: Scope) -> list[Work]:
    return [
        Work(issue.issue_id, issue.source, [to_record(issue)], partial(tuple, (issue,)))
        for issue in load_issues(scope.home.registry("newspapers"), scope.partition)
    ]


def _source_work(scope: Scope) -> list[Work]:
    work = []
    can_be_read = cache(lambda language: can_read(language or "eng", scope.settings.ocr.tessdata))
    for issue in load_issues(scope.home.registry("newspapers"), scope.partition):
        for scan in issue.scans:
            # Which way up a page is can be told only with data for its script.
            is_readable = can_be_read(scan.language)
            made_from = [state, ascii(scan), issue.facts.date, is_readable] if (state := stamp(scan)) else None
            work.append(Work(scan.scan_id, scan.source, made_from, partial(tuple, (scope.settings, scan, issue.facts))))
    return work


def _segmenter(settings: Settings) -> str:
    model = model_for("crops", settings.models)
    return f"{model.identity}, end to end" if model.folder else model.identity


def _segmenter_needs(settings: Settings) -> Needs:
    return ONE_PAGE if model_name("crops", settings.models) == BUILT_IN["crops"] else model_needs(settings)


def _tesseract(settings: Settings) -> str:
    return identity(settings.ocr.tessdata)


def _second_reader(settings: Settings) -> str:
    from newspaper_assets.second_reading import engine_identity

    return engine_identity(settings)


_STAGES = {
    "intake": ("newspaper_issues", "newspaper_scans"),
    "crops": ("newspaper_crops",),
    "ocr": ("newspaper_tesseract_ocr", "newspaper_neural_ocr", "newspaper_text"),
    "reading_order": ("newspaper_reading_order",),
    "crop_types": ("newspaper_text_types", "newspaper_image_types", "newspaper_crop_types"),
    "stories": ("newspaper_articles",),
    "enrichment": (
        "newspaper_places",
        "newspaper_languages",
        "newspaper_text_stats",
        "newspaper_thesaurus_matches",
        "newspaper_entities",
        "newspaper_text_embeddings",
        "newspaper_subjects",
        "newspaper_image_embeddings",
    ),
    "reprints": (
        "newspaper_fingerprints",
        "newspaper_reprint_pairs",
        "newspaper_shared_passages",
        "newspaper_reprint_clusters",
        "newspaper_reprints",
    ),
    "review": ("newspaper_corrections", "newspaper_search_index", "newspaper_doubtful_pages"),
    "export": ("newspaper_export",),
}

NEWSPAPERS = Pipeline(
    "newspapers",
    "scan",
    (
        Step(ISSUES, 1, "newspaper_assets.intake.rows:issues", _issue_work),
        Step(
            SCANS,
            2,
            "newspaper_assets.intake.rows:scans",
            _source_work,
            (ISSUES,),
            ("newspapers.delivered_ocr", *LIMIT_NAMES),
            needs=lambda _: ONE_PAGE,
            reads_sources=True,
            costly=True,
            tools=("tesseract",),
        ),
        from_pixels(
            tables.CROPS,
            2,
            "segment:crops",
            model=_segmenter,
            needs=_segmenter_needs,
        ),
        replace(
            from_pixels(tables.TESSERACT_OCR, 2, "first_reading:tesseract_ocr", tables.CROPS, model=_tesseract),
            tools=("tesseract",),
        ),
        from_pixels(
            tables.NEURAL_OCR,
            1,
            "second_reading:neural_ocr",
            tables.CROPS,
            tables.TESSERACT_OCR,
            model=_second_reader,
            # A vision model's GPU is its server's.
            needs=lambda settings: LIGHT if second_ocr(settings.models) == "none" else ONE_PAGE,
        ),
        CORRECTIONS_STEP,
        replace(
            from_rows(
                tables.BEST_TEXT,
                3,
                "review.corrected:text",
                *(tables.CROPS, tables.TESSERACT_OCR, tables.NEURAL_OCR, CORRECTIONS),
            ),
            settings=("ocr.mend_fraktur",),
        ),
        replace(
            from_rows(tables.READING_ORDER, 1, "review.corrected:order", tables.CROPS, tables.BEST_TEXT, CORRECTIONS),
            settings=("newspapers.reading_order", "newspapers.direction"),
            picture="newspaper_assets.shown:overlay",
        ),
        *TYPE_STEPS,
        from_rows(
            tables.ARTICLES, 4, "articles:articles", tables.CROPS, tables.BEST_TEXT, tables.READING_ORDER, CROP_TYPES
        ),
        *REVIEW_STEPS,
        *ENRICH_STEPS,
        *REPRINT_STEPS,
        *EXPORT_STEPS,
    ),
    CHECKS,
    _STAGES,
)

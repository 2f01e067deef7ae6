"""The newspapers graph: what each asset reads, and which function makes its rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from newspaper_assets import tables
from newspaper_assets.intake import Scan, load_issues, load_scans, shard_keys, stamp
from newspaper_assets.intake.records import to_record
from newspaper_assets.intake.tables import ISSUES, SCANS
from typecase.models import BUILT_IN, model_for, model_name, second_ocr
from typecase.settings import Limits, Settings
from typecase.steps import LIGHT, Needs, Pipeline, Scope, Step, Work
from typecase.tables import Table

_LIMITS = tuple(f"limits.{name}" for name in Limits.model_fields)
_ONE_PAGE = Needs(cpus=1, memory_gb=3)


def _issue_work(scope: Scope) -> list[Work]:
    return [
        Work(issue.issue_id, issue.source, [to_record(issue)], partial(tuple, (issue,)))
        for issue in load_issues(scope.home.registry("newspapers"), scope.partition)
    ]


def _source_work(scope: Scope) -> list[Work]:
    work = []
    for issue in load_issues(scope.home.registry("newspapers"), scope.partition):
        for scan in issue.scans:
            made_from = [state, ascii(scan), issue.facts.date] if (state := stamp(scan)) else None
            work.append(Work(scan.scan_id, scan.source, made_from, partial(tuple, (scope.settings, scan, issue.facts))))
    return work


def _scan_work(reads: tuple[Table, ...], pixels: bool, scope: Scope) -> list[Work]:
    """Scans that every input holds. None depends on where it lies, so a move or a new title rereads nothing."""
    readable, inputs = scope.input(SCANS).items, [scope.input(table) for table in reads]

    def arguments(scan: Scan) -> tuple[Any, ...]:
        return scope.settings, scan, *(part.rows(scan.scan_id) for part in inputs)

    work = []
    for scan in load_scans(scope.home.registry("newspapers"), scope.partition):
        found = [items.get(scan.scan_id) for items in (readable, *(part.items for part in inputs))]
        if len(records := [record for record in found if record and not record.error]) == len(found):
            # Only the segmenter, which reads no table, is blind to language.
            made_from = [records[0].checksum, scan.language if reads else None, *(r.digest for r in records[1:])]
            is_gone = pixels and not stamp(scan)
            work.append(Work(scan.scan_id, scan.source, None if is_gone else made_from, partial(arguments, scan)))
    return work


def _from_rows(table: Table, version: int, function: str, *reads: Table) -> Step:
    return Step(table, version, f"newspaper_assets.{function}", partial(_scan_work, reads, False), (SCANS, *reads))


def _from_pixels(
    table: Table,
    version: int,
    function: str,
    *reads: Table,
    model: Callable[[Settings], str],
    needs: Callable[[Settings], Needs] = lambda _: _ONE_PAGE,
) -> Step:
    step = _from_rows(table, version, function, *reads)
    return replace(step, work=partial(_scan_work, reads, True), model=model, needs=needs, costly=True)


def _segmenter_needs(settings: Settings) -> Needs:
    models = settings.models
    if model_name("crops", models) == BUILT_IN["crops"]:
        return _ONE_PAGE
    return Needs(cpus=2, memory_gb=8, gpus=1) if models.profile == "gpu" else Needs(cpus=1, memory_gb=4)


def _tesseract(settings: Settings) -> str:
    from typecase.ocr.tessdata import identity

    return identity(settings.ocr.tessdata)


def _second_reader(settings: Settings) -> str:
    from newspaper_assets.second_reading import engine_identity

    return engine_identity(settings)


NEWSPAPERS = Pipeline(
    "newspapers",
    "scan",
    (
        Step(ISSUES, 1, "newspaper_assets.intake.rows:issues", _issue_work),
        Step(
            SCANS,
            1,
            "newspaper_assets.intake.rows:scans",
            _source_work,
            (ISSUES,),
            ("newspapers.delivered_ocr", *_LIMITS),
            needs=lambda _: _ONE_PAGE,
            costly=True,
        ),
        _from_pixels(
            tables.CROPS,
            1,
            "segment:crops",
            model=lambda settings: model_for("crops", settings.models).identity,
            needs=_segmenter_needs,
        ),
        _from_pixels(tables.TESSERACT_OCR, 1, "first_reading:tesseract_ocr", tables.CROPS, model=_tesseract),
        _from_pixels(
            tables.NEURAL_OCR,
            1,
            "second_reading:neural_ocr",
            tables.CROPS,
            tables.TESSERACT_OCR,
            model=_second_reader,
            # A vision model's GPU is its server's.
            needs=lambda settings: LIGHT if second_ocr(settings.models) == "none" else _ONE_PAGE,
        ),
        replace(
            _from_rows(
                tables.BEST_TEXT, 1, "best_text:best_text", tables.CROPS, tables.TESSERACT_OCR, tables.NEURAL_OCR
            ),
            settings=("ocr.mend_fraktur",),
        ),
        replace(
            _from_rows(tables.READING_ORDER, 1, "order_rows:ordered", tables.CROPS, tables.BEST_TEXT),
            settings=("newspapers.reading_order",),
            picture="newspaper_assets.shown:overlay",
        ),
        _from_rows(tables.ARTICLES, 1, "articles:articles", tables.CROPS, tables.BEST_TEXT, tables.READING_ORDER),
    ),
    shard_keys,
)

"""Carries a withdrawal into the exports and reports that a home has written."""

from dataclasses import dataclass, field

from ib_assets.export.filters import Filters
from orchestration.commands.report import write_report
from orchestration.exporting.books import export_books
from orchestration.exporting.newspapers import export_newspapers
from orchestration.exporting.written import layout_of, own_data_files, remove_dataset, remove_withdrawn_files, suffix_of
from typecase.errors import BadSetting, TypecaseError
from typecase.export.dataset import Layout
from typecase.export.log import Export, log_export, logged_exports
from typecase.home import Home
from typecase.wording import counted, printable


@dataclass
class Unreached:
    """What to tell the user of each export that may still hold something withdrawn."""

    missing: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)


def mark_outdated(home: Home, pipeline: str) -> None:
    for export in logged_exports(home):
        if export.pipeline == pipeline:
            export.is_outdated = True
            log_export(home, export)


def update_report(home: Home, pipeline: str) -> None:
    if (home.path / "exports" / f"{pipeline}-report.html").exists():
        write_report(pipeline, home, None)


def update_exports(home: Home, workers: int) -> Unreached:
    unreached = Unreached()
    for export in (each for each in logged_exports(home) if each.is_outdated):
        name = printable(f"{export.out(home)} ({export.pipeline}, {export.style})")
        try:
            if not export.out(home).is_dir():
                unreached.missing.append(name)
            elif layout := layout_of(export):
                _update_dataset(home, export, layout, workers)
            else:
                _update_files(home, export, workers)
        except (TypecaseError, OSError) as error:
            unreached.failed.append(f"{name}: {printable(str(error))}")
    return unreached


def _update_dataset(home: Home, export: Export, layout: Layout, workers: int) -> None:
    out, own = export.out(home), own_data_files(home, export, layout)
    if strange := [file for file in layout.data_files(out) if file not in own]:
        raise BadSetting(f"{strange[0].name} is not as this home wrote it. Remove the dataset, or export it again.")
    if not own and export.is_whole:
        remove_dataset(home, export, layout)
        return
    try:
        _write_again(home, export, workers)
    except BadSetting as error:
        remove_dataset(home, export, layout)
        cause = str(error).replace(f", so {out} is unchanged", "")
        print(printable(f"Removed the dataset in {out}, which cannot be written again: {cause}"))


def _update_files(home: Home, export: Export, workers: int) -> None:
    if removed := remove_withdrawn_files(home, export):
        print(printable(f"Removed {counted(removed, 'file')} from {export.out(home)}."))
    # Where one volume's file points to another's copy of a passage, or leaves it to that one, the rest change too.
    if export.written and _marks_duplicates(export) and any(export.out(home).glob(f"*{suffix_of(export)}")):
        _write_again(home, export, workers)
    else:
        export.is_outdated = False
        log_export(home, export)


def _marks_duplicates(export: Export) -> bool:
    if export.pipeline != "books":
        return False
    filters = Filters.from_record(export.options["filters"])
    return export.style == "jsonl" or filters.no_duplicates or filters.no_duplicate_volumes


def _write_again(home: Home, export: Export, workers: int) -> None:
    if export.pipeline == "books":
        filters = Filters.from_record(export.options["filters"])
        if filters.withhold:
            raise BadSetting(
                "a withdrawal can change the cluster ids and paragraph numbers that --withhold lists. "
                "Check the list, and export again."
            )
        export_books(home, export.out(home), export.style, fold=export.options["fold"], filters=filters)
    else:
        export_newspapers(home, export.out(home), export.style, workers=workers, **export.options)

"""What `typecase export` does, and what it says."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ib_assets.assets import BOOKS
from newspaper_assets.assets import NEWSPAPERS
from orchestration.freshness import out_of_step, staleness
from orchestration.pipelines import step_named
from orchestration.progress import say, with_progress
from typecase.errors import BadSetting
from typecase.home import Home
from typecase.settings_file import load_settings
from typecase.steps import Pipeline
from typecase.storage import Partition
from typecase.tables import Table
from typecase.wording import counted


def export_books(home: Home, out: Path, style: str, fold: bool) -> None:
    from ib_assets.export import FORMATS, write_volumes

    last = FORMATS[style].last_table
    half_done = _half_done(BOOKS, home, [last])
    _write(BOOKS, home, last, half_done, write_volumes(home, out, style, fold=fold, leave_out=half_done), out)


def export_newspapers(home: Home, out: Path, style: str) -> None:
    from newspaper_assets.export import FORMATS, write_scans
    from newspaper_assets.intake.tables import ISSUES, SCANS

    last = FORMATS[style].last_table
    made = [step.table for step in NEWSPAPERS.needed_for(last.name) if step.table not in (ISSUES, SCANS)]
    half_done = _half_done(NEWSPAPERS, home, made)
    _write(NEWSPAPERS, home, last, half_done, write_scans(home, out, style, leave_out=half_done), out)


def _half_done(pipeline: Pipeline, home: Home, tables: Sequence[Table]) -> set[str]:
    """Items whose rows in `tables` point into rows that have since changed, and would give wrong words."""
    last, settings = tables[-1], load_settings(home.settings_file)
    if not any(Partition(home, last, key).manifest for key in pipeline.shards(home)):
        remedy = "typecase run" if pipeline.shards(home) else f"typecase {pipeline.name} PATH"
        raise BadSetting(f"{home.path} has no {last.name} to export yet. Run `{remedy}` first.")
    if any(staleness(pipeline, home, settings, pipeline.needed_for(last.name)).values()):
        say(f"Some {pipeline.item}s are stale or not cleaned yet. `typecase run` brings them up to date.")
    if items := {key for table in tables for key in out_of_step(*step_named(table.name), home, settings)}:
        say(f"Left out {counted(len(items), pipeline.item)} whose cleaning is half done.")
    return items


def _write(pipeline: Pipeline, home: Home, last: Table, left_out: set[str], files: Iterator[Path], out: Path) -> None:
    items = (item for key in pipeline.shards(home) for item in Partition(home, last, key).items.values())
    total = sum(not item.error and item.key not in left_out for item in items)
    written = sum(1 for _ in with_progress(files, "export", total))
    print(f"Wrote {counted(written, pipeline.item)} to {out.resolve()}.")

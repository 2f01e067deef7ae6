"""What `typecase report` does, and what it says."""

from pathlib import Path

from ib_assets.assets import BOOKS
from ib_assets.report import books_report
from newspaper_assets.assets import NEWSPAPERS
from newspaper_assets.report import newspapers_report
from orchestration.freshness import Survey
from orchestration.pipelines import TABLES
from orchestration.progress import say
from typecase.catalog import connect
from typecase.errors import BadSetting
from typecase.files import write_text
from typecase.home import Home
from typecase.report.times import time_section
from typecase.settings_file import load_settings
from typecase.steps import Pipeline

_STALE = "Some tables are stale or not made yet. `typecase run` brings them up to date."


def report_page(pipeline: Pipeline, home: Home, warnings: list[str]) -> str:
    with connect(home, TABLES) as database:
        if pipeline is BOOKS:
            return books_report(database, warnings)
        return newspapers_report(database, warnings, time_section(pipeline, home))


def write_report(name: str, home: Home, out: Path | None) -> None:
    pipeline = BOOKS if name == BOOKS.name else NEWSPAPERS
    target = out or home.path / "exports" / f"{name}-report.html"
    if target.suffix.lower() not in (".html", ".htm") or target.is_dir():
        raise BadSetting(f"--out names the page to write, such as report.html, and {target} is not one.")
    if not pipeline.shards(home):
        raise BadSetting(f"{home.path} has no {name} to report on. Run `typecase {name} PATH` first.")
    warnings = []
    if any(Survey(pipeline, home, load_settings(home.settings_file)).staleness().values()):
        warnings.append(_STALE)
        say(_STALE)
    write_text(target, report_page(pipeline, home, warnings))
    print(f"Wrote {target.resolve()}.")

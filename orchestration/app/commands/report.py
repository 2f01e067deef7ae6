"""Writes the page of `typecase report`, and remembers where, so that a withdrawal can write it again."""

import json
from contextlib import suppress
from pathlib import Path

import xxhash

from ib_assets.export.report import books_report
from newspaper_assets.export.report import newspapers_report
from orchestration.execution.freshness import Freshness
from orchestration.execution.progress import say
from orchestration.pipelines import BOOKS, NEWSPAPERS, TABLES
from typecase.errors import BadSetting
from typecase.export.log import is_another_home
from typecase.graph.pipelines import Pipeline
from typecase.home import Home
from typecase.home.files import write_text
from typecase.home.settings_file import load_settings
from typecase.home.views import connect
from typecase.report.times import time_section

_STALE = "Some tables are stale or not made yet. `typecase run` brings them up to date."


def report_page(pipeline: Pipeline, home: Home, warnings: list[str]) -> str:
    """Return the pipeline's report as HTML."""
    with connect(home, TABLES) as database:
        if pipeline is BOOKS:
            return books_report(database, warnings)
        return newspapers_report(database, warnings, time_section(pipeline, home))


def check_page_name(target: Path) -> None:
    """Refuse to write a page under a name that is not an HTML file's."""
    if target.suffix.lower() not in (".html", ".htm") or target.is_dir():
        raise BadSetting(f"--out names the page to write, such as report.html, and {target} is not one.")


def write_report(name: str, home: Home, out: Path | None) -> None:
    """Write the named pipeline's report to `out`, or by default into the home."""
    pipeline = BOOKS if name == BOOKS.name else NEWSPAPERS
    target = out or home.path / "exports" / f"{name}-report.html"
    check_page_name(target)
    if not pipeline.shards(home):
        raise BadSetting(f"{home.path} has no {name} to report on. Run `typecase {name} PATH` first.")
    warnings = []
    if any(Freshness(pipeline, home, load_settings(home.settings_file)).staleness().values()):
        warnings.append(_STALE)
        say(_STALE)
    write_text(target, report_page(pipeline, home, warnings))
    target = target.resolve()
    place = str(target.relative_to(home.path) if target.is_relative_to(home.path) else target)
    with suppress(OSError):  # A home can be read without the right to write it.
        write_text(_log_file(home), json.dumps(_read_log(home) | {place: [name, file_digest(target), str(home.path)]}))
    print(f"Wrote {target}.")


def written_reports(name: str, home: Home) -> set[Path]:
    """Return the pipeline's reports that are still where and as the home wrote them."""
    elsewhere = (
        home.path / at
        for at, (pipeline, digest, writer) in _read_log(home).items()
        if (pipeline, digest) == (name, file_digest(home.path / at))
        and not (Path(at).is_absolute() and is_another_home(home, writer))
    )
    return set(filter(Path.is_file, (home.path / "exports" / f"{name}-report.html", *elsewhere)))


def _read_log(home: Home) -> dict[str, list[str]]:
    """Return each written report's pipeline, digest and home, by its path."""
    return dict(json.loads(_log_file(home).read_bytes())) if _log_file(home).exists() else {}


def file_digest(report: Path) -> str:
    """Return a hash of a written page, or an empty string if it is gone."""
    return xxhash.xxh3_64_hexdigest(report.read_bytes()) if report.is_file() else ""


def _log_file(home: Home) -> Path:
    return home.path / "sources" / "reports.json"

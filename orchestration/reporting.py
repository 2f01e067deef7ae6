"""What `typecase report` does, and what it says."""

from pathlib import Path

from ib_assets.assets import BOOKS
from ib_assets.report import books_report
from orchestration.freshness import staleness
from orchestration.pipelines import TABLES
from orchestration.progress import say
from typecase.catalog import connect
from typecase.errors import BadSetting
from typecase.files import write_text
from typecase.home import Home
from typecase.settings_file import load_settings


def report_books(home: Home, out: Path | None) -> None:
    target = out or home.path / "exports" / "books-report.html"
    if target.suffix.lower() not in (".html", ".htm") or target.is_dir():
        raise BadSetting(f"--out names the page to write, such as report.html, and {target} is not one.")
    if not BOOKS.shards(home):
        raise BadSetting(f"{home.path} has no books to report on. Run `typecase books PATH` first.")
    warnings = []
    if any(staleness(BOOKS, home, load_settings(home.settings_file)).values()):
        warnings.append("Some tables are stale or not made yet. `typecase run` brings them up to date.")
        say(warnings[0])
    with connect(home, TABLES) as database:
        write_text(target, books_report(database, warnings))
    print(f"Wrote {target.resolve()}.")

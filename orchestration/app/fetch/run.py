"""What every fetch does around its downloads: check the options, add the sources, run, and sum up."""

from collections.abc import Callable, Sequence

from orchestration.app.commands.sources import BookSources, NewspaperSources
from orchestration.app.commands.update import update
from orchestration.app.exit_statuses import FAILED, FINISHED_WITH_REJECTS
from orchestration.app.fetch.downloads import Downloads
from orchestration.execution.lock import exclusive
from orchestration.pipelines import step_named
from typecase.errors import BadSetting
from typecase.formats.files import MB
from typecase.home import Home, home_at, open_home
from typecase.home.settings_file import load_settings
from typecase.intake.arguments import checked_language
from typecase.wording import counted, printable

_MAX_FAILURES_LISTED = 10


def fetch_and_update(
    download: Callable[[Downloads], None],
    pipeline: str,
    *,
    language: str | None,
    no_run: bool,
    home: str | None,
    workers: int | None,
    until: str | None,
    assignments: Sequence[str],
) -> int:
    """Download the sources, add them, run the pipeline, and return the exit status.

    A wrong option is refused before the first request, not after hours of them.
    """
    checked_language(language)
    if until and (owner := step_named(until)[0].name) != pipeline:
        raise BadSetting(f"{until} is an asset of {owner}. Give --until one of {pipeline}.")
    limits = load_settings(home_at(home).settings_file, assignments).limits
    downloads = Downloads(open_home(home, create=True).path / "downloads", limits)
    # The folder has a lock of its own, so that a long download holds up no run.
    with exclusive(Home(downloads.root)):
        download(downloads)
    size, whole = sum(path.stat().st_size for path in downloads.written), len(downloads.kept - downloads.written)
    print(
        f"Downloaded {counted(len(downloads.written), 'file')} ({size / MB:,.1f} MB) into {downloads.root}"
        + (f", and kept {whole:,} from before." if whole else ".")
    )
    rejected = 0
    if paths := list(dict.fromkeys(downloads.sources)):
        sources = (BookSources if pipeline == "books" else NewspaperSources)(paths, language=language)
        rejected = update(home, workers, until, assignments, sources=sources, run=not no_run)
    if downloads.failures:
        print(f"{counted(len(downloads.failures), 'item')} not fetched. The same command tries again:")
        for failure in downloads.failures[:_MAX_FAILURES_LISTED]:
            print(f"  {printable(failure)}")
    return FAILED if not paths else FINISHED_WITH_REJECTS if rejected or downloads.failures else 0

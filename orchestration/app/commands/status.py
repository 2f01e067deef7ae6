"""Writes the text of `typecase status`."""

from collections.abc import Iterator, Sequence
from itertools import islice

from ib_assets.intake.entry import entry_stamp, load_shard
from ib_assets.intake.tables import PAGES
from ib_assets.review.tables import CORRECTIONS as BOOK_CORRECTIONS
from newspaper_assets.intake.reading import stamp
from newspaper_assets.intake.records import load_scans
from newspaper_assets.ocr.tables import TESSERACT_OCR
from newspaper_assets.review.tables import CORRECTIONS as SCAN_CORRECTIONS
from orchestration.app.commands.unread import BOOK_FAULTS, unread_pages
from orchestration.execution.freshness import MOST_SHARDS_EXAMINED, Freshness, summarised
from orchestration.pipelines import BOOKS, NEWSPAPERS, PIPELINES, TABLES
from typecase.home import Home
from typecase.home.corrections import stray_files
from typecase.home.settings_file import load_settings
from typecase.home.views import connect, refresh_if_writable
from typecase.wording import counted, printable

_MAX_ENTRIES_LISTED = 20
_UNAPPLIED_CORRECTIONS = """
    select concat(volume_id, ', scan ' || page + 1, ', line ' || line + 1, ': ', fault) from book_corrections
    where fault is not null
    union all select scan_id || ': ' || fault from newspaper_corrections where fault is not null order by 1"""


def status_text(home: Home, assignments: Sequence[str] = (), *, full: bool = False) -> str:
    """Return what is done, stale and rejected in the home. `assignments` are settings to try without saving them."""
    settings = load_settings(home.settings_file, assignments)
    full = full or sum(len(pipeline.shards(home)) for pipeline in PIPELINES) <= MOST_SHARDS_EXAMINED
    refresh_if_writable(home, TABLES)
    lines, by_pipeline = (
        [f"Home: {home.path}"],
        [Freshness(each, home, settings, compare_sources=full) for each in PIPELINES],
    )
    for freshness in [freshness for freshness in by_pipeline if freshness.shards] or by_pipeline:
        with freshness:
            lines += _assets(freshness)
    lines += _rejects(by_pipeline)
    lines += _unapplied_corrections(home)
    if full:
        lines += _doubts(home)
    else:
        lines += ["", "In a home this large, only `--full` compares sources and corrections, and lists doubts."]
    return "\n".join(map(printable, lines))


def _rejects(by_pipeline: list[Freshness]) -> list[str]:
    reasons = (f"{step.name}: {item.error}" for freshness in by_pipeline for step, item in freshness.rejects())
    count = sum(freshness.reject_count() for freshness in by_pipeline)
    return _section("Rejected", list(islice(reasons, _MAX_ENTRIES_LISTED)), "select * from rejects", count)


def _unapplied_corrections(home: Home) -> list[str]:
    if not (home.path / "corrections").exists():
        return []
    with connect(home, (BOOK_CORRECTIONS, SCAN_CORRECTIONS)) as connection:
        unapplied = [fault for (fault,) in connection.execute(_UNAPPLIED_CORRECTIONS).fetchall()]
    strays = [fault for pipeline in PIPELINES for fault in stray_files(home, pipeline.name)]
    return _section("Corrections that are not applied", unapplied + strays)


def _doubts(home: Home) -> list[str]:
    """Return the sections on what was read only in part or is in doubt, and on sources that are gone."""
    with connect(home, TABLES) as connection:
        damage = connection.execute("select volume_id || ': ' || unnest(warnings) from book_volumes").fetchall()
        unused = connection.execute(
            "select distinct warning from newspaper_crops where warning <> '' order by 1"
        ).fetchall()
        places = connection.execute("select distinct note from newspaper_places where note <> '' order by 1").fetchall()
    lines = _section("Read in part", [warning for (warning,) in damage], "select source, warnings from book_volumes")
    lines += _section("Delivered OCR that was not used", [why for (why,) in unused], "select * from newspaper_crops")
    shards = {PAGES.name: BOOKS.shards(home), TESSERACT_OCR.name: NEWSPAPERS.shards(home)}
    lines += _section("Pages that gave no credible text", unread_pages(home, shards), BOOK_FAULTS)
    lines += _section(
        "Places in doubt (correct them in enrichment.places_file)",
        [note for (note,) in places],
        "select * from newspaper_places",
    )
    lines += _section(
        "Sources that are gone (any text is kept; add them from where they are now, or withdraw them)",
        _missing_sources(home),
    )
    return lines


def _assets(freshness: Freshness) -> Iterator[str]:
    stale = freshness.staleness()
    yield ""
    yield f"{freshness.pipeline.name}: {counted(len(freshness.shards), 'shard')}"
    yield f"  {'asset':28} {'done':>9} {'rows':>13}  stale"
    for step in freshness.pipeline.steps:
        keys = freshness.partitions(step)
        rows = sum(summary.rows for key in keys if (summary := freshness.summary(step, key)))
        why = summarised(stale[step.name])
        done = f"{len(keys) - len(stale[step.name])}/{len(keys)}"
        yield f"  {step.name:28} {done:>9} {rows:>13,}  {why}".rstrip()
    yield "  `typecase run` brings them up to date." if any(stale.values()) else "  Everything is up to date."


def _missing_sources(home: Home) -> list[str]:
    entries = (entry for key in BOOKS.shards(home) for entry in load_shard(home.registry(BOOKS.name), key))
    scans = (scan for key in NEWSPAPERS.shards(home) for scan in load_scans(home.registry(NEWSPAPERS.name), key))
    gone = {entry.source for entry in entries if entry_stamp(entry) is None}
    return sorted(gone | {scan.source for scan in scans if stamp(scan) is None})


def _section(title: str, entries: list[str], query: str | None = None, count: int = 0) -> list[str]:
    """Return a titled list of the first entries, with a query that gives the rest. With no entries it has no lines."""
    if not (count := count or len(entries)):
        return []
    lines = ["", f"{title}: {count:,}", *(f"  {entry}" for entry in entries[:_MAX_ENTRIES_LISTED])]
    if count > _MAX_ENTRIES_LISTED:
        lines.append(f"  and {count - _MAX_ENTRIES_LISTED:,} more" + (f': typecase sql "{query}"' if query else ""))
    return lines

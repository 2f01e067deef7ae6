"""Carries a withdrawal into the exports and reports that a home has written."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from ib_assets.export.amending import KeptCopies
from orchestration.app.commands.report import write_report, written_reports
from orchestration.app.exporting.books import export_again
from orchestration.app.exporting.newspapers import issues_in, restore_issues
from orchestration.app.exporting.written import amend_dataset, layout_of, remove_withdrawn_files, sized_mark
from orchestration.execution.progress import say
from typecase.errors import TypecaseError
from typecase.export.log import Export, log_export, logged_exports, mark
from typecase.home import Home
from typecase.home.files import write_text
from typecase.home.withdrawals import ids_of, load_withdrawals
from typecase.wording import counted, printable


@dataclass
class Unreached:
    """The exports that may still hold something withdrawn, each as a line to tell the user."""

    missing: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)


def mark_outdated(home: Home, pipeline: str) -> None:
    """Log that each of the pipeline's exports has yet to be cleared of withdrawn items."""
    for export in logged_exports(home):
        if export.pipeline == pipeline:
            export.is_outdated = True
            log_export(home, export)


def update_report(home: Home, pipeline: str) -> None:
    """Write again each of the pipeline's reports that the home has written."""
    for report in sorted(written_reports(pipeline, home)):
        write_report(pipeline, home, report)


def update_exports(home: Home) -> Unreached:
    """Take the withdrawn items out of each outdated export, and return those where that could not be done."""
    unreached, volumes = Unreached(), ids_of(load_withdrawals(home.registry("books")))
    held = {_name(home, each): issues_in(home, each) for each in logged_exports(home) if each.is_outdated}
    for export in (each for each in logged_exports(home) if each.is_outdated or each.borrows_from(volumes)):
        name = _name(home, export)
        try:
            if not export.out(home).is_dir():
                unreached.missing.append(name)
                continue
            if layout := layout_of(export):
                amend_dataset(home, export, layout)
            else:
                _update_files(home, export)
            # A withdrawn scan's readings lie within other volumes' words, where no amendment can tell them apart.
            if export.borrows_from(volumes):
                export_again(home, export)
        except (TypecaseError, OSError, ValueError) as error:
            unreached.failed.append(f"{name}: {printable(str(error))}")
    # Writing into a folder clears all its exports of what is withdrawn, so this waits until each has been seen to.
    for export in logged_exports(home):
        name = _name(home, export)
        try:
            if held.get(name) and (removed := held[name] - issues_in(home, export)):
                restore_issues(home, export, removed)
        except (TypecaseError, OSError) as error:
            say(f"Export {name} again to restore its issues' other pages: {printable(str(error))}")
    return unreached


def _name(home: Home, export: Export) -> str:
    return printable(f"{export.out(home)} ({export.pipeline}, {export.style})")


def _update_files(home: Home, export: Export) -> None:
    if removed := remove_withdrawn_files(home, export):
        print(printable(f"Removed {counted(removed, 'file')} from {export.out(home)}."))
    if (export.pipeline, export.style) == ("books", "jsonl"):
        _repoint_duplicates(home, export)
    export.is_outdated = False
    log_export(home, export)


def _repoint_duplicates(home: Home, export: Export) -> None:
    """Rewrite the JSON Lines files whose duplicates point at a copy in a withdrawn volume."""
    copies, written = KeptCopies(ids_of(load_withdrawals(home.registry("books")))), set(export.written)

    def lines(file: Path) -> list[str]:
        with file.open(encoding="utf-8", newline="\n") as stream:
            return list(stream)

    own = (file for file in sorted(export.out(home).glob("*.jsonl")) if mark(file, _volume_in(file)) in written)
    changing = [file for file in own if list(map(copies.repointed_line, old := lines(file))) != old]
    # Later files point into earlier ones, so a repeat finds the same pointers if those go last.
    for file in reversed(changing):
        _rewrite(home, export, file, "".join(map(copies.repointed_line, lines(file))))


def _rewrite(home: Home, export: Export, file: Path, text: str) -> None:
    """Replace a file's text. One that was as the home wrote it is still known as such."""
    if sized_mark(file) in export.written:
        log_export(home, export, [*export.written, mark(file, len(text.encode()))])
    write_text(file, text)


def _volume_in(file: Path) -> str:
    """Return the id of the volume that a file of JSON Lines holds, or an empty string if it is not of that kind."""
    with file.open("rb") as stream:
        try:
            return str(json.loads(stream.readline())["volume_id"])
        except (ValueError, LookupError, TypeError):
            return ""

"""Logs the files that a home's exports write, and takes withdrawn items out of them."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

from orchestration.execution.progress import say
from typecase.errors import BadSetting
from typecase.export.amending import Amendment, amend_card, may_hold_withdrawn, needs_amending, write_amended
from typecase.export.dataset import CARD, Layout, jsonl_layout, remove_unfinished
from typecase.export.folders import is_written, remove_item, size_of
from typecase.export.jsonl import write_card
from typecase.export.log import Export, export_to, log_export, logged_exports, mark
from typecase.home import Home
from typecase.home.file_names import possible_stems
from typecase.home.files import publish, unfinished_name
from typecase.home.storage import digest_of
from typecase.home.withdrawals import ids_of, load_withdrawals
from typecase.wording import counted, printable


@contextmanager
def logged(
    home: Home,
    pipeline: str,
    out: Path,
    style: str,
    options: dict[str, Any],
    files: Collection[tuple[str, Path]],
    lenders: Collection[str] = (),
) -> Iterator[None]:
    """Log the export that is written inside this block, so that a withdrawal can reach it.

    `files` pairs each item with each file that holds it, and is empty for a dataset. `lenders` are the items whose
    readings others take.
    """
    _clear_withdrawn(home, export_to(home, pipeline, out, style), {file.name for _, file in files})
    export = export_to(home, pipeline, out, style)
    export.options, export.is_whole = options, False
    if export.written and not export.writer and not layout_of(export):
        export.written += map(sized_mark, out.glob(f"*{_suffix_of(export)}"))
    export.writer, lent = str(home.path), sorted(map(digest_of, lenders))
    # Until the end, the folder may hold files of the export before this one.
    export.lenders = sorted({*export.lenders, *lent})
    try:
        log_export(home, export, [*export.written, *(mark(file, item) for item, file in files)])
    except OSError:
        say(f"{home.path} cannot be written, so a withdrawal will not reach this export.")
        yield
        return
    yield
    export.is_whole, export.is_outdated, export.lenders = True, False, lent
    if layout := layout_of(export):
        log_export(home, export, map(sized_mark, layout.data_files(out)))
    else:
        log_export(home, export, [*export.written, *map(sized_mark, filter(Path.exists, {file for _, file in files}))])


def write_jsonl_card(out: Path, pipeline: str, card: str) -> None:
    """Write the card of an export in JSON Lines, or say why it has none."""
    if not write_card(out / CARD, jsonl_layout(pipeline), card):
        say(
            f"{out / CARD} is not from an export of this format, so it was left alone. This export has no card, and "
            "may not load in `datasets`. Move that file, or name another folder."
        )


def layout_of(export: Export) -> Layout | None:
    """Return the layout of an export that is a dataset, or None for a format that gives each item a file."""
    if export.pipeline == "books":
        from ib_assets.export.dataset import LAYOUT

        return LAYOUT if export.style == "institutional" else None
    from newspaper_assets.export.datasets import LAYOUTS

    return LAYOUTS.get(export.style)


def remove_withdrawn_files(home: Home, export: Export) -> int:
    """Remove the withdrawn items' files from an export that gives each item a file, and return how many there were."""
    written, removed, changed = set(export.written), 0, []
    remove_unfinished(export.out(home))
    for item, file in _named_for_withdrawn(home, export):
        if mark(file, item) not in written:
            continue
        if export.writer and export.is_whole and is_written(file) and sized_mark(file) not in written:
            changed.append(file)
        else:
            removed += is_written(file)
            remove_item(file)
            # Another item may come to have that name.
            written.remove(mark(file, item))
    if len(written) < len(export.written):
        log_export(home, export, written)
    if changed:
        raise BadSetting(f"{changed[0]} is of a withdrawn item, but has been changed since it was written. Remove it.")
    return removed


def amend_dataset(home: Home, export: Export, layout: Layout) -> None:
    """Take the withdrawn items out of the data files that the home wrote. Stopped at any point, it can be repeated."""
    out, amendment = export.out(home), _amendment(export, ids_of(load_withdrawals(home.registry(export.pipeline))))
    remove_unfinished(out)
    remove_unfinished((out / layout.data[0]).parent)
    files = sorted(out.glob(layout.data[0]))
    was_stopped = not export.is_whole and layout.signed(out / CARD)
    own = [file for file in files if was_stopped or sized_mark(file) in export.written]
    if changing := [file for file in own if needs_amending(file, amendment)]:
        if not amend_card(out, layout, amendment):
            say(f"The card in {out} is your own, and was left alone. Check what it says of the contents.")
        # Later files point into earlier ones, so a repeat finds the same pointers if those go last.
        for file in reversed(changing):
            _amend_file(home, export, file, amendment)
        print(printable(f"Amended {counted(len(changing), 'file')} of the dataset in {out}."))
        if note := amendment.note():
            say(note)
    if others := [file for file in files if file not in own and may_hold_withdrawn(file, amendment)]:
        raise BadSetting(f"{others[0].name} is not as this home wrote it. Remove it, or export the dataset again.")
    export.is_outdated = False
    log_export(home, export)


def _amend_file(home: Home, export: Export, file: Path, amendment: Amendment) -> None:
    scratch = unfinished_name(file)
    try:
        if write_amended(file, scratch, amendment):
            log_export(home, export, [*export.written, mark(file, scratch.stat().st_size)])
            amendment.before_replacing(file, scratch)
            publish(scratch, file)
        else:
            amendment.before_replacing(file, None)
            file.unlink()
    finally:
        scratch.unlink(missing_ok=True)


def _amendment(export: Export, withdrawn: Collection[str]) -> Amendment:
    if export.pipeline == "books":
        from ib_assets.export.amending import BooksAmendment

        return BooksAmendment(withdrawn)
    from newspaper_assets.export.amending import ArticlesAmendment, ScansAmendment

    return (ScansAmendment if export.style == "institutional" else ArticlesAmendment)(withdrawn, export.options)


def _clear_withdrawn(home: Home, own: Export, replaced: Collection[str]) -> None:
    """Take withdrawn items out of the folder before an export is written into it.

    A withdrawal may not have reached the folder, or the files may have come from another.
    """
    if not load_withdrawals(home.registry(own.pipeline)):
        return
    for earlier in logged_exports(home):
        if (earlier.pipeline, earlier.folder) != (own.pipeline, own.folder):
            continue
        if not (layout := layout_of(earlier)):
            if removed := remove_withdrawn_files(home, earlier):
                say(f"Removed {counted(removed, 'file')} of withdrawn items.")
        elif earlier.is_outdated and earlier.style != own.style:
            amend_dataset(home, earlier, layout)
    for _, file in () if layout_of(own) else _named_for_withdrawn(home, own):
        if is_written(file) and file.name not in replaced:
            raise BadSetting(
                f"{file} is named for a withdrawn item, and this home has no record of writing it there. "
                "Remove it, or name another folder."
            )


def _named_for_withdrawn(home: Home, export: Export) -> Iterator[tuple[str, Path]]:
    """Yield each withdrawn item with each path that its file could have in the export."""
    out, withdrawals = export.out(home), load_withdrawals(home.registry(export.pipeline))
    if export.pipeline == "newspapers":
        from newspaper_assets.export.issue_files import ISSUE_SUFFIXES

        # An issue's file holds each of its scans, and so goes with any of them.
        for each in withdrawals if export.style in ISSUE_SUFFIXES else ():
            files = [out / (stem + ISSUE_SUFFIXES[export.style]) for stem in possible_stems(each.record["issue_id"])]
            yield from product(sorted(each.ids), files)
    if suffix := _suffix_of(export):
        for item in sorted(ids_of(withdrawals)):
            yield from ((item, out / (stem + suffix)) for stem in possible_stems(item))


def _suffix_of(export: Export) -> str | None:
    """Return the suffix of the file that each volume or scan has, or None if only issues have files."""
    if export.pipeline == "books":
        from ib_assets.export.files import SUFFIXES

        return SUFFIXES[export.style]
    from newspaper_assets.export.files import FILE_FORMATS
    from newspaper_assets.export.issue_files import SCAN_FORMATS

    chosen = (FILE_FORMATS | SCAN_FORMATS).get(export.style)
    return chosen.suffix if chosen else None


def sized_mark(file: Path) -> str:
    """Return the export log's hash of the file's name and present size."""
    return mark(file, size_of(file))

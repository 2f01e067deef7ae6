"""The files that a home's exports wrote: noting them, and removing those of withdrawn items."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from orchestration.progress import say
from typecase.errors import BadSetting
from typecase.export.dataset import CARD, SKILL, Layout, remove_unfinished
from typecase.export.log import Export, export_to, forget_export, log_export, logged_exports, mark
from typecase.file_names import possible_stems
from typecase.home import Home
from typecase.withdrawals import ids_of, load_withdrawals
from typecase.wording import counted


@contextmanager
def logged(
    home: Home, pipeline: str, out: Path, style: str, options: dict[str, Any], files: Mapping[str, Path]
) -> Iterator[None]:
    """Goes round an export's writing. `files` are those that it gives its items, of which a dataset has none."""
    _clear_withdrawn(home, export_to(home, pipeline, out, style), {file.name for file in files.values()})
    export = export_to(home, pipeline, out, style)
    export.options, export.is_whole = options, False
    try:
        log_export(home, export, [*export.written, *(mark(file, item) for item, file in files.items())])
    except OSError:
        say(f"{home.path} cannot be written, so a withdrawal will not reach this export.")
        yield
        return
    yield
    export.is_whole, export.is_outdated = True, False
    layout = layout_of(export)
    log_export(home, export, map(_data_mark, layout.data_files(out)) if layout else None)


def layout_of(export: Export) -> Layout | None:
    """None for a format that gives each item a file."""
    if export.pipeline == "books":
        from ib_assets.export.dataset import LAYOUT

        return LAYOUT if export.style == "institutional" else None
    from newspaper_assets.export.datasets import LAYOUTS

    return LAYOUTS.get(export.style)


def remove_withdrawn_files(home: Home, export: Export) -> int:
    """Of a format that gives each item a file. Returns how many there were."""
    written, removed = set(export.written), 0
    remove_unfinished(export.out(home))
    for item, file in _named_for_withdrawn(home, export):
        if mark(file, item) in written:
            removed += file.exists()
            file.unlink(missing_ok=True)
            # Another item may come to have that name.
            written.remove(mark(file, item))
    if len(written) < len(export.written):
        log_export(home, export, written)
    return removed


def own_data_files(home: Home, export: Export, layout: Layout) -> list[Path]:
    files = layout.data_files(export.out(home))
    if not export.is_whole and layout.signed(export.out(home) / CARD):
        return files
    return [file for file in files if _data_mark(file) in export.written]


def remove_dataset(home: Home, export: Export, layout: Layout) -> None:
    out = export.out(home)
    remove_unfinished((out / layout.data[0]).parent)
    for file in own_data_files(home, export, layout):
        file.unlink()
    if not layout.data_files(out) and layout.signed(out / CARD):
        for file in [*(out / name for name in layout.others), *filter(layout.signed, (out / SKILL, out / CARD))]:
            file.unlink(missing_ok=True)
    forget_export(home, export)


def _clear_withdrawn(home: Home, own: Export, replaced: Collection[str]) -> None:
    """A withdrawal may not have reached the folder, or the files may have come from another."""
    if not (withdrawals := load_withdrawals(home.registry(own.pipeline))):
        return
    # A withdrawal that is under way writes each dataset again in its turn.
    is_under_way = any(each.left_in for each in withdrawals)
    for earlier in logged_exports(home):
        if (earlier.pipeline, earlier.folder) != (own.pipeline, own.folder):
            continue
        if not (layout := layout_of(earlier)):
            if removed := remove_withdrawn_files(home, earlier):
                say(f"Removed {counted(removed, 'file')} of withdrawn items.")
        elif earlier.is_outdated and earlier.style != own.style and not is_under_way:
            remove_dataset(home, earlier, layout)
            say(f"Removed the folder's {earlier.style} dataset, which a withdrawal had not reached.")
    for _, file in () if layout_of(own) else _named_for_withdrawn(home, own):
        if file.exists() and file.name not in replaced:
            raise BadSetting(
                f"{file} is named for a withdrawn item, and this home has no record of writing it there. "
                "Remove it, or name another folder."
            )


def _named_for_withdrawn(home: Home, export: Export) -> Iterator[tuple[str, Path]]:
    suffix = suffix_of(export)
    for item in sorted(ids_of(load_withdrawals(home.registry(export.pipeline)))):
        yield from ((item, export.out(home) / (stem + suffix)) for stem in possible_stems(item))


def suffix_of(export: Export) -> str:
    if export.pipeline == "books":
        from ib_assets.export.files import RENDERERS

        return RENDERERS[export.style][0]
    from newspaper_assets.export.files import FILE_FORMATS

    return FILE_FORMATS[export.style].suffix


def _data_mark(file: Path) -> str:
    return mark(file, file.stat().st_size)

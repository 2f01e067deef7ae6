"""Carries out `typecase export books`, and prints what it wrote and left out."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ib_assets.annotations.tables import PARAGRAPH_QUALITY
from ib_assets.export.account import Account
from ib_assets.export.filters import Filters
from ib_assets.export.formats import FORMATS, Format
from ib_assets.export.stored_volumes import StoredVolumes
from ib_assets.intake.tables import PAGES
from ib_assets.layout.tables import LINES, SET_ASIDE_ROLES
from ib_assets.variants.tables import VARIANTS
from orchestration.app.exporting.readiness import is_made, steps_behind, up_to_date
from orchestration.app.exporting.written import logged, write_jsonl_card
from orchestration.execution.progress import say, with_progress
from orchestration.pipelines import BOOKS
from typecase.errors import BadSetting
from typecase.export.dataset import Layout, check_folder
from typecase.export.destinations import claim_folder
from typecase.export.folders import remove_item
from typecase.export.jsonl import jsonl_card, write_card
from typecase.export.log import Export, export_to, mark
from typecase.graph.steps import Step
from typecase.graph.tables import Table
from typecase.home import Home
from typecase.home.settings_file import load_settings
from typecase.home.storage import Partition
from typecase.home.views import connect
from typecase.wording import counted, listed

if TYPE_CHECKING:
    from ib_assets.export.selection import Selection

# It has no suffix, so that a pattern such as *.txt or *.md takes only the volumes.
_REPORT, _REPORT_LAYOUT = "REPORT", Layout("books --preset", ())


def export_books(home: Home, out: Path, style: str, *, fold: bool = False, filters: Filters | None = None) -> bool:
    """Bring the volumes up to date and write them. Return whether a fault kept some volume out."""
    from ib_assets.export.dataset import LAYOUT
    from ib_assets.export.lists import Names
    from ib_assets.export.withheld import read_withheld

    filters = filters or Filters()
    if style == "institutional":
        check_folder(out, LAYOUT)
    reads = _reads(home, FORMATS[style], filters)
    store = StoredVolumes(home, reads)
    # Bringing a volume up to date can renumber its paragraphs, so the passages are noted as they are now.
    if filters.withhold and (unread := read_withheld(filters.withhold, home, Names(store.every_id())).unreadable):
        raise BadSetting(
            f"{unread[0]} is in a volume whose cleaning is half done, so its paragraphs are being renumbered. "
            "Run `typecase run`, check the list against book_paragraphs, and export again."
        )
    # An earlier release's home has paragraphs and duplicates, and neither of the tables that may be begun.
    needed = [*reads, *[VARIANTS] * filters.uses_variants]
    with up_to_date(BOOKS, home, needed, [PARAGRAPH_QUALITY, VARIANTS]) as rejected:
        lacks_scans = _write(store, out, style, fold, filters)
    return rejected.report() or lacks_scans


def export_again(home: Home, export: Export) -> None:
    """Write a logged export again with its own options, and with no volume that it did not hold.

    The caller holds the lock, and has brought the tables up to date.
    """
    from ib_assets.export.dataset import LAYOUT, volumes_in
    from ib_assets.export.files import file_names

    out, filters = export.out(home), Filters.from_record(export.options["filters"])
    store = StoredVolumes(home, _reads(home, FORMATS[export.style], filters))
    if export.style == "institutional":
        check_folder(out, LAYOUT)
        held = volumes_in(out)
    else:
        names, written = file_names(out, export.style, store.every_id()), set(export.written)
        held = {volume_id for volume_id, file in names.items() if mark(file, volume_id) in written and file.exists()}
    if held:
        _write(store, out, export.style, export.options["fold"], filters, held)


def _write(
    store: StoredVolumes, out: Path, style: str, fold: bool, filters: Filters, held: Collection[str] | None = None
) -> bool:
    """Write the export, and return whether a fault kept out some scans."""
    from ib_assets.export.card import provenance_of
    from ib_assets.export.dataset import write_dataset
    from ib_assets.export.files import JSONL_SCHEMA, file_names, write_files
    from ib_assets.export.pdf import VolumePdfs
    from ib_assets.export.selection import select

    home, is_dataset = store.home, style == "institutional"
    recipes = list(_recipes(home, store.reads))
    settings, chosen = load_settings(home.settings_file), FORMATS[style]
    if pdfs := VolumePdfs(store, settings, say) if style == "pdf" else None:
        chosen = replace(chosen, unfit=pdfs.unfit)
    with select(store, filters, settings, say, chosen, held) as selection:
        for reason, own in selection.unfit.items():
            say(*listed(f"The format {style} cannot hold {counted(len(own), 'volume')} {reason}", own, len(own)))
        if not selection.ids:
            remedy = "Loosen the filters." if selection.left_out else "`typecase status` says why."
            remedy = "Choose another --format." if selection.unfit else remedy
            raise BadSetting(f"There is no volume to export, so {out} is unchanged. {_left_out(selection)}{remedy}")
        claim_folder(home, out, store.sources())
        volumes = selection.volumes(filters.matters or FORMATS[style].matters, fold=fold)
        volumes = with_progress(volumes, "export", len(selection.ids))
        names = {} if is_dataset else file_names(out, style, store.every_id())
        files = {volume_id: file for volume_id, file in names.items() if volume_id in selection.ids}
        account, options = selection.account, {"fold": fold, "filters": filters.to_record()}
        account.options = filters.as_options() + ["--fold"] * fold
        with logged(home, BOOKS.name, out, style, options, files.items(), selection.lenders):
            if is_dataset:
                write_dataset(out, volumes, provenance_of(store, recipes, account))
            else:
                if pdfs:
                    selection.ids = pdfs.write((volume for _, volume in volumes), names)
                    old = [file for name, file in names.items() if name not in selection.ids and file.exists()]
                else:
                    old = write_files(out, style, (volume for _, volume in volumes), list(names))
                _remove_left_out_files(old, names, set(export_to(home, BOOKS.name, out, style).written))
                if style == "jsonl":
                    told = account.as_markdown() if filters.judges_quality else ""
                    card = jsonl_card(BOOKS.name, "Cleaned library books", JSONL_SCHEMA, told)
                    write_jsonl_card(out, BOOKS.name, card)
                elif filters.judges_quality or _REPORT_LAYOUT.signed(out / _REPORT):
                    _write_report(out, account)
    print(f"Wrote {counted(len(selection.ids), 'volume')} to {out.resolve()}. {_left_out(selection)}".strip())
    print(_text_left_out(selection), _lines_set_aside(home, selection.ids))
    if filters.judges_quality:
        print(*account.as_sentences(), sep="\n")
    if account.readings:
        print(account.readings_sentence(), "`--no-variants` keeps each copy's own.")
    if pdfs and pdfs.withheld_scans:
        print(f"Left out the scans of {counted(pdfs.withheld_scans, 'page')} that may show text which is left out.")
    return bool(pdfs and pdfs.has_faults)


def _write_report(out: Path, account: Account) -> None:
    """Write the account of an export whose format has no card."""
    signature = _REPORT_LAYOUT.signature
    if not write_card(out / _REPORT, _REPORT_LAYOUT, f"{signature}\n\n{account.as_markdown()}"):
        say(f"{out / _REPORT} is not from a Typecase export, so it was left alone, and this export has no report.")


def _reads(home: Home, chosen: Format, filters: Filters) -> list[Table]:
    """Return the tables that the export needs, and those of its annotations that the home has ever made."""
    reads = [*chosen.reads, *filters.reads]
    for extra in chosen.extras:
        if all(is_made(home, table) for table in extra):
            reads += extra
        else:
            say(f"This export goes without {extra[0].name}, which has not been made. `typecase run` makes it.")
    return list(dict.fromkeys(reads))


def _recipes(home: Home, reads: Sequence[Table]) -> Iterator[tuple[Step, dict[str, str]]]:
    """Yield each step behind these tables with the recipe of each of its stored partitions."""
    for step in steps_behind(BOOKS, reads):
        for key in BOOKS.partitions(step, home):
            if manifest := Partition(home, step.table, key).manifest:
                yield step, manifest.recipe


def _remove_left_out_files(old: Collection[Path], names: Mapping[str, Path], written: Collection[str]) -> None:
    """Remove the files that this home wrote for volumes now left out, which may hold what has since been withheld."""
    own = {file for volume_id, file in names.items() if mark(file, volume_id) in written}.intersection(old)
    for path in own:
        remove_item(path)
    if own:
        say(f"Removed {counted(len(own), 'file')} of volumes that this export leaves out.")
    if others := len(old) - len(own):
        say(f"The folder also holds {counted(others, 'file')} named for volumes that this export leaves out.")


def _left_out(selection: "Selection") -> str:
    """Say which volumes and paragraphs the filters left out."""
    sentences = ""
    if selection.left_out:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in selection.left_out.most_common())
        sentences += f"Filters left out {counted(selection.left_out.total(), 'volume')}: {reasons}. "
        sentences += f"They have {counted(selection.pages_left_out, 'page')}. "
    if selection.paragraphs_dropped:
        sentences += f"Filters dropped {counted(selection.paragraphs_dropped, 'paragraph')} from those written. "
    return sentences


def _text_left_out(selection: "Selection") -> str:
    """Say how much of the written volumes' cleaned text the export lacks, and why."""
    from ib_assets.export.selection import WRITTEN

    whole = selection.characters.total()
    lacking = [(reason, size) for reason, size in selection.characters.most_common() if reason != WRITTEN]
    if not lacking:
        return "Of the volumes written, no cleaned text is left out."
    total = sum(size for _, size in lacking)
    reasons = ", ".join(f"{size:,} in {reason}" for reason, size in lacking)
    sentences = (
        f"Of the volumes written, left out {total:,} characters of cleaned text ({total / whole:.1%}): {reasons}."
    )
    return sentences + " `--matter front,body,back` keeps every part." * any(
        "matter" in reason for reason, _ in lacking
    )


def _lines_set_aside(home: Home, volume_ids: Collection[str]) -> str:
    """Say how many of the volumes' lines cleaning set aside, by role."""
    with connect(home, [PAGES, LINES]) as connection:
        roles = connection.execute(
            """select role, count(*) from stored.book_lines
               semi join unnest(?::varchar[]) as _(volume_id) using (volume_id)
               where role in ? group by role order by 2 desc, 1""",
            [list(volume_ids), list(SET_ASIDE_ROLES)],
        ).fetchall()
    if not roles:
        return "Cleaning set no line aside."
    reasons = ", ".join(f"{count:,} {role}" for role, count in roles)
    return f"Cleaning set aside {counted(sum(count for _, count in roles), 'line')}, kept in book_lines: {reasons}."

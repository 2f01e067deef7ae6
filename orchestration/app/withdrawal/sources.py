"""Carries out `typecase withdraw`, and prints what it did."""

from collections import Counter
from collections.abc import Sequence

from orchestration.app.withdrawal.registries import ByPipeline, deregister_withdrawn, put_back, record_withdrawals
from orchestration.execution.lock import exclusive
from orchestration.execution.workers import core_count
from orchestration.pipelines import PIPELINES
from typecase.export.log import logged_exports
from typecase.home import Home, open_home
from typecase.home.relocation import follow_home
from typecase.home.withdrawals import Withdrawal, load_withdrawals
from typecase.wording import counted, listed, printable


def withdraw(home_path: str | None, names: Sequence[str], *, workers: int | None = None, undo: bool = False) -> None:
    """Take the named sources out of every table and export, or with `undo` put them back. Takes the home's lock."""
    home, workers = open_home(home_path), workers or core_count()
    with exclusive(home):
        follow_home(home)
        changed = (put_back if undo else record_withdrawals)(home, names)
        deregister_withdrawn(home)
        from orchestration.app.withdrawal.finishing import finish_withdrawals, update_made_tables

        for pipeline in PIPELINES:
            if undo and changed[pipeline.name]:
                update_made_tables(home, pipeline, workers)
        if not undo or has_unfinished(home):
            finish_withdrawals(home, workers)
    if undo:
        print(_summary("Put back", changed), "Exports go without until you write them again.")
    else:
        print(_summary("Withdrew", changed) or "Already withdrawn.", "No source file was touched.")


def has_unfinished(home: Home) -> bool:
    """Tell whether some withdrawal has yet to reach the tables or the exports."""
    return any(each.left_in for each in _withdrawals(home))


def listing(home_path: str | None) -> str:
    """Return the text of `typecase withdraw --list`."""
    home = open_home(home_path)
    lines = [
        f"{each.date}  {each.kind:<6}  {each.item_id}  {each.source}" + "  (unfinished)" * bool(each.left_in)
        for each in _withdrawals(home)
    ] or ["Nothing has been withdrawn."]
    if has_unfinished(home):
        lines.append("`typecase run` finishes them.")
    lines += [f"Not reached: {each.out(home)} ({each.style})" for each in logged_exports(home) if each.is_outdated]
    return "\n".join(map(printable, lines))


def _withdrawals(home: Home) -> list[Withdrawal]:
    return [each for pipeline in PIPELINES for each in load_withdrawals(home.registry(pipeline.name))]


def _summary(verb: str, changed: ByPipeline) -> str:
    items = [each for withdrawals in changed.values() for each in withdrawals]
    counts = " and ".join(counted(count, kind) for kind, count in Counter(each.kind for each in items).items())
    return printable("".join(listed(f"{verb} {counts}", [each.item_id for each in items])))

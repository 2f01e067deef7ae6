"""Finds the items that the user names, takes them out of the registries, and puts them back."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from ib_assets.intake import withdrawing as volumes
from ib_assets.text.language_models import sampled_volumes
from newspaper_assets.intake import withdrawing as issues
from orchestration.pipelines import PIPELINES
from typecase.errors import BadSetting
from typecase.graph.pipelines import Pipeline
from typecase.home import Home
from typecase.home.settings_file import load_settings
from typecase.home.shards import Record, all_records, load_records, save_records
from typecase.home.withdrawals import Withdrawal, ids_of, load_withdrawals, save_withdrawals
from typecase.wording import printable

_WITHDRAWING = {"books": volumes, "newspapers": issues}

ByPipeline = dict[str, list[Withdrawal]]


class _Names:
    """The ids and paths that the user gave. A name that is an item's id is not taken for a path as well."""

    def __init__(self, names: Sequence[str], home: Home) -> None:
        self._ids = set(names) & {each.item_id for pipeline in PIPELINES for each in _ever_held(home, pipeline)}
        self._paths: dict[str, list[str]] = {}
        self._unmatched = dict.fromkeys(names)
        for name in filter(None, set(names) - self._ids):
            # A linked file is registered under its own name.
            path = Path(os.path.expanduser(name))  # noqa: PTH111  This never raises.
            for spelling in {path.resolve(), path.parent.resolve() / path.name}:
                self._paths.setdefault(str(spelling), []).append(name)

    def by_path(self, item: Withdrawal) -> list[str]:
        """Return the names that are one of the item's files, or a folder above one."""
        files = map(Path, (item.source, *item.other_files) if self._paths else ())
        return [name for file in files for at in (file, *file.parents) for name in self._paths.get(str(at), ())]

    def match(self, item: Withdrawal) -> bool:
        """Tell whether some name stands for the item, and count those names as matched."""
        names = self.by_path(item) + [item.item_id] * (item.item_id in self._ids)
        for name in names:
            self._unmatched.pop(name, None)
        return bool(names)

    def check(self, cause: str) -> None:
        """Raise an error with this cause if some name has matched no item."""
        if self._unmatched:
            raise BadSetting(f"Nothing was changed. {printable(next(iter(self._unmatched))) or '``'}: {cause}")


def record_withdrawals(home: Home, names: Sequence[str]) -> ByPipeline:
    """Record the named items as withdrawn, and return those that are new. From here on, any run finishes them."""
    wanted, sampled = _Names(names, home), sampled_volumes(home)
    new: ByPipeline = {}
    for pipeline in PIPELINES:
        earlier = load_withdrawals(home.registry(pipeline.name))
        chosen, taken = [], ids_of(earlier)
        for item in _registered(home, pipeline):
            if wanted.match(item) and item.item_id not in taken:
                taken |= item.ids
                language = sampled.get(item.item_id) if item.kind == "volume" else None
                by_path = bool(wanted.by_path(item))
                chosen.append(replace(item, date=date.today().isoformat(), by_path=by_path, sampled_for=language))
        for item in _withdrawn(home, pipeline):
            wanted.match(item)
        new[pipeline.name] = chosen
    wanted.check(
        "no volume, issue or scan has that id, or comes from that file or folder. "
        "`book_volumes`, `newspaper_scans` and `rejects` give each one's id and source."
    )
    for name, chosen in new.items():
        if chosen:
            save_withdrawals(home.registry(name), [*load_withdrawals(home.registry(name)), *chosen])
    return new


def deregister_withdrawn(home: Home) -> None:
    """Take out of the registries the withdrawn items that the tables still hold."""
    for pipeline in PIPELINES:
        registry = home.registry(pipeline.name)
        if unfinished := [each for each in load_withdrawals(registry) if each.left_in == "tables"]:
            _save(home, pipeline, _WITHDRAWING[pipeline.name].without(all_records(registry), unfinished))


def put_back(home: Home, names: Sequence[str]) -> ByPipeline:
    """Restore the named withdrawn items to the registries, and return them."""
    wanted, changes = _Names(names, home), []
    for pipeline in PIPELINES:
        back: list[Withdrawal] = []
        staying: list[Withdrawal] = []
        for each in load_withdrawals(home.registry(pipeline.name)):
            # An issue's name stands for its withdrawn scans too.
            whole = next(_WITHDRAWING[pipeline.name].items_in(each.record, each.shard))
            (back if wanted.match(each) | wanted.match(whole) else staying).append(each)
        if held_back := {each.record.get("issue_id") for each in back} & {each.item_id for each in staying}:
            raise BadSetting(f"Nothing was changed. The whole of {held_back.pop()} is withdrawn. Name that issue.")
        changes.append((pipeline, back, staying))
    wanted.check("nothing was withdrawn under that id or path. `typecase withdraw --list` says what was.")
    for pipeline, back, staying in changes:
        if back:
            registry = home.registry(pipeline.name)
            _save(home, pipeline, _WITHDRAWING[pipeline.name].restored(all_records(registry), back))
            save_withdrawals(registry, staying)
    return {pipeline.name: back for pipeline, back, _ in changes}


def _registered(home: Home, pipeline: Pipeline) -> Iterator[Withdrawal]:
    for shard in pipeline.shards(home):
        for record in load_records(home.registry(pipeline.name), shard).values():
            yield from _WITHDRAWING[pipeline.name].items_in(record, shard)


def _withdrawn(home: Home, pipeline: Pipeline) -> Iterator[Withdrawal]:
    for each in load_withdrawals(home.registry(pipeline.name)):
        yield from _WITHDRAWING[pipeline.name].items_in(each.record, each.shard)


def _ever_held(home: Home, pipeline: Pipeline) -> Iterator[Withdrawal]:
    yield from _registered(home, pipeline)
    yield from _withdrawn(home, pipeline)


def _save(home: Home, pipeline: Pipeline, records: dict[str, Record]) -> None:
    settings, registry = load_settings(home.settings_file), home.registry(pipeline.name)
    if pipeline.name == "books":
        save_records(registry, records, settings.books.shard_size)
    else:
        save_records(registry, records, settings.newspapers.shard_size, lambda record: len(record["scans"]))

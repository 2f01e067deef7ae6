"""Works out what is stale and why, from Parquet footers alone, without Dagster."""

import json
import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from types import TracebackType

import xxhash

from typecase.errors import TypecaseError
from typecase.graph.pipelines import Pipeline
from typecase.graph.plans import NOT_MADE, fingerprint_of, make_plan, recipe_change, recipe_of
from typecase.graph.steps import Scope, Step
from typecase.graph.tables import Table
from typecase.home import Home
from typecase.home.files import write_text
from typecase.home.settings import Settings
from typecase.home.storage import ItemRecord, Partition
from typecase.wording import counted

# More than a pipeline has assets, so that a shard's footers are each read once.
_FOOTERS_CACHED = 64
MOST_SHARDS_EXAMINED = 100
"""In a home with more shards, checking every source on disk would take minutes, so only runs do it."""


@dataclass(slots=True)
class Summary:
    """The counts and versions from a stored partition's footer."""

    stamp: str
    """The file's inode, size and modification time."""
    recipe: dict[str, str]
    rows: int
    items: int
    rejects: int
    data_version: str
    fresh_with: str = ""
    """A digest of the inputs' stamps, as they were when the partition was last found up to date."""


class Freshness:
    """A view of which of a pipeline's partitions are stale, as the files stand now.

    Used as a context manager, it saves its summaries in the home, so that the next one reads only the footers of files
    that have changed. Those summaries can be deleted at any time.
    """

    def __init__(self, pipeline: Pipeline, home: Home, settings: Settings, *, compare_sources: bool = True) -> None:
        self.pipeline, self.home, self.settings, self.compare_sources = pipeline, home, settings, compare_sources
        self.shards = pipeline.shards(home)
        self._steps = {step.name: step for step in pipeline.steps}
        self._tables, self._registry = str(home.tables), str(home.registry(pipeline.name))
        self._summaries: dict[str, dict[str, Summary]] = {}
        self._changed: set[str] = set()
        self._stamp = cache(_stamp)
        self._recipe = cache(lambda name: recipe_of(self._steps[name], settings))
        self._footer = lru_cache(_FOOTERS_CACHED)(lambda name, key, _: Partition(home, self._steps[name].table, key))

    def __enter__(self) -> "Freshness":
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        for name in self._changed:
            rows = {
                key: [getattr(each, slot) for slot in Summary.__slots__] for key, each in self._summaries[name].items()
            }
            with suppress(OSError):  # A home can be read without the right to write it.
                write_text(self._summary_file(name), json.dumps(rows))

    def refresh(self) -> None:
        """Forget the files' stamps, so that what a run has since written is seen."""
        self._stamp.cache_clear()

    def step(self, name: str) -> Step:
        return self._steps[name]

    def partitions(self, step: Step) -> list[str]:
        """Return the keys of the step's partitions."""
        return step.partition_keys(self.shards, self.settings)

    def partition(self, table: Table, key: str) -> Partition:
        """Return the stored partition, opened only to read its manifest."""
        return self._footer(table.name, key, self._file_stamp(table.name, key))

    def summary(self, step: Step, key: str) -> Summary | None:
        """Return the partition's summary, or None if its file is absent or damaged."""
        if not (stamp := self._file_stamp(step.name, key)):
            return None
        known = self._summaries_of(step.name)
        if key not in known or known[key].stamp != stamp:
            if not (stored := self.partition(step.table, key).manifest):
                return None
            known[key] = Summary(
                stamp, stored.recipe, stored.rows, len(stored.items), len(stored.rejects), stored.data_version
            )
            self._changed.add(step.name)
        return known[key]

    def rejects(self) -> Iterator[tuple[Step, ItemRecord]]:
        """Yield each rejected item with the step that rejected it."""
        for step in self.pipeline.steps:
            for key in self.partitions(step):
                if (summary := self.summary(step, key)) and summary.rejects:
                    yield from ((step, item) for item in self.partition(step.table, key).items.values() if item.error)

    def reject_count(self) -> int:
        summaries = (self.summary(step, key) for step in self.pipeline.steps for key in self.partitions(step))
        return sum(summary.rejects for summary in summaries if summary)

    def is_damaged(self, step: Step, key: str) -> bool:
        """Tell whether the partition's file exists but has no readable footer."""
        return bool(self._file_stamp(step.name, key)) and not self.summary(step, key)

    def input_state(self, step: Step, key: str) -> list[str]:
        """Return a stamp of each file that the partition reads."""
        return [self._file_stamp(t.name, part) for t in step.inputs for part in self.partitions_read(step, t, key)]

    def stale_because(self, step: Step, key: str, retry: Collection[str] = ()) -> str | None:
        """Return why the partition is stale against its inputs as they are stored now, or None if it is not.

        `retry` holds the ids of rejects to try again.
        """
        if not (summary := self.summary(step, key)):
            return NOT_MADE
        recipe = self._recipe(step.name)
        if change := recipe_change(summary.recipe, recipe):
            return change
        stamps = [
            *self.input_state(step, key),
            self._stamp(f"{self._registry}/{key}.json" if step.sharded else self._registry),
        ]
        state = xxhash.xxh3_64_hexdigest(" ".join(stamps).encode())
        must_plan = (step.reads_sources and self.compare_sources) or (retry and summary.rejects)
        if summary.fresh_with == state and not must_plan:
            return None
        if step.joined and not self.compare_sources and max(map(_time_in, stamps)) > _time_in(summary.stamp):
            return "older than some shard"
        stored = self.partition(step.table, key).manifest
        plan = make_plan(step, self._scope(step, key), stored, retry=retry, recipe=recipe)
        # Rows that are kept because their source is gone may be stale as soon as it is back.
        is_settled = not plan.stale_because and all(task.item.made_from is not None for task in plan.tasks)
        if summary.fresh_with != (fresh_with := state if is_settled else ""):
            summary.fresh_with = fresh_with
            self._changed.add(step.name)
        return plan.stale_because

    def staleness(self, steps: Iterable[Step] | None = None) -> dict[str, dict[str, str]]:
        """Return, for each asset, the reason why each of its stale partitions is stale."""
        stale: dict[str, dict[str, str]] = {}
        for step in steps or self.pipeline.steps:
            keys = self.partitions(step)
            try:
                reasons = {key: self._reason(step, key, stale) for key in keys}
            except TypecaseError as error:  # A model or a file that cannot be had stops its own asset, not the report.
                reasons = dict.fromkeys(keys, str(error))
            stale[step.name] = {key: reason for key, reason in reasons.items() if reason}
        return stale

    def stale_input(self, step: Step, key: str, *, as_planned: bool = False) -> str | None:
        """Describe the first stale partition that this one is made from, however far upstream, or return None.

        From one shard the walk takes in that shard and the collection-wide assets, but no other shard.
        `as_planned` takes the sources and corrections to be as they were when they were read.
        """
        is_planned = as_planned or (not step.sharded and len(self.shards) > MOST_SHARDS_EXAMINED)
        for earlier in self.pipeline.needed_for(step.name)[:-1]:
            for part in [key] if step.sharded and earlier.sharded else self.partitions(earlier):
                if (
                    is_planned
                    and (earlier.reads_sources or not earlier.inputs)
                    and (made := self.summary(earlier, part))
                ):
                    reason: str | None = recipe_change(made.recipe, self._recipe(earlier.name))
                else:
                    reason = self.stale_because(earlier, part)
                if reason:
                    return f"{earlier.name} {part} is stale ({reason})"
        return None

    def out_of_step(self, step: Step, shard: str) -> set[str]:
        """Return the items whose stored rows were made from other inputs than those stored now.

        Settings are ignored.
        """
        if not (stored := self.partition(step.table, shard).manifest):
            return set()
        items = step.items(self._scope(step, shard))
        gone = {each.key for each in items if each.made_from is None}
        now = {each.key: fingerprint_of(stored.recipe, each) for each in items}
        return {item.key for item in stored.items.values() if item.fingerprint != now.get(item.key)} - gone

    def _reason(self, step: Step, key: str, stale: dict[str, dict[str, str]]) -> str | None:
        upstream_reason = self._stale_upstream(step, key, stale)
        if upstream_reason and not self.compare_sources and (summary := self.summary(step, key)):
            # Planning a step over the whole collection would read every shard's footer, to say no more than this.
            return recipe_change(summary.recipe, self._recipe(step.name)) or upstream_reason
        return self.stale_because(step, key) or upstream_reason

    def _stale_upstream(self, step: Step, key: str, stale: dict[str, dict[str, str]]) -> str | None:
        """Return a reason that names a stale input of the partition, or None if it has none."""
        for table in reversed(step.inputs):
            if stale[table.name] and any(part in stale[table.name] for part in self.partitions_read(step, table, key)):
                return f"may change with {table.name}"
        return None

    def partitions_read(self, step: Step, table: Table, key: str) -> list[str]:
        """Return the keys of the partitions of `table` that one partition of `step` reads."""
        upstream = self._steps[table.name]
        return [key] if step.sharded and upstream.sharded else self.partitions(upstream)

    def _scope(self, step: Step, key: str) -> Scope:
        inputs = {
            table.name: [self.partition(table, part) for part in self.partitions_read(step, table, key)]
            for table in step.inputs
        }
        return Scope(self.home, key, self.settings, inputs)

    def _file_stamp(self, name: str, key: str) -> str:
        return self._stamp(f"{self._tables}/{name}/{key}.parquet")

    def _summary_file(self, name: str) -> Path:
        return self.home.path / ".summaries" / f"{name}.2.json"

    def _summaries_of(self, name: str) -> dict[str, Summary]:
        if name not in self._summaries:
            try:
                rows = json.loads(self._summary_file(name).read_bytes())
                self._summaries[name] = {key: Summary(*row) for key, row in rows.items()}
            except (OSError, ValueError, TypeError):
                self._summaries[name] = {}
        return self._summaries[name]


def summarised(reasons: dict[str, str]) -> str:
    """Return the commonest reasons why an asset's partitions are stale, each with its count."""
    commonest = Counter(reasons.values()).most_common(3)
    return "; ".join(f"{reason} ({counted(count, 'partition')})" for reason, count in commonest)


def _stamp(path: str) -> str:
    """Return the file's inode, size and modification time as one string, which is empty if there is no file."""
    try:
        status = os.stat(path)  # noqa: PTH116  A `Path` for each of 100,000 files would take longer than the calls.
    except FileNotFoundError:
        return ""
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}"


def _time_in(stamp: str) -> int:
    return int(stamp.rpartition(":")[2] or 0)

"""Tells a Dagster instance what the home holds, for the sensor `follow_the_home`. The home is the source of truth."""

from collections.abc import Iterator
from itertools import islice

import dagster as dg

from orchestration.assets import shard_partitions
from orchestration.checks import evaluation, stale_reasons
from orchestration.execution.freshness import MOST_SHARDS_EXAMINED, Freshness
from orchestration.execution.updates import UNDER_WAY
from orchestration.instance import sync_partitions
from orchestration.pipelines import PIPELINES
from orchestration.versions import DATA_VERSION_TAG, MADE_FROM_TAG, OBSERVED, made_from, new_observations
from typecase.graph.pipelines import Pipeline
from typecase.home import Home
from typecase.home.settings_file import load_settings
from typecase.home.storage import digest_of

Event = dg.AssetObservation | dg.AssetMaterialization | dg.AssetCheckEvaluation

_MOST_RECORDED_AT_ONCE = 500


def follow(home: Home, instance: dg.DagsterInstance, last_state: str | None) -> tuple[list[Event], str]:
    """Return the events that the instance lacks, and a cursor to give to the next call as `last_state`."""
    sync_partitions(home, instance)
    is_idle = not instance.get_run_records(dg.RunsFilter(statuses=UNDER_WAY), limit=1)
    events: list[Event] = []
    stale: dict[str, str] = {}
    for pipeline in PIPELINES:
        shards = pipeline.shards(home)
        if is_idle:
            _remove_other_partitions(instance, pipeline, shards)
            events += islice(_unrecorded(home, instance, pipeline), _MOST_RECORDED_AT_ONCE)
        # In a larger home, a shard is observed when a run takes it up.
        for shard in shards if len(shards) <= MOST_SHARDS_EXAMINED else ():
            events += new_observations(instance, home, (o for o in OBSERVED if o.pipeline == pipeline.name), shard)
        stale |= stale_reasons(home, pipeline, [step.name for step in pipeline.steps]) if shards else {}
    # Report again after each run, which may have recorded its own result, or planned a check that never ran.
    last_run = [(each.dagster_run.run_id, each.end_time) for each in instance.get_run_records(limit=1)]
    if (state := digest_of([stale, last_run if is_idle else None])) != last_state:
        events += (evaluation(name, why) for name, why in stale.items())
    return events, state


def _remove_other_partitions(instance: dg.DagsterInstance, pipeline: Pipeline, shards: list[str]) -> None:
    """Remove the partitions that were added by hand and are not shards, unless a backfill may still name them."""
    name = shard_partitions(pipeline).name or ""
    if others := set(instance.get_dynamic_partitions(name)).difference(shards):
        is_backfilling = any(not each.backfill_end_timestamp for each in instance.get_backfills())
        for key in () if is_backfilling else others:
            instance.delete_dynamic_partition(name, key)


def _unrecorded(home: Home, instance: dg.DagsterInstance, pipeline: Pipeline) -> Iterator[dg.AssetMaterialization]:
    """Yield the partitions that were made with another instance, each after its inputs."""
    freshness = Freshness(pipeline, home, load_settings(home.settings_file))
    for step in pipeline.steps if freshness.shards else ():
        recorded = instance.get_materialized_partitions(dg.AssetKey(step.name))
        for key in (key for key in freshness.partitions(step) if key not in recorded):
            if summary := freshness.summary(step, key):
                metadata = {"dagster/partition_row_count": summary.rows, "items": summary.items, "items computed": 0}
                tags = {DATA_VERSION_TAG: summary.data_version}
                if not freshness.stale_because(step, key):
                    tags[MADE_FROM_TAG] = made_from(freshness, step, key)
                yield dg.AssetMaterialization(step.name, "Found in the home.", metadata, key, tags)

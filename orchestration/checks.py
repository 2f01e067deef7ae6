"""The asset check `up_to_date`, which shows in the UI what `typecase status` says of each asset.

Dagster marks a partition as out of date only on that partition's own page, and only one step down. A check shows in the
graph.
"""

from collections.abc import Collection, Iterator

import dagster as dg

from orchestration.execution.freshness import MOST_SHARDS_EXAMINED, Freshness, summarised
from typecase.graph.pipelines import Pipeline
from typecase.home import Home
from typecase.home.settings_file import load_settings

CHECK = "up_to_date"


def stale_reasons(home: Home, pipeline: Pipeline, names: Collection[str]) -> dict[str, str]:
    """Return, by name, why each of these assets is stale. The reason is empty for one that is up to date."""
    needed = {step.name for name in names for step in pipeline.needed_for(name)}
    is_small = len(pipeline.shards(home)) <= MOST_SHARDS_EXAMINED
    with Freshness(pipeline, home, load_settings(home.settings_file), compare_sources=is_small) as freshness:
        stale = freshness.staleness(step for step in pipeline.steps if step.name in needed)
    return {name: summarised(stale[name]) for name in names}


def evaluation(name: str, why: str) -> dg.AssetCheckEvaluation:
    """Return the check's result as an event that a sensor can record without a run."""
    return dg.AssetCheckEvaluation(
        dg.AssetKey(name), CHECK, not why, severity=dg.AssetCheckSeverity.WARN, description=_described(why)
    )


def build_checks(home: Home, pipeline: Pipeline) -> dg.AssetChecksDefinition:
    """Return the `up_to_date` check of every asset in the pipeline."""
    description = "No partition is stale. The sensor follow_the_home keeps this current."
    specs = [dg.AssetCheckSpec(CHECK, asset=step.name, description=description) for step in pipeline.steps]

    @dg.multi_asset_check(name=f"{pipeline.name}_{CHECK}", specs=specs, can_subset=True)
    def checks(context: dg.AssetCheckExecutionContext) -> Iterator[dg.AssetCheckResult]:
        names = [key.asset_key.path[-1] for key in context.selected_asset_check_keys]
        for name, why in stale_reasons(home, pipeline, names).items():
            yield dg.AssetCheckResult(
                asset_key=name,
                check_name=CHECK,
                passed=not why,
                severity=dg.AssetCheckSeverity.WARN,
                description=_described(why),
            )

    return checks


def _described(why: str) -> str:
    return f"Stale: {why}" if why else "Up to date."

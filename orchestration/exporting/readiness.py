"""Whether the tables that an export reads have been made."""

from collections.abc import Sequence

from orchestration.freshness import Survey
from orchestration.progress import say
from typecase.errors import BadSetting
from typecase.home import Home
from typecase.settings import Settings
from typecase.steps import Pipeline, Step
from typecase.storage import Partition
from typecase.tables import Table
from typecase.withdrawals import load_withdrawals


def steps_behind(pipeline: Pipeline, reads: Sequence[Table]) -> list[Step]:
    names = {step.name for table in reads for step in pipeline.needed_for(table.name)}
    return [step for step in pipeline.steps if step.name in names]


def check_made(pipeline: Pipeline, home: Home, settings: Settings, reads: Sequence[Table]) -> None:
    if any(each.left_in == "tables" for each in load_withdrawals(home.registry(pipeline.name))):
        raise BadSetting("A withdrawal is unfinished, and the tables still hold its text. Run `typecase run` first.")
    for table in reads:
        if not any(Partition(home, table, key).manifest for key in pipeline.shards(home)):
            remedy = "typecase run" if pipeline.shards(home) else f"typecase {pipeline.name} PATH"
            raise BadSetting(f"{home.path} has no {table.name} to export yet. Run `{remedy}` first.")
    if any(Survey(pipeline, home, settings).staleness(steps_behind(pipeline, reads)).values()):
        done = "cleaned" if pipeline.name == "books" else "read"
        say(f"Some {pipeline.item}s are stale or not {done} yet. `typecase run` brings them up to date.")

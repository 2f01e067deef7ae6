"""Carries out a pipeline's steps in this process, with no Dagster run and no worker."""

import pkgutil
from contextlib import ExitStack, closing

from orchestration.execution.items import joined_batches, loaded
from tests.storing import opened_store
from typecase.graph.plans import make_plan
from typecase.graph.steps import Scope
from typecase.graph.tables import rows_of
from typecase.home.files import publish
from typecase.home.settings_file import load_settings
from typecase.home.storage import ItemRecord, rows_digest


def made_steps(pipeline, home, steps):
    """Gives each step once its table is stored. An item that fails raises, where a run would reject it."""
    settings, by_name = load_settings(home.settings_file), {step.name: step for step in pipeline.steps}

    def keys_of(source, step, key):
        return [key] if source.sharded and step.sharded else pipeline.partitions(source, home)

    with opened_store(home) as store:
        for step in steps:
            for key in pipeline.partitions(step, home):
                with ExitStack() as stack:
                    inputs = {
                        table.name: [
                            stack.enter_context(closing(store.partition(table, each)))
                            for each in keys_of(by_name[table.name], step, key)
                        ]
                        for table in step.inputs
                    }
                    scope = Scope(home, key, settings, inputs)
                    plan, stored = make_plan(step, scope, None), store.partition(step.table, key)
                    batches = joined_batches(step, plan, scope) if step.joined else _batches(step, plan)
                    publish(store.stage(stored, plan.recipe, batches).file, stored.path)
            yield step


def _batches(step, plan):
    for task in plan.tasks:
        item = task.item
        rows = rows_of(step.table, item.key, pkgutil.resolve_name(step.compute)(*loaded(item.arguments())))
        language = rows["language"][0] if "language" in rows and rows.height == 1 else item.language
        yield (
            ItemRecord(
                item.key,
                item.source,
                task.fingerprint,
                rows_digest(rows),
                rows.height,
                language,
                text_from=item.text_from,
            ),
            rows,
        )

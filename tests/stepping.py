"""Carries out a pipeline's steps in this process, with no Dagster run and no worker."""

from contextlib import closing, nullcontext

from orchestration.execution import checkpoints
from orchestration.execution.freshness import Freshness
from orchestration.execution.making import Making
from orchestration.execution.scopes import SentScope, opened
from typecase.graph.plans import make_plan
from typecase.home.files import publish
from typecase.home.settings_file import load_settings


class InProcess:
    fatal_items = frozenset()

    def map(self, run, jobs, *_, **__):
        return map(run, jobs)

    def first_in_line(self, _):
        return nullcontext(lambda: None)


def make(pipeline, home, step, key, *, redo=False, waiting=(), settings=None):
    """Bring one partition up to date. An item that fails raises, where a run would reject it."""
    settings = settings or load_settings(home.settings_file)
    freshness = Freshness(pipeline, home, settings)
    inputs = [(table, freshness.partitions_read(step, table, key)) for table in step.inputs]
    with SentScope(home, key, settings, inputs).opened() as scope, closing(opened(home, step.table, key)) as stored:
        plan = make_plan(step, scope, stored.manifest, redo=redo)
        if plan.stale_because:
            staged = Making(step, scope, plan, stored, InProcess(), waiting).staged()
            assert not staged.manifest.rejects, staged.manifest.rejects
            publish(staged.file, stored.path)
            checkpoints.clear(stored.path)


def made_steps(pipeline, home, steps):
    """Gives each step once its table is stored."""
    for step in steps:
        for key in pipeline.partitions(step, home):
            make(pipeline, home, step, key, redo=True)
        yield step

"""The Dagster schedule that keeps a home up to date."""

import uuid
from collections.abc import Iterator

import dagster as dg

from orchestration.app.withdrawal.sources import has_unfinished
from orchestration.execution.lock import HomeIsBusy, between_commands, give_up
from orchestration.execution.planning import Request
from orchestration.execution.updates import UNDER_WAY, run_requests
from orchestration.pipelines import PIPELINES
from orchestration.tags import UPDATE_TAG
from typecase.errors import BadSetting
from typecase.home import Home
from typecase.home.relocation import follow_home
from typecase.home.settings import Service

SCHEDULE = "keep_up_to_date"
_HOURLY = "0 * * * *"


def update_schedule(home: Home, service: Service) -> dg.ScheduleDefinition:
    """Return the schedule, whose tick requests the runs of each pipeline's first stale phase."""

    def request(context: dg.ScheduleEvaluationContext) -> list[dg.RunRequest] | dg.SkipReason:
        under_way = context.instance.get_run_records(dg.RunsFilter(statuses=UNDER_WAY))
        if any(UPDATE_TAG in each.dagster_run.tags for each in under_way):
            return dg.SkipReason("The last update has not ended.")
        update, pipelines = uuid.uuid4().hex, [each for each in PIPELINES if each.shards(home)]
        try:
            with between_commands(home, give_up):
                follow_home(home)
                if has_unfinished(home):
                    return dg.SkipReason("A withdrawal is unfinished. Launch bring_up_to_date, which finishes it.")
                due = [
                    run for each in pipelines for run in run_requests(home, context.instance, each, update, Request())
                ]
        except HomeIsBusy:
            return dg.SkipReason("A command is working on the home.")
        return due or dg.SkipReason("Nothing is stale.")

    def requests(context: dg.ScheduleEvaluationContext) -> Iterator[dg.RunRequest | dg.SkipReason]:
        due = request(context)
        yield from due if isinstance(due, list) else [due]

    is_wanted = service.schedule or service.book_inbox or service.newspaper_inbox
    try:
        return dg.ScheduleDefinition(
            SCHEDULE,
            description="Requests a run for each new or stale partition. The sensor next_phase launches later phases.",
            # Dagster's own job of all the assets is the only one that may mix kinds of partition.
            job_name="__ASSET_JOB",
            cron_schedule=service.schedule or _HOURLY,
            execution_timezone=service.timezone,
            execution_fn=requests,
            default_status=dg.DefaultScheduleStatus.RUNNING if is_wanted else dg.DefaultScheduleStatus.STOPPED,
        )
    except dg.DagsterInvalidDefinitionError as error:
        raise BadSetting(
            f"service.schedule is {service.schedule!r} and service.timezone is {service.timezone!r}. {error} "
            "Give five cron fields, such as `0 2 * * *`, and a zone such as `Europe/Zurich`."
        ) from error

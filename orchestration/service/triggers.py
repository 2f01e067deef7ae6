"""The sensors and the schedule. Each only looks and asks for a run, so that a tick is quick in any home."""

import time
from contextlib import suppress
from pathlib import Path

import dagster as dg
from filelock import Timeout

from orchestration.instance import UNFINISHED_RUNS, close_killed_runs
from orchestration.lock import home_lock
from orchestration.service import inbox
from orchestration.service.jobs import ADD_DELIVERIES, JOBS, UPDATE, HomeFolder, add_deliveries
from typecase.errors import BadSetting
from typecase.home import Home
from typecase.settings import Service
from typecase.settings_file import load_settings, setting_value
from typecase.storage import digest_of
from typecase.wording import counted, printable

INBOX_SETTINGS = {"books": "service.book_inbox", "newspapers": "service.newspaper_inbox"}

_HOURLY = "0 * * * *"
_RETRY_SECONDS = 900
# A run's config is stored with it and shown in the UI.
_MOST_DELIVERIES = 1000


def service_definitions(home: Home) -> dg.Definitions:
    service = load_settings(home.settings_file).service
    return dg.Definitions(
        jobs=JOBS,
        sensors=[*(inbox_sensor(home, pipeline, service) for pipeline in INBOX_SETTINGS), commands_sensor(home)],
        schedules=[update_schedule(service)],
        resources={"home": HomeFolder(path=str(home.path))},
    )


def inbox_sensor(home: Home, pipeline: str, service: Service) -> dg.SensorDefinition:
    setting = INBOX_SETTINGS[pipeline]

    @dg.sensor(
        name=f"{pipeline}_inbox",
        job=ADD_DELIVERIES,
        description=f"Adds what has finished arriving in the folder that `{setting}` names.",
        minimum_interval_seconds=min(30, max(5, service.settle_seconds)),
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        settings, now = load_settings(home.settings_file), time.time()
        if not (folder := setting_value(settings, setting)):
            return dg.SkipReason(f"{setting} names no folder.")
        if not Path(folder).is_dir():
            raise BadSetting(f"{setting} is {folder}, which is no folder. Mount it, or correct the setting.")
        arrivals = inbox.look(home, pipeline, Path(folder), settings.service.settle_seconds, now)
        if not arrivals.ready:
            first = f", such as {printable(arrivals.waiting[0])}" if arrivals.waiting else ""
            return dg.SkipReason(f"Waiting for {counted(len(arrivals.waiting), 'item')} to be copied{first}.")
        if _is_under_way(context.instance, ADD_DELIVERIES):
            return dg.SkipReason("The last deliveries are still being added.")
        ready = dict(sorted(arrivals.ready.items())[:_MOST_DELIVERIES])
        return dg.RunRequest(
            # Dagster starts one run for a key, so this is how soon a failed one is tried again.
            run_key=digest_of([ready, now // _RETRY_SECONDS]),
            run_config={"ops": {add_deliveries.name: {"config": {"pipeline": pipeline, "deliveries": ready}}}},
        )

    return sensor


def commands_sensor(home: Home) -> dg.SensorDefinition:
    @dg.sensor(
        name="killed_commands",
        description="Closes the run of a command that was killed, which would keep its place in the queue.",
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        with suppress(Timeout), home_lock(home):
            close_killed_runs(context.instance)
        return dg.SkipReason("This sensor starts no runs.")

    return sensor


def update_schedule(service: Service) -> dg.ScheduleDefinition:
    def request(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        return (
            dg.SkipReason("The last one has not ended.") if _is_under_way(context.instance, UPDATE) else dg.RunRequest()
        )

    is_wanted = service.schedule or service.book_inbox or service.newspaper_inbox
    try:
        return dg.ScheduleDefinition(
            "keep_up_to_date",
            description="Brings new and stale partitions up to date.",
            job=UPDATE,
            cron_schedule=service.schedule or _HOURLY,
            execution_timezone=service.timezone,
            execution_fn=request,
            default_status=dg.DefaultScheduleStatus.RUNNING if is_wanted else dg.DefaultScheduleStatus.STOPPED,
        )
    except dg.DagsterInvalidDefinitionError as error:
        raise BadSetting(
            f"service.schedule is {service.schedule!r} and service.timezone is {service.timezone!r}. {error} "
            "Give five cron fields, such as `0 2 * * *`, and a zone such as `Europe/Zurich`."
        ) from error


def _is_under_way(instance: dg.DagsterInstance, job: dg.JobDefinition) -> bool:
    statuses = [dg.DagsterRunStatus.QUEUED, *UNFINISHED_RUNS]
    return instance.get_runs_count(dg.RunsFilter(job_name=job.name, statuses=statuses)) > 0

"""The Dagster sensors. Each only checks the home and requests runs, so that a tick is quick in a home of any size."""

import json
import time
from contextlib import suppress
from pathlib import Path

import dagster as dg

from orchestration.app import inbox
from orchestration.checks import build_checks
from orchestration.execution.lock import HomeIsBusy, between_commands, give_up
from orchestration.execution.updates import UNDER_WAY, continue_scheduled, progress_of, request_file, saved_requests
from orchestration.instance import close_killed_runs
from orchestration.instance_sync import follow
from orchestration.jobs import ADD_DELIVERIES, JOBS, HomeFolder, add_deliveries
from orchestration.pipelines import PIPELINES
from orchestration.schedules import SCHEDULE, update_schedule
from orchestration.tags import UPDATE_TAG
from typecase.errors import BadSetting
from typecase.home import Home
from typecase.home.settings import Service
from typecase.home.settings_file import load_settings, setting_value
from typecase.home.storage import digest_of
from typecase.wording import counted, printable

INBOX_SETTINGS = {"books": "service.book_inbox", "newspapers": "service.newspaper_inbox"}

_RETRY_SECONDS = 900
_MIN_INBOX_TICK_SECONDS, _MAX_INBOX_TICK_SECONDS = 5, 30
# A run's config is stored with it and shown in the UI.
_MAX_DELIVERIES_IN_RUN = 1000


def service_definitions(home: Home) -> dg.Definitions:
    """Return what runs a home as a service: its jobs, sensors, schedule and `up_to_date` checks."""
    service = load_settings(home.settings_file).service
    return dg.Definitions(
        jobs=JOBS,
        sensors=[
            *(inbox_sensor(home, pipeline, service) for pipeline in INBOX_SETTINGS),
            commands_sensor(home),
            phase_sensor(home),
            home_sensor(home),
        ],
        schedules=[update_schedule(home, service)],
        asset_checks=[build_checks(home, pipeline) for pipeline in PIPELINES],
        resources={"home": HomeFolder(path=str(home.path))},
    )


def inbox_sensor(home: Home, pipeline: str, service: Service) -> dg.SensorDefinition:
    """Return the sensor that adds what has finished arriving in the pipeline's inbox."""
    setting = INBOX_SETTINGS[pipeline]

    @dg.sensor(
        name=f"{pipeline}_inbox",
        job=ADD_DELIVERIES,
        description=f"Adds what has finished arriving in the folder that `{setting}` names.",
        minimum_interval_seconds=min(_MAX_INBOX_TICK_SECONDS, max(_MIN_INBOX_TICK_SECONDS, service.settle_seconds)),
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        settings, now = load_settings(home.settings_file), time.time()
        if not (folder := setting_value(settings, setting)):
            return dg.SkipReason(f"{setting} names no folder.")
        if not Path(folder).is_dir():
            raise BadSetting(f"{setting} is {folder}, which is no folder. Mount it, or correct the setting.")
        arrivals = inbox.poll(home, pipeline, Path(folder), settings.service.settle_seconds, now)
        if not arrivals.ready:
            if not arrivals.waiting:
                return dg.SkipReason("Nothing new has arrived.")
            count, first = counted(len(arrivals.waiting), "item"), printable(arrivals.waiting[0])
            return dg.SkipReason(f"Waiting for {count} to be copied, such as {first}.")
        if _is_under_way(context.instance, ADD_DELIVERIES):
            return dg.SkipReason("The last deliveries are still being added.")
        ready = dict(sorted(arrivals.ready.items())[:_MAX_DELIVERIES_IN_RUN])
        return dg.RunRequest(
            # Dagster starts one run for a key, so this is how soon a failed one is tried again.
            run_key=digest_of([ready, now // _RETRY_SECONDS]),
            run_config={"ops": {add_deliveries.name: {"config": {"pipeline": pipeline, "deliveries": ready}}}},
        )

    return sensor


def commands_sensor(home: Home) -> dg.SensorDefinition:
    """Return the sensor that closes the runs of killed commands."""

    @dg.sensor(
        name="killed_commands",
        description="Closes the run of a command that was killed, which would keep its place in the queue.",
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        with suppress(HomeIsBusy, FileNotFoundError), between_commands(home, give_up):
            close_killed_runs(context.instance)
        return dg.SkipReason("This sensor starts no runs.")

    return sensor


def home_sensor(home: Home) -> dg.SensorDefinition:
    """Return the sensor that tells Dagster what the home holds and what is stale."""

    @dg.sensor(
        name="follow_the_home",
        description="Tells Dagster of the home's shards, of changes to sources and corrections, and of what is stale.",
        minimum_interval_seconds=20,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        events, state = follow(home, context.instance, context.cursor)
        message = f"Recorded {counted(len(events), 'event')}." if events else "Dagster is in step with the home."
        return dg.SensorResult(skip_reason=message, cursor=state, asset_events=events)

    return sensor


def phase_sensor(home: Home) -> dg.SensorDefinition:
    """Return the sensor that launches an update's next phase once the last has succeeded."""

    @dg.sensor(
        name="next_phase",
        description=f"Launches each next phase of what {SCHEDULE}, bring_up_to_date or retry_rejects has begun.",
        asset_selection=dg.AssetSelection.all(),
        minimum_interval_seconds=5,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        instance, due, done = context.instance, [], json.loads(context.cursor or "[]")
        for update, request in saved_requests(home).items():
            if (job := instance.get_run_by_id(update)) and not job.is_finished:
                due += progress_of(home, instance, update, request).due
            elif job:
                request_file(home, update).unlink(missing_ok=True)
        scheduled = instance.get_run_records(dg.RunsFilter(tags={"dagster/schedule_name": SCHEDULE}), limit=1)
        if scheduled and (update := scheduled[0].dagster_run.tags.get(UPDATE_TAG, "")):
            following, done = continue_scheduled(home, instance, update, done)
            due += following
        return dg.SensorResult(due, None if due else "No phase is waiting to be launched.", json.dumps(done))

    return sensor


def _is_under_way(instance: dg.DagsterInstance, job: dg.JobDefinition) -> bool:
    return bool(instance.get_run_records(dg.RunsFilter(job_name=job.name, statuses=UNDER_WAY), limit=1))

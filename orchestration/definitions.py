"""The code location that Dagster loads: every asset, job, schedule and sensor of the home in `TYPECASE_HOME`."""

import dagster as dg

from orchestration.graph import build_definitions
from orchestration.jobs import phase_jobs
from orchestration.sensors import service_definitions
from typecase.home import home_at
from typecase.network import disable_telemetry

# This module is the entry point of every process that Dagster starts.
disable_telemetry()

defs: dg.Definitions = dg.Definitions.merge(build_definitions(home_at()), phase_jobs(), service_definitions(home_at()))


def phase_job(name: str) -> dg.JobDefinition:
    """Return the job of this phase, for a command that runs on a cluster.

    Dagster's implicit job of all the assets cannot be rebuilt on a worker by this route.
    """
    return dg.Definitions.merge(build_definitions(home_at()), phase_jobs()).resolve_job_def(name)

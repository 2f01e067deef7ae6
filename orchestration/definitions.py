"""The one code location. `TYPECASE_HOME` names the home that it works on."""

import dagster as dg

from orchestration.graph import build_definitions
from orchestration.service.triggers import service_definitions
from typecase.home import home_at
from typecase.offline import disable_telemetry

# This module is the entry point of every process that Dagster starts.
disable_telemetry()

defs: dg.Definitions = dg.Definitions.merge(build_definitions(home_at()), service_definitions(home_at()))

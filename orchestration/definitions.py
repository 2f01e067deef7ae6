"""The one code location. `TYPECASE_HOME` names the home that it works on."""

import dagster as dg

from orchestration.graph import build_definitions
from typecase.home import home_at

defs: dg.Definitions = build_definitions(home_at())

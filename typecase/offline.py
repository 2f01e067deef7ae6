"""Switches that keep dependencies from calling out. They are read on import, so set them first."""

import os

_SWITCHES = {
    "DAGSTER_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "YOLO_OFFLINE": "1",
    "YOLO_AUTOINSTALL": "false",
}


def disable_telemetry() -> None:
    os.environ.update(_SWITCHES)

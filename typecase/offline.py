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
    # Without keys, the S3 client asks the cloud's metadata address for a role. A machine that has one can opt in.
    os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")

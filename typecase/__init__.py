"""What the books and newspapers pipelines share, and what users import."""

from typecase.offline import disable_telemetry

disable_telemetry()

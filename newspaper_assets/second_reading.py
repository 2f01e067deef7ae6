"""The second reading of a scan's crops, by RapidOCR or by a vision model."""

from importlib.metadata import version

from typecase.models import second_ocr
from typecase.settings import Settings


def engine_identity(settings: Settings) -> str:
    """Stands for the engine, and for those of its settings that change a reading, in a fingerprint."""
    match name := second_ocr(settings.models):
        case "none":
            return name
        case "rapidocr":
            return f"rapidocr@{version('rapidocr')} below {settings.ocr.unsure_below}"
        case _:
            return f"{name} as {settings.vision.served_as or name}, up to {settings.vision.max_tokens} tokens"

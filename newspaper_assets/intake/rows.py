"""The rows of `newspaper_issues` and `newspaper_scans`."""

from contextlib import suppress
from dataclasses import asdict, replace

from newspaper_assets.intake.reading import checksum, delivered_xml, load_image, page_size
from newspaper_assets.intake.records import Facts, Issue, Scan
from typecase.errors import BadInput
from typecase.graph.tables import Columns
from typecase.home.settings import Settings
from typecase.wording import storable


def issues(issue: Issue) -> Columns:
    """Return an issue's row of `newspaper_issues`."""
    if issue.fault:
        raise BadInput(f"{issue.fault}.")
    facts = issue.facts
    return _row({"source": issue.source, **asdict(facts), "year": facts.year, "page_count": len(issue.scans)})


def scans(settings: Settings, scan: Scan, facts: Facts) -> Columns:
    """Return a scan's row of `newspaper_scans`. Raise `BadInput` if its image cannot be read."""
    reuses_xml = settings.newspapers.delivered_ocr
    if scan.xml and not scan.image and not reuses_xml:
        raise BadInput(
            f"{scan.xml.short}: the page has no image. Put its image beside it and add it again, "
            "or read the text that it holds with `--set newspapers.delivered_ocr=true`."
        )
    width, height = page_size(scan, settings.limits)
    if turn := _turn(scan, settings, width, height):
        scan, (width, height) = replace(scan, turn=turn), (height, width) if turn % 180 else (width, height)
    return _row(
        {
            "issue_id": scan.issue_id,
            "source": scan.source,
            "page": scan.page,
            "page_number": scan.given_number or scan.page_number,
            "width": width,
            "height": height,
            "turn": turn,
            "date": facts.date,
            "year": facts.year,
            "image": scan.image and scan.image.address,
            "frame": scan.frame,
            "xml": scan.xml and scan.xml.address,
            "checksum": checksum(scan, settings.limits, with_xml=reuses_xml),
        }
    )


def _turn(scan: Scan, settings: Settings, width: int, height: int) -> int:
    """Find which way up the image is. Delivered OCR that is used describes the image as it lies, so that stays."""
    from newspaper_assets.crops.delivered import delivered_crops
    from typecase.ocr.orientation import upright_turn

    if not scan.image:
        return 0
    with suppress(BadInput):
        xml = delivered_xml(scan, settings.limits) if settings.newspapers.delivered_ocr else None
        if xml and delivered_crops(xml, width, height):
            return 0
    return upright_turn(load_image(scan, settings.limits), scan.language, settings.ocr.tessdata)


def _row(values: dict[str, object]) -> Columns:
    return {name: [storable(value) if isinstance(value, str) else value] for name, value in values.items()}

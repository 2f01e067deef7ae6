"""The rows of `newspaper_issues` and `newspaper_scans`."""

from dataclasses import asdict

from newspaper_assets.intake.reading import checksum, page_size
from newspaper_assets.intake.records import Facts, Issue, Scan
from typecase.errors import BadInput
from typecase.settings import Settings
from typecase.steps import Columns
from typecase.wording import storable


def issues(issue: Issue) -> Columns:
    if issue.fault:
        raise BadInput(f"{issue.fault}.")
    facts = issue.facts
    return _row({"source": issue.source, **asdict(facts), "year": facts.year, "page_count": len(issue.scans)})


def scans(settings: Settings, scan: Scan, facts: Facts) -> Columns:
    reuses_xml = settings.newspapers.delivered_ocr
    if scan.xml and not scan.image and not reuses_xml:
        raise BadInput(
            f"{scan.xml.short}: the page has no image. Put its image beside it and add it again, "
            "or read the text that it holds with `--set newspapers.delivered_ocr=true`."
        )
    width, height = page_size(scan, settings.limits)
    return _row(
        {
            "issue_id": scan.issue_id,
            "source": scan.source,
            "page": scan.page,
            "page_number": scan.given_number or scan.page_number,
            "width": width,
            "height": height,
            "date": facts.date,
            "year": facts.year,
            "image": scan.image and scan.image.address,
            "frame": scan.frame,
            "xml": scan.xml and scan.xml.address,
            "checksum": checksum(scan, settings.limits, with_xml=reuses_xml),
        }
    )


def _row(values: dict[str, object]) -> Columns:
    return {name: [storable(value) if isinstance(value, str) else value] for name, value in values.items()}

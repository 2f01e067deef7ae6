"""From a library's deliveries to issues and scans: finding them, registering them in shards, and opening them."""

from newspaper_assets.intake.reading import delivered_xml, load_image, page_size, stamp
from newspaper_assets.intake.records import Facts, Issue, Scan, load_issues, load_scans, upright
from newspaper_assets.intake.registry import add_sources
from typecase.formats.locations import Location
from typecase.shards import shard_keys

__all__ = [
    "Facts",
    "Issue",
    "Location",
    "Scan",
    "add_sources",
    "delivered_xml",
    "load_image",
    "load_issues",
    "load_scans",
    "page_size",
    "shard_keys",
    "stamp",
    "upright",
]

"""From a library's files to volumes: finding them, registering them in shards, and reading their pages."""

from ib_assets.intake.entry import Entry, description, load_shard, stamp
from ib_assets.intake.registry import Added, add_sources
from ib_assets.intake.scans import PageReader
from typecase.shards import shard_keys

__all__ = [
    "Added",
    "Entry",
    "PageReader",
    "add_sources",
    "description",
    "load_shard",
    "shard_keys",
    "stamp",
]

"""The registry that says which items are in which shard: one small JSON file a shard."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from typecase.home.files import write_text

Record = dict[str, Any]


def shard_keys(registry: Path) -> list[str]:
    """Return the keys of a registry's shards, in order."""
    return sorted((path.stem for path in registry.glob("*.json") if path.stem.isdigit()), key=int)


def load_records(registry: Path, key: str) -> dict[str, Record]:
    """Return a shard's items by id, in the order that they were added."""
    records: dict[str, Record] = json.loads((registry / f"{key}.json").read_bytes())
    return records


def ids_in(records: Mapping[str, Record]) -> set[str]:
    """Return the ids of the items, with those of the issues' scans."""
    return {*records, *(scan["scan_id"] for record in records.values() for scan in record.get("scans", ()))}


def all_records(registry: Path) -> dict[str, Record]:
    """Return the items of every shard, by id."""
    return {item: record for key in shard_keys(registry) for item, record in load_records(registry, key).items()}


def save_records(
    registry: Path, records: Mapping[str, Record], shard_size: int, size_of: Callable[[Record], int] = lambda _: 1
) -> None:
    """Make `records` the registry's whole content. Known items keep their shard, and new ones fill the last.

    Only shards that change are written, each atomically and in order, so a killed call is finished by repeating it.
    The caller holds a lock.
    """
    stored = {key: load_records(registry, key) for key in shard_keys(registry)}
    shards = {key: {item: records[item] for item in shard if item in records} for key, shard in stored.items()}
    placed = {item for shard in stored.values() for item in shard}
    last = max(map(int, stored), default=0)
    filled = sum(map(size_of, shards.get(f"{last:05d}", {}).values()))
    for item, record in records.items():
        if item not in placed:
            if filled and filled + size_of(record) > shard_size:
                last, filled = last + 1, 0
            filled += size_of(record)
            shards.setdefault(f"{last:05d}", {})[item] = record
    for key, shard in shards.items():
        if shard != stored.get(key):
            write_text(registry / f"{key}.json", json.dumps(shard))

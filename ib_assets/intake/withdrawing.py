"""Takes withdrawn volumes out of the registry's records, and keeps them out."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ib_assets.intake.entry import Entry, from_record
from ib_assets.intake.identity import has_same_content, with_content
from typecase.home.settings import Limits
from typecase.home.shards import Record
from typecase.home.withdrawals import Withdrawal, ids_of


def items_in(record: Record, shard: str) -> Iterator[Withdrawal]:
    """Yield what can be withdrawn from a record, which is its one volume."""
    entry = from_record(record)
    formats = [str(entry.base / route[0]) for route in entry.routes[1:] if entry.kind == "file"]
    yield Withdrawal(entry.volume_id, "volume", entry.source, shard, record, formats)


def without(records: Mapping[str, Record], withdrawals: Sequence[Withdrawal]) -> dict[str, Record]:
    """Return the records less the withdrawn volumes."""
    withdrawn = ids_of(withdrawals)
    return {name: record for name, record in records.items() if name not in withdrawn}


def restored(records: Mapping[str, Record], withdrawals: Sequence[Withdrawal]) -> dict[str, Record]:
    """Return the records with the withdrawn volumes put back."""
    return {**records, **{each.item_id: each.record for each in withdrawals if each.item_id not in records}}


def lookalikes(new: Sequence[Entry], withdrawals: Sequence[Withdrawal], limits: Limits) -> set[str]:
    """Return the ids of new volumes that are withdrawn ones in another form: copied, broken, mended or added to."""
    gone = [from_record(each.record) for each in withdrawals] if new else []
    # A gzipped copy has another sample.
    contents = {entry.content or with_content(entry, None, limits).content for entry in gone if entry.kind != "row"}
    contents.discard("")
    alike = defaultdict(list)
    for entry in gone:
        alike[_sample_key(entry)].append(entry)
    sources = {entry.source for entry in gone}
    barred_sources = {each.source for each in withdrawals if each.by_path} | {
        e.source for e in gone if _is_broken_file(e)
    }
    return {
        entry.volume_id
        for entry in new
        if any(has_same_content(other, entry, limits) for other in alike.get(_sample_key(entry), ()))
        or entry.content in contents
        or entry.source in (sources if _is_broken_file(entry) else barred_sources)
    }


def _sample_key(entry: Entry) -> tuple[str, str | None]:
    """Return the key under which copies are sought. Two rows with the same text are still two volumes."""
    return entry.digest, entry.library_id if entry.kind == "row" else None


def _is_broken_file(entry: Entry) -> bool:
    return bool(entry.fault) and entry.place == entry.source and not Path(entry.source).is_dir()

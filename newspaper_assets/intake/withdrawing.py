"""Takes withdrawn issues and scans out of the registry's records, and keeps them out."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from operator import itemgetter
from pathlib import Path

from newspaper_assets.intake.records import Issue, Scan
from typecase.home.shards import Record
from typecase.home.withdrawals import Withdrawal, ids_of


def items_in(record: Record, shard: str) -> Iterator[Withdrawal]:
    """Yield what can be withdrawn from a record: the issue, then each of its scans."""
    yield Withdrawal(record["issue_id"], "issue", record["source"], shard, record, [])
    for scan in record["scans"]:
        delivered = [scan["xml"]["path"]] if scan["xml"] else []
        yield Withdrawal(scan["scan_id"], "scan", scan["source"], shard, record | {"scans": [scan]}, delivered)


def without(records: Mapping[str, Record], withdrawals: Sequence[Withdrawal]) -> dict[str, Record]:
    """Return the records less what is withdrawn.

    Other pages keep their numbers, and an issue goes with its last page.
    """
    withdrawn, kept = ids_of(withdrawals), {}
    for name, record in records.items():
        scans = [scan for scan in record["scans"] if scan["scan_id"] not in withdrawn]
        if name not in withdrawn and (scans or not record["scans"]):
            kept[name] = record | {"scans": scans}
    return kept


def restored(records: Mapping[str, Record], withdrawals: Sequence[Withdrawal]) -> dict[str, Record]:
    """Return the records with the withdrawn issues and scans put back."""
    whole = dict(records)
    for each in withdrawals:
        issue = whole.get(each.record["issue_id"], each.record)
        scans = {scan["scan_id"]: scan for scan in (*each.record["scans"], *issue["scans"])}
        whole[issue["issue_id"]] = issue | {"scans": sorted(scans.values(), key=itemgetter("page"))}
    return whole


def lookalikes(new: Iterable[Issue], withdrawals: Sequence[Withdrawal]) -> set[str]:
    """Return the ids of new issues that come from a withdrawn file, which has since been mended, broken or added to."""
    sources = {each.source for each in withdrawals if each.kind == "issue"}
    barred_sources = {each.source for each in withdrawals if each.by_path or each.record["fault"]}
    return {
        issue.issue_id
        for issue in new
        if issue.source in (sources | barred_sources if issue.fault else barred_sources)
        and Path(issue.source).is_file()
    }


def without_copies(issue: Issue, known: Collection[str], is_withdrawn: Callable[[Scan], bool]) -> Issue:
    """Return an issue without the new scans that are copies of withdrawn ones."""
    return replace(issue, scans=tuple(scan for scan in issue.scans if scan.scan_id in known or not is_withdrawn(scan)))

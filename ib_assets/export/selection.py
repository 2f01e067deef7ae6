"""Selects the volumes and paragraphs that an export holds, and the copy of each passage that stands for the rest."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import polars as pl

from ib_assets.duplicates.reclustering import clusters_within
from ib_assets.duplicates.tables import DUPLICATES, MIN_SECOND_COPY_SHARE
from ib_assets.export.account import KEPT, Account
from ib_assets.export.copies import Passages
from ib_assets.export.criteria import NOTHING_PASSES, Criteria, has_rights
from ib_assets.export.filters import Filters
from ib_assets.export.formats import Format
from ib_assets.export.lists import VOLUME_HEADINGS, Names, read_list
from ib_assets.export.readings import usable_readings, with_readings
from ib_assets.export.remaining import of_kinds, without_copies
from ib_assets.export.stored_volumes import StoredVolume, StoredVolumes
from ib_assets.export.volume import CleanVolume, gather, stored_marks
from ib_assets.export.withheld import read_withheld
from ib_assets.intake.tables import VOLUMES
from ib_assets.text import tables
from ib_assets.text.stored_text import paragraph_texts
from ib_assets.variants.tables import VARIANTS
from typecase.errors import BadSetting
from typecase.home.settings import Settings
from typecase.home.storage import WHOLE_COLLECTION, Partition
from typecase.wording import counted, listed

WRITTEN = "written"

Marks = Callable[[StoredVolume], pl.DataFrame]


@dataclass
class Selection:
    """The volumes chosen for an export, with counts of what is left out."""

    store: StoredVolumes
    criteria: Criteria
    ids: set[str] = field(default_factory=set)
    marks: Marks = lambda volume: stored_marks(volume.rows)
    left_out: Counter[str] = field(default_factory=Counter)
    """The number of volumes left out for each reason."""
    pages: dict[str, int] = field(default_factory=dict)
    """The page count of every volume, whether it is written or not."""
    paragraphs_dropped: int = 0
    """The number of paragraphs dropped from the volumes yielded so far."""
    characters: Counter[str] = field(default_factory=Counter)
    """The characters of cleaned text in the volumes yielded so far, under `WRITTEN` or the reason for their loss."""
    admitted: set[str] = field(default_factory=set)
    """The volumes that passed the filters, before any was dropped as a duplicate. Only these may lend a reading."""
    lenders: set[str] = field(default_factory=set)
    """The volumes whose readings the export takes."""
    unfit: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The volumes that passed the filters and that the format cannot hold, by the reason."""
    account: Account = field(default_factory=Account)

    @property
    def pages_left_out(self) -> int:
        passed = self.ids.union(*self.unfit.values())
        return sum(count for volume_id, count in self.pages.items() if volume_id not in passed)

    def stored(self) -> Iterator[StoredVolume]:
        """Yield the chosen volumes."""
        return (volume for volume in self.store if volume.volume_id in self.ids)

    def kept(self, volume: StoredVolume) -> set[int] | None:
        """Return the paragraphs that are written, or None if all are."""
        passing = self.criteria.passing(volume)
        if self.criteria.filters.no_duplicates and (marked := self.marks(volume).filter(representative=False)).height:
            return (passing or set(volume.rows(tables.PARAGRAPHS)["paragraph"])) - set(marked["paragraph"])
        return passing

    def readings(self, volume: StoredVolume) -> pl.DataFrame:
        """Return the rows of `book_variants` whose reading the volume's written paragraphs take from another scan."""
        item = self._variants.items.get(volume.volume_id) if self.criteria.filters.uses_variants else None
        if not item or item.error:
            return pl.DataFrame(schema=VARIANTS.schema)
        usable = usable_readings(self._variants.rows(volume.volume_id), self.admitted, self.criteria.withheld)
        return usable if (kept := self.kept(volume)) is None else usable.filter(pl.col("paragraph").is_in(kept))

    @cached_property
    def _variants(self) -> Partition:
        return Partition(self.store.home, VARIANTS, WHOLE_COLLECTION)

    def drop(self, volume_ids: Collection[str], reason: str) -> None:
        """Leave out volumes that were chosen, and count them under `reason`."""
        self.ids.difference_update(volume_ids)
        self.left_out.update([reason] * len(volume_ids))

    def volumes(self, matters: Collection[str], *, fold: bool) -> Iterator[tuple[str, CleanVolume]]:
        """Yield each chosen volume, ready to write, after its shard's key."""
        for stored in self.stored():
            readings, kinds = self.readings(stored), self.criteria.filters.kinds
            rows = with_readings(stored.rows, readings)
            volume = gather(rows, kept=self.kept(stored), marks=self.marks(stored), matters=matters, fold=fold)
            volume = replace(volume, readings=Counter(readings["paragraph"]))
            if self.criteria.passages:
                volume = without_copies(
                    volume, self.criteria.passages, self.criteria.withheld.get(stored.volume_id, ())
                )
            if kinds:
                volume = of_kinds(volume, kinds)
            self.paragraphs_dropped += sum(not paragraph.kept for paragraph in volume.paragraphs)
            self._count_characters(volume, self.criteria.failing(stored))
            yield stored.shard, volume

    def _count_characters(self, volume: CleanVolume, failing: Mapping[int, str]) -> None:
        sizes = volume.blocks.group_by("matter").agg(pl.col("text").str.len_chars().sum()).rows()
        left_out = Counter({f"{matter} matter": size for matter, size in sizes if matter not in volume.matters})
        copies = volume.blocks.filter(pl.col("block").is_in(volume.withheld_blocks), pl.col("matter") != "body")
        left_out["withheld front and back matter"] = sum(
            len(text) for matter, text in copies.select("matter", "text").rows() if matter in volume.matters
        )
        if "body" in volume.matters:
            for each in (each for each in volume.paragraphs if not each.kept):
                left_out[f"{failing.get(each.paragraph, 'duplicate')} paragraphs"] += len(each.text)
            notes = volume.blocks.filter(kind="footnote", matter="body")["text"].str.len_chars().sum()
            kinds = self.criteria.filters.kinds
            which = "footnotes" if kinds and "footnote" not in kinds else "footnotes that go with them"
            left_out[which] = int(notes) - sum(len(note.text) for note in volume.footnotes)
        self.characters += left_out + Counter({WRITTEN: sum(size for _, size in sizes) - left_out.total()})


@contextmanager
def select(
    store: StoredVolumes,
    filters: Filters,
    settings: Settings,
    say: Callable[..., None],
    chosen: Format,
    held: Collection[str] | None = None,
) -> Iterator[Selection]:
    """Yield the selection that the filters make. Its duplicates are marked afresh if any text is left out.

    If `held` is given, no other volume is chosen.
    """
    every_id = store.every_id()
    selection = Selection(store, replace(_criteria(store, filters, Names(every_id), say), held=held))
    whole = _admit_volumes(selection, chosen, say) and len(selection.ids) == len(every_id)
    selection.admitted = set(selection.ids)
    with ExitStack() as database:
        if selection.ids and DUPLICATES in store.reads and not whole:
            _mark_again(selection, settings, database)
        while filters.no_duplicate_volumes and (copies := _duplicate_volumes(selection)):
            selection.drop(copies, "mostly duplicate")
            _mark_again(selection, settings, database)
        if filters.no_duplicates:
            emptied = [volume.volume_id for volume in selection.stored() if selection.kept(volume) == set()]
            selection.drop(emptied, "wholly duplicate")
        _take_account(selection)
        yield selection


def _take_account(selection: Selection) -> None:
    """Count what becomes of the admitted volumes' paragraphs, and the readings that they take from other scans."""
    for volume in (each for each in selection.store if each.volume_id in selection.admitted):
        is_written = volume.volume_id in selection.ids
        _count_paragraphs(selection, volume, selection.kept(volume) if is_written else set())
        if is_written:
            lenders = selection.readings(volume)["other_volume_id"]
            selection.account.readings += len(lenders)
            selection.lenders.update(lenders)


def _count_paragraphs(selection: Selection, volume: StoredVolume, kept: set[int] | None) -> None:
    failing = selection.criteria.failing(volume)
    for number, size in _sizes(volume).rows():
        fate = KEPT if kept is None or number in kept else failing.get(number, "duplicate")
        selection.account.paragraphs[fate] += 1
        selection.account.characters[fate] += size


def _sizes(volume: StoredVolume) -> pl.DataFrame:
    """Return each `paragraph` with its `size` in characters."""
    span = pl.element().struct
    return volume.rows(tables.PARAGRAPHS).select(
        "paragraph", size=pl.col("spans").list.eval(span.field("stop") - span.field("start")).list.sum()
    )


def _criteria(store: StoredVolumes, filters: Filters, names: Names, say: Callable[..., None]) -> Criteria:
    ids = {volume_id for path in filters.ids for volume_id in _listed_volumes(path, names, say)}
    criteria = Criteria(filters, ids if filters.ids else None)
    return _withholding(criteria, store, names, say) if filters.withhold else criteria


def _listed_volumes(path: Path, names: Names, say: Callable[..., None]) -> list[str]:
    found = {name: names.find(name) for name in read_list(path, VOLUME_HEADINGS, names.exact)}
    if not found:
        raise BadSetting(f"{path} holds no ids. Put one `volume_id` on each line.")
    unknown = [name for name, fit in found.items() if not fit]
    say(*listed(f"No volume matches {counted(len(unknown), 'id')} in {path.name}", unknown, 20))
    return list(filter(None, found.values()))


def _withholding(criteria: Criteria, store: StoredVolumes, names: Names, say: Callable[..., None]) -> Criteria:
    """Return the criteria with the paragraphs and passages that `--withhold` names."""
    paths = criteria.filters.withhold
    withheld, files = read_withheld(paths, store.home, names), " and ".join(path.name for path in paths)
    say(*listed(f"No cluster matches {counted(len(withheld.unmatched), 'id')} in {files}", withheld.unmatched, 20))
    if not withheld.paragraphs and not withheld.passages:
        raise BadSetting(
            f"Nothing in {files} names a cluster of this home, so nothing would be withheld. "
            "Put one `cluster_id` or `BARCODE:N` on each line, or leave out --withhold."
        )
    # Duplicate detection passes over short and formulaic passages, and a withheld one must go all the same.
    passages = Passages(withheld.passages)
    for volume in store:
        if found := passages.found_in(paragraph_texts(volume.rows(tables.BLOCKS), volume.rows(tables.PARAGRAPHS))):
            withheld.paragraphs.setdefault(volume.volume_id, set()).update(found)
    count = sum(map(len, withheld.paragraphs.values()))
    say(f"Withholding {counted(count, 'paragraph')} of {counted(len(withheld.paragraphs), 'volume')}.")
    return replace(criteria, withheld=withheld.paragraphs, passages=passages)


def _admit_volumes(selection: Selection, chosen: Format, say: Callable[..., None]) -> bool:
    """Add the volumes that pass to the selection, and tell whether they keep every paragraph."""
    filters, whole = selection.criteria.filters, True
    unseen, stated = set(filters.rights), set()
    for volume in selection.store:
        record = volume.rows(VOLUMES).row(0, named=True)
        unseen -= {value for value in unseen if has_rights(record, value)}
        stated.add(record["rights"])
        selection.pages[volume.volume_id] = record["page_count"]
        if reason := selection.criteria.reason_left_out(volume):
            selection.left_out[reason] += 1
            if reason == NOTHING_PASSES:
                _count_paragraphs(selection, volume, set())
        elif reason := chosen.unfit(volume.rows):
            selection.unfit[reason].append(volume.volume_id)
        else:
            selection.ids.add(volume.volume_id)
            whole = whole and selection.criteria.passing(volume) is None
    if unseen:
        say(*listed("No volume has the rights", sorted(unseen)), *listed("Rights stated", sorted(filter(None, stated))))
    return whole


def _mark_again(selection: Selection, settings: Settings, database: ExitStack) -> None:
    """Give the selection marks of duplicates that are worked out from only the text that it holds."""
    database.close()
    kept = (
        (volume.volume_id, None if (passing := selection.criteria.passing(volume)) is None else sorted(passing))
        for volume in selection.stored()
    )
    marks = database.enter_context(clusters_within(selection.store.home, settings, kept))
    selection.marks = lambda volume: marks(volume.volume_id)


def _duplicate_volumes(selection: Selection) -> list[str]:
    """Return the volumes that others make needless. One that relies on another such volume waits until that goes."""
    covered = {
        volume.volume_id: shares
        for volume in selection.stored()
        if sum((shares := _shares_kept_elsewhere(selection, volume)).values()) >= MIN_SECOND_COPY_SHARE
    }
    return [
        volume_id
        for volume_id, shares in covered.items()
        if sum(share for other, share in shares.items() if other not in covered) >= MIN_SECOND_COPY_SHARE
    ]


def _shares_kept_elsewhere(selection: Selection, volume: StoredVolume) -> dict[str, float]:
    """Return, for each other volume, the share of this one's characters that are marked as copies of it."""
    sizes = _sizes(volume)
    if (passing := selection.criteria.passing(volume)) is not None:
        sizes = sizes.filter(pl.col("paragraph").is_in(passing))
    marked = sizes.join(selection.marks(volume).filter(pl.col("of_volume_id") != volume.volume_id), "paragraph")
    return dict(marked.group_by("of_volume_id").agg(pl.col("size").sum() / sizes["size"].sum()).rows())

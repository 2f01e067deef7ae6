"""Takes withdrawn items out of a dataset that has been written, and changes nothing else in it."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from pathlib import Path

import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]

from typecase.export.dataset import CARD, Layout
from typecase.export.documents import as_written_by
from typecase.export.parquet import Row
from typecase.home.files import replacing


class Amendment(ABC):
    """What a withdrawal does to one kind of dataset. It is shown every row, in order, before any is rewritten."""

    id_column: str
    other_ids_column: str | None = None
    """A column that lists every item that a row draws on. A file of an earlier release may lack it."""

    def __init__(self, withdrawn: Collection[str]) -> None:
        self.withdrawn = withdrawn

    @abstractmethod
    def count(self, before: Row, after: Row | None) -> None:
        """Count a row for the card, as it was and as it will be."""

    @abstractmethod
    def cards(self) -> tuple[str, str]:
        """Return the card for the rows as they were, and for those that remain."""

    def repointed(self, row: Row) -> Row:
        """Return a remaining row, with any reference to a withdrawn item changed to one that remains."""
        return row

    def before_replacing(self, file: Path, replacement: Path | None) -> None:  # noqa: B027  Most have nothing to do.
        """Update whatever describes `file`. `replacement` is None when none of its rows remains."""

    def note(self) -> str:
        """Return whatever else the user has to be told, once every row is counted."""
        return ""

    def is_withdrawn(self, row: Row) -> bool:
        """Tell whether a row draws on any withdrawn item."""
        others = row.get(self.other_ids_column or "") or ()
        return any(name in self.withdrawn for name in (row.get(self.id_column), *others))

    def amended(self, row: Row) -> Row | None:
        """Return the row as it will be, or None if its item is withdrawn."""
        return None if self.is_withdrawn(row) else self.repointed(row)


def needs_amending(file: Path, amendment: Amendment) -> bool:
    """Show the amendment a file's rows, and tell whether it changes any."""
    changes = False
    for rows in _row_groups(file):
        for row in rows:
            amendment.count(row, after := amendment.amended(row))
            changes |= after is not row
    return changes


def may_hold_withdrawn(file: Path, amendment: Amendment) -> bool:
    """Tell whether a file holds a withdrawn item, reading only its ids. A damaged file may hold one."""
    try:
        with file.open("rb") as stream:
            columns = list(filter(None, (amendment.id_column, amendment.other_ids_column)))
            rows = pq.ParquetFile(stream).read(columns).to_pylist()
    except pa.ArrowInvalid:
        return True
    return any(map(amendment.is_withdrawn, rows))


def write_amended(file: Path, target: Path, amendment: Amendment) -> int:
    """Copy the rows that remain, with the file's own columns and compression, and return their number."""
    with file.open("rb") as stream:
        source = pq.ParquetFile(stream)
        schema, compression = source.schema_arrow, source.metadata.row_group(0).column(0).compression
    remaining = 0
    with (
        target.open("wb") as sink,
        pq.ParquetWriter(sink, schema, compression=compression, write_page_index=True) as writer,
    ):
        for rows in _row_groups(file):
            if kept := list(filter(None, map(amendment.amended, rows))):
                writer.write_table(pa.Table.from_pylist(kept, schema))
                remaining += len(kept)
    return remaining


def amend_card(out: Path, layout: Layout, amendment: Amendment) -> bool:
    """Correct the counts in lines that stand as Typecase wrote them. Return False if the card is the user's own."""
    if not layout.signed(card := out / CARD):
        return False
    text = card.read_bytes().decode(errors="surrogateescape")
    old, new = (as_written_by(text, each).splitlines(keepends=True) for each in amendment.cards())
    for kind, first, last, new_first, new_last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind in ("replace", "delete"):
            was, now = old[first:last], new[new_first:new_last]
            for line, replacement in zip(was, now, strict=True) if len(was) == len(now) else [map("".join, (was, now))]:
                text = text.replace(f"\n{line}", f"\n{replacement}", 1)
    with replacing(card) as scratch:
        scratch.write_bytes(text.encode(errors="surrogateescape"))
    return True


def _row_groups(file: Path) -> Iterator[list[Row]]:
    with file.open("rb") as stream:
        source = pq.ParquetFile(stream)
        for group in range(source.num_row_groups):
            yield source.read_row_group(group).to_pylist()

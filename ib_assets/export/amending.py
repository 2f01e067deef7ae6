"""Amends the books that remain in an export after a withdrawal: the first copy of a passage becomes the kept one."""

import html
import json
import re
from collections.abc import Collection

from ib_assets.export.account import Account
from ib_assets.export.card import Contents, Provenance, dataset_card
from ib_assets.export.dataset import LAYOUT
from ib_assets.export.markup import ASIDE, published_id, quotable
from typecase.export.amending import Amendment
from typecase.export.parquet import Row
from typecase.reader import Book

_PARAGRAPH = re.compile(r'(<p[^>]*?)( data-stable-clusterid="[^"]*")?( data-paragraph="(\d+)".*?</p>\n)', re.DOTALL)


class KeptCopies:
    """A record of which paragraph stands in for each of those that a withdrawn volume held."""

    def __init__(self, withdrawn: Collection[str]) -> None:
        self._withdrawn = withdrawn
        self._successors: dict[str, str] = {}

    def successor(self, kept: str, copy: str) -> str:
        """Return the id that `copy` should now point to, which is its own if it is the first copy."""
        return self._successors.setdefault(kept, copy) if kept.rpartition(":")[0] in self._withdrawn else kept

    def repointed_line(self, line: str) -> str:
        """Amend a line of the JSON Lines export."""
        row = json.loads(line) if line.strip() else {}
        if not (kept := row.get("duplicate_of")) or (successor := self.successor(kept, row["id"])) == kept:
            return line
        row["duplicate_of"] = None if successor == row["id"] else successor
        return json.dumps(row, ensure_ascii=False) + "\n"


class BooksAmendment(Amendment):
    """The changes that a withdrawal makes to the rows and the card of a books dataset."""

    id_column = "barcode_src"

    def __init__(self, withdrawn: Collection[str]) -> None:
        super().__init__(withdrawn)
        self._copies, self._before, self._after = KeptCopies(withdrawn), Contents(), Contents()

    def count(self, before: Row, after: Row | None) -> None:
        self._before.count(before)
        if after:
            self._after.count(after)

    def cards(self) -> tuple[str, str]:
        """Return the dataset's card as it was before the withdrawal, and as it is after."""
        unchanged = Provenance({}, {}, Account())
        return dataset_card(LAYOUT, self._before, unchanged), dataset_card(LAYOUT, self._after, unchanged)

    def repointed(self, row: Row) -> Row:
        """Return the row with its duplicates of withdrawn text pointing to the copies that are now kept."""
        body = ASIDE.sub(lambda aside: self._repointed_aside(aside, row["barcode_src"]), row["middlematter_gen"])
        if body == row["middlematter_gen"]:
            return row
        book = Book(row := row | {"middlematter_gen": body})
        plain = book.paragraphs.filter(deduplicated=True, bpb_min=book.bpb.p10 or 0, bpb_max=book.bpb.p90)
        return row | {"processed_middlematter_gen": "\n\n".join(each.text for each in plain)}

    def _repointed_aside(self, aside: re.Match[str], barcode: str) -> str:
        if (volume_id := html.unescape(aside["volume"])) not in self.withdrawn:
            return aside[0]
        parts = []
        for offset, (opening, cluster, rest, number) in enumerate(_PARAGRAPH.findall(aside["paragraphs"])):
            own = published_id(barcode, int(number))
            kept = self._copies.successor(published_id(volume_id, int(aside["first"]) + offset), own)
            parts.append(
                f'{opening} data-representative data-clusterid="{quotable(own)}"{cluster}{rest}'
                if kept == own
                else f'<aside data-cluster="{quotable(kept)}">\n{opening}{cluster}{rest}</aside>\n'
            )
        return "".join(parts)

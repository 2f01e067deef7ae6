"""Lists the first entries of "Pages to check" with the lines around them, for a person or a model to judge.

`python -m benchmarks.pages_to_check HOME` prints the first 20 entries of a home, and then the first 20 of its held-out
items: every third volume or issue in the order of their ids, on which the rules were not developed.
"""

import sys
from collections import Counter
from itertools import islice
from pathlib import Path

from ib_assets.intake.tables import PAGES
from ib_assets.layout.tables import LINES
from ib_assets.review.citations import lines_of
from newspaper_assets.crop_types.tables import CROP_TYPES
from newspaper_assets.ocr.tables import BEST_TEXT
from orchestration.app.viewer.doubts.entries import Entry, Standing, ranked
from orchestration.app.viewer.doubts.spots import Spot
from typecase.home import Home
from typecase.search.library import Library

JUDGED, PAGES_SHOWN, LINE_CHARACTERS = 20, 4, 110


def held_out(library: Library) -> set[str]:
    owners = library.holdings("books")["item"], library.holdings("newspapers")["issue_id"]
    return {owner for each in owners for owner in sorted(set(each))[2::3]}


def surroundings(library: Library, spot: Spot) -> list[str]:
    """Return a spot's first marked line between its neighbours, or its marked crops, each with its role or type."""
    if spot.page is None:
        crops = library.rows(BEST_TEXT, spot.holding).join(library.rows(CROP_TYPES, spot.holding), "crop")
        return [f"{kind}: {text!r}" for crop, kind, text in crops["crop", "type", "text"].rows() if crop in spot.marks]
    pages, line = library.rows(PAGES, spot.holding)["text"], next(iter(spot.marks), 0)
    rows = library.rows(LINES, spot.holding)["page", "line", "role"].rows()
    at = next((at for at, row in enumerate(rows) if row[:2] >= (spot.page, line)), len(rows))
    return [f"{page}:{n} {role}: {lines_of(pages[page])[n]}" for page, n, role in rows[max(at - 2, 0) : at + 2]]


def show(library: Library, heading: str, entries: list[Entry]) -> None:
    kinds, owners = Counter(each.key.doubt for each in entries), {each.key.owner for each in entries}
    print(f"\n{heading}: {len(entries)} entries of {len(owners)} volumes or issues, {dict(kinds)}")
    for number, entry in enumerate(entries, 1):
        print(f"{number}. {entry.key}, on {len(entry.spots)} pages, remedy {entry.spots[0].remedy}")
        for spot in entry.spots[:: -(-len(entry.spots) // PAGES_SHOWN)]:
            print(f"    {spot.reason}", *(line[:LINE_CHARACTERS] for line in surroundings(library, spot)), sep="\n\t")


def main() -> None:
    library = Library(Home(Path(sys.argv[1])))
    keys, unseen = ranked(library), held_out(library)
    for heading, own in (("All", keys), ("Held out", [key for key in keys if key.owner in unseen])):
        show(library, heading, list(islice(Standing(library, own), JUDGED)))


if __name__ == "__main__":
    main()

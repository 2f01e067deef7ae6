"""Makes the rows of `book_variants`: where a volume differs from other scans of its edition, and which is better."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from ib_assets.variants.better_reading import Judge
from ib_assets.variants.collation import Word, collate, is_one_edition, words_of
from ib_assets.variants.copies import Scan
from ib_assets.variants.tables import VARIANTS
from ib_assets.variants.vouched import Vouched
from typecase.graph.tables import Columns
from typecase.text.word_lists import word_list


def variants(language: str, corrections: pl.DataFrame, own: Scan, *others: Scan) -> Columns:
    """Return the places at which a volume differs from those of its copies that are of the same edition."""
    words, vouched = words_of(own.blocks, own.paragraphs), Vouched(own.blocks, corrections)
    found = [row for other in others for row in _variants_in(other, own, words, vouched, language)]
    rows = pl.DataFrame(found, dict(list(VARIANTS.schema.items())[1:]))
    return rows.sort("block", "start", maintain_order=True).to_dict()


def _variants_in(
    other: Scan, own: Scan, ours: Sequence[Word], vouched: Vouched, language: str
) -> Iterator[dict[str, Any]]:
    theirs = words_of(other.blocks, other.paragraphs)
    collation = collate(ours, theirs)
    if not is_one_edition(ours, theirs, collation):
        return
    judge = Judge([ours[here].text for here, _ in collation.agreed], word_list(language))
    own_texts, other_texts = own.blocks["text"].to_list(), other.blocks["text"].to_list()
    for here, there in collation.differing:
        first, of_first, stop = ours[here[0]], theirs[there[0]], ours[here[-1]].stop
        readings = {
            "this": own_texts[first.block][first.start : stop],
            "other": other_texts[of_first.block][of_first.start : theirs[there[-1]].stop],
        }
        this, that = readings["this"], readings["other"]
        beside = ours[here[0] - 1].text, ours[here[-1] + 1].text
        if vouched.touches(first.block, first.start, stop):
            better: str | None = "this"
        elif judge.prefers(that, this, *beside):
            better = "other"
        else:
            better = "this" if judge.prefers(this, that, *beside) else None
        yield {
            "other_volume_id": other.volume_id,
            **{name: getattr(first, name) for name in ("paragraph", "block", "start", "page", "line")},
            **{f"other_{name}": getattr(of_first, name) for name in ("paragraph", "page", "line")},
            "stop": stop,
            "reading": readings["this"],
            "other_reading": readings["other"],
            "better": better,
            "better_reading": readings[better or "this"],
        }

"""Picks the pages of a volume that a person should look at first."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from ib_assets.layout.tables import SET_ASIDE_ROLES
from ib_assets.text.stored_text import with_text
from typecase.graph.tables import Columns
from typecase.home.settings import Settings

Rows = pl.DataFrame

_MOST_OF_A_KIND = 3
_FULL_PAGE, _UNSURE = 400, 0.35
_FEWEST_WORDS_SET_ASIDE = 12
_NOISY, _LOOSE_RESCAN = 1.5, 0.85


class Doubt(NamedTuple):
    page: int
    kind: str
    score: float
    reason: str


def doubtful_pages(
    _: Settings,
    pages: Rows,
    rescans: Rows,
    endmatter: Rows,
    lines: Rows,
    blocks: Rows,
    paragraphs: Rows,
    bpb: Rows,
    corrections: Rows,
) -> Columns:
    seen = set(corrections.filter(pl.col("fault").is_null())["page"])
    kinds = (_matter(pages, endmatter), _set_aside(pages, lines), _turns(blocks), _rescans(rescans))
    found: dict[int, Doubt] = {}
    for doubts in (*kinds, _noise(paragraphs, bpb)):
        for doubt in sorted((d for d in doubts if d.page not in seen), key=lambda d: -d.score)[:_MOST_OF_A_KIND]:
            found[doubt.page] = max(doubt, found.get(doubt.page, doubt), key=lambda d: d.score)
    return {name: [getattr(found[page], name) for page in sorted(found)] for name in Doubt._fields}


def _matter(pages: Rows, endmatter: Rows) -> Iterator[Doubt]:
    full = endmatter.filter(pages["text"].str.len_chars() >= _FULL_PAGE)
    body = full.filter(matter="body")
    # Within the body a page's place decides, whatever it looks like.
    edges = pl.concat([full.filter(pl.col("matter") != "body"), body.head(2), body.tail(2)])
    for page, matter, sure in edges.filter(pl.col("confidence") < _UNSURE)["page", "matter", "confidence"].rows():
        if matter == "body":
            yield Doubt(page, "matter", 0.7 - sure, "Taken for the body, but looks like front or back matter.")
        else:
            yield Doubt(page, "matter", 1 - sure, f"Taken for {matter} matter, but may belong to the body.")


def _set_aside(pages: Rows, lines: Rows) -> Iterator[Doubt]:
    roles = [role for role in SET_ASIDE_ROLES if role not in ("duplicate_page", "watermark")]
    words = pl.col("text").str.count_matches(r"\b\p{Ll}{3,}\b").sum()
    counts = with_text(lines, pages).filter(pl.col("role").is_in(roles)).group_by("page").agg(words)
    for page, count in counts.filter(pl.col("text") >= _FEWEST_WORDS_SET_ASIDE).sort("page").rows():
        yield Doubt(page, "set_aside", count / (count + 15), f"{count} words stand in lines that were set aside.")


def _turns(blocks: Rows) -> Iterator[Doubt]:
    flow = blocks.filter(pl.col("kind").is_in(("paragraph", "heading", "verse")), matter="body")
    opens_midway = (pl.col("kind") == "paragraph") & pl.col("text").str.contains(r"^\p{Ll}{2,}\b")
    cut = flow.filter(opens_midway, pl.col("first_page") > pl.col("last_page").shift())
    for page in cut["first_page"]:
        yield Doubt(page, "page_turn", 0.55, "It opens in mid-sentence, and was not joined to the page before.")


def _rescans(rescans: Rows) -> Iterator[Doubt]:
    for page, likeness in rescans.filter(pl.col("similarity") < _LOOSE_RESCAN)["page", "similarity"].rows():
        reason = f"Set aside as a second scan, though only {likeness:.0%} like the first."
        yield Doubt(page, "rescan", min(1.5 - likeness, 1), reason)


def _noise(paragraphs: Rows, bpb: Rows) -> Iterator[Doubt]:
    scored = paragraphs.join(bpb, "paragraph").select("first_page", ratio=pl.col("bpb") / pl.col("bpb").median())
    for page, ratio in scored.filter(pl.col("ratio").is_finite(), pl.col("ratio") > _NOISY).sort("first_page").rows():
        yield Doubt(page, "reading", 1 - 1 / ratio, f"A paragraph has {ratio:.1f} times the volume's bits per byte.")

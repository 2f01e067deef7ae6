"""Picks the pages of a volume that a person should look at first."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from ib_assets.layout.tables import SET_ASIDE_ROLES
from ib_assets.text.stored_text import with_text
from typecase.graph.tables import Columns
from typecase.home.settings import Settings

Rows = pl.DataFrame

_MAX_DOUBTS_OF_A_KIND = 3
_MIN_FULL_PAGE_CHARACTERS = 400
_MIN_SURE_CONFIDENCE = 0.35
_MIN_WORDS_SET_ASIDE = 12
_MAX_BPB_IN_MEDIANS = 1.5
_MIN_SURE_RESCAN_SIMILARITY = 0.85

_TOP_SCORE_IN_BODY = 0.7  # This value and those below put the kinds of doubt on one scale, from 0 to 1.
_WORDS_FOR_HALF_SCORE = 15
_PAGE_TURN_SCORE = 0.55
_RESCAN_SCORE_OFFSET = 1.5


class Doubt(NamedTuple):
    """A reason to check a page, with a score that ranks it."""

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
    """Return the few strongest doubts of each kind, at most one to a page, leaving out those that are answered."""
    corrected = set(corrections.filter(pl.col("fault").is_null()).select("page", "kind").rows())
    kinds = (_matter(pages, endmatter), _set_aside(pages, lines), _turns(blocks), _rescans(rescans))
    found: dict[int, Doubt] = {}
    for doubts in (*kinds, _noise(paragraphs, bpb)):
        for doubt in sorted((d for d in doubts if not _is_answered(d, corrected)), key=lambda d: -d.score)[
            :_MAX_DOUBTS_OF_A_KIND
        ]:
            found[doubt.page] = max(doubt, found.get(doubt.page, doubt), key=lambda d: d.score)
    return {name: [getattr(found[page], name) for page in sorted(found)] for name in Doubt._fields}


def _is_answered(doubt: Doubt, corrected: set[tuple[int, str]]) -> bool:
    """Tell whether the page has a correction that bears on the doubt. One to its words says nothing of its layout."""
    answers = ("role", "matter", "text") if doubt.kind == "reading" else ("role", "matter")
    return any((doubt.page, kind) in corrected for kind in answers)


def _matter(pages: Rows, endmatter: Rows) -> Iterator[Doubt]:
    """Yield the full pages, outside the body or at its edges, of which the classifier is unsure."""
    full = endmatter.filter(pages["text"].str.len_chars() >= _MIN_FULL_PAGE_CHARACTERS)
    body = full.filter(matter="body")
    # Within the body a page's place decides, whatever it looks like.
    edges = pl.concat([full.filter(pl.col("matter") != "body"), body.head(2), body.tail(2)])
    unsure = edges.filter(pl.col("confidence") < _MIN_SURE_CONFIDENCE)
    for page, matter, sure in unsure["page", "matter", "confidence"].rows():
        if matter == "body":
            yield Doubt(
                page, "matter", _TOP_SCORE_IN_BODY - sure, "Taken for the body, but looks like front or back matter."
            )
        else:
            yield Doubt(page, "matter", 1 - sure, f"Taken for {matter} matter, but may belong to the body.")


def _set_aside(pages: Rows, lines: Rows) -> Iterator[Doubt]:
    """Yield the pages on which many words were set aside."""
    roles = [role for role in SET_ASIDE_ROLES if role not in ("duplicate_page", "watermark")]
    words = pl.col("text").str.count_matches(r"\b\p{Ll}{3,}\b").sum()
    counts = with_text(lines, pages).filter(pl.col("role").is_in(roles)).group_by("page").agg(words)
    for page, count in counts.filter(pl.col("text") >= _MIN_WORDS_SET_ASIDE).sort("page").rows():
        yield Doubt(
            page,
            "set_aside",
            count / (count + _WORDS_FOR_HALF_SCORE),
            f"{count} words stand in lines that were set aside.",
        )


def _turns(blocks: Rows) -> Iterator[Doubt]:
    """Yield the pages that open a paragraph in the middle of a sentence."""
    flow = blocks.filter(pl.col("kind").is_in(("paragraph", "heading", "verse")), matter="body")
    opens_midway = (pl.col("kind") == "paragraph") & pl.col("text").str.contains(r"^\p{Ll}{2,}\b")
    cut = flow.filter(opens_midway, pl.col("first_page") > pl.col("last_page").shift())
    for page in cut["first_page"]:
        yield Doubt(
            page, "page_turn", _PAGE_TURN_SCORE, "It opens in mid-sentence, and was not joined to the page before."
        )


def _rescans(rescans: Rows) -> Iterator[Doubt]:
    """Yield the pages that were set aside as second scans on a loose likeness."""
    loose = rescans.filter(pl.col("similarity") < _MIN_SURE_RESCAN_SIMILARITY)
    for page, likeness in loose["page", "similarity"].rows():
        reason = f"Set aside as a second scan, though only {likeness:.0%} like the first."
        yield Doubt(page, "rescan", min(_RESCAN_SCORE_OFFSET - likeness, 1), reason)


def _noise(paragraphs: Rows, bpb: Rows) -> Iterator[Doubt]:
    """Yield the pages on which a paragraph has far more bits per byte than is usual in the volume."""
    scored = paragraphs.join(bpb, "paragraph").select("first_page", ratio=pl.col("bpb") / pl.col("bpb").median())
    for page, ratio in (
        scored.filter(pl.col("ratio").is_finite(), pl.col("ratio") > _MAX_BPB_IN_MEDIANS).sort("first_page").rows()
    ):
        yield Doubt(page, "reading", 1 - 1 / ratio, f"A paragraph has {ratio:.1f} times the volume's bits per byte.")

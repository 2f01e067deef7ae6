"""Makes the rows of `newspaper_story_parts`, `newspaper_articles` and `newspaper_stories`."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import polars as pl

from newspaper_assets.intake.records import Scan
from newspaper_assets.reading_order.continuation import ends_open, opens_midway
from newspaper_assets.review.story_edits import story_edits
from newspaper_assets.review.tables import CORRECTED
from newspaper_assets.stories.assembling import assemble
from newspaper_assets.stories.conventions import byline_of, dateline_of, jump_of
from newspaper_assets.stories.linking import is_same_headline
from newspaper_assets.stories.model import shipped_models
from newspaper_assets.stories.overrides import as_listed
from newspaper_assets.stories.pages import Placed, ScanRows, Story, scan_rows
from newspaper_assets.stories.pieces import HEADING_MARK
from newspaper_assets.stories.roles import HeadingReader, roles_of
from newspaper_assets.stories.tables import ARTICLES, HEADING_ROLES, STORIES, STORY_PARTS
from typecase.graph.tables import Columns, Table
from typecase.home.settings import Settings
from typecase.text.hyphens import Usage, join_lines, learn_usage
from typecase.text.language import UNDETERMINED
from typecase.text.normalise import HYPHENS

Row = dict[str, Any]

_JOIN_CONTEXT_IN_CHARACTERS = 500
_MARGIN_IN_SIZES = 0.3
_MAX_PARTS_BEFORE_BYLINE = 8


def story_parts(
    _: Settings, issue: pl.DataFrame, tables: Sequence[Sequence[pl.DataFrame]], listed: pl.DataFrame | None = None
) -> Columns:
    """Return an issue's rows of `newspaper_story_parts`, given each scan's in `SCAN_READS` and then its corrections."""
    scans = [scan_rows(rows[:-1], issue["language"].item()) for rows in tables]
    edits = story_edits(rows[-1] for rows in tables)
    return part_columns(assemble(scans, shipped_models(), as_listed(listed), edits), scans, issue["language"].item())


def part_columns(stories: Sequence[Story], scans: Sequence[ScanRows], language: str | None) -> Columns:
    """Return a row for each run of a story's pieces that share a crop and a role."""
    usage = learn_usage([line for scan in scans for line in scan.lines["text"]], language or UNDETERMINED)
    firsts: dict[tuple[int, int], int] = {}
    for place, story in enumerate(stories):
        for each in story.pieces:
            firsts.setdefault((each.scan, place), each.position[1])
    numbers = {
        key: number
        for _, own in groupby(sorted(firsts, key=lambda key: (key[0], firsts[key])), lambda key: key[0])
        for number, key in enumerate(own)
    }
    rows = []
    for place, story in enumerate(stories):
        first = story.pieces[0].scan
        shared = {
            "story_id": f"{scans[first].scan_id}_a{numbers[first, place]}",
            "type": story.type,
            "joined_by": story.joined_by,
        }
        rows += [shared | part | {"article": numbers[scan, place]} for scan, part in _parts(story, scans, usage)]
    return _columns(STORY_PARTS, [row | {"part": number} for number, row in enumerate(rows)])


def _parts(story: Story, scans: Sequence[ScanRows], usage: Usage) -> Iterator[tuple[int, Row]]:
    pairs = list(zip(story.pieces, roles_of(story), strict=True))
    body = " ".join(each.piece.text for each, role in pairs if role == "text")
    reader, given = HeadingReader(body, usage), story.given_headline
    runs: list[tuple[list[Placed], str]] = []
    for each, role in pairs:
        before = runs[-1][0][-1] if runs else None
        if (
            before
            and role == runs[-1][1] == "text"
            and before.piece.crop is each.piece.crop
            and before.piece.span[1] == each.piece.span[0]
        ):
            runs[-1][0].append(each)
        else:
            runs.append(([each], role))
    for run, role in runs:
        scan, first, last = scans[run[0].scan], run[0].piece, run[-1].piece
        text = first.crop.text[first.span[0] : last.span[1]].removeprefix(HEADING_MARK).strip()
        if role in HEADING_ROLES:
            said = story.stated.get(run[0].extent) if first.crop.engine != CORRECTED else None
            text = said.heading if said and said.heading is not None else reader.text_of(first)
        if (
            role == "headline"
            and story.given_headline
            and (run[0] in story.marked_headline if story.marked_headline else run[0].scan == story.pieces[0].scan)
        ):
            text, given = given or "", None
        left, top, right, bottom = zip(*(each.piece.box for each in run), strict=True)
        # A line's box leaves out the tips of its tallest letters.
        margin = round(_MARGIN_IN_SIZES * first.size * run[0].page.body.size) if first.lines else 0
        edges = min(left) - margin, min(top) - margin, max(right) + margin, max(bottom) + margin
        x0, y0, x1, y1 = np.clip(edges, [*first.crop.box[:2]] * 2, [*first.crop.box[2:]] * 2).tolist()
        box = scan.on_scan(first.crop.crop, (x0, y0, x1, y1))
        place = {"scan_id": scan.scan_id, "crop": first.crop.crop, "first_line": first.first_line, "box": list(box)}
        lines = last.lines[-1].line + 1 - first.first_line if last.lines else 0
        yield (
            run[0].scan,
            place | {"lines": lines, "start": first.span[0], "stop": last.span[1], "role": role, "text": text},
        )


def articles(_: Settings, scan: Scan, parts: pl.DataFrame) -> Columns:
    """Return what one scan holds of each story, given its issue's rows of `newspaper_story_parts`."""
    own = parts.filter(scan_id=scan.scan_id).sort("article", "part")
    usage, rows = _usage(own, scan.language), []
    for (number,), article in own.group_by("article", maintain_order=True):
        rows.append(
            {name: article[name][0] for name in ("article", "story_id", "type")}
            | {
                "article_id": f"{scan.scan_id}_a{number}",
                "crops": article["crop"].unique(maintain_order=True).to_list(),
                "headline": " ".join(filter(None, article.filter(role="headline")["text"])) or None,
                "text": _run_together(article.to_dicts(), usage),
                "parts": article.select("crop", "first_line", "lines", "start", "stop", "box", "role").to_dicts(),
            }
        )
    return _columns(ARTICLES, rows)


def stories(_: Settings, issue: pl.DataFrame, scans: Sequence[Sequence[pl.DataFrame]], parts: pl.DataFrame) -> Columns:
    """Return an issue's rows of `newspaper_stories`."""
    facts, usage = issue.select("title", "date", "year").row(0, named=True), _usage(parts, issue["language"].item())
    pages = {row["scan_id"]: row["page_number"] or str(row["page"] + 1) for (scan,) in scans for row in scan.to_dicts()}
    rows = []
    for number, (_key, story) in enumerate(parts.sort("part").group_by("story_id", maintain_order=True)):
        own = story.to_dicts()
        shares = list(dict.fromkeys((part["scan_id"], part["article"]) for part in own))
        opening = [part for part in own if part["scan_id"] == own[0]["scan_id"]]
        read = _without_repeated_headings(own)
        bylines = (byline_of(part["text"]) for part in own[:_MAX_PARTS_BEFORE_BYLINE] if part["role"] == "byline")
        rows.append(
            facts
            | {name: own[0][name] for name in ("story_id", "type", "joined_by")}
            | {
                "story": number,
                "pages": [pages[scan] for scan, _ in shares],
                "scan_ids": [scan for scan, _ in shares],
                "article_ids": [f"{scan}_a{article}" for scan, article in shares],
                "headline": " ".join(part["text"] for part in opening if part["role"] == "headline" and part["text"])
                or None,
                "decks": [part["text"] for part in opening if part["role"] == "deck" and part["text"]],
                "byline": next(bylines, None),
                "dateline": dateline_of(
                    next((part["text"] for part in own if part["role"] == "text" and part["text"]), "")
                ),
                "text": _run_together([part for part in read if part["role"] != "jump"], usage),
            }
        )
    return _columns(STORIES, rows)


def _without_repeated_headings(parts: Sequence[Row]) -> list[Row]:
    """Leave out the headline of each later page, where it repeats the first or stands over a "continued from"."""
    pages = [list(own) for _, own in groupby(parts, lambda part: part["scan_id"])]
    headlines = [" ".join(part["text"] for part in page if part["role"] == "headline").lower() for page in pages]
    kept = pages[0]
    for page, headline in zip(pages[1:], headlines[1:], strict=True):
        jumps = (jump_of(part["text"]) for part in page if part["role"] == "jump")
        is_repeated = is_same_headline(headlines[0], headline) or any(
            jump and jump.direction == "from" for jump in jumps
        )
        kept += [part for part in page if not (is_repeated and part["role"] == "headline")]
    return kept


def _usage(parts: pl.DataFrame, language: str | None) -> Usage:
    return learn_usage([line for text in parts["text"] for line in text.split("\n") if line], language or UNDETERMINED)


def _run_together(parts: Sequence[Row], usage: Usage) -> str:
    """Return the parts' text, with any sentence or word that the foot of a column or page broke off made whole."""
    texts: list[str] = []
    before = None
    for part in (part for part in parts if part["text"] and part["role"] != "ornament"):
        if before and before["role"] == part["role"] == "headline":
            texts.append(f" {part['text']}")
        elif before and _is_broken_off(before, part):
            # Only the end of what went before bears on the join.
            earlier, end = texts[-1][:-_JOIN_CONTEXT_IN_CHARACTERS], texts[-1][-_JOIN_CONTEXT_IN_CHARACTERS:]
            texts[-1:] = earlier, join_lines([end, part["text"]], usage)
        else:
            texts.append("\n\n" * bool(texts) + HEADING_MARK * (part["role"] in HEADING_ROLES) + part["text"])
        before = part
    return "".join(texts)


def _is_broken_off(before: Row, part: Row) -> bool:
    """Tell whether a part's text goes on from the last one's, with no break of paragraph."""
    if not before["role"] == part["role"] == "text":
        return False
    # Names and German nouns open in capitals, and many scripts have none. There the column's foot is the sign.
    is_unfinished = before["text"][-1].isalpha() or before["text"][-1] in f",{HYPHENS}"
    is_elsewhere = (
        part["scan_id"] != before["scan_id"]
        or part["box"][1] < before["box"][1]
        or part["box"][0] > sum(before["box"][::2]) / 2
    )
    return (ends_open(before["text"]) and opens_midway(part["text"])) or (is_unfinished and is_elsewhere)


def _columns(table: Table, rows: Sequence[Row]) -> Columns:
    return {name: [row[name] for row in rows] for name in table.schema.names()[1:]}

"""Runs a volume's kept lines together into printed blocks, and records each change."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any

import polars as pl

from ib_assets.text.tables import EDIT
from typecase.graph.tables import INTEGER, REAL, TEXT
from typecase.text.hyphens import Usage, doubtful_joins, learn_usage, line_join
from typecase.text.normalise import SOFT_HYPHEN
from typecase.text.vocabulary import Vocabulary

KIND_OF_ROLE = {
    "body": "paragraph",
    "heading": "heading",
    "verse": "verse",
    "table": "table",
    "caption": "caption",
    "footnote": "footnote",
    "marginal_note": "footnote",
}

_STRAY = "|¦■▪•·^~_\\`°¬"
_OPENING_STRAY = re.compile(rf"[{re.escape(_STRAY)}]{{1,2}} (?=\S)|[.,;:'!] (?=[a-zà-ÿ]{{2}})")
_CLOSING_STRAY = re.compile(rf" [{re.escape(_STRAY[:-1])}]{{1,2}}$|(?<=[^\W\d_]-) [^\w\s]$")
_LINE_NUMBER = re.compile(r" (\d{0,3}[05])$|^(\d{0,3}[05]) ")
_LINE_NUMBER_STEPS = (-10, -5, 5, 10)
# Polars finds the few lines that these patterns might match, and Python tries only those.
# Each end has a pattern of its own, as one that is anchored at a single end never reads the middle of a line.
_MAY_HAVE_STRAY = r"^[^\p{L}\d]{1,2} ", r"(?:- | [^\p{L}\d]?)[^\p{L}\d]$"
_MAY_HAVE_NUMBER = r" \d{0,3}[05]$", r"^\d{0,3}[05] "

_EDITS = pl.Schema({"row": pl.UInt32(), "start": INTEGER, "kind": TEXT, "removed": TEXT})
_text, _role = pl.col("text"), pl.col("role")


_Edit = tuple[int, int, str, str]
"""A line's row, the place in that line, the kind of edit and what it removed."""

_MIN_CHARACTERS_TO_TRIM = 12  # Stray marks are not sought on a shorter line.


def make_blocks(
    lines: pl.DataFrame,
    matter: Sequence[str],
    language: str,
    model: Vocabulary,
    typed: Mapping[tuple[int, int], str],
    *,
    is_export: bool = False,
) -> pl.DataFrame:
    """Return a volume's blocks, in the order in which they open, so a footnote follows the paragraph it interrupts.

    `lines` has each line's `page`, `line`, `role`, `opens_block`, `text`, and any `head` that stood before that.
    `matter` says for each page whether it is front matter, body or back matter. `typed` has the text that readers
    have typed for some lines, by page and line. The lines of Typecase's own export are trimmed and judged already.
    """
    kept = _in_blocks(lines.filter(_role.is_in(list(KIND_OF_ROLE))), matter)
    kept, retyped = _with_typed_lines(kept, typed)
    texts: list[str] = kept["text"].to_list()
    usage = learn_usage(texts, language, model)
    heads = [(row, 0, "running_head", head) for row, head in _where(kept, pl.col("head") != "", "head")]
    # Each of these changes `texts` in place.
    inner = [] if is_export else list(_trim_edges(kept, texts))
    kept = _with_texts(kept, texts, inner)
    separator, joins = _join_ends(kept, texts, usage, is_export=is_export)
    inner += _drop_soft_hyphens(kept, texts)
    kept = _with_texts(kept, texts, inner + joins).with_columns(separator=separator)
    inner = sorted((row, min(start, len(texts[row])), kind, removed) for row, start, kind, removed in inner)
    return _assembled(kept, pl.DataFrame(heads + retyped + inner + joins, _EDITS, orient="row"))


def _in_blocks(kept: pl.DataFrame, matter: Sequence[str]) -> pl.DataFrame:
    """Return the lines block by block, each with its new `row` and the `place` that it had in print."""
    own_matter = pl.col("matter")
    # A block lies in one matter.
    opens = pl.col("opens_block") | own_matter.ne_missing(own_matter.shift())
    return (
        kept.with_row_index("place")
        .with_columns(matter=pl.Series(matter, dtype=TEXT).gather(kept["page"]))
        .with_columns(block=pl.when(opens).then("place").forward_fill().over("role"))
        .sort("block", maintain_order=True)
        .with_row_index("row")
    )


def _with_typed_lines(kept: pl.DataFrame, typed: Mapping[tuple[int, int], str]) -> tuple[pl.DataFrame, list[_Edit]]:
    """Return the lines with the text that was typed for any, in both `text` and `typed`, and the edits."""
    on_pages = _where(kept, pl.col("page").is_in([page for page, _ in typed]), "page", "line", "text") if typed else []
    texts = {row: typed[page, line] for row, page, line, _ in on_pages if (page, line) in typed}
    edits = [(row, 0, "typed_line", source) for row, _, _, source in on_pages if row in texts]
    column = _changed(pl.Series("typed", dtype=TEXT).clear(kept.height), texts)
    return kept.with_columns(_changed(kept["text"], texts), column), edits


def _where(kept: pl.DataFrame, condition: pl.Expr, *columns: str) -> list[tuple[Any, ...]]:
    """Return `row` and the given columns, for each line that meets the condition."""
    return kept.select("row", *columns).filter(kept.select(condition).to_series()).rows()


def _matches(patterns: Sequence[str]) -> pl.Expr:
    return pl.any_horizontal(_text.str.contains(pattern) for pattern in patterns)


def _with_texts(kept: pl.DataFrame, texts: Sequence[str], edits: Sequence[_Edit]) -> pl.DataFrame:
    """Return the frame with the text of each edited row taken from `texts`."""
    return kept.with_columns(_changed(kept["text"], {row: texts[row] for row, *_ in edits}))


def _line_numbers(kept: pl.DataFrame, texts: Sequence[str]) -> dict[int, re.Match[str]]:
    """Return an editor's line numbers, by row. They stand on every fifth line, and rise by five each time."""
    likely = _where(kept, _role.is_in(["body", "verse"]) & _matches(_MAY_HAVE_NUMBER), "place")
    found = {place: (row, number) for row, place in likely if (number := _LINE_NUMBER.search(texts[row]))}
    values = {place: int(number[1] or number[2]) for place, (_, number) in found.items()}
    return dict(
        found[place]
        for place, value in values.items()
        if any(values.get(place + step) == value + step for step in _LINE_NUMBER_STEPS)
    )


def _trim_edges(kept: pl.DataFrame, texts: list[str]) -> Iterator[_Edit]:
    """Take line numbers and stray marks off the edges of `texts`, and yield each edit."""
    numbers = _line_numbers(kept, texts)
    may_stray = (_role != "table") & (_text.str.len_chars() >= _MIN_CHARACTERS_TO_TRIM) & _matches(_MAY_HAVE_STRAY)
    may_trim = (may_stray | pl.col("row").is_in(list(numbers))) & pl.col("typed").is_null()
    for row, opens_block in _where(kept, may_trim, "opens_block"):
        text = texts[row]
        if number := numbers.get(row):
            yield (row, number.start(), "line_number", number[0])
            text = text[: number.start()] + text[number.end() :]
        # A mark that opens a note or an item of a list is no stray.
        if (not opens_block or text[0] in "|¦") and (stray := _OPENING_STRAY.match(text)):
            yield (row, 0, "stray_mark", stray[0])
            text = text[stray.end() :]
        if (stray := _CLOSING_STRAY.search(text, max(0, len(text) - 4))) and stray.start():
            yield (row, stray.start(), "stray_mark", stray[0])
            text = text[: stray.start()]
        texts[row] = text


def _join_ends(kept: pl.DataFrame, texts: list[str], usage: Usage, *, is_export: bool) -> tuple[pl.Series, list[_Edit]]:
    """Resolve the hyphens at the ends of `texts`, and return the separator after each line, and the edits."""
    lined, goes_on = pl.col("lined"), pl.col("block").eq_missing(pl.col("block").shift(-1))
    kept = kept.with_columns(lined=_role.is_in(["verse", "table"]), doubtful=doubtful_joins(kept["text"], usage))
    usual = pl.when(~goes_on).then(pl.lit("")).when(lined).then(pl.lit("\n")).otherwise(pl.lit(" "))
    separators: dict[int, str] = {}
    edits: list[_Edit] = []
    for row, is_lined in _where(kept, goes_on & pl.col("doubtful"), "lined"):
        text, following = texts[row], texts[row + 1]
        cut, separator, kind = line_join(text, following, usage)
        if is_export and text.endswith(SOFT_HYPHEN):
            cut, separator, kind = 1, "", "hyphen_removed"
        elif (is_export and kind) or (is_lined and not (kind == "hyphen_removed" and following[0].islower())):
            continue
        separators[row] = separator
        if kind:
            texts[row], removed = text[: len(text) - cut], "" if kind == "hyphen_kept" else text[len(text) - cut :]
            edits.append((row, len(texts[row]) - texts[row].count(SOFT_HYPHEN), kind, removed))
    return _changed(kept.select(usual).to_series(), separators), edits


def _changed(column: pl.Series, values: Mapping[int, str]) -> pl.Series:
    """Return the column with new values at the given rows."""
    rows = sorted(values)
    return column.scatter(rows, [values[row] for row in rows]) if rows else column


def _drop_soft_hyphens(kept: pl.DataFrame, texts: list[str]) -> Iterator[_Edit]:
    for (row,) in _where(kept, _text.str.contains(SOFT_HYPHEN, literal=True)):
        parts = texts[row].split(SOFT_HYPHEN)
        yield from ((row, at, "soft_hyphen", SOFT_HYPHEN) for at in accumulate(map(len, parts[:-1])))
        texts[row] = "".join(parts)


def _assembled(kept: pl.DataFrame, edits: pl.DataFrame) -> pl.DataFrame:
    """Return one row for each block, with its text, its lines, and its edits placed in that text."""
    length = _text.str.len_chars().cast(INTEGER)
    before = length.cast(pl.Int64).cum_sum() - length
    opens = pl.col("block") == pl.col("place")
    kept = kept.with_columns(text=_text + pl.col("separator")).with_columns(
        start=(before - pl.when(opens).then(before).forward_fill()).cast(INTEGER)
    )
    edited = (
        edits.sort("row", maintain_order=True)
        .with_columns(
            block=pl.lit(kept["block"]).gather("row"),
            start=pl.lit(kept["start"]).gather("row") + pl.col("start"),
            added=pl.when(kind="typed_line").then(pl.lit(kept["typed"]).gather("row")),
            confidence=pl.lit(None, REAL),
        )
        .group_by("block")
        .agg(edits=pl.struct(*EDIT))
    )
    blocks = kept.group_by("block", maintain_order=True).agg(
        "text",
        kind=_role.first(),
        matter=pl.col("matter").first(),
        first_page=pl.col("page").first(),
        last_page=pl.col("page").last(),
        lines=pl.struct("page", "line", "start"),
    )
    return blocks.join(edited, "block", "left", maintain_order="left").with_columns(
        _text.list.join(""),
        pl.col("kind").replace(KIND_OF_ROLE),
        pl.col("edits").fill_null([]),
        block=pl.int_range(pl.len(), dtype=INTEGER),
    )

"""Finds what looks wrong on a scan, so that a person can check it and mend it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import polars as pl

from newspaper_assets.crop_types.tables import ADVERT, CONTENT, EMPTY
from newspaper_assets.crops.steps import coverage
from newspaper_assets.intake.records import Scan
from newspaper_assets.review.citations import boxes_of
from newspaper_assets.review.tables import DOUBTS
from typecase.graph.review import doubt_columns, growing
from typecase.graph.tables import Columns, Rows
from typecase.home.corrections import CONFIRMED
from typecase.home.settings import Settings
from typecase.wording import quoted

_MIN_READING_CONFIDENCE, _MIN_GARBLED_CHARACTERS = 0.65, 60
_QUOTED_WORDS, _MIN_QUOTED_LETTERS, _MAX_UNSURE_WORD_CONFIDENCE = 8, 3, 0.5
_MIN_UNSURE_WORDS = 3
"""A crop is listed only if so many words of its quotation are unsure, since mending may have put it right."""
_MIN_COVERED_SHARE = 0.5
_MIN_WORDS_IN_EMPTY, _MIN_WORDS_IN_OTHER = 30, 100
"""A crop with the first number of words is not empty, and one with the second is more than a heading or a caption."""
_TEXT_TYPES = {CONTENT: "an article", ADVERT: "an advert"}


class Doubt(NamedTuple):
    """One fault of a scan."""

    kind: str
    score: float
    reasons: dict[int, str]
    """Why each crop looks wrong, the plainest case first."""
    remedy: str | None = None
    """The type that those crops should have."""
    reason: str = ""
    """What is wrong, where no crop shows it."""


def doubtful_page(
    _: Settings,
    scan: Scan,
    record: Rows,
    crops: Rows,
    first: Rows,
    text: Rows,
    by_text: Rows,
    types: Rows,
    corrections: Rows,
) -> Columns:
    """Return a row for the scan's first doubt that no correction answers, or no row. One with a remedy comes first."""
    known = (
        first.select("crop", "words", "confidence")
        .join(text.select("crop", "text"), "crop")
        .join(types.select("crop", "type"), "crop")
        .join(by_text.select("crop", by_text="type"), "crop")
        .sort("confidence", "crop")
    )
    doubts = (*_mistyped(known), *_garbled(known), *_uncovered(record, crops))
    boxes, rows = boxes_of(crops), list[dict[str, Any]]()
    for kind, score, reasons, remedy, reason in doubts:
        if not rows and (left := left_of(corrections, kind, list(reasons))) is not None:
            marks = [{"box": list(boxes[crop]), "reason": reasons[crop]} for crop in left]
            first_reason = reasons[left[0]] if left else reason
            rows = [{"kind": kind, "score": round(score, 3), "reason": first_reason, "marks": marks, "remedy": remedy}]
    return doubt_columns(DOUBTS, rows)


def _garbled(known: Rows) -> Iterator[Doubt]:
    """Yield the articles and adverts that were read with little confidence, as one doubt."""
    poor = known.filter(
        pl.col("confidence") < _MIN_READING_CONFIDENCE,
        pl.col("text").str.len_chars() >= _MIN_GARBLED_CHARACTERS,
        pl.any_horizontal(pl.col("type", "by_text").is_in(list(_TEXT_TYPES))).fill_null(True),
    )
    quotes = {crop: _worst_words(text, words) for crop, text, words in poor["crop", "text", "words"].rows()}
    if reasons := {crop: f"The OCR has garbled {quoted(quote)}." for crop, quote in quotes.items() if quote}:
        worst = poor.filter(pl.col("crop").is_in(list(reasons)))["confidence"][0]
        yield Doubt("reading", growing(1 - worst, 1, len(reasons) - 1, 10), reasons)


def _worst_words(text: str, words: list[dict[str, Any]]) -> str:
    """Return the stretch of a crop's best text that keeps most of the first reading's unsure words, or nothing."""
    unsure = {
        word["text"]
        for word in words
        if (word["confidence"] or 0) <= _MAX_UNSURE_WORD_CONFIDENCE and len(word["text"]) >= _MIN_QUOTED_LETTERS
    }
    tokens = text.replace("# ", "").split()
    counts = [token in unsure for token in tokens]
    starts = [at for at, is_unsure in enumerate(counts) if is_unsure]
    start = max(starts, key=lambda at: sum(counts[at : at + _QUOTED_WORDS]), default=len(tokens))
    stretch = slice(start, start + _QUOTED_WORDS)
    return " ".join(tokens[stretch]) if sum(counts[stretch]) >= _MIN_UNSURE_WORDS else ""


def _mistyped(known: Rows) -> Iterator[Doubt]:
    """Yield the crops that read as an article or an advert and are typed as neither, a doubt for each of the two."""
    words = pl.col("words").list.len()
    least = pl.when(type=EMPTY).then(_MIN_WORDS_IN_EMPTY).otherwise(_MIN_WORDS_IN_OTHER)
    wordy = known.filter(~pl.col("type").is_in(list(_TEXT_TYPES)), words >= least)
    rows = wordy["crop", "text", "type", "by_text"].reverse().rows()
    for remedy, name in _TEXT_TYPES.items():
        reasons = {
            crop: f"{quoted(text.replace('# ', ''))} reads like {name}, but its type is “{now}”."
            for crop, text, now, by_text in rows
            if by_text == remedy
        }
        if reasons:
            yield Doubt("types", growing(0.5, 1, len(reasons), 2), reasons, remedy)


def _uncovered(record: Rows, crops: Rows) -> Iterator[Doubt]:
    if (covered := coverage(record, crops)) < _MIN_COVERED_SHARE:
        yield Doubt("crops", 1 - covered, {}, reason="Most of the scan is in no crop, so any print there was not read.")


def left_of(corrections: Rows, kind: str, crops: list[int]) -> list[int] | None:
    """Return those of a doubt's crops that no correction answers, or None if the doubt is settled."""
    applied = corrections.filter(pl.col("fault").is_null())["kind", "value", "crops"].rows()
    if any((each, value) == (CONFIRMED, kind) for each, value, _ in applied):
        return None
    # A crop that is garbled may be a picture, and then its type is what to correct.
    answers = ("type",) if kind == "types" else ("type", "text")
    corrected = {own[0] for each, _, own in applied if each in answers}
    left = [crop for crop in crops if crop not in corrected]
    return left if left or not crops else None

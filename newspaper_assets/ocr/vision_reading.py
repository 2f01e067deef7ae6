"""Reads every crop with a vision model, and judges each reply against Tesseract's reading."""

import re
import unicodedata
from functools import partial

from rapidfuzz.distance import LCSseq

from newspaper_assets.intake.reading import load_image
from newspaper_assets.intake.records import Scan
from newspaper_assets.ocr.readings import FirstReading, Reading, Status
from typecase.home.settings import Settings
from typecase.images.straight import Frame
from typecase.models import second_ocr
from typecase.ocr.vision import Reply, read_images

_MARKUP = re.compile(r"</?[A-Za-z][^<>]*>|&#?\w+;|\A\s*```\w*")
_RUN = re.compile(r"(.{5,60}?)\1{7,}")
_MIN_SURE_CONFIDENCE = 0.8
_SLACK_IN_LETTERS = 20
"""Letters by which two true readings of a small crop may differ."""

_MIN_SHARE_OF_SURE_LETTERS = 0.7
_MIN_COMMON_LETTER_SHARE = 0.45

# A loop is longer than Tesseract's reading, and repeats more.
_NGRAM_CHARACTERS = 12
_MIN_LOOP_SURPLUS_SHARE = 0.2
_MIN_EXTRA_REPEATED_SHARE = 0.15
_MIN_DOUBLED_SURPLUS_SHARE = 0.6
_MIN_RUNAWAY_LENGTH_RATIO = 10
_RUNAWAY_SLACK_IN_CHARACTERS = 1000
_MIN_RUNAWAY_REPEATED_SHARE = 0.9


def judge(reply: Reply, first: FirstReading) -> tuple[Status, str | None]:
    """Return the status of a model's reply, with the reason if it is not to be used."""
    if reply.text is None:
        return "failed", reply.failure
    read, seen = _letters(_MARKUP.sub(" ", reply.text)), _letters(first.text)
    if reply.finish_reason == "repetition" or _loops(reply.text, read, first.text, seen):
        return "loop", "it repeats itself, and Tesseract's reading does not"
    if len(read) > (2 * len(seen) + _SLACK_IN_LETTERS if seen else 0):
        return "invented", f"it has {len(read):,} letters and figures, where Tesseract sees {len(seen):,}"
    if reply.finish_reason == "length":
        return "cut_off", "it reached vision.max_tokens, or the end of the server's context"
    if reply.finish_reason != "stop":
        return "failed", f"its finish_reason is {reply.finish_reason!r}, not 'stop'"
    if not read:
        return "empty", "it holds no words"
    sure = [
        letters
        for word in first.words
        if word.confidence >= _MIN_SURE_CONFIDENCE and len(letters := _letters(word.text)) > 2
    ]
    if len(read) < _MIN_SHARE_OF_SURE_LETTERS * (sure_letters := sum(map(len, sure))):
        return "cut_off", f"it has {len(read):,} letters and figures, where Tesseract is sure of {sure_letters:,}"
    if (
        sure_letters >= _SLACK_IN_LETTERS / 2
        and (found := sum(len(word) for word in sure if word in read)) < sure_letters / 2
    ):
        return "invented", f"it has only {found / sure_letters:.0%} of the words that Tesseract is sure of"
    # Unrelated texts in one alphabet have about 0.4 of their letters in common, in order.
    if sure_letters < _SLACK_IN_LETTERS / 2 and LCSseq.similarity(read, seen) < _MIN_COMMON_LETTER_SHARE * len(read):
        return "invented", "it is unlike the little that Tesseract sees"
    return "ok", None


def _letters(text: str) -> str:
    """Return a text's letters and figures, without the accents and case in which two true readings may differ."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _loops(text: str, read: str, first_text: str, seen: str) -> bool:
    """Tell whether the model fell into repeating itself.

    Print repeats too, as in a table of ditto marks. A loop is also longer than the print.
    """
    surplus = len(read) - len(seen)
    if (
        surplus > _MIN_LOOP_SURPLUS_SHARE * len(seen) + _SLACK_IN_LETTERS
        and _repeated_share(read) > _repeated_share(seen) + _MIN_EXTRA_REPEATED_SHARE
    ):
        return True
    # Those shares miss a short loop in a long text, and a headline said twice.
    if (run := _RUN.search(read)) and surplus > len(run[0]) / 2:
        return True
    if surplus > _MIN_DOUBLED_SURPLUS_SHARE * len(seen) > 0 and read == 2 * read[: len(read) // 2]:
        return True
    # A run of leaders or of empty table cells holds no letters.
    return (
        len(text) > _MIN_RUNAWAY_LENGTH_RATIO * len(first_text) + _RUNAWAY_SLACK_IN_CHARACTERS
        and _repeated_share(text) > _MIN_RUNAWAY_REPEATED_SHARE
    )


def _repeated_share(text: str) -> float:
    """Return the share of a text's n-grams of characters that came before."""
    runs = [text[start : start + _NGRAM_CHARACTERS] for start in range(len(text) - _NGRAM_CHARACTERS + 1)]
    return 1 - len(set(runs)) / len(runs) if runs else 0


def read_crops(settings: Settings, scan: Scan, firsts: list[FirstReading]) -> list[Reading]:
    page = load_image(scan, settings.limits)
    height, width = page.shape
    images = [partial(Frame(width, height, first.skew).cut, page, first.straight_box) for first in firsts]
    replies = read_images(images, second_ocr(settings.models), settings.vision)
    return [Reading(first.crop, reply.text, *judge(reply, first)) for first, reply in zip(firsts, replies, strict=True)]

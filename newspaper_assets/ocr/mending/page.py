"""Mends a page's texts in turn by the rules for Fraktur, the books' mender, and Tesseract's own doubts."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from newspaper_assets.ocr.mending.doubtful_words import SURE_CONFIDENCE, doubtful_mendings, rejoinings
from newspaper_assets.ocr.mending.edits import Change, EditedText
from newspaper_assets.ocr.mending.read_words import ReadWord, read_words
from newspaper_assets.ocr.mending.word_model import LIST_CODES, WordModel
from newspaper_assets.ocr.readings import FirstWord
from typecase.formats.alto import SOFTWARE
from typecase.home.settings import Settings
from typecase.ocr import fraktur
from typecase.text.mending.lexicon import Lexicon, lexicon_of
from typecase.text.mending.mender import Mending, find_misreadings

Reading = Mapping[str, Any]

_OWN_ENGINES = ("tesseract", "rapidocr")
_OWN_EXPORT = f"ALTO from {SOFTWARE}"
_CHANCE_OF_FRAKTUR_RULE = 0.8
"""The rules give no confidence of their own. About this share of their changes is right."""
_TITLE = re.compile(r"\b(?:Mrs?|Messrs|Miss|Dr|Rev|Prof|Sir|Herrn?|Hrn?|Frau|Frl|M|Mme|Mlle)\.? \Z")
_LONGEST_TITLE = 10
_MIN_WORDS = 100
"""A page with fewer words shows too little of its spelling, and only the rules for Fraktur mend it."""
_MIN_LISTED_SHARE = 0.6
"""With fewer of its words in the list, a crop is debris, a roll of names or in another language."""


def mended_page(
    settings: Settings, texts: Sequence[str], readings: Sequence[Reading], language: str, issue: Sequence[pl.DataFrame]
) -> list[EditedText]:
    """Return the crops' texts, mended. `issue` has the first readings of this page and of others of its issue.

    A vision model's text is left alone, since its mistakes are not those of letters that look alike. So is
    the text of Typecase's own export, which has been mended once and must read back as it was written.
    """
    page = [EditedText(text) for text in texts]
    chosen = [
        i
        for i, reading in enumerate(readings)
        if reading["engine"] in (*_OWN_ENGINES, "delivered") and (settings.ocr.mend_fraktur or not reading["fraktur"])
        if reading.get("model") != _OWN_EXPORT
    ]
    if settings.newspapers.mend_misreadings and chosen:
        own = _mended([page[i] for i in chosen], [readings[i] for i in chosen], language, sure_words(issue), settings)
        for i, text in zip(chosen, own, strict=True):
            page[i] = text
    return page


def sure_words(issue: Sequence[pl.DataFrame]) -> Counter[str]:
    """Count the case-folded words in some first readings, but for doubtful ones and the halves of broken ones."""
    counts: Counter[str] = Counter()
    for first in issue:
        words = first.select(pl.col("words").explode()).unnest("words")
        is_half = pl.col("text").str.contains(r"\p{L}[-⸗=¬]$")
        is_sure = pl.col("confidence").fill_null(1) >= SURE_CONFIDENCE
        whole = words.filter(is_sure, ~is_half, ~is_half.shift(fill_value=False))["text"]
        counts.update(re.findall(r"[^\W\d_]+", " ".join(whole).casefold()))
    return counts


def _mended(
    page: list[EditedText], readings: Sequence[Reading], language: str, uses: Counter[str], settings: Settings
) -> list[EditedText]:
    if language == "deu":
        page = _with(page, _by_fraktur_rules(page, readings, settings.ocr.tessdata), uses)
    if sum(len(each.text.split()) for each in page) < _MIN_WORDS:
        return page
    lexicon = lexicon_of(language, pl.Series(list(uses), dtype=pl.String), pl.Series(uses.values(), dtype=pl.Int64))
    page = _with(page, find_misreadings([each.text for each in page], lexicon), uses)
    return _by_doubts(page, readings, language, lexicon, uses)


def _by_doubts(
    page: list[EditedText], readings: Sequence[Reading], language: str, lexicon: Lexicon, uses: Counter[str]
) -> list[EditedText]:
    """Mend what Tesseract read, in the languages whose old spellings are known."""
    if not (code := LIST_CODES.get(language)):
        return page
    model = WordModel(code, lexicon, uses)
    page = _with(page, rejoinings([each.text for each in page], _words(page, readings, model), model), uses)
    return _with(page, doubtful_mendings(_words(page, readings, model), model), uses)


def _words(page: Sequence[EditedText], readings: Sequence[Reading], model: WordModel) -> list[ReadWord]:
    words = []
    for i, (each, reading) in enumerate(zip(page, readings, strict=True)):
        if reading["engine"] in _OWN_ENGINES:
            own = list(read_words(i, each.text, [FirstWord(**word) for word in reading["words"]], reading["fraktur"]))
            if sum(model.share(word.word.casefold()) > 0 for word in own) >= _MIN_LISTED_SHARE * len(own):
                words += own
    return words


def _by_fraktur_rules(page: Sequence[EditedText], readings: Sequence[Reading], tessdata: str) -> Iterator[Mending]:
    own = [i for i, reading in enumerate(readings) if reading["fraktur"] and reading["engine"] == "tesseract"]
    for i, text in zip(own, fraktur.mended([page[i].text for i in own], tessdata), strict=True):
        # The rules put one word for one word.
        for read, printed in zip(re.finditer(r"\w+", page[i].text), re.findall(r"\w+", text), strict=True):
            if read[0] != printed:
                yield Mending(i, *read.span(), printed, _CHANCE_OF_FRAKTUR_RULE)


def _with(page: Sequence[EditedText], mendings: Iterable[Mending], uses: Counter[str]) -> list[EditedText]:
    """Return the texts with the mendings made. A name after a title changes only to a form that its issue has."""
    changes: list[list[Change]] = [[] for _ in page]
    for each in mendings:
        text = page[each.text].text
        read, before = text[each.start : each.stop], text[max(each.start - _LONGEST_TITLE, 0) : each.start]
        if uses[each.printed.casefold()] or not (read.isalpha() and read.istitle() and _TITLE.search(before)):
            changes[each.text].append(Change(each.start, each.stop, each.printed, each.confidence))
    return [text.changed(own) if own else text for text, own in zip(page, changes, strict=True)]

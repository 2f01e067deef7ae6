"""Guesses a volume's title, author and year from its title page and its running heads."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from itertools import takewhile
from typing import NamedTuple

from rapidfuzz import fuzz

from ib_assets.layout.cues import DIVISION, in_capitals, letters_of, reads_as_text
from typecase.text.numerals import read_numeral

_PAGES_SEARCHED, _LINES_SEARCHED, _LONGEST_LINE = 30, 45, 110
_BY = r"(?:b\w?y|par|por|von|van|door|di|da|av|af|przez|au(?:c|th?)?t?ore|сочиненіе|сочинение)"
_BYLINE = re.compile(rf"(?i)\W*(?:(?:written|compiled|done into english|verfasst) )?{_BY}\b\W*(.*)")
_CREDIT = re.compile(
    r"(?i)\b(?:translated|edited|illustrat\w+ by|with\b|prepared|under the|traduit|publié|herausgegeben|übersetzt"
    r"|done into|being\b|containing|dedicated|awarded|now first|edition|édition|auflage|tradott\w|uitgegeven)"
    r"|^\W*(?:vol(?:ume)?|tome?|band|томъ?|in \w+ volumes?|from the)\b"
)
_IMPRINT = re.compile(
    r"(?i)\b(?:london|new[- ]york|boston|philadelphia|chicago|washington|edinburgh|oxford|cambridge|paris|leipzig"
    r"|berlin|wien|münchen|amsterdam|hage|torino|milano|roma|madrid|barcelona|montr[eé]al|петербургъ?|москва"
    r"|printe[dr]s?|publishe[dr]s?|press|verlag|\w*druc?k\w*|imprimerie|librairie|imprenta|tipografia|editrice|apud"
    r"|typis|& co|and company)\b"
)
_OWNER = re.compile(
    r"(?i)\b(?:librar\w+|of congress\W*$|bibliothe\w+|gift of|ex libris|bequest|digiti[sz]ed|original from)\b"
    r"|^\W*(?:[cg]lass|book)[\W_]*$"
)
_ISSUER = re.compile(
    r"(?i)^\W*(?:department of|bureau of|\w+ no\. ?\d|bulleti\w\b|series\b)|\b(?:directo\w|\w+ survey|series)\W*$"
)
_OTHER_PAGE = re.compile(
    r"(?i)\b(?:copyright|entered,? according|rights? (?:\w+ ){0,6}reserved|contents|inhalt|table des|indice|pr[eé]face"
    r"|vorrede|gewidmet|inscribed|list of|copies|errata)|^\W*(?:introduction|advertisement)\b"
)
_ARABIC_YEAR = re.compile(r"(?<![\w.])([1I][45-9]\d[\dI]|20[0-2]\d)(?![\w-])")
_ROMAN_YEAR = re.compile(r"\bM[ .]*[DC][MDCLXVI .]*[MDCLXVI]\b")
_HONORIFIC = re.compile(r"(?i)(?:(?:the|le) )?(?:r[eé]v|dr|prof)\. ")
_NEXT_PAGE = re.compile(r"(?i)\W*(?:contents|preface|advertisement)\W*")
_SMALL_WORDS = frozenset((
    "a", "an", "and", "as", "at", "by", "for", "from", "in", "into", "of", "on", "or", "the", "to", "with", "de",
    "des", "du", "la", "le", "les", "et", "en", "un", "une", "der", "die", "das", "den", "dem", "und", "von", "zur",
    "zum", "im", "ein", "eine", "einer", "del", "della", "dei", "di", "e", "el", "y", "il", "van", "het",
))  # fmt: skip
_WORD, _NUMBERED = re.compile(r"[^\W\d_]+"), re.compile(r"^\d{1,3} .{8}|[^\Wo][.,]? \d{1,3}$")
_LONGEST_TITLE, _LEAST_SCORE, _COST_OF_A_PAGE = 14, 2.5, 0.07
_PAGES_COUNTED, _LONGEST_SAMPLE, _LEAST_SOUND, _LIKE_READING = 30, 2000, 0.8, 72
_LEAST_HEAD_SHARE, _LEAST_HEAD_SPREAD, _LIKE_HEAD = 0.1, 0.5, 85
"""A head is the title when it is on this share of the pages, and runs through this share of the book."""
_NOT_TITLE = re.compile(r"(?i)index|contents|appendix|introduction|preface|digiti[sz]ed|original from|google")


class Guess(NamedTuple):
    title: str | None = None
    author: str | None = None
    year: int | None = None


def guess_title(pages: Sequence[str]) -> Guess:
    """Return what the pages themselves say of the volume. A part for which they give no evidence is None."""
    head = _running_title(pages)
    candidates = [lines for page in pages[:_PAGES_SEARCHED] if (lines := _display_lines(page))]
    scores = [_score(lines, head, candidates) - _COST_OF_A_PAGE * place for place, lines in enumerate(candidates)]
    if max(scores, default=0) < _LEAST_SCORE:
        title = head or next(filter(None, map(_caption_title, candidates[:1])), None)
        return Guess(title and _in_title_case(title))
    lines = candidates[scores.index(max(scores))]
    title = _best_reading(lines, candidates, head, pages)
    return Guess(title and _in_title_case(title), _author(lines), _year(lines))


def _best_reading(
    lines: Sequence[str], candidates: Sequence[Sequence[str]], head: str | None, pages: Sequence[str]
) -> str | None:
    """Return the title as it was best read, on the title page, a half-title, the first page or the running heads."""
    # An odd step takes in the running heads of both left and right pages.
    sample = [page[:_LONGEST_SAMPLE] for page in pages[:: len(pages) // _PAGES_COUNTED | 1]]
    words = Counter(_WORD.findall(" ".join([*sample, *(line for page in candidates for line in page)]).lower()))

    def soundness(text: str) -> float:
        """Return the share of the letters that lie in words which the book uses elsewhere."""
        own = _WORD.findall(text.lower())
        return sum(len(word) for word in own if words[word] > 1) / max(sum(map(len, own)), 1)

    # Ornament and lettering leave short lines of debris among those of the title.
    title = _title([line for line in lines if soundness(line) or line.isupper() or len(line) > 25 or line.istitle()])
    if head and (not title or _likeness(head, title) < _LIKE_HEAD - 15 or _likeness(title, head) >= _LIKE_HEAD):
        starts = (place for place, line in enumerate(lines) if fuzz.ratio(letters_of(line), letters_of(head)) >= 80)
        start = next(starts, None)
        is_cut_short = not title or (len(title) < len(head) and _likeness(title, head) >= _LIKE_HEAD)
        if is_cut_short or soundness(title or "") < _LEAST_SOUND:
            title = head if start is None or is_cut_short else _title(lines[start:])
    elif head and title and soundness(title) < _LEAST_SOUND <= soundness(head):
        title = head
    if not title:
        return None
    others = filter(None, map(_title, candidates))
    like = [other for other in others if fuzz.ratio(letters_of(other), letters_of(title)) >= _LIKE_READING]
    best = title if soundness(title) >= _LEAST_SOUND else max([title, *like], key=soundness)
    # OCR splits widely spaced capitals, so of two readings with the same letters the one with fewer words is right.
    return min(
        (text for text in (best, *like) if letters_of(text) == letters_of(best)), key=lambda text: text.count(" ")
    )


def _caption_title(lines: Sequence[str]) -> str | None:
    """Return the heading of a first page, which stands for the title where there is no title page."""
    heading = list(takewhile(lambda line: line.isupper() and not DIVISION.match(line), lines[:3]))
    title = _title(heading)
    is_title = (
        title and " " in title and not any(cue.search("\n".join(heading)) for cue in (_OTHER_PAGE, _NOT_TITLE, _OWNER))
    )
    return title if is_title else None


def _running_title(pages: Sequence[str]) -> str | None:
    """Return the line that comes back at the top of pages all through the book, in its commonest spelling."""
    seen: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for number, page in enumerate(pages):
        for line in [line for line in page[:240].split("\n") if line][:2]:
            text = re.sub(r"^\W*\d*\W*|[\W\d]*(?:\[.*)?$", "", line)
            if len(text) <= _LONGEST_LINE and len(key := letters_of(text)) > 5 and not DIVISION.match(text):
                seen[key].append((number, text))
    for found in sorted(seen.values(), key=len, reverse=True)[:3]:
        texts = [text for _, text in found]
        is_throughout = found[-1][0] - found[0][0] >= _LEAST_HEAD_SPREAD * len(pages)
        if len(found) >= max(2, _LEAST_HEAD_SHARE * len(pages)) and is_throughout and not _NOT_TITLE.search(texts[0]):
            return max(texts[:200], key=texts[:200].count) if not texts[0][0].islower() else None
    return None


def _display_lines(page: str) -> list[str]:
    """Return a page's legible lines, up to where running text begins. Pages that were inferred have both."""
    lines = [
        line
        for line in page[:6000].split("\n")
        if _is_legible(line) or _ARABIC_YEAR.search(line) or _ROMAN_YEAR.match(line)
    ]
    prose = [len(line) > 40 and reads_as_text(line) for line in lines]
    end = next((place for place in range(len(lines)) if sum(prose[place : place + 6]) >= 5), len(lines))
    end = next((place for place in range(3, end) if _NEXT_PAGE.fullmatch(lines[place])), end)
    return [_unspaced(line) for line in lines[: min(end, _LINES_SEARCHED)]]


def _is_legible(line: str) -> bool:
    words = [word.strip(".,;:!?\"'“”-—") for word in _unspaced(line).split()]
    sound = [word for word in words if re.fullmatch(r"[^\W\d_]+(?:['’-][^\W\d_]+)*|\d+", word) and _is_formed(word)]
    is_short_word = len(words) == 1 and words[0].lower() in {*_SMALL_WORDS, "by"} and words[0][0].isupper()
    return 4 * sum(map(len, sound)) >= 3 * sum(map(len, words)) and (
        is_short_word or any(len(word) > 2 and not word.isdigit() for word in sound)
    )


def _is_formed(word: str) -> bool:
    return word.isupper() or word[1:].islower() or word.istitle() or word.upper() == word.lower() or len(word) == 1


def _unspaced(line: str) -> str:
    """Close up a word that the printer spaced out, as in "T H E"."""
    return re.sub(r"(?<!\S)(?:[^\W\d_] ){2,}[^\W\d_](?!\w)", lambda word: word[0].replace(" ", ""), line)


def _score(lines: Sequence[str], head: str | None, pages: Sequence[Sequence[str]]) -> float:
    """Weigh the signs of a title page. A half-title or a cover repeats its first words."""
    title = _title(lines)
    if not title:
        return 0
    others = (" ".join(page[:6]) for page in pages if page is not lines)
    numbered = sum(line[-1].isdigit() for line in lines)
    signs = (
        (2.0, _author(lines) is not None),
        (1.5, any(map(_IMPRINT.search, lines[1:]))),
        (1.5, _year(lines) is not None),
        (1.0, any(map(_CREDIT.search, lines))),
        (1.5, 2 * sum(map(in_capitals, lines)) >= len(lines)),
        (1.5, bool(head) and _likeness(head or "", " ".join(lines[:12])) >= _LIKE_HEAD),
        (1.0, any(_likeness(title[:25], other) >= _LIKE_HEAD for other in others)),
        (-4.0, bool(_OTHER_PAGE.search("\n".join(lines[:4])))),
        (-3.0, any(map(_OWNER.search, lines[:3])) and not _author(lines)),
        (-4.0, bool(_NUMBERED.search(lines[0]))),
        (-4.0, numbered > max(3, len(lines) / 3)),
        (-3.0, any(map(DIVISION.match, lines[:2]))),
    )
    return sum(weight for weight, is_there in signs if is_there)


def _likeness(short: str, long: str) -> float:
    one, other = letters_of(short), "".join(map(letters_of, long.split()))
    return fuzz.partial_ratio(one, other) if len(other) > 0.7 * len(one) else 0


def _title(lines: Sequence[str]) -> str | None:
    """Run the first lines together, up to the author, the imprint or the end of a sentence."""
    above = takewhile(lambda line: not _BYLINE.match(line), lines[:8])
    start = max(
        (place + 1 for place, line in enumerate(above) if _ISSUER.search(line) or _OWNER.search(line)), default=0
    )
    words: list[str] = []
    for line in lines[start:]:
        is_open = bool(words) and words[-1].lower().strip(",-") in _SMALL_WORDS
        is_other_part = _BYLINE.match(line) or _CREDIT.match(line) or (_IMPRINT.search(line) and not is_open)
        is_subtitle = len(words) > 2 and not is_open and (len(line) > 35 or line.startswith(("A ", "AN ")))
        if (
            (words and (is_other_part or (_HONORIFIC.match(line) and not is_open)))
            or _BYLINE.match(line)
            or is_subtitle
            or len(line) > _LONGEST_LINE
            or (not is_open and line.isdigit())
        ):
            break
        # A half-title may stand above the title, on a page that was inferred.
        words = [] if len(first := line.split()[0]) > 5 and first in words[:3] else words
        words += [] if is_other_part else line.split()
        if len(words) >= _LONGEST_TITLE or (len(words) > 1 and re.search(r"\w{4}[.:]$", line)):
            break
    words = words[: 2 * _LONGEST_TITLE]
    while words and words[-1].lower().strip(",;-") in _SMALL_WORDS:
        words.pop()
    title = " ".join(words).strip(" ,;:.-—\"'")
    return title if len(letters_of(title)) > 3 else None


def _author(lines: Sequence[str]) -> str | None:
    for place, line in enumerate(lines):
        byline = _BYLINE.match(line)
        if not byline or not place or (_CREDIT.search(lines[place - 1]) and not lines[place - 1].endswith((".", ","))):
            continue
        if any(map(_IMPRINT.search, lines[1:place][-2:])):
            continue
        name = byline[1] or " ".join(lines[place + 1 : place + 2])
        name = re.split(r",| (?i:author|of the|esq)\b", name)[0].strip(" .;:")
        if 3 < len(name) < 50 and name.lstrip("\"'")[0].isupper() and not re.match(r"(?i)the\b|.*[\d?&]", name):
            return _in_title_case(name)
    return None


def _year(lines: Sequence[str]) -> int | None:
    """Return the last year that stands alone or in the imprint. One in the title is of the subject."""
    for place in range(len(lines) - 1, 0, -1):
        line = lines[place]
        roman = (read_numeral(re.sub(r"\W", "", found)) for found in _ROMAN_YEAR.findall(line))
        years = [int(found.replace("I", "1")) for found in _ARABIC_YEAR.findall(line)]
        years += [numeral.value for numeral in roman if numeral]
        is_in_imprint = any(map(_IMPRINT.search, lines[max(1, place - 4) : place + 1]))
        is_alone = len(letters_of(_ROMAN_YEAR.sub("", line))) < 12 and place >= len(lines) - 3
        if years and (is_in_imprint or is_alone) and 1450 <= years[-1] <= date.today().year:
            return years[-1]
    return None


def _in_title_case(text: str) -> str:
    """Write words that were printed in capitals as a catalogue would."""
    words: list[str] = []
    for place, word in enumerate(text.split()):
        is_numeral = re.fullmatch(r"[IVX]+\W*", word) or re.fullmatch(r"(?:\w\.)+,?", word)
        if word.lower().rstrip(",-") in _SMALL_WORDS and place and not words[-1].endswith((";", ":", ".")):
            words.append(word.lower().rstrip("-"))
        else:
            is_capitals = in_capitals(word) and not is_numeral
            words.append("-".join(map(str.capitalize, word.split("-"))) if is_capitals else word)
    return " ".join(words)

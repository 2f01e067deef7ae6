"""Guesses a volume's title, author and year from its title page and its running heads."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from datetime import date
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from rapidfuzz import fuzz

from ib_assets.layout.cues import DIVISION, in_capitals, letters_of, reads_as_text
from typecase.text.numerals import read_numeral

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
_BEFORE_HEAD, _UP_TO_LAST_LETTER = re.compile(r"^\W*\d*\W*"), re.compile(r".*[^\W\d]")
_WELL_FORMED = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*|\d+")
_SPACED_WORD = re.compile(r"(?<!\S)(?:[^\W\d_] ){2,}[^\W\d_](?!\w)")
_NOT_TITLE = re.compile(r"(?i)index|contents|appendix|introduction|preface|digiti[sz]ed|original from|google")

# Which pages and lines may be a title page's.
_MAX_PAGES_TRIED, _MAX_PAGE_LINES, _MAX_PAGE_CHARS, _MAX_LINE_CHARS = 30, 45, 6000, 110
_MIN_PAGE_LINES = 3
_SHORT_LINE_CHARS = 40
_PROSE_WINDOW_LINES, _MIN_PROSE_LINES = 6, 5
"""Running text begins where this many lines in a row hold this many long lines of prose."""
_MIN_LEGIBLE_SHARE = 0.75

# How a title page is scored. Each of the `_LINES` is how far from the top a sign is sought.
_MIN_SCORE, _COST_PER_PAGE = 2.5, 0.07
_HEAD_LINES, _REPEAT_LINES, _OTHER_PAGE_LINES, _OWNER_LINES = 12, 6, 4, 3
_REPEATED_TITLE_CHARS = 25
_MAX_NUMBERED_LINES, _MIN_LINES_PER_NUMBERED = 3, 3

# The extent of a title.
_MAX_TITLE_WORDS, _MIN_TITLE_LETTERS = 14, 4
_MAX_LINES_ABOVE_TITLE, _MAX_CAPTION_LINES = 8, 3
_MAX_CONTINUING_LINE_CHARS, _MAX_DEBRIS_CHARS = 35, 25
_MIN_REPEATED_WORD_CHARS, _OPENING_WORDS = 6, 3

# How the readings of a title are compared.
_SAMPLED_PAGES, _SAMPLED_CHARS, _MIN_SOUND_SHARE = 30, 2000, 0.8
_LIKE_HEAD_PERCENT, _UNLIKE_HEAD_PERCENT, _LIKE_LINE_PERCENT, _LIKE_READING_PERCENT = 85, 70, 80, 72
_MIN_LENGTH_RATIO = 0.7

# Which running head is the title.
_MIN_HEAD_SHARE, _MIN_HEAD_SPREAD = 0.1, 0.5
"""A head is the title when it is on this share of the pages, and runs through this share of the book."""
_PAGE_TOP_CHARS, _MIN_HEAD_LETTERS, _HEADS_TRIED, _SPELLINGS_COUNTED = 240, 6, 3, 200

# The author and the year.
_MIN_NAME_CHARS, _MAX_NAME_CHARS = 4, 49
_EARLIEST_YEAR = 1450
_MAX_LINES_UNDER_IMPRINT, _FOOT_LINES, _MAX_LETTERS_BESIDE_YEAR = 4, 3, 11


class Guess(NamedTuple):
    title: str | None = None
    author: str | None = None
    year: int | None = None


def guess_title(pages: Sequence[str]) -> Guess:
    """Return what the pages themselves say of the volume. A part for which they give no evidence is None."""
    head = _running_title(pages)
    candidates = [lines for page in pages[:_MAX_PAGES_TRIED] if (lines := _display_lines(page))]
    scores = [_score(lines, head, candidates) - _COST_PER_PAGE * place for place, lines in enumerate(candidates)]
    if max(scores, default=0) < _MIN_SCORE:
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
    sample = [page[:_SAMPLED_CHARS] for page in pages[:: len(pages) // _SAMPLED_PAGES | 1]]
    words = Counter(_WORD.findall(" ".join([*sample, *(line for page in candidates for line in page)]).lower()))

    def soundness(text: str) -> float:
        """Return the share of the letters that lie in words which the book uses elsewhere."""
        own = _WORD.findall(text.lower())
        return sum(len(word) for word in own if words[word] > 1) / max(sum(map(len, own)), 1)

    # Ornament and lettering leave short lines of debris among those of the title.
    title = _title(
        [line for line in lines if soundness(line) or line.isupper() or len(line) > _MAX_DEBRIS_CHARS or line.istitle()]
    )
    if head and (
        not title or _likeness(head, title) < _UNLIKE_HEAD_PERCENT or _likeness(title, head) >= _LIKE_HEAD_PERCENT
    ):
        starts = (
            place
            for place, line in enumerate(lines)
            if fuzz.ratio(letters_of(line), letters_of(head)) >= _LIKE_LINE_PERCENT
        )
        start = next(starts, None)
        is_cut_short = not title or (len(title) < len(head) and _likeness(title, head) >= _LIKE_HEAD_PERCENT)
        if is_cut_short or soundness(title or "") < _MIN_SOUND_SHARE:
            title = head if start is None or is_cut_short else _title(lines[start:])
    elif head and title and soundness(title) < _MIN_SOUND_SHARE <= soundness(head):
        title = head
    if not title:
        return None
    others = filter(None, map(_title, candidates))
    like = [other for other in others if fuzz.ratio(letters_of(other), letters_of(title)) >= _LIKE_READING_PERCENT]
    best = title if soundness(title) >= _MIN_SOUND_SHARE else max([title, *like], key=soundness)
    # OCR splits widely spaced capitals, so of two readings with the same letters the one with fewer words is right.
    return min(
        (text for text in (best, *like) if letters_of(text) == letters_of(best)), key=lambda text: text.count(" ")
    )


def _caption_title(lines: Sequence[str]) -> str | None:
    """Return the heading of a first page, which stands for the title where there is no title page."""
    heading = list(takewhile(lambda line: line.isupper() and not DIVISION.match(line), lines[:_MAX_CAPTION_LINES]))
    title = _title(heading)
    is_title = (
        title and " " in title and not any(cue.search("\n".join(heading)) for cue in (_OTHER_PAGE, _NOT_TITLE, _OWNER))
    )
    return title if is_title else None


def _running_title(pages: Sequence[str]) -> str | None:
    """Return the line that comes back at the top of pages all through the book, in its commonest spelling."""
    seen: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for number, page in enumerate(pages):
        for line in [line for line in page[:_PAGE_TOP_CHARS].split("\n") if line][:2]:
            text = _without_folio(line)
            if (
                len(text) <= _MAX_LINE_CHARS
                and len(key := letters_of(text)) >= _MIN_HEAD_LETTERS
                and not DIVISION.match(text)
            ):
                seen[key].append((number, text))
    for found in sorted(seen.values(), key=len, reverse=True)[:_HEADS_TRIED]:
        texts = [text for _, text in found]
        is_throughout = found[-1][0] - found[0][0] >= _MIN_HEAD_SPREAD * len(pages)
        if len(found) >= max(2, _MIN_HEAD_SHARE * len(pages)) and is_throughout and not _NOT_TITLE.search(texts[0]):
            spellings = texts[:_SPELLINGS_COUNTED]
            return max(spellings, key=spellings.count) if not texts[0][0].islower() else None
    return None


def _without_folio(line: str) -> str:
    """Return a running head without the figures and marks at its ends, or anything from a bracket on."""
    head = _BEFORE_HEAD.sub("", line, count=1).partition("[")[0]
    return found[0] if (found := _UP_TO_LAST_LETTER.match(head)) else ""


def _display_lines(page: str) -> list[str]:
    """Return a page's legible lines, up to where running text begins. Pages that were inferred have both."""
    lines, prose = [], []
    for line in page[:_MAX_PAGE_CHARS].split("\n"):
        if line and (_is_legible(line) or _ARABIC_YEAR.search(line) or _ROMAN_YEAR.match(line)):
            lines.append(line)
            prose.append(len(line) > _SHORT_LINE_CHARS and reads_as_text(line))
            is_in_prose = sum(prose[-_PROSE_WINDOW_LINES:]) >= _MIN_PROSE_LINES
            if is_in_prose or len(lines) == _MAX_PAGE_LINES + _PROSE_WINDOW_LINES:
                break
    in_window = (sum(prose[place : place + _PROSE_WINDOW_LINES]) for place in range(len(lines)))
    end = next((place for place, count in enumerate(in_window) if count >= _MIN_PROSE_LINES), len(lines))
    end = next((place for place in range(_MIN_PAGE_LINES, end) if _NEXT_PAGE.fullmatch(lines[place])), end)
    return [_unspaced(line) for line in lines[: min(end, _MAX_PAGE_LINES)]]


def _is_legible(line: str) -> bool:
    """Tell whether most of a line's characters are in well-formed words."""
    words = [word.strip(".,;:!?\"'“”-—") for word in _unspaced(line).split()]
    sound = [word for word in words if (word.isalpha() or _WELL_FORMED.fullmatch(word)) and _has_regular_case(word)]
    is_short_word = len(words) == 1 and words[0].lower() in {*_SMALL_WORDS, "by"} and words[0][0].isupper()
    return sum(map(len, sound)) >= _MIN_LEGIBLE_SHARE * sum(map(len, words)) and (
        is_short_word or any(len(word) > 2 and not word.isdigit() for word in sound)
    )


def _has_regular_case(word: str) -> bool:
    return word.isupper() or word[1:].islower() or word.istitle() or word.upper() == word.lower() or len(word) == 1


def _unspaced(line: str) -> str:
    """Close up a word that the printer spaced out, as in "T H E"."""
    return _SPACED_WORD.sub(lambda word: word[0].replace(" ", ""), line)


class _Candidate(NamedTuple):
    """A page that may be the title page."""

    lines: Sequence[str]
    title: str
    running_title: str | None
    other_pages: Sequence[Sequence[str]]


def _has_author(page: _Candidate) -> bool:
    return _author(page.lines) is not None


def _has_imprint(page: _Candidate) -> bool:
    return any(map(_IMPRINT.search, page.lines[1:]))


def _has_year(page: _Candidate) -> bool:
    return _year(page.lines) is not None


def _has_credit(page: _Candidate) -> bool:
    return any(map(_CREDIT.search, page.lines))


def _is_mostly_capitals(page: _Candidate) -> bool:
    return 2 * sum(map(in_capitals, page.lines)) >= len(page.lines)


def _has_running_title(page: _Candidate) -> bool:
    head = page.running_title
    return bool(head and _likeness(head, " ".join(page.lines[:_HEAD_LINES])) >= _LIKE_HEAD_PERCENT)


def _is_title_repeated(page: _Candidate) -> bool:
    """Tell whether another page opens with the title's first words, as a half-title or a cover does."""
    openings = (" ".join(other[:_REPEAT_LINES]) for other in page.other_pages)
    return any(_likeness(page.title[:_REPEATED_TITLE_CHARS], each) >= _LIKE_HEAD_PERCENT for each in openings)


def _names_other_page(page: _Candidate) -> bool:
    return bool(_OTHER_PAGE.search("\n".join(page.lines[:_OTHER_PAGE_LINES])))


def _is_bookplate(page: _Candidate) -> bool:
    return any(map(_OWNER.search, page.lines[:_OWNER_LINES])) and not _author(page.lines)


def _opens_with_page_number(page: _Candidate) -> bool:
    return bool(_NUMBERED.search(page.lines[0]))


def _has_numbered_lines(page: _Candidate) -> bool:
    numbered = sum(line[-1].isdigit() for line in page.lines)
    return numbered > max(_MAX_NUMBERED_LINES, len(page.lines) / _MIN_LINES_PER_NUMBERED)


def _opens_division(page: _Candidate) -> bool:
    return any(map(DIVISION.match, page.lines[:2]))


_CUE_WEIGHTS: dict[Callable[[_Candidate], bool], float] = {
    _has_author: 2.0,
    _has_imprint: 1.5,
    _has_year: 1.5,
    _has_credit: 1.0,
    _is_mostly_capitals: 1.5,
    _has_running_title: 1.5,
    _is_title_repeated: 1.0,
    _names_other_page: -4.0,
    _is_bookplate: -3.0,
    _opens_with_page_number: -4.0,
    _has_numbered_lines: -4.0,
    _opens_division: -3.0,
}


def _score(lines: Sequence[str], head: str | None, pages: Sequence[Sequence[str]]) -> float:
    """Score how much a page looks like the title page."""
    title = _title(lines)
    if not title:
        return 0
    page = _Candidate(lines, title, head, [other for other in pages if other is not lines])
    return sum(weight for cue, weight in _CUE_WEIGHTS.items() if cue(page))


def _likeness(short: str, long: str) -> float:
    """Return how closely `long` holds the letters of `short`, from 0 to 100."""
    one, other = letters_of(short), _all_letters(long)
    return fuzz.partial_ratio(one, other) if len(other) > _MIN_LENGTH_RATIO * len(one) else 0


@lru_cache(maxsize=2 * _MAX_PAGES_TRIED)
def _all_letters(text: str) -> str:
    # It is cached, as each page's opening is compared with the title of every other page.
    return "".join(map(letters_of, text.split()))


def _title(lines: Sequence[str]) -> str | None:
    """Run the first lines together, up to the author, the imprint or the end of a sentence."""
    above = takewhile(lambda line: not _BYLINE.match(line), lines[:_MAX_LINES_ABOVE_TITLE])
    start = max(
        (place + 1 for place, line in enumerate(above) if _ISSUER.search(line) or _OWNER.search(line)), default=0
    )
    words: list[str] = []
    for line in lines[start:]:
        is_open = bool(words) and words[-1].lower().strip(",-") in _SMALL_WORDS
        is_other_part = _BYLINE.match(line) or _CREDIT.match(line) or (_IMPRINT.search(line) and not is_open)
        is_subtitle = (
            len(words) > 2
            and not is_open
            and (len(line) > _MAX_CONTINUING_LINE_CHARS or line.startswith(("A ", "AN ")))
        )
        if (
            (words and (is_other_part or (_HONORIFIC.match(line) and not is_open)))
            or _BYLINE.match(line)
            or is_subtitle
            or len(line) > _MAX_LINE_CHARS
            or (not is_open and line.isdigit())
        ):
            break
        # A half-title may stand above the title, on a page that was inferred.
        words = (
            []
            if len(first := line.split()[0]) >= _MIN_REPEATED_WORD_CHARS and first in words[:_OPENING_WORDS]
            else words
        )
        words += [] if is_other_part else line.split()
        if len(words) >= _MAX_TITLE_WORDS or (len(words) > 1 and re.search(r"\w{4}[.:]$", line)):
            break
    words = words[: 2 * _MAX_TITLE_WORDS]
    while words and words[-1].lower().strip(",;-") in _SMALL_WORDS:
        words.pop()
    title = " ".join(words).strip(" ,;:.-—\"'")
    return title if len(letters_of(title)) >= _MIN_TITLE_LETTERS else None


def _author(lines: Sequence[str]) -> str | None:
    """Return the name in the first byline that is not a translator's, an editor's or a printer's."""
    for place, line in enumerate(lines):
        byline = _BYLINE.match(line)
        if not byline or not place or (_CREDIT.search(lines[place - 1]) and not lines[place - 1].endswith((".", ","))):
            continue
        if any(map(_IMPRINT.search, lines[1:place][-2:])):
            continue
        name = byline[1] or " ".join(lines[place + 1 : place + 2])
        name = re.split(r",| (?i:author|of the|esq)\b", name)[0].strip(" .;:")
        has_name_length = _MIN_NAME_CHARS <= len(name) <= _MAX_NAME_CHARS
        if has_name_length and name.lstrip("\"'")[0].isupper() and not re.match(r"(?i)the\b|.*[\d?&]", name):
            return _in_title_case(name)
    return None


def _year(lines: Sequence[str]) -> int | None:
    """Return the last year that stands alone or in the imprint. One in the title is of the subject."""
    for place in range(len(lines) - 1, 0, -1):
        line = lines[place]
        roman = (read_numeral(re.sub(r"\W", "", found)) for found in _ROMAN_YEAR.findall(line))
        years = [int(found.replace("I", "1")) for found in _ARABIC_YEAR.findall(line)]
        years += [numeral.value for numeral in roman if numeral]
        if not years or not _EARLIEST_YEAR <= years[-1] <= date.today().year:
            continue
        is_in_imprint = any(map(_IMPRINT.search, lines[max(1, place - _MAX_LINES_UNDER_IMPRINT) : place + 1]))
        is_at_foot = place >= len(lines) - _FOOT_LINES
        is_alone = is_at_foot and len(letters_of(_ROMAN_YEAR.sub("", line))) <= _MAX_LETTERS_BESIDE_YEAR
        if is_in_imprint or is_alone:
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

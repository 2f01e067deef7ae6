"""Keeps pages in the body unless they prove to be back matter: an index, a bibliography, notes or adverts."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from statistics import median, quantiles

_HEADING = re.compile(
    r"\b(?:contents|inhalt|inhoud|inneh[aå]l|indhold|table des|table alphab|sommaire|sumario|sommario|spis |obsah"
    r"|tartalom|[iíì]nd(?:ex|ice)|i n d e|(?:sach|namens?|orts)-?(?:register|verzeich)|оглавлен|содержан|указател"
    r"|περιεχ|ευρετ|bibliogra|references\W*$|works cited|authorities\W*$|literatur(?:\W*$|verz)|библиограф|βιβλιογρ"
    r"|^\W*(?:end ?)?notes\W*$|^\W*notes to |anmerkungen\W*$|примечания|errata|corrigenda|druckfehler|berichtigung"
    r"|опечатк|advertisements|publications\W*$|published by|new books|(?:books|works) by|same author|même auteur"
    r"|^(?:pages?|pag|seite)\W*$)"
    r"|فهرس|תוכן|目[录錄次]|索引|목차|مراجع|[参參]考文[献獻]",
    re.IGNORECASE | re.MULTILINE,
)
_IN_A_TITLE = re.compile(r"(?i)\b(?:index|contents) (?!of\b|to\b)[^\W\d]")
"""Matches "index" or "contents" where it may be part of a poem's title. Such a page has to hold some figures too."""
_HEADING_LINES, _MAX_HEADING_CHARACTERS, _MIN_FIGURES = 4, 60, 3
_BOOK_TRADE = re.compile(
    r"\b(?:(?:12|16|18|24|32|48|64) ?mo|[48] ?[vt]o|octavo|cloth|gilt|morocco|post-?paid|edition|price|prix"
    r"|(?:\d|one|two|three|four|five|six) vols?|vol\. ?[\divx]+|preis|broché|geheftet"
    r"|gebunden|auflage|verlag|in[- ][48]|\d+ ?(?:cents|cts|fr)|\d+s\. ?\d+d|цѣна|цена)\b|\$ ?\d[.,]\d\d",
    re.IGNORECASE,
)
_MIN_TRADE_WORDS, _MIN_DISTINCT_TRADE_WORDS = 4, 2
_LIBRARY = re.compile(
    r"(?i)\b(?:librar[yi]\w*|biblioth[eè]\w+|overdue|renew\w+|stamped|date due|deacidif\w+|pressmark|microfilm)\b"
)
_LOCATOR = re.compile(r"(?m)[^\W\d_][^\n\d]{0,80}?[ ,.](\d{1,4})(?:[-–,; ]{1,3}\d{1,4}){0,30}[.,;]?$")
_YEAR = re.compile(r"\b(?:1[5-9]\d\d|20[0-2]\d)\b|'\d\d\b")
_MIN_LOCATED_SHARE, _MIN_LOCATORS, _MIN_SPREAD_SHARE = 0.3, 6, 0.2
"""An index has page numbers at the end of this share of its lines, and they lie across this share of the book."""
_MIN_RISING_SHARE, _MIN_DISTINCT_SHARE = 0.7, 0.3
_CITATION = re.compile(r"(?m)^[^\W\d_a-z][\w'’-]+, (?:[A-Z]\. ?)+.{10,200}\b(?:1[5-9]\d\d|20[0-2]\d)\b")
_IMPRINT = re.compile(r"\b(?:London|New York|Paris|Berlin|Leipzig|Boston|Oxford|Press|[Vv]ol\.|pp?\. ?\d)")
_WORD = re.compile(r"[^\W\d_]+")
_OPEN_END = re.compile(r" [a-zà-ÿ]{1,3}$")
"""Matches a last word as short as "to" or "the", after which the sentence goes on even if a capital follows."""
_PAGES_AHEAD = 4
_MIN_RUNNING_WORDS, _MIN_SHARE_IN_WORDS = 8, 0.5
_MAX_CHARACTERS_READ = 10_000

_USUAL_PAGE_IN_SHORT_PAGES = 3  # A page is short if this many of it make no more than a usual page.
_EDGE_CHARACTERS = 400
_MIN_WORDS_UNLIKE_HEADING = 3
_MIN_WORDS_IN_LAST_LINE = 4
_MIN_CITATIONS = 3
_MAX_LINES_PER_CITATION = 10
_LOCATOR_SLACK_IN_PAGES = 50
_MIN_LOCATORS_PER_YEAR = 3
_MIN_LAST_TO_FIRST_DECILE_RATIO = 3
_LETTERS_PER_UNSPACED_WORD = 8
_SPARE_RUNNING_WORDS = 20


def end_of_body(pages: Sequence[str], end: int, proven: Sequence[bool]) -> int:
    """Return the end of the body, moved on over the pages of text that lie before any proven back matter.

    `pages` are the printed ones. `proven` tells for each from `end` on whether it is already known to be back matter.
    """
    texts = [page[:_MAX_CHARACTERS_READ] for page in pages[end:]]
    usual = median(map(len, pages[:end] or [""]))
    is_listed = cache(lambda place: proven[place] or _is_listing(texts[place], len(pages)))
    first = end
    for place, text in enumerate(texts):
        page = first + place
        if page == end and _finishes_sentence(pages[page - 1], text) and not _has_heading(text):
            end = page + 1
            continue
        if proven[place] or _has_heading(text):
            break
        ahead = range(place, min(place + _PAGES_AHEAD, len(texts)))
        long = [other for other in ahead if len(texts[other]) > usual / _USUAL_PAGE_IN_SHORT_PAGES]
        if is_listed(place) and 2 * sum(map(is_listed, long)) >= len(long):
            break
        if _is_text(text, usual):
            end = page + 1
    return end


def _has_heading(page: str) -> bool:
    """Tell whether a page opens with a heading that belongs to back matter."""
    lines = [line for line in page[:_EDGE_CHARACTERS].split("\n") if line][:_HEADING_LINES]
    headings = [
        line
        for line in lines
        if len(line) <= _MAX_HEADING_CHARACTERS and not _is_phrase(line, _MIN_WORDS_UNLIKE_HEADING)
    ]
    has_figures = len(re.findall(r"\d+", page)) >= _MIN_FIGURES
    return any(_HEADING.search(line) and (has_figures or not _IN_A_TITLE.search(line)) for line in headings)


def _finishes_sentence(before: str, page: str) -> bool:
    """Tell whether the first line of text goes on from the page before, whatever heads and stamps lie between."""
    ending, opening = before[-_EDGE_CHARACTERS:].split("\n"), page[:_EDGE_CHARACTERS].split("\n")
    last = next((line for line in reversed(ending) if _is_phrase(line, _MIN_WORDS_IN_LAST_LINE)), "")
    first = next((line for line in opening if _is_phrase(line, 1) and _is_in_words(line) and not line.istitle()), "")
    return (
        bool(last and first)
        and _is_in_words(page)
        and (last[-1].isalpha() or last[-1] in ",;-¬")
        and (first[0].islower() or bool(_OPEN_END.search(last)))
    )


def _is_phrase(line: str, words: int) -> bool:
    """Tell whether a line has at least so many words in lower case, and does not end in a digit."""
    return sum(word.islower() and len(word) > 1 for word in _WORD.findall(line)) >= words and not line[-1].isdigit()


def _is_listing(page: str, page_count: int) -> bool:
    """Tell whether a page has the make-up of an index, a bibliography or a publisher's list."""
    trade = [re.sub(r"[\d\W]", "", word.lower()) for word in _BOOK_TRADE.findall(page)]
    if len(trade) >= _MIN_TRADE_WORDS and len(set(trade)) >= _MIN_DISTINCT_TRADE_WORDS:
        return True
    lines = sum(map(bool, page.split("\n")))
    citations = min(len(_CITATION.findall(page)), len(_IMPRINT.findall(page)))
    if citations >= max(_MIN_CITATIONS, lines / _MAX_LINES_PER_CITATION):
        return True
    # A list of soldiers or subscribers also ends its lines in figures, but they are years, ages or sums.
    highest = 2 * page_count + _LOCATOR_SLACK_IN_PAGES
    locators = [number for number in map(int, _LOCATOR.findall(page)) if number <= highest]
    if len(locators) < max(_MIN_LOCATORS, _MIN_LOCATED_SHARE * lines):
        return False
    if len(locators) < _MIN_LOCATORS_PER_YEAR * len(_YEAR.findall(page)):
        return False
    if sum(one < other for one, other in pairwise(locators)) > _MIN_RISING_SHARE * len(locators):
        return True  # These are contents.
    if len(set(locators)) < _MIN_DISTINCT_SHARE * len(locators):
        return False  # These are counts, such as subscribers' copies.
    low, *_, high = quantiles(locators, n=10)
    is_spread = high - low >= _MIN_SPREAD_SHARE * min(page_count, 2 * high)
    return is_spread and low < high / _MIN_LAST_TO_FIRST_DECILE_RATIO


def _is_text(page: str, usual_length: float) -> bool:
    """Tell text, verse or a table from a library's slip, a printer's imprint and what OCR makes of a cover."""
    if not _is_in_words(page):
        return False
    words = _words(page)
    running = sum(max(1, len(word) // _LETTERS_PER_UNSPACED_WORD) for word in words if not word[0].isupper())
    # A page that speaks of a library is its slip, unless two thirds of its words and some to spare are running text.
    if _LIBRARY.search(page) and 3 * (running - _SPARE_RUNNING_WORDS) < 2 * len(words):
        return False
    is_running_text = running >= _MIN_RUNNING_WORDS and 2 * running > len(words)
    return is_running_text or len(page) > usual_length / _USUAL_PAGE_IN_SHORT_PAGES


def _is_in_words(text: str) -> bool:
    """Tell whether enough of the text lies in well-formed words and figures."""
    figures = sum(map(len, re.findall(r"\d{2,}", text)))
    return sum(map(len, _words(text))) + figures >= _MIN_SHARE_IN_WORDS * len("".join(text.split()))


def _words(text: str) -> list[str]:
    """Return the runs of letters that are formed as words are."""
    runs = (run for run in _WORD.findall(text) if len(run) > 2)
    return [run for run in runs if run.islower() or run.istitle() or run.isupper() or run.upper() == run.lower()]

"""What a line's own text says of its place in the book."""

import re
from string import ascii_uppercase

from typecase.text.normalise import HYPHENS
from typecase.text.numerals import read_numeral

_CLOSERS = "\"'”’»«›)]*†‡^¹²³⁴⁵⁶⁷⁸⁹⁰ 」』）"
_OPENERS = "\"'“”‘’„‚«»‹([¿¡*—–-_ .,•^|"
_STOPS = tuple(".!?…。！？।॥؟۔։።")
_NOTE_CALL = re.compile(r"(?<=[^\d\s][.!?\"”’']) ?\d{1,2}$")
_DIVISIONS = (
    "chapter|chap|book|part|section|sect|canto|letter|act|scene|lecture|sermon|psalm|hymn|sonnet|ode|article|art"
    "|appendix|lesson|essay|epistle|dialogue|discourse|tale|fable|title"
    "|chapitre|livre|partie|lettre|acte|scène|chant|titre"
    "|kapitel|capitel|buch|theil|teil|abschnitt|abtheilung|brief|aufzug|auftritt|gesang"
    "|capitolo|capo|libro|parte|lettera|atto|scena|cap[ií]tulo|carta|acto|escena|livro"
    "|caput|cap|liber|lib|pars|epistola|hoofdstuk|boek|deel|rozdział|глава|часть|книга|письмо|κεφάλαιον?"
)
_COUNT = (
    r"[IVXLCHYUnlij1]+|[ivxlc]+|\d+|(?i:(?:the )?(?:first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth"
    r"|last|one|two|three|four|five|six|seven|eight|nine|ten|premi[eè]re?|\w+i[eè]me|prim\w+|se[cg][uo]nd\w+))"
)
DIVISION = re.compile(
    # Looking ahead for a word spares figures and debris the slow trial of every name.
    rf"(?=[^a-zа-я])(?:(?=[^\W\d]{{3,}}[. ])(?i:{_DIVISIONS})\.? ?(?<=[. ])(?:{_COUNT})(?!\w)"
    rf"|(?i:\w+te[sr] (?:{_DIVISIONS}))\W*$|第[〇一二三四五六七八九十百\d]+[章回卷節节篇])"
)
"""Matches the opening of a numbered division, such as "CHAPTER IV." or "Erstes Kapitel"."""
CAPTION = re.compile(
    r"(?:F[iI][gGoOaQ][sS]?|Figure|FIGURE|Figur[a]?|Plate|PLATE|Pl|Planche|Tafel|Taf|Abb|Abbildung|Tav|Tavola|Lámina|Рис)"
    r"[.,]? ?(?:\d+|[IVXL]+)[a-z]?(?:[.:]|$| ?[—–-])"
)
"""Matches the opening of a figure's caption."""
_ROMAN_AS_READ = re.compile(r"[IVXL][IVXLl]{0,6}")
_LETTER_RUN = re.compile(r"[^\W\d_]+")
_INITIAL_OF_LONG_WORD = re.compile(r"([^\W\d_])[^\W\d_]{3,}")
# Most lines are ASCII, and deleting bytes is ten times as quick as testing characters.
_CAPITALS = ascii_uppercase.encode()
_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())

_CHARACTERS_TRIED_FOR_CASE = 80
_MIN_CAPITALS_PER_SMALL_LETTER = 1.5
_MIN_CAPITALISED_SHARE = 0.66
_MIN_LOWER_CASE_WORDS = 3
_MIN_TITLE_LETTERS = 5
_KEY_CHARACTERS = 120


def ends_sentence(text: str) -> bool:
    """Tell whether a line ends in a stop, before any closing quotation mark, bracket or call to a note."""
    last = text[-1]
    if last.isalpha():
        return False
    if last.isdigit() and not text.isdecimal():
        text = _NOTE_CALL.sub("", text[-8:])
    return text.rstrip(_CLOSERS).endswith(_STOPS)


def breaks_off(text: str) -> bool:
    """Tell whether a line stops where no paragraph would: in a word, after one, or at a comma."""
    last = text[-1]
    return (
        last.isalpha()
        or last in ",;¬⸗\u00ad，、"
        or (last in "-=" and text[-2:-1].isalpha())
        or (last in "-–" and text[-2:-1].isdecimal())
    )


def ends_in_hyphen(text: str) -> bool:
    """Tell whether a line ends in a letter and a hyphen."""
    return text[-1] in HYPHENS and text[-2:-1].isalpha()


def opens_lower(text: str) -> bool:
    """Tell whether a line opens with a small letter, after any quotation marks, brackets or specks."""
    return text[0].islower() or (not text[0].isalnum() and text.lstrip(_OPENERS)[:1].islower())


def opens_upper(text: str) -> bool:
    """Tell whether a line opens with a capital, after any quotation marks, brackets or specks."""
    return text[0].isupper() or (not text[0].isalnum() and text.lstrip(_OPENERS)[:1].isupper())


def in_capitals(text: str) -> bool:
    """Tell whether a line is mostly in capitals. OCR reads some small capitals as lower case."""
    if text.isupper():
        return True
    if text[1:].islower():
        return False
    head = text[:_CHARACTERS_TRIED_FOR_CASE]
    if head.isascii():
        letters = head.encode().translate(None, _NOT_LETTERS)
        small = len(letters.translate(None, _CAPITALS))
        return len(letters) - small > _MIN_CAPITALS_PER_SMALL_LETTER * small
    return sum(map(str.isupper, head)) > _MIN_CAPITALS_PER_SMALL_LETTER * sum(map(str.islower, head))


def in_title_case(text: str) -> bool:
    """Tell whether most of a line's words of four letters or more open with a capital."""
    initials = [] if text.islower() else _INITIAL_OF_LONG_WORD.findall(text)
    return bool(initials) and sum(map(str.isupper, initials)) >= _MIN_CAPITALISED_SHARE * len(initials)


def reads_as_text(text: str) -> bool:
    """Tell whether a line has several words in lower case, as no title does."""
    return sum(map(str.islower, _LETTER_RUN.findall(text))) >= _MIN_LOWER_CASE_WORDS and not in_title_case(text)


def numbers_a_section(text: str, below: str) -> bool:
    """Tell whether a line is the number of a section or a stanza: it has a full stop after it, or a title under it."""
    if text.endswith("."):
        return opens_upper(below) and read_numeral(text.strip("§. ")) is not None
    return bool(_ROMAN_AS_READ.fullmatch(text)) and in_capitals(below) and len(letters_of(below)) >= _MIN_TITLE_LETTERS


def letters_of(text: str) -> str:
    """Return the first letters of a line in lower case, as the key by which repeated lines are matched."""
    if text.isascii():
        return text[:_KEY_CHARACTERS].encode().translate(None, _NOT_LETTERS).decode().lower()
    return "".join(_LETTER_RUN.findall(text[:_KEY_CHARACTERS])).casefold()

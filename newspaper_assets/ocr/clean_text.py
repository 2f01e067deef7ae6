"""Turns printed lines into running text: joins broken words, marks headings, and shortens leaders and stutters."""

import re
from itertools import groupby, pairwise

from typecase.text.hyphens import Usage, join_lines
from typecase.text.normalise import HYPHENS, soft

Paragraphs = list[list[str]]

_HEADING_MARK = re.compile(r"#{1,6} +")
_FRAKTUR_HYPHEN = re.compile(r"(?<=[^\W\d_]{2})[-⸗=—»]+$")
_DOUBLE_HYPHEN = re.compile(r"(?<=[^\W\d_])[⸗=]+(?=[^\W\d_])|⸗")
_BROKEN_WORD = re.compile(rf"[^\W\d_][{HYPHENS}]$")
_LONG_RUN = re.compile(r" ?([.\-_=*~#>|])(?: ?\1){29,} ?")
_STUTTER = re.compile(r"(?<!\S)(\S+)(?: \1(?!\S)){9,}")
_TABLE_RULE = re.compile(r"\|[-|: ]+\|")
_MARKUP_ROW = re.compile(r"\|.*\|$|</?t(able|head|body|[rdh])\b")
_LIST_ITEM = re.compile(r"([-*•]|\d{1,3}[.)]) ")
_ENTRY = re.compile(r"(\. ?){4}|[\d¼½¾⅛⅜⅝⅞]\W{0,2}$")
_MIN_LETTERS_IN_CAPITALS = 3
_MIN_ENTRY_SHARE_OF_LINES = 0.6


def printed_paragraphs(text: str, *, fraktur: bool = False) -> Paragraphs:
    """Return the non-blank lines of each paragraph."""
    paragraphs: Paragraphs = []
    for filled, group in groupby(soft(text).split("\n"), bool):
        if not filled:
            continue
        lines = list(group)
        # OCR takes uneven leading for a new paragraph, even in the middle of a word.
        if paragraphs and lines[0][0].islower() and _ends_broken(paragraphs[-1][-1], fraktur):
            paragraphs[-1] += lines
        else:
            paragraphs.append(lines)
    return [_plain_hyphens(lines) for lines in paragraphs] if fraktur else paragraphs


def clean(paragraphs: Paragraphs, usage: Usage, heading_lines: int = 0) -> str:
    """Return running text, with a line for each paragraph, row of a table or item of a list.

    A heading opens the text, after `# `.
    """
    heading, body = _split_heading(paragraphs, heading_lines)
    title = _shortened(join_lines(heading, usage))
    texts = [f"# {title}" if any(map(str.isalnum, title)) else title]
    texts += ["\n".join(filter(None, map(_shortened, _rows(lines, usage)))) for lines in body]
    return "\n\n".join(filter(None, texts))


def _ends_broken(line: str, fraktur: bool) -> bool:
    return bool((_FRAKTUR_HYPHEN if fraktur else _BROKEN_WORD).search(line))


def _plain_hyphens(lines: list[str]) -> list[str]:
    """Write `-` for Fraktur's slanting double hyphen, which is read as any of several marks."""
    ended = [
        _FRAKTUR_HYPHEN.sub("-", line) if following[0].islower() or line[-1] not in "—»" else line
        for line, following in pairwise([*lines, " "])
    ]
    return [_DOUBLE_HYPHEN.sub("-", line) for line in ended]


def _split_heading(paragraphs: Paragraphs, count: int) -> tuple[list[str], Paragraphs]:
    """Return the heading's lines and the remaining paragraphs. `count` is how many lines are laid out as one."""
    if not paragraphs or _MARKUP_ROW.match(paragraphs[0][0]):
        return [], paragraphs
    lines = [line for paragraph in paragraphs for line in paragraph]
    if mark := _HEADING_MARK.match(lines[0]):
        lines[0], count = lines[0][mark.end() :], max(count, 1)
    if not count and _in_capitals(lines[0]) and not _is_table(paragraphs[0]):
        count = next((i for i, line in enumerate(paragraphs[0]) if not _in_capitals(line)), len(paragraphs[0]))
    # Half a word ends no heading: this is a paragraph that opens in capitals.
    if 0 < count < len(lines) and _BROKEN_WORD.search(lines[count - 1]):
        count = 0
    body, left = [], count
    for paragraph in paragraphs:
        if paragraph[left:]:
            body.append(paragraph[left:])
        left = max(0, left - len(paragraph))
    return lines[:count], body


def _in_capitals(line: str) -> bool:
    return line.isupper() and sum(map(str.isalpha, line)) >= _MIN_LETTERS_IN_CAPITALS


def _is_table(lines: list[str]) -> bool:
    entries = sum(bool(_ENTRY.search(line) or _LIST_ITEM.match(line) or _MARKUP_ROW.match(line)) for line in lines)
    return entries >= max(2, _MIN_ENTRY_SHARE_OF_LINES * len(lines))


def _rows(lines: list[str], usage: Usage) -> list[str]:
    """Return a paragraph as one line, or a table or a list as one line for each entry."""
    if not _is_table(lines):
        return [join_lines(lines, usage)]
    rows = [[lines[0]]]
    for line, following in pairwise(lines):
        if _BROKEN_WORD.search(line) and following[0].isalpha():
            rows[-1].append(following)
        else:
            rows.append([following])
    return [join_lines(row, usage) for row in rows]


def _shortened(line: str) -> str:
    """Return a line without its long leaders, and with a word that is repeated many times kept once."""
    if _TABLE_RULE.fullmatch(line):
        return re.sub("-{4,}", "---", line)
    if _MARKUP_ROW.match(line):
        return line
    return _STUTTER.sub(r"\1", _LONG_RUN.sub(" ", line)).strip()

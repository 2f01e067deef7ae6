"""Sets a manuscript as OCR would read it back: short lines, broken words, running heads and page numbers.

A manuscript has one block a line. It opens with `# ` for a heading, `> ` for verse, `| ` for a table's row, and
`* ` or `† ` for a footnote.
"""

import re
from collections.abc import Iterator

_WIDTH, _NOTE_WIDTH, _DEPTH = 54, 66, 20
_SYLLABLE = re.compile(r"(?<=\w\w[aeiouäöü])(?=[bcdfglmnprstv][aeiou]\w\w)|(?<=\w[aeiou][lmnrs])(?=[bcdfgmpstv]\w{3})")


def typeset(manuscript: str, head: str, hyphen: str = "-") -> list[str]:
    """Return the text of each page, with `head` as the running head."""
    pages: list[list[str]] = [[]]
    notes = {line[0]: line for line in manuscript.splitlines() if line[0] in "*†"}
    for line in _lines(manuscript, hyphen):
        if len(pages[-1]) >= _DEPTH or (line.startswith("CHAPTER") and pages[-1]):
            pages.append([])
        if line or pages[-1]:
            pages[-1].append(line)
    return [_page(lines, number, head, notes, hyphen) for number, lines in enumerate(filter(None, pages), 1)]


def _page(lines: list[str], number: int, head: str, notes: dict[str, str], hyphen: str) -> str:
    text = "\n".join(lines).strip()
    parts = [text, *("\n".join(_wrap(note, _NOTE_WIDTH, hyphen)) for mark, note in notes.items() if mark in text)]
    if number == 1 or text.startswith("CHAPTER"):
        return "\n\n".join([*parts, str(number)])
    return "\n\n".join([f"{head} {number}" if number % 2 else f"{number} {head}", *parts])


def _lines(manuscript: str, hyphen: str) -> Iterator[str]:
    last = ""
    for block in manuscript.splitlines():
        sign = block[0] if block[1] == " " and block[0] in "#>|*†" else ""
        if sign in ("*", "†"):
            continue
        if sign != last or sign not in (">", "|"):
            yield ""
        yield from [block[2:]] if sign else _wrap(block, _WIDTH, hyphen)
        last = sign


def _wrap(text: str, width: int, hyphen: str) -> Iterator[str]:
    line = ""
    for word in text.split():
        room = width - len(line) - 1
        if len(word) > room:
            cuts = [found.start() for found in _SYLLABLE.finditer(word) if found.start() < room and "-" not in word]
            yield f"{line} {word[: cuts[-1]]}{hyphen}" if cuts else line
            line = word[cuts[-1] :] if cuts else word
        else:
            line = f"{line} {word}".lstrip()
    yield line

"""A page as regions, lines and words. ALTO, hOCR and PAGE-XML are read into these, for books and newspapers alike."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from rapidfuzz.distance import Levenshtein

from typecase.errors import BadInput
from typecase.formats.initials import JOINER, is_drop_capital
from typecase.formats.layout import Line, Mark, NewBlock, enclosing
from typecase.formats.records import UNITS, Box, Page
from typecase.formats.words import Word, in_reading_direction, line_text

Kind = Literal["text", "heading", "boxed", "picture"]
_NAMES = {
    "running_head": "header footer head runninghead runningtitle runningtitlezone pageheader pagefooter",
    "page_number": "pagenumber pagenum pageno folio",
    "signature": "signaturemark signature sig quiremarkszone",
    "catchword": "catchword catch",
    "footnote": "footnote footnotecontinued endnote",
    "marginal_note": "marginalia marginnote marginalnote sidenote margintextzone",
    "caption": "caption",
    "heading": "heading subheading sectionheading headline subheadline title subtitle sectiontitle",
    "table": "table tablezone",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}


@dataclass(frozen=True, slots=True)
class TextLine:
    words: tuple[Word, ...]
    """Its words, in reading order."""
    box: Box | None = None

    @property
    def text(self) -> str:
        return line_text(self.words)


Paragraph = tuple[TextLine, ...]


@dataclass(frozen=True, slots=True)
class Region:
    """A block of a page, such as a paragraph, a table or a picture."""

    box: Box | None
    paragraphs: tuple[Paragraph, ...] = ()
    kind: Kind | None = None
    """What the region is, or None where the file does not say. In that case `headed` says nothing either."""
    headed: bool = False
    """Whether it opens with a heading."""
    fraktur: bool = False
    role: str | None = None
    """What the file says that its lines are, as one of the roles of `book_lines`."""

    @property
    def lines(self) -> list[TextLine]:
        return [line for paragraph in self.paragraphs for line in paragraph]

    @property
    def text(self) -> str:
        return "\n\n".join("\n".join(line.text for line in paragraph) for paragraph in self.paragraphs)


@dataclass(frozen=True, slots=True)
class PageLayout:
    """One page as an OCR file lays it out."""

    format: str
    width: int | None
    height: int | None
    unit: str
    regions: list[Region]
    """Its regions, in the file's reading order."""
    rules: list[Box]
    """The boxes of its printed rules."""
    software: str | None = None
    label: str | None = None
    """The printed page number."""


def only_page(layouts: Iterable[PageLayout]) -> PageLayout:
    """Return the layout of a file that has to hold one page."""
    if len(pages := list(layouts)) != 1:
        raise BadInput(f"it holds {len(pages)} pages, where one is needed")
    return pages[0]


def text_line(words: Sequence[Word], box: Box | None) -> TextLine:
    """Make a line of words as a file lists them."""
    return TextLine(tuple(in_reading_direction(words)), box or enclosing(word.box for word in words))


def marks_of(layouts: Iterable[PageLayout]) -> Iterator[Mark]:
    """Yield the pages, blocks and lines of a book. A drop capital joins the line that it opens."""
    for layout in layouts:
        unit = layout.unit.lower() if layout.unit.lower() in UNITS else None
        yield Page("", width=layout.width, height=layout.height, label=layout.label, unit=unit)
        initial: TextLine | None = None
        blocks = [(own, region.role) for region in layout.regions for own in region.paragraphs]
        following = iter([line for own, _ in blocks for line in own][1:])
        for paragraph, role in blocks:
            if not initial:
                yield NewBlock()
            for line in paragraph:
                text, after = line.text, next(following, None)
                if initial:
                    yield Line(initial.text + JOINER + text, line.box, role, initial.words + line.words)
                    initial = None
                elif after and is_drop_capital(text, line.box, after.box):
                    initial = line
                else:
                    yield Line(text, line.box, role, line.words)


def confidence(stated: str | None) -> float | None:
    """Return a stated confidence as a share from 0 to 1, or None if it is none. Some engines write a percentage."""
    try:
        value = float(stated or "")
    except ValueError:
        return None
    return value if 0 <= value <= 1 else value / 100 if 1 < value <= 100 else None


def matched_words(text: str, known: Sequence[Word]) -> tuple[Word, ...]:
    """Return a line's words with the boxes of another reading of it. A word that was changed has no confidence."""
    tokens = text.split()
    words = [Word(token) for token in tokens]
    for edit in Levenshtein.opcodes(tokens, [word.text for word in known]):
        if edit.tag in ("equal", "replace"):
            for i, other in zip(range(edit.src_start, edit.src_end), known[edit.dest_start :], strict=False):
                words[i] = other if edit.tag == "equal" else words[i]._replace(box=other.box)
    return tuple(words)


def role_named(*labels: str | None) -> str | None:
    """Return the role that the first known label stands for, in whatever case and with whatever separators."""
    names = (re.sub(r"[\W_]", "", label.lower()) for label in labels if label)
    return next((_ROLES[name] for name in names if name in _ROLES), None)

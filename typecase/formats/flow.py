"""Builds pages from marked-up running text, such as TEI and EPUB, whose notes stand where they are called."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from typecase.formats.layout import Line, Mark, NewBlock, assemble
from typecase.formats.records import CONTINUED, EndmatterKind, Page
from typecase.formats.words import raised
from typecase.text.normalise import SOFT_HYPHEN

_WORD_GOES_ON = "\x01"  # No XML text holds this character.


@dataclass(slots=True)
class _Block:
    role: str | None
    pieces: list[str] = field(default_factory=list)
    notes: list["_Block"] = field(default_factory=list)
    resumes: bool = False


@dataclass(slots=True)
class _Stretch:
    """The text from one page mark, or one part of the book, to the next."""

    blocks: list[_Block]
    label: str | None = None
    endmatter: EndmatterKind | None = None
    opens_page: bool = False


class Flow:
    """Takes a book's text in the order of its markup, and gives it back as pages."""

    def __init__(self, role: str | None = None) -> None:
        self._stretches = [_Stretch([_Block(role)])]

    @property
    def role(self) -> str | None:
        return self._block.role

    @property
    def endmatter(self) -> EndmatterKind | None:
        return self._stretches[-1].endmatter

    @property
    def has_page_marks(self) -> bool:
        return any(stretch.opens_page for stretch in self._stretches)

    def write(self, text: str) -> None:
        self._block.pieces.append(text)

    def write_call(self, mark: str) -> None:
        """Add the mark that calls a note. Figures are raised and letters bracketed, so that they join no word."""
        self.write(f"[{mark}]" if mark[:1].isalpha() else raised(mark))

    def carry_word(self) -> None:
        """Note that the line or page break that comes next lies inside a word."""
        # A catchword or a signature may stand between.
        own = (block for block in reversed(self._stretches[-1].blocks) if block.role == self.role)
        next((block for block in own if "".join(block.pieces).strip()), self._block).pieces.append(_WORD_GOES_ON)

    def open_block(self, role: str | None, *, resumes: bool = False) -> None:
        """Begin a block, or one that `resumes` the last of its role."""
        self._stretches[-1].blocks.append(_Block(role, resumes=resumes))

    def open_page(self, label: str | None) -> None:
        self._stretches.append(_Stretch([_Block(self.role, resumes=True)], label, self.endmatter, opens_page=True))

    def open_part(self, endmatter: EndmatterKind | None) -> None:
        """Begin a part of the book, which is endmatter of the given kind or else body."""
        self._stretches.append(_Stretch([_Block(self.role)], None, endmatter))

    def add_note(self, note: "Flow") -> None:
        """Keep a note's text out of the sentence that calls it."""
        blocks = [block for stretch in note._stretches for block in stretch.blocks]
        text = "\n".join("".join(block.pieces).strip() for block in blocks)
        self._block.notes += [_Block(blocks[0].role, [text]), *(inner for block in blocks for inner in block.notes)]

    def pages(self, *, is_export: bool = False) -> list[Page]:
        """Return the marked pages, with their notes at the foot. Without marks, a note follows its paragraph.

        `is_export` says that Typecase wrote the file.
        """
        paged = self.has_page_marks
        groups: list[list[_Stretch]] = []
        for stretch in self._stretches:
            if groups and not stretch.opens_page and (paged or stretch.endmatter == groups[-1][-1].endmatter):
                groups[-1].append(stretch)
            elif stretch.opens_page or _has_text(stretch):
                groups.append([stretch])
        return assemble(mark for group in groups for mark in _marks(group, notes_at_foot=paged, is_export=is_export))

    @property
    def _block(self) -> _Block:
        return self._stretches[-1].blocks[-1]


def _has_text(stretch: _Stretch) -> bool:
    return any(block.notes or "".join(block.pieces).strip() for block in stretch.blocks)


def _marks(stretches: list[_Stretch], *, notes_at_foot: bool, is_export: bool) -> Iterator[Mark]:
    """Yield the marks of one page."""
    kinds = [stretch.endmatter for stretch in stretches if _has_text(stretch)]
    endmatter = kinds[0] if kinds and all(kinds) else None
    yield Page("", label=stretches[0].label, endmatter=endmatter, read_by="export" if is_export else "source")
    blocks = [block for stretch in stretches for block in stretch.blocks]
    if notes_at_foot:
        blocks += [note for block in blocks for note in block.notes]
    else:
        blocks = [each for block in blocks for each in (block, *block.notes)]
    for block in blocks:
        *halves, rest = "".join(block.pieces).split(_WORD_GOES_ON)
        broken = (half.rstrip() for half in halves)
        text = (
            "".join(half + SOFT_HYPHEN if half[-1:].isalpha() or (is_export and half) else half for half in broken)
            + rest
        )
        yield NewBlock()
        role = block.role and block.role + CONTINUED * (is_export and block.resumes)
        yield from (Line(line, role=role) for line in text.split("\n"))

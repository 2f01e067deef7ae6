"""What every reader returns."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from typecase.formats.fields import composed

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in the unit of the page's `width` and `height`."""
WordBoxes = tuple[int | None, ...]
"""The four edges of each word of a line's `text.split()`, or four Nones. It is empty where no word has a box."""
ReadBy = Literal["source", "text_layer", "ocr", "export"]
UNITS = ("mm10", "inch1200", "point")
CONTINUED = " continued"
"""On a page of Typecase's own export, this follows the role of lines that go on with an interrupted block."""
EndmatterKind = Literal["toc_index", "biblio", "otherendmatter"]


@dataclass(frozen=True, slots=True)
class Page:
    """One scanned page. An empty line in `text` stands where the source ends a paragraph or block."""

    text: str
    boxes: tuple[Box | None, ...] = ()
    """The box of each non-blank line of `text`. It is empty where the source has no boxes."""
    width: int | None = None
    height: int | None = None
    label: str | None = None
    """The printed page number, where the source states it."""
    roles: tuple[str | None, ...] = ()
    """The role of each non-blank line, such as `footnote`, where the source states any."""
    endmatter: EndmatterKind | None = None
    """What the page is, where the source says that it is no part of the work."""
    read_by: ReadBy = "source"
    turn: int = 0
    """Degrees clockwise by which the page was turned upright. Boxes lie on the turned page."""
    layer_doubt: str | None = None
    """Why a PDF's text layer may not be the page's text."""
    fault: str | None = None
    """Why the page gave no credible text."""
    word_boxes: tuple[WordBoxes, ...] = ()
    """The boxes of the words of each non-blank line. It is empty where the source has none."""
    unit: str | None = None
    """The unit of its size and boxes, one of `UNITS`, where that is not the pixel."""


@dataclass(frozen=True, slots=True)
class Metadata:
    """What is stated of a volume, in its own files or in a catalogue."""

    title: str | None = None
    author: str | None = None
    year: int | None = None
    language: str | None = None
    """The language as an ISO 639-3 code, in lower case."""
    rights: str | None = None
    identifiers: dict[str, str] = field(default_factory=dict)
    """Catalogue ids by scheme, such as `lccn` or `oclc`."""
    ocr_engine: str | None = None

    def __post_init__(self) -> None:
        for name in ("title", "author", "rights"):
            if value := getattr(self, name):
                object.__setattr__(self, name, composed(value))

    def over(self, other: "Metadata") -> "Metadata":
        """Return these values, with the gaps filled from `other`."""
        return Metadata(
            title=self.title or other.title,
            author=self.author or other.author,
            year=self.year or other.year,
            language=self.language or other.language,
            rights=self.rights or other.rights,
            identifiers=other.identifiers | self.identifiers,
            ocr_engine=self.ocr_engine or other.ocr_engine,
        )


@dataclass(frozen=True, slots=True)
class LibraryRecord:
    """What one of a library's records says, and the ids of the volumes that it may describe."""

    place: str
    """Where it stands in its file, such as "record 12"."""
    ids: tuple[str, ...]
    metadata: Metadata
    is_of_work: bool = False
    """Whether it describes all the volumes of a work, in which case a record of one volume overrides it."""


@dataclass(frozen=True, slots=True)
class Document:
    """What one file holds. Its text is as the file has it: neither repaired nor normalised."""

    format: str
    pages: list[Page]
    metadata: Metadata = field(default_factory=Metadata)
    warnings: list[str] = field(default_factory=list)
    has_page_marks: bool = True
    """Whether the file says where pages end. If not, each `Page` is a stretch of any length."""


class TextFormat(NamedTuple):
    """A format of books: its reader, and how its files are recognised."""

    reader: str
    """The `module:function` that makes a `Document` of a file's bytes. It is imported when it is first needed."""
    roots: tuple[str, ...] = ()
    """The names that its XML's root element may have, in lower case."""
    extensions: tuple[str, ...] = ()
    """The extensions that only this format has."""

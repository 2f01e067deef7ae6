"""What every reader returns."""

from dataclasses import dataclass, field

from typecase.formats.fields import composed

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in the unit of the page's `width` and `height`."""


@dataclass(frozen=True, slots=True)
class Page:
    """One scanned page. An empty line in `text` stands where the source ends a paragraph or block."""

    text: str
    boxes: tuple[Box | None, ...] = ()
    """One for each non-blank line of `text`, or none at all."""
    width: int | None = None
    height: int | None = None
    label: str | None = None
    """The printed page number, where the source states it."""


@dataclass(frozen=True, slots=True)
class Metadata:
    title: str | None = None
    author: str | None = None
    year: int | None = None
    language: str | None = None
    """ISO 639-3, in lower case."""
    rights: str | None = None
    identifiers: dict[str, str] = field(default_factory=dict)
    """Catalogue ids by scheme, such as `lccn` or `oclc`."""
    ocr_engine: str | None = None

    def __post_init__(self) -> None:
        for name in ("title", "author", "rights"):
            if value := getattr(self, name):
                object.__setattr__(self, name, composed(value))

    def over(self, other: "Metadata") -> "Metadata":
        """These values, with the gaps filled from `other`."""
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
class Document:
    """What one file holds. Its text is as the file has it: neither repaired nor normalised."""

    format: str
    pages: list[Page]
    metadata: Metadata = field(default_factory=Metadata)
    warnings: list[str] = field(default_factory=list)
    has_page_marks: bool = True
    """False when the file does not say where pages end, and all its text is in one `Page`."""

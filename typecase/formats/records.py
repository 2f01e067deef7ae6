"""What every reader returns."""

from dataclasses import dataclass, field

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

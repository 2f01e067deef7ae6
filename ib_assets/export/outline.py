"""A volume's chapters and sections, as far as an export keeps their headings."""

from dataclasses import dataclass, field

from ib_assets.export.printed_lines import kept_blocks
from ib_assets.export.volume import CleanVolume


@dataclass
class Section:
    """A chapter, or the text under a lesser heading."""

    is_chapter: bool
    title: str
    first_page: int
    last_page: int
    sections: list["Section"] = field(default_factory=list)


def outline(volume: CleanVolume) -> list[Section]:
    """Return the body's chapters, each with the sections in it. Sections before the first chapter stand beside them."""
    top: list[Section] = []
    unfinished: list[Section] = []
    follows_heading = False
    for block in kept_blocks(volume):
        if block.matter != "body" or block.role in ("footnote", "marginal_note", "caption"):
            continue
        title, page = volume.folded(block.text), block.lines[0].page
        if block.role == "heading" and follows_heading and not block.opens_chapter:
            unfinished[-1].title += f" {title}"
        elif block.role == "heading":
            chapters = [] if block.opens_chapter else [each for each in unfinished if each.is_chapter]
            unfinished = [*chapters, Section(block.opens_chapter, title, page, page)]
            (chapters[0].sections if chapters else top).append(unfinished[-1])
        follows_heading = block.role == "heading"
        for each in unfinished:
            each.last_page = max(each.last_page, block.lines[-1].page)
    return top

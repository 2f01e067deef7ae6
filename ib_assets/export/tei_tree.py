"""Builds TEI's `text` element from what a volume's pages hold, given in the order in which it is printed."""

from collections.abc import Callable, Mapping
from itertools import count, groupby

from ib_assets.export.printed_lines import KeptBlock
from ib_assets.export.tei_markup import XML_ID, add, new, write
from typecase.formats.markup import Element

_ELEMENTS = {"body": "p", "heading": "head", "verse": "lg", "table": "table"}
_END_DIVISIONS = {("front", "toc_index"): "contents", ("back", "toc_index"): "index"}
_END_DIVISIONS |= {(matter, "biblio"): "bibliography" for matter in ("front", "back")}


class Tree:
    """The text so far, with the divisions and the block that are open."""

    def __init__(self, pages: Mapping[int, tuple[str, str]]) -> None:
        """`pages` has the matter and the kind of each page."""
        self._pages = pages
        self._root = new("text")
        self._parts = {name: _add_on_new_line(self._root, name) for name in ("front", "body", "back")}
        # A correction may put a page of front matter anywhere, and TEI has a place for it only at the front.
        self._part_of = dict.fromkeys(pages, "body")
        for name, run in (("front", pages), ("back", reversed(list(pages)))):
            matter, outermost = next(groupby(run, lambda page: pages[page][0]), ("body", ()))
            self._part_of |= dict.fromkeys(outermost if matter == name else (), name)
        self._divisions: list[Element] = []
        self._place: tuple[str, str | None] | None = None
        self._page = next(iter(pages), 0)
        self._has_only_heads = False
        self._block: tuple[KeptBlock, Element] | None = None
        self._is_inside_word = False
        self._interrupted: dict[tuple[int, int], Element] = {}
        self._numbers = count()
        self._waiting: list[Element] = []
        """The page break and what follows it, which belong to the division that the page's text will be in."""

    def turn(self, page: int, printed: str | None) -> None:
        """Begin a page."""
        if self._waiting:
            self._enter_page()
            self._flush()
        self._page = page
        mark = new("pb", id=f"page{page}", n=printed, breaks="no" if self._is_inside_word else None)
        if self._block:
            self.put(mark)
        else:
            self._waiting.append(mark)

    def put(self, element: Element) -> None:
        """Add an element that may stand anywhere, even inside a word."""
        if self._waiting or not self._divisions:
            self._waiting.append(element)
            return
        parent = self._block[1] if self._block else self._divisions[-1]
        write(parent, "" if self._is_inside_word else "\n")
        parent.append(element)

    def write(self, block: KeptBlock, piece: Callable[[Element], None], *, is_inside_word: bool, is_last: bool) -> None:
        """Add one line or row of a block. A block that another has interrupted goes on in a linked element."""
        if self._block and self._block[0] is not block:
            self._interrupted[self._block[0].block, self._block[0].offset] = self._block[1]
            if self._is_inside_word and self._block[0].role in ("body", "heading"):
                add(self._block[1], "lb", breaks="no")
            self._block = None
        element = self._block[1] if self._block else self._open(block)
        piece(element)
        self._block, self._is_inside_word = None if is_last else (block, element), is_inside_word

    def finished(self) -> Element:
        """Return the `text` element."""
        if self._waiting:
            self._enter_page()
            self._flush()
        if not len(self._parts["body"]):
            add(self._parts["body"], "div")
        for part in self._parts.values():
            if not len(part):
                self._root.remove(part)
        for element in self._root.iter(*(f"{{*}}{name}" for name in ("text", *self._parts, "div"))):
            write(element, "\n")
        return self._root

    def _open(self, block: KeptBlock) -> Element:
        self._enter_page()
        if block.opens_chapter or (block.role == "heading" and not self._has_only_heads):
            self._open_division("chapter" if block.opens_chapter else "section")
        self._flush()
        self._has_only_heads = block.role == "heading"
        element = _add_on_new_line(self._divisions[-1], _ELEMENTS[block.role])
        if (earlier := self._interrupted.pop((block.block, block.offset), None)) is not None:
            for one, link, other in ((earlier, "next", element), (element, "prev", earlier)):
                other.set(XML_ID, other.get(XML_ID) or f"part{next(self._numbers)}")
                one.set(link, f"#{other.get(XML_ID)}")
        return element

    def _enter_page(self) -> None:
        """Open a new division if the page is in another part of the book, or is endmatter of another kind."""
        matter, kind = self._pages.get(self._page, ("body", "body"))
        part = self._part_of.get(self._page, "body")
        named = None if matter == "body" else _END_DIVISIONS.get((matter, kind), "endmatter")
        if self._place != (part, named) and not (kind == "blank" and self._place and self._place[0] == part):
            self._place, self._has_only_heads = (part, named), True
            self._divisions = [_add_on_new_line(self._parts[part], "div", type=named)]

    def _open_division(self, kind: str) -> None:
        """Open a chapter, or a section of the chapter or the endmatter that is open."""
        outer = self._divisions[0]
        if kind == "section" and outer.get("type") not in (None, "section"):
            self._divisions = [outer, _add_on_new_line(outer, "div", type=kind)]
        elif outer.get("type") is None and not len(outer):
            outer.set("type", kind)
        else:
            self._divisions = [_add_on_new_line(outer.getparent(), "div", type=kind)]

    def _flush(self) -> None:
        for element in self._waiting:
            write(self._divisions[-1], "\n")
            self._divisions[-1].append(element)
        self._waiting = []


def _add_on_new_line(parent: Element, name: str, **attributes: object) -> Element:
    write(parent, "\n")
    return add(parent, name, **attributes)

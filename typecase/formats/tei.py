"""Reads TEI, and any XML whose pages begin at `<pb>`."""

import re
from collections import Counter
from functools import cached_property

from typecase.formats.fields import year_of
from typecase.formats.flow import Flow
from typecase.formats.markup import Element, local_name, parse, text_of
from typecase.formats.records import Document, EndmatterKind, Metadata
from typecase.formats.regions import role_named
from typecase.text.language import stated_language

OF_OCR = "ocr"
"""The type of a `corr` that mends the OCR and not the printer, so that it is what the page has."""
GUESSED = "low"
"""The `cert` of a title, an author or a date that no catalogue gave."""

_LINES = frozenset(("lb", "br", "l", "item", "row", "addrLine"))
_BLOCKS = frozenset((
    "ab", "argument", "byline", "castItem", "closer", "dateline", "div", "docImprint", "epigraph", "figure",
    "floatingText", "fw", "head", "lg", "list", "listBibl", "note", "opener", "p", "postscript", "salute", "signed",
    "sp", "speaker", "table", "titlePart", "trailer",
))  # fmt: skip
_HOLD_BLOCKS = frozenset(("div", "figure", "floatingText", "lg", "list", "listBibl", "sp", "table"))
_HOLD_PHRASES = (_BLOCKS | _LINES | {"cell", "s"}) - _HOLD_BLOCKS
"""Elements whose children run on in the line, unless they are blocks themselves. TEI has hundreds of such children."""
_ROLES = {"p": "body", "head": "heading", "lg": "verse", "table": "table", "figure": "caption", "fw": "running_head"}
_KEPT_THROUGHOUT = ("footnote", "marginal_note", "caption", "table")
"""Roles that an element hands down to the paragraphs and headings inside it."""
_ENDMATTER: dict[str, EndmatterKind] = {
    **dict.fromkeys(("contents", "toc", "index"), "toc_index"),
    **dict.fromkeys(("bibliogr", "bibliography"), "biblio"),
    **dict.fromkeys(
        ("titlepage", "title_page", "advertisement", "advertisements", "colophon", "endmatter"), "otherendmatter"
    ),
}
_NOT_TEXT = frozenset(
    ("", "teiHeader", "facsimile", "standOff", "listWit", "listApp", "witDetail", "wit", "rt", "index")
)
_NOT_PRINTED = frozenset(("desc", "figDesc", "certainty", "precision", "interpGrp", "spanGrp", "binaryObject"))
_AS_PRINTED = frozenset(("sic", "orig", "abbr", "am"))
_NAMES = frozenset(("persName", "placeName", "orgName"))
_UNSPACED_SCRIPTS = re.compile("[\u0e00-\u109f\u1780-\u17ff\u2e80-\u9fff]")
_MARGINS = ("marg", "left", "right", "side", "inner", "outer")
_MAX_LABEL_CHARS = 20
_MAX_WORD_CHARS = 40


def read_tei(data: bytes) -> Document:
    root, warnings = parse(data)
    flow = Flow()
    _Reader(root).read(root, flow, in_phrase=False)
    is_export = root.find("{*}teiHeader//{*}application[@ident='Typecase']") is not None
    return Document("tei", flow.pages(is_export=is_export), _header(root), warnings, flow.has_page_marks)


class _Reader:
    """Writes the elements of one document to a `Flow`."""

    def __init__(self, root: Element) -> None:
        self._root = root
        # Where line beginnings are tagged, or each word is, a line end in the file is only spacing.
        self._keeps_line_ends = all(
            root.find(f".//{{*}}{name}") is None for name in ("lb", "s/{*}w", "p/{*}w/../{*}pc")
        )
        self._pages_outside_notes = {
            mark.get("n") for mark in root.iter("{*}pb") if next(mark.iterancestors("{*}note"), None) is None
        }

    def read(self, element: Element, flow: Flow, *, in_phrase: bool) -> None:
        """Write an element to `flow`. It is `in_phrase` if it stands in running text, and not between blocks."""
        name = local_name(element)
        if name in ("lb", "pb", "cb") and self._is_inside_word(element):
            flow.carry_word()
        if name in _NOT_TEXT or name in _NOT_PRINTED or (name == "pb" and self._page_mark(element, flow)):
            return
        if name == "note" and element.get("place") != "inline":
            self._note(element, flow, is_called=in_phrase)
        elif _is_raised(element):
            flow.write_call(element.text.strip())
        elif name in _LINES or name in ("cell", "cb"):
            edge = " " if name == "cell" else "\n"
            flow.write(edge)
            self._content(element, flow, in_phrase=True)
            flow.write(edge)
        elif (in_phrase and (name not in _BLOCKS or name == "note")) or name in ("milestone", "anchor"):
            self._content(element, flow, in_phrase=True)
        else:
            self._block(element, flow, _role(element, flow.role))

    def _is_inside_word(self, mark: Element) -> bool:
        """Tell whether a line, column or page break lies inside a word.

        Where the markup does not say, a break with no space is inside a word if the book has that word elsewhere.
        """
        if mark.get("break") or local_name(mark) == "lb":
            return bool(mark.get("break") == "no")
        before = mark.getparent().text if mark.getprevious() is None else mark.getprevious().tail
        first, second = (
            re.search(r"[^\W\d]+\Z", (before or "")[-_MAX_WORD_CHARS:]),
            re.match(r"[^\W\d]+", mark.tail or ""),
        )
        if not first or not second or not second[0].islower():
            return False
        one, other = first[0].lower(), second[0]
        return self._words[one + other] > 0 or self._words[one] == self._words[other] == 1

    @cached_property
    def _words(self) -> Counter[str]:
        return Counter(re.findall(r"[^\W\d]+", " ".join(self._root.itertext()).lower()))

    def _block(self, element: Element, flow: Flow, role: str | None) -> None:
        name, outer_role, outer_part = local_name(element), flow.role, flow.endmatter
        kind = _ENDMATTER.get(element.get("type", "").lower() if name.startswith("div") else name.lower())
        if kind:
            flow.open_part(kind)
        flow.open_block(role, resumes=bool(element.get("prev")))
        self._content(element, flow, in_phrase=name in _HOLD_PHRASES or _has_own_text(element))
        flow.open_block(outer_role, resumes=True)
        if kind:
            flow.open_part(outer_part)

    def _content(self, element: Element, flow: Flow, *, in_phrase: bool) -> None:
        if (reading := _one_reading(element)) is not None:
            for child in reading:
                self.read(child, flow, in_phrase=in_phrase)
            return
        if local_name(element) in _NAMES and len(element) > 1 and not _has_own_text(element):
            # The parts of a name are words, however the file is indented.
            for place, child in enumerate(element):
                flow.write(" " * bool(place))
                self.read(child, flow, in_phrase=True)
            flow.write(" " * (element.tail or "")[:1].isalnum())
            return
        flow.write(self._spaced(element.text))
        for child in element:
            self.read(child, flow, in_phrase=in_phrase)
            flow.write(self._spaced(_after(child)))

    def _page_mark(self, mark: Element, flow: Flow) -> bool:
        """Open a page. Return whether that was all, since a loose `<pb>` may hold the page's text."""
        label = (mark.get("n") or mark.text or "").strip()
        flow.open_page(label if 0 < len(label) <= _MAX_LABEL_CHARS else None)
        return len(label) <= _MAX_LABEL_CHARS and not len(mark)

    def _note(self, note: Element, flow: Flow, *, is_called: bool) -> None:
        """Write a note. One that `is_called` from inside a sentence leaves only its mark there."""
        role = "marginal_note" if note.get("place", "").startswith(_MARGINS) else "footnote"
        if not is_called:
            self._block(note, flow, role)
            return
        mark, own = note.get("n", ""), Flow(role)
        own.write(f"{mark} ")
        self._content(note, own, in_phrase=True)
        flow.write_call(mark)
        flow.add_note(own)
        # A note that runs over stays whole. Its page mark counts unless the text has the same one.
        for turn in note.iter("{*}pb"):
            if turn.get("n") not in self._pages_outside_notes and not turn.get("sameAs"):
                self._page_mark(turn, flow)

    def _spaced(self, text: str | None) -> str:
        return (text or "") if self._keeps_line_ends else (text or "").replace("\n", " ")


def _has_own_text(element: Element) -> bool:
    return any(text and text.strip() for text in (element.text, *(child.tail for child in element)))


def _is_raised(element: Element) -> bool:
    """Tell whether an element holds only figures that stand above the line."""
    if len(element) or not (element.text or "").strip().isdecimal():
        return False
    style = " ".join(element.get(name, "") for name in ("rend", "rendition", "style")).lower()
    return "sup" in style or (local_name(element) == "ref" and "note" in element.get("type", "").lower())


def _role(element: Element, outer: str | None) -> str | None:
    name = local_name(element)
    if name == "fw":
        return role_named(element.get("type")) or _ROLES[name]
    if (name, outer) == ("figure", "table"):
        return _ROLES[name]
    return outer if outer in _KEPT_THROUGHOUT else _ROLES.get(name, outer)


def _one_reading(element: Element) -> list[Element] | None:
    """Return the children to read of a set of alternatives, or None for any other element."""
    children: list[Element] = list(element)
    match local_name(element):
        case "choice":
            mended: list[Element] = element.findall(f"{{*}}corr[@type='{OF_OCR}']")
            return mended[:1] or sorted(children, key=lambda child: local_name(child) not in _AS_PRINTED)[:1]
        case "app":
            notes: list[Element] = element.findall("{*}note")
            readings = [*element.iterfind("{*}lem"), *element.iterfind("{*}rdgGrp/{*}lem")]
            return [*readings, *element.iterfind("{*}rdg"), *element.iterfind("{*}rdgGrp/{*}rdg")][:1] + notes
        case "subst":
            return [child for child in children if local_name(child) != "del"]
        case "del" if not (element.tail or "").strip() and element.getnext() is not None:
            return [] if local_name(element.getnext()) == "add" else None
        case "reg" | "corr" | "expan" if (
            element.get("type") != OF_OCR and (before := element.getprevious()) is not None
        ):
            return [] if local_name(before) in _AS_PRINTED and not (before.tail or "").strip() else None
    return None


def _after(element: Element) -> str | None:
    """Return the text that follows an element. Tagged words are spaced by their kind, however the file is indented."""
    following = element.getnext()
    tail: str | None = element.tail
    if following is None or (tail and tail.strip()):
        return tail
    if (local_name(element), local_name(following)) in (("term", "gloss"), ("s", "s")):
        return tail or " " * (not _UNSPACED_SCRIPTS.search(text_of(element) or ""))
    if local_name(element) not in ("w", "pc"):
        return tail
    is_closing = local_name(following) == "pc" and (following.text or " ")[0] in ",.;:!?)]”’" and "\n" in (tail or "")
    if is_closing or element.get("join") in ("right", "both") or following.get("join") in ("left", "both"):
        return ""
    both_words = local_name(element) == local_name(following) == "w" and local_name(element.getparent()) != "w"
    after_stop = local_name(following) == "w" and element.text in tuple(",.;:!?")
    return " " if tail or ((both_words or after_stop) and not _UNSPACED_SCRIPTS.search(following.text or "")) else ""


def _header(root: Element) -> Metadata:
    header = root.find(".//{*}teiHeader")
    if header is None:
        return Metadata()
    title, author, date, language = (
        next((each for each in header.iterfind(f".//{{*}}{path}") if each.get("cert") != GUESSED), None)
        for path in ("title", "author", "sourceDesc//{*}date", "language")
    )
    return Metadata(
        title=text_of(title),
        author=text_of(author),
        year=None if date is None else year_of(date.get("when") or text_of(date)),
        language=None if language is None else stated_language(language.get("ident")),
        rights=text_of(header.find(".//{*}availability")),
    )

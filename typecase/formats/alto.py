"""Reads ALTO 1 to 4, in any namespace or none."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, pairwise
from operator import itemgetter

from typecase.formats.layout import Mark, enclosing, number
from typecase.formats.markup import Element, local_name, parse_pages, text_of
from typecase.formats.records import Box, Document, Metadata, Page
from typecase.formats.regions import Kind, PageLayout, Region, TextLine, confidence, marks_of, role_named, text_line
from typecase.formats.table_rows import rows_across
from typecase.formats.words import Word
from typecase.text.normalise import HYPHENS, SOFT_HYPHEN

CROP_TYPES: dict[Kind, str] = {
    "text": "TextCrop",
    "heading": "HeadingCrop",
    "boxed": "BoxedCrop",
    "picture": "Illustration",
}
"""The TYPE of the ComposedBlock that Typecase writes for each kind of crop."""
SOFTWARE = "Typecase"
"""The name of the software in the files that Typecase writes."""
HEADED = "Headed"
"""The label of the tag on a crop that opens with a heading."""
LINE_ROLE = "book_lines.role"
"""The TYPE of a tag whose label is the role that Typecase gave to a block's lines."""

_READ_WHOLE: dict[str, Kind] = {
    **{name.lower(): kind for kind, name in CROP_TYPES.items()},
    "advertisement": "boxed",
    "table": "text",
    "image": "picture",
}
"""The kind of each TYPE of ComposedBlock that is read as one region."""
_BLOCKS = ("{*}ComposedBlock", "{*}TextBlock", "{*}Illustration")
# The schema lists all the margins before the print space. They are read above it, beside it and below it.
_MARGINS = {"TopMargin": -1, "LeftMargin": 1, "RightMargin": 1, "InnerMargin": 1, "OuterMargin": 1, "BottomMargin": 2}
_MAX_HEAD_CHARS = 80
_MIN_SPACE_IN_HEIGHTS = 0.1
"""Two strings that are closer than this share of a word's height are one word."""


@dataclass(frozen=True, slots=True)
class _Header:
    """What a file says before its pages."""

    labels: dict[str, str]
    roles: dict[str, str]
    fonts: dict[str, str]
    order: dict[str, int]
    unit: str
    software: str | None


def read_alto(data: bytes) -> Document:
    headers: dict[Element, _Header] = {}

    def marks(tree: Element) -> Iterator[Mark]:
        root = tree.getroottree().getroot()
        if root not in headers:
            headers[root] = _header(root)
        own = marks_of(_layouts(tree, headers[root]))
        is_export = bool(headers[root].roles)
        return (replace(mark, read_by="export") if is_export and isinstance(mark, Page) else mark for mark in own)

    pages, root, warnings = parse_pages(data, "Page", marks)
    return Document("alto", pages, Metadata(ocr_engine=_software(root)), warnings)


def alto_layouts(root: Element) -> Iterator[PageLayout]:
    """Yield the layout of each page of a whole file."""
    return _layouts(root, _header(root))


def _header(root: Element) -> _Header:
    names = (name for ref in root.iterfind("{*}ReadingOrder//{*}ElementRef") for name in ref.get("REF", "").split())
    return _Header(
        labels={tag.get("ID"): tag.get("LABEL", "").lower() for tag in root.iterfind("{*}Tags/{*}*")},
        roles={tag.get("ID"): tag.get("LABEL") for tag in root.iterfind(f"{{*}}Tags/{{*}}*[@TYPE='{LINE_ROLE}']")},
        fonts={style.get("ID"): style.get("FONTFAMILY", "").lower() for style in root.iter("{*}TextStyle")},
        order={name: place for place, name in enumerate(dict.fromkeys(names))},
        # Tenths of a millimetre were the default while the unit could be left out.
        unit=text_of(root.find(".//{*}MeasurementUnit")) or "mm10",
        software=_software(root),
    )


def _software(root: Element) -> str | None:
    return text_of(root.find(".//{*}ocrProcessingStep//{*}softwareName")) or text_of(root.find(".//{*}softwareName"))


def _layouts(tree: Element, header: _Header) -> Iterator[PageLayout]:
    """Yield the layout of each page in a tree.

    A line goes with the last page that began before it, since the elements of a damaged file nest wrongly.
    """
    _return_strayed_words(tree)
    pages: list[tuple[Element, dict[Element, list[Element]]]] = []
    for element in tree.iter("{*}Page", *_BLOCKS, "{*}TextLine"):
        name = local_name(element)
        if name == "Page" or not pages:
            pages.append((element if name == "Page" else tree, {}))
        if name == "TextLine":
            pages[-1][1].setdefault(_owner(element), []).append(element)
        elif name != "Page" and (name != "ComposedBlock" or _kind(element)):
            pages[-1][1].setdefault(_owner(element), [])
    for page, lines in pages:
        regions = [_region(block, lines[block], header) for block in _in_reading_order(list(lines), header.order)]
        rules = [box for rule in page.iter("{*}GraphicalElement") if (box := _box(rule))]
        width, height = number(page.get("WIDTH")), number(page.get("HEIGHT"))
        label = page.get("PRINTED_IMG_NR", "").strip() or None
        yield PageLayout("ALTO", width, height, header.unit, regions, rules, header.software, label)


def _kind(block: Element) -> Kind | None:
    return "picture" if local_name(block) == "Illustration" else _READ_WHOLE.get(block.get("TYPE", "").lower())


def _owner(element: Element) -> Element:
    """Return the advert, table or picture that holds an element, or else its own block.

    An article is not taken as a whole, since it may span many columns.
    """
    whole = [block for block in element.iterancestors("{*}ComposedBlock", "{*}Illustration") if _kind(block)]
    return whole[-1] if whole else element.getparent() if local_name(element) == "TextLine" else element


def _margin(block: Element) -> str | None:
    """Return the name of the margin that a block lies in, if any."""
    return next((name for name in map(local_name, (block, *block.iterancestors())) if name in _MARGINS), None)


def _in_reading_order(blocks: list[Element], order: dict[str, int]) -> list[Element]:
    """Sort blocks by ReadingOrder, or else by IDNEXT. One that they leave out comes first if it lies above the rest."""
    if not (places := _places_in(order, blocks)):
        places = _places_in(_chained(blocks), blocks)
        # A file in reading order may link only the blocks of a story that jumps to the next column.
        if 2 * len(places) <= len(blocks) and list(places.values()) == sorted(places.values()):
            places = {}
    top = min((box[1] for block in places if (box := _box(block))), default=0)
    last = max(places.values(), default=0) + 1

    def place(block: Element) -> tuple[int, int]:
        if block in places:
            return 0, places[block]
        is_above = places and (box := _box(block)) and box[1] + box[3] < 2 * top
        return _MARGINS.get(_margin(block) or "", -1 if is_above else 0), last

    # One that is left out, such as a picture or a heading, stays with the block that it follows on the page.
    for before, block in pairwise(blocks):
        if block not in places and before in places and _margin(block) is None and _lies_under(block, before):
            places[block] = places[before]
    return sorted(blocks, key=place)


def _lies_under(block: Element, other: Element) -> bool:
    """Tell whether a block follows another closely down the same column."""
    own, above = _box(block), _box(other)
    if not own or not above or own[0] >= above[2] or own[2] <= above[0]:
        return False
    return above[1] < own[1] < above[3] + own[3] - own[1]


def _places_in(order: dict[str, int], blocks: list[Element]) -> dict[Element, int]:
    """Return each block's place in an order, which may name the block, a line or word in it, or a block around it."""
    places = {}
    for block in blocks if order else ():
        for kin in (block.iter("{*}*"), block.iterancestors()):
            if named := [order[name] for element in kin if (name := element.get("ID")) in order]:
                places[block] = min(named)
                break
    return places


def _chained(blocks: list[Element]) -> dict[str, int]:
    """Return the place of each block in the chains that IDNEXT makes. A chain may lead on to another page."""
    every = (each for block in blocks for each in (*block.iterancestors(*_BLOCKS), *block.iter(*_BLOCKS)))
    following = {each.get("ID"): each.get("IDNEXT") for each in every if each.get("ID")}
    if not any(name in following for name in following.values()):
        return {}
    led_to, order = set(following.values()), dict[str, int]()
    starts = [name for name, after in following.items() if name not in led_to and after]
    for name in (*starts, *(name for name in following if name in led_to)):
        while name in following and name not in order:
            order[name], name = len(order), following[name]
    return order


def _region(block: Element, lines: list[Element], header: _Header) -> Region:
    tags = [header.labels.get(name, "") for name in block.get("TAGREFS", "").split()]
    read_line = partial(_line, is_export=bool(header.roles))
    grouped = groupby(lines, lambda line: line.getparent())
    paragraphs = tuple(filter(None, (tuple(line for line in map(read_line, own) if line.words) for _, own in grouped)))
    around = (each.get("TYPE") for each in (block, *block.iterancestors("{*}ComposedBlock")))
    role = role_named(*tags, *around) or _role_in_margin(_margin(block), [line for own in paragraphs for line in own])
    given = header.roles.get(block.get("TAGREFS"))
    return Region(
        _box(block) if local_name(block) in ("ComposedBlock", "TextBlock", "Illustration") else None,
        rows_across(paragraphs) if role == "table" and not given else paragraphs,
        _kind(block) or ("heading" if role_named(*tags) == "heading" else None),
        headed=HEADED.lower() in tags,
        fraktur=any("fraktur" in header.fonts.get(name, "") for name in block.get("STYLEREFS", "").split()),
        role=given or role,
    )


def _role_in_margin(margin: str | None, lines: list[TextLine]) -> str | None:
    """Return the role of a block that lies in a margin.

    Engines put the last lines of the text in the bottom margin too, so only the side margins are taken on trust.
    """
    if margin and _MARGINS[margin] == 1:
        return "marginal_note" if any(sum(map(str.isalpha, line.text)) > 2 for line in lines) else None
    is_label = len(lines) == 1 and len(text := lines[0].text) <= _MAX_HEAD_CHARS and text.isupper()
    return "running_head" if margin and is_label else None


def _line(line: Element, *, is_export: bool) -> TextLine:
    """Read a line from CONTENT, which is what was printed. SUBS_CONTENT repeats a broken word whole on both lines."""
    strings = list(line.iterchildren("{*}String"))
    has_spaces = 2 * len(line.findall("{*}SP")) >= len(strings) - 1 > 1
    words: list[Word] = []
    for place, string in enumerate(strings):
        own = [Word(token, _box(string), confidence(string.get("WC"))) for token in string.get("CONTENT", "").split()]
        # A change of style or a mark may have a string of its own, with no space before it.
        is_unspaced = has_spaces and place and string.getprevious() is strings[place - 1]
        if is_unspaced and words and own and _touch(words[-1].box, own[0].box):
            last, first = words.pop(), own.pop(0)
            words.append(Word(last.text + first.text, enclosing((last.box, first.box)), last.confidence))
        words += own
    read = TextLine(tuple(words), _box(line)) if is_export else text_line(words, _box(line))
    if not words:
        return read
    hyphen = _settled_hyphen(line, strings[-1]) if is_export else _hyphen(line, strings, read.words[-1].text)
    return TextLine((*read.words[:-1], read.words[-1]._replace(text=read.words[-1].text + hyphen)), read.box)


def _touch(one: Box | None, other: Box | None) -> bool:
    if not one or not other:
        return not one and not other
    return abs(other[0] - one[2]) < _MIN_SPACE_IN_HEIGHTS * (one[3] - one[1])


def _settled_hyphen(line: Element, last: Element) -> str:
    """Return a soft hyphen where Typecase's own export breaks a word, after the printed one if the word has that."""
    if (hyphen := line.find("{*}HYP")) is None:
        return ""
    printed: str = hyphen.get("CONTENT", "")
    is_kept = last.get("SUBS_CONTENT", "").startswith(last.get("CONTENT", "") + printed)
    return printed + SOFT_HYPHEN if is_kept else SOFT_HYPHEN


def _hyphen(line: Element, strings: list[Element], last_word: str) -> str:
    """Return the hyphen to add at a line's end, or nothing if no word is broken or the text has it already."""
    hyphen = line.find("{*}HYP")
    is_broken = hyphen is not None or "HypPart1" in (strings[0].get("SUBS_TYPE"), strings[-1].get("SUBS_TYPE"))
    if not is_broken or last_word.endswith(tuple(HYPHENS)):
        return ""
    # Some engines write a character's number, or nothing, for the hyphen.
    printed: str = "" if hyphen is None else hyphen.get("CONTENT", "")
    return printed if printed in tuple(HYPHENS) else "-"


def _return_strayed_words(tree: Element) -> None:
    """Move each word to the line that it lies on.

    Some converters leave lines empty, and pour their words into a later line, bottom first.
    """
    for block in tree.iter("{*}TextBlock"):
        if all(line.find("{*}String") is not None for line in block.iterchildren("{*}TextLine")):
            continue
        boxed = [(box[1] + box[3], box, line) for line in block.iterchildren("{*}TextLine") if (box := _box(line))]
        levels = sorted(boxed, key=itemgetter(0))
        for _, own, line in boxed:
            # Backwards, so that each line's words keep their order, whichever way its script runs.
            for string in reversed(line.findall("{*}String")):
                if (box := _box(string)) and not 2 * own[1] <= (level := box[1] + box[3]) <= 2 * own[3]:
                    after = bisect(levels, level, key=itemgetter(0))
                    nearest = min(levels[max(after - 1, 0) : after + 1], key=lambda each: abs(each[0] - level))
                    if nearest[2] is not line:
                        nearest[2].insert(0, string)


def _box(element: Element) -> Box | None:
    x, y, width, height = (number(element.get(name)) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
    if x is None or y is None or width is None or height is None or width < 0 or height < 0:
        return None
    return x, y, x + width, y + height

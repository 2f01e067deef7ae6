"""Writes ALTO 4.4: a ComposedBlock for each crop, a TextBlock for each paragraph, an OrderedGroup for each article."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, groupby, pairwise
from pathlib import PurePath

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from newspaper_assets.crops import tables
from newspaper_assets.export.shares import Share, shared_crops
from newspaper_assets.export.stored_scans import ReadPage, Row
from newspaper_assets.ocr.mending.edits import EditedText, edited_text
from newspaper_assets.ocr.readings import FirstWord, word_owners
from newspaper_assets.ocr.tables import BEST_TEXT, NEURAL_OCR, TESSERACT_OCR
from newspaper_assets.reading_order.tables import READING_ORDER
from newspaper_assets.review.tables import CORRECTED
from typecase.export.alto import add, add_line, mark_first_part, mark_second_part, new_alto, serialised
from typecase.formats.alto import CROP_TYPES, HEADED
from typecase.formats.layout import enclosing
from typecase.formats.markup import Element
from typecase.formats.records import Box
from typecase.formats.regions import TextLine, matched_words
from typecase.formats.words import Word
from typecase.images.straight import Frame
from typecase.text.hyphens import Usage, join_lines, learn_usage
from typecase.text.language import UNDETERMINED
from typecase.text.normalise import HYPHENS

_HEADED_ID, _FRAKTUR_ID = "headed", "fraktur"

_Paragraphs = list[list[tuple[int, TextLine]]]
"""Each line comes with the number of its printed line."""


def as_alto(page: ReadPage) -> bytes:
    record, articles = page.record, page.articles
    crops, first = map(page.by_crop, (tables.CROPS, TESSERACT_OCR))
    source, models = PurePath(record["image"] or record["source"]).name, {row["model"] for row in first.values()}
    root = new_alto(source, record["scan_id"], sorted(models))
    add(add(root, "Styles"), "TextStyle", ID=_FRAKTUR_ID, FONTFAMILY="Fraktur")
    tags = add(root, "Tags")
    add(tags, "LayoutTag", ID=_HEADED_ID, LABEL=HEADED)
    order = page.rows[READING_ORDER.name].sort("position")["crop"].to_list()
    readings = crop_readings(page)
    if articles:
        _add_articles(root, tags, articles, readings)

    language = next((row["language"] for row in first.values()), UNDETERMINED)
    size = {"WIDTH": record["width"], "HEIGHT": record["height"]}
    numbers = {"PHYSICAL_IMG_NR": record["page"] + 1, "PRINTED_IMG_NR": record["page_number"]}
    page_element = add(add(root, "Layout"), "Page", ID="page", **size, **numbers, LANG=language)
    space = add(page_element, "PrintSpace", (0, 0, record["width"], record["height"]))
    usage = learn_usage([line.text for own in readings.values() for lines in own for _, line in lines], language)
    rules: dict[Box, None] = {}
    for crop in map(crops.__getitem__, order):
        frame, number = Frame(record["width"], record["height"], crop["skew"]), crop["crop"]
        block = _add_crop(space, crop, frame, fraktur=number in first and first[number]["fraktur"])
        for i, lines in enumerate(readings.get(number, ())):
            _add_paragraph(block, f"crop{number}_{i}", [line for _, line in lines], usage)
        if crop["rule_above"]:
            rules[frame.to_original(crop["rule_above"])] = None
    for i, rule in enumerate(rules):
        add(space, "GraphicalElement", rule, ID=f"rule{i}")
    return serialised(root)


def _add_articles(root: Element, tags: Element, articles: Sequence[Row], readings: Mapping[int, _Paragraphs]) -> None:
    whole = add(add(root, "ReadingOrder"), "OrderedGroup", ID="order")
    shared = {crop: _line_ids(crop, own, readings.get(crop, [])) for crop, own in shared_crops(articles).items()}
    for article in articles:
        held = [
            target
            for crop in article["crops"]
            for target in (shared[crop][article["article"]] if crop in shared else [f"crop{crop}"])
        ]
        if not held:
            continue
        name = f"article{article['article']}"
        add(tags, "StructureTag", ID=f"{name}_tag", LABEL="Article", DESCRIPTION=article["headline"])
        group = add(whole, "OrderedGroup", ID=name, TAGREFS=f"{name}_tag")
        for target in held:
            add(group, "ElementRef", ID=f"{target}_ref", REF=target)


def _line_ids(crop: int, shares: Mapping[int, Share], paragraphs: _Paragraphs) -> defaultdict[int, list[str]]:
    """Return the ids of a shared crop's lines, by their article."""
    starts = sorted((part["first_line"], article) for article, share in shares.items() for part in share.parts)
    ids = defaultdict(list)
    for paragraph, lines in enumerate(paragraphs):
        for place, (printed, _) in enumerate(lines):
            _, article = max((start for start in starts if start[0] <= printed), default=starts[0])
            ids[article].append(f"crop{crop}_{paragraph}_{place}")
    return ids


def _add_crop(space: Element, crop: Row, frame: Frame, *, fraktur: bool) -> Element:
    box, name = (crop["x0"], crop["y0"], crop["x1"], crop["y1"]), f"crop{crop['crop']}"
    marks = {"TAGREFS": _HEADED_ID if crop["headed"] else None, "STYLEREFS": _FRAKTUR_ID if fraktur else None}
    block = add(space, "ComposedBlock", box, ID=name, TYPE=CROP_TYPES[crop["shape"]], **marks)
    if frame.skew:
        corners = frame.corners(crop["straight_box"]).clip(0, (frame.width, frame.height))
        add(add(block, "Shape"), "Polygon", POINTS=" ".join(f"{x:.0f},{y:.0f}" for x, y in corners))
    if crop["shape"] == "picture":
        add(block, "Illustration", box, ID=f"{name}_picture")
    return block


def crop_readings(page: ReadPage) -> dict[int, _Paragraphs]:
    """Return the paragraphs of each crop that was read, as the ALTO holds them."""
    first, second, texts = map(page.by_crop, (TESSERACT_OCR, NEURAL_OCR, BEST_TEXT))
    readings = {crop: _paragraphs(row, second.get(crop), edited_text(texts[crop])) for crop, row in first.items()}
    for number, best in texts.items():
        if best["engine"] == CORRECTED:
            readings[number] = _corrected_paragraphs(best["text"], first.get(number, {}).get("words", []))
    return readings


def _paragraphs(first: Row, second: Row | None, best: EditedText) -> _Paragraphs:
    """Return a crop's paragraphs as lines of words with boxes, mended as in its best text.

    The second reading is used where it keeps to the printed lines, since only the first has boxes.
    """
    text = first["text"]
    numbers: Iterator[int] = count()
    if second and second["status"] == "ok":
        before, after = _filled_lines(text), _filled_lines(second["text"])
        if len(after) == len(before) or (len(after) < len(before) and second["engine"] == "rapidocr"):
            text, numbers = second["text"], _surviving(before, after)
    known, runs = _by_line(first["words"]), groupby(map(str.strip, best.made_in(text).split("\n")), bool)
    return [[_placed(line, next(numbers), known) for line in lines] for filled, lines in runs if filled]


def _corrected_paragraphs(text: str, words: Sequence[Row]) -> _Paragraphs:
    """Return a corrected text as lines of words with boxes.

    A correction has no printed lines, so each of its words goes on the line of the one that it replaces.
    """
    paragraphs = [line.removeprefix("# ").split() for line in _filled_lines(text)]
    typed = [word for paragraph in paragraphs for word in paragraph]
    lines = [0] * len(typed)
    for run in Levenshtein.opcodes(typed, [word["text"] for word in words]) if words else ():
        for step in range(run.src_end - run.src_start):
            lines[run.src_start + step] = words[max(min(run.dest_start + step, run.dest_end - 1), 0)]["line"]
    known, numbers = _by_line(words), iter(lines)
    return [
        [_placed(" ".join(own), line, known) for line, own in groupby(paragraph, lambda _: next(numbers))]
        for paragraph in paragraphs
        if paragraph
    ]


def _by_line(words: Sequence[Row]) -> defaultdict[int, list[FirstWord]]:
    known = defaultdict(list)
    for word in words:
        known[word["line"]].append(FirstWord(**word))
    return known


def _placed(line: str, printed: int, known: Mapping[int, Sequence[FirstWord]]) -> tuple[int, TextLine]:
    read = [Word(word.text, (word.x0, word.y0, word.x1, word.y1), word.confidence) for word in known[printed]]
    words = list(matched_words(line, read))
    if any(word.confidence is None for word in words):
        # A word that was joined takes the boxes of both its halves, and each part of one that was split takes its box.
        owners = word_owners(line, known[printed])
        for i, token in enumerate(re.finditer(r"\S+", line)):
            own = [read[owner].box for owner in owners[token.start() : token.end()] if owner is not None]
            if words[i].confidence is None and 2 * len(own) > len(token[0]):
                words[i] = words[i]._replace(box=enclosing(own))
    return printed, TextLine(tuple(words), enclosing(word.box for word in read))


def _filled_lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip()]


def _surviving(before: Sequence[str], after: Sequence[str]) -> Iterator[int]:
    """Yield, for each line of the second reading, its number in the first. RapidOCR drops lines of only specks."""
    start = 0
    for index, line in enumerate(after):
        likeness = [fuzz.ratio(line, old) for old in before[start : len(before) - len(after) + index + 1]]
        start += likeness.index(max(likeness)) + 1
        yield start - 1


def _add_paragraph(block: Element, name: str, lines: Sequence[TextLine], usage: Usage) -> None:
    paragraph = add(block, "TextBlock", enclosing(line.box for line in lines), ID=name)
    written = [add_line(paragraph, f"{name}_{i}", line) for i, line in enumerate(lines)]
    for upper, lower in pairwise(written):
        first, second = upper[-1].get("CONTENT"), lower[0].get("CONTENT")
        if not (first.endswith(tuple(HYPHENS)) and first[-2:-1].isalpha() and second[0].islower()):
            continue
        if " " not in (whole := join_lines([first, second], usage)):
            mark_first_part(upper, whole, first[-1])
            mark_second_part(lower, whole)

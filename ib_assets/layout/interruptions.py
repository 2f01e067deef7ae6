"""Lifts out what stands in the middle of a sentence: plates, tables, captions and notes in the margin."""

from collections.abc import Sequence
from statistics import median

from ib_assets.layout.corrected import CORRECTED
from ib_assets.layout.cues import breaks_off, ends_in_hyphen, ends_sentence, letters_of, opens_upper
from ib_assets.layout.debris import is_formula
from ib_assets.layout.lines import REFLOWED, Line, Sheet, full_lines

_FLOW = ("body", "heading", "verse", "table")
_MOST_LINES, _MOST_PAGES = 150, 6


def mark_margins(sheet: Sheet) -> None:
    """Where the source has boxes, a narrow line beside the text is a marginal note."""
    first = next((line for line in sheet.lines if line.role == "body"), None)
    if not first or not first.box:
        return
    body = sheet.body()
    boxes = [line.box for line in full_lines(body) if line.box and line.fill > 0.8]
    if len(boxes) < 6:
        return
    left, right = min(box[0] for box in boxes), max(box[2] for box in boxes)
    slack = median(box[2] - box[0] for box in boxes) / 50
    outside = [line for line in body if line.box and (line.box[2] < left + slack or line.box[0] > right - slack)]
    if all(line.fill < 0.35 for line in outside):
        for line in outside:
            line.mark("marginal_note", "lies beside the text")


def bridge_interruptions(lines: Sequence[Line]) -> dict[Line, Line]:
    """For each line that takes up a sentence after an interruption, the line where that sentence broke off."""
    flow = [line for line in lines if line.role in _FLOW]
    resumed: dict[Line, Line] = {}
    place = 0
    while place < len(flow) - 2:
        line, following = flow[place], flow[place + 1]
        place += 1
        if not (following.gap or following.page != line.page or following.role != "body"):
            continue
        if line.role != "body" or line.fill < 0.8 or not breaks_off(line.text) or _takes_up(flow, place):
            continue
        end = _resumption(flow, place)
        if end and _lift(line, flow[place:end], flow[end]):
            resumed[flow[end]] = line
            place = end
    return resumed


def _takes_up(flow: Sequence[Line], place: int) -> bool:
    line = flow[place]
    if line.role != "body" or not line.text[0].islower():
        return False
    # Text set round a picture has short lines.
    narrow = [other for other in flow[place + 1 : place + 4] if other.role == "body" and not other.gap]
    beside_picture = len(narrow) == 3 and len(line.text) > 15 and sum(each.text[0].islower() for each in narrow) >= 2
    return line.fill > 0.7 or ends_sentence(line.text) or beside_picture


def _resumption(flow: Sequence[Line], start: int) -> int | None:
    """The first line that goes on with a sentence that does not come from the line above it."""
    prose = 0
    for place in range(start, min(len(flow), start + _MOST_LINES)):
        line, above = flow[place], flow[place - 1]
        if line.page > flow[start].page + _MOST_PAGES:
            return None
        if line.role != "body" or (
            line.fill < 0.8 and not (line.page != flow[start - 1].page and line.gap and _takes_up(flow, place))
        ):
            continue
        apart = line.gap or line.page != above.page or above.role != "body"
        # On a page with a picture, `fill` is against the narrow lines beside it.
        full = above.role == "body" and above.fill > 0.8 and len(above.text) > 0.6 * len(line.text)
        if place > start and apart and not (full and breaks_off(above.text)):
            if _takes_up(flow, place) or (place == start + 1 and _is_label_at_foot(flow[start - 1], above, line)):
                return place
            # After whole pages of plates, the sentence may as well go on with a name.
            if line.page > above.page > flow[start - 1].page and flow[start].page > flow[start - 1].page and not prose:
                return (
                    place
                    if place - start < 12
                    and not any(each.role == "heading" and each.page == line.page for each in flow[start:place])
                    else None
                )
        prose += 1
        if prose > 4:
            return None
    return None


def _is_label_at_foot(before: Line, line: Line, after: Line) -> bool:
    """A short line set apart under an unfinished sentence, which may go on with a name on the next page."""
    cut = before.text[-1].isalpha() and before.fill > 0.85 and before.page == line.page < after.page
    return cut and line.role == "body" and len(line.text) < 0.7 * len(before.text) and opens_upper(line.text)


def _is_label(line: Line) -> bool:
    return len(line.text) < 45 and opens_upper(line.text) and not line.text.endswith(".")


def _lift(before: Line, between: Sequence[Line], after: Line) -> bool:
    turned = after.page != before.page
    if any(line.reason == CORRECTED and line.role != "table" for line in between):
        return False
    if any(len(line.text) > REFLOWED or (line.role == "verse" and line.page == before.page) for line in between):
        return False
    if not turned and not ends_in_hyphen(before.text):
        # Within a page, a formula or a list is most likely part of the sentence.
        note = all(line.fill < 0.35 and line.role != "table" for line in between) and len(between) <= 8
        if not note or not opens_upper(between[0].text) or any(is_formula(line.text) for line in between):
            return False
    for line in between:
        if line.role == "table" or is_formula(line.text):
            continue
        if len(letters_of(line.text)) < 3 and len(between) <= 3:
            line.mark("debris", "a stray mark in the middle of a sentence")
        elif not turned and line.fill < 0.35:
            line.mark("marginal_note", "a short note in the middle of a sentence")
        elif turned and line.page == before.page and not (len(between) == 1 and _is_label(line)):
            line.mark("footnote", "under the text, in the middle of a sentence")
            line.opens_block = line is between[0] or bool(line.gap)
        else:
            line.mark("caption", "stands apart in the middle of a sentence")
    return all(line.role != "body" for line in between)

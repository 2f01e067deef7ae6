"""Measures the cues by which a piece is judged to carry on a story: type, rules, place and words.

Sizes and weights are relative to the page's body type, and the page's own habits are cues too, since one title's
headline looks like another's crosshead.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import log

import numpy as np

from newspaper_assets.crop_types.tables import ADVERT, CARTOON, CONTENT, EMPTY, MASTHEAD, PICTURE
from newspaper_assets.ocr.display_type import capitalised_share
from newspaper_assets.reading_order.continuation import ends_open, opens_midway
from newspaper_assets.stories.conventions import byline_of, dateline_of, jump_of
from newspaper_assets.stories.pieces import BodyType, Piece, upper_case_share
from typecase.text.compounds import zipf
from typecase.text.normalise import HYPHENS

Cues = dict[str, float]

_WORD = re.compile(r"[^\W\d_]{4,}")
_LAST_LETTERS = re.compile(rf"([^\W\d_]+)[{HYPHENS}]?\W{{0,2}}$")
_FIRST_LETTERS = re.compile(r"\W{0,2}([^\W\d_]+)")
_ADVERT_MARK = re.compile(r"\bAdv\w{0,10}\W*$")
_END_CHARACTERS = 40
_MIN_WORD_ZIPF, _COMMONEST_ZIPF = 2.3, 5.8
_MAX_CHANCE_WORD_LETTERS = 4
_OPENING_CHARACTERS = 600
_FAR_IN_SIZES = 40
_MAX_HEADINGS_IN_STACK = 10
_MAX_SIZE_RATIO_IN_STYLE = 1.18
_MAX_WEIGHT_RATIO_IN_STYLE = 1.3
_MIN_BODY_LINES = 3
_MAX_RUNNING_HEAD_DEPTH_IN_SIZES = 2.5
_MAX_RUNNING_HEAD_SIZE = 1.7
_OF_NEIGHBOUR = ("heading", "picture", "boxed", "advert", "masthead", "size", "rule", "width")
_OF_TAIL = (
    *("weight", "upper", "lines", "ends_open", "hyphen", "full_last_line", "advert_mark", "jump"),
    *("empty", "running_head", "y1", "below_none", "below_heading", "below_rule", "below_advert", "below_picture"),
    *_OF_NEIGHBOUR,
)


@dataclass(eq=False)
class Draft:
    """A story so far: the numbers of its pieces, and what would take a pass over them to find again."""

    pieces: list[int] = field(default_factory=list)
    words: set[str] = field(default_factory=set)
    head: int | None = None
    """Its most prominent opening heading."""
    body_lines: int = 0
    advert_lines: float = 0
    lines: int = 0
    last_body: int | None = None
    crossheads: list[int] = field(default_factory=list)


class Page:
    """A page's pieces in reading order, with each one's own cues."""

    def __init__(self, pieces: Sequence[Piece], body: BodyType, word_list: str | None) -> None:
        """`word_list` is the code of the language's word frequencies, if it has any."""
        self.positions = sorted(range(len(pieces)), key=lambda number: pieces[number].is_debris)
        """Each piece's place in the reading order. Debris is numbered last, and takes no part in grouping."""
        self.pieces, self.body, self._word_list = [pieces[each] for each in self.positions], body, word_list
        self.count = sum(not piece.is_debris for piece in pieces)
        pieces = self.pieces[: self.count]
        self.boxes = np.array([piece.box for piece in pieces], np.float64).reshape(-1, 4)
        self.words = [set(_WORD.findall(piece.text.lower())) for piece in pieces]
        counts = Counter(word for words in self.words for word in words)
        self._rarity = {word: log((len(pieces) + 1) / count) for word, count in counts.items()}
        self._repeated = {word for word, count in counts.items() if count > 1}
        self.above, self.below = ([self._neighbour(n, side) for n in range(len(pieces))] for side in (-1, 1))
        read = self.boxes[[bool(piece.lines) for piece in pieces]]
        self._top = read[:, 1].min() if len(read) else 0
        self._bottom = read[:, 3].max() if len(read) else 1
        self.cues = [self._own_cues(number) for number in range(len(pieces))]
        self._confirm_running_heads()
        for number, cues in enumerate(self.cues):
            cues |= self._surroundings(number) | self._stack(number)
        self._add_habits()
        lines = sum(cues["lines"] for cues in self.cues)
        self.advert_share = sum(cues["advert"] * cues["lines"] for cues in self.cues) / max(lines, 1)

    def extend(self, draft: Draft, number: int) -> None:
        """Add a piece to a story."""
        piece, cues = self.pieces[number], self.cues[number]
        draft.pieces.append(number)
        draft.words |= self.words[number]
        draft.lines += len(piece.lines)
        draft.advert_lines += cues["advert"] * len(piece.lines)
        if piece.is_heading and draft.body_lines >= _MIN_BODY_LINES:
            draft.crossheads.append(number)
        elif piece.is_heading and (draft.head is None or piece.size > self.pieces[draft.head].size):
            draft.head = number
        elif not piece.is_heading and piece.lines and piece.crop.shape != "picture":
            draft.body_lines += len(piece.lines)
            draft.last_body = number

    def link_cues(self, number: int, drafts: Sequence[Draft]) -> list[Cues]:
        """Return, for each story, the cues to whether this piece carries it on."""
        opening = self._opening_words(number)
        total = sum(self._rarity[word] for word in opening) + 1
        shared = [sum(self._rarity[word] for word in opening & draft.words) / total for draft in drafts]
        rows = []
        for draft, own in zip(drafts, shared, strict=True):
            tail = self.cues[draft.pieces[-1]]
            rows.append(
                self.cues[number]
                | {f"tail_{name}": tail[name] for name in _OF_TAIL}
                | self._placing(number, draft)
                | self._wording(number, draft)
                | self._hierarchy(number, draft)
                | {"shared_words": own, "shared_words_lead": own - max(shared)}
            )
        return rows

    def completes_word(self, before: str, after: str) -> bool:
        """Tell whether one text's last letters and another's first make a word, of this page or of its language."""
        end, start = _LAST_LETTERS.search(before[-_END_CHARACTERS:]), _FIRST_LETTERS.match(after)
        if not (end and start and start[1].islower()):
            return False
        word = (end[1] + start[1]).lower()
        return word in self._rarity or bool(
            self._word_list and len(word) > _MAX_CHANCE_WORD_LETTERS and zipf(word, self._word_list) >= _MIN_WORD_ZIPF
        )

    def unusualness(self, word: str) -> float:
        """Return how much it says that two texts share a word: nothing for the commonest, and most for a name."""
        frequency = zipf(word, self._word_list) if self._word_list else 0
        return max(0, _COMMONEST_ZIPF - max(frequency, _MIN_WORD_ZIPF))

    def _neighbour(self, number: int, side: int) -> int | None:
        """Return the nearest piece over (-1) or under (1) this one."""
        boxes, own = self.boxes, self.boxes[number]
        overlap = np.minimum(boxes[:, 2], own[2]) - np.maximum(boxes[:, 0], own[0])
        beyond = side * (boxes[:, 1] + boxes[:, 3] - own[1] - own[3]) > 0
        gaps = boxes[:, 1] - own[3] if side > 0 else own[1] - boxes[:, 3]
        near = (
            beyond
            & (gaps > -2 * self.body.size)
            & (3 * overlap > np.minimum(boxes[:, 2] - boxes[:, 0], own[2] - own[0]))
        )
        return int(np.flatnonzero(near)[gaps[near].argmin()]) if near.any() else None

    def _own_cues(self, number: int) -> Cues:
        piece, body = self.pieces[number], self.body
        crop, text, lines = piece.crop, piece.text, piece.lines
        sure, height = crop.type_confidence or 0, max(self._bottom - self._top, 1)
        jump = jump_of(text)
        is_at_top = piece.box[1] - self._top < _MAX_RUNNING_HEAD_DEPTH_IN_SIZES * body.size
        return {
            "heading": piece.is_heading,
            "size": piece.size,
            "weight": piece.weight,
            "centred": piece.is_centred,
            "upper": upper_case_share(text[:_END_CHARACTERS]),
            "capitalised": capitalised_share(text[:_END_CHARACTERS]),
            "lines": len(lines),
            "letters": min(sum(line.letters for line in lines), _OPENING_CHARACTERS),
            "digits": sum(map(str.isdigit, text)) / max(len(text), 1),
            "confidence": sum(line.confidence for line in lines) / max(len(lines), 1),
            "known": self._known_share(piece),
            "rule": piece.rule_width / body.column,
            "rules": piece.rules,
            "opens_crop": not number or self.pieces[number - 1].crop is not crop,
            "width": piece.width / body.column,
            "crop_width": (crop.box[2] - crop.box[0]) / body.column,
            "y0": (piece.box[1] - self._top) / height,
            "y1": (piece.box[3] - self._top) / height,
            "picture": crop.shape == "picture" or crop.type in (PICTURE, CARTOON),
            "boxed": crop.shape == "boxed",
            "advert": sure * (crop.type == ADVERT),
            "content": sure * (crop.type == CONTENT),
            "masthead": sure * (crop.type == MASTHEAD),
            "empty": not text or crop.type == EMPTY,
            "running_head": is_at_top
            and len(lines) == 1
            and piece.size < _MAX_RUNNING_HEAD_SIZE
            and (piece.is_heading or text.isdigit()),
            "opens_midway": opens_midway(text),
            "indent": (lines[0].box[0] - min(line.box[0] for line in lines[:4])) / body.size if lines else 0,
            "dateline": bool(dateline_of(text)),
            "byline": bool(byline_of(text)),
            "jump": 0 if not jump else 1 if jump.direction == "to" else -1,
            "ends_open": ends_open(text),
            "hyphen": text.endswith(tuple(HYPHENS)),
            "full_last_line": (piece.box[2] - lines[-1].box[2]) / body.size if lines else 0,
            "advert_mark": bool(_ADVERT_MARK.search(text[-_END_CHARACTERS:])),
        }

    def _confirm_running_heads(self) -> None:
        """A small heading at the very top may be a story's, unless a date or a number shares its line."""
        top = [number for number, cues in enumerate(self.cues) if cues["running_head"]]
        if not any(self.cues[number]["digits"] or self.cues[number]["masthead"] for number in top):
            for number in top:
                self.cues[number]["running_head"] = number + 1 < self.count and self.cues[number + 1]["opens_midway"]

    def _known_share(self, piece: Piece) -> float:
        """Return the share of a piece's opening letters that are in words of its language, by its better reading."""
        if not self._word_list:
            return piece.lines[0].confidence if piece.lines else 1
        readings = piece.text[: _END_CHARACTERS * 2], " ".join(line.second_reading or "" for line in piece.lines[:2])
        return max(
            sum(len(word) for word in _WORD.findall(text.lower()) if zipf(word, self._word_list) >= _MIN_WORD_ZIPF)
            / max(1, sum(map(str.isalpha, text)))
            for text in readings
        )

    def _surroundings(self, number: int) -> Cues:
        found: Cues = {}
        for side, other in (("above", self.above[number]), ("below", self.below[number])):
            found |= {f"{side}_{name}": -1 if other is None else self.cues[other][name] for name in _OF_NEIGHBOUR}
            found[f"{side}_none"] = other is None
        above, below, size = self.above[number], self.below[number], self.body.size
        found["gap_above"] = _FAR_IN_SIZES if above is None else (self.boxes[number, 1] - self.boxes[above, 3]) / size
        found["gap_below"] = _FAR_IN_SIZES if below is None else (self.boxes[below, 1] - self.boxes[number, 3]) / size
        return found

    def _stack(self, number: int) -> Cues:
        """Describe the headings that begin here, and the text that they lead to."""
        after, last = number, min(self.count - 1, number + _MAX_HEADINGS_IN_STACK)
        while after < last and self.pieces[after].is_heading:
            after += 1
        text = self.cues[after]
        return {
            "stack": after - number,
            "stack_size": max(piece.size for piece in self.pieces[number : max(after, number + 1)]),
            "leads_to_dateline": text["dateline"],
            "leads_to_byline": any(each["byline"] for each in self.cues[number + 1 : after + 1]),
            "leads_to_midway": text["opens_midway"],
            "leads_to_lines": text["lines"],
            "leads_to_size": text["size"],
            "leads_to_advert": text["advert"],
            "leads_to_rule": text["rule"] if after > number else -1,
            "leads_down": after > number and self.above[number + 1] == number,
        }

    def _add_habits(self) -> None:
        """Say of each heading how this page uses its style: whether it is ruled off, and leads to a dateline."""
        breaks = [
            number
            for number, piece in enumerate(self.pieces[: self.count])
            if number
            and piece.is_heading
            and not self.pieces[number - 1].is_heading
            and not self.cues[number]["advert"]
        ]
        names = ("size", "weight", "upper", "rule", "leads_to_dateline")
        table = np.array([[self.cues[number][name] for name in names] for number in breaks]).reshape(-1, len(names))
        size, weight, upper, rule, dated = table.T
        page = {
            "page_has_image": any(line.weight for piece in self.pieces for line in piece.lines[:1]),
            "page_ruled": _mean(rule > 0),
            "page_dated": _mean(dated),
            "page_heading_size": _mean(size),
        }
        for piece, cues in zip(self.pieces[: self.count], self.cues, strict=True):
            alike = piece.is_heading & (abs(upper - cues["upper"]) < 1 / 2)
            alike &= abs(np.log(size.clip(0.1) / max(piece.size, 0.1))) < log(_MAX_SIZE_RATIO_IN_STYLE)
            alike &= abs(np.log(weight.clip(0.1) / max(piece.weight, 0.1))) < log(_MAX_WEIGHT_RATIO_IN_STYLE)
            cues |= page | {
                "style_share": _mean(alike),
                "style_ruled": _mean(rule[alike] > 0),
                "style_dated": _mean(dated[alike]),
                "size_rank": _mean(size < piece.size),
                "weight_rank": _mean(weight < piece.weight),
            }

    def _opening_words(self, number: int) -> set[str]:
        """Return the words of the text from here on that the page has in some other piece too."""
        text = " ".join(
            piece.text[:_OPENING_CHARACTERS]
            for piece in self.pieces[number : number + 1 + int(self.cues[number]["stack"])]
        )
        return self._repeated.intersection(_WORD.findall(text.lower()))

    def _placing(self, number: int, draft: Draft) -> Cues:
        tail, above, column = draft.pieces[-1], self.above[number], self.body.column
        own, other = self.boxes[number], self.boxes[tail]
        head = own if draft.head is None else self.boxes[draft.head]
        return {
            "order_gap": number - tail,
            "same_crop": self.pieces[number].crop is self.pieces[tail].crop,
            "under_tail": above == tail,
            "under_story": above is not None and above in draft.pieces[-_MAX_HEADINGS_IN_STACK * 4 :],
            "tail_is_over_later": (below := self.below[tail]) is not None and below > number,
            "across": (own[0] + own[2] - other[0] - other[2]) / 2 / column,
            "down": (own[1] - other[3]) / self.body.size,
            "width_change": (own[2] - own[0] - other[2] + other[0]) / column,
            "under_headline": -1
            if draft.head is None
            else (min(own[2], head[2]) - max(own[0], head[0])) / max(own[2] - own[0], 1),
            "below_story_top": (own[1] - self.boxes[draft.pieces[0], 1]) / self.body.size,
        }

    def _wording(self, number: int, draft: Draft) -> Cues:
        # A picture or a caption may have come since the story's text broke off.
        last = draft.pieces[-1] if draft.last_body is None else draft.last_body
        cues, end = self.cues[number], self.cues[last]
        return {
            "body_ends_open": end["ends_open"],
            "body_last_line": end["full_last_line"],
            "finishes_sentence": end["ends_open"] and cues["opens_midway"],
            "finishes_word": self.completes_word(self.pieces[last].text, self.pieces[number].text),
            "body_across": (self.boxes[number, 0] - self.boxes[last, 0]) / self.body.column,
            "body_size_change": cues["leads_to_size"] / max(end["size"], 0.1),
        }

    def _hierarchy(self, number: int, draft: Draft) -> Cues:
        cues = self.cues[number]
        head = None if draft.head is None else self.cues[draft.head]
        crosshead = self.cues[draft.crossheads[-1]] if draft.crossheads else None
        return {
            "story_running_head": self.cues[draft.pieces[0]]["running_head"],
            "story_body_lines": draft.body_lines,
            "story_pieces": len(draft.pieces),
            "story_advert": draft.advert_lines / max(draft.lines, 1),
            "story_picture": self.cues[draft.pieces[0]]["picture"],
            "story_masthead": self.cues[draft.pieces[0]]["masthead"],
            "story_crossheads": len(draft.crossheads),
            "headline_size": head["size"] if head else -1,
            "headline_width": head["width"] if head else -1,
            "size_to_headline": cues["stack_size"] / max(head["size"], 0.1) if head else -1,
            "weight_to_headline": cues["weight"] / max(head["weight"], 0.1) if head else -1,
            "case_to_headline": cues["upper"] - head["upper"] if head else 0,
            "size_to_crosshead": cues["size"] / max(crosshead["size"], 0.1) if crosshead else -1,
        }


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else -1

"""Says what each piece of a story is, such as its headline or a crosshead, and chooses the reading of headings."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, takewhile

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from newspaper_assets.stories.conventions import byline_of, jump_of
from newspaper_assets.stories.pages import Placed, Story
from newspaper_assets.stories.pieces import Piece, upper_case_share
from typecase.text.hyphens import Usage, join_lines

_MIN_SHARE_OF_LARGEST_SIZE = 0.62
_MIN_KNOWN_SHARE, _MIN_SURE_CONFIDENCE = 0.25, 0.8
_MIN_SIZE_RATIO_IN_HEADLINE = 0.5
_MAX_CASE_DIFFERENCE = 0.4
_MIN_HEADLINE_LETTERS = 3
_MIN_COMMON_ZIPF = 2.5
_SCORE_OF_COMMON_WORD = 0.9
_SCORE_OF_UNKNOWN_WORD = -0.5
_MIN_LETTERS_TO_MEND = 5
_LETTERS_FOR_EACH_EDIT = 4
_WORD = re.compile(r"[^\W\d_]+")
_DEBRIS = r"[|_\\~^=*•■>°;:,.—–-]"
_DEBRIS_AT_ENDS = re.compile(rf"^(?:{_DEBRIS}++\s*+|[\"“‘']\s++)++|(?:\s++(?:{_DEBRIS}|[\"“‘'])++|[_|\\]++)++$")


def roles_of(story: Story) -> list[str]:
    """Return the role of each of a story's pieces. Each page's share of it may have a headline."""
    return [role for _, own in groupby(story.pieces, lambda each: each.scan) for role in _roles(list(own), story)]


def _roles(pieces: Sequence[Placed], story: Story) -> list[str]:
    roles = [_plain_role(each) for each in pieces]
    is_body = [
        role == "text" and len(each.piece.lines) != 1 and each.piece.crop.shape != "picture" and bool(each.piece.text)
        for each, role in zip(pieces, roles, strict=True)
    ]
    opening = range(is_body.index(True) if any(is_body) else len(pieces))
    marked = [n for n, each in enumerate(pieces) if each in story.marked_headline]
    headline = marked or _headline([n for n in opening if roles[n] == "crosshead"], pieces)
    for n in (*opening, *headline):
        roles[n] = "headline" if n in headline else "deck" if roles[n] == "crosshead" else roles[n]
    for n, each in enumerate(pieces):
        # A line that a person marks as the headline takes that role from the one that the delivery names.
        if (said := story.stated.get(each.extent)) and said.role and n not in marked:
            roles[n] = "deck" if said.role == "headline" and marked else said.role
    return roles


def _plain_role(placed: Placed) -> str:
    if (piece := placed.piece).is_debris:
        return "ornament"
    if jump_of(piece.text):
        return "jump"
    if byline_of(piece.text):
        return "byline"
    return "crosshead" if piece.is_heading and piece.text else "text"


def _headline(headings: Sequence[int], pieces: Sequence[Placed]) -> list[int]:
    """Return the first of the largest headings, with those that go on from it in the same kind of type."""
    cues = {n: pieces[n].page.cues[pieces[n].number] for n in headings}
    legible = [n for n in headings if sum(map(str.isalpha, pieces[n].piece.text)) >= _MIN_HEADLINE_LETTERS]
    if not (legible := [n for n in legible if not cues[n]["running_head"]] or legible):
        return []
    # An ornament or a picture's hatching may be read as large letters, but seldom as words.
    credible = [
        n for n in legible if cues[n]["known"] >= _MIN_KNOWN_SHARE or cues[n]["confidence"] >= _MIN_SURE_CONFIDENCE
    ] or legible
    largest = max(pieces[n].piece.size for n in credible)
    found = [next(n for n in credible if pieces[n].piece.size >= _MIN_SHARE_OF_LARGEST_SIZE * largest)]
    following = (n for n in legible if n > found[0])
    return found + list(takewhile(lambda n: _goes_on(pieces[found[0]].piece, pieces[n].piece), following))


def _goes_on(first: Piece, piece: Piece) -> bool:
    is_same_case = abs(upper_case_share(first.text) - upper_case_share(piece.text)) < _MAX_CASE_DIFFERENCE
    is_as_large = piece.size > _MIN_SIZE_RATIO_IN_HEADLINE * first.size and not first.text.endswith(tuple(".,!?"))
    return is_same_case and is_as_large and (not piece.rule_width or piece.box[1] < first.box[3])


class HeadingReader:
    """Chooses between the readings of a story's headings, by the story's own words and those of its language."""

    def __init__(self, body: str, usage: Usage) -> None:
        self._own = Counter(_WORD.findall(body.lower()))
        self._usage = usage

    def text_of(self, piece: Piece) -> str:
        """Return a heading on one line. What a person or a vision model wrote stands as it is."""
        text = " ".join(piece.text.split())
        if piece.crop.engine not in ("tesseract", "rapidocr") or not any(line.second_reading for line in piece.lines):
            return _DEBRIS_AT_ENDS.sub("", text) or text if piece.crop.engine != "correction" else text
        lines = [max(filter(None, (line.second_reading, line.text)), key=self._score) for line in piece.lines]
        joined = join_lines([line for line in (_DEBRIS_AT_ENDS.sub("", line) for line in lines) if line], self._usage)
        return (
            _WORD.sub(lambda word: self._mended(word[0]), max(joined, _DEBRIS_AT_ENDS.sub("", text), key=self._score))
            or text
        )

    def _score(self, text: str) -> float:
        def credit(word: str) -> float:
            return (
                1 if word in self._own else _SCORE_OF_COMMON_WORD if self._is_common(word) else _SCORE_OF_UNKNOWN_WORD
            )

        # Any two letters are some word.
        return sum(credit(word) * (len(word) - 1) for word in _WORD.findall(text.lower()))

    def _is_common(self, word: str) -> bool:
        return self._usage.zipf(word) >= _MIN_COMMON_ZIPF

    def _mended(self, word: str) -> str:
        """Return the one word of the story that an unknown word is a misreading of, or else the word itself."""
        lower = word.lower()
        if (
            len(word) < _MIN_LETTERS_TO_MEND
            or not self._usage.spelling.word_list
            or lower in self._own
            or self._usage.zipf(lower)
        ):
            return word
        near = process.extract(
            lower, list(self._own), scorer=Levenshtein.distance, score_cutoff=len(word) // _LETTERS_FOR_EACH_EDIT
        )
        sound = [str(each) for each, _, _ in near if self._own[each] > 1 or self._is_common(each)]
        if len(sound) != 1:
            return word
        return sound[0].upper() if word.isupper() else sound[0].capitalize() if word[0].isupper() else sound[0]

"""The record of a crop's mended words: how it is kept, undone, and carried over to other forms of the text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rapidfuzz.distance import Levenshtein

_USUAL_DIFFERENCES = 32
"""The hint with which two long texts that differ little are aligned in nearly linear time."""


class Change(NamedTuple):
    """A stretch of a text, what was printed there, and the chance that this is so."""

    start: int
    stop: int
    printed: str
    confidence: float


class Edit(NamedTuple):
    """An entry of `newspaper_text.edits`. `start` is its place in the mended text."""

    start: int
    kind: str
    removed: str
    added: str
    confidence: float

    @property
    def stop(self) -> int:
        return self.start + len(self.added)


@dataclass(frozen=True)
class EditedText:
    """A text, and the edits that made it from what the OCR had."""

    text: str
    edits: Sequence[Edit] = ()

    @property
    def as_read(self) -> str:
        return _replaced(self.text, self._undoing)

    @property
    def _undoing(self) -> list[Change]:
        return [Change(each.start, each.stop, each.removed, each.confidence) for each in self.edits]

    def part(self, start: int, stop: int) -> "EditedText":
        """Return a stretch of the text, with the edits that lie in it."""
        own = [each for each in self.edits if start <= each.start and each.stop <= stop]
        return EditedText(self.text[start:stop], [each._replace(start=each.start - start) for each in own])

    def changed(self, changes: Sequence[Change]) -> "EditedText":
        """Return the text with further changes, which come in order. One that meets an earlier edit merges with it."""
        edits, shift = [], 0
        for start, stop, undone, made in _overlapping(self._undoing, changes):
            removed, added = (_replaced(self.text, own, start, stop) for own in (undone, made))
            if removed != added:
                # A later change has judged the earlier one's outcome.
                confidence = min(each.confidence for each in made or undone)
                edits.append(Edit(start + shift, "misreading", removed, added, confidence))
            shift += len(added) - (stop - start)
        return EditedText(_replaced(self.text, changes), edits)

    def made_in(self, printed: str) -> str:
        """Return a reading that keeps its printed lines with the same edits made, in each half of a broken word too."""
        if not self.edits:
            return printed
        places = _places_in(printed.replace("\n", " "), self.as_read)
        letters, shift = list(printed), 0
        for edit in self.edits:
            own = [places.get(edit.start - shift + step, -1) for step in range(len(edit.removed))]
            shift += len(edit.added) - len(edit.removed)
            if min(own) < 0:
                continue
            for place, new in zip(own, _shared_out(edit), strict=True):
                # A word that lost its hyphen at a line's end gets it back, since the line must still end there.
                new = new.replace("\n", " ")
                letters[place] = new if printed[place] != "\n" else f"{new.strip()}{'-' * (' ' not in new)}\n"
        # Lines are known by their numbers, so one that an edit would empty stays as it was.
        lines = zip("".join(letters).split("\n"), printed.split("\n"), strict=True)
        return "\n".join(new if new.strip() else old for new, old in lines)


def edited_text(row: Mapping[str, Any]) -> EditedText:
    """Return a row of `newspaper_text` as a text with its edits."""
    return EditedText(row["text"], [Edit(**each) for each in row["edits"] or ()])


def edits_in(text: str, sources: Sequence[EditedText]) -> list[Edit]:
    """Return the edits that show in a text which was put together from these, such as a story, at their new places."""
    if not any(source.edits for source in sources):
        return []
    places, found, offset = _places_in(text, " ".join(source.text for source in sources)), [], 0
    for source in sources:
        moved = (each._replace(start=places.get(offset + each.start, -1)) for each in source.edits)
        found += [each for each in moved if each.start >= 0 and text.startswith(each.added, each.start)]
        offset += len(source.text) + 1
    return found


def _places_in(other: str, text: str) -> dict[int, int]:
    """Return where each character of a text stands in another form of it, for those that the two share."""
    runs = Levenshtein.opcodes(text, other, score_hint=_USUAL_DIFFERENCES).as_matching_blocks()
    return {run.a + step: run.b + step for run in runs for step in range(run.size)}


def _shared_out(edit: Edit) -> list[str]:
    """Return what an edit puts for each character that it removes."""
    shares = [""] * len(edit.removed)
    for run in Levenshtein.opcodes(edit.removed, edit.added):
        for step, letter in enumerate(edit.added[run.dest_start : run.dest_end]):
            shares[max(run.src_start - 1, 0) if run.tag == "insert" else run.src_start + step] += letter
    return shares


def _replaced(text: str, changes: Sequence[Change], start: int = 0, stop: int | None = None) -> str:
    """Return a stretch of the text, with the changes in it made."""
    pieces = []
    for change in changes:
        pieces += [text[start : change.start], change.printed]
        start = change.stop
    return "".join([*pieces, text[start:stop]])


def _overlapping(
    earlier: Sequence[Change], later: Sequence[Change]
) -> Iterator[tuple[int, int, list[Change], list[Change]]]:
    """Yield the start and stop of each run of changes that overlap, with its changes from either list."""
    waiting = sorted([(each, 0) for each in earlier] + [(each, 1) for each in later], reverse=True)
    while waiting:
        start, stop = waiting[-1][0][:2]
        run: tuple[list[Change], list[Change]] = [], []
        while waiting and waiting[-1][0].start < stop:
            change, side = waiting.pop()
            run[side].append(change)
            stop = max(stop, change.stop)
        yield start, stop, *run

"""Settles what becomes of the lines that cleaning set aside, so that neither text is blamed for a convention.

Page furniture is taken out of the transcription as well as the source. Any other line that the transcription has
was text, so it stays in the source and counts against the clean text, which lost it.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from rapidfuzz import fuzz

from typecase.evaluation.passages import Alignment
from typecase.evaluation.readings import Line, Page, kept
from typecase.evaluation.tokens import BREAK, Token, line_tokens

FURNITURE = frozenset({"running_head", "page_number", "signature", "catchword", "watermark", "line_number"})
# Even a transcription that has the running heads may well lack these.
_OPTIONAL = frozenset({"watermark", "line_number"})

# A transcription with fewer of its pages' furniture lines omits furniture, and those that it has are really text.
_MIN_SHARE_TRANSCRIBED = 0.25
_MIN_FURNITURE_LIKENESS, _MIN_TEXT_LIKENESS = 65, 80
# A page number or a signature is so short that a misreading leaves nothing of it.
_MAX_MARK_LETTERS = 4
_MAX_HEAD_LENGTH_ERROR = 0.3
_MIN_TEXT_LETTERS = 6
_MAX_GAP_WORDS = 2000


@dataclass(frozen=True)
class Settled:
    """A transcription and a reading that agree on what is text."""

    truth: list[Sequence[Token]]
    lines: list[Line]
    furniture: list[str]
    """The lines that were taken out of the transcription."""
    untranscribed: list[Line]
    """The lines that cleaning set aside on the transcribed pages, if the transcription has no furniture."""
    lost: list[Line]
    """The lines that cleaning set aside although they are text."""


def settle(truth: Sequence[Sequence[Token]], lines: Sequence[Line]) -> Settled:
    """Return the transcription without its furniture, and the reading's lines that are to be compared with it."""
    if not any(line.set_aside_as for line in lines):
        return Settled(list(truth), list(lines), [], [], [])
    alignment = Alignment(truth, kept(lines))
    pages = {alignment.pages[place] for match in alignment.matches for place in (match.start, match.stop - 1)}
    aside = [n for n, line in enumerate(lines) if line.set_aside_as and line.page in pages]
    furniture = dict(_transcribed_furniture(alignment, [lines[n] for n in aside]))
    printed = sum(lines[n].set_aside_as in FURNITURE - _OPTIONAL for n in aside)
    if len(furniture) < _MIN_SHARE_TRANSCRIBED * printed or not printed:
        furniture = {}
    for start, stop in (alignment.truth_lines[number] for number in furniture):
        alignment.truth_keys[start:stop] = [""] * (stop - start)
    unnumbered = dict(_without_line_numbers(alignment, [lines[n] for n in aside]))
    lost = set(_transcribed_text(alignment, lines))
    return Settled(
        [unnumbered.get(number, line) for number, line in enumerate(truth) if number not in furniture],
        kept(line.restored() if n in lost else line for n, line in enumerate(lines)),
        list(furniture.values()),
        [] if furniture or unnumbered else [lines[n] for n in aside if n not in lost],
        [lines[n] for n in sorted(lost)],
    )


def _transcribed_furniture(alignment: Alignment, aside: Sequence[Line]) -> Iterator[tuple[int, str]]:
    """Yield the number and text of each unmatched line of the transcription that is like its page's furniture."""
    letters: dict[Page, str] = defaultdict(str)
    marks: dict[Page, int] = defaultdict(int)
    heads: dict[Page, int] = {}
    for line in aside:
        if line.set_aside_as == "running_head":
            heads[line.page] = heads.get(line.page, 0) + len(_letters(line))
        is_mark = len(_letters(line)) <= _MAX_MARK_LETTERS
        if line.set_aside_as in FURNITURE or is_mark:
            letters[line.page] += _letters(line)
            marks[line.page] += is_mark or line.set_aside_as == "running_head"
    for number, (start, stop) in enumerate(alignment.truth_lines):
        if 2 * sum(alignment.in_truth[start:stop]) > stop - start:
            continue
        own, near = "".join(alignment.truth_keys[start:stop]), alignment.pages_near(start)
        is_at_page_turn = len(near) > 1 or len(alignment.neighbours(start)) == 1
        for page in near:
            if len(own) <= _MAX_MARK_LETTERS and marks[page] and (own in letters[page] or _has_figure(own)):
                marks[page] -= 1
            elif len(own) <= _MAX_MARK_LETTERS:
                continue
            elif _holds(letters[page], own, _MIN_FURNITURE_LIKENESS):
                heads.pop(page, None)
            elif is_at_page_turn and abs(len(own) - heads.get(page, 0)) <= _MAX_HEAD_LENGTH_ERROR * len(own):
                del heads[page]  # A running head in small capitals is often read as nothing like itself.
            else:
                continue
            yield number, "".join(token.text for token in alignment.tokens[start:stop]).strip()
            break


def _without_line_numbers(alignment: Alignment, aside: Sequence[Line]) -> Iterator[tuple[int, list[Token]]]:
    """Yield each line of the transcription that opens or ends with a line number that cleaning took off, without it."""
    numbers = {(line.page, _letters(line)) for line in aside if line.set_aside_as == "line_number"}
    for number, (start, stop) in enumerate(alignment.truth_lines if numbers else ()):
        for edge, rest in ((start, slice(start + 1, stop)), (stop - 1, slice(start, stop - 1))):
            # A match of equal lengths has this figure in the kept text as well.
            is_anchored = any(
                each.truth_start <= edge < each.truth_stop and each.length == each.stop - each.start
                for each in alignment.neighbours(edge + 1)
            )
            if not is_anchored and any(
                (page, alignment.truth_keys[edge]) in numbers for page in alignment.pages_near(edge)
            ):
                yield number, line_tokens("".join(token.text for token in alignment.tokens[rest]).replace(BREAK, "-"))
                break


def _transcribed_text(alignment: Alignment, lines: Sequence[Line]) -> Iterator[int]:
    """Yield the number of each line that was set aside, but which the transcription has in the same place."""
    places = accumulate((0 if line.set_aside_as else len(line.words) for line in lines), initial=0)
    aside = [(place, n) for n, (place, line) in enumerate(zip(places, lines, strict=False)) if line.set_aside_as]
    edges = [None, *alignment.matches, None]
    for last, match in pairwise(edges):
        start, stop = last.truth_stop if last else 0, match.truth_start if match else len(alignment.tokens)
        if not 0 < stop - start <= _MAX_GAP_WORDS:
            continue
        # The line may stand after the last match or before the next, as far off as the gap is long.
        reaches = [(last.stop, last.stop + stop - start)] if last else []
        reaches += [(match.start - (stop - start), match.start)] if match else []
        gap = "".join(alignment.truth_keys[start:stop])
        for first, final in reaches:
            for _, n in aside[bisect_left(aside, (first, 0)) : bisect_right(aside, (final, len(lines)))]:
                own = _letters(lines[n])
                if len(own) >= _MIN_TEXT_LETTERS and _holds(gap, own, _MIN_TEXT_LIKENESS):
                    yield n


def _holds(whole: str, part: str, least_likeness: int) -> bool:
    """Tell whether something like `part` is in `whole`."""
    return (fuzz.ratio if len(part) > len(whole) else fuzz.partial_ratio)(part, whole) >= least_likeness


def _letters(line: Line) -> str:
    return "".join(word.key for word in line.words)


def _has_figure(text: str) -> bool:
    return any(map(str.isdigit, text))

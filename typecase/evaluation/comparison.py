"""Compares a transcription with the source and the clean text of the stretch that it covers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from typecase.evaluation.anchors import Match
from typecase.evaluation.furniture import settle
from typecase.evaluation.passages import LONG_WORDS, Alignment
from typecase.evaluation.rates import Count, errors_in, size_of
from typecase.evaluation.readings import Line, Page, Word
from typecase.evaluation.tokens import BREAK, Token

# A transcription is of one page if this share of its matched words lie there, and most of it is matched.
_MIN_SHARE_ON_ONE_PAGE = 0.95
_MAX_STRAYED_WORDS = 3


@dataclass(frozen=True, slots=True)
class Section:
    """About a page of the transcription, or one passage of it, with the two texts that it is compared with."""

    page: Page
    truth: str
    source: str
    clean: str
    size: Count
    source_errors: Count
    clean_errors: Count


@dataclass(frozen=True)
class Comparison:
    """What was compared, and what was not."""

    sections: list[Section]
    words_compared: dict[Page, set[int]]
    """The places of the source's words on each page, which tell when two transcriptions cover the same text."""
    unread: list[str]
    """The transcription's long passages that the source lacks and that count as errors. They are in `sections`."""
    absent: list[str]
    """The transcription's long passages that the source lacks and that do not count."""
    untranscribed_words: int
    """The number of words on the same pages that lie in long passages which the transcription lacks."""
    reorderings: int
    """The number of places at which the transcription goes on with another passage than the source does."""
    furniture: list[str]
    excused: Count
    """The errors that the source is spared, for line-end hyphens and set-aside lines that the transcription omits."""
    lost: list[Line]


def compare(truth: Sequence[Sequence[Token]], lines: Sequence[Line]) -> Comparison | None:
    """Return the comparison of a transcription's lines with a reading's, or None if they share no passage."""
    settled = settle(truth, lines)
    alignment = Alignment(settled.truth, settled.lines)
    if not (passages := alignment.passages()):
        return None
    counts = Counter(page for each in passages for page in alignment.pages[each.start : each.stop])
    is_one_page = max(counts.values()) >= _MIN_SHARE_ON_ONE_PAGE * counts.total()
    is_one_page &= 2 * sum(alignment.in_truth) > len(alignment.tokens)
    stops = [0, *(each.truth_stop for each in passages)]
    starts = [*(each.truth_start for each in passages), len(alignment.tokens)]
    gaps = [(start, stop) for start, stop in zip(stops, starts, strict=True) if stop - start >= LONG_WORDS]
    lacking = {start: _truth_text(alignment.tokens[start:stop]) for start, stop in gaps}
    placed = [
        (part.truth_start, _section(alignment.pages[part.start], _truth_of(alignment, part), _read_of(alignment, part)))
        for passage in _with_slips(alignment, passages)
        for part in _by_page(alignment, passage)
    ]
    if is_one_page:
        placed += [(start, _section(counts.most_common(1)[0][0], text, [])) for start, text in lacking.items()]
    sections = [section for _, section in sorted(placed, key=lambda pair: pair[0])]
    compared = _words_compared(alignment)
    by_source = sorted(passages, key=lambda passage: passage.start)
    return Comparison(
        sections=sections,
        words_compared=compared,
        unread=list(lacking.values()) if is_one_page else [],
        absent=[] if is_one_page else list(lacking.values()),
        untranscribed_words=sum(page in compared for page in alignment.pages) - sum(map(len, compared.values())),
        reorderings=len(set(pairwise(passages)) - set(pairwise(by_source))),
        furniture=settled.furniture,
        excused=sum((size_of(line.text) for line in settled.untranscribed), _cost_of_broken_words(sections)),
        lost=settled.lost,
    )


def _cost_of_broken_words(sections: Sequence[Section]) -> Count:
    """Return the errors that the source's broken words would add, left as they came, if the transcription has none."""
    if 2 * sum(each.truth.count(BREAK) for each in sections) >= sum(each.source.count(BREAK) for each in sections):
        return Count()
    added = (errors_in(each.source.replace(BREAK, "- "), each.truth) - each.source_errors for each in sections)
    return sum(added, Count())


def _with_slips(alignment: Alignment, passages: Sequence[Match]) -> Iterator[Match]:
    """Yield the passages with the short unmatched runs beside them, which are errors like any other."""
    for passage in passages:
        truth_start, truth_stop, start, stop = passage
        truth_start -= (before := _short_run(alignment.in_truth, truth_start - 1, -1)[0])
        truth_stop += (after := _short_run(alignment.in_truth, truth_stop, 1)[0])
        start -= _slips(alignment, start, -1, before)
        stop += _slips(alignment, stop - 1, 1, after)
        alignment.take(grown := Match(truth_start, truth_stop, start, stop))
        yield grown


def _slips(alignment: Alignment, edge: int, step: int, tokens: int) -> int:
    """Return how many words beyond a passage's edge are compared, where the transcription has `tokens` more."""
    length, is_closed = _short_run(alignment.in_reading, edge + step, step)
    if length and is_closed:
        return length
    # Here the transcription ends or skips, so only as many words are taken as it still has.
    count = 0
    while count < tokens and 0 <= (place := edge + step * (count + 1)) < len(alignment.words):
        if alignment.in_reading[place] or alignment.pages[place] != alignment.pages[edge]:
            break
        count += 1
    return count


def _short_run(taken: bytearray, start: int, step: int) -> tuple[int, bool]:
    """Return the length of the unmatched run from `start`, or 0 if it is long, and whether a match ends it."""
    for length in range(LONG_WORDS):
        if not 0 <= (place := start + step * length) < len(taken):
            return length, False
        if taken[place]:
            return length, True
    return 0, False


def _by_page(alignment: Alignment, passage: Match) -> Iterator[Match]:
    """Cut a passage soon after each page turn, at a plain word that all three texts have."""
    rest = passage
    for match in alignment.matches_within(passage):
        if match.length != match.stop - match.start:
            continue
        for token, word in zip(range(match.truth_start + 1, match.truth_stop), range(match.start + 1, match.stop)):  # noqa: B905
            if alignment.pages[word] != alignment.pages[rest.start] and _is_plain_break(alignment, token, word):
                yield rest._replace(truth_stop=token, stop=word)
                rest = rest._replace(truth_start=token, start=word)
    yield rest


def _is_plain_break(alignment: Alignment, token: int, word: int) -> bool:
    pairs = zip(alignment.tokens[token - 1 : token + 1], alignment.words[word - 1 : word + 1], strict=True)
    return all(own.text == read.source == read.clean and own.text.endswith(" ") for own, read in pairs)


def _words_compared(alignment: Alignment) -> dict[Page, set[int]]:
    compared: dict[Page, set[int]] = {}
    first: dict[Page, int] = {}
    for place, page in enumerate(alignment.pages):
        first.setdefault(page, place)
        if alignment.in_reading[place]:
            compared.setdefault(page, set()).add(place - first[page])
    # A catchword, or half a broken word, does not make the next page part of the transcription.
    return {page: words for page, words in compared.items() if len(words) > _MAX_STRAYED_WORDS} or compared


def _truth_text(tokens: Sequence[Token]) -> str:
    return "".join(token.text for token in tokens)


def _truth_of(alignment: Alignment, part: Match) -> str:
    return _truth_text(alignment.tokens[part.truth_start : part.truth_stop])


def _read_of(alignment: Alignment, part: Match) -> Sequence[Word]:
    return alignment.words[part.start : part.stop]


def _section(page: Page, truth: str, words: Sequence[Word]) -> Section:
    source, clean = "".join(word.source for word in words), "".join(word.clean for word in words)
    return Section(page, truth, source, clean, size_of(truth), errors_in(source, truth), errors_in(clean, truth))

"""Pairs the passages of a transcription with those of a reading, whatever their order."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from typecase.evaluation.anchors import Index, Match
from typecase.evaluation.readings import Line, Page
from typecase.evaluation.tokens import Token

LONG_WORDS = 25
"""From this many words on, what only one text has is a passage that the other lacks, and no slip."""

# Likenesses are out of 100. Unrelated passages in one language reach about 45.
_MIN_LINE_LIKENESS, _MIN_GAP_LIKENESS = 75, 55
_MIN_LINE_LETTERS = 4
_MAX_GAP_WORDS = 2000
_WORDS_GROWN_AT_ONCE = 40
# A passage grows for as long as its equal letters outweigh its edits, at this weight each.
_EDIT_WEIGHT = 0.8


class Alignment:
    """A transcription and the kept lines of a reading, with the words and lines that they plainly share."""

    def __init__(self, truth: Sequence[Sequence[Token]], lines: Sequence[Line]) -> None:
        self.tokens = [token for line in truth for token in line]
        self.words = [word for line in lines for word in line.words]
        self.pages = [line.page for line in lines for _ in line.words]
        self.truth_lines = list(pairwise(accumulate(map(len, truth), initial=0)))
        """The range of each line's tokens."""
        self.truth_keys, self.keys = [token.key for token in self.tokens], [word.key for word in self.words]
        self.in_truth, self.in_reading = bytearray(len(self.tokens)), bytearray(len(self.words))
        """These say whether each token and each word has been matched."""
        self.matches = Index(self.keys).anchors(self.truth_keys)
        for match in self.matches:
            self.take(match)
        ranges = pairwise(accumulate((len(line.words) for line in lines), initial=0))
        self.matches = sorted([*self.matches, *self._like_lines(list(ranges))])

    def neighbours(self, token: int) -> list[Match]:
        """Return the match before a token of the transcription and the one after it, where there are any."""
        after = bisect_left(self.matches, (token,))
        return self.matches[max(after - 1, 0) : after + 1]

    def matches_within(self, passage: Match) -> list[Match]:
        first, last = (bisect_left(self.matches, (token,)) for token in (passage.truth_start, passage.truth_stop))
        return self.matches[first:last]

    def pages_near(self, token: int) -> list[Page]:
        """Return the pages of the matches beside a token of the transcription."""
        places = (each.stop - 1 if each.truth_start < token else each.start for each in self.neighbours(token))
        return list(dict.fromkeys(self.pages[place] for place in places))

    def passages(self) -> list[Match]:
        """Return the stretches that run alike in both texts, in the transcription's order."""
        rank = {match: place for place, match in enumerate(sorted(self.matches, key=lambda match: match.start))}
        passages = self.matches[:1]
        for last, match in pairwise(self.matches):
            if rank[match] == rank[last] + 1 and self._are_bridged(last, match):
                passages[-1] = passages[-1]._replace(truth_stop=match.truth_stop, stop=match.stop)
            else:
                passages.append(match)
        for passage in passages:
            self.take(passage)
        return [self._grown(passage) for passage in passages]

    def take(self, match: Match) -> None:
        """Mark a match's tokens and words as matched."""
        self.in_truth[match.truth_start : match.truth_stop] = b"\1" * match.length
        self.in_reading[match.start : match.stop] = b"\1" * (match.stop - match.start)

    def _like_lines(self, lines: Sequence[tuple[int, int]]) -> Iterator[Match]:
        """Pair the lines that have no anchor, such as short headings, garbled lines and repeated notices."""
        free: dict[Page, dict[tuple[int, int], str]] = defaultdict(dict)
        for start, stop in lines:
            if start < stop and not any(self.in_reading[start:stop]):
                free[self.pages[start]][start, stop] = "".join(self.keys[start:stop])
        for start, stop in self.truth_lines:
            letters = "".join(self.truth_keys[start:stop])
            if any(self.in_truth[start:stop]) or len(letters) < _MIN_LINE_LETTERS:
                continue
            like = [
                (-likeness, abs(line[0] - self.neighbours(start)[0].stop), line, page)
                for page in self.pages_near(start)
                for _, likeness, line in process.extract_iter(
                    letters, free[page], scorer=fuzz.ratio, score_cutoff=_MIN_LINE_LIKENESS
                )
            ]
            if like:
                *_, line, page = min(like)
                del free[page][line]
                self.take(match := Match(start, stop, *line))
                yield match

    def _are_bridged(self, last: Match, match: Match) -> bool:
        """Tell whether what lies between two matches is the same text in both, however badly it was read."""
        truth, read = self.truth_keys[last.truth_stop : match.truth_start], self.keys[last.stop : match.start]
        if (longer := max(len(truth), len(read))) < LONG_WORDS:
            return True
        is_even = longer <= _MAX_GAP_WORDS and abs(len(truth) - len(read)) < LONG_WORDS
        return is_even and fuzz.ratio("".join(truth), "".join(read)) >= _MIN_GAP_LIKENESS

    def _grown(self, passage: Match) -> Match:
        """Return a passage with the misread words at its two ends."""
        truth_stop, stop = self._reach(passage.truth_stop, passage.stop, 1)
        truth_before, before = self._reach(passage.truth_start - 1, passage.start - 1, -1)
        self.take(passage := Match(truth_before + 1, truth_stop, before + 1, stop))
        return passage

    def _reach(self, token: int, word: int, step: int) -> tuple[int, int]:
        """Go forwards or backwards while the texts are alike, and return the first token and word beyond that."""
        while True:
            truth = _free_keys(self.truth_keys, self.in_truth, token, step)
            tokens, words = _like_openings(truth, _free_keys(self.keys, self.in_reading, word, step))
            token, word = token + step * tokens, word + step * words
            if 2 * tokens < _WORDS_GROWN_AT_ONCE:
                return token, word


def _free_keys(keys: Sequence[str], taken: bytearray, start: int, step: int) -> list[str]:
    """Return the next few unmatched keys from `start`. Going backwards, each is spelt backwards."""
    found = []
    for place in range(start, start + step * _WORDS_GROWN_AT_ONCE, step):
        if not 0 <= place < len(keys) or taken[place]:
            break
        found.append(keys[place][::step] + " ")
    return found


def _like_openings(truth: Sequence[str], read: Sequence[str]) -> tuple[int, int]:
    """Return how many opening words of each list read alike."""
    letters = "".join(truth)
    # The alignment would spread a short text over the whole of a long one.
    others = "".join(read)[: len(letters) + len(letters) // 4]
    letters = letters[: len(others) + len(others) // 4]
    score, best, ends = 0.0, 0.0, (0, 0)
    for edit in Levenshtein.opcodes(letters, others):
        length = max(edit.src_end - edit.src_start, edit.dest_end - edit.dest_start)
        score += length if edit.tag == "equal" else -_EDIT_WEIGHT * length
        if score > best:
            best, ends = score, (edit.src_end, edit.dest_end)
    return _words_within(truth, ends[0]), _words_within(read, ends[1])


def _words_within(words: Sequence[str], letters: int) -> int:
    """Return how many words lie at least half within the first letters."""
    return sum(stop - len(word) / 2 <= letters for word, stop in zip(words, accumulate(map(len, words)), strict=True))

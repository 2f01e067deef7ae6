"""The outcome of an evaluation, and the sentences that say what its rates leave out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from orchestration.app.evaluation.texts import Texts
from typecase.evaluation.comparison import Comparison, Section
from typecase.evaluation.rates import Count, size_of
from typecase.evaluation.readings import Page
from typecase.wording import counted

NORMALISATION = (
    "Case, accents and spelling count. Words broken at a line's end are joined in all three texts. Ligatures, long s, "
    "styles of quotation mark and dash, underscores and spaces beside punctuation do not count. Word errors ignore "
    "punctuation."
)


@dataclass(frozen=True)
class Totals:
    """The size of a transcription, and the errors of the two texts against it."""

    size: Count
    source: Count
    clean: Count

    @classmethod
    def of(cls, sections: Iterable[Section]) -> "Totals":
        size = source = clean = Count()
        for section in sections:
            size, source, clean = size + section.size, source + section.source_errors, clean + section.clean_errors
        return cls(size, source, clean)

    def rates(self, errors: Count) -> tuple[str, str]:
        """Return the character and the word error rate, as percentages."""
        return _share(errors.characters, self.size.characters), _share(errors.words, self.size.words)


@dataclass(frozen=True)
class Result:
    """One transcription that was compared."""

    name: str
    by_name: bool
    comparison: Comparison

    @cached_property
    def totals(self) -> Totals:
        return Totals.of(self.comparison.sections)

    @property
    def items(self) -> list[str]:
        return list(dict.fromkeys(page.item for page in self.comparison.words_compared))

    @property
    def place(self) -> str:
        """Return the items and the range of pages that it was compared with, and how they were found."""
        places = []
        for item in self.items:
            pages = [p.number for p in self.comparison.words_compared if p.item == item and p.number is not None]
            if len(pages) > 1:
                places.append(f"{item}, scans {min(pages) + 1} to {max(pages) + 1}")
            else:
                places.append(page_name(Page(item, next(iter(pages), None))))
        return f"{'; '.join(places)} (by {'name' if self.by_name else 'content'})"


@dataclass(frozen=True)
class Evaluation:
    """Everything that `typecase evaluate` found."""

    texts: Texts
    results: list[Result]
    not_compared: dict[str, str]
    """Why each other file was left out, by its name."""
    warnings: list[str]

    @cached_property
    def totals(self) -> Totals:
        return Totals.of(section for result in self.results for section in result.comparison.sections)

    @property
    def heading(self) -> str:
        items = {item for result in self.results for item in result.items}
        return (
            f"Compared {len(self.results):,} of {counted(len(self.results) + len(self.not_compared), 'file')} with "
            f"{counted(len(items), self.texts.noun)}: {counted(self.totals.size.words, 'word')}, "
            f"{counted(self.totals.size.characters, 'character')}. The source is {self.texts.source_is}."
        )

    @cached_property
    def notes(self) -> list[str]:
        return [*_notes([result.comparison for result in self.results], self.totals), *self.warnings]


def page_name(page: Page) -> str:
    """Name a page as a citation does, which counts a volume's scans from 1."""
    return page.item if page.number is None else f"{page.item}, scan {page.number + 1}"


def _notes(comparisons: Sequence[Comparison], totals: Totals) -> Iterator[str]:
    if furniture := sum(len(each.furniture) for each in comparisons):
        yield (
            "Transcribed running heads, page numbers and the like count against neither text where cleaning set them "
            f"aside: {counted(furniture, 'line')}."
        )
    if (excused := sum((each.excused for each in comparisons), Count())).characters:
        yield (
            "The source is not blamed for the running heads, page numbers, debris and line-end hyphens that a "
            f"transcription omits. With them, it would have {_both(totals.rates(totals.source + excused))}."
        )
    if lost := sum(len(each.lost) for each in comparisons):
        yield f"Text that cleaning set aside wrongly counts against the clean text: {counted(lost, 'line')}."
    if unread := sum(size_of(text).words for each in comparisons for text in each.unread):
        yield f"Passages that the OCR missed or garbled wholly count against both texts: {counted(unread, 'word')}."
    if (absent := sum((size_of(text) for each in comparisons for text in each.absent), Count())).words:
        whole = Totals(totals.size + absent, totals.source + absent, totals.clean + absent)
        yield (
            f"Transcribed passages that were not found: {counted(absent.words, 'word')} "
            f"({_share(absent.words, whole.size.words)}), which are left out. They may be an editor's, or on pages "
            f"that you lack. If the OCR missed them, the source has {_both(whole.rates(whole.source))}, and the clean "
            f"text {_both(whole.rates(whole.clean))}."
        )
    if untranscribed := sum(each.untranscribed_words for each in comparisons):
        yield f"What is not transcribed of the same pages is left out: {counted(untranscribed, 'word')}."
    if reorderings := sum(each.reorderings for each in comparisons):
        yield f"Reading order differs from the transcription's in {counted(reorderings, 'place')}, and does not count."


def _both(rates: tuple[str, str]) -> str:
    return f"{rates[0]} CER and {rates[1]} WER"


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.2%}" if whole else "-"

"""Reads the rows of a Typecase books dataset, and those of Institutional Books Enriched Text.

This file stands alone: it needs Python 3.10 and nothing else. It is part of Typecase, under AGPL-3.0-or-later.

    books = BookDataset(datasets.load_dataset(folder, split="train", streaming=True))
    for book in books.filter(language="eng"):
        for paragraph in book.paragraphs.filter(deduplicated=True, bpb_max=book.bpb.p90):
            print(book.barcode, paragraph.first_page, paragraph.text)

Bounds are inclusive, chained filters all apply, and whatever lacks a value fails every filter on it.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from html.parser import HTMLParser
from typing import Any

__all__ = ["BPBStats", "Book", "BookDataset", "Footnote", "Page", "Paragraph", "Paragraphs", "Section", "Sections"]

_Attributes = dict[str, str | None]
_Test = Callable[[Any], bool]

# A barcode may hold colons too, so the last one counts.
_CLUSTER = re.compile(r"(.*):(\d+)(?:-\d+)?", re.DOTALL)


@dataclass(frozen=True)
class BPBStats:
    """Statistics of the bits per byte of a book's paragraphs."""

    min: float | None
    max: float | None
    median: float | None
    avg: float | None
    p10: float | None
    p30: float | None
    p70: float | None
    p90: float | None


@dataclass(frozen=True)
class Paragraph:
    """A paragraph of a book's body.

    Page numbers count every scan from 0, and line numbers count a page's non-blank lines. Rows of the published dataset
    have neither.
    """

    text: str
    bpb: float | None
    language: str | None
    index: int
    """Its number in the body, from 0. In a published row it is counted, and falls short after a withheld one."""
    is_duplicate: bool
    is_representative: bool
    cluster_id: str | None
    """`BARCODE:N`, the book and index of its cluster's representative in this dataset."""
    stable_cluster_id: str | None
    """The id of its cluster in the whole collection, whatever the dataset left out."""
    first_page: int | None
    first_line: int | None
    last_page: int | None
    last_line: int | None
    first_printed_page: str | None
    last_printed_page: str | None


@dataclass(frozen=True)
class Footnote:
    """A footnote, with the page on which it is printed."""

    text: str
    paragraph: int | None
    """The index of the last paragraph on its page."""
    page: int | None
    printed_page: str | None


@dataclass(frozen=True)
class Page:
    """A page of front or back matter, as it was scanned."""

    text: str
    kind: str | None
    """`toc_index`, `biblio` or `otherendmatter`."""
    page: int | None
    printed_page: str | None


class Paragraphs(tuple[Paragraph, ...]):
    """A tuple of paragraphs that can be filtered."""

    def filter(
        self,
        *,
        language: str | Iterable[str] | None = None,
        deduplicated: bool = False,
        bpb_min: float | None = None,
        bpb_max: float | None = None,
        page_min: int | None = None,
        page_max: int | None = None,
    ) -> "Paragraphs":
        """Return the paragraphs that pass every filter. One is within the page bounds if any part of it is."""
        tests = [
            *_one_of("language", language),
            *_within("bpb", bpb_min, bpb_max),
            *_within("last_page", page_min, None),
            *_within("first_page", None, page_max),
        ]
        return Paragraphs(
            each for each in self if not (deduplicated and each.is_duplicate) and all(test(each) for test in tests)
        )


@dataclass(frozen=True)
class Section:
    """A run of paragraphs on one subject, with their footnotes."""

    bpb: float | None
    paragraphs: Paragraphs
    footnotes: tuple[Footnote, ...]


class Sections(tuple[Section, ...]):
    """A tuple of sections that can be filtered."""

    def filter(
        self,
        *,
        language: str | Iterable[str] | None = None,
        deduplicated: bool = False,
        bpb_min: float | None = None,
        bpb_max: float | None = None,
        page_min: int | None = None,
        page_max: int | None = None,
    ) -> "Sections":
        """Return the sections that have paragraphs left after filtering. Scores and footnotes stay as they are."""
        languages = language if language is None or isinstance(language, str) else list(language)
        narrowed = (
            replace(
                section,
                paragraphs=section.paragraphs.filter(
                    language=languages,
                    deduplicated=deduplicated,
                    bpb_min=bpb_min,
                    bpb_max=bpb_max,
                    page_min=page_min,
                    page_max=page_max,
                ),
            )
            for section in self
        )
        return Sections(section for section in narrowed if section.paragraphs)


class Book:
    """One row of a dataset. Its markup is parsed on first use."""

    def __init__(self, row: Mapping[str, Any]) -> None:
        if not isinstance(row, Mapping) or "barcode_src" not in row:
            raise ValueError(
                "A book is a dict with a `barcode_src`. Give the rows of one split, such as "
                "`load_dataset(folder, split='train')`."
            )
        self.row = row
        self.barcode: str = row["barcode_src"]
        self.primary_language: str | None = row.get("primary_language_gen")
        self.title: str | None = row.get("title_src")
        self.author: str | None = row.get("author_src")
        self.year: int | None = row.get("year_ext")
        self.title_guess: str | None = row.get("title_guess_gen")
        self.author_guess: str | None = row.get("author_guess_gen")
        self.year_guess: int | None = row.get("year_guess_gen")
        self.rights: str | None = row.get("rights_ext")
        self.token_count: int | None = row.get("token_count_gen")
        self.char_count: int | None = row.get("char_count_gen")
        self.word_count: int | None = row.get("word_count_gen")
        self.sentence_count: int | None = row.get("sentence_count_gen")
        self.paragraph_count: int | None = row.get("paragraph_count_gen")
        self.section_count: int | None = row.get("section_count_gen")
        self.bpb = BPBStats(*(row.get(f"bpb_{field.name}_gen") for field in fields(BPBStats)))

    def __repr__(self) -> str:
        return f"Book({self.barcode!r})"

    @cached_property
    def sections(self) -> Sections:
        return Sections(_parsed(self.row.get("middlematter_gen")).sections)

    @cached_property
    def paragraphs(self) -> Paragraphs:
        return Paragraphs(paragraph for section in self.sections for paragraph in section.paragraphs)

    @cached_property
    def footnotes(self) -> tuple[Footnote, ...]:
        return tuple(note for section in self.sections for note in section.footnotes)

    @cached_property
    def frontmatter(self) -> tuple[Page, ...]:
        return tuple(_parsed(self.row.get("frontmatter_gen")).pages)

    @cached_property
    def backmatter(self) -> tuple[Page, ...]:
        return tuple(_parsed(self.row.get("backmatter_gen")).pages)

    @cached_property
    def clusters(self) -> dict[str, Paragraphs]:
        """Return this book's members of each cluster of duplicates, by `cluster_id`."""
        members: dict[str, list[Paragraph]] = {}
        for paragraph in self.paragraphs:
            if paragraph.cluster_id:
                members.setdefault(paragraph.cluster_id, []).append(paragraph)
        return {cluster: Paragraphs(paragraphs) for cluster, paragraphs in members.items()}


class BookDataset:
    """Books from any iterable of rows, one at a time. It can be iterated as often as the rows can."""

    def __init__(self, rows: Iterable[Mapping[str, Any]]) -> None:
        self._rows = rows
        self._tests: list[_Test] = []

    def __iter__(self) -> Iterator[Book]:
        return (book for book in map(Book, self._rows) if all(test(book) for test in self._tests))

    def filter(
        self,
        *,
        language: str | Iterable[str] | None = None,
        token_count_min: int | None = None,
        token_count_max: int | None = None,
        year_min: int | None = None,
        year_max: int | None = None,
        rights: str | Iterable[str] | None = None,
    ) -> "BookDataset":
        """Return a dataset of the books that pass every filter. No row is read until it is iterated."""
        narrower = BookDataset(self._rows)
        narrower._tests = [
            *self._tests,
            *_one_of("primary_language", language),
            *_within("token_count", token_count_min, token_count_max),
            *_within("year", year_min, year_max),
            *_one_of("rights", rights),
        ]
        return narrower


def _one_of(name: str, wanted: str | Iterable[str] | None) -> list[_Test]:
    if wanted is None:
        return []
    choices = {wanted} if isinstance(wanted, str) else set(wanted)
    return [lambda item: getattr(item, name) in choices]


def _within(name: str, least: float | None, most: float | None) -> list[_Test]:
    def test(item: Any) -> bool:
        value = getattr(item, name)
        return value is not None and (least is None or value >= least) and (most is None or value <= most)

    return [] if least is None and most is None else [test]


class _Markup(HTMLParser):
    """A parser for a book's markup, which is HTML and not XML: it has several roots, and a valueless attribute."""

    def __init__(self) -> None:
        super().__init__()
        self.sections: list[Section] = []
        self.pages: list[Page] = []
        self._section: _Attributes | None = None
        self._paragraphs: list[Paragraph] = []
        self._footnotes: list[Footnote] = []
        self._aside: _Attributes | None = None
        self._place_in_aside = 0
        self._leaf: tuple[str, _Attributes] | None = None
        self._text: list[str] = []
        self._next_index = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "section":
            self._end_section()
            self._section = dict(attrs)
        elif tag == "aside":
            self._end_leaf()
            self._aside, self._place_in_aside = dict(attrs), 0
        elif tag == "p" or (tag == "div" and not self._leaf):
            self._end_leaf()
            self._leaf, self._text = (tag, dict(attrs)), []

    def handle_endtag(self, tag: str) -> None:
        if tag == "section":
            self._end_section()
        elif tag == "aside":
            self._end_leaf()
            self._aside = None
        elif self._leaf and tag == self._leaf[0]:
            self._end_leaf()

    def handle_data(self, data: str) -> None:
        if self._leaf:
            self._text.append(data)

    def close(self) -> None:
        super().close()
        self._end_section()

    def _end_section(self) -> None:
        self._end_leaf()
        if self._section is not None or self._paragraphs or self._footnotes:
            score = _score(self._section or {})
            self.sections.append(Section(score, Paragraphs(self._paragraphs), tuple(self._footnotes)))
        self._section, self._aside, self._paragraphs, self._footnotes = None, None, [], []

    def _end_leaf(self) -> None:
        if not self._leaf:
            return
        (tag, attributes), text, self._leaf = self._leaf, "".join(self._text), None
        if tag == "p":
            self._paragraphs.append(self._paragraph(text, attributes))
            return
        place = _integer(attributes, "data-page"), attributes.get("data-printed-page")
        if attributes.get("class") == "footnote":
            self._footnotes.append(Footnote(text, _integer(attributes, "data-paragraph"), *place))
        else:
            self.pages.append(Page(text, attributes.get("class"), *place))

    def _paragraph(self, text: str, attributes: _Attributes) -> Paragraph:
        cluster, index = attributes.get("data-clusterid"), _integer(attributes, "data-paragraph")
        if index is None:
            # A representative's id is the one place where a published row states an index.
            own = _CLUSTER.fullmatch(cluster or "")
            index = int(own[2]) if own else self._next_index
        self._next_index = index + 1
        if self._aside is not None:
            run = _CLUSTER.fullmatch(self._aside.get("data-cluster") or "")
            cluster = f"{run[1]}:{int(run[2]) + self._place_in_aside}" if run else None
            self._place_in_aside += 1
        return Paragraph(
            text=text,
            bpb=_score(attributes),
            language=attributes.get("data-language"),
            index=index,
            is_duplicate=self._aside is not None,
            is_representative="data-representative" in attributes,
            cluster_id=cluster,
            stable_cluster_id=attributes.get("data-stable-clusterid"),
            first_page=_integer(attributes, "data-first-page"),
            first_line=_integer(attributes, "data-first-line"),
            last_page=_integer(attributes, "data-last-page"),
            last_line=_integer(attributes, "data-last-line"),
            first_printed_page=attributes.get("data-first-printed-page"),
            last_printed_page=attributes.get("data-last-printed-page"),
        )


def _parsed(markup: str | None) -> _Markup:
    parser = _Markup()
    parser.feed(markup or "")
    parser.close()
    return parser


def _score(attributes: _Attributes) -> float | None:
    return float(value) if (value := attributes.get("data-bpb")) else None


def _integer(attributes: _Attributes, name: str) -> int | None:
    return int(value) if (value := attributes.get(name)) else None

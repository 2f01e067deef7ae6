"""Reads a thesaurus, and finds its terms in one pass over a text."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import regex  # type: ignore[import-untyped]

from typecase.errors import BadSetting
from typecase.formats.fields import load_json
from typecase.home.storage import digest_of
from typecase.intake.catalogue import CatalogueRow, Layout, heading_key, read_rows, read_saved

_KEYWORD = ("keyword", "term", "headterm")
_LAYOUT = Layout(
    _KEYWORD,
    {"category": ("category",), "keyword": _KEYWORD, "related_terms": ("relatedterms", "related", "synonyms")},
    "`keyword`",
    no_values=(),
)
_TOKEN = regex.compile(r"\w+|\S")
_INSIDE_A_WORD = regex.compile(r"(?<=\w)\w")

_Entry = tuple[int, object, object, object]
"""A line's number, category, keyword and related terms."""


@dataclass(frozen=True)
class Thesaurus:
    name: str
    categories: dict[str, str]
    """The category of each case-folded term."""
    notes: list[str]

    @cached_property
    def identity(self) -> str:
        return f"{self.name}@{digest_of(self.categories)}"

    @cached_property
    def lengths(self) -> dict[str, list[int]]:
        """The lengths of the terms that open with each word, longest first."""
        lengths = defaultdict(set)
        for term in self.categories:
            lengths[_TOKEN.match(term)[0]].add(len(term))
        return {word: sorted(own, reverse=True) for word, own in lengths.items()}


def read_thesaurus(setting: str) -> Thesaurus:
    """Return the thesaurus in the file that the setting names, or the shipped example if it names none."""
    path = Path(setting or str(files(__package__).joinpath("thesaurus.jsonl")))
    return _parsed(path, read_saved(path)[0], path.name if setting else "example")


def matches(text: str, thesaurus: Thesaurus) -> dict[str, Any]:
    """Return the terms in a text, and their counts.

    Terms match as whole words, in any case. The longest wins, and no two overlap.
    """
    text, reached = _folded(text), 0
    counts: Counter[str] = Counter()
    for token in _TOKEN.finditer(text):
        start = token.start()
        for length in thesaurus.lengths.get(token[0], ()) if start >= reached else ():
            term = text[start : start + length]
            if term in thesaurus.categories and not _INSIDE_A_WORD.match(text, start + len(term)):
                counts[term], reached = counts[term] + 1, start + len(term)
                break
    found = defaultdict(list)
    for term, count in counts.items():
        found[thesaurus.categories[term]].append({"term": term, "count": count})
    return {
        "matches": [{"category": category, "terms": terms} for category, terms in found.items()],
        "match_count": counts.total(),
        "term_count": len(counts),
    }


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text.casefold()).replace("’", "'").split())


@lru_cache(maxsize=1)
def _parsed(path: Path, text: str, name: str) -> Thesaurus:
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json") or text.lstrip().startswith("{"):
        entries, notes = list(_json_entries(path, text)), read_saved(path)[1]
    else:
        rows, notes = read_rows(path, _LAYOUT)
        entries = list(map(_csv_entry, rows))
    categories: dict[str, str] = {}
    for line, category, keyword, related in entries:
        if not all(isinstance(value, str) and value.strip() for value in (category, keyword)):
            raise BadSetting(f"{path}, line {line}: it needs a `category` and a `keyword`, as text. Add what it lacks.")
        if related is None:
            raise BadSetting(
                f"{path}, line {line}: it has no `related_terms`. Check that key's spelling, or give it []."
            )
        if not isinstance(related, list) or not all(isinstance(term, str) for term in related):
            raise BadSetting(f'{path}, line {line}: `related_terms` is not a list of text. Write it as ["a", "b"].')
        categories |= dict.fromkeys(filter(None, map(_folded, (str(keyword), *related))), str(category).strip())
    if not categories:
        raise BadSetting(f"{path} has no terms. Add some, or set enrichment.thesauri=false.")
    return Thesaurus(name, categories, notes)


def _json_entries(path: Path, text: str) -> Iterator[_Entry]:
    for number, line in enumerate(regex.split(r"\r\n?|\n", text), 1):
        if line.strip():
            try:
                entry = {heading_key(key): value for key, value in load_json(line).items()}
            except (ValueError, AttributeError, RecursionError) as error:
                raise BadSetting(f"{path}, line {number}: it is not one JSON object. Write one to a line.") from error
            yield number, entry.get("category"), entry.get("keyword"), entry.get("relatedterms")


def _csv_entry(row: CatalogueRow) -> _Entry:
    return row.line, row.values.get("category"), row.values.get("keyword"), _terms(row.values.get("related_terms", ""))


def _terms(cell: str) -> list[str]:
    """Split a cell into terms at semicolons or bars, or else at commas.

    A data frame saves a list with its brackets and quotes, so that form is read too.
    """
    if cell.startswith("[") and cell.endswith("]"):
        return [term for _, term in regex.findall(r"""(["'])(.*?)\1""", cell)] or _terms(cell[1:-1])
    return list(regex.split("[;|]" if regex.search("[;|]", cell) else ",", cell))

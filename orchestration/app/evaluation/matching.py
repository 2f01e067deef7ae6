"""Finds the volume or scans that each transcription is of, by its name and by its text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

import polars as pl

from orchestration.app.evaluation.texts import Texts
from orchestration.app.evaluation.transcriptions import Transcription
from typecase.evaluation.anchors import Index, words_in
from typecase.evaluation.readings import Page, kept
from typecase.evaluation.tokens import text_tokens
from typecase.search.library import Holding, Library
from typecase.search.words import WORD

_PROBE_WORDS, _MAX_PROBES = 4, 2000
# An item is aligned in full if it is among the few that hold the most of a transcription's probes.
_MAX_CANDIDATES, _MIN_SHARE_OF_BEST_HITS = 40, 0.2
# A match shares this much of the transcription, or else of the item, as one volume of a long work does.
_MIN_SHARE_OF_TRUTH, _MIN_SHARE_OF_ITEM, _MIN_WORDS_OF_ITEM = 0.1, 0.3, 100
# An item that has the same text as another is its rival if it has about as much, and otherwise only quotes it.
_MIN_RIVAL_SHARE = 0.7
_MIN_SHARE_TO_END_SEARCH = 0.8
_FOLDERS_NAMED = 2


@dataclass(frozen=True)
class _Overlap:
    """What one item shares with one transcription."""

    holding: Holding
    covered: int
    """A bit for each of the transcription's tokens, which is set where the item has that stretch."""
    share: float
    pages: set[Page]


@dataclass(frozen=True)
class Found:
    """What a transcription is of. There are no holdings if nothing matched, or if there are rivals."""

    holdings: list[Holding] = field(default_factory=list)
    pages: set[Page] = field(default_factory=set)
    by_name: bool = False
    rivals: list[str] = field(default_factory=list)
    """The ids of the items that hold the same text, where no name chooses between them."""
    misnamed: list[str] = field(default_factory=list)
    """The ids of the items whose name it has, but not their text."""


def find_items(
    library: Library, texts: Texts, holdings: Sequence[Holding], transcriptions: Sequence[Transcription]
) -> dict[Transcription, Found]:
    """Match each transcription. The collection is searched only for those that no name accounts for."""
    named = _named(library, texts, holdings, transcriptions)
    overlaps = _overlaps(library, texts, named)
    unsure = [
        each
        for each in transcriptions
        if len(overlaps[each]) != 1 or overlaps[each][0].share < _MIN_SHARE_TO_END_SEARCH
    ]
    candidates = _candidates(library, texts, holdings, unsure) if unsure else {}
    unnamed = {each: [one for one in found if one not in named[each]] for each, found in candidates.items()}
    for each, more in _overlaps(library, texts, unnamed).items():
        overlaps[each] += more
    return {each: _chosen(overlaps[each], named[each]) for each in transcriptions}


def _named(
    library: Library, texts: Texts, holdings: Sequence[Holding], transcriptions: Iterable[Transcription]
) -> dict[Transcription, list[Holding]]:
    """Return the items whose id, file or folder has the name of each transcription, or else of a folder above it."""
    by_id = {holding.item: holding for holding in holdings}
    by_name: dict[str, dict[Holding, None]] = defaultdict(dict)
    for item, *paths, _ in library.gathered(
        lambda rows: rows.select(texts.items.key[0], *texts.paths), texts.items
    ).rows():
        parts = [part for path in paths if path for part in PurePath(path).parts[-_FOLDERS_NAMED:]]
        for name in (name for part in (item, *parts) for name in _names(part) if item in by_id):
            by_name[name][by_id[item]] = None
    named = {}
    for each in transcriptions:
        parts = list(reversed(each.path.parts[-_FOLDERS_NAMED - 1 :]))
        found = (list(by_name[name]) for part in parts for name in _names(part) if name in by_name)
        # A name such as `0001` or `scans` belongs to many items, so the one that belongs to the fewest is taken.
        fewest: list[Holding] = min(found, key=len, default=[])
        named[each] = fewest if len(fewest) <= _MAX_CANDIDATES else []
    return named


def _names(name: str) -> list[str]:
    """Return a name whole, then without each ending such as `.txt` or `.gt`, in lower case and without separators."""
    names = [name]
    while shorter := re.fullmatch(r"(.+)\.[A-Za-z]\w{0,4}", names[-1]):
        names.append(shorter[1])
    return [bare for each in names if (bare := re.sub(r"[\W_]", "", each.casefold()))]


def _candidates(
    library: Library, texts: Texts, holdings: Sequence[Holding], transcriptions: Sequence[Transcription]
) -> dict[Transcription, list[Holding]]:
    """Read through the collection once, and return the items that share the most phrases with each transcription."""
    samples = []
    for number, each in enumerate(transcriptions):
        phrases = _phrases(pl.Series([each.text])).unique(maintain_order=True)
        samples.append(phrases.gather_every(len(phrases) // _MAX_PROBES + 1).to_frame().with_columns(number=number))
    probes = pl.concat(samples)
    best: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for place, holding in enumerate(holdings):
        held = _phrases(library.rows(texts.clean, holding)["text"]).to_frame()
        for number, hits in probes.join(held, "phrase", "semi")["number"].value_counts().rows():
            best[number] = sorted([*best[number], (hits, -place)], reverse=True)[:_MAX_CANDIDATES]
    return {
        transcriptions[number]: [holdings[-at] for hits, at in found if hits >= _MIN_SHARE_OF_BEST_HITS * found[0][0]]
        for number, found in best.items()
    }


def _phrases(texts: pl.Series) -> pl.Series:
    """Return a hash of each run of a few words, folded much as for alignment."""
    folded = pl.col("text").str.normalize("NFKD").str.to_lowercase().str.replace_all(r"\p{Mn}", "")
    words = folded.str.replace_all("f", "s", literal=True).str.extract_all(WORD).explode().drop_nulls().hash()
    runs = pl.struct(pl.col("text").shift(-i).alias(str(i)) for i in range(_PROBE_WORDS))
    return texts.to_frame("text").select(words).select(phrase=runs.hash()).to_series()


def _overlaps(
    library: Library, texts: Texts, candidates: dict[Transcription, list[Holding]]
) -> dict[Transcription, list[_Overlap]]:
    """Return the candidates that really share their text with each transcription. Each item is read once."""
    by_item: dict[Holding, list[Transcription]] = defaultdict(list)
    for each, holdings in candidates.items():
        for holding in holdings:
            by_item[holding].append(each)
    overlaps: dict[Transcription, list[_Overlap]] = defaultdict(list)
    for holding, transcriptions in by_item.items():
        lines = kept(texts.lines(library, holding))
        pages = [line.page for line in lines for _ in line.words]
        index = Index([word.key for line in lines for word in line.words])
        for each in transcriptions:
            keys = [token.key for line in text_tokens(each.text) for token in line]
            chains, covered = index.chains(keys), 0
            shared = sum(map(words_in, chains))
            if shared < min(_MIN_SHARE_OF_TRUTH * len(keys), max(_MIN_SHARE_OF_ITEM * len(pages), _MIN_WORDS_OF_ITEM)):
                continue
            for chain in chains:
                covered |= (1 << chain[-1].truth_stop) - (1 << chain[0].truth_start)
            reached = {page for chain in chains for page in pages[chain[0].start : chain[-1].stop]}
            overlaps[each].append(_Overlap(holding, covered, covered.bit_count() / len(keys), reached))
    return overlaps


def _chosen(overlaps: Sequence[_Overlap], named: Sequence[Holding]) -> Found:
    """Take each item that adds a part of the transcription, unless two hold the same part."""
    chosen: list[_Overlap] = []
    for overlap in sorted(overlaps, key=lambda each: (each.holding not in named, -each.share)):
        own = overlap.covered.bit_count()
        same = next((each for each in chosen if 2 * (each.covered & overlap.covered).bit_count() > own), None)
        if same is None:
            chosen.append(overlap)
        elif _are_rivals(same, overlap, named):
            rivals = (each for each in overlaps if each is same or _are_rivals(same, each, named))
            return Found(rivals=sorted(each.holding.item for each in rivals))
    holdings = [each.holding for each in chosen]
    by_name = bool(chosen) and all(holding in named for holding in holdings)
    misnamed = [named[0].item] if len(named) == 1 and named[0] not in holdings else []
    return Found(holdings, {page for each in chosen for page in each.pages}, by_name, misnamed=misnamed)


def _are_rivals(first: _Overlap, other: _Overlap, named: Sequence[Holding]) -> bool:
    has_as_much = (first.covered & other.covered).bit_count() >= _MIN_RIVAL_SHARE * first.covered.bit_count()
    return has_as_much and (first.holding in named) == (other.holding in named)

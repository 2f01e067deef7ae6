"""Measures the mending of newspapers' text against transcripts, and fits the weights of its model.

Run `python -m benchmarks.newspaper_mending FOLDER [--fit]` on the folder that `benchmarks.page_text` leaves. With
`--fit` it prints the `WEIGHTS` of `newspaper_assets.ocr.mending.doubtful_words`, from the titles in `FITTED_TITLES`.
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any
from unittest.mock import patch

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy.optimize import minimize  # type: ignore[import-untyped]

from benchmarks.corpus import corpus_folder
from benchmarks.page_text import LANGUAGES, read_transcript, word_f1
from benchmarks.words import words_of
from newspaper_assets.ocr.mending.doubtful_words import choices_of
from newspaper_assets.ocr.mending.edits import EditedText, edited_text
from newspaper_assets.ocr.mending.page import mended_page
from typecase import open as open_home
from typecase.home.settings import Settings

FITTED_TITLES = ("neue-zuercher-zeitung", "des-moines-register")
CROPS = """
    select parse_filename(source, true) as name, best.text, best.edits, best.engine, words, fraktur, first.language
    from newspaper_text best join newspaper_tesseract_ocr first using (scan_id, crop)
    join newspaper_reading_order using (scan_id, crop) join newspaper_scans using (scan_id) order by source, position
"""
_TOKEN = re.compile(r"[^\W_]+")
_MIN_LIKENESS, _REACH_IN_WORDS, _PENALTY = 0.4, 8, 0.05


@dataclass(frozen=True)
class Page:
    title: str
    transcript: str
    crops: Any

    @property
    def texts(self) -> list[EditedText]:
        return list(map(edited_text, self.crops.to_dicts()))

    def true_words(self, texts: Sequence[str]) -> dict[tuple[int, int], str]:
        """Return the transcript's word for each word of the texts, by its text and start."""
        true = plain(re.sub(r"[-=⸗¬\xad] *\n\s*", "", self.transcript))
        read = [(i, found) for i, text in enumerate(texts) for found in _TOKEN.finditer(text)]
        places = {}
        for run in Levenshtein.opcodes([found[0].casefold() for _, found in read], true):
            for at, (i, found) in enumerate(read[run.src_start : run.src_end], run.dest_start):
                start, stop = max(run.dest_start - 1, at - _REACH_IN_WORDS, 0), min(run.dest_end, at + _REACH_IN_WORDS)
                near = true[start : stop + 1] or [""]
                places[i, found.start()] = max(near, key=lambda word: likeness(word, found[0]))
        return places


def plain(text: str) -> list[str]:
    return _TOKEN.findall(" ".join(words_of(text)))


def likeness(true: str, read: str) -> float:
    return Levenshtein.normalized_similarity(true, read.casefold())


def pages_in(home: Path) -> Iterator[Page]:
    for (name,), crops in open_home(home).sql(CROPS).group_by("name", maintain_order=True):
        for suffix in LANGUAGES:
            for path in corpus_folder().glob(f"newspapers/pages/*/{name}{suffix}"):
                yield Page(path.parent.name, read_transcript(path), crops)


def verdicts(page: Page) -> Iterator[tuple[str, float]]:
    """Yield what each edit did to its word, and its confidence."""
    true = page.true_words([each.text for each in page.texts])
    for i, text in enumerate(page.texts):
        for edit in text.edits:
            own = [true[i, at] for at in range(edit.start, edit.stop) if (i, at) in true]
            verdict = "right" if own == plain(edit.added) else "spoiled" if own == plain(edit.removed) else "wrong"
            yield verdict, edit.confidence


def report(name: str, pages: Sequence[Page]) -> None:
    def f1(form: str) -> str:
        scores = [word_f1(page.transcript, "\n".join(getattr(each, form) for each in page.texts)) for page in pages]
        return "{:.3f}, in order {:.3f}".format(*map(mean, zip(*scores, strict=True)))

    counts = Counter(verdict for page in pages for verdict, _ in verdicts(page))
    words = sum(len(plain(page.transcript)) for page in pages)
    print(f"{name}, {len(pages)} pages, {words} words: as read {f1('as_read')}; mended {f1('text')}; {dict(counts)}")


def fitted_weights(pages: Sequence[Page]) -> dict[str, float]:
    """Return the weights under which the transcripts' words are likeliest, among the doubtful words' rivals."""
    tables, owners, labels = [], list[int](), []
    for page in pages:
        with patch("newspaper_assets.ocr.mending.page.doubtful_mendings", return_value=()) as last_pass:
            texts, language = [each.as_read for each in page.texts], page.crops["language"][0]
            before = mended_page(Settings(), texts, page.crops.to_dicts(), language, [page.crops])
        if not (choices := choices_of(*last_pass.call_args.args)):
            continue
        places, offset = page.true_words([each.text for each in before]), max(owners, default=-1) + 1
        true = [places[word.text, word.start] for word in choices.words]
        # Debris, and what the transcript leaves out, teach nothing.
        kept = [likeness(true[owner], choices.words[owner].word) >= _MIN_LIKENESS for owner in choices.owners]
        tables.append(choices.cues.filter(kept))
        for owner, rival, is_kept in zip(choices.owners, choices.rivals, kept, strict=True):
            owners += [offset + owner] * is_kept
            labels += [rival.word == true[owner]] * is_kept
    cues, groups, is_true = np.vstack([each.to_numpy() for each in tables]), np.array(owners), np.array(labels, float)

    def loss(weights: Any) -> tuple[float, Any]:
        odds = np.exp(scores := cues @ weights)
        totals = 1 + np.bincount(groups, odds)
        slope = cues.T @ (odds / totals[groups] - is_true) + 2 * _PENALTY * weights
        return np.log(totals).sum() - is_true @ scores + _PENALTY * weights @ weights, slope

    best = minimize(loss, np.zeros(cues.shape[1]), jac=True, method="L-BFGS-B").x
    return dict(zip(tables[0].columns, best.round(2).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    pages = [page for home in sorted(options.folder.glob("*/home")) for page in pages_in(home)]
    fitted = [page for page in pages if page.title in FITTED_TITLES]
    if options.fit:
        print(fitted_weights(fitted))
        return
    for title in dict.fromkeys(page.title for page in pages):
        report(title, [page for page in pages if page.title == title])
    report("Titles that were fitted", fitted)
    report("Titles left out", [page for page in pages if page.title not in FITTED_TITLES])
    report("All", pages)
    by_confidence = defaultdict(list)
    for verdict, confidence in (each for page in pages for each in verdicts(page)):
        by_confidence[min(int(round(10 * confidence, 3)), 9) / 10].append(verdict == "right")
    for least, own in sorted(by_confidence.items()):
        print(f"Confidence from {least}: {mean(own):.0%} of {len(own)} edits are right")


if __name__ == "__main__":
    main()

"""Measures entities on a development set of HIPE-2022: HIPE-2020 for English, NewsEye for French and German.

Run `python -m benchmarks.entities [eng|fra|deu [MODEL]]`.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.corpus import corpus_folder
from typecase.home.settings import Models
from typecase.models import model_for
from typecase.text.entities import LEAST_CONFIDENCE, find_mentions

SETS = {"eng": "hipe2020-dev-en", "fra": "newseye-dev-fr", "deu": "newseye-dev-de"}
TYPES = {"pers": "PER", "per": "PER", "loc": "LOC", "org": "ORG"}
Span = tuple[int, int, int, str]
"""A document's number, a start, a stop and a type."""


def documents(path: Path) -> Iterator[tuple[str, list[Span]]]:
    """Words that a line's end breaks are made whole, as they are in `newspaper_text`."""
    for number, document in enumerate(re.split(r"# hipe2022:document_id.*", path.read_text(encoding="utf-8"))[1:]):
        text, spans = "", []
        for token, tag, *_, flags in (line.split("\t") for line in document.splitlines() if "\t" in line):
            if token == "¬":
                text = text.rstrip()
                continue
            if kind := TYPES.get(tag[2:].lower()):
                start = spans.pop()[1] if tag[0] == "I" and spans else len(text)
                spans.append((number, start, len(text + token), kind))
            text += token + " " * ("NoSpaceAfter" not in flags)
        # A closing full stop is no part of what the product gives.
        yield (
            text,
            [(number, start, start + len(text[start:stop].rstrip(". ")), kind) for _, start, stop, kind in spans],
        )


def overlapping(spans: set[Span], others: set[Span]) -> int:
    return sum(any(a[::3] == b[::3] and a[1] < b[2] and b[1] < a[2] for b in others) for a in spans)


def figures(true: set[Span], found: set[Span]) -> str:
    exact = len(true & found)
    said = []
    for name, right, met in (("exact", exact, exact), ("overlap", overlapping(found, true), overlapping(true, found))):
        precision, recall = right / len(found), met / len(true)
        said.append(f"{name} P {precision:.3f} R {recall:.3f} F1 {2 * precision * recall / (precision + recall):.3f}")
    return f"{len(true):4} names   " + "   ".join(said)


def main(language: str = "eng", model: str = "") -> None:
    path = corpus_folder() / f"newspapers/truth/ner/HIPE-2022-v2.1-{SETS[language]}.tsv"
    texts, spans = zip(*documents(path), strict=True)
    true = {span for own in spans for span in own}
    named = find_mentions(texts, model_for("entities", Models(entities=model)), least=0)
    for least in (LEAST_CONFIDENCE, 0):
        found = {(number, *each[:3]) for number, own in enumerate(named) for each in own if each.confidence >= least}
        print(f"Confidence from {least}\n  all {figures(true, found)}")
        for kind in dict.fromkeys(TYPES.values()):
            print(f"  {kind} {figures(*({span for span in each if span[3] == kind} for each in (true, found)))}")


if __name__ == "__main__":
    main(*sys.argv[1:])

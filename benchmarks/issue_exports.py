"""Exports a home's newspapers as METS and as PDF, and reads both back: `python -m benchmarks.issue_exports HOME`."""

import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from rapidfuzz.distance import Levenshtein

import typecase as library
from benchmarks.commands import typecase
from typecase.formats.detect import read_document

_COMPARED = ("pages", "type", "headline", "decks", "byline", "text")


def stories(home):
    """Return each story by its issue's date and its place in the issue."""
    return {(row["date"], row["story"]): row for row in library.open(home).sql("from newspaper_stories").to_dicts()}


def compare_stories(home, back):
    first, again = stories(home), stories(back)
    pairs = [(row, again[key]) for key, row in first.items() if key in again]
    print(f"METS: {len(first)} stories, and {len(again)} read back")
    for name in _COMPARED:
        print(f"  with the same {name}: {sum(one[name] == other[name] for one, other in pairs)}")
    print(f"  with the same words: {sum(one['text'].split() == other['text'].split() for one, other in pairs)}")
    differing = sum(Levenshtein.distance(one["text"].split(), other["text"].split()) for one, other in pairs)
    print(f"  words: {sum(len(row['text'].split()) for row in first.values())}, of which {differing} differ")


def compare_pdfs(folder):
    counts = Counter()
    for path in sorted(folder.glob("*.pdf")):
        altos = sorted(folder.glob(f"{path.stem}_*.xml"))
        source = Counter(" ".join(read_document(each.read_bytes(), "alto").pages[0].text for each in altos).split())
        own = " ".join(page.text for page in read_document(path.read_bytes(), "pdf").pages).split()
        poppler = subprocess.run(["pdftotext", "-raw", path, "-"], capture_output=True, text=True, check=True).stdout
        counts["words"] += source.total()
        counts["words that Typecase reads otherwise"] += (source - Counter(own)).total()
        counts["words that pdftotext spaces otherwise"] += (Counter(own) - Counter(poppler.split())).total()
        counts["issues"] += 1
        counts["issues in which pdftotext has the same characters in order"] += "".join(own) == "".join(poppler.split())
    print("PDF:", dict(counts))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        home, out, back = Path(sys.argv[1]), Path(scratch, "out"), Path(scratch, "back")
        print("METS:", typecase(home, "export", "newspapers", out, "--format", "mets"))
        typecase(back, "newspapers", out, "--set", "newspapers.delivered_ocr=true", "--until", "newspaper_stories")
        compare_stories(home, back)
        print("PDF:", typecase(home, "export", "newspapers", out, "--format", "pdf"))
        compare_pdfs(out)

"""Exports a home's newspapers as METS and as PDF, and reads both back: `python -m benchmarks.issue_exports HOME`."""

import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import typecase as library
from benchmarks.commands import typecase
from typecase.formats.detect import read_document

_STORIES = """select date, pages, headline, type, text, (
        select list([page, x0, y0, first_line + line] order by page, x0, y0, first_line, line) from (
            select page, x0, y0, first_line, unnest(range(greatest(lines, 1))) as line
            from newspaper_story_parts p join newspaper_scans using (scan_id) join newspaper_crops using (scan_id, crop)
            where p.story_id = s.story_id)
    ) as lines from newspaper_stories s"""


def stories(home):
    """Return each story by its date and the printed lines that it is made of."""
    return {(row["date"], str(row["lines"])): row for row in library.open(home).sql(_STORIES).to_dicts()}


def words(text):
    return [word for word in (text or "").split() if word != "#"]


def compare_stories(home, back):
    first, again = stories(home), stories(back)
    same = [(row, again[key]) for key, row in first.items() if key in again]
    print(f"METS: {len(first)} stories, {len(again)} read back, {len(same)} with the same lines. Of those:")
    for name in ("type", "headline", "text"):
        print(f"  the same {name}: {sum(words(one[name]) == words(other[name]) for one, other in same)}")
    before, after = (Counter(word for row in own.values() for word in words(row["text"])) for own in (first, again))
    print(f"  words: {before.total()}, of which {(before - after).total()} differ")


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

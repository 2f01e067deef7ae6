"""Measures newspaper text, and the cost from the scan to its stories, beside plain Tesseract.

Run `python -m benchmarks.page_text FOLDER`, with a new folder, which is left for you to look at. It needs the
`tesseract` program, with its English and German Fraktur data.
"""

import re
import shutil
import sys
from collections import Counter
from pathlib import Path
from statistics import mean
from xml.etree import ElementTree

from rapidfuzz.distance import Indel

from benchmarks.commands import cost_of, typecase
from benchmarks.corpus import corpus_folder
from benchmarks.words import words_of
from typecase import open as open_home

# The English samples have plain transcripts, and the German ones have PAGE-XML.
LANGUAGES = {".txt": ("eng", "eng"), ".xml": ("deu", "frk")}
"""Typecase's language and plain Tesseract's model, by the suffix of the transcript."""
ORDERED_TEXT = """
    select parse_filename(source, true), string_agg(text, chr(10) order by position)
    from newspaper_text join newspaper_reading_order using (scan_id, crop) join newspaper_scans using (scan_id)
    group by source
"""


def read_transcript(path: Path) -> str:
    """Return a transcript's lines in reading order, without the regions that PAGE-XML leaves out of that order."""
    if path.suffix == ".txt":
        return path.read_text(encoding="utf-8")
    page = ElementTree.parse(path)
    ids = {int(entry.attrib["index"]): entry.get("regionRef") for entry in page.findall(".//{*}RegionRefIndexed")}
    lines = ".//{{*}}TextRegion[@id='{}']/{{*}}TextLine/{{*}}TextEquiv/{{*}}Unicode"
    return "\n".join(line.text or "" for index in sorted(ids) for line in page.findall(lines.format(ids[index])))


def word_f1(true: str, read: str) -> tuple[float, float]:
    """Return the F1 of the words in any order, and of their longest common subsequence. Hyphens count for nothing."""
    expected, found = (words_of(re.sub(r"[-=⸗¬\xad]( *\n\s*)?", "", text)) for text in (true, read))
    common = Counter(expected) & Counter(found)
    return 2 * common.total() / (len(expected) + len(found)), Indel.normalized_similarity(expected, found)


def report(name: str, *figures: float) -> None:
    print("{:32} Typecase {:.3f}, in order {:.3f}; Tesseract {:.3f}, in order {:.3f}".format(name, *figures))


def main() -> None:
    rows, own_cpu, plain_cpu = [], 0.0, 0.0
    for suffix, (language, model) in LANGUAGES.items():
        folder = Path(sys.argv[1]) / language
        folder.mkdir(parents=True)
        images = sorted(
            path for kind in ("jpg", "tif") for path in corpus_folder().glob(f"newspapers/pages/*/*.{kind}")
        )
        images = [image for image in images if image.with_suffix(suffix).exists()]
        # Typecase is given copies, so that it cannot take a transcript for delivered OCR.
        copies = [shutil.copy(image, folder) for image in images]
        options = ("--language", language, "--until", "newspaper_stories")
        own_cpu += typecase(folder / "home", "newspapers", *copies, *options).cpu
        texts = dict(open_home(folder / "home").sql(ORDERED_TEXT).iter_rows())
        for image in images:
            plain_cpu += cost_of("tesseract", image, folder / image.stem, "-l", model, "--psm", 3).cpu
            plain = (folder / f"{image.stem}.txt").read_text(encoding="utf-8")
            true = read_transcript(image.with_suffix(suffix))
            rows.append((*word_f1(true, texts.get(image.stem, "")), *word_f1(true, plain)))
            report(image.stem, *rows[-1])
    report(f"Mean of {len(rows)} pages", *map(mean, zip(*rows, strict=True)))
    print(f"Typecase takes {own_cpu / plain_cpu:.2f} times Tesseract's CPU ({own_cpu:.0f} s, {plain_cpu:.0f} s)")


if __name__ == "__main__":
    main()

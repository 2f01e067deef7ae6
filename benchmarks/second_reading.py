"""Word errors and CPU time, with and without RapidOCR, on scans that have a transcript beside them as `.txt`.

python -m benchmarks.second_reading FOLDER [--language eng]
"""

import argparse
import re
import time
from collections import Counter
from pathlib import Path

import polars as pl

from newspaper_assets.crops.rows import crops
from newspaper_assets.crops.tables import CROPS
from newspaper_assets.intake.records import Scan
from newspaper_assets.ocr.best_text import best_text
from newspaper_assets.ocr.first_reading import tesseract_ocr
from newspaper_assets.ocr.second_reading import neural_ocr
from newspaper_assets.ocr.tables import NEURAL_OCR, TESSERACT_OCR
from typecase.graph.tables import rows_of
from typecase.home.settings import Newspapers, Ocr, Settings
from typecase.intake.locations import Location

UNMENDED = Newspapers(mend_misreadings=False)
TRIALS = {"Tesseract alone": Ocr(reread_lines=0), "100 lines": Ocr(reread_lines=100), "default": Ocr()}


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]+", re.sub(r"-(\s*\n\s*)?", "", text).casefold()))


def error_rate(true: Counter[str], read: Counter[str]) -> float:
    """One less the F1 of the words, in any order."""
    return 1 - 2 * (true & read).total() / (true.total() + read.total())


def trial(settings: Settings, scan: Scan, found: pl.DataFrame, first: pl.DataFrame, true: Counter[str]) -> str:
    started = time.process_time()
    second = rows_of(NEURAL_OCR, scan.scan_id, neural_ocr(settings, scan, found, first))
    seconds = time.process_time() - started
    text = "\n".join(best_text(settings, scan, found, first, second)["text"])
    return f"{error_rate(true, words(text)):.1%} in {seconds:.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--language", default="eng")
    options = parser.parse_args()
    for image in sorted(options.folder.rglob("*")):
        if image.suffix in (".jpg", ".png", ".tif", ".jp2") and (transcript := image.with_suffix(".txt")).exists():
            scan = Scan(image.stem, image.stem, str(image), language=options.language, image=Location(str(image)))
            found = rows_of(CROPS, scan.scan_id, crops(Settings(), scan))
            first = rows_of(TESSERACT_OCR, scan.scan_id, tesseract_ocr(Settings(), scan, found))
            true = words(transcript.read_text(encoding="utf-8"))
            results = (
                f"{name} {trial(Settings(ocr=ocr, newspapers=UNMENDED), scan, found, first, true)}"
                for name, ocr in TRIALS.items()
            )
            print(f"{image.parent.name}/{image.name}, {true.total():,} words: {'; '.join(results)}", flush=True)


if __name__ == "__main__":
    main()

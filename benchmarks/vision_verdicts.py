"""How a vision model's replies would be judged: true ones, and planted faults, against Tesseract's real reading.

python -m benchmarks.vision_verdicts SCAN... [--language deu]

Each scan needs its transcribed PAGE-XML beside it. Its regions are the crops, and their text is the true reply.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

from newspaper_assets.crops.delivered import delivered_crops, delivered_reading
from newspaper_assets.crops.records import crop_columns
from newspaper_assets.crops.tables import CROPS
from newspaper_assets.intake.reading import load_image
from newspaper_assets.intake.records import Scan
from newspaper_assets.ocr.first_reading import tesseract_ocr
from newspaper_assets.ocr.readings import first_readings
from newspaper_assets.ocr.tables import TESSERACT_OCR
from newspaper_assets.ocr.vision_reading import judge
from typecase.graph.tables import rows_of
from typecase.home.settings import Settings
from typecase.images.straight import Frame
from typecase.intake.locations import Location
from typecase.ocr.vision import Reply


def replies(true: str, others: list[str]) -> dict[str, str]:
    """All end in `stop`, so that only the comparison with Tesseract can catch them."""
    as_long = " ".join(other for other in others if other != true)[: len(true)]
    return {
        "true": true,
        "another region's text": as_long,
        "said twice": f"{true}\n{true}",
        "last words 20 times": true + f" {' '.join(true.split()[-3:])}" * 20,
        "first third only": true[: len(true) // 3],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", type=Path, nargs="+")
    parser.add_argument("--language", default="deu")
    options, settings = parser.parse_args(), Settings()
    verdicts: dict[str, Counter[str]] = defaultdict(Counter)
    for image in options.scans:
        scan = Scan(image.stem, image.stem, str(image), language=options.language, image=Location(str(image)))
        xml, (height, width) = image.with_suffix(".xml").read_bytes(), load_image(scan, settings.limits).shape
        found = crop_columns(delivered_crops(xml, width, height), Frame(width, height), "true")
        crops = rows_of(CROPS, scan.scan_id, found)
        firsts = first_readings(crops, rows_of(TESSERACT_OCR, scan.scan_id, tesseract_ocr(settings, scan, crops)))
        truths = list(delivered_reading(xml, width, height, options.language)["text"])
        for first, true in zip(firsts, truths, strict=True):
            for name, text in replies(true, truths[first.crop :] + truths[: first.crop]).items() if true else ():
                size = "20 words or more" if len(true.split()) >= 20 else "under 20 words"
                verdicts[f"{size}, {name}"][judge(Reply(text, "stop"), first)[0]] += 1
    for name, counts in sorted(verdicts.items()):
        print(f"{name}: {counts['ok']} of {counts.total()} used; {dict(counts)}")


if __name__ == "__main__":
    main()

"""Measures the CPU of all newspaper enrichment against plain Tesseract on the same pages.

Run `python -m benchmarks.enrichment HOME`, with a new folder, which is left for you to look at. It needs the
`tesseract` program.
"""

import sys
from pathlib import Path
from tempfile import NamedTemporaryFile

from PIL import Image

from benchmarks.commands import cost_of, typecase
from benchmarks.corpus import corpus_folder
from newspaper_assets.intake.reading import load_image
from newspaper_assets.intake.records import load_scans
from newspaper_assets.pipeline import NEWSPAPERS
from typecase.home import open_home
from typecase.home.settings import Limits

SOURCES = {
    "eng": ["packages/batch_dlc_manyyears_ver01", "packages/tiff-issue-chicopee"],
    "deu": [f"pages/neue-zuercher-zeitung/*_{year}????_*.tif" for year in (1857, 1887, 1922)],
}
PLAIN_DATA = {"eng": "eng", "deu": "frk"}


def main() -> None:
    folder = Path(sys.argv[1])
    for language, patterns in SOURCES.items():
        paths = [path for pattern in patterns for path in (corpus_folder() / "newspapers").glob(pattern)]
        typecase(folder, "newspapers", *paths, "--language", language, "--until", "newspaper_reading_order")
    enrichment, home, plain = typecase(folder, "run", "--workers", 1).cpu, open_home(folder), []
    for shard in NEWSPAPERS.shards(home):
        for scan in (scan for scan in load_scans(home.registry("newspapers"), shard) if scan.image):
            with NamedTemporaryFile(suffix=".pgm") as page:
                Image.fromarray(load_image(scan, Limits())).save(page.name)
                data = PLAIN_DATA[scan.language or "eng"]
                plain.append(cost_of("tesseract", page.name, "-", "-l", data, "--psm", 3).cpu)
    print(f"{len(plain)} pages: everything after reading order {enrichment:.0f} s, plain Tesseract {sum(plain):.0f} s")
    print(f"{enrichment / sum(plain):.2f} times its CPU, with start-up and the loading of models")


if __name__ == "__main__":
    main()

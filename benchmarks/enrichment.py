"""Measures the CPU of all newspaper enrichment against plain Tesseract on the same pages.

Run `python benchmarks/enrichment.py HOME`, with a new folder, which is left for you to look at. It reads the corpus
from TYPECASE_CORPUS or ../shared/data, and needs the `tesseract` program.
"""

import os
import resource
import subprocess
import sys
from tempfile import NamedTemporaryFile

from PIL import Image

from ib_assets.endmatter.labels import corpus_folder
from newspaper_assets.assets import NEWSPAPERS
from newspaper_assets.intake import load_image, load_scans
from typecase.home import open_home
from typecase.settings import Limits

SOURCES = {
    "eng": ["packages/batch_dlc_manyyears_ver01", "packages/tiff-issue-chicopee"],
    "deu": [f"pages/neue-zuercher-zeitung/*_{year}????_*.tif" for year in (1857, 1887, 1922)],
}
PLAIN_DATA = {"eng": "eng", "deu": "frk"}


def cpu_of(*command: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    ended = subprocess.run(list(map(str, command)), capture_output=True, env=os.environ | {"OMP_THREAD_LIMIT": "1"})
    # The Evening Star's batch lists issues that the sample lacks, which are rejected.
    if ended.returncode not in (0, 3):
        sys.exit(ended.stderr.decode())
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def typecase(*arguments: object) -> float:
    program = "from orchestration.cli import main; main()"
    return cpu_of(sys.executable, "-c", program, *arguments, "--home", sys.argv[1], "--workers", 1)


def main() -> None:
    for language, patterns in SOURCES.items():
        paths = [path for pattern in patterns for path in (corpus_folder() / "newspapers").glob(pattern)]
        typecase("newspapers", *paths, "--language", language, "--until", "newspaper_reading_order")
    enrichment, home, plain = typecase("run"), open_home(sys.argv[1]), []
    for shard in NEWSPAPERS.shards(home):
        for scan in (scan for scan in load_scans(home.registry("newspapers"), shard) if scan.image):
            with NamedTemporaryFile(suffix=".pgm") as page:
                Image.fromarray(load_image(scan, Limits())).save(page.name)
                plain.append(cpu_of("tesseract", page.name, "-", "-l", PLAIN_DATA[scan.language or "eng"], "--psm", 3))
    print(f"{len(plain)} pages: everything after reading order {enrichment:.0f} s, plain Tesseract {sum(plain):.0f} s")
    print(f"{enrichment / sum(plain):.2f} times its CPU, with start-up and the loading of models")


if __name__ == "__main__":
    main()

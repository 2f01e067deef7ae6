"""Starts `transformers serve` on loopback, and has a small vision model read a line of print and a blank through it.

python -m benchmarks.vision_server PYTHON [HUB_NAME]

The server of transformers 5.3, which Typecase pins, takes no request. PYTHON is that of another environment, with
'transformers[serving]>=5.27', torchvision, pillow and num2words.
"""

import argparse
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import polars as pl
from PIL import Image, ImageDraw, ImageFont
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from newspaper_assets.crops.tables import CROPS
from newspaper_assets.intake.records import Scan
from newspaper_assets.ocr.second_reading import neural_ocr
from newspaper_assets.ocr.tables import TESSERACT_OCR
from typecase.home.settings import Models, Settings, Vision
from typecase.intake.locations import Location

PRINTED = "The steamer left the harbour on Monday."
WIDTH, HEIGHT = 800, 100


@contextmanager
def serving(python: str) -> Iterator[str]:
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    # The `transformers` command itself would first ask PyPI for a newer version.
    command = [python, "-c", "from transformers.cli.transformers import app; app()", "serve", "--host", "127.0.0.1"]
    command += ["--port", str(port), "--device", "cpu", "--dtype", "float32", "--log-level", "warning"]
    with subprocess.Popen(command) as server:

        @retry(retry=retry_if_exception_type(httpx.ConnectError), wait=wait_fixed(1), stop=stop_after_delay(180))
        def wait_until_up() -> None:
            if server.poll() is not None:
                raise SystemExit("The server did not start.")
            httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False)

        try:
            wait_until_up()
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def sample(folder: Path) -> tuple[Scan, pl.DataFrame, pl.DataFrame]:
    """A page of two crops, with a first reading that is right about both."""
    page = Image.new("L", (WIDTH, 2 * HEIGHT), 240)
    ImageDraw.Draw(page).text((20, 25), PRINTED, 0, ImageFont.load_default(40))
    page.save(path := folder / "page.png")
    crops, firsts = [], []
    for crop, text in enumerate((PRINTED, "")):
        box = {"x0": 0, "y0": crop * HEIGHT, "x1": WIDTH, "y1": (crop + 1) * HEIGHT}
        words = [{"text": word, "line": 0, **box, "confidence": 0.95} for word in text.split()]
        crops.append({"crop": crop, "shape": "text", "straight_box": list(box.values()), "skew": 0})
        firsts.append({"crop": crop, "text": text, "words": words, "fraktur": False, "engine": "tesseract"})
    scan = Scan("scan", "issue", str(path), image=Location(str(path)))
    return scan, pl.DataFrame(crops, CROPS.schema), pl.DataFrame(firsts, TESSERACT_OCR.schema)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python")
    parser.add_argument("model", nargs="?", default="HuggingFaceTB/SmolVLM-256M-Instruct")
    options = parser.parse_args()
    with TemporaryDirectory() as folder, serving(options.python) as url:
        vision = Vision(url=url, concurrency=1, attempts=1, timeout_seconds=400, max_tokens=32)
        started = time.monotonic()
        rows = neural_ocr(Settings(models=Models(second_ocr=options.model), vision=vision), *sample(Path(folder)))
    for name, text, status, reason in zip(
        ("print", "blank"), rows["text"], rows["status"], rows["reason"], strict=True
    ):
        print(f"{name}: {status}{f' ({reason})' if reason else ''}: {text!r}")
    print(f"{time.monotonic() - started:.0f} s, with loading the model")


if __name__ == "__main__":
    main()

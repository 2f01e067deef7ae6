"""A book and a newspaper issue with the faults that "Pages to check" should list."""

import re

import numpy as np
from PIL import Image, ImageFilter

from orchestration.app.demo import manuscript
from orchestration.app.demo.typesetting import typeset
from tests.newspaper_assets.deliveries import mets
from tests.orchestration.app.viewer.test_mended_scan import write_page

HEAD = "THE FERRY AT WEND."
MISREAD_HEADS = {2: "tlie ferry at vvend", 5: "the fcrry at wend"}
GARBLED_PAGES = (6, 7)


def flawed_book():
    """Return a book with two running heads that are too misread to be found, and a garbled chapter."""
    pages = typeset(manuscript("ferry.txt"), HEAD)
    for number, head in MISREAD_HEADS.items():
        pages[number] = f"{head}\n{pages[number].split(chr(10), 2)[2]}"
    for number in GARBLED_PAGES:
        pages[number] = re.sub(
            r"\b([a-z])([a-z]{2})([a-z]+)", lambda m: f"{m[2]}{m[1].upper()}{m[3][::-1]}", pages[number]
        )
    return {"barcode_src": "flawed", "language_gen": "eng", "text_by_page_src": pages}


def write_flawed_issue(folder):
    """Write two garbled pages, and one whose article lies on a photograph."""
    folder.mkdir()
    write_page(folder, 1, "The corncil rnet on Tuesdav and resolvcd tliat\nthe bridqe shoukl be bnilt at onee", 0.3)
    write_page(folder, 2, "The wool fnir is pnt off nntil the flcods\nhave gonc down at tlie ferrv honse", 0.4)
    write_page(folder, 3, "\n".join(typeset(manuscript("ferry.txt"), HEAD)[0].splitlines()[4:]), 0.95)
    blots = np.random.default_rng(0).integers(0, 170, (24, 20), np.uint8)
    Image.fromarray(blots).resize((1000, 1200)).filter(ImageFilter.GaussianBlur(9)).save(folder / "3.png")
    (folder / "mets.xml").write_text(mets(*([f"{number}.png", f"{number}.xml"] for number in (1, 2, 3))))

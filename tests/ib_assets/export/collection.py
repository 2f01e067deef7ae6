"""A small collection with known copies, and ways to read its exports."""

import json
import random

import pyarrow.parquet as pq

from orchestration.app.demo import ferry_pages, manuscript
from orchestration.app.demo.typesetting import typeset
from tests.orchestration.running import typecase
from typecase.reader import BookDataset

ODD_IDS = ["../../escape", "CON", "Same", "same", "Война", "書" * 120, "uc1.ark+=13960=t1"]
OLD_TYPE = "“The ﬁrſt of the ﬂood came over the meadow in the night,” ſaid the ferryman to his paſſengers."
FERRY, SECOND, THIRD = 'ferry:1"&', "second", "third"
"""One book, from its best reading to its worst. The second has an appendix, which `offprint` reads worse."""
TITLE = 'The <b>"Ferry"</b> | & Co.'
LIKE_MARKUP = 'He chalked </p><aside data-cluster="x:1"> on the gate, &c. & left it there for the whole town to see.'
VOLUME_COUNT = len(ODD_IDS) + 7


def misread(pages, share, seed):
    chance = random.Random(seed)
    return [
        "".join(chance.choice("xzqj") if c.islower() and chance.random() < share else c for c in page) for page in pages
    ]


def row(barcode, pages, language="eng", year=None, rights=None, title=None):
    described = {"date1_src": year, "hathitrust_data_ext": {"rights_code": rights}, "title_src": title}
    return {"barcode_src": barcode, "language_gen": language, "text_by_page_src": pages, **described}


def write_rows(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(each) + "\n" for each in rows))
    return path


def write_collection(folder):
    clock, ferry = manuscript("uhr.txt"), manuscript("ferry.txt")
    opening = ferry[: ferry.index("# CHAPTER II.")]
    news = [line for line in manuscript("courier.txt").splitlines() if len(line) > 200]
    appendix = typeset("\n".join(["# CHAPTER IV.", *news[:2]]), "THE FERRY AT WEND.")
    rows = [
        row(FERRY, ferry_pages(), year="1871", rights="ic", title=TITLE),
        *(row(barcode, [f"{OLD_TYPE} {barcode}."]) for barcode in ODD_IDS),
        row(THIRD, misread(ferry_pages(), 0.03, 1), rights="pd"),
        row(SECOND, misread(ferry_pages(), 0.006, 2) + appendix, year="1902", rights="pd"),
        row("offprint", misread(appendix, 0.035, 4)),
        row("007", typeset(clock, "Die Turmuhr."), "deu", "1850", "Public domain, says the library"),
        row("medley", misread(typeset(opening + "\n".join(["# CHAPTER II.", *news[2:7]]), "A MEDLEY."), 0.04, 3)),
        row("chalk", [LIKE_MARKUP]),
    ]
    return write_rows(folder / "rows.jsonl", rows)


def export(home, out, *options, status=0):
    return typecase("export", "books", out, *options, "--home", home, status=status)


def dataset_rows(out):
    return [each for path in sorted(out.glob("data/*")) for each in pq.read_table(path).to_pylist()]


def books(home, out, *options):
    export(home, out, *options)
    return {book.barcode: book for book in BookDataset(dataset_rows(out))}


def files(home, out, style, *options):
    export(home, out, "--format", style, *options)
    return {path.stem: path.read_text(encoding="utf-8") for path in out.iterdir() if path.name != "README.md"}

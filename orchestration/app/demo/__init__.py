"""The demo: a small collection, written for Typecase with the faults of real scans, and run through both pipelines."""

import io
import json
import os
import shlex
import shutil
import sys
import zipfile
from contextlib import redirect_stdout
from importlib.resources import files
from pathlib import Path

from orchestration.app.commands.sources import BookSources, NewspaperSources
from orchestration.app.commands.update import update
from orchestration.app.demo.typesetting import typeset
from orchestration.app.exporting.books import export_books
from orchestration.app.exporting.newspapers import export_newspapers
from orchestration.app.viewer import VIEWER_PORT
from orchestration.execution.progress import on_one_line, say
from orchestration.pipelines import BOOKS, NEWSPAPERS
from typecase.home import open_home
from typecase.home.files import replacing, write_text
from typecase.models import DOWNLOADING

SUGGESTIONS = (
    "sql \"select page, role, text from book_lines where role <> 'body'\"",
    'sql "select type, headline, text from newspaper_articles"',
    "export books english --language eng --no-duplicates",
    "report books",
    "report newspapers",
    "search '\"the ferry\" bridge'",
    "ui",
)

_TITLE_PAGE = "THE\n\nFERRY AT WEND\n\nA PARISH HISTORY\n\nPRINTED FOR THE SUBSCRIBERS\n\n1871"
_CONTENTS = (
    "CONTENTS.\n\nPAGE\nI. The Crossing . . . . . . 1\nII. The Printer . . . . . . 4\nIII. The Bridge . . . . . . 7"
)
_PLATE = "^ .,-■ ii' /\\\n\n|l ~'j ^^ ;: •\n\n,, _ -^ r'/ ■■\n\nFig. 1. The ferry, from the northern bank."
_CATALOGUE = "file,title,year\nferry-at-wend.zip,The Ferry at Wend,1871\noffprint.txt,The Bridge: an offprint,1872\n"


def manuscript(name: str) -> str:
    """Return the text of one of the demo's bundled files."""
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def ferry_pages() -> list[str]:
    """Return the pages of a book with front matter, a plate in mid-sentence, a rescanned page and a scanner's stamp."""
    body = typeset(manuscript("ferry.txt"), "THE FERRY AT WEND.")
    body.insert(5, body[4].replace("the", "tlie", 2).replace("m", "rn", 2))
    body.insert(1, _PLATE)
    return [f"{page}\n\nDigitized by Google" if page else "" for page in (_TITLE_PAGE, "", _CONTENTS, *body)]


def write_sample(folder: Path) -> list[Path]:
    """Write two books, a zip of page files and a dataset row, and return their paths."""
    archive, rows = folder / "ferry-at-wend.zip", folder / "institutional-rows.jsonl"
    with replacing(archive) as scratch, zipfile.ZipFile(scratch, "w") as pages:
        for number, page in enumerate(ferry_pages(), 1):
            # A `ZipInfo` has a fixed date, so the archive is the same every time.
            pages.writestr(zipfile.ZipInfo(f"ferry-at-wend/{number:08}.txt"), page)
    row = {
        "barcode_src": "turmuhr",
        "title_src": "Die Turmuhr",
        "language_gen": "deu",
        "text_by_page_src": typeset(manuscript("uhr.txt"), "Die Turmuhr.", "⸗"),
    }
    write_text(rows, json.dumps(row, ensure_ascii=False) + "\n")
    return [archive, rows]


def write_offprint(folder: Path) -> Path:
    """Write the ferry book's last chapter again with worse OCR, and return its path."""
    ferry = manuscript("ferry.txt")
    pages = typeset(ferry[ferry.index("# CHAPTER III.") :], "THE BRIDGE.")
    write_text(
        path := folder / "offprint.txt",
        "\f".join(page.replace("the", "tlie", 4).replace("was", "w^as") for page in pages),
    )
    return path


def clean_books(path: str, workers: int | None, *more: Path, catalogue: Path | None = None) -> None:
    """Add the sample books and any `more` to the home, clean them, and export them."""
    home = open_home(path, create=True)
    update(path, workers, sources=BookSources([*write_sample(home.path / "sample"), *more], catalogue))
    export_books(home, home.path / "exports" / "markdown", "markdown")
    export_books(home, home.path / "exports" / "dataset", "institutional")


def read_newspapers(path: str, workers: int | None, *, downloads: bool) -> None:
    """Add the sample newspapers to the home, read them, and export them."""
    from orchestration.app.demo.newspaper import write_newspaper, write_reprint

    home = open_home(path, create=True)
    write_newspaper(folder := home.path / "sample" / "newspaper")
    switches = [f"enrichment.{name}={downloads}" for name in DOWNLOADING]
    update(path, workers, None, switches, sources=NewspaperSources([folder], write_reprint(folder), "eng"))
    for style in ("text", "overlay"):
        export_newspapers(home, home.path / "exports" / "newspaper", style)
    export_newspapers(home, home.path / "exports" / "newspaper-dataset", "institutional")


def run_demo(path: str, workers: int | None, *, downloads: bool = True) -> None:
    """Run both pipelines on the sample collection, and say what to try next."""
    sample = open_home(path, create=True).path / "sample"
    write_text(catalogue := sample / "books.csv", _CATALOGUE)
    if downloads:
        say("Entities, subjects and embeddings download 1 GB of models once. `--no-downloads` goes without them.")
    # The commands' own summaries would break into the line of progress, so they follow it.
    with redirect_stdout(summaries := io.StringIO()):
        with on_one_line("books", [step.name for step in BOOKS.steps]):
            clean_books(path, workers, write_offprint(sample), catalogue=catalogue)
        with on_one_line("newspapers", [step.name for step in NEWSPAPERS.steps]):
            read_newspapers(path, workers, downloads=downloads)
    print(f"\n{summaries.getvalue()}", end="")
    # `make demo` runs it from a virtual environment that the user has not activated.
    program = "typecase" if shutil.which("typecase") else os.path.relpath(Path(sys.executable).with_name("typecase"))
    where = f"--home {shlex.quote(path)}"
    print("\nNext, look at the exports, or try:")
    for suggestion in SUGGESTIONS:
        print(f"  typecase {suggestion} {where}")
    print(f"\nTo read, search and correct it, run this and open http://127.0.0.1:{VIEWER_PORT}:")
    print(f"  {shlex.quote(program)} view {where}")

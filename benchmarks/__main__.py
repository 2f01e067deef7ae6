"""Runs the benchmarks, for `make bench`: `python -m benchmarks [NAME]...`. All of them together take hours."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.commands import typecase
from benchmarks.corpus import corpus_folder
from newspaper_assets.stories.labels import OWN_LABELS
from typecase.network import disable_telemetry

BOOKS, NEWSPAPERS, SCRATCH = "a home of the sample volumes", "a home of the sample scans", "a new folder"
LABELLED = "a home of the pages whose stories are labelled"
TRANSCRIBED, WHOLE = "the folder that `page_text` leaves", "a home of the sample volumes and issues"
ISSUES = "a home of the sample issues"
BENCHMARKS = {
    **dict.fromkeys(("books", "parent", "book_steps", "neural", "large_books", "large_scans", "duplicates"), ()),
    "scale": (SCRATCH,),
    "sizing": (SCRATCH,),
    "search": (SCRATCH,),
    "enrichment": (SCRATCH,),
    "kills": (SCRATCH,),
    **dict.fromkeys(("debris", "endmatter", "sentences", "topics", "paragraph_languages"), ()),
    **dict.fromkeys(("cleanup", "misreadings", "second_copies", "bits_per_byte", "reading_quality"), (BOOKS,)),
    **dict.fromkeys(("paragraph_quality", "variants", "training_sample", "tolerant_search"), (BOOKS,)),
    "pages_to_check": (WHOLE,),
    "read_back": (BOOKS, SCRATCH),
    "page_text": (SCRATCH,),
    "newspaper_mending": (TRANSCRIBED,),
    **dict.fromkeys(("crops", "order", "articles", "entities"), ()),
    **dict.fromkeys(("crop_types", "subjects", "int8", "reprints"), (NEWSPAPERS,)),
    "issue_exports": (ISSUES,),
    "stories": (LABELLED,),
}


@cache
def made(need: str, folder: Path, name: str) -> Path:
    corpus = corpus_folder()
    if need == BOOKS:
        typecase(folder / "books", "books", corpus / "books/volumes")
        return folder / "books"
    if need == WHOLE:
        typecase(folder / "whole", "books", corpus / "books/volumes", "--until", "book_doubtful_pages")
        typecase(folder / "whole", "newspapers", corpus / "newspapers/issues", "--until", "newspaper_doubtful_pages")
        return folder / "whole"
    if need == NEWSPAPERS:
        sources = corpus / "newspapers/pages", corpus / "newspapers/packages"
        typecase(folder / "newspapers", "newspapers", *sources, "--until", "newspaper_articles")
        return folder / "newspapers"
    if need == ISSUES:
        typecase(folder / "issues", "newspapers", corpus / "newspapers/issues", "--until", "newspaper_stories")
        return folder / "issues"
    if need == LABELLED:
        pages = json.loads(OWN_LABELS.read_bytes())
        for language in ("eng", "deu"):
            names = {page["path"] for page in pages if page["language"] == language}
            paths = [corpus / "newspapers" / name for name in names if not name.startswith("issues/")]
            sources = [*sorted(paths), *[corpus / "newspapers/issues"] * (language == "eng")]
            typecase(
                folder / "labelled", "newspapers", *sources, "--language", language, "--until", "newspaper_articles"
            )
        return folder / "labelled"
    if need == TRANSCRIBED:
        if not (folder / "page_text").exists():
            subprocess.run([sys.executable, "-m", "benchmarks.page_text", folder / "page_text"], check=True)
        return folder / "page_text"
    return folder / name


def command_of(name: str, folder: Path) -> list[str | Path]:
    arguments = (made(need, folder, name if need == SCRATCH else "") for need in BENCHMARKS[name])
    return [sys.executable, "-u", "-m", f"benchmarks.{name}", *arguments]


def main() -> None:
    disable_telemetry()
    if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
        sys.exit(f"There is no benchmark {min(unknown)}. They are: {' '.join(BENCHMARKS)}")
    with TemporaryDirectory() as folder:
        failed = []
        for name in sys.argv[1:] or BENCHMARKS:
            print(f"\n== {name}", flush=True)
            failed += [name] if subprocess.run(command_of(name, Path(folder))).returncode else []
    sys.exit(f"These benchmarks failed: {' '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()

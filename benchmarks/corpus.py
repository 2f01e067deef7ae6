"""Finds the sample books and scans, which are not in the repository. docs/accuracy.md lists their sources."""

import csv
import os
import re
from pathlib import Path


def corpus_folder() -> Path:
    return Path(os.environ.get("TYPECASE_CORPUS", "../shared/data"))


def book_truth(name: str) -> list[dict[str, str]]:
    """Return the rows of a tab-separated file in `books/truth`."""
    with (corpus_folder() / "books/truth" / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def book_source(path: str) -> str:
    """Return the `source` that `book_volumes` has for a path in one of those files."""
    return str((corpus_folder() / "books" / path).resolve())


def treebank_sentences() -> dict[str, list[str]]:
    """Return the sentences of each Universal Dependencies sample, by language."""
    return {
        file.stem: re.findall(r"^# text = (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
        for file in sorted(corpus_folder().glob("books/truth/sentences/*.txt"))
    }

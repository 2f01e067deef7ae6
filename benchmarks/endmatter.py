"""Measures the page classifier on unseen volumes, the search for rescans, and the speed of both.

Run `python -m benchmarks.endmatter`.
"""

import csv
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from random import Random

from rapidfuzz import fuzz, process
from sklearn.metrics import accuracy_score, f1_score  # type: ignore[import-untyped]

from benchmarks.corpus import corpus_folder
from ib_assets.endmatter.classifier import KINDS, classify_pages
from ib_assets.endmatter.labels import labelled_volumes, read_pages
from ib_assets.endmatter.train import split_works, train
from ib_assets.pages.rescans import SHORTEST_FULL_PAGE, find_rescans
from typecase.text.simhash import simhashes

FOLDS = 5


def report_endmatter(corpus: Path) -> None:
    volumes = labelled_volumes(corpus)
    works = split_works(volumes)
    names = sorted(works)
    Random(0).shuffle(names)
    labelled: list[tuple[str, str]] = []
    every_page: list[tuple[bool, bool]] = []
    for fold in range(FOLDS):
        unseen = names[fold::FOLDS]
        model = train([copies for name, copies in works.items() if name not in unseen])
        for volume in (volume for volume in volumes if volume.work in unseen):
            found = classify_pages(volume.pages, model)
            for page, kind in volume.labels.items():
                # A page of specks has no letters, so the classifier calls it blank.
                blank = "body" if found[page].matter == "body" else "otherendmatter"
                labelled.append((kind, blank if found[page].kind == "blank" else found[page].kind))
            body = [page for page, kind in volume.labels.items() if kind == "body"]
            pairs = [
                (min(body) <= n <= max(body), p.matter == "body") for n, p in enumerate(found) if p.kind != "blank"
            ]
            every_page += pairs
            if wrong := [is_body for is_body, guess in pairs if is_body != guess]:
                print(f"  {volume.name}: {sum(wrong)} body pages lost, {wrong.count(False)} endmatter pages let in")

    truth, guesses = zip(*labelled, strict=True)
    print(f"{len(truth)} labelled pages, {len(every_page)} printed pages, {len(volumes)} volumes")
    print("  labels:", {kind: truth.count(kind) for kind in KINDS})
    for name, kinds, bodies in (
        ("classifier", guesses, [guess for _, guess in every_page]),
        ("always body", ["body"] * len(truth), [True] * len(every_page)),
    ):
        on_labelled = accuracy_score([kind == "body" for kind in truth], [kind == "body" for kind in kinds])
        on_all = accuracy_score([is_body for is_body, _ in every_page], bodies)
        scores = f1_score(truth, kinds, labels=KINDS, average=None, zero_division=0)
        each = ", ".join(f"{kind} {score:.3f}" for kind, score in zip(KINDS, scores, strict=True))
        print(f"{name}: accuracy {on_all:.3f} on all pages, {on_labelled:.3f} on labelled pages; F1 {each}")


def report_rescans(corpus: Path, volumes: dict[str, list[str]]) -> None:
    for name, pages in volumes.items():
        for rescan in find_rescans(pages, simhashes(pages)):
            print(f"{name}: {rescan}")
    with (corpus / "books/truth/duplicates.tsv").open(encoding="utf-8") as table:
        copies = [row for row in csv.DictReader(table, delimiter="\t") if "two copies" in row["relation"]]
    for row in copies:
        first, second = (volumes[Path(row[side]).parts[1]] for side in "ab")
        outcomes = []
        for page in range(3, len(first) - 3, 2):
            nearby = second[max(0, page - 20) : page + 20]
            twin = process.extractOne(first[page], nearby, scorer=fuzz.ratio, score_cutoff=80)
            if twin and len(first[page]) >= SHORTEST_FULL_PAGE:
                pages = [*first[page - 3 : page + 1], twin[0], *first[page + 1 : page + 4]]
                outcomes.append(any({r.page, r.duplicate_of} == {3, 4} for r in find_rescans(pages, simhashes(pages))))
        print(f"{Path(row['a']).parts[1]}: {sum(outcomes)} of {len(outcomes)} planted second scans found")


def report_speed(volumes: dict[str, list[str]]) -> None:
    def seconds(work: Callable[[str], object]) -> float:
        work(next(iter(volumes)))
        start = time.process_time()
        for name in volumes:
            work(name)
        return time.process_time() - start

    hashes = {name: simhashes(pages) for name, pages in volumes.items()}
    unit = seconds(lambda name: zlib.compress("\n".join(volumes[name]).encode(), 6))
    print(f"simhashes: {seconds(lambda name: simhashes(volumes[name])) / unit:.2f} of zlib")
    print(f"rescans: {seconds(lambda name: find_rescans(volumes[name], hashes[name])) / unit:.2f} of zlib")
    print(f"endmatter: {seconds(lambda name: classify_pages(volumes[name])) / unit:.2f} of zlib")


if __name__ == "__main__":
    sample = {folder.name: read_pages(folder) for folder in sorted((corpus_folder() / "books/volumes").iterdir())}
    report_rescans(corpus_folder(), sample)
    report_speed(sample)
    report_endmatter(corpus_folder())

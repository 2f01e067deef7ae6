"""Prints 60 random paragraphs of `--preset training`, to be read and labelled, and the share of text that it keeps.

Run `python -m benchmarks.training_sample HOME [SEED]`, on a home that holds the sample volumes.
"""

import json
import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.commands import typecase

PARAGRAPHS, REPORTED_SEED = 60, 11


def main() -> None:
    seed = int(sys.argv[2]) if len(sys.argv) > 2 else REPORTED_SEED
    with TemporaryDirectory() as folder:
        out = Path(folder)
        typecase(Path(sys.argv[1]), "export", "books", out, "--preset", "training", "--format", "jsonl")
        rows = [json.loads(line) for file in sorted(out.glob("*.jsonl")) for line in file.read_bytes().splitlines()]
        card = (out / "README.md").read_text(encoding="utf-8")
    for number, row in enumerate(random.Random(seed).sample(rows, PARAGRAPHS), 1):
        print(f"[{number}] {row['id']} {row['misread']:.2%}\n{row['text']}\n")
    print(*(line for line in card.splitlines() if line.startswith("|")), sep="\n")
    print(f"{len({row['volume_id'] for row in rows})} volumes, in {sorted({row['language'] for row in rows})}")


if __name__ == "__main__":
    main()

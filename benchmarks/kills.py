"""Kills an export, a withdrawal and an OCR run at seeded random moments, and checks what a rerun ends with.

`python -m benchmarks.kills FOLDER [TIMES]`. Each rerun must leave the tables and exports that a calm run leaves.
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from random import Random

import polars as pl

from benchmarks.commands import typecase
from orchestration.app.demo import ferry_pages, write_offprint
from orchestration.app.demo.newspaper import write_newspaper

PROGRAM = (sys.executable, "-c", "from orchestration.app.cli import main; main()")
TIMES = 100


def outcome(home: Path) -> dict[str, str]:
    """Return a digest of every table's rows and every exported file, hidden ones too."""
    digests = {}
    for file in [*home.glob("tables/*/*.parquet"), *filter(Path.is_file, home.glob("exports/**/*"))]:
        content = str(pl.read_parquet(file).rows()).encode() if file.suffix == ".parquet" else file.read_bytes()
        digests[str(file.relative_to(home))] = hashlib.sha256(content).hexdigest()
    return digests


def measure(name: str, start: Path, arguments: tuple[object, ...], times: int) -> bool:
    home = start.with_name("home")

    def reset() -> None:
        shutil.rmtree(home, ignore_errors=True)
        shutil.copytree(start, home)

    reset()
    seconds, calm = typecase(home, *arguments).wall, outcome(home)
    chance, killed, wrong = Random(name), 0, []
    while killed < times:
        reset()
        command = list(map(str, (*PROGRAM, *arguments, "--home", home)))
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, start_new_session=True, **quiet) as process:
            time.sleep(moment := chance.uniform(0.1, 1) * seconds)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        if process.returncode != -signal.SIGKILL:
            continue
        killed += 1
        typecase(home, *arguments)
        if differing := sorted({file for file, _ in outcome(home).items() ^ calm.items()}):
            wrong.append(moment)
            print(f"  killed at {moment:.2f} s of {seconds:.1f}: {', '.join(differing[:5])}", flush=True)
    print(f"{name}: {times - len(wrong)} of {times} reruns end as a calm run does", flush=True)
    return not wrong


def main(folder: Path, times: int) -> None:
    (sources := folder / "sources").mkdir(parents=True)
    for village in ("Orm", "Ure"):
        (sources / f"{village}.txt").write_text("\f".join(ferry_pages()).replace("Wend", village), encoding="utf-8")
    write_offprint(sources)
    books, exports = folder / "books", folder / "home/exports"
    typecase(books, "books", sources, "--set", "books.shard_size=2")
    for style in ("institutional", "jsonl"):
        typecase(books, "export", "books", books / "exports" / style, "--format", style)
    write_newspaper(folder / "scans")
    typecase(scans := folder / "newspapers", "newspapers", folder / "scans", "--no-run")
    held = [
        measure("export", books, ("export", "books", exports / "institutional", "--no-duplicates"), times),
        measure("withdrawal", books, ("withdraw", sources / "Orm.txt"), times),
        measure("OCR", scans, ("run", "--until", "newspaper_tesseract_ocr"), times),
    ]
    sys.exit(not all(held))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else TIMES)

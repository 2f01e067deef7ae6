"""Runs the real command line, and looks at what it left in a home."""

import io
import json
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import dagster as dg

from ib_assets.pipeline import BOOKS
from orchestration.app.cli import main
from orchestration.app.demo import ferry_pages
from orchestration.instance import open_instance
from orchestration.pipelines import TABLES
from typecase.home import Home
from typecase.home.storage import Partition

PROGRAM = str(Path(sys.executable).with_name("typecase"))
BOOK_TABLES = [step.table for step in BOOKS.steps]
_GIVE_UP_SECONDS = 1000


@dataclass(frozen=True)
class Said:
    out: str
    err: str


def typecase(*arguments, status=0):
    """Run a command in this process, which saves the seconds that importing Dagster takes."""
    out, err, ended = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO(), 0
    with redirect_stdout(out), redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            ended = stop.code
    out.seek(0)
    said = Said(out.read(), err.getvalue())
    assert ended == status, said
    return said


def start(*arguments, log):
    """Run a command as a shell would, in a process group of its own."""
    with log.open("w") as file:
        return subprocess.Popen(
            [PROGRAM, *map(str, arguments)],
            stdout=file,
            stderr=file,
            start_new_session=True,
            # Tests that were started in the background would pass on their deafness to Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )


def wait_until(condition, process, pause=0.05):
    deadline = time.monotonic() + _GIVE_UP_SECONDS
    while not condition():
        assert process.poll() is None, "the command ended first"
        assert time.monotonic() < deadline, "the command hangs"
        time.sleep(pause)


def sql(home, query):
    lines = typecase("sql", query, "--format", "jsonl", "--home", home).out.splitlines()
    return [tuple(json.loads(line).values()) for line in lines]


def write_book(path, village):
    """The demo's book, about another village."""
    path.parent.mkdir(exist_ok=True)
    path.write_text("\f".join(ferry_pages()).replace("Wend", village), encoding="utf-8")
    return path


def file_stamps(home):
    return {f"{path.parent.name}/{path.stem}": path.stat().st_mtime_ns for path in home.glob("tables/*/*.parquet")}


def rewritten(home, before):
    return {name for name, stamp in file_stamps(home).items() if before.get(name) != stamp}


def computed_so_far(home):
    counts = Counter()
    with open_instance(Home(home)) as instance:
        for table in TABLES:
            for record in instance.fetch_materializations(dg.AssetKey(table.name), limit=100).records:
                counts[table.name] += record.asset_materialization.metadata["items computed"].value
    return counts


def computed_by(home, *arguments):
    """How many items each asset computed during a command."""
    before = computed_so_far(home)
    typecase(*arguments, "--home", home)
    return dict(computed_so_far(home) - before)


def data_versions(home):
    return {
        f"{table.name}/{path.stem}": Partition(Home(home), table, path.stem).manifest.data_version
        for table in TABLES
        for path in home.glob(f"tables/{table.name}/*.parquet")
    }

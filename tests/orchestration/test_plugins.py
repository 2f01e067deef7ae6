"""The example plugin is installed with pip, and used from the command line."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.orchestration.running import PROGRAM, typecase

EXAMPLE = Path(__file__).parents[2] / "examples/plugin"
LEAVES = """<leaves><leaf number="iv"><para><row>The tide came in over the</row><row>flats at noon.</row></para></leaf>
<leaf><para><row>It went out again at dusk.</row></para></leaf></leaves>"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--quiet", "--disable-pip-version-check"]
    source = shutil.copytree(EXAMPLE, folder / "source")
    subprocess.run([sys.executable, "-m", "pip", "install", *offline, "--target", folder / "site", source], check=True)
    return folder / "site"


def run_with(site, *command, status=0, **variables):
    variables = os.environ | variables | {"PYTHONPATH": str(site)}
    ended = subprocess.run(list(map(str, command)), env=variables, capture_output=True, text=True, check=False)
    assert ended.returncode == status, ended.stderr
    return ended.stdout + ended.stderr


def test_its_format_is_read_and_its_asset_is_like_any_other(installed, home, tmp_path):
    def command(*arguments):
        return run_with(installed, PROGRAM, *arguments, "--home", home)

    assert "book_lengths" in command("status")
    (book := tmp_path / "tides.xml").write_text(LEAVES)
    command("books", book)
    query = """select format, sum(words)::int as words from book_lengths join book_volumes using (volume_id)
               where volume_id like 'tides%' group by format"""
    assert json.loads(command("sql", query, "--format", "jsonl")) == {"format": "leaves", "words": 15}
    assert "Everything is up to date." in command("status")
    group = "from orchestration.definitions import defs; print(defs.resolve_assets_def('book_lengths').specs)"
    assert "group_name='books_lengths'" in run_with(installed, sys.executable, "-c", group, TYPECASE_HOME=str(home))

    # This process has no plugin, as after it is uninstalled.
    typecase("withdraw", book, "--home", home)
    assert not list(home.glob("tables/book_lengths/*.parquet"))


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("lengths.py", "import polars as pl", "import absent", "cannot be loaded"),
        ("lengths.py", '"book_lengths"', '"book_stats"', "there is a table book_stats already"),
        ("__init__.py", 'roots=("leaves",)', 'roots=("alto",)', "is that of alto"),
    ],
)
def test_a_faulty_plugin_is_named(installed, demo_home, tmp_path, file, old, new, message):
    site = shutil.copytree(installed, tmp_path / "site", ignore=shutil.ignore_patterns("__pycache__"))
    (path := site / "typecase_example" / file).write_text(path.read_text().replace(old, new))
    said = run_with(site, PROGRAM, "status", "--home", demo_home, status=2)
    assert message in said
    assert "Mend or uninstall" in said
    assert "Traceback" not in said

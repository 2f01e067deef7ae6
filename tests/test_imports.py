import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FORBIDDEN = {
    "typecase": {"ib_assets", "newspaper_assets", "orchestration", "dagster"},
    "ib_assets": {"newspaper_assets", "orchestration", "dagster"},
    "newspaper_assets": {"ib_assets", "orchestration", "dagster"},
}


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


@pytest.mark.parametrize("package", [name for name in FORBIDDEN if (ROOT / name).is_dir()])
def test_imports_run_one_way(package):
    imports = {(path, name) for path in (ROOT / package).rglob("*.py") for name in imported_packages(path)}
    assert imports
    assert not {(path, name) for path, name in imports if name in FORBIDDEN[package]}


@pytest.mark.parametrize("command", [[], ["books"], ["export", "books"]])
def test_help_imports_nothing_heavy(command):
    program = [sys.executable, "-X", "importtime", "-c", "from orchestration.app.cli import main; main()"]
    ended = subprocess.run([*program, *command, "--help"], capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
    assert "Usage: typecase" in ended.stdout
    assert "click" in loaded
    assert not loaded & {"dagster", "duckdb", "polars", "numpy", "numba", "pydantic", "torch"}


@pytest.mark.parametrize(
    ("program", "unwanted"),
    [
        ("import orchestration.app.commands.update", {"cv2", "dagster", "numba", "scipy", "torch"}),
        ("from typecase.text.counts import count_tokens; assert count_tokens('the ferry') == 2", {"bpe_openai"}),
    ],
)
def test_a_run_starts_without_the_libraries_that_it_does_not_need(program, unwanted):
    command = [sys.executable, "-c", f"{program}; import sys; print(*sys.modules)"]
    loaded = set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
    assert "polars" in loaded
    assert not loaded & unwanted


def test_importing_the_library_changes_no_environment_variable():
    program = "import os; before = dict(os.environ); import typecase.reader; assert dict(os.environ) == before"
    assert subprocess.run([sys.executable, "-c", program], env={}, cwd=ROOT, check=False).returncode == 0


def test_only_dagsters_public_modules_are_used():
    """`dagster_celery.app` is the application that Celery's workers are documented to load."""
    folders = ("orchestration", "tests", "benchmarks")
    for path in (path for folder in folders for path in (ROOT / folder).rglob("*.py") if path != Path(__file__)):
        text = path.read_text(encoding="utf-8")
        modules = set(re.findall(r"(?m)^\s*(?:from|import) (dagster[\w.]*)", text))
        assert modules <= {"dagster", "dagster_duckdb", "dagster_celery", "dagster_celery.app"}, path
        assert not re.search(r"\b(?:dagster\w*|dg|instance|context)\._|\.(?:event_log|run)_storage\b", text), path
    assert '"dagster>=1.13,<1.14"' in (ROOT / "pyproject.toml").read_text()

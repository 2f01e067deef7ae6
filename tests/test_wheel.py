"""The wheel, installed away from the checkout, as a user has it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = ("typecase", "ib_assets", "newspaper_assets", "orchestration")

USE_IT = """
import json, sys
from orchestration.definitions import defs
from orchestration.app.demo import ferry_pages
from orchestration.app.viewer.app import create_app
from typecase.home import open_home

browser = create_app(open_home(None, create=True)).test_client()
print(json.dumps({
    "assets": [key.to_user_string() for key in defs.resolve_all_asset_keys()],
    "page": browser.get("/", follow_redirects=True).text,
    "style": browser.get("/static/viewer.css").text,
    "book": "".join(ferry_pages()),
    "modules": [module.__file__ for name, module in sys.modules.items() if name.split(".")[0] in sys.argv[1:]],
}))
"""


def output_of(*command, **options):
    ended = subprocess.run(command, capture_output=True, text=True, **options)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


@pytest.fixture(scope="module")
def tracked():
    if not (ROOT / ".git").exists():
        pytest.skip("this copy has no history to say which files are tracked")
    return [name for name in output_of("git", "ls-files", "-z", cwd=ROOT).split("\0") if (ROOT / name).is_file()]


@pytest.fixture(scope="module")
def installed(tracked, tmp_path_factory):
    """Built from a copy, since a checkout's `egg-info` and `build` can supply a file that `pyproject.toml` forgets."""
    source, wheels, target = (tmp_path_factory.mktemp(name) for name in ("source", "wheels", "installed"))
    for name in tracked:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    build = "import sys, setuptools.build_meta as backend; backend.build_wheel(sys.argv[1])"
    output_of(sys.executable, "-c", build, wheels, cwd=source)
    options = ("--no-deps", "--no-index", "--no-compile", "--disable-pip-version-check", "--target", target)
    output_of(sys.executable, "-m", "pip", "install", *options, *wheels.glob("*.whl"))
    shutil.rmtree(source)
    return target


def test_it_holds_every_file_of_the_packages_and_no_other(tracked, installed):
    held = {path.relative_to(installed).as_posix() for path in installed.rglob("*") if path.is_file()}
    held = {name for name in held if ".dist-info/" not in name and "__pycache__" not in name}
    assert held == {"bin/typecase", *(name for name in tracked if name.split("/")[0] in PACKAGES)}


def test_it_works_from_another_folder(installed, tmp_path):
    away = {
        "cwd": tmp_path,
        "env": os.environ | {"PYTHONPATH": str(installed), "TYPECASE_HOME": str(tmp_path / "home")},
    }
    assert "Usage: typecase" in output_of(sys.executable, installed / "bin/typecase", "--help", **away)
    found = json.loads(output_of(sys.executable, "-c", USE_IT, *PACKAGES, **away))
    assert {Path(module).relative_to(installed).parts[0] for module in found["modules"]} == set(PACKAGES)
    assert {"book_export", "newspaper_export"} <= set(found["assets"])
    assert "viewer.css" in found["page"]
    assert found["style"] == (ROOT / "orchestration/app/viewer/static/viewer.css").read_text(encoding="utf-8")
    assert "THE FERRY AT WEND" in found["book"]

"""As much of `deploy/` as can be checked without a container engine."""

import re
import tomllib
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from orchestration.app.cli import cli
from typecase.home.settings_file import load_settings

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"]


def options(service):
    name, *arguments = (re.sub(r"\$\{\w+:-(.*)\}", r"\1", word) for word in SERVICES[service]["command"])
    return cli.commands[name].make_context(name, arguments).params


def test_each_queue_has_a_worker():
    assert [options(name)["queue"] for name in ("worker", "gpu-worker")] == ["cpu", "gpu"]


def test_the_ui_names_the_two_servers(tmp_path):
    cluster = load_settings(tmp_path / "typecase.toml", options("ui")["assignments"]).cluster
    assert {urlsplit(cluster.postgres).hostname, urlsplit(cluster.redis).hostname} == SERVICES["ui"][
        "depends_on"
    ].keys()
    assert urlsplit(cluster.postgres).username == SERVICES["postgres"]["environment"]["POSTGRES_USER"]


def test_only_the_ui_is_published_and_only_on_loopback():
    published = [port for service in SERVICES.values() for port in service.get("ports", [])]
    assert published == [f"127.0.0.1:3000:{options('ui')['port']}"]


def test_the_image_gets_every_package_and_asks_for_real_extras():
    recipe, project = (ROOT / "deploy/Dockerfile").read_text(), tomllib.loads((ROOT / "pyproject.toml").read_text())
    copied = {name for names in re.findall(r"^COPY (.*) \S+$", recipe, re.M) for name in names.split()}
    assert copied >= {name.rstrip("*") for name in project["tool"]["setuptools"]["packages"]["find"]["include"]}
    assert copied == set(re.findall(r"^!(.*)", (ROOT / "deploy/Dockerfile.dockerignore").read_text(), re.M))
    assert all((ROOT / name).exists() for name in copied)
    assert (
        set(re.findall(r"ARG EXTRAS=(.*)", recipe)[0].split(",")) <= project["project"]["optional-dependencies"].keys()
    )

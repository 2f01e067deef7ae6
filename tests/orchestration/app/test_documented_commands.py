"""Every `typecase` command in the docs is read by the real command line, and the quick ones are run on the demo."""

import re
import shlex
import shutil
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import click
import pytest

from orchestration.app.cli import cli
from orchestration.app.demo import SUGGESTIONS
from orchestration.pipelines import step_named
from tests.orchestration.running import typecase
from typecase.errors import BadSetting
from typecase.home.settings_file import load_settings

ROOT = Path(__file__).parents[3]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
QUICK = {"export", "report", "search", "sql", "status"}

FENCED = re.compile(r"^ *```.*?\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
# A command goes on after a backslash, and inside quotes.
COMMAND = re.compile(r"""(?:^ *|bin/|exec \w+ )typecase ((?:"[^"]*"|'[^']*'|\\\n|[^\n])+)""", re.MULTILINE)
IN_PROSE = re.compile(r"`typecase\s([^`]+)`")
PLACEHOLDER = re.compile(r"[A-Z]+(=[A-Z]+)?")


@dataclass(frozen=True)
class Command:
    page: str
    words: tuple[str, ...]
    is_example: bool
    """An example stands in a block, and is whole. Prose may name a command without its arguments."""

    def __str__(self):
        return f"{self.page}: {shlex.join(self.words)}"


def words_of(line):
    """Of a synopsis such as `[--folder auto|pages]`, the option is given, with its first choice."""
    line = re.sub(r"(?<=\s)\[([^]|]+)[^]]*]", r"\1", line.replace("\\\n", " "))
    return tuple(takewhile(lambda word: word not in (">", "|", "&&"), shlex.split(line, comments=True)))


def commands_in(page, text):
    examples = [line for block in FENCED.findall(text) for line in COMMAND.findall(block)]
    yield from (Command(page, words_of(line), True) for line in examples)
    yield from (Command(page, words_of(line), False) for line in IN_PROSE.findall(FENCED.sub("", text)))


COMMANDS = [command for page in PAGES for command in commands_in(page.name, page.read_text(encoding="utf-8"))]
COMMANDS += [Command("typecase demo", words_of(line), True) for line in SUGGESTIONS]
EXAMPLES = {each.words: each for each in COMMANDS if each.is_example and each.words[0] in QUICK}


def read(command):
    """Takes the words as far as the command line does before it acts, and checks the settings and assets named."""
    inner, words = cli, list(command.words)
    while isinstance(inner, click.Group) and words and not words[0].startswith("-"):
        _, inner, words = inner.resolve_command(click.Context(inner), words)
    if not command.is_example and not words:
        return
    try:
        given = inner.make_context("typecase", words).params
    except click.exceptions.Exit:  # --help
        return
    except click.MissingParameter:
        if command.is_example:
            raise
        return
    assignments = [each for each in given.get("assignments", ()) if not PLACEHOLDER.fullmatch(each)]
    load_settings(Path("typecase.toml"), assignments)
    for asset in filter(None, (given.get("until"), *given.get("redo", ()))):
        if not PLACEHOLDER.fullmatch(asset):
            step_named(asset)


def faults_in(commands):
    for command in commands:
        try:
            read(command)
        except (click.UsageError, BadSetting) as error:
            yield f"{command}: {error}"


def test_every_command_is_understood(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("PATH...", "LABELS", "labelled/page.xml", "sheets/labels.csv"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()
    assert {command.words[0] for command in COMMANDS} >= set(cli.commands)
    assert list(faults_in(COMMANDS)) == []


@pytest.mark.parametrize(
    "text",
    [
        "Run `typecase stats`.",
        "Run `typecase export\nbooks OUT --format docx`.",
        "Run `typecase run --redo book_line`.",
        "```sh\n.venv/bin/typecase export books  # where?\n```",
        "```sh\ntypecase books PATH \\\n  --set books.shard=2\n```",
        "```\ntypecase books PATH... [--langauge ISO]\n```",
    ],
)
def test_a_wrong_command_would_be_caught(text):
    assert len(list(faults_in(commands_in("page.md", text)))) == 1


@pytest.fixture(scope="module")
def folder(whole_demo, tmp_path_factory):
    """Where a reader stands after `typecase demo`."""
    return shutil.copytree(whole_demo, tmp_path_factory.mktemp("reader") / "typecase-demo").parent


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=str)
def test_a_quick_example_runs(example, folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("TYPECASE_HOME", "typecase-demo")
    said = typecase(*example.words)
    assert said.out.strip()

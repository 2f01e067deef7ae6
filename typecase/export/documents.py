"""A dataset's card and its Agent Skill, from templates."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from textwrap import dedent

import jinja2

from typecase.export.dataset import Layout
from typecase.export.markdown import as_literal
from typecase.graph.tables import Column, sql_type
from typecase.home.database import quoted
from typecase.wording import counted

_RELEASE = re.compile(r"by Typecase \d[\w.+]*")
_SKILL_NAME = re.compile(r"(?=.{1,64}\Z)[a-z0-9]+(?:-[a-z0-9]+)*")


@dataclass(frozen=True)
class Skill:
    """The content of a dataset's `SKILL.md`, which tells an agent how to query it."""

    name: str
    description: str
    """What the dataset is, and when an agent should turn to it."""
    view: str
    """What the examples call the dataset."""
    columns: Sequence[Column]
    advice: Sequence[str]
    examples: Mapping[str, str]
    """DuckDB queries, by the question that each answers."""


def render(package: str, template: str, layout: Layout, **values: object) -> str:
    """Return a package's template, filled in.

    Templates are Markdown, so text that is not Typecase's own has to pass through the `literal` filter.
    """
    templates = jinja2.Environment(
        undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    templates.filters |= {"literal": as_literal, "counted": counted, "json": json.dumps, "thousands": "{:,}".format}
    templates.filters |= {"sql_type": sql_type, "quoted": quoted, "dedent": dedent}
    text = files(package).joinpath(template).read_text(encoding="utf-8")
    return templates.from_string(text).render(signature=layout.signature, version=version("typecase"), **values)


def as_written_by(earlier: str, card: str) -> str:
    """Return `card` with the version of Typecase that the `earlier` card names, in place of its own."""
    return _RELEASE.sub(release[0], card) if (release := _RELEASE.search(earlier)) else card


def skill_file(skill: Skill, layout: Layout, out: Path, data_files: str) -> str:
    """Return the text of a dataset's `SKILL.md`."""
    # The format wants a skill named as its folder is, where the folder's name allows.
    name = folder if _SKILL_NAME.fullmatch(folder := out.resolve().name) else skill.name
    return render(__package__, "skill.txt", layout, skill=skill, name=name, data_files=data_files)

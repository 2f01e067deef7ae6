"""Reads what a request asks for: its item, its numbers, its query and its page of results."""

from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import urlencode

from flask import abort, current_app, request

from orchestration.execution.freshness import Freshness
from orchestration.pipelines import step_named
from typecase.errors import BadSetting
from typecase.graph.tables import Table
from typecase.home.settings_file import load_settings
from typecase.search.library import KINDS, Holding, Kind, Library
from typecase.search.query import Query, parse_query

LIBRARY = "typecase"
"""The key of the home's `Library` among the app's extensions."""
MAX_DIGITS = 9
"""The longest number that a request may give."""


@dataclass(frozen=True)
class Paging:
    skip: int
    size: int
    total: int


def library() -> Library:
    held: Library = current_app.extensions[LIBRARY]
    return held


def kind() -> Kind | None:
    """Return the pipeline that the parameter `in` names, or None."""
    return next((each for each in KINDS if each == request.values.get("in")), None)


def holding(kind: Kind) -> Holding:
    """Return the volume or scan that the parameter `id` names, or abort with a 404."""
    item = request.values.get("id", "")
    if not (found := library().holding(kind, item)):
        abort(
            HTTPStatus.NOT_FOUND,
            f"The {kind} hold nothing with the id {item!r}. It may be rejected, withdrawn or not read yet.",
        )
    return found


def number(name: str, default: int | None = None) -> int:
    """Return the named parameter as a whole number. It is required unless there is a default."""
    typed = request.values.get(name, "").strip()
    if not typed and default is not None:
        return default
    if not (typed.isascii() and typed.isdigit() and len(typed) <= MAX_DIGITS):
        raise BadSetting(f"{name} must be a whole number, not {typed!r}.")
    return int(typed)


def query() -> Query:
    """Return the request's search query, which is empty if nothing was searched for."""
    typed = request.args.get("q", "").strip()
    return parse_query(typed, f_for_s="f_for_s" in request.args) if typed else ()


def changed_link(path: str = "", **changes: object) -> str:
    """Return this request's address with some parameters changed. A value of None takes one away."""
    values = {name: value for name, value in (request.args.to_dict() | changes).items() if value not in (None, "")}
    return f"{path or request.path}?{urlencode(values)}"


def lagging(item: Holding, *tables: Table) -> set[str]:
    """Return the names of those tables whose rows of the item were made from other inputs than are stored now."""
    home, steps = library().home, [step_named(table.name) for table in tables]
    freshness = Freshness(steps[0][0], home, load_settings(home.settings_file))
    return {step.name for _, step in steps if item.item in freshness.out_of_step(step, item.shard)}

"""What a request asks for."""

from dataclasses import dataclass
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


@dataclass(frozen=True)
class Paging:
    skip: int
    size: int
    total: int


def library() -> Library:
    held: Library = current_app.extensions[LIBRARY]
    return held


def kind() -> Kind | None:
    return next((each for each in KINDS if each == request.values.get("in")), None)


def holding(kind: Kind) -> Holding:
    item = request.values.get("id", "")
    if not (found := library().holding(kind, item)):
        abort(404, f"The {kind} hold nothing with the id {item!r}. It may be rejected, withdrawn or not read yet.")
    return found


def number(name: str, default: int | None = None) -> int:
    typed = request.values.get(name, "").strip()
    if not typed and default is not None:
        return default
    if not (typed.isascii() and typed.isdigit() and len(typed) < 10):
        raise BadSetting(f"{name} must be a whole number, not {typed!r}.")
    return int(typed)


def query() -> Query:
    """Empty when nothing was searched for."""
    typed = request.args.get("q", "").strip()
    return parse_query(typed, f_for_s="f_for_s" in request.args) if typed else ()


def changed_link(path: str = "", **changes: object) -> str:
    """This address with other values. None takes one away."""
    values = {name: value for name, value in (request.args.to_dict() | changes).items() if value not in (None, "")}
    return f"{path or request.path}?{urlencode(values)}"


def lagging(item: Holding, *tables: Table) -> set[str]:
    """Those tables whose rows of the item were made from other inputs than are stored now."""
    home, steps = library().home, [step_named(table.name) for table in tables]
    freshness = Freshness(steps[0][0], home, load_settings(home.settings_file))
    return {step.name for _, step in steps if item.item in freshness.out_of_step(step, item.shard)}

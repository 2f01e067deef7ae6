"""Reads what a request asks for: its item, its numbers, its query and its page of results."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from http import HTTPStatus
from typing import NamedTuple, TypeVar
from urllib.parse import urlencode

from flask import abort, current_app, g, request

from orchestration.execution.freshness import Freshness
from orchestration.pipelines import step_named
from typecase.errors import BadSetting
from typecase.graph.tables import Table
from typecase.home.settings_file import load_settings
from typecase.search.finding import Filters, read_filters
from typecase.search.library import KINDS, Holding, Kind, Library
from typecase.search.query import Query, parse_query

LIBRARY = "typecase"
"""The key of the home's `Library` among the app's extensions."""
MAX_DIGITS = 9
"""The longest number that a request may give."""
_Value = TypeVar("_Value")


class Mistake(NamedTuple):
    """What was wrong with a parameter that a screen has passed over."""

    said: str
    status: HTTPStatus


@dataclass(frozen=True)
class Paging:
    skip: int
    size: int
    total: int


def library() -> Library:
    held: Library = current_app.extensions[LIBRARY]
    return held


def mistakes() -> dict[str, Mistake]:
    """Return this request's wrong parameters by name. The screen that it asked for shows them above its content."""
    noted: dict[str, Mistake] = g.setdefault("mistakes", {})
    return noted


def pass_over(name: str, said: str, status: HTTPStatus = HTTPStatus.BAD_REQUEST) -> None:
    """Note that a parameter is wrong. Only a screen can go on without it, so a save or a download is refused."""
    if request.method == "POST" or request.path.endswith(".csv"):
        raise BadSetting(said)
    mistakes()[name] = Mistake(said, status)


def choice(name: str, choices: Collection[_Value]) -> _Value | None:
    """Return the one of the choices that the parameter names, or None if it is absent or wrong."""
    typed = request.values.get(name)
    chosen = next((each for each in choices if each == typed), None)
    if typed and chosen is None:
        pass_over(name, f"{typed!r} is not a choice for “{name}”, and was ignored.")
    return chosen


def kind() -> Kind | None:
    """Return the pipeline that the parameter `in` names, or None."""
    return choice("in", KINDS)


def filters() -> Filters:
    """Return the filters on language and years, without one that is wrong."""
    language = _unless_wrong("language", lambda typed: read_filters(None, typed, None).language)
    return Filters(language=language, years=_unless_wrong("years", lambda typed: read_filters(None, None, typed).years))


def _unless_wrong(name: str, read: Callable[[str], _Value]) -> _Value | None:
    """Return what `read` makes of a parameter, or None if it is absent or `read` refuses it."""
    try:
        return read(typed) if (typed := request.args.get(name, "").strip()) else None
    except BadSetting as error:
        pass_over(name, str(error))
        return None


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
    if typed.isascii() and typed.isdigit() and len(typed) <= MAX_DIGITS:
        return int(typed)
    said = f"{name.capitalize()} must be a whole number, not {typed!r}."
    if default is None:
        raise BadSetting(said)
    if typed:
        pass_over(name, said)
    return default


def query() -> Query:
    """Return the request's search query, which is empty if nothing was searched for or it is not understood."""
    return _unless_wrong("q", lambda typed: parse_query(typed, f_for_s="f_for_s" in request.args)) or ()


def changed_link(path: str = "", **changes: object) -> str:
    """Return this request's address with some parameters changed, and without wrong ones. None takes one away."""
    kept = {name: value for name, value in request.args.items() if name not in mistakes()}
    values = {name: value for name, value in (kept | changes).items() if value not in (None, "")}
    return f"{path or request.path}?{urlencode(values)}"


def lagging(item: Holding, *tables: Table) -> set[str]:
    """Return the names of those tables whose rows of the item were made from other inputs than are stored now."""
    home, steps = library().home, [step_named(table.name) for table in tables]
    freshness = Freshness(steps[0][0], home, load_settings(home.settings_file))
    return {step.name for _, step in steps if item.item in freshness.out_of_step(step, item.shard)}

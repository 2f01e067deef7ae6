"""A catalogue's place of publication as a city and ISO codes, and the user's corrections to that."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from newspaper_assets.enrich.regions import Region, country_named, name_key, states_named
from typecase.errors import BadSetting
from typecase.formats.catalogue import Layout, read_rows

_KEYS = ("issueid", "titleid", "lccn", "newspaperid", "place")
_LAYOUT = Layout(
    _KEYS,
    {"city": ("city",), "state": ("state", "province"), "country": ("country",)},
    "`place`, `title_id` or `issue_id`",
    no_values=("-", "–", "—", "?", "n/a", "#n/a"),
)
_NOWHERE = {"sl", "np", "unknown", "placeofpublicationnotidentified"}


class Place(NamedTuple):
    city: str | None = None
    state: str | None = None
    country: str | None = None
    note: str | None = None


def read_place(stated: str | None, language: str | None = None) -> Place:
    """From forms such as `Boston, Mass.`, `Washington [D.C.]`, `Zürich, Switzerland` and `Ohio--Lucas--Toledo`."""
    parts = _parts(stated or "")
    if not parts:
        return Place()
    city, note, alone = _titled(parts[0]), None, len(parts) == 1
    country, states = country_named(parts[-1]), states_named(parts[-1])
    if country and len(parts) > 1 and (within := states_named(parts[-2], country)) and len(parts) > 2:
        return Place(city, *within[0])
    # A lone name is far more often a city, such as New York or Zürich, than the state around it.
    if alone:
        return Place(country=country) if country else Place(city, note=f"{stated!r} names no state or country.")
    if country and states and states[0].country == "USA" != country:
        note = f"{stated!r} may be in the US state {states[0].state} or in the country {country}."
        if language not in (None, "eng"):
            return Place(city, note=note)
        return Place(city, *states[0], f"{note} It was taken for the state.")
    if country:
        is_state = country == "USA" and len(parts) == 2 and len(name_key(parts[0])) == 2
        within = states_named(parts[0], country) if is_state else []
        unknown = f"{stated!r}: {parts[-2]!r} is no state of {country}." if len(parts) > 2 else None
        return Place(None, *within[0]) if within else Place(city, None, country, unknown)
    if len(states) == 1:
        return Place(city, *states[0])
    return Place(city, note=f"{stated!r}: {parts[-1]!r} is not one known state or country.")


def read_corrections(setting: str) -> tuple[dict[str, Place], list[str]]:
    """By what each row names, with notes on how the file was read."""
    if not setting:
        return {}, []
    rows, notes = read_rows(Path(setting), _LAYOUT)
    corrections: dict[str, Place] = {}
    for row in rows:
        where, city = f"{setting}, line {row.line}", row.values.get("city")
        if not row.keys:
            raise BadSetting(f"{where}: it does not say what it corrects. Give its place, title_id or issue_id.")
        place = Place(city and _titled(city), *_region(row.values.get("state"), row.values.get("country"), where))
        if corrections.setdefault(name_key(row.keys[0]), place) != place:
            raise BadSetting(f"{where}: an earlier row corrects {row.keys[0]!r} otherwise. Remove one.")
    return corrections, notes


def corrected(issue: Mapping[str, str | None], corrections: Mapping[str, Place]) -> Place:
    """A row for the issue counts before one for its title, and that before one for its place, as stated or as read."""
    read = read_place(issue["place"], issue["language"])
    names = (issue["issue_id"], issue["title_id"], issue["place"], f"{read.city} {read.state}")
    if not (right := next(filter(None, (corrections.get(name_key(name)) for name in names if name)), None)):
        return read
    if not right.country:
        return read._replace(city=right.city)
    state = right.state or (read.state if read.country == right.country else None)
    return Place(right.city or read.city, state, right.country)


def _region(state: str | None, country: str | None, where: str) -> Region | tuple[None, str | None]:
    code = country_named(country.replace(".", "")) if country else None
    if country and not code:
        raise BadSetting(f"{where}: {country!r} is not a country. Write its English name or ISO 3166 code.")
    if not state:
        return None, code
    if len(found := states_named(state, code)) != 1:
        raise BadSetting(f"{where}: {state!r} is not one state. Write its ISO 3166-2 code, and give the country.")
    return found[0]


def _parts(stated: str) -> list[str]:
    """From the smallest place to the largest."""
    pieces = stated.split("--")[::-1] if "--" in stated else re.split(r"[,;:()\[\]]", stated)
    parts = [piece.strip(" ?") for piece in pieces if name_key(piece) and name_key(piece) not in _NOWHERE]
    if len(parts) == 1 and not country_named(parts[0]):
        # `Boston MA` has no comma.
        city, _, last = parts[0].rpartition(" ")
        if city and (last.isupper() or last.endswith(".")) and len(last) < 7 and states_named(last, "USA"):
            return [city, last]
    return parts


def _titled(city: str) -> str:
    """Mixed case is kept, as in `McKeesport` and `Frankfurt am Main`."""
    city = city.removesuffix(".") if city.count(".") == 1 else city
    return re.sub(r"'S\b", "'s", city.title()) if city.isupper() or city.islower() else city

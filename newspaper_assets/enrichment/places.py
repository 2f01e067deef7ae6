"""Reads a catalogue's place of publication as a city and ISO codes."""

import re
from typing import NamedTuple

from newspaper_assets.enrichment.regions import (
    MAX_CODE_LETTERS,
    country_name,
    country_named,
    name_key,
    state_alone,
    states_named,
)

_NOWHERE = {"sl", "np", "unknown", "placeofpublicationnotidentified"}
_LABELLED = re.compile(
    r"(?:city: (?P<city>.+?)(?:; |$))?(?:state: (?P<state>.+?)(?:; |$))?(?:country: (?P<country>.+))?"
)
_MAX_ABBREVIATION_CHARACTERS = 7


class Place(NamedTuple):
    """A city, the ISO codes of its state and country, and a note on anything that was unclear."""

    city: str | None = None
    state: str | None = None
    country: str | None = None
    note: str | None = None


def read_place(stated: str | None, language: str | None = None) -> Place:
    """Read a place such as `Boston, Mass.`, `Washington [D.C.]`, `Zürich, Switzerland` or `Ohio--Lucas--Toledo`."""
    if stated and (labelled := _LABELLED.fullmatch(stated)):
        return _from_columns(**labelled.groupdict())
    # Catalogues put a semicolon between places of publication, as in `London ; New York`.
    places = [each.strip() for each in (stated or "").split(";") if _parts(each)]
    if not places:
        return Place()
    first = _one_place(places[0], language)
    several = f"{stated!r} names several places. The first was taken." if len(places) > 1 else None
    return first._replace(note=" ".join(filter(None, (several, first.note))) or None)


def place_text(place: str | None, city: str | None, state: str | None, country: str | None) -> str | None:
    """Return a catalogue's columns as one text, from which `read_place` gets what each column says."""
    first, *larger = _parts((city or place or "").partition(";")[0]) or [""]
    if not state and not country and (larger or not city):
        return city or place
    code = country_code(country)
    state = state or next((part for part in reversed(larger) if states_named(part, code)), None)
    meant = _from_columns(first, state, country)
    for last in (country, meant.country and country_name(meant.country)):
        if read_place(text := ", ".join(filter(None, (first, state, last)))) == meant:
            return text
    # No plain form says that Washington is the city.
    columns = {"city": first, "state": state, "country": country}
    return "; ".join(f"{label}: {value}" for label, value in columns.items() if value)


def country_code(column: str | None) -> str | None:
    """Return the ISO 3166-1 alpha-3 code of what a column of countries holds, ignoring full stops."""
    return country_named(column.replace(".", "")) if column else None


def _from_columns(city: str | None, state: str | None, country: str | None) -> Place:
    city = titled(city) if city else None
    code = country_code(country)
    if country and not code:
        # England and Scotland are states to ISO.
        if len(found := states_named(country)) != 1 or len(name_key(country)) <= MAX_CODE_LETTERS:
            return Place(city, note=f"{country!r} is not a known country.")
        state, code = state or country, found[0].country
    return in_state(city, state, code) if state else Place(city, None, code)


def _one_place(stated: str, language: str | None) -> Place:
    parts = _parts(stated)
    city, country, states = titled(parts[0]), country_named(parts[-1]), states_named(parts[-1])
    if country and len(parts) > 2 and len(within := states_named(parts[-2], country)) == 1:
        return Place(city, *within[0])
    if len(parts) == 1 and country:
        return Place(country=country)
    if len(parts) == 1:
        # Most names that a city and a state share, such as New York or Zürich, mean the city.
        alone = state_alone(parts[0])
        return Place(None, *alone) if alone else Place(city, note=f"{stated!r} names no state or country.")
    if country and states and states[0].country == "USA" != country:
        note = f"{stated!r} may be in the US state {states[0].state} or in the country {country}."
        if language not in (None, "eng"):
            return Place(city, note=note)
        return Place(city, *states[0], f"{note} It was taken for the state.")
    if country and len(parts) > 2:
        return Place(city, None, country, f"{stated!r}: {parts[-2]!r} is no state of {country}.")
    if country:
        alone = state_alone(parts[0], country)
        return Place(None, *alone) if alone else Place(city, None, country)
    if not states:
        return Place(city, note=f"{stated!r}: {parts[-1]!r} is not a known state or country.")
    return in_state(city, parts[-1], None)


def in_state(city: str | None, state: str, country: str | None) -> Place:
    """Return the place of a city in the named state, with a note if that state is unknown or ambiguous."""
    found = states_named(state, country)
    if len(found) == 1:
        return Place(city, *found[0])
    if not found:
        cause = f"is no state of {country}" if country else "is not a known state. Give its country"
        return Place(city, None, country, f"{state!r} {cause}.")
    note = f"{state!r} may be {' or '.join(f'{each.state} in {each.country}' for each in found)}."
    # `WA` is the US postal code, but nobody writes that as `W.A.`.
    if found[0] == (state.upper(), "USA"):
        return Place(city, *found[0], f"{note} It was taken for the US state.")
    return Place(city, None, country, note)


def _parts(stated: str) -> list[str]:
    """Split a stated place into its names, from the smallest place to the largest."""
    pieces = stated.split("--")[::-1] if "--" in stated else re.split(r"[,:()\[\]]", stated)
    parts = [piece.strip(" ?") for piece in pieces if name_key(piece) and name_key(piece) not in _NOWHERE]
    if len(parts) == 1 and not country_named(parts[0]):
        # `Boston MA` has no comma.
        city, _, last = parts[0].rpartition(" ")
        if (
            city
            and (last.isupper() or last.endswith("."))
            and len(last) < _MAX_ABBREVIATION_CHARACTERS
            and states_named(last, "USA")
        ):
            return [city, last]
    return parts


def titled(city: str) -> str:
    """Return a city's name in title case. Mixed case is kept, as in `McKeesport` and `Frankfurt am Main`."""
    city = city.removesuffix(".") if city.count(".") == 1 else city
    return re.sub(r"'S\b", "'s", city.title()) if city.isupper() or city.islower() else city

"""Looks up countries and their states, by name, code or abbreviation."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import pycountry

MAX_CODE_LETTERS = 3
"""Anything longer is a name, and not an ISO 3166 code."""
_MIN_ABBREVIATION_LETTERS = 3

# A catalogue names the states of these without their country, and shortens them.
_TAKEN_AS_KNOWN = ("USA", "CAN", "AUS")
# Abbreviations that are not the start of one state's name.
_STATES = {
    "USA": {
        "ala": "AL",
        "fla": "FL",
        "miss": "MS",
        "penna": "PA",
        "wva": "WV",
        "nmex": "NM",
        "ndak": "ND",
        "sdak": "SD",
    },
    "CAN": {"que": "QC"},
}
# States that share their name with a city that has newspapers.
_ALSO_CITIES = {"USA": ("newyork", "washington"), "CAN": ("quebec", "victoria")}
_COUNTRIES = {"uk": "GBR", "greatbritain": "GBR", "russia": "RUS", "turkey": "TUR", "holland": "NLD", "usa": "USA"}


class Region(NamedTuple):
    state: str
    country: str


def name_key(name: str) -> str:
    """Return a name without case, accents, spaces or punctuation, for comparing."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))


def country_named(name: str) -> str | None:
    """Return a country's ISO 3166-1 alpha-3 code. `Ind.` has a full stop, and so is no code for India."""
    key = name_key(name)
    is_shortened = name.endswith(".") and len(key) <= MAX_CODE_LETTERS and key not in ("us", "usa", "uk")
    return None if is_shortened else _countries().get(key)


def states_named(name: str, country: str | None = None) -> list[Region]:
    """Return every state that the name fits, a US state first.

    A whole name or a code counts before the start of a name.

    With no country, a code or an abbreviation is sought only in countries that catalogues take as known.
    """
    key, countries = name_key(name), [country] if country else _TAKEN_AS_KNOWN
    if usual := [Region(own[key], each) for each, own in _STATES.items() if key in own and each in countries]:
        return usual
    if found := _exactly(key, countries) or (
        _exactly(key, _states()) if not country and len(key) > MAX_CODE_LETTERS else []
    ):
        return found
    # Without its full stop, `Kent` is not short for Kentucky, nor `Main` for Maine.
    if not name.endswith(".") or len(key) < _MIN_ABBREVIATION_LETTERS:
        return []
    known = (each for each in countries if each in _TAKEN_AS_KNOWN)
    started = (Region(code, each) for each in known for whole, code in _states()[each].items() if whole.startswith(key))
    return list(dict.fromkeys(started))


def state_alone(name: str, country: str | None = None) -> Region | None:
    """Return the state that stands where a city is expected, as `Ohio` does in `Ohio, USA`."""
    countries = [each for each in _TAKEN_AS_KNOWN if country in (None, each)]
    if any(name_key(name) in _ALSO_CITIES.get(each, ()) for each in countries):
        return None
    found = [region for region in states_named(name, country) if region.country in countries]
    return found[0] if len(found) == 1 else None


def is_state_somewhere(name: str) -> bool:
    return bool(states_named(name) or _exactly(name_key(name), _states()))


def country_name(code: str) -> str:
    country = pycountry.countries.lookup(code)
    return str(getattr(country, "common_name", country.name))


def _exactly(key: str, countries: Iterable[str]) -> list[Region]:
    return [Region(_states()[each][key], each) for each in countries if key in _states()[each]]


@cache
def _countries() -> dict[str, str]:
    fields = ("alpha_2", "alpha_3", "name", "common_name", "official_name")
    named = ((getattr(each, field, None), each.alpha_3) for each in pycountry.countries for field in fields)
    return {name_key(name): code for name, code in named if name} | _COUNTRIES


@cache
def _states() -> dict[str, dict[str, str]]:
    """Return the code of each state, by country and then by the state's name or code."""
    states: dict[str, dict[str, str]] = defaultdict(dict)
    for each in pycountry.subdivisions:
        code = each.code.partition("-")[2]
        # ISO gives some names in two languages, as in `Wales [Cymru GB-CYM]`.
        names = (code, each.code, each.name.partition("[")[0])
        states[_countries()[each.country_code.lower()]] |= dict.fromkeys(map(name_key, names), code)
    return states

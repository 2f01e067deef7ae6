"""Countries and their states, by name, code or abbreviation."""

import unicodedata
from collections import defaultdict
from functools import cache
from typing import NamedTuple

import pycountry

# A catalogue names the states of these without their country, and shortens them.
_TAKEN_AS_KNOWN = ("USA", "CAN", "AUS")
# Abbreviations that are not the start of one state's name.
_STATES = {"ala": "AL", "fla": "FL", "miss": "MS", "penna": "PA", "wva": "WV", "nmex": "NM", "ndak": "ND", "sdak": "SD"}
_COUNTRIES = {"uk": "GBR", "greatbritain": "GBR", "russia": "RUS", "turkey": "TUR", "holland": "NLD", "usa": "USA"}


class Region(NamedTuple):
    state: str
    country: str


def name_key(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))


def country_named(name: str) -> str | None:
    """ISO 3166-1 alpha-3. `Ind.` has a full stop, and so is no code for India."""
    key = name_key(name)
    is_shortened = name.endswith(".") and len(key) <= 3 and key not in ("us", "usa", "uk")
    return None if is_shortened else _countries().get(key)


def states_named(name: str, country: str | None = None) -> list[Region]:
    """With no country, a code or an abbreviation is sought only in countries that catalogues take as known."""
    key = name_key(name)
    for each in [country] if country else _TAKEN_AS_KNOWN:
        own = _states()[each]
        if code := own.get(_STATES.get(key, key).lower() if each == "USA" else key):
            return [Region(code, each)]
        started = {code for whole, code in own.items() if whole.startswith(key)}
        if each in _TAKEN_AS_KNOWN and len(key) >= 3 and len(started) == 1:
            return [Region(started.pop(), each)]
    if country or len(key) <= 3:
        return []
    return [Region(own[key], each) for each, own in _states().items() if key in own]


@cache
def _countries() -> dict[str, str]:
    fields = ("alpha_2", "alpha_3", "name", "common_name", "official_name")
    named = ((getattr(each, field, None), each.alpha_3) for each in pycountry.countries for field in fields)
    return {name_key(name): code for name, code in named if name} | _COUNTRIES


@cache
def _states() -> dict[str, dict[str, str]]:
    """By country, then by name or code."""
    states: dict[str, dict[str, str]] = defaultdict(dict)
    for each in pycountry.subdivisions:
        code = each.code.partition("-")[2]
        # ISO gives some names in two languages, as in `Wales [Cymru GB-CYM]`.
        names = (code, each.code, each.name.partition("[")[0])
        states[_countries()[each.country_code.lower()]] |= dict.fromkeys(map(name_key, names), code)
    return states

"""Reads the user's file of corrected places, and finds which of its rows holds for an issue."""

from collections.abc import Mapping
from pathlib import Path

from newspaper_assets.enrichment.places import Place, country_code, in_state, read_place, titled
from newspaper_assets.enrichment.regions import MAX_CODE_LETTERS, Region, is_state_somewhere, name_key, states_named
from typecase.errors import BadSetting
from typecase.intake.catalogue import Layout, read_rows

_KEYS = ("issueid", "titleid", "lccn", "newspaperid", "place")
_LAYOUT = Layout(
    _KEYS,
    {"city": ("city",), "state": ("state", "province"), "country": ("country",)},
    "`place`, `title_id` or `issue_id`",
    no_values=("-", "–", "—", "?", "n/a", "#n/a"),
)


def read_corrections(setting: str) -> tuple[dict[str, Place], list[str]]:
    """Return the corrected places by what each row names, and notes on how the file was read.

    A state with no country is kept as written.
    """
    if not setting:
        return {}, []
    rows, notes = read_rows(Path(setting), _LAYOUT)
    corrections: dict[str, Place] = {}
    for row in rows:
        where, city = f"{setting}, line {row.line}", row.values.get("city")
        if not row.keys:
            raise BadSetting(f"{where}: it does not say what it corrects. Give its place, title_id or issue_id.")
        place = Place(city and titled(city), *_region(row.values.get("state"), row.values.get("country"), where))
        if corrections.setdefault(name_key(row.keys[0]), place) != place:
            raise BadSetting(f"{where}: an earlier row corrects {row.keys[0]!r} otherwise. Remove one.")
    return corrections, notes


def corrected(issue: Mapping[str, str | None], corrections: Mapping[str, Place]) -> Place:
    """Return an issue's place, with any correction applied.

    A row for the issue counts before one for its title, and that before one for its place, as stated or as read.
    """
    read = read_place(issue["place"], issue["language"])
    names = (issue["issue_id"], issue["title_id"], issue["place"], f"{read.city} {read.state}")
    if not (right := next(filter(None, (corrections.get(name_key(name)) for name in names if name)), None)):
        return read
    if right.state and not right.country:
        return _with_state(read, right.city or read.city, right.state)
    if not right.country:
        return read._replace(city=right.city)
    state = right.state or (read.state if read.country == right.country else None)
    return Place(right.city or read.city, state, right.country)


def _with_state(read: Place, city: str | None, state: str) -> Place:
    """Return the place with a corrected state, within the country that was read.

    Only a state's name can lead out of that country, as many countries share a code.
    """
    is_elsewhere = (
        len(name_key(state)) > MAX_CODE_LETTERS
        and not states_named(state, read.country)
        and len(states_named(state)) == 1
    )
    return in_state(city, state, None if is_elsewhere else read.country)


def _region(state: str | None, country: str | None, where: str) -> Region | tuple[str | None, str | None]:
    code = country_code(country)
    if country and not code:
        raise BadSetting(f"{where}: {country!r} is not a country. Write its English name or ISO 3166 code.")
    if not state or (not code and is_state_somewhere(state)):
        return state, code
    if len(found := states_named(state, code)) != 1:
        raise BadSetting(f"{where}: {state!r} is not one state. Write its ISO 3166-2 code, and give the country.")
    return found[0]

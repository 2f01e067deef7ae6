"""Groups a search's hits by year into the bars of a plot."""

from collections import Counter
from typing import NamedTuple

_MOST_BARS = 60
_YEARS_IN_A_BAR = (1, 2, 5, 10, 20, 50, 100, 200)


class Bar(NamedTuple):
    """The hits of a year, or of a run of years."""

    first: int
    last: int
    hits: int

    @property
    def years(self) -> str:
        """Return the years as the filter takes them."""
        return str(self.first) if self.first == self.last else f"{self.first}-{self.last}"


def bars_of(hits: Counter[int | None]) -> list[Bar]:
    """Return bars of equal width from the first dated hit to the last, with those between that have none."""
    if not (years := [year for year in hits if year is not None]):
        return []
    first, last = min(years), max(years)
    step = next((step for step in _YEARS_IN_A_BAR if last // step - first // step < _MOST_BARS), _YEARS_IN_A_BAR[-1])
    return [
        Bar(start, start + step - 1, sum(hits[year] for year in range(start, start + step)))
        for start in range(first - first % step, last + 1, step)
    ]

"""Works out what each article holds of a crop that several share."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from typecase.export.parquet import Row
from typecase.formats.layout import enclosing


@dataclass
class Share:
    """One article's parts in one crop."""

    article: Row
    parts: list[Row] = field(default_factory=list)

    @property
    def length(self) -> int:
        return sum(part["stop"] - part["start"] for part in self.parts)

    @property
    def box(self) -> list[int]:
        return list(enclosing(part["box"] for part in self.parts) or ())

    def text_of(self, whole: str) -> str:
        """Return its share of the crop's best text."""
        return "".join(whole[part["start"] : part["stop"]] for part in self.parts).strip()

    def holds(self, offset: int) -> bool:
        """Tell whether a character of the crop's best text is its own."""
        return any(part["start"] <= offset < part["stop"] for part in self.parts)


def shared_crops(articles: Iterable[Row]) -> dict[int, dict[int, Share]]:
    """Return the shares of each crop that several of a scan's articles hold, by the crop and then the article."""
    shares: dict[int, dict[int, Share]] = defaultdict(dict)
    for article in articles:
        for part in sorted(article["parts"] or (), key=lambda part: part["start"]):
            shares[part["crop"]].setdefault(article["article"], Share(article)).parts.append(part)
    return {crop: own for crop, own in shares.items() if len(own) > 1}

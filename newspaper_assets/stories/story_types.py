"""Gives a whole story its type, so that one doubtful crop can neither split it nor turn it into an advert."""

import re
from collections import Counter
from collections.abc import Sequence

from newspaper_assets.crop_types.tables import ADVERT, CARTOON, CONTENT, EMPTY, MASTHEAD, PICTURE, SECTION_HEADING
from newspaper_assets.stories.cues import Cues
from newspaper_assets.stories.model import Classifier
from newspaper_assets.stories.pages import Placed

_MIN_ADVERT_LOG_ODDS = 1.2
"""News that is typed as an advert is lost to whoever filters by type, so doubt goes to the news."""

_MAX_LETTERS_IN_CAPTION = 250
_MAX_LETTERS_IN_MASTHEAD = 400
_MAX_MASTHEAD_DEPTH = 0.2
_MIN_LETTERS_IN_TEXT = 40
_MIN_DISPLAY_SIZE = 1.4
_PRICE = re.compile(r"[$£¢]|\d ?(?:c|cts|cents|Pf|Mk|fl|kr|fr)\b")
_LEGAL_FORM = re.compile(r"(?i)\b(?:notice|hereby|aforesaid|whereas|sheriff|administrat\w+|bekanntmachung|avis)\b")
_MEANS = (
    "advert",
    "content",
    "boxed",
    "picture",
    "heading",
    "upper",
    "digits",
    "confidence",
    "size",
    "weight",
    "width",
)


def corrected_type(pieces: Sequence[Placed]) -> str | None:
    """Return the type that a person gave to the most of these pieces' text, if any."""
    given = [each for each in pieces if each.piece.crop.type_decided_by == "correction"]
    return _commonest([each for each in given if each.piece.crop.type in (CONTENT, ADVERT, MASTHEAD)])


def story_type(pieces: Sequence[Placed], adverts: Classifier) -> str | None:
    """Return the type of a story, or None if both classifiers of crops are switched off."""
    if not (commonest := _commonest(pieces)) or (corrected := corrected_type(pieces)):
        return commonest and corrected
    if all(each.piece.crop.type_decided_by == "correction" for each in pieces):
        return commonest
    cues = [each.page.cues[each.number] for each in pieces]
    letters = sum(sum(map(str.isalpha, each.piece.text)) for each in pieces)
    is_at_top = max(each["y1"] for each in cues) < _MAX_MASTHEAD_DEPTH
    if (commonest == MASTHEAD and (is_at_top or letters < _MAX_LETTERS_IN_MASTHEAD)) or all(
        each["running_head"] for each in cues
    ):
        return MASTHEAD
    pictures = [each.piece.crop.type for each in pieces if each.piece.crop.type in (PICTURE, CARTOON)]
    is_advert = adverts.log_odds([advert_cues(pieces)])[0] >= _MIN_ADVERT_LOG_ODDS
    if pictures and letters < _MAX_LETTERS_IN_CAPTION and (commonest in pictures or not is_advert):
        return pictures[0]
    if letters < _MIN_LETTERS_IN_TEXT and commonest in (EMPTY, SECTION_HEADING):
        return commonest
    return ADVERT if is_advert else CONTENT


def advert_cues(pieces: Sequence[Placed]) -> Cues:
    """Return what tells an advert from news: its crops' types, its typography, and those of its neighbours."""
    cues = [each.page.cues[each.number] for each in pieces]
    lines = [max(each["lines"], 1 / 2) for each in cues]
    text, total, page = " ".join(each.piece.text for each in pieces), sum(lines), pieces[0].page
    return {
        name: sum(each[name] * count for each, count in zip(cues, lines, strict=True)) / total for name in _MEANS
    } | {
        "lines": total,
        "pieces_per_line": len(pieces) / total,
        "display": sum(count for each, count in zip(cues, lines, strict=True) if each["size"] > _MIN_DISPLAY_SIZE)
        / total,
        "prices": len(_PRICE.findall(text)) / total,
        "legal_words": len(_LEGAL_FORM.findall(text)),
        "dateline": max(each["dateline"] for each in cues),
        "advert_mark": max(each["advert_mark"] for each in cues),
        "most_advert": max(each["advert"] for each in cues),
        "ends_in_heading": cues[-1]["heading"],
        "rule": cues[0]["rule"],
        "above_advert": cues[0]["above_advert"],
        "below_advert": cues[-1]["below_advert"],
        "page_advert": page.advert_share,
    }


def _commonest(pieces: Sequence[Placed]) -> str | None:
    """Return the crop type that covers the most of the pieces."""
    areas: Counter[str] = Counter()
    for piece in (each.piece for each in pieces):
        if piece.crop.type:
            areas[piece.crop.type] += piece.width * (piece.box[3] - piece.box[1]) + 1
    return areas.most_common(1)[0][0] if areas else None

"""Leads from an issue's scans to its stories."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from newspaper_assets.crop_types.tables import EMPTY
from newspaper_assets.stories.cues import Cues, Draft, Page
from newspaper_assets.stories.grouping import group_page
from newspaper_assets.stories.linking import linked
from newspaper_assets.stories.model import Classifier, Models
from newspaper_assets.stories.overrides import Edit, ListedArticle, with_edits, with_listed
from newspaper_assets.stories.pages import Placed, ScanRows, Story
from newspaper_assets.stories.priors import prior_log_odds
from newspaper_assets.stories.story_types import corrected_type, story_type


def assemble(
    scans: Sequence[ScanRows], models: Models, listed: Sequence[ListedArticle] = (), edits: Sequence[Edit] = ()
) -> list[Story]:
    """Return an issue's stories in the order of their beginnings. Every piece of every page is in exactly one."""
    pages = [scan.page() for scan in scans]
    stories = [
        Story(pieces := [Placed(place, page, number) for number in draft.pieces], story_type(pieces, models.adverts))
        for place, page in enumerate(pages)
        for draft in _grouped(page, models.links)
    ]
    stories = _with_debris(linked(stories, [scan.printed_number for scan in scans]), pages)
    stories = with_listed(stories, scans, listed) if listed else stories
    if edits:
        stories = with_edits(stories, scans, edits, lambda pieces: story_type(pieces, models.adverts))
    return sorted(stories, key=lambda story: story.pieces[0].position)


def _with_debris(stories: list[Story], pages: Sequence[Page]) -> list[Story]:
    """Put each speck or ornament after the piece before it in its crop. A crop of nothing else stands alone."""
    in_crop: dict[tuple[int, int], list[tuple[Story, Placed]]] = defaultdict(list)
    for story in stories:
        for each in story.pieces:
            in_crop[each.scan, each.piece.crop.crop].append((story, each))
    for place, page in enumerate(pages):
        for debris in (Placed(place, page, number) for number in range(page.count, len(page.pieces))):
            own, line = in_crop[place, debris.piece.crop.crop], debris.piece.first_line
            if own:
                story, near = min(
                    own, key=lambda pair: (pair[1].piece.first_line > line, abs(pair[1].piece.first_line - line))
                )
                story.pieces.insert(story.pieces.index(near) + (near.piece.first_line < line), debris)
            else:
                kind = debris.piece.crop.type
                stories.append(
                    story := Story(
                        [debris], kind if debris.piece.crop.type_decided_by == "correction" else kind and EMPTY
                    )
                )
            own.append((story, debris))
    return stories


def link_odds(links: Classifier, cues: Sequence[Cues]) -> NDArray[np.float64]:
    """Return the log-odds that a piece carries on each of some stories."""
    return links.log_odds(cues) + list(map(prior_log_odds, cues))


def _grouped(page: Page, links: Classifier) -> list[Draft]:
    def corrected(number: int) -> str | None:
        return corrected_type([Placed(0, page, number)])

    def choose(number: int, drafts: Sequence[Draft], cues: list[Cues]) -> Draft | None:
        chances, crop = link_odds(links, cues), page.pieces[number].crop
        for place, draft in enumerate(drafts):
            # A person who gave a crop another type than its neighbour's has said that they do not belong together.
            other = page.pieces[tail := draft.pieces[-1] if draft.last_body is None else draft.last_body].crop
            if (corrected(number) or corrected(tail)) and crop.type != other.type and not page.pieces[tail].is_heading:
                chances[place] = -np.inf
        return drafts[int(chances.argmax())] if chances.max() >= 0 else None

    return group_page(page, choose)

"""Groups a page's pieces into stories. Each piece joins the story that it most likely carries on, or opens one."""

from collections.abc import Callable, Sequence

from newspaper_assets.stories.cues import Cues, Draft, Page

Chooser = Callable[[int, Sequence[Draft], list[Cues]], Draft | None]
"""Given a piece's number, the stories that it may carry on and the cues for each, returns one of them or None."""

_RECENT_STORIES = 5
_MAX_STORIES_BROKEN_OFF = 6
_MAX_STORIES_BACK = 40
_MAX_REACH_IN_COLUMNS = 2.5


def group_page(page: Page, choose: Chooser) -> list[Draft]:
    """Return the page's stories, in the order of their first pieces."""
    drafts: list[Draft] = []
    by_recency: dict[Draft, None] = {}
    owner: dict[int, Draft] = {}
    for number in range(page.count):
        candidates = _candidates(page, number, by_recency, owner)
        if not (draft := choose(number, candidates, page.link_cues(number, candidates)) if candidates else None):
            drafts.append(draft := Draft())
        page.extend(draft, number)
        by_recency.pop(draft, None)
        by_recency[draft], owner[number] = None, draft
    return drafts


def _candidates(page: Page, number: int, by_recency: dict[Draft, None], owner: dict[int, Draft]) -> list[Draft]:
    """Return the latest stories, the one overhead, and for text at the top of a crop, those that ended nearby."""
    latest = [draft for draft, _ in zip(reversed(by_recency), range(_MAX_STORIES_BACK), strict=False)]
    cues, found = page.cues[number], latest[:_RECENT_STORIES]
    if (above := page.above[number]) in owner:
        found.append(owner[above])
    if cues["opens_crop"] and not cues["heading"]:
        reach = _MAX_REACH_IN_COLUMNS * page.body.column
        ends = [(draft, draft.last_body) for draft in latest[_RECENT_STORIES:] if draft.last_body is not None]
        near = [(draft, end) for draft, end in ends if abs(page.boxes[number, 0] - page.boxes[end, 0]) < reach]
        near.sort(key=lambda pair: not (page.cues[pair[1]]["ends_open"] or page.cues[pair[1]]["below_none"]))
        found += [draft for draft, _ in near[:_MAX_STORIES_BROKEN_OFF]]
    return list(dict.fromkeys(found))

"""What the viewer calls each kind of doubt, and what it tells a reader to do about it."""

from orchestration.app.viewer.doubts.spots import Spot

NAMES = {
    "matter": "Wrong part of the book",
    "rescan": "Page taken for a copy",
    "missing_pages": "Missing pages",
    "running_head": "Running head in the text",
    "footnote": "Footnote in the text",
    "set_aside": "Text set aside",
    "debris": "Debris in the text",
    "reading": "Garbled text",
    "page_turn": "Sentence cut at a page turn",
    "crops": "Print in no crop",
    "types": "Wrong type of crop",
}

_BUTTONS = {
    ("matter", "body"): "Move to the body",
    ("matter", "front"): "Move to the front matter",
    ("matter", "back"): "Move to the back matter",
    ("rescan", "body"): "Keep its text",
    ("running_head", "running_head"): "Set aside as a running head",
    ("footnote", "footnote"): "Make it a footnote",
    ("set_aside", "body"): "Put it back in the text",
    ("debris", "debris"): "Set aside as debris",
}

_STEPS = {
    "missing_pages": "Compare the printed copy. If pages are missing, scan them and add the volume again.",
    "page_turn": "If a head, a note or a caption stands between the two halves, tick it and give it its role.",
    "crops": "If print lies outside the crops, trim the scan's margins or scan the page again.",
}
_MAX_MARKS_TO_TYPE = 30


def button(spot: Spot) -> str | None:
    """Return the words on the button that applies a spot's remedy, or None if no remedy is known."""
    if not spot.remedy:
        return None
    return f"Change to {spot.remedy.lower()}" if spot.doubt == "types" else _BUTTONS[spot.doubt, spot.remedy]


def steps(spots: list[Spot]) -> str | None:
    """Return what to do by hand about an entry's pages, beyond typing their text."""
    if spots[0].doubt == "reading" and sum(len(each.marks) for each in spots) > _MAX_MARKS_TO_TYPE:
        if spots[0].holding.kind == "books":
            return "That is too much to type. Add the volume's page images, with its language, to have it read afresh."
        return "That is too much to type. Check the issue's language, or add a sharper scan."
    return _STEPS.get(spots[0].doubt)

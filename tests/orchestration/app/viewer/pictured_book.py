"""A book of ALTO with its scans, whose preface has too few numbers to make a run."""

from PIL import Image, ImageDraw

from tests.typecase.formats.test_page_layouts import alto, block

PAGES = (
    ("THE LIGHTHOUSE",),
    ("PREFACE.", "These notes were kept for my sister,", "who never saw the rock."),
    ("iv PREFACE.", "I have altered nothing in them,", "though much might be bettered."),
    ("The keeper climbed the stair at dusk,", "and the lamp made a deep impres-", "sion upon us, as it does to-day."),
    ("We left on the morning tide.",),
)
WITHOUT_IMAGE = 4


def shade_of(page):
    """Each scan's paper has its own grey, by which a test can tell it from the others."""
    return 250 - 20 * page


def write_pictured_book(folder):
    """The scans are half the size that the ALTO states."""
    for name in ("alto", "images"):
        (folder / name).mkdir(parents=True)
    for page, lines in enumerate(PAGES):
        (folder / f"alto/{page + 1:04}.xml").write_text(alto(block(*lines)))
        scan = Image.new("L", (500, 1000), shade_of(page))
        ImageDraw.Draw(scan).multiline_text((50, 50), "\n".join(lines), 0)
        if page != WITHOUT_IMAGE:
            scan.save(folder / f"images/{page + 1:04}.png")
    return folder

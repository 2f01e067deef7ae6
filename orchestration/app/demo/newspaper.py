"""Pages of invented newspapers, set in Pillow's own font and aged like a scan."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np

from orchestration.app.demo.page_setting import HEIGHT, WIDTH, Compositor, Printed
from typecase.home.files import replacing, write_text
from typecase.images.straight import Frame, Grey

TITLE, DATE = "The Wend Courier", "1871-05-06"
TITLE_ID = "sn00000000"
"""The title's id, in the form of an LCCN, which is how a path names a title."""
_PAPER, _INK, _BORDER = (196, 222, 234), (34, 36, 42), 24  # Blue, green, red.


@dataclass(frozen=True)
class TruePage:
    """A page with its ground truth."""

    ink: Grey
    """The page as set, before it is aged."""
    frame: Frame
    """The rotation that maps the boxes of `crops` onto the aged page."""
    crops: list[Printed]
    """The page's crops, in reading order."""


def write_newspaper(folder: Path) -> list[Path]:
    """Write `true_pages` as aged scans, in folders that give their title and date, and return their paths."""
    paths = []
    for number, page in enumerate(true_pages(), 1):
        paths.append(folder / TITLE_ID / f"{DATE.replace('-', '')}01" / f"{number:04}.jpg")
        _save(_aged(page, number), paths[-1])
    return paths


def write_reprint(folder: Path) -> Path:
    """Write another town's paper, which copies one story a week later.

    Return the path of a catalogue of both titles.
    """
    compositor = Compositor()
    compositor.masthead("THE ORM MERCURY", "Saturday, May 13, 1871.")
    compositor.story(["NEWS FROM WEND.", *_copy()["ferry"][1:]], column=0)
    page = TruePage(compositor.finished(), Frame(WIDTH, HEIGHT, 0.4), compositor.crops)
    _save(_aged(page, 3), folder / "sn00000001" / "1871051301" / "0001.jpg")
    titles = f'lccn,title,place\n{TITLE_ID},{TITLE},"Wend, England"\nsn00000001,The Orm Mercury,"Orm, Scotland"\n'
    write_text(catalogue := folder.with_suffix(".csv"), titles)
    return catalogue


def true_pages() -> list[TruePage]:
    """Return the two pages of the Courier, with their ground truth."""
    copy, front = _copy(), Compositor()
    front.masthead(TITLE.upper(), "Saturday, May 6, 1871. Price one penny.")
    front.story(copy["bridge"], column=0, span=2)
    front.story(copy["ferry"], column=1)
    front.story(copy["market"], column=2)
    front.story(copy["clock"], column=2)
    front.advert(copy["boots"], column=2)

    back = Compositor()
    back.masthead(None, f"{TITLE}, May 6, 1871. Page 2.")
    back.story(copy["school"], column=0)
    back.story(copy["letter"], column=0)
    back.picture(copy["picture"][0], column=1, span=2)
    back.story(copy["weather"], column=1, span=2, depth=17)
    back.advert(copy["seeds"], column=1, span=2)

    compositors = ((front, 0.7), (back, -0.5))
    return [
        TruePage(compositor.finished(), Frame(WIDTH, HEIGHT, skew), compositor.crops)
        for compositor, skew in compositors
    ]


def _copy() -> dict[str, list[str]]:
    """Return the lines of each story and advert in `courier.txt`, by name."""
    manuscript = files(__package__).joinpath("courier.txt").read_text(encoding="utf-8")
    return {name: lines for name, *lines in map(str.splitlines, manuscript.split("== ")[1:])}


def _save(image: Grey, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, 88))[1].tobytes())


def _aged(page: TruePage, seed: int) -> Grey:
    """Return the page as a scanner would see it: specked, blurred, stained, skewed, and with a dark border."""
    # NumPy keeps this generator's numbers the same in every release.
    random = np.random.RandomState(seed)
    ink = page.ink.copy()
    for x, y, radius in random.randint(0, (WIDTH, HEIGHT, 2), (160, 3)).tolist():
        cv2.circle(ink, (x, y), radius, 90, cv2.FILLED)
    light = cv2.GaussianBlur(ink, (0, 0), 0.6)[..., None] / 255
    stains = cv2.resize(random.uniform(0.9, 1, (7, 5)), (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)[..., None]
    colour = light * stains * _PAPER + (1 - light) * _INK + random.normal(0, 3, (HEIGHT, WIDTH, 1))
    colour[:14], colour[-10:], colour[:, :18], colour[:, -12:] = (_BORDER,) * 4
    flags, dark = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (_BORDER,) * 3
    turned = cv2.warpAffine(colour, page.frame.matrix(), (WIDTH, HEIGHT), flags=flags, borderValue=dark)
    return np.asarray(turned.clip(0, 255), np.uint8)

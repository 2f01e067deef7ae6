"""Made-up examples of what the sample pages have little of: other languages, pictures, cartoons and stray marks."""

import random
import re
import string
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from newspaper_assets.crop_types.tables import ADVERT, CARTOON, CONTENT, EMPTY, MASTHEAD, PICTURE
from typecase.formats.records import Box
from typecase.images.straight import Grey

_MOST_PHRASES = {ADVERT: 14, CONTENT: 8, MASTHEAD: 2}
_TEXTS_A_PHRASE = 8
_LEFT_OUT = {"the", "a", "was", "were", "had", "that", "which", "it"}


def generated_texts(chance: random.Random) -> Iterator[tuple[str, str]]:
    """Texts with their types. Each language has news too, so that a language never gives a type away."""
    source = Path(__file__).with_name("phrases.txt").read_text(encoding="utf-8")
    lists = {(code, name): line.split("|") for code, name, line in re.findall(r"\[(\w+) (.+)\]\n(.+)", source)}

    def filled(phrase: str, code: str) -> str:
        phrase = re.sub(r"{(.+?)}", lambda found: chance.choice(found[1].split("/")), phrase)
        phrase = re.sub("NAME|TOWN|GOODS|DAY|MONTH", lambda found: chance.choice(lists[code, found[0]]), phrase)
        phrase = re.sub("9", lambda _: chance.choice(string.digits), phrase)
        return phrase.upper() if chance.random() < (0.3 if len(phrase) < 45 else 0) else phrase

    for (code, name), phrases in lists.items():
        for _ in range(0 if name.isupper() else _TEXTS_A_PHRASE * len(phrases)):
            chosen = chance.sample(phrases, chance.randint(1, chance.randint(1, _MOST_PHRASES.get(name, 1))))
            yield (
                _misread(". ".join(filled(phrase, code) for phrase in chosen) + chance.choice((".", "")), chance),
                name,
            )
    for _ in range(60):
        marks = ("".join(chance.choices("eeaiilrnstEI|—-_.,;:'~=", k=chance.randint(1, 3))) for _ in range(9))
        yield " ".join(list(marks)[: chance.randint(1, 9)]), chance.choice((EMPTY, EMPTY, PICTURE))


def headlines_from(news: Sequence[str], chance: random.Random) -> Iterator[str]:
    """Runs of words from the news, set as headlines and their decks are."""
    for text in news:
        words = [word for word in text.split() if word.isalpha() and word.lower() not in _LEFT_OUT]
        if len(words) > 30:
            start = chance.randrange(len(words) - 14)
            chosen = words[start : start + chance.randint(2, 14)]
            line = " ".join(word.capitalize() if len(word) > 3 else word for word in chosen)
            yield (line.upper() if len(chosen) < 9 and chance.random() < 0.5 else line[0].upper() + line[1:] + ".")


def _misread(text: str, chance: random.Random) -> str:
    rate = chance.choice((0, 0.02, 0.08))
    return "".join(chance.choice("ceilnorstu .") if chance.random() < rate else letter for letter in text)


def with_pictures(page: Grey, chance: random.Random) -> tuple[Grey, list[Box], list[str]]:
    """A copy of a page with two pictures and a cartoon pasted on it, in its own paper and ink."""
    page, (height, width) = page.copy(), page.shape
    ink, paper = np.percentile(page[::9, ::9], (2, 70))
    types, boxes = chance.sample([PICTURE, PICTURE, CARTOON], 3), []
    for band, name in enumerate(types):
        wide = round(width * chance.uniform(0.2 if name == CARTOON else 0.06, 0.4))
        deep = min(round(wide * chance.uniform(0.6, 1.3)), round(0.27 * height))
        x, y = chance.randrange(width // 20, width - wide), round(height * (0.12 + 0.28 * band))
        drawn = cv2.resize(_cartoon(chance) if name == CARTOON else _picture(chance), (wide, deep))
        page[y : y + deep, x : x + wide] = ink + drawn / 255 * (paper - ink)
        boxes.append((x, y, x + wide, y + deep))
    return page, boxes, types


def _picture(chance: random.Random) -> Grey:
    """Patches of light and shade, as a photograph, a halftone or an engraving."""
    noise, side = np.random.default_rng(chance.getrandbits(32)), 480
    layers = (
        cv2.resize(noise.normal(size=(n, n)), (side, side), interpolation=cv2.INTER_CUBIC) / n**0.7
        for n in (4, 9, 30, 90)
    )
    shade = (chance.uniform(0.3, 0.65) + chance.uniform(0.5, 1.2) * sum(layers, np.zeros((side, side)))).clip(0, 1)
    y, x = np.mgrid[:side, :side] * chance.uniform(0.8, 1.8)
    screen = chance.choice((None, np.sin(x) * np.sin(y), np.sin(y + chance.uniform(-1, 1) * x + 9 * shade)))
    return np.asarray(255 * (shade if screen is None else shade > (screen + 1) / 2), np.uint8)


def _cartoon(chance: random.Random) -> Grey:
    """Pen strokes and a few solid blacks, with a balloon, in a frame."""
    noise, side = np.random.default_rng(chance.getrandbits(32)), 600
    drawn = np.full((side, side), 255, np.uint8)
    for _ in range(chance.randint(40, 160)):
        turns = noise.uniform(0, 7) + np.cumsum(noise.normal(noise.normal(0, 0.2), 0.3, chance.randint(4, 40)))
        stroke = (noise.normal(side / 2, side / 5, 2) + 6 * np.cumsum([np.cos(turns), np.sin(turns)], axis=1).T).astype(
            np.int32
        )
        if chance.random() < 0.06:
            cv2.fillPoly(drawn, [stroke], 0)
        cv2.polylines(drawn, [stroke], False, 0, chance.randint(1, 3))
    x, y = chance.randint(110, 490), chance.randint(60, 150)
    for colour, thickness in ((255, -1), (0, 2)):
        cv2.ellipse(drawn, (x, y), (95, 45), 0, 0, 360, colour, thickness)
    for line in (-6, 18):
        words = "".join(chance.choices(string.ascii_uppercase + "    ", k=11))
        cv2.putText(drawn, words, (x - 70, y + line), cv2.FONT_HERSHEY_SIMPLEX, 0.6, 0, 1)
    cv2.rectangle(drawn, (3, 3), (side - 4, side - 4), 0, 2)
    return drawn

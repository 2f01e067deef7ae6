"""Makes up examples of what the sample pages have little of: other languages, pictures, cartoons and stray marks."""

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

_MAX_PHRASES = {ADVERT: 14, CONTENT: 8, MASTHEAD: 2}
_TEXTS_PER_PHRASE = 8
_LEFT_OUT = {"the", "a", "was", "were", "had", "that", "which", "it"}

# These shape the made-up texts.
_CAPITALS_PROBABILITY = 0.3
_MAX_CAPITALS_CHARACTERS = 45
_MIN_WORDS_IN_HEADLINE_SOURCE = 30
_MAX_LETTERS_IN_MINOR_WORD = 3
_MAX_WORDS_IN_CAPITALS = 9
_CAPITAL_HEADLINE_PROBABILITY = 0.5
_MIN_WORDS_IN_PROSE = 40
_MIN_WORDS_IN_LONG_ADVERT = 25

# These shape the drawn adverts and cartoons.
_MAX_LINE_TOP_IN_PIXELS = 500
_INSET_PICTURE_PROBABILITY = 0.1
_MAX_PICTURE_TOP_IN_PIXELS = 380
_WHITE_ON_BLACK_PROBABILITY = 0.15
_SOLID_STROKE_PROBABILITY = 0.06


def generated_texts(rng: random.Random) -> Iterator[tuple[str, str]]:
    """Yield texts with their types. Each language has news too, so that a language never gives a type away."""
    source = Path(__file__).with_name("phrases.txt").read_text(encoding="utf-8")
    lists = {(code, name): line.split("|") for code, name, line in re.findall(r"\[(\w+) (.+)\]\n(.+)", source)}

    def filled(phrase: str, code: str) -> str:
        phrase = re.sub(r"{(.+?)}", lambda found: rng.choice(found[1].split("/")), phrase)
        phrase = re.sub("NAME|TOWN|GOODS|DAY|MONTH", lambda found: rng.choice(lists[code, found[0]]), phrase)
        phrase = re.sub("9", lambda _: rng.choice(string.digits), phrase)
        return (
            phrase.upper()
            if rng.random() < (_CAPITALS_PROBABILITY if len(phrase) < _MAX_CAPITALS_CHARACTERS else 0)
            else phrase
        )

    for (code, name), phrases in lists.items():
        for _ in range(0 if name.isupper() else _TEXTS_PER_PHRASE * len(phrases)):
            chosen = rng.sample(phrases, rng.randint(1, rng.randint(1, _MAX_PHRASES.get(name, 1))))
            yield (
                _misread(". ".join(filled(phrase, code) for phrase in chosen) + rng.choice((".", "")), rng),
                name,
            )
    for _ in range(60):
        marks = ("".join(rng.choices("eeaiilrnstEI|—-_.,;:'~=", k=rng.randint(1, 3))) for _ in range(9))
        yield " ".join(list(marks)[: rng.randint(1, 9)]), rng.choice((EMPTY, EMPTY, PICTURE))


def headlines_from(news: Sequence[str], rng: random.Random) -> Iterator[str]:
    """Yield runs of words from the news, set as headlines and their decks are."""
    for text in news:
        words = [word for word in text.split() if word.isalpha() and word.lower() not in _LEFT_OUT]
        if len(words) > _MIN_WORDS_IN_HEADLINE_SOURCE:
            start = rng.randrange(len(words) - 14)
            chosen = words[start : start + rng.randint(2, 14)]
            line = " ".join(word.capitalize() if len(word) > _MAX_LETTERS_IN_MINOR_WORD else word for word in chosen)
            yield (
                line.upper()
                if len(chosen) < _MAX_WORDS_IN_CAPITALS and rng.random() < _CAPITAL_HEADLINE_PROBABILITY
                else line[0].upper() + line[1:] + "."
            )


def wordy_adverts(adverts: Sequence[str], news: Sequence[str], rng: random.Random) -> Iterator[str]:
    """Yield long adverts, with plain prose inside. Testimonials and official notices mostly read like news."""
    prose = [words for text in news if len(words := text.split()) > _MIN_WORDS_IN_PROSE]
    for advert in adverts:
        if len(own := advert.split()) > _MIN_WORDS_IN_LONG_ADVERT:
            words, cut = rng.choice(prose), rng.randrange(len(own))
            start = rng.randrange(len(words) - 20)
            yield " ".join([*own[:cut], *words[start : start + rng.randint(10, 2 * len(own))], *own[cut:]])


def _misread(text: str, rng: random.Random) -> str:
    """Return a text with some letters replaced at random, as OCR would."""
    rate = rng.choice((0, 0.02, 0.08))
    return "".join(rng.choice("ceilnorstu .") if rng.random() < rate else letter for letter in text)


def with_pictures(page: Grey, rng: random.Random) -> tuple[Grey, list[Box], list[str]]:
    """Return a copy of a page with pictures, a cartoon and a display advert pasted on it, in its own paper and ink."""
    page, (height, width) = page.copy(), page.shape
    ink, paper = np.percentile(page[::9, ::9], (2, 70))
    kinds = [(PICTURE, _picture), (PICTURE, _picture), (PICTURE, _drawing), (CARTOON, _cartoon), (ADVERT, _display)]
    rng.shuffle(kinds)
    boxes = []
    for place, (name, draw) in enumerate(kinds):
        wide = round(width * rng.uniform(0.05 if name == PICTURE else 0.15, 0.4))
        deep = min(round(wide * rng.uniform(0.5, 1.3)), round(0.27 * height))
        x = rng.randrange(width // 20, width // 2 - wide) + place % 2 * round(0.45 * width)
        y = round(height * (0.12 + 0.28 * (place // 2)))
        drawn = cv2.resize(draw(rng), (wide, deep), interpolation=cv2.INTER_AREA)
        page[y : y + deep, x : x + wide] = ink + drawn / 255 * (paper - ink)
        boxes.append((x, y, x + wide, y + deep))
    return page, boxes, [name for name, _ in kinds]


def _display(rng: random.Random) -> Grey:
    """Draw centred lines of many sizes, sometimes round a small picture, in a frame or in white on black."""
    drawn, top = np.full((600, 600), 255, np.uint8), 25
    while top < _MAX_LINE_TOP_IN_PIXELS:
        if rng.random() < _INSET_PICTURE_PROBABILITY and top < _MAX_PICTURE_TOP_IN_PIXELS:
            drawn[top : top + 170, 200:400] = cv2.resize(_picture(rng), (200, 170))
            top += 185
        size = rng.choice((0.6, 0.6, 0.8, 1.2, 1.8, 2.6))
        words = "".join(rng.choices(string.ascii_letters + " " * 9, k=round(rng.uniform(12, 26) / size)))
        font = rng.choice((cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_TRIPLEX)), size
        (wide, deep), _ = cv2.getTextSize(words, *font, round(2 * size))
        cv2.putText(drawn, words, (300 - wide // 2, top + deep), *font, 0, round(2 * size))
        top += deep + rng.randint(8, 30)
    cv2.rectangle(drawn, (4, 4), (595, 595), rng.choice((0, 0, 255)), rng.randint(2, 8))
    return 255 - drawn if rng.random() < _WHITE_ON_BLACK_PROBABILITY else drawn


def _drawing(rng: random.Random) -> Grey:
    """Draw a plan or a diagram: straight lines, boxes and circles."""
    drawn = np.full((400, 400), 255, np.uint8)
    for _ in range(rng.randint(10, 50)):
        x, y, wide, deep = (rng.randrange(limit) for limit in (380, 380, 160, 160))
        shape = rng.choice((cv2.rectangle, cv2.rectangle, cv2.line))
        shape(drawn, (x, y), (x + wide - 50, y + deep - 50), 0, rng.randint(1, 5))
        cv2.circle(drawn, (y, x), wide // 6, 0, 2)
    return drawn


def _picture(rng: random.Random) -> Grey:
    """Draw patches of light and shade, as a photograph, a halftone or an engraving."""
    noise, side = np.random.default_rng(rng.getrandbits(32)), 480
    layers = (
        cv2.resize(noise.normal(size=(n, n)), (side, side), interpolation=cv2.INTER_CUBIC) / n**0.7
        for n in (4, 9, 30, 90)
    )
    shade = (rng.uniform(0.3, 0.65) + rng.uniform(0.5, 1.2) * sum(layers, np.zeros((side, side)))).clip(0, 1)
    y, x = np.mgrid[:side, :side] * rng.uniform(0.8, 1.8)
    screen = rng.choice((None, np.sin(x) * np.sin(y), np.sin(y + rng.uniform(-1, 1) * x + 9 * shade)))
    return np.asarray(255 * (shade if screen is None else shade > (screen + 1) / 2), np.uint8)


def _cartoon(rng: random.Random) -> Grey:
    """Draw pen strokes and a few solid blacks, with a balloon, in a frame."""
    noise, side = np.random.default_rng(rng.getrandbits(32)), 600
    drawn = np.full((side, side), 255, np.uint8)
    for _ in range(rng.randint(40, 160)):
        turns = noise.uniform(0, 7) + np.cumsum(noise.normal(noise.normal(0, 0.2), 0.3, rng.randint(4, 40)))
        stroke = (noise.normal(side / 2, side / 5, 2) + 6 * np.cumsum([np.cos(turns), np.sin(turns)], axis=1).T).astype(
            np.int32
        )
        if rng.random() < _SOLID_STROKE_PROBABILITY:
            cv2.fillPoly(drawn, [stroke], 0)
        cv2.polylines(drawn, [stroke], False, 0, rng.randint(1, 3))
    x, y = rng.randint(110, 490), rng.randint(60, 150)
    for colour, thickness in ((255, -1), (0, 2)):
        cv2.ellipse(drawn, (x, y), (95, 45), 0, 0, 360, colour, thickness)
    for line in (-6, 18):
        words = "".join(rng.choices(string.ascii_uppercase + "    ", k=11))
        cv2.putText(drawn, words, (x - 70, y + line), cv2.FONT_HERSHEY_SIMPLEX, 0.6, 0, 1)
    cv2.rectangle(drawn, (3, 3), (side - 4, side - 4), 0, 2)
    return drawn

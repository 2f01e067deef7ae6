"""Generates contents, indexes, bibliographies and title pages for training, in styles that the samples lack."""

import re
from collections.abc import Callable
from random import Random

from ib_assets.endmatter.classifier import Kind


def generated_pages(kind: Kind, text: str, random: Random) -> list[str]:
    """Return the pages of one section of endmatter, worded at random from `text`."""
    words = re.findall(r"[^\W\d_]{2,}", text.lower())

    def phrase(fewest: int, most: int) -> str:
        return " ".join(random.choices(words, k=random.randint(fewest, most))).capitalize()

    if kind == "otherendmatter":
        case = random.choice([str.upper, str.title])
        return [
            "\n".join([*(case(phrase(1, 5)) for _ in range(random.randint(2, 7))), str(random.randint(1700, 1990))])
        ]
    write = _bibliography if kind == "biblio" else random.choice([_contents, _index])
    lines = write(phrase, random)
    heading = random.choice(["BIBLIOGRAPHY" if kind == "biblio" else "INDEX", phrase(1, 2).upper()])
    height = random.randint(25, 60)
    return ["\n".join([heading, *lines[start : start + height]]) for start in range(0, len(lines) - 5, height)]


def _contents(phrase: Callable[[int, int], str], random: Random) -> list[str]:
    leader = random.choice([" ", " ... ", " . . . . . . ", " .......... ", "\n"])
    number = random.choice(["", "{}. ", phrase(1, 1) + " {}. "])
    pages = sorted(random.choices(range(1, 400), k=random.randint(8, 50)))
    return [f"{number.format(n)}{phrase(2, 6)}{leader}{page}" for n, page in enumerate(pages, 1)]


def _index(phrase: Callable[[int, int], str], random: Random) -> list[str]:
    stop, case = random.choice(["", "."]), random.choice([str.lower, str.capitalize])
    return sorted(
        ", ".join([case(phrase(1, 3)), *map(str, sorted(random.sample(range(1, 400), random.randint(1, 4))))]) + stop
        for _ in range(random.randint(30, 250))
    )


def _bibliography(phrase: Callable[[int, int], str], random: Random) -> list[str]:
    style = random.choice(
        [
            "{name}, {initials} {title}. {place}, {year}.",
            "{name}, {initials} ({year}). {title}. {journal}, {volume}, {page}-{last}.",
            "{name} ({initials}), {title}, {place} {year}, pp. {page}.",
            "{name}, {place}. {title}. {place}: {journal}, {year}.",
            "{initials} {name}, {title}. {journal}. {volume} ({year}), p. {page}.",
        ]
    )
    case, width = random.choice([str.title, str.capitalize]), random.randint(45, 90)
    entries = sorted(
        style.format(
            name=phrase(1, 1),
            initials=" ".join(f"{phrase(1, 1)[0]}." for _ in range(random.randint(1, 2))),
            title=case(phrase(3, 12)),
            place=phrase(1, 1),
            journal=phrase(1, 3).title(),
            year=random.randint(1700, 1990),
            volume=random.randint(1, 60),
            page=(page := random.randint(1, 500)),
            last=page + random.randint(1, 40),
        )
        for _ in range(random.randint(12, 90))
    )
    return [line.strip() for entry in entries for line in re.findall(rf".{{1,{width}}}(?: |$)", entry)]

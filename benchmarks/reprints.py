"""Measures the search for reprints on the articles of a home: planted copies, pages read twice, and growth.

Run `python -m benchmarks.reprints HOME [OTHER_HOME]`. The other home holds some of the same scans, read another way.
A pair is two articles in one cluster. Pairs of two unplanted articles are not judged, as real reprints are among them.
"""

import argparse
import random
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from orchestration.pipelines import TABLES
from tests.typecase.duplicates.collection import misread, prose
from tests.typecase.duplicates.newspapers import Article, clusters_in, pairs_in, search
from typecase.duplicates.runs import letters_of
from typecase.home import home_at
from typecase.home.settings import Duplicates, Reprints, Settings
from typecase.home.views import connect

NOISE = 0.1
LENGTHS = (150, 300, 600, 1200, 2400)
STORIES_OF_EACH_LENGTH = 30
PLANTINGS = {
    "Two copies, one noisy": (2, 0, False),
    "Two copies, both noisy": (2, NOISE, False),
    "Five copies, all noisy": (5, NOISE, False),
    "Two copies, both noisy, inside other articles": (2, NOISE, True),
}
"""Copies, the noise of the first, and whether each stands inside an unrelated article."""

_ARTICLES = """
    select article_id, any_value(articles.text), any_value(date), any_value(issue_id), any_value(articles.type),
           any_value(scan_id), list([x0, y0, x1, y1])
    from newspaper_articles articles join newspaper_scans using (scan_id) join newspaper_crops using (scan_id)
    where crop in articles.crops group by article_id order by article_id"""


def read_home(path):
    """Each article, with its scan and its crops' boxes."""
    with connect(home_at(path), TABLES) as database:
        return {Article(*row[:5]): row[5:] for row in database.sql(_ARTICLES).fetchall()}


def found_in(articles, settings):
    with TemporaryDirectory() as folder:
        return search(Path(folder), articles, settings)


def planted(real, chance, copies, first_noise, inside):
    """Stories are cut out of real articles, and what is left of those stays in the collection."""
    rest, made, stories = list(real), [], {}
    for length in sorted(LENGTHS * STORIES_OF_EACH_LENGTH, reverse=True):
        index = chance.choice([index for index, article in enumerate(rest) if len(article.text) >= length])
        text = rest[index].text
        start = chance.randint(0, len(text) - length)
        rest[index] = replace(rest[index], text=text[:start] + text[start + length :])
        names = tuple(f"planted {len(stories)} {copy}" for copy in range(copies))
        stories[names] = length
        for copy, name in enumerate(names):
            noisy = misread(text[start : start + length], NOISE if copy else first_noise, chance.random())
            made.append(Article(name, noisy, f"{chance.randint(1800, 1930)}-01-01"))
    if inside:
        chance.shuffle(rest)
        for index, copy in enumerate(made):
            host = rest.pop().text
            cut = chance.randint(0, len(host))
            made[index] = replace(copy, text=f"{host[:cut]} {copy.text} {host[cut:]}")
    return rest + made, stories


def report_planted(real, settings, seeds):
    # A story cut from a real reprint would have true copies that the planting does not know of.
    reprinted = set(found_in(real, settings)["article_id"])
    real = [replace(article, type=None) for article in real if article.name not in reprinted]
    print(f"| Recall among {len(real)} articles | {' | '.join(map(str, LENGTHS))} | All | Precision |")
    for name, planting in PLANTINGS.items():
        hits, wrong = {length: [] for length in LENGTHS}, 0
        for seed in seeds:
            articles, stories = planted(real, random.Random(seed), *planting)
            found = pairs_in(clusters_in(found_in(articles, settings)).values())
            wrong += sum("planted" in one + other for one, other in found - pairs_in(stories))
            for names, length in stories.items():
                hits[length] += [pair in found for pair in pairs_in([names])]
        every = [hit for some in hits.values() for hit in some]
        recalls = " | ".join(f"{sum(some) / len(some):.1%}" for some in (*hits.values(), every))
        print(f"| {name} | {recalls} | {sum(every) / (sum(every) + wrong):.1%} |", flush=True)


def report_twice_read(first, second, settings):
    """Two readings' articles are truly a pair if their boxes overlap."""
    scans = {scan for scan, _ in first.values()} & {scan for scan, _ in second.values()}
    second = {
        replace(each, name=f"{each.name} again", issue=f"{each.issue} again"): at
        for each, at in second.items()
        if at[0] in scans
    }
    places = {article.name: place for article, place in (first | second).items()}
    members = found_in([*first, *second], settings)
    across = [
        pair
        for pair in pairs_in(clusters_in(members).values())
        if pair[0].endswith("again") != pair[1].endswith("again") and all(places[name][0] in scans for name in pair)
    ]
    true = [pair for pair in across if overlap(*(places[name] for name in pair))]
    matched = {name for pair in true for name in pair}
    print(f"{len(scans)} scans read twice: {len(true)} of {len(across)} pairs lie in the same place")
    sizes = {
        article.name: len(letters_of([article.text])[0]) for article, at in (first | second).items() if at[0] in scans
    }
    for scan in sorted(scans):
        own = [name for name, size in sizes.items() if places[name][0] == scan and size >= 200]
        print(f"  {scan}: {len(matched.intersection(own))} of {len(own)} articles of 200 letters or more are paired")
    print(f"  They hold {sum(sizes[name] for name in matched) / sum(sizes.values()):.1%} of both readings' letters")


def overlap(one, other):
    return one[0] == other[0] and any(
        min(a[2], b[2]) > max(a[0], b[0]) and min(a[3], b[3]) > max(a[1], b[1]) for a in one[1] for b in other[1]
    )


def report_growth(settings):
    story, settings = prose("story", 150), settings.model_copy(update={"duplicates": Duplicates(memory_mb=256)})
    for count in (1000, 10_000):
        copies = [Article(f"{n:05}", misread(story, 0.03, n), shard=f"{n // 1000:05}") for n in range(count)]
        started = time.process_time()
        largest = found_in(copies, settings).select(pl.max("cluster_size")).item()
        print(f"{count} copies: {largest} in one cluster, {time.process_time() - started:.1f} CPU s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home")
    parser.add_argument("other_home", nargs="?")
    parser.add_argument("--run-letters", type=int, default=Reprints().run_letters)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    arguments = parser.parse_args()
    chosen, read = Settings(reprints=Reprints(run_letters=arguments.run_letters)), read_home(arguments.home)
    report_planted(list(read), chosen, arguments.seeds)
    if arguments.other_home:
        report_twice_read(read, read_home(arguments.other_home), chosen)
    report_growth(chosen)

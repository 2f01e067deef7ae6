"""Measures stories on titles that the models were not trained on: `python -m benchmarks.stories HOME`.

The home holds the labelled pages. The titles are dealt into folds, and each fold is read by models that were trained
on the others. A story is whole when one row of `newspaper_stories` has nine tenths of its letters, and nine tenths of
that row's labelled letters are its own.
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

from rapidfuzz import fuzz

from benchmarks.corpus import corpus_folder
from newspaper_assets.crop_types.tables import ADVERT, CARTOON, CONTENT, MASTHEAD, PICTURE
from newspaper_assets.stories.assembling import assemble
from newspaper_assets.stories.labels import label_pieces, labelled_issues
from newspaper_assets.stories.rows import part_columns
from newspaper_assets.stories.train import examples_of, train
from typecase.home import open_home

FOLDS = 5
WHOLE, SHORTEST_WORDS, LONG_WORDS, SAME_HEADLINE = 0.9, 25, 300, 80
TYPES = {
    "story": {CONTENT},
    "advert": {ADVERT},
    "adverts": {ADVERT},
    "furniture": {MASTHEAD},
    "picture": {PICTURE, CARTOON},
}


def folded(text):
    return "".join(filter(str.isalnum, text.lower()))


def tally(issue, models):
    """Count an issue's stories, and those that are whole, rightly headed and rightly typed."""
    stories, count = assemble(issue.scans, models), Counter()
    pages = {each.scan: each.page for story in stories for each in story.pieces}
    labels = {scan: label_pieces(issue.scans[scan], page, issue.items[scan]) for scan, page in pages.items()}
    parts, headlines = part_columns(stories, issue.scans, issue.language), defaultdict(str)
    for story_id, role, text in zip(parts["story_id"], parts["role"], parts["text"], strict=True):
        headlines[story_id] += folded(text) * (role == "headline")
    shared, sizes, words, scans = defaultdict(Counter), Counter(), Counter(), defaultdict(set)
    for number, story in enumerate(stories):
        held = Counter()
        for each in story.pieces:
            if item := labels[each.scan][each.number]:
                held[item] += len(folded(each.piece.text))
                words[item] += len(each.piece.text.split())
                scans[item].add(each.scan)
        for item, letters in held.items():
            shared[item][number] = letters
        sizes[number] = held.total()
        is_long = sum(len(each.piece.text.split()) for each in story.pieces) >= SHORTEST_WORDS
        if is_long and held and (kind := held.most_common(1)[0][0].kind) in TYPES:
            count.update({"typed": 1, "typed right": story.type in TYPES[kind]})
            count.update({"news": kind == "story", "news as adverts": kind == "story" and story.type == ADVERT})
    for item, own in shared.items():
        if item.kind == "story" and words[item] >= SHORTEST_WORDS:
            best, letters = own.most_common(1)[0]
            reach = "continued" if len(scans[item]) > 1 else "long" if words[item] >= LONG_WORDS else "short"
            count.update({reach: 1, f"{reach} whole": letters >= WHOLE * max(own.total(), sizes[best])})
            if true := folded(item.headline or ""):
                likeness = fuzz.ratio(true, list(headlines.values())[best][: len(true) + 5])
                count.update({"headlines": 1, "headlines right": likeness >= SAME_HEADLINE})
    return count


def held_out(issues):
    """Yield each issue with models that never saw its title."""
    examples = [examples_of(issue) for issue in issues]
    sizes = Counter()
    for issue, (links, _) in zip(issues, examples, strict=True):
        sizes[issue.title] += len(links.rows)
    titles = [title for title, _ in sizes.most_common()]
    for fold in range(FOLDS):
        left_out = titles[fold::FOLDS]
        models = train([own for issue, own in zip(issues, examples, strict=True) if issue.title not in left_out])
        yield from ((issue, models) for issue in issues if issue.title in left_out)


def described(count):
    names = ("short whole", "long whole", "continued whole", "headlines right", "typed right", "news as adverts")
    return ", ".join(f"{name} {count[name]}/{count[name.split()[0]]}" for name in names if count[name.split()[0]])


def main(*homes):
    by_title = defaultdict(Counter)
    for issue, models in held_out(labelled_issues([open_home(Path(home)) for home in homes], corpus_folder())):
        by_title[issue.title] += tally(issue, models)
    for title, count in sorted(by_title.items()):
        print(f"{title}: {described(count)}")
    print(f"All: {described(sum(by_title.values(), Counter()))}")


if __name__ == "__main__":
    main(*sys.argv[1:])

import re
from random import Random
from textwrap import fill

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ib_assets.endmatter import train
from ib_assets.endmatter.classifier import classify_pages
from ib_assets.endmatter.edges import best_run
from ib_assets.endmatter.labels import LabelledVolume, labelled_volumes

SENTENCES = {
    "english": [
        "The tide had turned before the pilot came aboard, and nobody thought of supper.",
        "We lay off the bar until morning, listening to the bell on the outer rock.",
        "My uncle, who had never trusted the channel, walked the deck with a lantern.",
        "At last the fog lifted and showed us the roofs of the little town.",
    ],
    "chinese": ["潮水退去以后，渔船陆续回到港口。", "老人坐在门前修补渔网，一句话也不说。", "天黑之前，海上起了大雾。"],
    "japanese": ["潮が引くと、漁船は次々に港へ戻った。", "老人は黙って網を繕っていた。", "日暮れ前に霧が出た。"],
    "thai": ["เมื่อน้ำลงเรือประมงก็ทยอยกลับเข้าฝั่ง", "ชายชรานั่งซ่อมอวนอยู่หน้าบ้านโดยไม่พูดอะไร", "ก่อนค่ำมีหมอกลงหนาในทะเล"],
    "arabic": ["عادت قوارب الصيد إلى الميناء بعد الجزر.", "جلس الشيخ أمام بيته يصلح الشباك في صمت."],
    "russian": ["После отлива лодки вернулись в гавань.", "Старик молча чинил сети у порога своего дома."],
}
WORDS = sorted(set(re.findall("[a-z]{4,}", " ".join(SENTENCES["english"]))))
TITLE = "THE PILOT'S LANTERN\nA TALE OF THE COAST\nBY\nA HARBOUR MASTER\nLONDON\n1841"
CONTENTS = "CONTENTS.\nPAGE\n" + "\n".join(f"The {word.title()} . . . . . {7 * n + 1}" for n, word in enumerate(WORDS))


def prose(seed, language="english", sentences=20):
    return " ".join(Random(seed).choices(SENTENCES[language], k=sentences))


def body(count):
    return [f"{page + 1} THE PILOT'S LANTERN.\n{fill(prose(page), 60)}" for page in range(count)]


def index(seed):
    random = Random(seed)
    return "INDEX.\n" + "\n".join(f"{w.title()}, {random.randint(1, 99)}, {random.randint(100, 300)}" for w in WORDS)


def bibliography(seed):
    random = Random(seed)
    entries = (
        f"{word.title()}, J. R. {' '.join(random.sample(WORDS, 6)).capitalize()}. London, {random.randint(1750, 1900)}."
        for word in WORDS
    )
    return "BIBLIOGRAPHY.\n" + "\n".join(fill(entry, 60) for entry in entries)


def matters(pages):
    return [page.matter for page in classify_pages(pages)]


def test_a_whole_book():
    found = classify_pages(["", TITLE, CONTENTS, "", *body(40), bibliography(1), index(1), index(2), ""])
    assert [page.matter for page in found] == ["front"] * 4 + ["body"] * 40 + ["back"] * 4
    assert [page.kind for page in found[:4]] == ["blank", "otherendmatter", "toc_index", "blank"]
    assert [page.kind for page in found[-5:]] == ["body", "biblio", "toc_index", "toc_index", "blank"]


def test_a_preface_is_front_matter():
    preface = [f"{head}\n{fill(prose(n), 60)}" for n, head in enumerate(["PREFACE.", "vi PREFACE.", "PREFACE. vii"])]
    assert matters([TITLE, CONTENTS, *preface, "", *body(40)]) == ["front"] * 6 + ["body"] * 40


def test_plates_and_blank_leaves_inside_the_text_are_body():
    pages = body(40)
    pages[20:20] = ["PLATE IV.\nTHE OUTER ROCK", ""]
    found = classify_pages([TITLE, *pages])
    assert [(page.matter, page.kind) for page in found[21:23]] == [("body", "body"), ("body", "blank")]


@pytest.mark.parametrize("language", SENTENCES)
@pytest.mark.parametrize("layout", [str, lambda text: fill(text, 40)], ids=["one line", "wrapped"])
def test_plain_text_is_all_body_in_any_script(language, layout):
    for count in (1, 2, 5, 8, 9, 30):
        for sentences in (3, 30):
            assert set(matters([layout(prose(page, language, sentences)) for page in range(count)])) == {"body"}


def test_a_few_pages_of_a_play_are_body():
    page = "PILOT.\nIs that the bell?\nMASTER.\nIt is the bell.\nPILOT.\nThen bear away."
    assert set(matters([page] * 4)) == {"body"}


def test_a_poem_before_the_prose_is_body():
    poem = [
        "\n".join(line.capitalize() for line in fill(prose(page, sentences=9), 32).split("\n")) for page in range(20)
    ]
    assert matters([TITLE, CONTENTS, *poem, *body(60)]) == ["front"] * 2 + ["body"] * 80


@pytest.mark.parametrize("page", [index, bibliography, lambda seed: fill(str(Random(seed).sample(range(9999), 400)))])
def test_a_book_of_lists_has_them_as_its_body(page):
    assert matters([TITLE, *map(page, range(40))]) == ["front"] + ["body"] * 40


def test_nothing_but_blank_pages():
    assert classify_pages([]) == []
    assert [(page.matter, page.kind) for page in classify_pages(["", "* *"])] == [("body", "blank")] * 2


@given(st.lists(st.text(max_size=80) | st.sampled_from([TITLE, CONTENTS, index(1), *body(3)]), min_size=1, max_size=25))
def test_matter_is_front_then_body_then_back(pages):
    found = classify_pages(pages)
    assert len(found) == len(pages)
    assert re.fullmatch("(front)*(body)+(back)*", "".join(page.matter for page in found))
    assert all(0 <= page.confidence <= 1 for page in found)
    assert all((page.kind == "body") == (page.matter == "body") for page in found if page.kind != "blank")


def test_the_body_never_ends_before_it_starts():
    assert best_run(np.array([0.0, 1, 0, 9]), np.array([9.0, 0, 1, 0])) == (1, 2)


def test_training_learns_from_labels(monkeypatch):
    monkeypatch.setattr(train, "RECOMBINED_VOLUMES", 60)
    pages = [TITLE, CONTENTS, *body(20), index(1), index(2)]
    labels = {0: "otherendmatter", 1: "toc_index", 2: "body", 21: "body", 22: "toc_index", 23: "toc_index"}
    works = train.split_works([LabelledVolume(name, name, pages, labels) for name in "abc"])
    found = classify_pages(pages, train.train(list(works.values())))
    assert [page.matter for page in found] == ["front"] * 2 + ["body"] * 20 + ["back"] * 2


def test_the_shipped_weights_fit_the_labels(corpus):
    volumes = labelled_volumes(corpus)
    right = [
        (found[page].matter == "body") == (kind == "body")
        for volume in volumes
        for found in [classify_pages(volume.pages)]
        for page, kind in volume.labels.items()
    ]
    assert len(volumes) >= 25
    assert len(right) >= 1500
    assert np.mean(right) >= 0.97

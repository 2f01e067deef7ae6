"""Reprints among made-up articles, in which every copy is known, and one real column read by two engines."""

import random
from dataclasses import replace

import numpy as np
import polars as pl
import pypdfium2

from newspaper_assets.crop_types.tables import MASTHEAD
from newspaper_assets.crops.delivered import delivered_reading
from newspaper_assets.reprints import rows, tables
from newspaper_assets.reprints.alignment import aligned
from newspaper_assets.reprints.steps import STAGE
from tests.typecase.duplicates.collection import misread, prose
from tests.typecase.duplicates.newspapers import Article, as_rows, clusters_in, pairs_in, search
from typecase.graph.tables import rows_of
from typecase.home.settings import Enrichment, Settings
from typecase.ocr import tessdata, tesseract
from typecase.text.tokens import code_points

STORY, OTHER, THIRD = (prose(seed, 120) for seed in ("story", "other", "third"))


def clusters(folder, articles):
    return sorted(clusters_in(search(folder, articles)).values())


def stored(folder, table):
    return pl.read_parquet(folder / "tables" / table.name).sort(table.key)


def test_planted_reprints_are_found_with_a_tenth_of_every_copy_misread(tmp_path):
    """All articles draw on one small vocabulary and one stock phrase, so that unrelated ones share many runs."""
    chance, words, phrase = random.Random(1), prose("words", 300).split(), prose("phrase", 12)

    def story():
        return " ".join(
            [phrase, *chance.choices(words, [1 / rank for rank in range(1, 301)], k=chance.randint(60, 250))]
        )

    articles, planted = [Article(f"alone {number}", story()) for number in range(120)], []
    for number in range(40):
        text = story()
        planted.append([f"story {number} {copy}" for copy in range(chance.randint(2, 4))])
        articles += [Article(name, misread(text, 0.1, name), f"{chance.randint(1800, 1900)}") for name in planted[-1]]
    found, true = pairs_in(clusters(tmp_path, articles)), pairs_in(planted)
    assert len(found & true) >= 0.9 * len(true)
    assert len(found & true) >= 0.99 * len(found)


def test_the_earliest_comes_first_and_one_issue_or_a_masthead_makes_no_cluster(tmp_path):
    articles = [
        Article("undated", STORY),
        Article("late", STORY, "1870-02-01"),
        *(Article(f"same day {number}", STORY, "1870-01-20", issue="monday") for number in range(6)),
        Article("early", STORY, "1869"),
        *(Article(f"twice in one {number}", OTHER, issue="one") for number in range(2)),
        *(Article(f"masthead {number}", THIRD, type=MASTHEAD) for number in range(2)),
        Article("blank", ""),
    ]
    members = search(tmp_path, articles)
    assert list(clusters_in(members).values()) == [["early", *(f"same day {n}" for n in range(6)), "late", "undated"]]
    assert members.select("first_article_id", "cluster_size").unique().rows() == [("early", 9)]


def test_a_column_of_several_stories_is_in_each_of_their_clusters_and_joins_none(tmp_path):
    articles = [
        Article("a", STORY, "1850"),
        Article("b", OTHER, "1851"),
        Article("column", f"{STORY} {OTHER} {THIRD}", "1852"),
        Article("later column", f"{prose(1, 200)} {THIRD} {prose(2, 200)}", "1853"),
        Article("c", STORY, "1854"),
    ]
    assert clusters(tmp_path, articles) == [["a", "column", "c"], ["b", "column"], ["column", "later column"]]


def test_offsets_give_the_shared_characters(tmp_path):
    story = f"Œuvre ﬁnie, à 北京: {STORY}"
    articles = [Article("first", story, "1850"), Article("host", f"# 0123 «ÉÉ»\n\n{story}! {'9 8' * 400}", "1851")]
    members = search(tmp_path, articles)
    for article, overlap in zip(articles, (1, 0.44), strict=True):
        made = rows.reprints(Settings(), None, as_rows([article]), members.filter(article_id=article.name))
        (row,) = rows_of(tables.REPRINTS, article.name, made).iter_rows(named=True)
        assert article.text[row["start"] : row["stop"]] == story
        assert abs(row["overlap"] - overlap) < 0.03


def test_an_alignment_crosses_a_lost_line_and_stops_where_the_copy_does():
    before, line, after = (prose(seed, words).replace(" ", "") for seed, words in ((1, 60), (2, 8), (3, 60)))
    own, other = f"{'0' * 90}{before}{after}{'1' * 90}", f"{before}{line}{after}{'2' * 90}"
    (passage,) = aligned(code_points(own), code_points(other), [(100, 10), (120, 30)], 100)
    assert passage[:4] == (90, len(own) - 90, 0, len(other) - 90)
    assert not list(aligned(code_points(line + before), code_points(line + after), [(0, 0)], 100))


def test_a_changed_collection_gives_what_a_fresh_search_does_and_keeps_its_ids(tmp_path):
    def copies(shard, years):
        return [
            Article(f"{year} {number}", misread(text, 0.03, f"{year}{number}"), str(year), shard=shard)
            for year in years
            for number, text in enumerate((STORY, OTHER))
        ]

    first, second = copies("00000", range(1850, 1860, 2)), copies("00001", (1855, 1870))
    before = search(tmp_path / "kept", [*first, Article("elsewhere", THIRD, "1880"), *second])
    # One is redated, one is rewritten, two are gone, and a new shard brings the earliest of all.
    second = [replace(second[0], date="1853"), replace(second[1], text=f"{THIRD} {second[1].text}")]
    changed = [*first, Article("elsewhere", THIRD, "1880"), *second, *copies("00002", [1840])]
    after = search(tmp_path / "kept", changed, unchanged=["00000"])
    assert after.equals(search(tmp_path / "fresh", changed))
    for table in (tables.PAIRS, tables.PASSAGES):
        assert stored(tmp_path / "kept", table).equals(stored(tmp_path / "fresh", table))
    assert [clusters_in(after)[cluster][0] for cluster in sorted(clusters_in(before), key=clusters_in(before).get)] == [
        "1840 0",
        "1840 1",
    ]
    # A later issue leaves every earlier shard's pairs and passages as they were.
    later = [*changed, *copies("00003", [1900])]
    assert search(tmp_path / "kept", later, unchanged=["00000", "00001", "00002"]).equals(
        search(tmp_path / "new", later)
    )


def test_many_copies_make_one_cluster_from_a_few_links_each(tmp_path):
    articles = [Article(f"{number:03}", STORY) for number in range(100)]
    assert clusters(tmp_path, articles) == [[article.name for article in articles]]
    assert stored(tmp_path, tables.PASSAGES).height <= 4 * len(articles)


def test_switched_off_or_with_no_text_there_are_no_rows(tmp_path):
    off = Settings(enrichment=Enrichment(reprints=False))
    assert search(tmp_path, [Article("a", STORY), Article("b", STORY)], off).is_empty()
    assert stored(tmp_path, tables.FINGERPRINTS).is_empty()
    assert search(tmp_path, [Article("a", "", type=MASTHEAD)]).is_empty()
    assert all("enrichment.reprints" in step.settings for step in STAGE.steps[:-1])


def test_part_of_a_real_column_is_matched_with_another_engines_reading_of_it(corpus, tmp_path):
    issue = next((corpus / "newspapers/packages").glob("batch_dlc*/data/*/*/1915032201"))
    page = pypdfium2.PdfDocument(issue / "0007.pdf")[0]
    image = np.array(page.render(scale=5200 / page.get_width(), grayscale=True).to_pil())
    height, width = image.shape
    box = (round(0.256 * width), round(0.3 * height), round(0.382 * width), round(0.4 * height))
    words = tesseract.read_words(image[box[1] : box[3], box[0] : box[2]].copy(), tessdata.data_folder(""), "eng")
    delivered = delivered_reading((issue / "0007.xml").read_bytes(), width, height, "eng")
    articles = [Article(str(crop), text, issue="delivered") for crop, text in enumerate(delivered["text"])]
    members = search(tmp_path, [*articles, Article("tesseract", tesseract.text_of(words))])
    ((crop, again),) = clusters_in(members).values()
    inside = [
        word
        for word in delivered["words"][int(crop)]
        if box[0] < word["x0"] < box[2] and box[1] < word["y0"] < box[3] and word["text"].isalnum()
    ]
    assert again == "tesseract"
    assert len(inside) > 50
    assert members["shared_letters"].min() >= 0.9 * sum(len(word["text"]) for word in inside)

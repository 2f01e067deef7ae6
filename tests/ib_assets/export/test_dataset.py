import html
import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from markdown_it import MarkdownIt

from ib_assets.export import dataset as writer
from ib_assets.export.markup import dataset_row
from ib_assets.export.tables import EXPORT, STATS_COLUMNS
from ib_assets.export.volume import GUESSES, CleanVolume, Paragraph
from ib_assets.text.tables import BLOCKS, PARAGRAPHS
from orchestration.app.demo import ferry_pages
from tests.ib_assets.export.collection import (
    FERRY,
    LIKE_MARKUP,
    SECOND,
    THIRD,
    TITLE,
    VOLUME_COUNT,
    books,
    dataset_rows,
    export,
)
from tests.orchestration.running import sql, typecase
from tests.skills import skill_answers
from typecase.home import Home
from typecase.home.storage import Partition

COUNTS = ("token", "char", "word", "sentence", "paragraph", "section")
SCORES = ("min", "max", "median", "avg", "p10", "p30", "p70", "p90")
PUBLISHED = [
    ("barcode_src", pa.string()),
    ("primary_language_gen", pa.string()),
    ("language_distribution_gen", pa.list_(pa.struct([("language", pa.string()), ("proportion", pa.float64())]))),
    *((f"{name}_count_gen", pa.int64()) for name in COUNTS),
    *((f"{size}gram_count{kind}_gen", pa.int64()) for size in ("bi", "tri") for kind in ("", "_unique")),
    ("tokenizability_ratio_gen", pa.float64()),
    *((f"bpb_{name}_gen", pa.float64()) for name in SCORES),
    *((f"{name}matter_gen", pa.string()) for name in ("processed_middle", "front", "middle", "back")),
]
ADDED_ATTRIBUTE = re.compile(
    r' data-(?:paragraph|stable-clusterid|(?:first-|last-)?(?:page|line|printed-page))="[^"]*"'
)


def test_files_have_the_published_names_columns_and_encoding(whole, dataset):
    names = ["train-00000-of-00002.parquet", "train-00001-of-00002.parquet"]
    assert sorted(path.name for path in dataset.glob("data/*")) == names
    file = pq.ParquetFile(dataset / "data" / names[0])
    assert [(field.name, field.type) for field in file.schema_arrow][:26] == PUBLISHED
    assert all(field.nullable for field in file.schema_arrow)
    column = file.metadata.row_group(0).column(0)
    assert (file.num_row_groups, column.compression, column.has_offset_index) == (1, "SNAPPY", True)


def test_the_reader_gives_back_what_the_tables_hold(home, whole):
    query = """select volume_id, paragraph, text, first_page, first_line, last_page, last_line, round(bpb, 4),
                      coalesce(nullif(language, 'und'), 'UNKNOWN'), of_volume_id || ':' || of_paragraph, cluster_id
               from book_paragraphs join book_bpb using (volume_id, paragraph)
               join book_paragraph_languages using (volume_id, paragraph)
               left join book_duplicate_clusters using (volume_id, paragraph)"""
    names = ("index", "text", "first_page", "first_line", "last_page", "last_line", "bpb", "language", "cluster_id")
    read = [
        (book.barcode, *(getattr(each, name) for name in names), each.stable_cluster_id)
        for book in whole.values()
        for each in book.paragraphs
    ]
    assert sorted(read) == sorted(sql(home, query))
    marked = {(name, each.index) for name, book in whole.items() for each in book.paragraphs if each.is_duplicate}
    assert marked == set(sql(home, "select volume_id, paragraph from book_duplicates"))
    ferry = whole[FERRY]
    assert (ferry.title, ferry.year, ferry.rights, ferry.paragraphs[-1].last_printed_page) == (TITLE, 1871, "ic", "8")
    assert [page.text for page in ferry.frontmatter] == [ferry_pages()[0], ferry_pages()[2]]
    assert [each.text for each in whole["chalk"].paragraphs] == [LIKE_MARKUP]


def test_footnotes_are_kept_outside_every_aside(home, whole):
    stored = sql(home, f"select text from book_blocks where volume_id = '{THIRD}' and kind = 'footnote' order by block")
    assert [(note.text,) for note in whole[THIRD].footnotes] == stored != []
    asides = re.findall("<aside.*?</aside>", whole[THIRD].row["middlematter_gen"], re.DOTALL)
    assert asides
    assert not any("<div" in aside for aside in asides)


def test_the_view_and_the_files_hold_the_same_rows(home, whole):
    query = "select * exclude (volume_id, pieces) from book_export"
    viewed = map(json.loads, typecase("sql", query, "--format", "jsonl", "--home", home).out.splitlines())
    assert {each["barcode_src"]: each for each in viewed} == {name: book.row for name, book in whole.items()}
    stored = pl.read_parquet(home / "tables" / "book_export").write_json()
    assert whole[FERRY].paragraphs[1].text[:30] not in stored


def test_datasets_opens_the_folder_and_the_cards_example_runs_there(whole, dataset, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    card = (dataset / "README.md").read_text(encoding="utf-8")
    (example,) = (token.content for token in MarkdownIt().parse(card) if token.info == "python")
    program = f"{example}print(len(load_dataset({str(dataset)!r})['train']))"
    ended = subprocess.run([sys.executable, "-B", "-c", program], cwd=dataset, capture_output=True, encoding="utf-8")
    assert ended.stdout.endswith(f"\n{VOLUME_COUNT}\n"), ended.stderr
    best = min(whole[FERRY].paragraphs, key=lambda each: each.bpb)
    assert f"{FERRY} {best.first_page} {best.text}" in ended.stdout


def test_the_card_states_rights_harm_filters_and_the_settings_that_made_the_rows(home, tmp_path):
    copy = shutil.copytree(home, tmp_path / "home")
    (copy / "typecase.toml").write_text('books.chunker = "c99"')
    assert "stale" in export(copy, tmp_path / "out", "--years", "1850-", "--fold").err
    card = (tmp_path / "out" / "README.md").read_text(encoding="utf-8")
    assert yaml.safe_load(card.split("---\n")[1])["language"] == ["eng", "deu"]
    for said in ("harmful language", "| ic | 1 |", "--years 1850-", "--fold", "| `books.chunker` | c99 |"):
        assert said in card
    assert sql(home, f"select model from book_bpb where volume_id = '{FERRY}'")[0][0] in card
    assert str(tmp_path) not in card


def test_the_skills_queries_give_right_answers(whole, dataset, home):
    answers = skill_answers(dataset)
    by_language = """select language, count(*), sum(token_count)::bigint from book_volumes
                     join book_stats using (volume_id) group by 1 order by 2 desc, 1"""
    assert answers.pop("How much is there in each language?") == sql(home, by_language)
    assert answers.pop("Which volumes are dated before 1900, and on what terms?") == [
        ("007", None, 1850, "Public domain, says the library"),
        (FERRY, TITLE, 1871, "ic"),
    ]
    found = [(name, page, html.unescape(text)) for name, page, text in answers.pop("Where does a word occur?")]
    query = "select volume_id, first_page, text from book_paragraphs where text ilike '%bridge%'"
    assert sorted(found) == sorted(sql(home, query)) != []
    pairs = {(own, html.unescape(kept)) for own, kept, _ in answers.pop("Which volumes repeat the text of which?")}
    assert pairs == set(sql(home, "select volume_id, of_volume_id from book_duplicates")) != set()
    assert not answers


def test_a_skill_of_the_users_own_is_never_replaced(whole, dataset, home, tmp_path):
    out = shutil.copytree(dataset, tmp_path / "out")
    (out / "SKILL.md").write_text("My skill.")
    assert "SKILL.md is not from a Typecase export" in export(home, out, status=2).err
    assert (out / "SKILL.md").read_text() == "My skill."


def test_exporting_again_leaves_only_the_new_files(whole, dataset, home, tmp_path):
    out = shutil.copytree(dataset, tmp_path / "out")
    assert books(home, out, "--language", "deu").keys() == {"007"}
    names = {"README.md", "SKILL.md", "reader.py", "train-00000-of-00001.parquet"}
    assert {path.name for path in out.rglob("*.*")} == names


def test_someone_elses_readme_is_never_replaced(home, tmp_path):
    (tmp_path / "README.md").write_text("My project.")
    assert "name another folder" in export(home, tmp_path, status=2).err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["My project."]


def test_a_large_shard_is_written_a_few_volumes_at_a_time(home, whole, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "_ROW_GROUP_CHARACTERS", 10_000)
    export(home, tmp_path)
    assert dataset_rows(tmp_path) == [book.row for book in whole.values()]
    assert pq.ParquetFile(max(tmp_path.glob("data/*"))).num_row_groups > 1


def test_a_lost_partition_is_made_again_and_the_export_is_whole(home, whole, tmp_path):
    copy = shutil.copytree(home, tmp_path / "home")
    Partition(Home(copy), PARAGRAPHS, "00001").path.unlink()
    assert f"Wrote {len(whole)} volumes" in export(copy, tmp_path / "out").out


def test_only_volumes_whose_own_marks_change_are_made_again(home, whole, tmp_path):
    def fingerprints():
        items = (item for key in ("00000", "00001") for item in Partition(Home(copy), EXPORT, key).items.values())
        return {(item.key, item.fingerprint) for item in items}

    copy = shutil.copytree(home, tmp_path / "home")
    before = fingerprints()
    typecase("run", "--set", "duplicates.shortest_passage=100000", "--until", "book_shared_passages", "--home", copy)
    typecase("run", "--home", copy)
    assert {key for key, _ in fingerprints() - before} == {name for name, book in whole.items() if book.clusters}


def paragraph(number, section, text, bpb, of=None, **others):
    plain = Paragraph(
        number, section, text, 0, 0, 0, 0, [], "eng", bpb, None, of, of not in (None, ("V", number)), True
    )
    return replace(plain, **others)


def published_row(*paragraphs, notes=(), p10=None, p90=None):
    record = dict.fromkeys(("title", "author", "year", "rights", "identifiers", "page_count", "language", *GUESSES))
    noted = [{"block": n, "kind": "footnote", "matter": "body", "text": text, "first_page": 0} for n, text in notes]
    stats = dict.fromkeys(STATS_COLUMNS) | {"bpb_p10": p10, "bpb_p90": p90}
    blocks = pl.DataFrame(noted, BLOCKS.schema)
    made = dataset_row(CleanVolume(record | {"volume_id": "V"}, {}, blocks, list(paragraphs), stats=stats))
    return made | {"middlematter_gen": ADDED_ATTRIBUTE.sub("", made["middlematter_gen"])}


def test_without_the_added_attributes_the_markup_is_as_published():
    made = published_row(
        paragraph(0, 0, 'Oats & "ale" < 2d.', 1.23456),
        paragraph(1, 0, "Kept.", 2.0, ("V", 1)),
        paragraph(2, 0, "Two.", 3.0, ("W", 7)),
        paragraph(3, 0, "Three.", None, ("W", 8), language="und"),
        paragraph(4, 0, "Withheld.", 9.0, ("W", 9), kept=False),
        paragraph(5, 0, "Five.", None, ("W", 9)),
        paragraph(6, 1, "Six.", 1.5, ("W", 10)),
        paragraph(7, 1, "Seven.", 2.5, ("X", 11)),
        paragraph(8, 2, "Withheld too.", 2.0, kept=False),
        p10=1.2346,
        p90=3.0,
    )
    assert made["middlematter_gen"].split("\n") == [
        '<section data-bpb="2.0782">',
        '<p data-bpb="1.2346" data-language="eng">Oats &amp; "ale" &lt; 2d.</p>',
        '<p data-bpb="2.0000" data-language="eng" data-representative data-clusterid="V:1">Kept.</p>',
        '<aside data-cluster="W:7-8">',
        '<p data-bpb="3.0000" data-language="eng">Two.</p>',
        '<p data-language="UNKNOWN">Three.</p>',
        "</aside>",
        *('<aside data-cluster="W:9">', '<p data-language="eng">Five.</p>', "</aside>"),
        "</section>",
        '<section data-bpb="2.0000">',
        *('<aside data-cluster="W:10">', '<p data-bpb="1.5000" data-language="eng">Six.</p>', "</aside>"),
        *('<aside data-cluster="X:11">', '<p data-bpb="2.5000" data-language="eng">Seven.</p>', "</aside>"),
        "</section>",
        *("<section>", "", "</section>"),
    ]
    assert made["processed_middlematter_gen"] == 'Oats & "ale" < 2d.\n\nKept.'
    assert made["frontmatter_gen"] == made["backmatter_gen"] == ""


@pytest.mark.parametrize(
    ("notes", "markup"), [((), ""), ([(0, "A < B")], '<section>\n<div class="footnote">A &lt; B</div>\n</section>')]
)
def test_a_body_with_no_paragraphs_keeps_its_notes(notes, markup):
    made = published_row(notes=notes)
    assert (made["middlematter_gen"], made["processed_middlematter_gen"]) == (markup, "")


def test_the_second_copy_names_the_first_in_runs(whole):
    runs = re.findall(r'<aside data-cluster="([^"]*)"', whole[SECOND].row["middlematter_gen"])
    assert runs[0].startswith("ferry:1&quot;&amp;:0-")

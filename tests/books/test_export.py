import json
import shutil

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ib_assets.export.markdown import as_markdown
from ib_assets.export.volume import CleanVolume
from orchestration.demo import ferry_pages, write_sample
from orchestration.workers import shared_workers
from tests.orchestration.running import sql, typecase, write_book

ODD_IDS = ["../../escape", "CON", "Same", "same", "Война", "書" * 120, "uc1.ark+=13960=t1"]
OLD_TYPE = "“The ﬁrſt of the ﬂood came over the meadow in the night,” ſaid the ferryman to his paſſengers."
RECORD = dict.fromkeys(("title", "author", "year", "language", "rights", "source")) | {"volume_id": "v"}
READER = MarkdownIt().enable(["table", "strikethrough"])


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    write_sample(folder / "sources")
    rows = [{"barcode_src": id, "language_gen": "eng", "text_by_page_src": [f"{OLD_TYPE} {id}."]} for id in ODD_IDS]
    (folder / "sources" / "odd.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    typecase("books", folder / "sources", "--workers", 1, "--home", folder / "home")
    return folder / "home"


def exported(home, out, style, *options):
    typecase("export", "books", out, "--format", style, *options, "--home", home)
    return {path.stem: path.read_text(encoding="utf-8") for path in out.iterdir()}


def ferry(files):
    (text,) = (text for name, text in files.items() if name.startswith("ferry"))
    return text


def markdown(*blocks, printed=None, notes=None, **record):
    """Blocks are `(kind, text)` on page 0, or `(kind, text, {page: where it starts})`."""
    rows = []
    for number, (kind, text, *rest) in enumerate(blocks):
        starts = rest[0] if rest else {0: 0}
        lines = [{"page": page, "line": 0, "start": start} for page, start in starts.items()]
        pages = {"first_page": min(starts), "last_page": max(starts)}
        rows.append({"block": number, "kind": kind, "matter": "body", "text": text, "lines": lines, **pages})
    return as_markdown(CleanVolume(RECORD | record, printed or {}, pl.DataFrame(rows), notes=notes))


def body(text):
    return text.partition("\n---\n\n")[2]


def test_markdown_keeps_headings_footnotes_and_printed_page_numbers(home, tmp_path):
    text = ferry(exported(home, tmp_path, "markdown"))
    assert "[p. 4]\n\n## CHAPTER II.\n\n### THE PRINTER.\n" in text
    assert "whenever it was wanted.[^1] In a dry summer" in text
    assert "\n[^1]: \\* The chain was renewed in 1794" in text
    assert "distributed and washed [p. 5] before the market" in text
    assert "Digitized by" not in text


def test_text_holds_every_block_and_no_markup_with_the_footnotes_last(home, tmp_path):
    blocks = sql(home, "select text from book_blocks where volume_id like 'ferry%' order by kind = 'footnote', block")
    text = ferry(exported(home, tmp_path, "text"))
    assert text == "\n\n".join(block for (block,) in blocks) + "\n"
    assert text.endswith("printed in the eleventh number.\n")


def test_jsonl_agrees_with_the_table_and_cites_printed_pages(home, tmp_path):
    rows = [json.loads(line) for line in ferry(exported(home, tmp_path, "jsonl")).splitlines()]
    names = ("paragraph", "first_page", "first_line", "text")
    stored = sql(home, f"select {', '.join(names)} from book_paragraphs where volume_id like 'ferry%' order by 1")
    assert [tuple(row[name] for name in names) for row in rows] == stored
    assert (rows[-1]["last_page"], rows[-1]["last_printed_page"]) == (len(ferry_pages()) - 1, "8")


@pytest.mark.parametrize("style", ["text", "markdown", "jsonl"])
def test_old_type_is_flattened_only_by_fold(home, tmp_path, style):
    assert "The ﬁrſt of the ﬂood" in exported(home, tmp_path, style)["Same"]
    folded = exported(home, tmp_path, style, "--fold")["Same"]
    assert '"The first of the flood' in folded
    assert not set(folded) & set("ſﬁﬂ“”")


def test_every_id_gets_a_safe_file_of_its_own(home, tmp_path):
    out = tmp_path / "deep" / "out"
    files = exported(home, out, "text")
    assert len({name.casefold() for name in files}) == len(ODD_IDS) + 2
    assert {path.parent for path in tmp_path.rglob("*") if path.is_file()} == {out}
    assert {"Война", "uc1.ark+=13960=t1"} <= files.keys()
    assert not [name for name in files if name == "CON" or name.startswith(".")]


def test_an_export_never_lands_among_the_sources(home):
    refusal = typecase("export", "books", home.parent / "sources", "--format", "jsonl", "--home", home, status=2)
    assert "could overwrite" in refusal.err


def test_a_home_that_is_not_cleaned_has_nothing_to_export(home, tmp_path):
    copy = shutil.copytree(home, tmp_path / "home", ignore=shutil.ignore_patterns("book_blocks"))
    assert "typecase run" in typecase("export", "books", tmp_path, "--format", "text", "--home", copy, status=2).err


def test_paragraphs_that_point_into_older_blocks_are_left_out(home, tmp_path):
    copy = shutil.copytree(home, tmp_path / "home")
    with shared_workers(1):
        typecase("books", write_book(tmp_path / "orm.txt", "Orm"), "--home", copy)
        write_book(tmp_path / "orm.txt", "Thorpe in the Marsh")
        typecase("run", "--until", "book_blocks", "--home", copy)
    said = typecase("export", "books", tmp_path / "out", "--format", "jsonl", "--home", copy)
    assert "Left out 1 volume" in said.err
    assert f"Wrote {len(ODD_IDS) + 2} volumes" in said.out
    assert not list(tmp_path.glob("out/orm*"))


PIECES = [*"\\`*_[]()<>|~#-+=:!&.1a ", "&amp;", "<b>", "1. ", "1) ", "---", "```", "[^1]", " #"]
MARKUP_LIKE = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).map(str.strip).filter(bool)


@given(st.lists(MARKUP_LIKE, min_size=1, max_size=3))
@pytest.mark.parametrize("kind", ["paragraph", "heading", "caption", "verse", "table"])
def test_the_books_own_text_is_never_read_as_markup(kind, lines):
    text = ("\n" if kind in ("verse", "table") else " ").join(lines)
    (token,) = (token for token in READER.parse(body(markdown((kind, text)))) if not token.nesting)
    if kind == "table":
        assert (token.type, token.content) == ("fence", f"{text}\n")
    else:
        assert "".join({"text": part.content, "hardbreak": "\n"}[part.type] for part in token.children) == text


def test_a_heading_keeps_a_closing_hash():
    assert READER.render(body(markdown(("heading", "Room #")))) == "<h3>Room #</h3>\n"


def test_a_table_after_a_footnote_is_not_part_of_it():
    text = markdown(("paragraph", "The tolls.*"), ("footnote", "* In pence."), ("table", "Sheep 1\nHorses 2"))
    assert body(text) == "The tolls.[^1]\n\n[^1]: \\* In pence.\n\n```\nSheep 1\nHorses 2\n```\n"


def test_a_numbered_note_finds_its_call_and_does_not_become_a_list():
    text = markdown(("paragraph", "In 1 year it fell.1 Then it rose."), ("footnote", "1. See above."))
    assert body(text) == "In 1 year it fell.[^1] Then it rose.\n\n[^1]: 1\\. See above.\n"


def test_a_note_with_no_call_hangs_on_the_last_text_of_its_page():
    blocks = ("paragraph", "One."), ("paragraph", "Two."), ("footnote", "A note."), ("paragraph", "Three.", {1: 0})
    assert body(markdown(*blocks)) == "One.\n\nTwo.[^1]\n\n[^1]: A note.\n\nThree.\n"


def test_a_volume_of_notes_alone_keeps_them():
    assert body(markdown(("footnote", "Only a note."))) == "Only a note.\n"


def test_a_caption_that_follows_the_paragraph_it_interrupts_is_cited_to_its_own_page():
    blocks = ("paragraph", "Over the river.", {0: 0, 2: 6}), ("caption", "Fig. 1.", {1: 0}), ("verse", "On.", {2: 0})
    text = markdown(*blocks, printed={0: "7", 1: "8", 2: "9"})
    assert body(text) == "[p. 7] Over the [p. 9] river.\n\n> [p. 8] Fig. 1.\n\n[p. 9] On.\n"


def test_the_header_holds_any_title_on_one_line():
    title = 'A "Life"\n---\n<b>'
    line = markdown(("paragraph", "Text."), title=title).splitlines()[1]
    assert json.loads(line.removeprefix("title: ")) == title
    assert "<" not in line

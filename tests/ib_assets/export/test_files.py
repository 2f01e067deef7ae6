import json
import shutil

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ib_assets.export.markdown import as_markdown
from ib_assets.export.volume import GUESSES, CleanVolume
from orchestration.app.demo import ferry_pages
from tests.ib_assets.export.collection import FERRY, SECOND, VOLUME_COUNT, export, files
from tests.orchestration.running import sql

RECORD = dict.fromkeys(("title", "author", "year", "language", "rights", "source", *GUESSES)) | {"volume_id": "v"}
READER = MarkdownIt().enable(["table", "strikethrough"])


@pytest.fixture(scope="module")
def unfiltered(home):
    return {style: files(home, home.parent / style, style) for style in ("text", "markdown", "jsonl")}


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


def test_markdown_keeps_headings_footnotes_and_printed_page_numbers(unfiltered):
    text = ferry(unfiltered["markdown"])
    assert "[p. 4]\n\n## CHAPTER II.\n\n### THE PRINTER.\n" in text
    assert "whenever it was wanted.[^1] In a dry summer" in text
    assert "\n[^1]: \\* The chain was renewed in 1794" in text
    assert "distributed and washed [p. 5] before the market" in text
    assert "Digitized by" not in text


def test_text_holds_every_block_and_no_markup_with_the_footnotes_last(home, unfiltered):
    blocks = sql(home, "select text from book_blocks where volume_id like 'ferry%' order by kind = 'footnote', block")
    text = ferry(unfiltered["text"])
    assert text == "\n\n".join(block for (block,) in blocks) + "\n"
    assert text.endswith("printed in the eleventh number.\n")


def test_jsonl_agrees_with_the_table_and_cites_printed_pages(home, unfiltered):
    rows = [json.loads(line) for line in ferry(unfiltered["jsonl"]).splitlines()]
    names = ("paragraph", "first_page", "first_line", "text")
    stored = sql(home, f"select {', '.join(names)} from book_paragraphs where volume_id like 'ferry%' order by 1")
    assert [tuple(row[name] for name in names) for row in rows] == stored
    assert (rows[-1]["last_page"], rows[-1]["last_printed_page"]) == (len(ferry_pages()) - 1, "8")


@pytest.mark.parametrize("style", ["text", "markdown", "jsonl"])
def test_old_type_is_flattened_only_by_fold(home, unfiltered, tmp_path, style):
    assert "The ﬁrſt of the ﬂood" in unfiltered[style]["Same"]
    folded = files(home, tmp_path, style, "--fold")["Same"]
    assert '"The first of the flood' in folded
    assert not set(folded) & set("ſﬁﬂ“”")


def test_every_id_gets_a_safe_file_of_its_own(home, tmp_path):
    out = tmp_path / "deep" / "out"
    written = files(home, out, "text")
    assert len({name.casefold() for name in written}) == VOLUME_COUNT
    assert {path.parent for path in tmp_path.rglob("*") if path.is_file()} == {out}
    assert {"Война", "uc1.ark+=13960=t1"} <= written.keys()
    assert not [name for name in written if name == "CON" or name.startswith(".")]


def test_an_export_never_lands_among_the_sources(home):
    refusal = export(home, home.parent / "sources", "--format", "jsonl", status=2)
    assert "could overwrite" in refusal.err


def test_a_home_that_is_not_cleaned_has_nothing_to_export(home, tmp_path):
    copy = shutil.copytree(home, tmp_path / "home", ignore=shutil.ignore_patterns("book_blocks"))
    assert "typecase run" in export(copy, tmp_path, "--format", "text", status=2).err


def test_jsonl_goes_without_annotations_that_are_not_made(home, tmp_path):
    copy = shutil.copytree(home, tmp_path / "home", ignore=shutil.ignore_patterns("book_bpb"))
    assert "without book_bpb" in export(copy, tmp_path / "out", "--format", "jsonl").err
    first = json.loads((tmp_path / "out" / f"{SECOND}.jsonl").read_text(encoding="utf-8").splitlines()[0])
    assert (first["bpb"], first["duplicate_of"]) == (None, f"{FERRY}:0")
    assert "no book_bpb" in export(copy, tmp_path / "out", "--format", "jsonl", "--bpb", "1-2", status=2).err


def test_datatrove_reads_the_jsonl_folder_as_it_is(home, unfiltered):
    from datatrove.pipeline.readers import JsonlReader

    documents = {document.id: document for document in JsonlReader(str(home.parent / "jsonl"))()}
    stored = sql(home, "select volume_id || ':' || paragraph, text from book_paragraphs")
    assert {name: document.text for name, document in documents.items()} == dict(stored)
    metadata = documents[f"{SECOND}:0"].metadata
    assert (metadata["year"], metadata["paragraph_language"], metadata["duplicate_of"]) == (1902, "eng", f"{FERRY}:0")
    notes = [note for name, each in documents.items() if name.startswith(FERRY) for note in each.metadata["footnotes"]]
    assert [note[0] for note in notes] == ["*", "†"]


def test_markdown_ends_with_the_volumes_notes(home, unfiltered):
    ((notes,),) = sql(home, f"select text from book_notes where volume_id = '{FERRY}'")
    lines = [token for token in READER.parse(ferry(unfiltered["markdown"])) if token.type == "inline"]
    shown = ["".join(part.content for part in line.children) for line in lines]
    assert shown[shown.index("Notes on this text") + 1 :] == notes.splitlines()


def test_exporting_again_removes_the_files_of_volumes_now_left_out_and_no_others(home, tmp_path):
    (tmp_path / "mine.txt").write_text("Not an export.")
    (tmp_path / f"{SECOND}.txt").write_text("Nor is this, as the home has never written here.")
    assert files(home, tmp_path, "text", "--language", "deu").keys() == {"mine", SECOND, "007"}
    assert len(files(home, tmp_path, "text")) == VOLUME_COUNT + 1
    assert files(home, tmp_path, "text", "--language", "deu").keys() == {"mine", "007"}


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


def test_notes_that_look_like_markup_stay_text():
    text = markdown(("paragraph", "Text."), notes="OCR engine: <b>*Best*</b>\n1. Damaged")
    assert "<li>OCR engine: &lt;b&gt;*Best*&lt;/b&gt;</li>\n<li>1. Damaged</li>" in READER.render(body(text))

"""From pages to roles and blocks, on pages typeset from invented words."""

from collections import namedtuple
from random import Random
from textwrap import wrap
from types import SimpleNamespace

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ib_assets.layout.lines import page_layout
from ib_assets.layout.roles import assign_roles
from ib_assets.pages.page_numbers import find_folios
from ib_assets.text.blocks import KIND_OF_ROLE, make_blocks
from typecase.graph.tables import BOOLEAN, INTEGER, TEXT
from typecase.text.normalise import soft
from typecase.text.vocabulary import Vocabulary

SYLLABLES = [a + b + c for a in "bdhlmnrst" for b in "aeiou" for c in "nrl"]
WORDS = ["".join(Random(n).choices(SYLLABLES, k=1 + n % 2)) for n in range(200)]


def prose(seed, lines=12):
    """Full lines of a sentence that neither begins nor ends on the page."""
    return "\n".join(wrap(" ".join(Random(seed).choices(WORDS, k=12 * lines)), 56)[:lines])


def book(top="", foot="", pages=10, first=21):
    return [f"{top}\n\n{prose(n)}\n\n{foot}".format(n=n).strip() for n in range(first, first + pages)]


LINE_COLUMNS = {"page": INTEGER, "line": INTEGER, "role": TEXT, "opens_block": BOOLEAN, "text": TEXT, "head": TEXT}
RECORDS = {
    "lines": namedtuple("Placed", "page line start"),
    "edits": namedtuple("Edit", "start kind removed added confidence"),
}


class Cleaned:
    def __init__(self, pages, corrected=None, kinds=None):
        sheets = [page_layout(page, soft(text)) for page, text in enumerate(pages)]
        for page, kind in (kinds or {}).items():
            sheets[page].kind = kind
        self.folios = find_folios(dict(enumerate(map(soft, pages))))
        assign_roles(sheets, self.folios, corrected)
        self.lines = [line for sheet in sheets for line in sheet.lines]
        rows = pl.DataFrame({name: [getattr(line, name) for line in self.lines] for name in LINE_COLUMNS}, LINE_COLUMNS)
        made = make_blocks(rows, ["body"] * len(pages), "eng", Vocabulary({}), {})
        self.blocks = [
            SimpleNamespace(**row | {name: [Row(**each) for each in row[name]] for name, Row in RECORDS.items()})
            for row in made.rows(named=True)
        ]

    def roles(self, text):
        return {line.role for line in self.lines if line.text == text}

    def texts(self, kind):
        return [block.text for block in self.blocks if block.kind == kind]


def running_text(pages=10, first=21):
    return " ".join(prose(n) for n in range(first, first + pages)).replace("\n", " ")


@pytest.mark.parametrize(
    ("top", "foot"),
    [
        ("{n} THE FERRY AT WEND.", ""),
        ("The Ferry at Wend. {n}", ""),
        ("WEND.", "{n}"),
        ("( {n} )", ""),
        ("", "— {n} —"),
        ("", "Page {n}"),
        ("4,0{n}", ""),
        ("{n}", "THE PARISH MAGAZINE"),
        ("{n}", "Digitized by\nGoogle"),
    ],
)
def test_furniture_is_set_aside_and_the_sentence_runs_on(top, foot):
    cleaned = Cleaned(book(top, foot))
    assert cleaned.texts("paragraph") == [running_text()]
    assert cleaned.folios[4].printed.endswith("25")


def test_heads_that_change_with_the_page_or_are_garbled():
    pages = book("{n} THE FERRY AT WEND.")
    pages[3] = f"THE FLOOD OF MARCH. 24\n\n{prose(24)}"
    pages[6] = f"2J TIIE FEKRY AT WKND,\n\n{prose(27)}"
    cleaned = Cleaned(pages)
    assert cleaned.texts("paragraph") == [running_text()]
    assert (cleaned.folios[6].printed, cleaned.folios[6].basis) == ("27", "inferred")


def test_a_head_run_into_the_first_line():
    pages = book("{n} THE FERRY AT WEND.")
    pages[4] = f"25 THE FERRY AT WEND.' {prose(25)}"
    (block,) = Cleaned(pages).blocks
    assert block.text == running_text()
    assert [(edit.kind, edit.removed) for edit in block.edits] == [("running_head", "25 THE FERRY AT WEND.' ")]


@pytest.mark.parametrize(
    ("mark", "role"),
    [("B 2", "signature"), ("VOL. II. C", "signature"), ("^ 3", "signature"), (prose(25).split()[0], "catchword")],
)
def test_printers_marks(mark, role):
    pages = book("{n}")
    pages[3] += f"\n{mark}"
    cleaned = Cleaned(pages)
    assert cleaned.roles(mark) == {role}
    assert cleaned.texts("paragraph") == [running_text()]


@pytest.mark.parametrize(
    "title", ["CHAPTER IV.\n\nTHE CROSSING.", "V\n\nTHE CROSSING.", "C A P V T XI.\n\nTHE CROSSING."]
)
def test_a_chapters_title_stays_though_the_heads_repeat_it(title):
    pages = [f"{title}\n\nIt was {prose(20)}\nand a capvt there", *book("THE CROSSING. {n}")]
    cleaned = Cleaned(pages)
    assert " ".join(cleaned.texts("heading")) == title.replace("\n\n", " ")
    assert cleaned.roles("THE CROSSING. 23") == {"running_head"}


def test_refrains_and_speakers_stay():
    refrain = "And the tide goes out again."
    stanzas = ["\n".join(f"{line[:30].title()}," for line in prose(n, 3).split("\n")) for n in range(16)]
    songs = [f"{a}\n{refrain}\n\n{b}\n{refrain}" for a, b in zip(stanzas[::2], stanzas[1::2], strict=True)]
    assert Cleaned(songs).roles(refrain) == {"verse"}
    play = ["\n".join(f"{name}\nSo {prose(n + len(name), 3)}." for name in ("ANNE.", "WALTER.") * 2) for n in range(8)]
    assert Cleaned(play).roles("ANNE.") <= KIND_OF_ROLE.keys()


@pytest.mark.parametrize(
    "note", ["\n* See the parish book, vol. ii. p. 14.", "\nt Wend is a village on the river.", "1 See note on page i."]
)
def test_a_footnote_is_lifted_out_of_its_sentence(note):
    pages = book("{n}")
    pages[3] += f"\n{note}"
    cleaned = Cleaned(pages)
    assert cleaned.texts("paragraph") == [running_text()]
    assert cleaned.texts("footnote") == [note.strip()]


def test_stars_down_the_margin_of_a_quotation_are_no_notes():
    pages = book("{n}")
    pages[3] = pages[3].replace("\n", "\n* ").replace("* \n", "\n")
    assert Cleaned(pages).texts("footnote") == []


@pytest.mark.parametrize("caption", ["Fig. 3. The ferry from the bank.", "The Ferry at Low Water"])
def test_a_plate_in_the_middle_of_a_sentence(caption):
    pages = book("{n}")
    pages[3] += f"\n\n^ .,-■ ii' /\\\n\n|l ~'j ^^ ;: •\n\n[graphic]\n\n{caption}"
    cleaned = Cleaned(pages)
    assert cleaned.texts("paragraph") == [running_text()]
    assert cleaned.texts("caption") == [caption]
    assert (cleaned.roles("|l ~'j ^^ ;: •"), cleaned.roles("[graphic]")) == ({"debris"}, {"figure_marker"})


def test_text_either_side_of_a_figure_is_not_run_together():
    page = f"{prose(1)}.\n^ .,-■ ii' /\\\n|l ~'j ^^ ;: •\nThe {prose(2)}."
    assert len(Cleaned([page]).texts("paragraph")) == 2


@pytest.mark.parametrize(
    "text",
    [
        "x² + 2ax = b² − (c + d)",
        "1841 2,310 17.5 4,122",
        "Zygophyllum, Quassia, Xanthoxylon.",
        '"I am . . ."',
        "3年ぶりに川を渡ったので、12人の客は喜んだ。",
        "नदी के किनारे 3 नावें थीं।",
        "« KATAWÂTEYImew, {v. a.) ttam,",
    ],
)
def test_what_only_looks_like_debris(text):
    assert Cleaned([f"{prose(1)}.\n\n{text}\n\nThe {prose(2)}."]).roles(text) <= KIND_OF_ROLE.keys()


def test_a_word_broken_by_a_page_turn():
    pages = book("{n} THE FERRY AT WEND.")
    pages[3] += " har-"
    pages[4] = pages[4].replace("\n\n", "\n\nbour ")
    (block,) = Cleaned(pages).blocks
    (edit,) = block.edits
    assert (block.text[edit.start - 3 : edit.start + 4], edit.kind, edit.removed) == ("harbour", "hyphen_removed", "-")


def test_a_range_broken_at_a_line_end_stays_in_its_paragraph():
    (block,) = Cleaned([f"{prose(1)}\nas is told at length on pages 211-\n230, and {prose(2)}."]).blocks
    assert "211-230" in block.text


def test_stray_marks_at_a_lines_edge_are_recorded():
    lines = prose(1).split("\n")
    lines[3], lines[6] = f"| {lines[3]}", f"{lines[6]} ■"
    (block,) = Cleaned(["\n".join(lines)]).blocks
    assert block.text == prose(1).replace("\n", " ")
    assert [edit.removed for edit in block.edits] == ["| ", " ■"]


def test_tables_and_verse_keep_their_lines():
    table = "1841 2,310 17\n1851 2,874 21\n1861 3,002 19"
    verse = "The river runs by Wend all day\nAnd takes the reeds along,\nThe ferryman has gone away\nAnd left his song."
    cleaned = Cleaned([f"{prose(1)}.\n\n{table}\n\nThe {prose(2)}:\n\n{verse}\n\nThe {prose(3)}."])
    assert (cleaned.texts("table"), cleaned.texts("verse")) == ([table], [verse])


def test_verse_whose_first_line_ends_a_page():
    first, rest = (
        "The river runs by Wend all day,",
        "And takes the reeds along,\nThe boat has gone away\nAnd left a song.",
    )
    assert Cleaned([f"{prose(1)}:\n\n{first}", f"{rest}\n\nThe {prose(2)}."]).texts("verse") == [f"{first}\n{rest}"]


def test_specks_on_a_plate_are_no_page_number():
    pages = book("", "{n}", first=1)
    pages.insert(1, "^ .,-■ ii' /\\\n\n|l ~'j ^^ ;: •\n\n,, _ -^ r'/ ■■")
    folios = Cleaned(pages).folios
    assert (folios[0].printed, 1 in folios, folios[2].printed) == ("1", False, "2")


FRAGMENTS = ["", "12", "xiv", "* See", "CHAPTER I.", "har-", "bour", "-", "■ ^", "Fig. 2.", "THE END.", "。", "a", '"']


@given(st.lists(st.lists(st.sampled_from([*FRAGMENTS, *prose(1, 4).split("\n")]) | st.text(), max_size=14), max_size=6))
def test_every_kept_line_lies_in_exactly_one_block(pages):
    cleaned = Cleaned(["\n".join(lines) for lines in pages])
    kept = [(line.page, line.line) for line in cleaned.lines if line.role in KIND_OF_ROLE]
    assert sorted((page, line) for block in cleaned.blocks for page, line, _ in block.lines) == kept
    assert all(start <= len(block.text) for block in cleaned.blocks for _, _, start in block.lines)


def test_a_last_line_that_the_page_number_ran_into_stays():
    pages = book(foot="{n}")
    pages[4] = f"{prose(25)}\nAnd the smell of the clover comes to me 25"
    assert "clover comes to me" in " ".join(block.text for block in Cleaned(pages).blocks)


def test_a_refrain_that_opens_several_pages_stays():
    refrain = "If I knew what poets know,"
    pages = book(foot="{n}")
    pages[3:6] = [f"{refrain}\n{page}" for page in pages[3:6]]
    assert Cleaned(pages).roles(refrain) <= KIND_OF_ROLE.keys()


@pytest.mark.parametrize("stamp", ["", "Hosted by Google"])
@pytest.mark.parametrize(
    "line", ["Spanned by a bridge of stone", "Posted by the garden gate", "Originally from Bath", "Scanned by Heaven"]
)
def test_a_line_that_only_opens_like_a_stamp_stays(line, stamp):
    pages = book("{n}", stamp)
    pages[4] = f"25\n\n{prose(25)}\n{line}\n{prose(99, 2)}"
    assert Cleaned(pages).roles(line) <= KIND_OF_ROLE.keys()


def test_each_soft_hyphen_inside_a_line_is_an_edit_at_its_place():
    (block,) = Cleaned(["The fer\u00adry\u00adman waited at the land\u00ading."]).blocks
    assert block.text == "The ferryman waited at the landing."
    assert [edit.start for edit in block.edits] == [7, 9, 31]


def test_corrected_roles_overrule_the_rules_and_blocks_follow_them():
    pages = book("{n} THE FERRY AT WEND.")
    cleaned = Cleaned(pages, {(2, 0): "body", (4, 11): "footnote", (4, 12): "footnote", (6, 5): "debris"})
    assert cleaned.roles("23 THE FERRY AT WEND.") == {"body"}
    assert cleaned.texts("footnote") == [" ".join(prose(25).split("\n")[10:])]
    above, _, below = prose(27).split("\n")[3:6]
    assert f"{above} {below}" in " ".join(cleaned.texts("paragraph"))


def test_prose_that_opens_two_lines_with_capitals_runs_on_overleaf():
    ending = "Matters stood so at Wend on the morning of\nAugust the ninth, when the second day of the great flood"
    cleaned = Cleaned([f"{prose(1)} end.\n\n{ending}", prose(2), prose(3)])
    assert cleaned.texts("verse") == []
    assert f"the great flood {prose(2).split()[0]}" in cleaned.texts("paragraph")[-1]


def test_a_head_that_reads_as_a_division_is_known_by_its_page_number():
    pages = book("{n} THE FERRY AT WEND.", first=151)
    pages[8] = pages[8].replace("159 THE FERRY AT WEND.", "APPENDIX. 159")
    assert Cleaned(pages).roles("APPENDIX. 159") == {"running_head"}


def test_two_stray_marks_leave_the_end_of_a_line():
    (block,) = Cleaned(["The ferryman waited at the landing and ^^\nwatched the water rise."]).blocks
    assert block.text == "The ferryman waited at the landing and watched the water rise."
    assert block.edits == [(38, "stray_mark", " ^^", None, None)]


def test_blank_pages_make_no_block():
    assert Cleaned(["", ""]).blocks == []

"""The reader on rows in the published form. `tests/ib_assets/export/test_dataset.py` reads Typecase's own back."""

import shutil
import subprocess
import sys

import pytest

from typecase import reader
from typecase.reader import Book, BookDataset

BODY = """<section data-bpb="1.4000">
<p data-bpb="0.9000" data-language="eng">Salt &amp; malt, &lt;b&gt; "dear".</p>
<aside data-cluster="ark:/1:a:4-5">
<p data-bpb="1.3000" data-language="fra">Le bac.</p>
<p data-bpb="2.0000" data-language="eng">The ferry.</p>
</aside>
</section>
<section>

</section>
<section data-bpb="1.1000">
<p data-bpb="1.1000" data-language="deu" data-representative data-clusterid="B:6">Die Uhr.</p>
<p data-language="UNKNOWN">iv</p>
</section>"""
FRONT = '<header>\n<div class="otherendmatter">TOLLS\n&amp; DUES</div>\n<div class="toc_index">I. 1</div>\n</header>'
SCORES = dict(zip(("min", "max", "median", "avg", "p10", "p30", "p70", "p90"), range(1, 9), strict=True))


def row(barcode="B", language="eng", tokens=10, **others):
    scores = {f"bpb_{name}_gen": value for name, value in SCORES.items()}
    counts = {"barcode_src": barcode, "primary_language_gen": language, "token_count_gen": tokens}
    return counts | scores | {"middlematter_gen": BODY, "frontmatter_gen": FRONT, "backmatter_gen": ""} | others


def texts(paragraphs):
    return [paragraph.text for paragraph in paragraphs]


def test_a_published_row_gives_text_scores_and_endmatter():
    book = Book(row())
    assert [(each.text, each.bpb, each.language, each.is_duplicate) for each in book.paragraphs] == [
        ('Salt & malt, <b> "dear".', 0.9, "eng", False),
        ("Le bac.", 1.3, "fra", True),
        ("The ferry.", 2.0, "eng", True),
        ("Die Uhr.", 1.1, "deu", False),
        ("iv", None, "UNKNOWN", False),
    ]
    assert [(section.bpb, len(section.paragraphs)) for section in book.sections] == [(1.4, 3), (None, 0), (1.1, 2)]
    assert vars(book.bpb) == SCORES
    assert [(page.kind, page.text) for page in book.frontmatter] == [
        ("otherendmatter", "TOLLS\n& DUES"),
        ("toc_index", "I. 1"),
    ]
    assert (book.backmatter, book.footnotes, book.title, book.paragraphs[0].first_page) == ((), (), None, None)


def test_each_paragraph_of_an_aside_names_its_own_representative():
    clusters = {name: texts(members) for name, members in Book(row()).clusters.items()}
    assert clusters == {"ark:/1:a:4": ["Le bac."], "ark:/1:a:5": ["The ferry."], "B:6": ["Die Uhr."]}


def test_a_representative_mends_the_count_after_withheld_paragraphs():
    assert [paragraph.index for paragraph in Book(row()).paragraphs] == [0, 1, 2, 6, 7]


def test_chained_filters_all_apply_and_a_missing_value_fails():
    paragraphs = Book(row()).paragraphs
    assert texts(paragraphs.filter(language=["eng", "fra"]).filter(language=["fra", "deu"])) == ["Le bac."]
    assert texts(paragraphs.filter(bpb_min=1.1).filter(bpb_min=0, bpb_max=1.3)) == ["Le bac.", "Die Uhr."]
    assert len(paragraphs.filter(deduplicated=True).filter(deduplicated=False)) == 3
    assert not paragraphs.filter(page_min=0)
    assert not paragraphs.filter(language=[])


def test_a_filtered_section_keeps_its_score_and_an_empty_one_is_skipped():
    sections = Book(row()).sections.filter(language=iter(["fra", "deu"]))
    assert [(each.bpb, texts(each.paragraphs)) for each in sections] == [(1.4, ["Le bac."]), (1.1, ["Die Uhr."])]
    assert [each.bpb for each in sections.filter(deduplicated=True)] == [1.1]


def test_books_are_filtered_without_changing_the_dataset():
    books = BookDataset([row("A", "eng", 5), row("B", "deu", 10, year_ext=1850), row("C", "deu", None)])
    assert [book.barcode for book in books.filter(language="deu").filter(token_count_max=10)] == ["B"]
    assert [book.barcode for book in books.filter(token_count_min=5, token_count_max=9)] == ["A"]
    assert [book.barcode for book in books.filter(year_max=1850)] == ["B"]
    assert len(list(books)) == 3


def test_unknown_markup_is_passed_over_and_any_aside_is_a_duplicate():
    body = '<section>stray<p lang="x">A <i>fine</i> day.</p><aside><p>Again.</aside><div><p>Last.'
    assert [(each.text, each.is_duplicate) for each in Book(row(middlematter_gen=body)).paragraphs] == [
        ("A fine day.", False),
        ("Again.", True),
        ("Last.", False),
    ]
    assert not Book(row(middlematter_gen=None)).sections


def test_a_dict_of_splits_is_refused_with_the_remedy():
    with pytest.raises(ValueError, match="split='train'"):
        list(BookDataset({"train": [row()]}))


def test_a_copy_runs_with_the_standard_library_alone(tmp_path):
    shutil.copy(reader.__file__, tmp_path)
    program = f"import reader; print(reader.Book({row()!r}).paragraphs[1].text)"
    ended = subprocess.run([sys.executable, "-S", "-E", "-c", program], cwd=tmp_path, capture_output=True, check=True)
    assert ended.stdout.strip() == b"Le bac."

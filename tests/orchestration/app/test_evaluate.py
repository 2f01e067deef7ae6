import re
import shutil
from xml.sax.saxutils import escape, quoteattr

import pytest

from orchestration.app.demo import ferry_pages, manuscript
from tests.orchestration.running import sql, typecase

# Two early pages of the text, and a page of the chapter that the offprint repeats.
OPENING, THIRD, REPRINTED = 3, 6, -2


def page(number):
    return ferry_pages()[number].removesuffix("Digitized by Google")


def evaluate(home, truth, *more, kind="books", status=0):
    said = typecase(
        "evaluate", kind, truth, "--home", home, "--out", truth.with_name("page.html"), *more, status=status
    )
    return said.out + said.err


def rates(said):
    return [
        tuple(re.search(rf"^{name} +(\S+)% +(\S+)%$", said, re.MULTILINE).groups()) for name in ("Source", "Clean text")
    ]


def alto(text):
    lines = ("".join(f"<String CONTENT={quoteattr(word)}/>" for word in line.split()) for line in text.split("\n"))
    block = "".join(f"<TextLine>{line}</TextLine>" for line in lines)
    return f"<alto><Layout><Page><PrintSpace><TextBlock>{block}</TextBlock></PrintSpace></Page></Layout></alto>"


def page_xml(text):
    lines = (
        f"<TextLine><TextEquiv><Unicode>{escape(line)}</Unicode></TextEquiv></TextLine>" for line in text.split("\n")
    )
    return f"<PcGts><Page><TextRegion id='r'>{''.join(lines)}</TextRegion></Page></PcGts>"


def test_pages_in_any_format_are_found_and_the_rest_are_named(demo_home, tmp_path):
    (truth := tmp_path / "truth").mkdir()
    (truth / "a.TXT").write_bytes(page(OPENING).replace("\n", "\r\n").encode("utf-16"))
    (truth / "b.xml").write_text(alto(page(OPENING + 2)))
    (truth / "c.xml").write_text(page_xml(page(THIRD)))
    (truth / "d.txt").write_text(page(THIRD))
    (truth / "other.txt").write_text(manuscript("courier.txt"))
    (truth / "notes.docx").write_bytes(b"PK")
    (truth / "scan.png").write_bytes(b"")
    said = evaluate(demo_home, truth, status=3)
    assert rates(said) == [("0.00", "0.00")] * 2
    assert re.findall(r"^(\S+): ferry-at-wend\S*, scan (\d+) \(by content", said, re.MULTILINE) == [
        ("a.TXT", "4"),
        ("b.xml", "6"),
        ("c.xml", "7"),
    ]
    assert "Compared 3 of 6 files" in said
    assert "d.txt: it covers the same text as c.xml" in said
    assert "other.txt: it matches no volume" in said
    assert "notes.docx: it is not plain text, PAGE or ALTO" in said


def test_a_page_kept_among_the_transcriptions_is_not_taken_for_one(demo_home, tmp_path):
    (tmp_path / "a.txt").write_text(page(OPENING))
    for _ in range(2):
        said = typecase("evaluate", "books", tmp_path, "--home", demo_home, "--out", tmp_path / "page.html")
        assert "Compared 1 of 1 file" in said.out


def test_a_name_is_trusted_only_with_the_text_and_markup_stays_text(demo_home, tmp_path):
    (truth := tmp_path / "turmuhr.txt").write_text(page(OPENING).replace(" the ", " <i>the ", 1))
    said = evaluate(demo_home, truth)
    assert "turmuhr.txt has the name of turmuhr, but not its text" in said
    assert "<ins>&lt;i&gt;</ins>" in (tmp_path / "page.html").read_text()


def test_two_copies_are_told_apart_by_name_or_by_option(whole_demo, tmp_path):
    [(offprint,)] = sql(whole_demo, "select volume_id from book_volumes where volume_id like 'offprint%'")
    (truth := tmp_path / "chapter.txt").write_text(page(REPRINTED))
    assert re.search(rf"several volumes: ferry-at-wend\S*, {offprint}\.", evaluate(whole_demo, truth, status=1))
    assert not (tmp_path / "page.html").exists()
    chosen = rates(evaluate(whole_demo, truth, "--item", offprint))
    assert float(chosen[0][0]) > 0
    named = evaluate(whole_demo, truth.rename(tmp_path / "Offprint.gt.txt"))
    assert "(by name)" in named
    assert rates(named) == chosen


def test_a_scan_is_measured_in_the_transcriptions_order(whole_demo, tmp_path):
    [(scan,)] = sql(whole_demo, "select scan_id from newspaper_text group by 1 order by sum(length(text)) desc limit 1")
    crops = (
        f"select text from newspaper_text join newspaper_reading_order using (scan_id, crop) where scan_id = '{scan}'"
    )
    texts = [text.removeprefix("# ") for (text,) in sql(whole_demo, f"{crops} order by position desc")]
    (truth := tmp_path / "typed.txt").write_text("\n".join(texts))
    said = evaluate(whole_demo, truth, kind="newspapers")
    assert f"typed.txt: {scan} (by content)" in said
    assert rates(said)[1] == ("0.00", "0.00")
    assert "Reading order differs" in said


@pytest.mark.parametrize(
    ("name", "more", "message"),
    [("missing.txt", (), "does not exist"), ("a.txt", ("--item", "nobody"), "No volume has the id 'nobody'")],
)
def test_wrong_arguments_are_explained(demo_home, tmp_path, name, more, message):
    (tmp_path / "a.txt").write_text(page(OPENING))
    assert message in evaluate(demo_home, tmp_path / name, *more, status=2)


def test_a_withdrawal_deletes_the_page_and_ends_the_match(home, tmp_path):
    (truth := tmp_path / "clock.txt").write_text(manuscript("uhr.txt"))
    assert "clock.txt: turmuhr, scans 1 to" in evaluate(home, truth)
    shutil.copy(tmp_path / "page.html", tmp_path / "copy.html")
    typecase("withdraw", "turmuhr", "--home", home, "--workers", 1)
    assert [path.name for path in tmp_path.glob("*.html")] == ["copy.html"]
    assert "it matches no volume" in evaluate(home, truth, status=1)

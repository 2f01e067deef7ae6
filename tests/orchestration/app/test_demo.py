"""What the README shows is what the demo makes."""

import re
from pathlib import Path

from orchestration.execution.progress import on_one_line, with_progress
from tests.orchestration.running import sql

ROOT = Path(__file__).parents[3]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_page_before_and_after_is_the_demos(demo_home):
    before, after = blocks("README.md", "text")
    lines = sql(demo_home, "select role, text from book_lines order by volume_id, page, line")
    assert before in "".join(f"{role:14}{text}\n" for role, text in lines)
    (book,) = demo_home.glob("exports/markdown/ferry*.md")
    assert " ".join(after.split()) in book.read_text(encoding="utf-8")


def test_progress_on_one_line_is_one_line_in_a_log(capsys):
    with on_one_line("books", ["book_pages", "book_lines"]):
        assert list(with_progress("ab", "book_lines 00000", 2)) == ["a", "b"]
        assert list(with_progress("c", "export", 1)) == ["c"]
    assert re.fullmatch(r"books .* 2/2 assets .*\n", capsys.readouterr().err)

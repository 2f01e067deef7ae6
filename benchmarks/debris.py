"""Measures debris removal on the Internet Archive `_djvu.txt` samples, against a word list that cleaning never sees.

Run `python -m benchmarks.debris`. It needs Debian's `wamerican-large` and `wfrench`.
"""

import re
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corpus import corpus_folder
from ib_assets.layout.tables import KEPT_ROLES
from orchestration.app.commands.sources import BookSources
from orchestration.app.commands.update import update
from orchestration.pipelines import TABLES
from typecase.home import open_home
from typecase.home.views import connect
from typecase.text.vocabulary import matching_form

WORD_LISTS = {"eng": "american-english-large", "fra": "french"}
# Any speck can be read as a word of one or two letters.
WORD = re.compile(r"[^\W\d_]{3,}")


def count_lines(lines: list[tuple[str, str]], dictionary: set[str]) -> Counter[str]:
    count: Counter[str] = Counter()
    for text, role in lines:
        known = sum(matching_form(word) in dictionary for word in WORD.findall(text))
        poor = known < 0.3 * len(text.split())
        count.update({"lines": 1, "poor": poor, "words": known})
        if role in KEPT_ROLES:
            count.update({"kept": 1, "poor kept": poor})
        else:
            count["words in debris" if role == "debris" else "words in furniture"] += known
    return count


def report(name: str, count: Counter[str]) -> None:
    print(
        f"{name:28} lines under 30%: {count['poor'] / count['lines']:5.1%} before, "
        f"{count['poor kept'] / count['kept']:5.1%} after; words lost: {count['words in debris'] / count['words']:.2%} "
        f"as debris, {count['words in furniture'] / count['words']:.2%} as heads and other furniture"
    )


def main() -> None:
    dictionaries = {
        language: set(Path("/usr/share/dict", name).read_text(encoding="utf-8").lower().split())
        for language, name in WORD_LISTS.items()
    }
    sources = sorted(corpus_folder().glob("books/volumes/*/*_djvu.txt"))
    totals: dict[str, Counter[str]] = {language: Counter() for language in dictionaries}
    with TemporaryDirectory() as folder:
        update(folder, until="book_lines", sources=BookSources(sources))
        with connect(open_home(folder), TABLES) as connection:
            volumes = connection.sql("select volume_id, source, language from book_volumes order by source").fetchall()
            for volume, source, language in volumes:
                if language in dictionaries:
                    lines = connection.execute("select text, role from book_lines where volume_id = ?", [volume])
                    count = count_lines(lines.fetchall(), dictionaries[language])
                    report(Path(source).parent.name, count)
                    totals[language] += count
    for language, count in totals.items():
        report(f"all in {language}", count)
    report("all", sum(totals.values(), Counter()))


if __name__ == "__main__":
    main()

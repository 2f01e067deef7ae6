"""Exports volumes as TEI and ALTO, reads those into a new home, and compares the two cleaned texts.

Usage: `python -m benchmarks.read_back HOME SCRATCH`, where HOME holds the sample volumes.
"""

import sys
from collections import Counter
from pathlib import Path

from benchmarks.commands import typecase
from ib_assets.export.files import file_names
from typecase import open as open_home

_EVERY_NTH_VOLUME = 4
_BLOCKS = (
    "select {key} as key, list(text order by block) from book_blocks join book_volumes using (volume_id) group by 1"
)


def compare(home: Path, folder: Path, style: str, ids: list[str]) -> None:
    """Print how many of each volume's words and blocks come back, and how many words are new."""
    folder.mkdir(parents=True, exist_ok=True)
    (listed := folder / "ids.txt").write_text("\n".join(ids), encoding="utf-8")
    typecase(home, "export", "books", out := folder / "out", "--format", style, "--ids", listed)
    options = ("--until", "book_blocks", "--workers", "1")
    typecase(folder / "home", "books", out, *options)
    before = dict(open_home(home).sql(_BLOCKS.format(key="volume_id")).rows())
    after = dict(open_home(folder / "home").sql(_BLOCKS.format(key="source")).rows())
    total: Counter[str] = Counter()
    for volume_id, path in file_names(out.resolve(), style, ids).items():
        if path.exists():
            old, new = before[volume_id], after[str(path)]
            old_words, new_words = (Counter(" ".join(each).split()) for each in (old, new))
            own = {"words": old_words.total(), "lost": (old_words - new_words).total()}
            own |= {"new": (new_words - old_words).total(), "blocks": len(old)}
            own |= {"same blocks": (Counter(old) & Counter(new)).total()}
            total.update(own, volumes=1)
            print(style, volume_id, own)
    print(f"{style}: {dict(total)}")


def main(home: Path, scratch: Path) -> None:
    ids = open_home(home).sql("select volume_id from book_volumes order by 1")["volume_id"].to_list()
    compare(home, scratch / "tei", "tei", ids[::_EVERY_NTH_VOLUME])
    compare(home, scratch / "alto", "alto", ids)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

"""The text and JSON Lines exports."""

import json
from dataclasses import asdict
from pathlib import PurePath

from newspaper_assets import tables
from newspaper_assets.export.page import ReadPage, Row
from typecase.wording import storable

_SCAN_FIELDS = ("scan_id", "issue_id", "source", "page", "page_number", "width", "height")


def as_text(page: ReadPage) -> bytes:
    """Two blank lines part articles, and one parts paragraphs."""
    return "\n\n".join(f"{article['text']}\n" for article in page.articles if article["text"]).encode()


def as_jsonl(page: ReadPage) -> bytes:
    """One article a line, with all that is needed to cite it and to find it on the scan."""
    crops, texts, order = map(page.by_crop, (tables.CROPS, tables.BEST_TEXT, tables.READING_ORDER))
    facts = {name: storable(value) if isinstance(value, str) else value for name, value in asdict(page.facts).items()}
    shared = {name: page.record[name] for name in _SCAN_FIELDS} | facts
    shared["source"] = PurePath(shared["source"]).name

    def described(crop: int) -> Row:
        return {
            "crop": crop,
            "position": order[crop]["position"],
            "box": [crops[crop][edge] for edge in ("x0", "y0", "x1", "y1")],
            "shape": crops[crop]["shape"],
            "engine": texts[crop]["engine"],
            "text": texts[crop]["text"],
        }

    rows = (shared | article | {"crops": list(map(described, article["crops"]))} for article in page.articles)
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()

"""The demo's book as an OCR engine might have read it, which takes some "h" for "li"."""

from orchestration.app.demo import ferry_pages

_CHANGES = {
    "the children of": "the cliildren of",
    "quicker than others": "quicker than scliolars",
    "grandfather": "grandfatlier",
    "livelihood": "liveliliood",
    "weather": "weatlier",
    "He therefore established\na newspaper": "He established, tlie-\nrefore, a newspaper",
    "one room behind the saddler's\nshop": "one room and anotli-\ner shop",
    "distributed and washed\n": "distributed and washed toge-\n",
    "before the market prices": "tlier before the market prices",
}
"""Two of the misread words are broken by a line's end, and the last by a page's."""


def misread_book():
    text = "\f".join(ferry_pages())
    for printed, read in _CHANGES.items():
        assert printed in text
        text = text.replace(printed, read)
    return {"barcode_src": "misread", "language_gen": "eng", "text_by_page_src": text.split("\f")}

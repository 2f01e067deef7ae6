"""Soft normalisation, which is stored, and hard normalisation, which is for matching only."""

import unicodedata

DASHES = "\u2010\u2011\u2012\u2013\u2014\u2015\u2212\ufe58\ufe63\uff0d"
SOFT_HYPHEN = "\u00ad"
HYPHENS = "-‐‑⸗¬=־֊" + SOFT_HYPHEN
"""The marks that may break a word at a line's end."""

_INVISIBLE = dict.fromkeys("\u200b\ufeff\x00", "")
_ODD_SPACES = dict.fromkeys([*"\u00a0\u202f\u205f\u3000", *map(chr, range(0x2000, 0x200B))], " ")
_WHITE_SPACE = {space: " " for space in map(chr, range(0x3001)) if space.isspace() and space != " "}
_HARD_FORMS = {
    "\u00ad": "",
    **dict.fromkeys(DASHES, "-"),
    **dict.fromkeys("\u2018\u2019\u201a\u201b`", "'"),
    **dict.fromkeys("\u201c\u201d\u201e\u201f", '"'),
}
_FOLDED_FORMS = {
    **dict.fromkeys("\u2018\u2019\u201a\u201b", "'"),
    **dict.fromkeys("\u201c\u201d\u201e\u201f", '"'),
    **{chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
    "ſ": "s",
}


def soft(text: str) -> str:
    """Compose accents, unify spaces and line ends, and trim each line. Ligatures, quotes and dashes stay."""
    if not text.isascii() or "\x00" in text:
        text = unicodedata.normalize("NFC", _replace(_replace(text, _INVISIBLE), _ODD_SPACES))
    return "\n".join(map(str.strip, _without_space_runs(text).splitlines())).strip("\n")


def hard(text: str) -> str:
    """Return the text as one line, with compatibility forms, dashes and quotes flattened. Case is kept."""
    return _without_space_runs(flattened(text))


def flattened(text: str) -> str:
    """Return the same as `hard`, except that runs of spaces stay."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _replace(text, _INVISIBLE))
    return _replace(_replace(text, _HARD_FORMS), _WHITE_SPACE).strip(" ")


def single_spaced(text: str) -> str:
    """Return the same as `" ".join(text.split())`, without making a string of each word."""
    return _without_space_runs(_replace(text, _WHITE_SPACE)).strip(" ")


def fold(text: str) -> str:
    """Flatten ligatures, curly quotes and long s, for readers and tools that do not know them."""
    return _replace(text, _FOLDED_FORMS)


def _without_space_runs(text: str) -> str:
    while "  " in text:
        text = text.replace("  ", " ")
    return text


def _replace(text: str, forms: dict[str, str]) -> str:
    # A scan for each form is far quicker than `str.translate`, which looks up every character.
    for old, new in forms.items():
        if old in text:
            text = text.replace(old, new)
    return text

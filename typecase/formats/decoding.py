"""A saved file's bytes as text."""

import logging
import re

from typecase.errors import BadInput

# Guesses among the Latin code pages are often wrong, so all of them give way to the commonest, Windows-1252.
_UNLIKELY = (
    *(f"{family}{page}" for family in ("cp", "windows-") for page in (1250, 1254, 1257, 1258)),
    *(f"iso8859_{part}" for part in (2, 3, 4, 9, 10, 13, 14, 15, 16)),
    *(f"cp{page}" for page in ("037", 273, 437, 500, 775, 850, 852, 857, 858, 860, 861, 863, 865, 1026, 1140)),
    *(
        f"mac{gap}{name}"
        for gap in ("", "_")
        for name in ("cyrillic", "greek", "iceland", "latin2", "roman", "turkish")
    ),
    *("hp_roman8", "johab"),
)
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]+")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")

# It takes a blank page for one that it could not decode.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def decode(data: bytes) -> tuple[str, list[str]]:
    """The text, and a warning if its encoding had to be guessed."""
    from bs4.dammit import UnicodeDammit

    likely = ["utf-8"] if is_utf8(data) or not _has_lone_accents(data) else ["windows-1252"]
    decoded = UnicodeDammit(data, user_encodings=likely, exclude_encodings=_UNLIKELY)
    encoding = decoded.original_encoding or "utf-8"
    guessed = f"not UTF-8, so read as {encoding}; if letters look wrong, save it as UTF-8"
    warnings = [] if encoding.startswith("utf") else [guessed]
    if decoded.contains_replacement_characters and decoded.unicode_markup:
        warnings.append(f"some bytes are not {encoding}, and were read as \ufffd; fetch the file again")
    return decoded.unicode_markup or "", warnings


def is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _has_lone_accents(data: bytes) -> bool:
    """Other scripts fill whole words with high bytes. Given only a few accents, the guesser often says Chinese."""
    runs = list(map(len, _BEYOND_ASCII.findall(data, 0, 1 << 20)))
    return 4 * sum(run for run in runs if run > 2) <= sum(runs)


def decode_lines(data: bytes) -> str:
    """The text, with every kind of line end as a line feed."""
    return decode(data)[0].replace("\r\n", "\n").replace("\r", "\n")


def ascii_of(head: bytes) -> str:
    """A file's start, good for finding ASCII names in, whatever the encoding. UTF-16 only adds zero bytes to them."""
    return head.replace(b"\0", b"").decode("latin-1")


def read_string(data: bytes) -> tuple[str, list[str]]:
    text, warnings = decode(data)
    start = text[:65536]
    if text.count("\x00") > len(text) / 500 + 2 or len(_CONTROL.findall(start)) > len(start) / 20 + 2:
        raise BadInput("it holds binary data, not text. Save it as UTF-8 text, or fetch it again")
    return text, warnings

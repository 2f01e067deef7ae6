"""A saved file's bytes as text."""

import re

from typecase.errors import BadInput

# Below this the detector has seen only a few stray bytes, which fit any code page. They are read in the commonest.
_LEAST_CONFIDENCE = 0.05
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")


def decode(data: bytes) -> tuple[str, list[str]]:
    """Return the text, and a warning if its encoding had to be guessed."""
    try:
        return data.decode("utf-8-sig"), []
    except UnicodeDecodeError:
        import chardet

    guess = chardet.detect(data, max_bytes=len(data), prefer_superset=True)
    encoding = (guess["confidence"] >= _LEAST_CONFIDENCE and guess["encoding"]) or "windows-1252"
    text, name = data.decode(encoding, "replace"), encoding.lower()
    guessed = f"not UTF-8, so read as {name}; if letters look wrong, save it as UTF-8"
    return text, [] if name.startswith("utf") and "\ufffd" not in text else [guessed]


def decode_lines(data: bytes) -> str:
    """Return the text, with every kind of line end as a line feed."""
    return decode(data)[0].replace("\r\n", "\n").replace("\r", "\n")


def ascii_of(head: bytes) -> str:
    """A file's start, good for finding ASCII names in, whatever the encoding. UTF-16 only adds zero bytes to them."""
    return head.replace(b"\0", b"").decode("latin-1")


def read_string(data: bytes) -> tuple[str, list[str]]:
    """Decode a file that should hold text, and refuse one that holds binary data."""
    text, warnings = decode(data)
    start = text[:65536]
    if text.count("\x00") > len(text) / 500 + 2 or len(_CONTROL.findall(start)) > len(start) / 20 + 2:
        raise BadInput("it holds binary data, not text. Save it as UTF-8 text, or fetch it again")
    return text, warnings

"""Decodes a saved file's bytes as text, whatever their encoding."""

from typecase.errors import BadInput

# Below this the detector has seen only a few stray bytes, which fit any code page. They are read in the commonest.
_MIN_CONFIDENCE = 0.05
_CONTROLS = bytes([*range(0x09), *range(0x0E, 0x20)])
# A file with more zero bytes or control characters than this is binary.
_MIN_CHARS_PER_ZERO, _MIN_CHARS_PER_CONTROL = 500, 20
_SAMPLED_CHARS = 65536


def decode(data: bytes) -> tuple[str, list[str]]:
    """Return the text, and a warning if its encoding had to be guessed."""
    try:
        return data.decode("utf-8-sig"), []
    except UnicodeDecodeError:
        import chardet

    guess = chardet.detect(data, max_bytes=len(data), prefer_superset=True)
    encoding = (guess["confidence"] >= _MIN_CONFIDENCE and guess["encoding"]) or "windows-1252"
    text, name = data.decode(encoding, "replace"), encoding.lower()
    guessed = f"not UTF-8, so read as {name}; if letters look wrong, save it as UTF-8"
    return text, [] if name.startswith("utf") and "\ufffd" not in text else [guessed]


def decode_lines(data: bytes) -> str:
    """Return the text, with every kind of line end as a line feed."""
    return decode(data)[0].replace("\r\n", "\n").replace("\r", "\n")


def ascii_of(head: bytes) -> str:
    """Decode a file's start just well enough to find ASCII names in it. UTF-16 only adds zero bytes to them."""
    return head.replace(b"\0", b"").decode("latin-1")


def read_string(data: bytes) -> tuple[str, list[str]]:
    """Decode a file that should hold text, and refuse one that holds binary data."""
    text, warnings = decode(data)
    start = text[:_SAMPLED_CHARS]
    encoded = start.encode(errors="replace")  # Deleting bytes is far quicker than searching characters.
    controls = len(encoded) - len(encoded.translate(None, _CONTROLS))
    has_zeros = "\x00" in text and text.count("\x00") > len(text) / _MIN_CHARS_PER_ZERO + 2
    if has_zeros or controls > len(start) / _MIN_CHARS_PER_CONTROL + 2:
        raise BadInput("it holds binary data, not text. Save it as UTF-8 text, or fetch it again")
    return text, warnings

"""The word list inside Tesseract's language data, which its library does not expose.

A `.traineddata` file opens with the offsets of its parts. One part is an alphabet, and one a graph of words in which
each edge is 64 bits: a letter, three flags, and the first edge of the next node.
"""

import struct
from functools import cache
from pathlib import Path

_WORD_GRAPH, _ALPHABET = 19, 21
_LAST_EDGE, _ENDS_WORD = 1, 4
_GRAPH_HEADER = struct.Struct("<hii")


def listed_words(path: Path) -> list[str]:
    """Return the words in a `.traineddata` file. There are none in data that was built without a list."""
    data = path.read_bytes()
    offsets = struct.unpack_from(f"<{struct.unpack_from('<i', data)[0]}q", data, 4)
    if len(offsets) <= _ALPHABET or min(offsets[_WORD_GRAPH], offsets[_ALPHABET]) < 0:
        return []
    _, alphabet_size, count = _GRAPH_HEADER.unpack_from(data, offsets[_WORD_GRAPH])
    edges = struct.unpack_from(f"<{count}Q", data, offsets[_WORD_GRAPH] + _GRAPH_HEADER.size)
    rows = data[offsets[_ALPHABET] :].split(b"\n", alphabet_size + 1)[1 : alphabet_size + 1]
    letters, bits = [row.split(b" ")[0].decode(errors="replace") for row in rows], alphabet_size.bit_length()

    @cache
    def endings(node: int) -> list[str]:
        found = []
        for place in range(node, count):
            letter, flags = letters[edges[place] & (1 << bits) - 1], edges[place] >> bits
            if flags & _ENDS_WORD:
                found.append(letter)
            if following := flags >> 3:
                found += [letter + ending for ending in endings(following)]
            if flags & _LAST_EDGE:
                break
        return found

    return endings(0)

"""Collections of invented books, typeset with running heads and broken words, of which some are second copies."""

import random
from pathlib import Path

from orchestration.app.demo.typesetting import typeset
from tests.typecase.text.invented import invented_texts, with_noise

COPY_EVERY = 10
_WORDS_A_PAGE, _WORDS_A_SENTENCE, _SENTENCES_A_BLOCK, _BLOCKS_A_CHAPTER = 130, 16, 6, 20


def write_collection(folder: Path, volumes: int, pages: int) -> dict[str, str]:
    """Returns each planted copy's file name, with its original's. A copy has 2% of its letters wrong."""
    folder.mkdir(parents=True, exist_ok=True)
    copies = {}
    for number in range(volumes):
        original = number
        if number % COPY_EVERY == COPY_EVERY - 1:
            original = random.Random(number).randrange(number // COPY_EVERY + 1) * COPY_EVERY
            copies[_name(number)] = _name(original)
        text = typeset(_manuscript(original, pages), invented_texts(1, 3, original)[0].upper())
        text = text if original == number else with_noise(text, 0.02, number)
        (folder / _name(number)).write_text("\f".join(text), encoding="utf-8")
    return copies


def _name(number: int) -> str:
    return f"book-{number:06d}-invented.txt"


def _manuscript(seed: int, pages: int) -> str:
    count = pages * _WORDS_A_PAGE // _WORDS_A_SENTENCE
    sentences = [f"{text.capitalize()}." for text in invented_texts(count, _WORDS_A_SENTENCE, seed)]
    blocks = []
    for block, start in enumerate(range(0, count, _SENTENCES_A_BLOCK)):
        if block % _BLOCKS_A_CHAPTER == 0:
            blocks.append(f"# CHAPTER {block // _BLOCKS_A_CHAPTER + 1}.")
        blocks.append(" ".join(sentences[start : start + _SENTENCES_A_BLOCK]))
    return "\n".join(blocks)

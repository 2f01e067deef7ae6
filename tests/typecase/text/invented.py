"""Text in an invented language, with a natural spread of common and rare words."""

import random
from itertools import accumulate


def _vocabulary():
    chance = random.Random(0)
    syllables = [onset + vowel + end for onset in "bdghklmnprstv" for vowel in "aeiou" for end in ("", "", "n", "r")]
    words = ("".join(chance.choices(syllables, k=chance.choice((2, 2, 3, 3, 4)))) for _ in range(4000))
    return list(dict.fromkeys(words))


_WORDS = _vocabulary()
_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))


def invented_texts(count, words, seed):
    chance = random.Random(seed)
    return [" ".join(chance.choices(_WORDS, cum_weights=_WEIGHTS, k=words)) for _ in range(count)]


def with_noise(texts, rate, seed=0):
    """Some letters are replaced by others of the same text."""
    chance = random.Random(seed)
    return [
        "".join(chance.choice(text) if letter.isalpha() and chance.random() < rate else letter for letter in text)
        for text in texts
    ]


def true_sentences(corpus, language):
    lines = (corpus / f"books/truth/sentences/{language}.txt").read_text(encoding="utf-8").splitlines()
    return [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]

"""The text measures of the Institutional Newspapers dataset."""

import re

from typecase.text.counts import count_tokens, split_words

_TABLE = re.compile(r"<table\b|\| ?:?-{3,}:? ?\|", re.IGNORECASE)
_MARKDOWN = re.compile(r"^(?:#{1,6} |[-*+] |```)|\*\*[^*\n]{1,300}\*\*", re.MULTILINE)


def measures(text: str, language: str | None) -> dict[str, float]:
    """Return the counts of characters, words and sentences in a flattened text, and its tokenizability."""
    from icu4py.breakers import SentenceBreaker

    words = [word.casefold() for word in split_words(text) if any(map(str.isalnum, word))]
    sentences = [each.strip().casefold() for each in SentenceBreaker(text, language or "en") if each.strip()]
    return {
        "tokenizability_score": round(min(100.0, 125 * len(words) / max(count_tokens(text), 1)), 2),
        "char_count": len(text),
        "word_count": len(words),
        "word_count_unique": len(set(words)),
        "word_type_token_ratio": round(100 * len(set(words)) / max(len(words), 1), 2),
        "sentence_count": len(sentences),
        "sentence_count_unique": len(set(sentences)),
    }


def markup_flags(text: str) -> dict[str, bool]:
    return {"has_table": bool(_TABLE.search(text)), "has_markdown": bool(_MARKDOWN.search(text))}

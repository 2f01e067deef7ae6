"""Languages as ISO 639-3 codes: from the ways that catalogues name them, and from text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

UNDETERMINED = "und"
SAMPLED_PAGES = 40
SAMPLED_CHARACTERS = 1500

# Codes that CLD2 or older catalogues use, and names that ISO 639 words differently.
_ALIASES = {
    "iw": "heb",
    "ji": "yid",
    "jw": "jav",
    "in": "ind",
    "bh": "bho",
    "scc": "srp",
    "scr": "hrv",
    "greek": "ell",
    "modern greek": "ell",
    "ancient greek": "grc",
    "old english": "ang",
    "middle english": "enm",
    "old french": "fro",
    "ottoman turkish": "ota",
    "malay": "msa",
    "nepali": "nep",
    "swahili": "swa",
    "farsi": "fas",
    "deutsch": "deu",
    "français": "fra",
    "español": "spa",
    "italiano": "ita",
    "nederlands": "nld",
}
_REFUSED_BY_CLD2 = re.compile(
    "[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff"
    + "".join(chr(plane << 16 | last) for plane in range(1, 17) for last in (0xFFFE, 0xFFFF))
    + "]"
)
_POLYTONIC = re.compile("[\u1f00-\u1fff]")
_MIN_POLYTONIC_SHARE = 0.03


@lru_cache(maxsize=1024)
def language_code(name: str) -> str | None:
    """Return the code for `en`, `ENG`, `ger`, `German`, `en-US` and the like, or None for what names no language."""
    import pycountry

    name = unicodedata.normalize("NFKC", name).strip().removesuffix(".").lower()
    if tagged := re.fullmatch(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,8})+", name):
        name = tagged[1]
    if name in _ALIASES:
        return _ALIASES[name]
    fields = {2: ("alpha_2",), 3: ("alpha_3", "bibliographic", "name")}.get(len(name), ("name",))
    for field in fields:
        if language := pycountry.languages.get(**{field: name}):
            return str(language.alpha_3)
    return None


def stated_language(statement: str | None) -> str | None:
    """Return the first language of a catalogue's statement, such as `eng; fre`. `und` and `mul` state none."""
    if not statement:
        return None
    code = language_code(statement) or language_code(re.split(r"[;,|/+]| and ", statement)[0])
    return None if code in (UNDETERMINED, "mul", "mis", "zxx") else code


def detect_language(text: str) -> str | None:
    """Return the text's main language, or None if CLD2 is unsure of it."""
    shares = language_shares(text)
    return shares[0][0] if shares else None


def language_shares(text: str, *, best_effort: bool = False) -> list[tuple[str, int]]:
    """Return up to three languages, the main one first, each with its percentage of the text.

    Where CLD2 is unsure of the main one there are none, unless `best_effort` makes it guess.
    """
    import pycld2  # type: ignore[import-untyped]

    # The pattern is slow, and finds nothing in a text that can be printed.
    text = (text if text.replace("\n", "").isprintable() else _REFUSED_BY_CLD2.sub(" ", text)).replace("ſ", "s")
    try:
        _, _, guesses = pycld2.detect(text, isPlainText=True, bestEffort=best_effort)
    except pycld2.error:
        return []
    shares = [(_from_cld2(code, text), percent) for _, code, percent, _ in guesses]
    return [(language, percent) for language, percent in shares if language] if shares[0][0] or best_effort else []


def _from_cld2(code: str, text: str) -> str | None:
    # CLD2 has one Greek. Breathings and circumflexes mark the old language, or the learned style that imitates it.
    if code == "el" and len(_POLYTONIC.findall(text)) > _MIN_POLYTONIC_SHARE * len(text):
        return "grc"
    return None if code == "un" or code.startswith("xx") else language_code(code)


def volume_language(pages: Sequence[str]) -> str:
    """Return the language with the most text in an even sample of the pages."""
    written = [page for page in pages if page.strip()]
    count = min(len(written), SAMPLED_PAGES)
    samples = [_middle(written[(2 * i + 1) * len(written) // (2 * count)]) for i in range(count)]
    votes: Counter[str] = Counter()
    for sample in samples:
        if language := detect_language(sample):
            votes[language] += len(sample)
    if votes:
        return votes.most_common(1)[0][0]
    return detect_language(" ".join(samples)) or UNDETERMINED


def _middle(page: str) -> str:
    start = max(0, len(page) - SAMPLED_CHARACTERS) // 2
    return page[start : start + SAMPLED_CHARACTERS]

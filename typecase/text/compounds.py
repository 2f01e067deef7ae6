"""What a language's spelling and word frequencies say of a hyphen, where the book and its model say nothing."""

import re
from dataclasses import dataclass
from math import log10

from typecase.text.word_lists import word_shares


@dataclass(frozen=True)
class Spelling:
    """A language's rules for hyphens in words."""

    conjunctions: frozenset[str] = frozenset()
    """Words that follow a suspended hyphen, as in "first- and second-class"."""
    compound: re.Pattern[str] | None = None
    """Matches `left-right` where the hyphen belongs to the word."""
    open_compounds: bool = False
    """Whether two whole words that are never seen joined most likely keep their hyphen."""
    endings: frozenset[str] = frozenset()
    """Words that also close other words, and so say nothing of a compound."""
    inflections: tuple[str, ...] = ()
    """Endings that leave a word a word."""
    prefixes: frozenset[str] = frozenset()
    """Words that also open other words."""
    word_list: str | None = None
    """The language's code in `wordfreq`, where a list of words has been measured to help."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SPELLINGS = {
    "eng": Spelling(
        conjunctions=_words("and or nor"),
        compound=re.compile(
            r"self-(?!ish|less|same|hood).*|(well|half|quasi|ill)-.{4,}(?<!ness)(?<!iterate)(?<!ogical)"
            r"|(twen|thir|for|fif|six|seven|eigh|nine)ty-(one|two|three|four|five|six|seven|eight|nine"
            r"|first|second|third|fourth|fifth|sixth|seventh|eighth|ninth)s?"
            r"|(one|two|three|four|five|six|seven|eight|nine)-(half|thirds?|quarters?|(four|fif|six|seven|eigh|nin|ten)ths?)"
            r"|.*-in-(law|chief|arms|waiting)|(son|daughter|father|mother|brother|sister)s?-in|.*-of-(war|arms)"
            r"|p?re-e.{4,}|co-o.{4,}|.{5,}-like"
        ),
        open_compounds=True,
        word_list="en",
        endings=_words(
            "able age ages ally ant ants ate bed den est fully hood ice king kings led less lest lier man men ming "
            "most ness red rent ring ship ships sing some son ted ten tent ting tic tor try ward wards wise"
        ),
        inflections=("s", "ed", "d"),
        prefixes=_words(
            "a an as at be car con counter for fore gene imp in inter man mis out over par pen per pro sub under"
        ),
    ),
    "fra": Spelling(
        conjunctions=_words("et ou"),
        compound=re.compile(
            r".*(ez-vous|ons-nous|[td]-(il|elle|on)s?|ez-(moi|nous|lui|les?|la|en|y)|-là|-mêmes?|[ea]-t|(ai|ui)s-je)"
            r"|(celui|celles?|ceux)-ci|est-ce|peut-être|(au|là|ci|par)-(dess(o?us)|delà|bas|devant|après)"
            r"|(très|demi|quelques|vis|arrière)-.*|c'est-à|.*-à-(dire|vis|fait|coup)"
            r"|(dix|vingt|trente|quarante|cinquante|soixante|quatre)-(deux|trois|quatre|cinq|six|sept|huit|neuf|dix|vingts?)"
        ),
    ),
    "deu": Spelling(conjunctions=_words("und oder bis sowie bzw u als wie noch")),
    "nld": Spelling(conjunctions=_words("en of ende ofte tot")),
    "dan": Spelling(conjunctions=_words("og eller")),
    "nor": Spelling(conjunctions=_words("og eller")),
    "swe": Spelling(conjunctions=_words("och eller")),
    "fin": Spelling(conjunctions=_words("ja tai")),
    "hun": Spelling(conjunctions=_words("és vagy")),
    "por": Spelling(compound=re.compile(r".*(-lhes?|(ou|eu|iu|ndo|am|va)-(se|me|nos)|[áêíô]-l[oa]s?)")),
    "rus": Spelling(
        conjunctions=_words("и или"),
        compound=re.compile(
            r"(кто|что|как\w{0,3}|где|гдѣ|когда|куда|кого|кому|чего|чему|[кч][еѣ]мъ?|почему|откуда|чей|так\w{0,3})-то"
            r"|.*-(нибудь|либо|таки)|ко[ей]-(кто|что|как\w*|где|гдѣ)|изъ?-(за|подъ?)|по-\w+(ски|цки)"
        ),
    ),
}


def spelling_of(language: str) -> Spelling:
    """Return the rules of a language, given as ISO 639-3. One that is not listed has none."""
    return _SPELLINGS.get(language, Spelling())


def zipf(word: str, language: str) -> float:
    """Return the logarithm of a lower-case word's uses in a billion words: 0 if it is unlisted, 3 if it is common.

    `language` is one of `wordfreq`'s two-letter codes.
    """
    share = word_shares(language).get(word)
    return 9 + log10(share) if share else 0

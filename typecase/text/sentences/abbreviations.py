"""Abbreviations: Nupunkt proposes them from a sample, and a wider count of the text confirms them."""

import re
from typing import TYPE_CHECKING

import regex  # type: ignore[import-untyped]

from typecase.text.sentences.usage import Usage, word_in

if TYPE_CHECKING:
    from nupunkt import PunktParameters

_MAX_LETTERS = 5
"""The longest title, and the longest abbreviation that is accepted although Nupunkt did not propose it."""
_MAX_LETTERS_BEFORE_NUMBER, _MAX_LETTERS_OFTEN_BEFORE_NUMBER = 3, 4
_MIN_DOTTED_RATIO = 3
"""An abbreviation has a full stop at least this many times as often as it has none."""
_MIN_RUNNING_ON_SHARE, _MIN_NAME_SHARE = 0.4, 0.8
"""The share of a word's stops after which the sentence must run on, or else a name must follow."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A short book shows too little to learn even the commonest. A book that uses one of `COMMON` as a word overrules it.
TITLES = _words(
    "Mr Mrs Ms Messrs Dr Drs Prof Rev Revd Hon Capt Col Gen Lieut Lt Maj Sgt Adm Gov Sen Rt Wm Thos Chas Jas Jno Geo "
    "MM Mme Mmes Mlle Mgr Hr Hrn Frl Sr Sra Srta Sres Dra Dña Sig Dott Avv Dhr Mevr Jhr"
)
COMMON = _words(
    "&c etc viz cf vs ibid op cit loc seq sq ca approx esq jun jr inc ltd co corp bros dept univ st ste mt ft "
    "jan feb febr apr aug sept oct okt nov dec dez usw bzw vgl sog geb gest evtl inkl hl mio mrd bijv enz ecc av "
    "ул гг вв им св тыс млн млрд руб др пр проф напр см κ κτλ βλ"
)
BEFORE_NUMBERS = _words(
    "no nos nr nro num núm art arts vol vols pp pag pág page fig figs pl tab taf ch chap cap kap lib sec sect par ver "
    "ps bd th thl abs blz col tom ed ann an anno ao mar стр гл рис ст σελ"
)

ROMAN = re.compile(
    r"(?=.)(?:M{0,2}(?:CM|CD|D?C{0,4})(?:XC|XL|L?X{0,4})(?:IX|IV|V?I{0,4})"
    r"|c{0,3}(?:xc|xl|l?x{0,4})(?:ix|iv|v?i{0,3}j?))"
)
_SHAPE = regex.compile(r"&?(?:\p{L}\p{M}*){1,7}(?:\.(?:\p{L}\p{M}*){1,4})*")
_SPACED_STOPS = re.compile(r"\.\s+\.")
_CONFIRMING_USES = 3


def train(text: str) -> "PunktParameters":
    """Return the parameters that Nupunkt learns from a text."""
    from nupunkt import PunktLanguageVars, PunktTrainer

    class QuickTokens(PunktLanguageVars):
        """The same tokens, without running Nupunkt's slow pattern over plain words."""

        def word_tokenize(self, text: str) -> list[str]:
            cut = self.word_tokenize_pattern.findall
            if _SPACED_STOPS.search(text):
                return cut(text)
            return [token for word in text.split() for token in ((word,) if word.isalpha() else cut(word))]

    trainer = PunktTrainer(lang_vars=QuickTokens(), include_common_abbrevs=False)
    # Nupunkt would take these for a person's annotations.
    trainer.train(text.replace("<|", " "))
    return trainer.get_params()


def confirmed(proposed: set[str], usage: Usage, fewest_uses: int) -> set[str]:
    """Return the abbreviations that usage bears out, in lower case.

    Nupunkt takes any short word that mostly has a full stop, so it proposes OCR junk and the verbs that close
    Turkish or Korean sentences. It also misses what its sample lacks. Both are settled by what follows the word.
    """
    found = set()
    for word, followers in usage.followers.items():
        if len(followers) < fewest_uses:
            continue
        lower = word.lower()
        if lower not in proposed and (len(followers) < _CONFIRMING_USES or len(word) > _MAX_LETTERS):
            continue
        if len(word) < 2 or not _SHAPE.fullmatch(word):
            continue
        forms = {word, lower, word.title()}
        if ROMAN.fullmatch(word) or usage.dotted(word) < _MIN_DOTTED_RATIO * sum(map(usage.bare, forms)):
            continue
        running_on = usage.tokens.get(word + ".,", 0)
        if usage.capitalises:
            running_on += sum(token[0].islower() for token in followers)
        # In indexes and running heads, whole words too have a stop and then a number.
        longest = _MAX_LETTERS_OFTEN_BEFORE_NUMBER if len(followers) > 2 else _MAX_LETTERS_BEFORE_NUMBER
        if len(word) <= longest and not word.isupper():
            running_on += sum(token[0].isdigit() for token in followers)
        elif word.isupper() and word.isalpha():
            continue
        if running_on >= _MIN_RUNNING_ON_SHARE * len(followers) or _precedes_names(word, followers, usage):
            found.add(lower)
    return found


def _precedes_names(word: str, followers: list[str], usage: Usage) -> bool:
    """Tell whether the word is a title such as "Capt.", by how often a name follows it."""
    if not word.istitle() or len(word) > _MAX_LETTERS or len(followers) < 2:
        return False
    names = sum(token.istitle() and not usage.opens_sentences(word_in(token)) for token in followers)
    return names >= _MIN_NAME_SHARE * len(followers)

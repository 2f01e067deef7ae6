"""People, places and organisations, as a token classifier finds them."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import regex  # type: ignore[import-untyped]

from typecase.errors import MachineFault
from typecase.models import Model, json_file
from typecase.models.bert import bert_windows, load_bert
from typecase.models.int8 import Floats
from typecase.models.networks import in_token_batches, load_network, windows

LEAST_CONFIDENCE = 0.85
_MIN_NAME_LETTERS = 2
_WINDOW_TOKENS, _OVERLAP_TOKENS = 256, 24
_LABELS = {"PER": ("PER", "PERS", "PERSON"), "LOC": ("LOC", "LOCATION", "GPE"), "ORG": ("ORG", "ORGANIZATION")}
_TYPES = {label: kind for kind, labels in _LABELS.items() for label in labels}
_CAPITALS = regex.compile(r"(?<=\b\p{Lu})(?:\p{Lu}{2,}\b|\p{Lu}(?=\.? \p{Lu}{3})|(?<=\p{Lu}{3} .)\p{Lu}\b)")
# The model was trained on news that has few initials, and cuts a person's name at them.
_INITIAL = r"(?:\p{Lu}|Wm|Jno|Jas|Geo|Chas|Thos|Jos|Robt|Benj)"
_INITIALS = regex.compile(rf"(?r)(?<![\w.])(?:{_INITIAL}\. ?){{1,4}}(?:O')?|\bO'")
# OCR reads an initial's full stop as a comma, and H as II.
_WITHIN_A_PERSON = regex.compile(rf"(?<=\b{_INITIAL})[.,] ?|(?<=\bII)\. ?|['-]")
_ONE_WORD = regex.compile(r"[^\W\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{2}")
# With one word on each side of a capital, F1 falls by 0.01. With two it is that of the whole text.
_CONTEXT_WORDS = 2
_MAY_BE_A_NAME = regex.compile(r"[\p{Lu}\p{Lt}\p{Lo}]")
_SENTENCE_OPENERS = regex.compile(
    "A|An|The|And|But|Or|If|In|On|At|To|Of|For|By|With|From|As|It|Its|He|His|She|Her|We|Our|They|Their|You|Your|I|My|"
    "This|That|These|Those|There|Here|When|Where|While|What|Which|Who|How|Not|No|All|Some|Any|One|So|Then|Now|After|"
    "Before|Is|Are|Was|Were|Do|Let|Such|Many"
)


class Mention(NamedTuple):
    """A name in a text, with its offsets and its type: `PER`, `LOC` or `ORG`."""

    start: int
    stop: int
    type: str
    confidence: float


class _Word(NamedTuple):
    start: int
    stop: int
    type: str | None
    confidence: float
    opens: bool


def find_mentions(texts: Sequence[str], model: Model, least: float = LEAST_CONFIDENCE) -> list[list[Mention]]:
    """Return each text's mentions whose confidence reaches `least`.

    A text is read to its end, in overlapping windows. An int8 model skips what is far from any capital.
    """
    if not texts:
        return []
    texts = [_as_usually_cased(text) for text in texts]
    read = list(map(near_capitals, texts)) if model.is_int8 else texts
    return [
        [found for found in _mentions(text, _words(text, tokens)) if found.confidence >= least]
        for text, tokens in zip(texts, tagged_tokens(read, model), strict=True)
    ]


def _as_usually_cased(text: str) -> str:
    """Return the text with words in capitals in title case, and with plain s and apostrophes. No letter moves.

    A cased model takes any word in capitals for an organisation, and knows no long s.
    """
    lowered = _CAPITALS.sub(lambda found: "".join(letter.lower()[0] for letter in found[0]), text)
    return str(lowered.replace("ſ", "s").replace("’", "'"))


def near_capitals(text: str) -> str:
    """Return the text with spaces in place of the words that are far from any likely name. No letter moves.

    That is half of a newspaper's tokens. Every word of a script that has no capitals is kept.
    """
    parts = regex.split(r"(\S+)", text)
    words = parts[1::2]
    likely = [bool(_MAY_BE_A_NAME.search(word)) and not _SENTENCE_OPENERS.fullmatch(word) for word in words]
    parts[1::2] = [
        word if any(likely[max(0, place - _CONTEXT_WORDS) : place + _CONTEXT_WORDS + 1]) else " " * len(word)
        for place, word in enumerate(words)
    ]
    return "".join(parts)


def tagged_tokens(texts: Sequence[str], model: Model) -> list[list[_Word]]:
    """Return each text's tokens, as tagged by the window in which they stand furthest from an edge."""
    from scipy.special import softmax  # type: ignore[import-untyped]

    encoded, logits = _logits(texts, model)
    kinds, opening = _meanings(model, logits[0].shape[1])
    # A name's first word may be tagged as its beginning or as its inside, and is no less sure a name for that.
    alike = np.array([[kind == other for other in kinds] for kind in kinds], np.float32)
    best: list[dict[tuple[int, int], tuple[int, _Word]]] = [{} for _ in texts]
    for window, scores in enumerate(logits):
        own, spans = best[encoded["overflow_to_sample_mapping"][window]], encoded["offset_mapping"][window]
        labels = scores.argmax(axis=1)
        answers = labels.tolist(), (softmax(scores, axis=1) * alike[labels]).sum(axis=1).tolist()
        for place, ((start, stop), label, confidence) in enumerate(zip(spans, *answers, strict=False)):
            margin = min(place, len(spans) - place)
            if start < stop and margin > own.get((start, stop), (-1,))[0]:
                own[start, stop] = margin, _Word(start, stop, kinds[label], confidence, opening[label])
    return [[own[span][1] for span in sorted(own)] for own in best]


def _logits(texts: Sequence[str], model: Model) -> tuple[Any, list[Floats]]:
    """Return the texts' windows, and in each the score of every token for every label."""
    if model.is_int8:
        read, encoded = load_bert(model, "classifier"), bert_windows(model, texts, _WINDOW_TOKENS, _OVERLAP_TOKENS)
        # Every text with no capital has the same empty window.
        windows_read = list(map(tuple, encoded["input_ids"]))
        scores = {tokens: read(list(tokens)) for tokens in set(windows_read)}
        return encoded, [scores[tokens] for tokens in windows_read]
    network = load_network(model, "AutoModelForTokenClassification")
    encoded = windows(model, network, texts, _WINDOW_TOKENS, _OVERLAP_TOKENS)

    def scored(_: list[int], arguments: dict[str, Any]) -> list[Floats]:
        return list(network(**arguments).logits.float().cpu().numpy())

    return encoded, in_token_batches(model, network, encoded["input_ids"], scored)


def _meanings(model: Model, count: int) -> tuple[list[str | None], list[bool]]:
    """Return each label's type, and whether it opens a name."""
    named = json_file(model, "config.json").get("id2label", {})
    labels = [named.get(str(index), f"label_{index}").upper() for index in range(count)]
    kinds = [_TYPES.get(regex.sub(r"^[BIESLU][-_]", "", label)) for label in labels]
    if not any(kinds):
        raise MachineFault(
            f"{model.setting} is {model.name!r}, whose labels ({', '.join(labels[:5])}) hold no PER, LOC or ORG. "
            "Name a model for named entities."
        )
    return kinds, [label[:2] in ("B-", "S-", "U-") for label in labels]


def _words(text: str, tokens: Sequence[_Word]) -> list[_Word]:
    """Return the tokens joined into words. A word takes the tag of its first token."""
    words: list[_Word] = []
    for token in tokens:
        # Some tokenizers count the space before a word as part of it.
        start = token.stop - len(text[token.start : token.stop].lstrip())
        if words and start <= words[-1].stop and _ONE_WORD.match(text, start - 1):
            words[-1] = words[-1]._replace(stop=token.stop)
        elif start < token.stop:
            words.append(token._replace(start=start))
    return words


def _mentions(text: str, words: Sequence[_Word]) -> Iterator[Mention]:
    names: list[list[_Word]] = []
    for index, word in enumerate(words):
        # No name reaches across words that were skipped.
        follows = index and not any(map(str.isalnum, text[words[index - 1].stop : word.start]))
        if follows and word.type and word.type == words[index - 1].type and not word.opens:
            names[-1].append(word)
        elif word.type:
            names.append([word])
    reached = 0
    for name in _whole_people(text, ([word for word in name if text[word.start].isalnum()] for name in names)):
        start, stop, kind = name[0].start, name[-1].stop, str(name[0].type)
        if kind == "PER" and (initials := _INITIALS.match(text, reached, start)):
            start = initials.start()
        if sum(map(str.isalpha, text[start:stop])) >= _MIN_NAME_LETTERS:
            yield Mention(start, stop, kind, fmean(word.confidence for word in name))
            reached = stop


def _whole_people(text: str, names: Iterable[list[_Word]]) -> list[list[_Word]]:
    """Return the names, with a person's joined up where the model cut it at an initial, hyphen or apostrophe."""
    whole: list[list[_Word]] = []
    for name in filter(None, names):
        last = whole[-1][-1] if whole else None
        if last and last.type == name[0].type == "PER" and _WITHIN_A_PERSON.fullmatch(text, last.stop, name[0].start):
            whole[-1] += name
        else:
            whole.append(name)
    return whole

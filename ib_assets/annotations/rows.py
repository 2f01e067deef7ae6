"""The functions that make a volume's rows of reading quality, languages and bits per byte."""

from bisect import bisect_left
from dataclasses import asdict

import polars as pl

from ib_assets.text.language_models import sample_of
from ib_assets.text.stored_text import cleaned_lines, paragraph_texts
from typecase.graph.tables import Columns
from typecase.home.settings import Settings
from typecase.models import model_for
from typecase.text.causal import causal_bits_per_byte
from typecase.text.held_out import score_held_out
from typecase.text.hidden_misreading import with_hidden_misreadings
from typecase.text.misreading import judge_reading
from typecase.text.passage_languages import passage_languages
from typecase.text.passage_misreading import Passages, misread_shares

Rows = pl.DataFrame

_MIN_SCORED_CHARACTERS = 5
_SHARE_DIGITS = 5


def reading_quality(_: Settings, blocks: Rows, model: Rows) -> Columns:
    """Return the shares of the body's words and lines that seem misread or cut off."""
    language_words = pl.DataFrame({"word": model["words"][0], "count": model["counts"][0]})
    quality = judge_reading(cleaned_lines(blocks.filter(matter="body")), language_words)
    return {name: [value] for name, value in asdict(quality).items()}


def paragraph_languages(_: Settings, volume: Rows, blocks: Rows, paragraphs: Rows) -> Columns:
    verdicts = passage_languages(paragraph_texts(blocks, paragraphs), volume["language"][0])
    return {
        "paragraph": paragraphs["paragraph"],
        "language": [verdict.language for verdict in verdicts],
        "basis": [verdict.basis for verdict in verdicts],
    }


def paragraph_quality(_: Settings, blocks: Rows, paragraphs: Rows, languages: Rows, model: Rows) -> Columns:
    """Return each paragraph's kinds of block, and its shares of misread words and of running prose."""
    texts, kinds = paragraph_texts(blocks, paragraphs), blocks["kind"].to_list()
    passages = Passages.of(texts, languages["language"].to_list())
    shown = misread_shares(passages, model["language"][0], sample_of(model).vocabulary.counts)
    shares = with_hidden_misreadings(passages, shown, _mended_counts(blocks, paragraphs))
    return {
        "paragraph": paragraphs["paragraph"],
        "kinds": [list(dict.fromkeys(kinds[span["block"]] for span in own)) for own in paragraphs["spans"].to_list()],
        "misread": [round(share, _SHARE_DIGITS) for share in shares],
        "prose": [round(share, _SHARE_DIGITS) for share in passages.prose],
    }


def _mended_counts(blocks: Rows, paragraphs: Rows) -> list[int]:
    """Return the number of words that were mended in each paragraph."""
    starts = [
        [edit["start"] for edit in own or () if edit["kind"] == "misreading"] for own in blocks["edits"].to_list()
    ]
    return [
        sum(
            bisect_left(starts[each["block"]], each["stop"]) - bisect_left(starts[each["block"]], each["start"])
            for each in own
        )
        for own in paragraphs["spans"].to_list()
    ]


def bpb(settings: Settings, blocks: Rows, paragraphs: Rows, byte_model: Rows | None = None) -> Columns:
    """Return each paragraph's bits per byte. `byte_model` is given only where `models.bpb` is the n-gram model."""
    model, all_texts = model_for("bpb", settings.models), paragraph_texts(blocks, paragraphs)
    texts = {place: text for place, text in enumerate(all_texts) if len(text) >= _MIN_SCORED_CHARACTERS}
    if byte_model is None:
        name, used_own_text = model.identity, False
        scores = causal_bits_per_byte(list(texts.values()), model)
    else:
        held_out = score_held_out(list(texts.values()), *_sample(byte_model, paragraphs["volume_id"].first()))
        name, used_own_text = f"{model.identity}:{byte_model['language'][0]}", held_out.used_own_text
        scores = held_out.bpb
    return {
        "paragraph": paragraphs["paragraph"],
        "bpb": list(map(dict(zip(texts, scores, strict=True)).get, range(len(all_texts)))),
        "model": [name] * len(all_texts),
        "used_own_text": [used_own_text] * len(all_texts),
    }


def _sample(byte_model: Rows, volume_id: object) -> tuple[list[str], list[int]]:
    """Return a byte model's passages, and the places of those that came from this volume."""
    samples = zip(byte_model["volumes"][0], byte_model["passages"][0].to_list(), strict=True)
    tagged = [(passage, sampled == volume_id) for sampled, passages in samples for passage in passages]
    return [passage for passage, _ in tagged], [place for place, (_, own) in enumerate(tagged) if own]

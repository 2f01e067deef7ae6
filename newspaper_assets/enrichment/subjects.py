"""Ranks subjects, by how like a text is to each one's description or by zero-shot inference."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from typecase.errors import BadSetting, MachineFault
from typecase.intake.catalogue import Layout, read_rows, read_saved
from typecase.models import Model
from typecase.models.networks import inference, load_network, load_processor
from typecase.text.embedding import Vectors, embed_texts, unit
from typecase.wording import counted

MOST_SUBJECTS = 200
_MAX_PREMISE_TOKENS = 512
_TEMPERATURE = 0.1
_LABEL = ("label", "subject", "topic", "name")
_LAYOUT = Layout(_LABEL, {"label": _LABEL, "description": ("description",)}, "`label`", no_values=())


class Subject(NamedTuple):
    label: str
    descriptions: tuple[str, ...]


def read_subjects(setting: str) -> tuple[tuple[Subject, ...], list[str]]:
    """Return the subjects, and notes on how they were read. A label may have several rows, each with a description."""
    path = Path(setting or str(files(__package__).joinpath("subjects.csv")))
    if path.suffix.lower() == ".txt":
        text, notes = read_saved(path)
        entries = [(" ".join(line.split()), "") for line in text.splitlines() if line.strip()]
    else:
        rows, notes = read_rows(path, _LAYOUT)
        if line := next((row.line for row in rows if "label" not in row.values), None):
            raise BadSetting(f"{path}, line {line}: it has a description and no label. Add the label.")
        entries = [(row.values["label"], row.values.get("description", "")) for row in rows]
    described: dict[str, list[str]] = {}
    for label, description in entries:
        described.setdefault(label, []).extend(filter(None, [description]))
    if not 2 <= len(described) <= MOST_SUBJECTS:
        raise BadSetting(f"{path} has {counted(len(described), 'subject')}. List from 2 to {MOST_SUBJECTS}.")
    return tuple(Subject(label, tuple(texts)) for label, texts in described.items()), notes


def scores_by_similarity(vectors: Vectors, subjects: tuple[Subject, ...], embedder: Model) -> Vectors:
    """Score each subject for each vector, as the share of its label and descriptions in a softmax over all."""
    described, starts = _described(subjects, embedder)
    # What they all have in common is taken out, or the blandest would draw every text.
    centre = described.mean(axis=0)
    odds = np.add.reduceat(np.exp(unit(vectors - centre) @ unit(described - centre).T / _TEMPERATURE), starts, axis=1)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True), np.float32)


def scores_by_inference(texts: Sequence[str], subjects: tuple[Subject, ...], model: Model) -> Vectors:
    """Score each subject for each text, by zero-shot inference with an NLI model."""
    labels = [subject.label for subject in subjects]
    with inference(model):
        answers = _classifier(model)(list(texts), labels, hypothesis_template="This text is about {}.", batch_size=16)
    ranked = (dict(zip(answer["labels"], answer["scores"], strict=True)) for answer in answers)
    return np.array([[scores[label] for label in labels] for scores in ranked], np.float32)


@cache
def _described(subjects: tuple[Subject, ...], embedder: Model) -> tuple[Vectors, list[int]]:
    """Return a vector for each label and each description, and where each subject's begin."""
    texts = [text for label, descriptions in subjects for text in (label, *descriptions)]
    return embed_texts(texts, embedder), list(accumulate((1 + len(own) for _, own in subjects[:-1]), initial=0))


@cache
def _classifier(model: Model) -> Any:
    network, tokenizer = load_network(model, "AutoModelForSequenceClassification"), load_processor(model)
    from transformers import pipeline

    tokenizer.model_max_length = min(tokenizer.model_max_length, _MAX_PREMISE_TOKENS)
    # BART refuses a batch whose rows differ in their number of end marks, and OCR can read one.
    tokenizer.split_special_tokens = True
    classifier = pipeline("zero-shot-classification", network, tokenizer=tokenizer, device=network.device)
    if classifier.entailment_id < 0:
        raise MachineFault(f"{model.setting} is {model.name!r}, which has no label `entailment`. Name an NLI model.")
    return classifier

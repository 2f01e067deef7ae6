"""Measures paragraph languages on runs of sentences from Universal Dependencies test sets.

Run `python -m benchmarks.paragraph_languages`.
"""

import random
import time
import zlib
from collections import Counter

from benchmarks.corpus import treebank_sentences
from typecase.text.passage_languages import passage_languages


def runs_of(size: int) -> dict[str, list[str]]:
    return {
        language: [" ".join(sentences[at : at + size]) for at in range(0, len(sentences) - size + 1, size)]
        for language, sentences in treebank_sentences().items()
    }


def report(name: str, documents: list[list[tuple[str, str]]]) -> None:
    """A document is a list of languages and texts. No volume language is given."""
    verdicts = [
        (language, verdict.language)
        for document in documents
        for (language, _), verdict in zip(document, passage_languages([text for _, text in document]), strict=True)
    ]
    wrong = Counter(f"{true} as {found}" for true, found in verdicts if true != found)
    print(f"{name:48} {1 - wrong.total() / len(verdicts):.2%} of {len(verdicts):,}  {dict(wrong.most_common(4))}")


def main() -> None:
    for size, name in ((3, "three sentences"), (1, "one sentence")):
        documents = [[(language, text) for text in texts] for language, texts in runs_of(size).items()]
        every = [run for document in documents for run in document]
        report(f"{name}, each alone", [[run] for run in every])
        report(f"{name}, one language to a document", documents)
        report(f"{name}, all languages shuffled", [random.Random(0).sample(every, len(every))])

    texts = [text for own in runs_of(3).values() for text in own]
    start = time.process_time()
    passage_languages(texts)
    middle = time.process_time()
    zlib.compress("\n".join(texts).encode(), 6)
    print(f"{(middle - start) / (time.process_time() - middle):.1f} x zlib")


if __name__ == "__main__":
    main()

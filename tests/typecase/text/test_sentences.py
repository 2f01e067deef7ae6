import subprocess
import sys
from itertools import accumulate
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from typecase.home.settings import Models
from typecase.models import model_for
from typecase.text.sentences import LONGEST_SENTENCE, learn_abbreviations, split_sentences

RULES = model_for("sentences", Models())

# The rest of the book, from which the splitter learns how its words are written.
BOOKS = {
    "eng": "The road was long and the night was cold. He said that he would walk. It was late when it began to rain. "
    "The inn was shut, and no one came to the door. He knocked again. It opened at last on a brown room. ",
    "deu": "Der Weg war weit und der Abend kalt. Er sagte, er wolle gehen. Der Wirt schlief schon. Er klopfte lange. ",
}


def sentences(text, language="eng", abbreviations=()):
    spans = split_sentences([text, *[BOOKS.get(language, "")] * 4], language, abbreviations, RULES).spans[0]
    return [text[start:end] for start, end in spans]


# A bar marks each boundary.
CASES = [
    ("eng", '" Yes ! " said he. |" Come in. " |The door opened.'),
    ("eng", 'He turned to her. |" It is late, " he said.'),
    ("eng", '"Why?" Tom asked. |"Why not?" |The man had no answer.'),
    ("eng", "Mr. Brown met Dr. J. W. Long and the Rev. Mr. Road at St. Paul's. |They dined."),
    ("eng", "See vol. ii. p. 12, and No. 5 in Fig. 3. |The rest is lost."),
    ("eng", "It is in Vol. II. of his works. |He wrote no more."),
    ("eng", "Charles II. King of England died in 1685. |James followed."),
    ("eng", "He served Henry VIII. |The king forgot him."),
    ("eng", "They sold pots, pans, &c. at the fair. |They bought ribbons, &c. |The day was fine."),
    ("eng", "Who went? |Not I. |The others did."),
    ("eng", "1. The first rule. |2. The second rule."),
    ("eng", "Art. 103. The session is public."),
    ("eng", "It cost 3.5 dollars in the U.S. Army. |He paid."),
    ("eng", "Alas! what a night. |It was . . . well, it was cold . . . |The fire died."),
    ("eng", "It was cold.—|The fire died.* |It was dark.3 |He slept."),
    ("eng", "The night was cold.|The fire died."),
    ("eng", "MUTTON.--|If it be young, it is tender."),
    ("eng", "He came home . |The door was shut ."),
    ("eng", "He did not deserve it.^ |It was a speck."),
    ("eng", "The road was long. and the comma was misread."),
    ("eng", "(He was wrong.) |The war (in 1812?) went on."),
    ("eng", "They reached the harbour |The ship had gone."),
    ("eng", "He gave himself to the Evil One for a year."),
    ("eng", "The lily blows\nThe bugle o'er the glade.\n|And evening falls"),
    ("eng", "Wheat . . . . 12\n|Barley . . . . 7"),
    ("eng", "He wrote on the wall, and the whole town read it: 天下太平。|万事如意。|Then he left."),
    ("deu", "Am 3. Mai kam er z. B. nach Ulm. |Das war im 19. Jahrhundert. |Es endete 1848. |Niemand klagte."),
    ("deu", "Er kam am 3. |Der Wirt schlief. |„Wer da?“ rief er. |»Ich.« |Er öffnete."),
    ("fra", "« Viens ! » dit M. Dupont. |« Où donc ? » |Il sortit. |— Adieu."),
    ("spa", "Llegó el Sr. Pérez. |¿Quién es? |¡Nadie!"),
    ("rus", "Это писал А. С. Пушкин в 1830 г. в деревне. |Потом он уехал."),
    ("ell", "Πού είναι ; |Δεν ξέρω."),
    ("ara", "جاء د. أحمد إلى البيت. |هل رأيته؟ |نعم رأيته."),
    ("ara", "هل جاء؟ |هل ذهب؟ |نعم. |متى؟"),
    ("hin", "डॉ. शर्मा घर आए। |क्या वे रुके? |नहीं।"),
    ("zho", "他说：“下雨了。”|我们回家吧！|好。"),
    ("jpn", "彼は「雨だ。」と言った。|本当?|そうだ......。|帰ろう。"),
    ("amh", "ሰላም ነው። |ደህና ነኝ።"),
    ("und", "One came. |Two went."),
]


@pytest.mark.parametrize(("language", "marked"), CASES)
def test_boundaries(language, marked):
    assert sentences(marked.replace("|", ""), language) == [part.strip() for part in marked.split("|")]


def test_the_languages_abbreviations_are_used():
    text = "He quoted Theoph. Antiochenus at length."
    assert len(sentences(text)) == 2
    assert sentences(text, abbreviations=["theoph"]) == [text]


def test_a_book_teaches_its_own_abbreviations():
    text = " ".join(f"He saw Bro. {name} there." for name in ("Adams", "Clark", "Evans", "Irwin"))
    assert len(sentences(text)) == 4


def test_a_book_overrules_an_abbreviation_that_it_uses_as_a_word():
    assert len(sentences("They left the inn. Peter stayed.", abbreviations=["inn"])) == 2


def test_a_book_without_capitals_is_still_split():
    assert len(sentences("terra mea est. dedi tibi terram. terram habes semper. " * 12, "lat")) == 36


def test_learning_keeps_abbreviations_and_drops_words_and_junk():
    pages = [
        BOOKS["eng"] + f"As in Ezek. {page} and the ibid. note, said he. Germany. {page}\nPREFACE. {page}\n"
        f"Sterling came. STERLING. {page} See ch. xii. of it."
        for page in range(40)
    ]
    assert learn_abbreviations([*pages, "a smudge wqz. here"]) == ["ch", "ezek", "ibid"]


def test_verbs_that_always_close_a_sentence_are_not_learnt():
    assert learn_abbreviations(["Bu ev çok eski idi. Bir gün bu adam bir şey dedi. "] * 50) == []


@pytest.mark.parametrize(("text", "splitter"), [("It rained.", "nupunkt"), ("下雨了。", "rules")])
def test_the_script_picks_the_splitter(text, splitter):
    assert split_sentences([text], "und", [], RULES).splitter == splitter


def test_nothing_to_split():
    assert split_sentences([], "eng", [], RULES).spans == []
    assert split_sentences(["", " \n"], "eng", [], RULES).spans == [[], []]
    assert learn_abbreviations([]) == []


PIECES = [*'.!?…"“”«»()—。।;  \n\t\u2028', "Mr", "The", "he", "12", "ii", "雨", "と", "น้ำตา", "<|sentence|>", "𝔄", "''"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=60).map("".join) | st.text(), max_size=4))
def test_every_character_but_space_is_in_one_trimmed_span(texts):
    for text, spans in zip(texts, split_sentences(texts, "eng", [], RULES).spans, strict=True):
        pieces = [text[start:end] for start, end in spans]
        assert all(piece and piece == piece.strip() for piece in pieces)
        assert "".join("".join(pieces).split()) == "".join(text.split())
        assert spans == sorted(spans)


TOKENS = [
    "Mr.",
    "The",
    "he",
    "road.",
    "J.",
    "I.",
    "Ill",
    "II.",
    "12.",
    "1887.",
    "3.5",
    "vol.",
    "p.,",
    "a.b",
    "etc.",
    "Äh.",
    ".",
    "...",
    "?.",
    '"No."',
    "Art.2",
    "end.12",
    "\n",
]


@given(st.lists(st.lists(st.sampled_from(TOKENS), max_size=40).map(" ".join), max_size=3), st.sampled_from(list(BOOKS)))
def test_plain_stops_are_settled_as_they_would_be_one_at_a_time(texts, language):
    texts = [*texts, *[BOOKS[language]] * 4]
    with patch("typecase.text.sentences.boundaries.settle", lambda _, marks, __: np.zeros((2, len(marks)), bool)):
        one_at_a_time = split_sentences(texts, language, [], RULES).spans
    assert split_sentences(texts, language, [], RULES).spans == one_at_a_time


@pytest.mark.parametrize("unit", ["word ", "x", ". ", '" ', "a.", "row\n", "雨", ".)", "-"])
def test_an_endless_run_is_cut_to_size(unit):
    text = unit * (200_000 // len(unit))
    (spans,) = split_sentences([text], "eng", [], RULES).spans
    assert max(end - start for start, end in spans) <= LONGEST_SENTENCE
    assert spans[-1][1] == len(text.rstrip())


def test_the_default_profile_loads_no_neural_library():
    script = """
import sys
from ib_assets.text.paragraphs import BlockText, make_paragraphs
from typecase.models import model_for
from typecase.home.settings import Models
from typecase.text.sentences import split_sentences
for text in ("It rained. We left.", "下雨了。走吧。"):
    (spans,) = split_sentences([text], "und", [], model_for("sentences", Models())).spans
    make_paragraphs([BlockText(0, "paragraph", text, spans)], "c99", 3000, model_for("tiling_vectors", Models()))
assert not {"torch", "transformers", "wtpsplit", "model2vec", "huggingface_hub"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_f1_on_universal_dependencies(corpus):
    def ends(texts):
        return set(accumulate(sum(map(str.isalnum, text)) for text in texts))

    scores = {}
    for path in sorted((corpus / "books/truth/sentences").glob("*.txt")):
        language, lines = path.stem, path.read_text(encoding="utf-8").split("\n")
        truth = [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]
        glue = "" if language in ("zho", "jpn") else " "
        pages = [glue.join(truth[start : start + 40]) for start in range(0, len(truth), 40)]
        spans = split_sentences(pages, language, learn_abbreviations(pages), RULES).spans
        made = ends(page[start:end] for page, own in zip(pages, spans, strict=True) for start, end in own)
        scores[language] = 2 * len(made & ends(truth)) / (len(made) + len(ends(truth)))
    print(" ".join(f"{language} {score:.3f}" for language, score in scores.items()))
    counted = [score for language, score in scores.items() if language not in ("tha", "lat")]
    assert sum(counted) / len(counted) >= 0.97

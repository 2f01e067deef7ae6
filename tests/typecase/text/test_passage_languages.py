from tests.typecase.text.invented import true_sentences
from typecase.text.passage_languages import passage_languages

ENGLISH = "The ferry left the landing at dawn, and the miller watched it until the mist had closed behind it."
GERMAN = "Die Fähre verließ das Ufer im Morgengrauen, und der Müller sah ihr nach, bis der Nebel sie verbarg."
RUSSIAN = "Паром отошёл от берега на рассвете, и мельник долго смотрел ему вслед."
FIGURES = "Vol. " + " ".join(str(number * 37) for number in range(40))


def test_long_passages_speak_for_themselves_and_figures_have_no_language():
    verdicts = passage_languages([ENGLISH, GERMAN, FIGURES, ENGLISH + "\x00\x85"], "eng")
    assert verdicts == [("eng", "text"), ("deu", "text"), ("und", None), ("eng", "text")]


def test_neighbours_decide_short_passages():
    assert passage_languages([GERMAN, "Anno 1840.", "17", GERMAN], "eng")[1:3] == [("deu", "neighbours")] * 2
    assert passage_languages([GERMAN, "14.", ENGLISH, GERMAN, "Finis."])[1::3] == [
        ("eng", "neighbours"),
        ("deu", "neighbours"),
    ]


def test_a_neighbour_in_another_script_has_no_say():
    verdicts = passage_languages([RUSSIAN, ENGLISH, "Глава II.", ENGLISH, "שלום עליכם", ENGLISH], "eng")
    assert verdicts[2].language == "rus"
    assert verdicts[4].language in ("heb", "yid")


def test_the_volume_decides_where_no_passage_can():
    assert passage_languages(["FIN.", "12"], "spa") == [("spa", "volume"), ("und", None)]
    assert passage_languages([]) == []


def test_runs_of_three_true_sentences_are_98_percent_right(corpus):
    right = []
    for file in sorted(corpus.glob("books/truth/sentences/*.txt")):
        sentences = true_sentences(corpus, file.stem)
        runs = [" ".join(sentences[at : at + 3]) for at in range(0, len(sentences) - 2, 3)]
        right += [verdict.language == file.stem for verdict in passage_languages(runs)]
    assert sum(right) >= 0.98 * len(right) > 0

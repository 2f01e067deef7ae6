import pytest

from orchestration.app.demo import manuscript
from typecase.text.passage_misreading import Passages, misread_shares

BOOK = [line for line in manuscript("ferry.txt").splitlines() if len(line) > 200]
PLAIN = "The miller said that he would like to have the little boat ready before the morning came over the water."


def share_of(text, book=BOOK, language="eng"):
    return misread_shares(Passages.of([text, *book], [language] * (len(book) + 1)), language, {})[0]


def prose_share(text):
    return Passages.of([text], ["und"]).prose[0]


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "Mr. Thrupcott of Ulverscroft, and Dr. McQuhirter, shewed their publick spirit, and were chearfully antient.",
        "“I wuz a-thinkin’ ye’d nivver come,” sez he, “an’ them young ’uns wor fair clemmed wi’ waitin’ on ye.”",
    ],
)
def test_names_old_spelling_and_dialect_cost_a_well_read_book_nothing(text):
    assert share_of(text) < 0.001


@pytest.mark.parametrize(("printed", "read"), [("the", "tlie"), ("like", "hke"), ("would", "w^ould"), ("said", "faid")])
def test_a_misread_word_counts_as_about_one(printed, read):
    words = len(PLAIN.split())
    assert 0.8 / words < share_of(PLAIN.replace(printed, read, 1)) < 1.2 / words


@pytest.mark.parametrize("debris", ["^ .,-■ ii' /\\ |l ~'j ^^ ;: •", "rrtn aoeu ptneinnna saat taaheena ectd mxvrl"])
def test_debris_counts_in_a_book_that_is_otherwise_clean(debris):
    assert share_of(debris) > 0.5


def test_a_real_word_counts_where_a_far_commoner_look_alike_fits():
    book = ["The land was dry and the sun was hot."] * 150
    assert share_of("The land was arid, but it gave the miller a living.", book) == 0
    assert share_of("The land was dry arid the sun was hot.", book) > 0.05


def test_a_rare_word_counts_in_a_badly_read_book():
    text = PLAIN.replace("morning", "mxrning")
    badly_read = [line.replace(" the ", " tlie ", 2) for line in BOOK]
    assert share_of(text) < 0.001 < 0.04 < share_of(text, badly_read)


def test_a_language_without_a_word_list_still_shows_its_debris():
    text = "Gallia est omnis divisa in partes tres, quarum unam incolunt Belgae"
    assert (share_of(text, [], "lat"), share_of(text.replace("omnis", "o^nis"), [], "lat") > 0.09) == (0, True)


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        '"Well, sir," said he, "I do not know."\n"Nor I."\n"Then we had better ask the ferryman, had we not?"',
        "Die Männer denken mehr auf das Einzelne, auf das Gegenwärtige, und das mit Recht, weil sie berufen sind.",
        "Помѣстья опустѣли по недостатку рукъ, и владѣльцы принуждены сокращать свою дѣятельность.",
        "天下大勢，分久必合，合久必分。周末七國分爭，并入於秦。及秦滅之後，楚漢分爭，又并入於漢。",
        "كان في قديم الزمان ملك من ملوك ساسان بجزائر الهند والصين صاحب جند وأعوان.",
    ],
)
def test_running_text_is_prose_in_any_language(text):
    assert prose_share(text) > 0.9


@pytest.mark.parametrize(
    "text",
    [
        "Abbott, John H., private, Co. B; enlisted Aug. 12, 1862; died at Salem. Adams, Henry, corporal, Co. C, 1863.",
        "John Abbott Henry Adams William Allen Thomas Ames Peter Arnold George Atwood Samuel Austin",
        "Apples, baked, 12; stewed, 14. Bread, brown, 3, 77; of rye and wheat, 78. Butter, to keep, 15.",
        "Ивановъ Петръ, рядовой\nСидоровъ Иванъ, ефрейторъ\nКозловъ Семенъ, рядовой",
        "王大明\n李小龍\n陳美麗\n張三豐\n劉德華\n黃飛鴻",
        "محمد بن علي\nأحمد بن يوسف\nعمر بن خالد\nحسن بن سعيد",
        "+ 2-4111 + 2-4041 Total 3,992 per cent 14 Males 17 Females 21",
        "",
    ],
)
def test_rosters_indexes_and_figures_are_not(text):
    assert prose_share(text) < 0.3


def test_a_run_of_prose_does_not_reach_into_the_next_passage():
    texts = ["the miller said that", "", "he would like the boat", "We met Ann Lee, Tom Hay", f"Kate {PLAIN}"]
    assert Passages.of(texts, ["eng"] * len(texts)).prose == [0, 0, 0, 0, 1]


def test_a_word_that_a_space_has_split_counts_once_and_only_inside_a_passage():
    book, split = [PLAIN] * 5 + BOOK, PLAIN.replace("morning", "morni ng")
    assert share_of(split, book) == pytest.approx(1 / len(split.split()), abs=0.01)
    assert share_of(f"{PLAIN} Good morni", [f"ng {PLAIN}", *book]) < 0.01


@pytest.mark.parametrize("texts", [[], [""], ["", " \n"], ["word"]])
def test_a_volume_of_hardly_any_text_has_no_misreading(texts):
    assert misread_shares(Passages.of(texts, ["eng"] * len(texts)), "eng", {}) == [0] * len(texts)

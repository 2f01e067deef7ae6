"""A PDF's text comes in the order of its printed page, whatever the order of the file."""

from random import Random

import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth

from tests.typecase.formats.pdfs import HEIGHT, STORY, WIDTH, column, lines, pdf, put
from typecase.formats.detect import read_document


def read(draw):
    (page,) = read_document(pdf(draw), "pdf").pages
    return page


def by_role(page, role=None):
    texts = [line for line in page.text.split("\n") if line]
    return [text for text, own in zip(texts, page.roles or [None] * len(texts), strict=True) if own == role]


def placed_words(texts, x, top=80):
    for number, text in enumerate(texts):
        words = text.split()
        for place, word in enumerate(words):
            yield word, x + stringWidth(" ".join([*words[:place], ""]), "Times-Roman", 10), top + 13 * number


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("order", ["down", "across", "shuffled"])
def test_columns_are_read_down_between_a_head_and_a_number(count, order):
    texts = lines(66 // count)
    tall = -(-len(texts) // count)
    words = [w for n in range(count) for w in placed_words(texts[n * tall : (n + 1) * tall], 30 + n * 370 // count)]
    if order == "across":
        words.sort(key=lambda word: (word[2], word[1]))
    elif order == "shuffled":
        Random(1).shuffle(words)

    def draw(canvas):
        for word in [("THE FERRY", 30, 50), ("17", 380, 50), *words, ("B2", 30, 400)]:
            put(canvas, *word)

    assert by_role(read(draw)) == ["THE FERRY 17", *texts, "B2"]


@pytest.mark.parametrize("order", ["rows", "columns"])
def test_a_table_is_read_across(order):
    rows = [("Barley", "412", "98"), ("Oats and rye", "7", "1,204"), ("Wool", "31", "560")] * 3
    cells = [(cell, 70 + 110 * n, 80 + 13 * row) for row, own in enumerate(rows) for n, cell in enumerate(own)]
    cells = cells if order == "rows" else sorted(cells, key=lambda cell: cell[1])
    assert by_role(read(lambda canvas: [put(canvas, *cell) for cell in cells])) == list(map(" ".join, rows))


@pytest.mark.parametrize(("x", "size"), [(15, 7), (345, 7), (345, 10)])
def test_side_notes_stay_out_of_their_lines(x, size):
    def draw(canvas):
        for number, text in enumerate(lines()):
            put(canvas, text, 70, 80 + 13 * number)
            put(canvas, {2: "The old", 3: "rope fails."}.get(number, ""), x, 80 + 13 * number, size)

    page = read(draw)
    assert (by_role(page), by_role(page, "marginal_note")) == (lines(), ["The old", "rope fails."])


@pytest.mark.parametrize(("x", "step"), [(45, 5), (345, 5), (45, 1)])
def test_line_numbers_are_set_aside(x, step):
    numbers = [str(number) for number in range(step, len(lines()) + 1, step)]

    def draw(canvas):
        column(canvas, lines())
        for number in numbers:
            put(canvas, number, x, 67 + 13 * int(number))

    page = read(draw)
    assert (by_role(page), by_role(page, "line_number")) == (lines(), numbers)


@pytest.mark.parametrize("labels", [("Parson.", "Boy.", "Parson."), ("1.", "2.", "3.")])
def test_speakers_and_the_numbers_of_a_list_stay_with_their_lines(labels):
    texts = [text.capitalize() if number % 3 == 0 else text for number, text in enumerate(lines()[:9])]

    def draw(canvas):
        column(canvas, texts)
        for number, label in enumerate(labels):
            put(canvas, label, 25, 80 + 39 * number)

    assert by_role(read(draw))[::3] == [f"{label} {text}" for label, text in zip(labels, texts[::3], strict=True)]


@pytest.mark.parametrize(
    ("initial", "rest", "opening"),
    [("W", "hen the ferry", "When the"), ("A", "parson came", "A parson"), ("A", "fter the ferry", "After the")],
)
def test_a_drop_capital_opens_its_word(initial, rest, opening):
    def draw(canvas):
        column(canvas, [rest, "crossed the river", "with its sheep"], x=108)
        column(canvas, lines(), top=119)
        put(canvas, initial, 70, 106, 38)

    assert by_role(read(draw))[0].startswith(opening)


def test_only_the_cropped_half_of_a_spread_is_read():
    def draw(canvas):
        column(canvas, ["The left page"], x=30)
        column(canvas, ["The right page"], x=240)
        canvas.setCropBox((WIDTH / 2, 0, WIDTH, HEIGHT))

    page = read(draw)
    assert (page.text, page.width, page.boxes[0][0]) == ("The right page", WIDTH / 2, 30)


@pytest.mark.parametrize("angle", [90, 180, 270])
@pytest.mark.parametrize("stated", [True, False])
def test_a_page_that_is_stored_on_its_side(angle, stated):
    def draw(canvas):
        canvas.setPageRotation(angle if stated else 0)
        canvas.setPageSize((HEIGHT, HEIGHT))
        canvas.translate(HEIGHT / 2, HEIGHT / 2)
        canvas.rotate(angle)
        canvas.translate(-HEIGHT / 2, -HEIGHT / 2)
        column(canvas, lines())

    page = read(draw)
    assert (by_role(page), page.turn, page.boxes[0][0]) == (lines(), 0 if stated else angle, 70)


@pytest.mark.parametrize(("font", "visible"), [("Times-Roman", True), ("Times-Roman", False), ("Helvetica", False)])
def test_a_doubled_layer_is_read_once(font, visible):
    def draw(canvas):
        column(canvas, lines(), visible=visible)
        for word, x, top in placed_words(lines(), 70.4, 80.4):
            put(canvas, word, x, top, 10 if font == "Times-Roman" else 8.6, font, visible)

    assert by_role(read(draw)) == lines()


def test_spacing_accents_are_composed_with_the_letters_under_them():
    def draw(canvas):
        x = 70
        for piece in ["Z", "¨", "urich, caf", "´", "e, fa", "¸", "cade and 2^3"]:
            put(canvas, piece, x + 0.6 * (piece in "¨´¸"), 80)
            x += 0 if piece in "¨´¸" else stringWidth(piece, "Times-Roman", 10)

    assert read(draw).text == "Zürich, café, façade and 2^3"


@pytest.mark.parametrize("angle", [0, 40])
def test_a_watermark_across_the_text_is_set_aside(angle):
    def draw(canvas):
        column(canvas, lines())
        canvas.translate(90, HEIGHT - 150)
        canvas.rotate(angle)
        put(canvas, "PROOF COPY", 0, HEIGHT, 36)

    page = read(draw)
    assert (" ".join(by_role(page)), by_role(page, "watermark")) == (STORY, ["PROOF COPY"])


HEBREW = ["המעבורת יצאה בשנת 1859 מן החוף", "והאנשים בכפר לא ראו אותה עוד"]


@pytest.mark.parametrize("way", ["as shown", "letters in reading order", "lines in reading order"])
def test_hebrew_is_spelt_and_ordered_as_it_is_read(way):
    def draw(canvas):
        for top, text in zip((80, 93), HEBREW, strict=True):
            if way == "lines in reading order":
                put(canvas, text, 100, top, font="Wide")
                continue
            for place, word in enumerate(text.split()):
                put(
                    canvas,
                    word[::-1] if way == "as shown" and word.isalpha() else word,
                    300 - 48 * place,
                    top,
                    font="Wide",
                )

    assert by_role(read(draw)) == HEBREW


def test_the_notes_of_a_column_do_not_interrupt_the_text():
    texts = lines(33)

    def draw(canvas):
        column(canvas, texts[:9], x=30)
        put(canvas, "* It was bought in the year of the flood.", 30, 200, 8)
        column(canvas, texts[9:], x=215)

    page = read(draw)
    assert (by_role(page), by_role(page, "footnote")) == (texts, ["* It was bought in the year of the flood."])


@pytest.mark.parametrize(("large", "opening"), [("1", "1 "), ("“", "“"), ("}", "} ")])
def test_a_large_sign_shuffles_no_lines(large, opening):
    def draw(canvas):
        put(canvas, large, 45, 106, 40)
        column(canvas, lines())

    found = by_role(read(draw))
    assert [line.removeprefix(opening) for line in found] == lines()
    assert found[2 * (large == "}")].startswith(opening)


def test_a_raised_figure_changes_no_number():
    def draw(canvas):
        put(canvas, "It sank in 1850", 70, 80)
        put(canvas, "1", x := 70 + stringWidth("It sank in 1850", "Times-Roman", 10), 76.5, 7)
        put(canvas, " and was raised.", x + 3.5, 80)

    assert read(draw).text == "It sank in 1850¹ and was raised."


@pytest.mark.parametrize("labels", [["ANN", "Ferryman"] * 2, ["May 2", "May 3", "June 9", "July 1"]])
def test_small_labels_stay_with_their_paragraphs(labels):
    texts = [text.capitalize() if number % 2 == 0 else text for number, text in enumerate(lines()[:8])]

    def draw(canvas):
        for number, text in enumerate(texts):
            put(canvas, "" if number % 2 else labels[number // 2], 20, 80 + 13 * number, 8)
            put(canvas, text, 70, 80 + 13 * number)

    assert by_role(read(draw))[::2] == [f"{label} {text}" for label, text in zip(labels, texts[::2], strict=True)]


def test_shadows_spacing_and_white_ink_add_nothing():
    def draw(canvas):
        for place, letter in enumerate("Wend"):
            for shift in (1.4, 0):
                put(canvas, letter, 70 + stringWidth("Wend"[:place], "Times-Roman", 10) + shift, 80)
        for place, letter in enumerate("ferry"):
            put(canvas, letter, 70 + stringWidth("ferry"[:place], "Times-Roman", 10) + 2 * place, 93)
        canvas.setFillGray(1)
        put(canvas, "cheap downloads", 70, 106)

    assert by_role(read(draw)) == ["Wend", "ferry"]

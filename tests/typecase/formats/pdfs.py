"""Draws small PDFs with the habits of real producers."""

import io
from pathlib import Path
from textwrap import wrap

from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

WIDTH, HEIGHT = 420, 560
STORY = (
    "The ferry crossed at dawn with eleven sheep and a parson, who had come from the market and was in some haste to "
    "reach his church. The river stood higher than anyone living could remember, and the rope was very old, so that "
    "the boatman looked at it for a long while before he would take their money. When they were half way over it "
    "began to part, strand after strand, and the sheep all moved to one side of the boat at once. Nobody was drowned, "
    "but the hat was lost, and the parson preached that morning on the vanity of earthly things to a very small flock."
)
registerFont(TTFont("Wide", Path(get_data_path()) / "fonts/ttf/DejaVuSans.ttf"))


def lines(width=60):
    return wrap(STORY, width)


def pdf(*pages):
    """Each page is a function that draws on a canvas."""
    saved = io.BytesIO()
    canvas = Canvas(saved, (WIDTH, HEIGHT))
    for draw in pages:
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return saved.getvalue()


def put(canvas, text, x, top, size=10, font="Times-Roman", visible=True):
    written = canvas.beginText(x, HEIGHT - top)
    written.setFont(font, size)
    written.setTextRenderMode(0 if visible else 3)
    written.textOut(text)
    canvas.drawText(written)


def column(canvas, texts, x=70, top=80, **style):
    for number, text in enumerate(texts):
        put(canvas, text, x, top + 13 * number, **style)


def printed(texts):
    """A scan of the lines, lying where `column` would put them."""
    image = Image.new("L", (3 * WIDTH, 3 * HEIGHT), 255)
    for number, text in enumerate(texts):
        ImageDraw.Draw(image).text((210, 3 * (80 + 13 * number)), text, 0, ImageFont.load_default(27), anchor="ls")
    return image


def scan(canvas, image):
    canvas.drawImage(ImageReader(image), 0, 0, WIDTH, HEIGHT)

"""Contact sheets: crops side by side in reading order, each under its caption."""

from collections.abc import Iterable, Iterator

from PIL import Image, ImageDraw, ImageFont, ImageOps

from typecase.images.straight import Grey

_COLUMNS, _WIDTH, _HEIGHT = 7, 272, 1500
_DEEPEST, _CAPTION, _GAP = 190, 19, 8


def tile(cut: Grey, caption: str, *, whole: bool = False) -> Image.Image:
    """Unless it is wanted `whole`, a long crop shows only its head and its foot, large enough to read."""
    picture = Image.fromarray(cut)
    scale = min(1.0, _WIDTH / picture.width, _DEEPEST / picture.height if whole else 1)
    size = (max(1, round(picture.width * scale)), max(1, round(picture.height * scale)))
    picture = picture.resize(size, Image.Resampling.LANCZOS, reducing_gap=2)
    shown = Image.new("RGB", (_WIDTH, _CAPTION + min(picture.height, _DEEPEST)), "lavender")
    shown.paste(ImageOps.autocontrast(picture) if cut.std() > 15 else picture, (0, _CAPTION))
    draw = ImageDraw.Draw(shown)
    if picture.height > _DEEPEST:
        fold = shown.height - _DEEPEST // 4
        shown.paste(picture.crop((0, picture.height - _DEEPEST // 4, picture.width, picture.height)), (0, fold))
        draw.line((0, fold, _WIDTH, fold), "blue", 2)
    draw.text((2, 0), caption, "darkred", ImageFont.load_default(_CAPTION - 3))
    return shown


def sheets(tiles: Iterable[Image.Image]) -> Iterator[Image.Image]:
    """Down each column, then across."""
    sheet, column, top = None, 0, 0
    for each in tiles:
        if top + each.height > _HEIGHT:
            column, top = column + 1, 0
        if sheet and column == _COLUMNS:
            yield sheet
            sheet, column = None, 0
        sheet = sheet or Image.new("RGB", (_COLUMNS * (_WIDTH + _GAP), _HEIGHT), "white")
        sheet.paste(each, (column * (_WIDTH + _GAP), top))
        top += each.height + _GAP // 2
    if sheet:
        yield sheet

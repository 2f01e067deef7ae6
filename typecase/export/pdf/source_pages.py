"""Copies what a PDF's page shows into another PDF, without its hidden text and without anything of its other pages."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import pikepdf
from pikepdf import ContentStreamInstruction, Dictionary, Matrix, Name, Operator, Rectangle

from typecase.export.pdf.rasters import Picture, form_of

_SHOWS_TEXT = ("Tj", "TJ", "'", '"')
_INVISIBLE = 3
_USES = {
    "Do": "/XObject",
    "Tf": "/Font",
    "gs": "/ExtGState",
    "sh": "/Shading",
    "scn": "/Pattern",
    "SCN": "/Pattern",
}
"""The kind of resource that each operator may name."""
_MIN_COVERING_SHARE = 0.9
"""An opaque image over this share of the page hides the text that was drawn before it."""
_MIN_SHOWN_SHARE = 0.98
"""An image of which the page shows less than this may hold part of another page."""
_MAX_DEPTH, _MAX_FORMS = 20, 10_000
_UNIT_SQUARE = Rectangle(0, 0, 1, 1)

_Instructions = list[Any]


class _NotCopied(Exception):
    """The page has to be drawn as pixels instead."""


@dataclass(frozen=True, slots=True)
class _State:
    """The part of the graphics state that tells where an image lies, and whether text can be seen."""

    matrix: Matrix
    is_invisible: bool = False


def imported_page(pdf: pikepdf.Pdf, page: pikepdf.Page, is_partial: bool) -> Picture | None:
    """Return a page as it is displayed, with its images' bytes as they are.

    Return None for one that cannot be copied so. Where the export `is_partial`, that includes a page that shows only
    a part of its scan, such as one side of a spread.
    """
    shown = _overlap(Rectangle(page.cropbox), Rectangle(page.mediabox))
    if not shown.width or not shown.height:
        return None
    copier, box = _Copier(pdf, shown, is_partial), (shown.llx, shown.lly, shown.urx, shown.ury)
    try:
        form = copier.form(page.obj, page.obj.get("/Resources", Dictionary()), box, _State(Matrix()), 0)
    except _NotCopied:
        return None
    copier.finish()
    matrix = Matrix(1, 0, 0, 1, -shown.llx, -shown.lly) @ Matrix(1 / shown.width, 0, 0, 1 / shown.height, 0, 0)
    return Picture(form, matrix, (shown.width, shown.height)).turned(int(page.obj.get("/Rotate", 0)))


class _Copier:
    """Copies one page and the forms that it draws, each with only the resources that it uses."""

    def __init__(self, pdf: pikepdf.Pdf, shown: Rectangle, is_partial: bool) -> None:
        self._pdf, self._shown, self._is_partial = pdf, shown, is_partial
        self._forms: list[tuple[pikepdf.Object, _Instructions]] = []
        self._texts: list[tuple[_Instructions, int]] = []
        """Where each piece of visible text stands, until an image covers it."""

    def form(self, source: Any, resources: Any, box: Iterable[float], state: _State, depth: int) -> pikepdf.Object:
        """Return the copy of a page or a form. Its content is written by `finish`."""
        if depth > _MAX_DEPTH or len(self._forms) > _MAX_FORMS:
            raise _NotCopied
        form, kept = form_of(self._pdf, b"", tuple(box), Dictionary()), list[Any]()
        self._forms.append((form, kept))
        for name in ("/Matrix", "/Group"):
            if name in source and (depth or name == "/Group"):
                form[name] = self._copy(source[name])
        if "/ColorSpace" in resources:
            form.Resources.ColorSpace = self._copy(resources.ColorSpace)
        for each, now in _with_states(pikepdf.parse_content_stream(source), state):
            operator = str(each.operator)
            if operator == "BDC":
                # Its properties may repeat the text, and a layer that is switched off would come to be shown.
                if each.operands[0] == Name.OC:
                    raise _NotCopied
                each = ContentStreamInstruction([each.operands[0]], Operator("BMC"))
            elif operator in _SHOWS_TEXT:
                if now.is_invisible:
                    kept += [ContentStreamInstruction([], Operator("T*"))] * (operator in "'\"")
                    continue
                self._texts.append((kept, len(kept)))
            elif operator == "INLINE IMAGE":
                self._note_image(Dictionary(ImageMask=True), now)
            elif kind := _USES.get(operator):
                each = self._with_resource(each, kind, resources, form, now, depth)
            kept.append(each)
        return form

    def finish(self) -> None:
        for form, kept in self._forms:
            form.write(pikepdf.unparse_content_stream([each for each in kept if each is not None]))

    def _with_resource(self, instruction: Any, kind: str, resources: Any, form: Any, state: _State, depth: int) -> Any:
        """Copy the resource that an instruction names, and return the instruction as the copy has it."""
        name = next((each for each in instruction.operands if isinstance(each, Name)), None)
        if name is None or (used := resources.get(kind, {}).get(name)) is None:
            return instruction
        if kind not in form.Resources:
            form.Resources[kind] = Dictionary()
        if used.get("/Subtype") == Name.Form:
            inner = replace(state, matrix=Matrix(used.get("/Matrix", Matrix())) @ state.matrix)
            # Each drawing of a form is copied by itself, as its text may be seen in one and covered in another.
            name = Name(f"/TypecaseForm{len(self._forms)}")
            own = used.get("/Resources", resources)
            form.Resources[kind][name] = self.form(used, own, map(float, used.BBox), inner, depth + 1)
            return ContentStreamInstruction([name], Operator("Do"))
        if kind == "/XObject":
            self._note_image(used, state)
        elif self._is_partial and any(map(_draws_others, (used, used.get("/SMask")))):
            raise _NotCopied
        form.Resources[kind][name] = self._copy(used)
        return instruction

    def _note_image(self, image: Any, state: _State) -> None:
        whole = state.matrix.transform(_UNIT_SQUARE)
        seen = _area(_overlap(whole, self._shown))
        if self._is_partial and seen < _MIN_SHOWN_SHARE * _area(whole):
            raise _NotCopied
        is_opaque = not (image.get("/ImageMask") or "/SMask" in image or "/Mask" in image)
        if is_opaque and seen >= _MIN_COVERING_SHARE * _area(self._shown):
            for kept, place in self._texts:
                kept[place] = None
            self._texts.clear()

    def _copy(self, value: Any) -> Any:
        """Copy a value from the source."""
        if isinstance(value, pikepdf.Object) and value.is_indirect:
            return self._pdf.copy_foreign(value)
        if isinstance(value, Dictionary):
            return Dictionary({name: self._copy(each) for name, each in value.items()})
        return pikepdf.Array([self._copy(each) for each in value]) if isinstance(value, pikepdf.Array) else value


def _draws_others(resource: Any) -> bool:
    """Tell whether a pattern, a font or a mask has a list of drawings, which may be the one that all pages share."""
    is_listing = isinstance(resource, Dictionary | pikepdf.Stream)
    return is_listing and ("/G" in resource or "/XObject" in resource.get("/Resources", {}))


def _with_states(instructions: Iterable[Any], state: _State) -> Iterator[tuple[Any, _State]]:
    saved = []
    for each in instructions:
        match str(each.operator):
            case "q":
                saved.append(state)
            case "Q" if saved:
                state = saved.pop()
            case "cm":
                state = replace(state, matrix=Matrix(*map(float, each.operands)) @ state.matrix)
            case "Tr":
                state = replace(state, is_invisible=int(each.operands[0]) == _INVISIBLE)
        yield each, state


def _overlap(one: Rectangle, other: Rectangle) -> Rectangle:
    left, bottom = max(one.llx, other.llx), max(one.lly, other.lly)
    return Rectangle(left, bottom, max(left, min(one.urx, other.urx)), max(bottom, min(one.ury, other.ury)))


def _area(rectangle: Rectangle) -> float:
    return rectangle.width * rectangle.height

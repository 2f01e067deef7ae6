"""Makes a scan's rows of `newspaper_crops`, with the segmenter that the settings name."""

from newspaper_assets.crops.delivered import delivered_crops
from newspaper_assets.crops.records import Crop, crop_columns
from newspaper_assets.crops.rules.page import segment
from newspaper_assets.intake.reading import delivered_xml, load_image, page_size
from newspaper_assets.intake.records import Scan
from typecase.errors import BadInput
from typecase.graph.tables import Columns
from typecase.home.settings import Settings
from typecase.images.measure import skew_of
from typecase.images.prepare import LINE, small_letters, turned, working_copy
from typecase.images.straight import Frame
from typecase.models import model_for
from typecase.wording import storable


def crops(settings: Settings, scan: Scan) -> Columns:
    """Return a scan's crops: from its delivered XML if that is wanted and usable, and else from its image."""
    try:
        delivered = _from_xml(settings, scan) if settings.newspapers.delivered_ocr else None
    except BadInput as error:
        if not scan.image:
            raise
        # Damaged XML need not cost a page that has its image.
        found = _from_image(settings, scan)
        return {**found, "warning": [storable(f"{error} The image was read in its place.")] * len(found["crop"])}
    return delivered or _from_image(settings, scan)


def _from_image(settings: Settings, scan: Scan) -> Columns:
    image, model = load_image(scan, settings.limits), model_for("crops", settings.models)
    if model.folder is None:
        return _of_leaves(segment(image), model.name)
    from newspaper_assets.crops.yolo.detect import find_crops

    frame = Frame(image.shape[1], image.shape[0], skew_of(small_letters(working_copy(image)[0]), LINE))
    return crop_columns(find_crops(turned(image, frame.skew), model), frame, model.name)


def _from_xml(settings: Settings, scan: Scan) -> Columns | None:
    if not scan.xml or (xml := delivered_xml(scan, settings.limits)) is None:
        return None
    frame = Frame(*page_size(scan, settings.limits))
    try:
        found = delivered_crops(xml, frame.width, frame.height)
    except BadInput as error:
        raise BadInput(f"{scan.xml.short}: {str(error).rstrip('.')}.") from error
    if not found and scan.image:
        raise BadInput(f"{scan.xml.short}: it holds no text.")
    return crop_columns(found, frame, "delivered")


def _of_leaves(leaves: list[tuple[Frame, list[Crop]]], segmenter: str) -> Columns:
    each = [crop_columns(found, frame, segmenter) for frame, found in leaves]
    joined = {name: [value for columns in each for value in columns[name]] for name in each[0]}
    return joined | {"crop": range(len(joined["crop"]))}

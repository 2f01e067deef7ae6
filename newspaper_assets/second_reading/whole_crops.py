"""A vision model's reading of every crop."""

from functools import partial

from newspaper_assets.intake import Scan, load_image
from newspaper_assets.second_reading.records import FirstReading, Reading
from newspaper_assets.second_reading.verdicts import judge
from typecase.images.straight import Frame
from typecase.models import second_ocr
from typecase.ocr.vision import read_images
from typecase.settings import Settings


def read_crops(settings: Settings, scan: Scan, firsts: list[FirstReading]) -> list[Reading]:
    page = load_image(scan, settings.limits)
    height, width = page.shape
    images = [partial(Frame(width, height, first.skew).cut, page, first.straight_box) for first in firsts]
    replies = read_images(images, second_ocr(settings.models), settings.vision)
    return [Reading(first.crop, reply.text, *judge(reply, first)) for first, reply in zip(firsts, replies, strict=True)]

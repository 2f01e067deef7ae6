"""A home that is run to `newspaper_export` in this process, with stated crops, text and answers in place of models."""

import io
import tarfile
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
from PIL import Image

from newspaper_assets.crop_types.tables import IMAGE_TYPES, TEXT_TYPES
from newspaper_assets.crops import tables
from newspaper_assets.crops.records import Crop
from newspaper_assets.enrichment import tables as enriched
from newspaper_assets.intake.registry import add_issues
from newspaper_assets.ocr.tables import LINES, TESSERACT_OCR
from newspaper_assets.pipeline import NEWSPAPERS
from newspaper_assets.stories.pages import Placed, Story, scan_rows
from newspaper_assets.stories.rows import part_columns
from newspaper_assets.stories.steps import SCAN_READS
from newspaper_assets.stories.tables import STORY_PARTS
from orchestration.app.demo import manuscript
from tests.newspaper_assets.set_pages import stated_tables
from tests.stepping import make
from typecase.home import open_home
from typecase.home.settings_file import load_settings
from typecase.images.straight import Frame

WIDTH, HEIGHT = 300, 400
TITLE = "The <b>Courier</b> | *Wend* & $5 $6"
FIRST, SECOND, LATE = "sn00000001_1871050601", "sn00000002_1871051302", "sn00000002_1931010101"
FRONT, REPRINT = f"{FIRST}_0001", f"{SECOND}_0001"
STORY = manuscript("courier.txt").splitlines()[2]
ENDING = "Mr. Lincoln came by the ferry, and LINCOLN was cheered."
ADVERT, GERMAN, SECRET = "Boots for the bridge", "Die Turmuhr schlug zwölf.", "Zanzibar"
TRADE, POLITICS = "Business, Finance & Market Reports", "Politics, International Relations & Government"

# The advert is numbered first and read last.
_FRONT_CROPS = [
    (Crop((20, 320, 280, 380), "boxed", 0.5), ADVERT),
    (Crop((20, 20, 280, 40), "heading", headed=True), "LINCOLN AT THE BRIDGE"),
    (Crop((20, 42, 280, 200)), f"{STORY} {ENDING}"),
    (Crop((20, 240, 280, 300), "picture"), ""),
]
_WHOLE = Crop((30, 50, 270, 350))
NO_MODELS = ("text_types", "image_types", "languages", "entities", "subjects", "text_embeddings", "image_embeddings")


def _printed(scan):
    if scan.issue_id == FIRST:
        return {0: _FRONT_CROPS, 1: [(_WHOLE, GERMAN)]}.get(scan.page, [])
    return [(_WHOLE, STORY if scan.issue_id == SECOND else f"{STORY} {SECRET}")]


@cache
def _read(scan):
    printed = _printed(scan)
    return stated_tables([crop for crop, _ in printed], [text for _, text in printed], Frame(WIDTH, HEIGHT))


def _answers(scan, **answer):
    texts = [text for _, text in _printed(scan)]
    return {"crop": range(len(texts))} | {name: list(map(of, texts)) for name, of in answer.items()}


def _type(text):
    return {ADVERT: "Advertisement", "": "Photograph or illustration"}.get(text, "Content")


def _type_by_text(text):
    return _type(text) if text else "Empty"


def _language(text):
    return "deu" if text == GERMAN else "eng"


def _ranked(text):
    return ([TRADE, POLITICS] if len(text) < 24 else [POLITICS, TRADE]) * bool(text)


def _vector(text):
    return [text.lower().count("lincoln"), len(text) / 100, 1.0] if text else None


def _people(text):
    mentions = [{"start": 0, "stop": 7, "boxes": [[1, 2, 3, len(text)]]}] * text.lower().count("lincoln")
    name = "LINCOLN" if text.isupper() else "Lincoln"
    people = [{"type": "PER", "text": name, "confidence": 0.875 if text.isupper() else 1.0, "mentions": mentions}]
    places = [{"type": "LOC", "text": "Wend", "confidence": 0.9375, "mentions": []}]
    return None if text == GERMAN else people * bool(mentions) + places * ("Wend" in text)


def crops(_, scan):
    return _read(scan)[tables.CROPS.name].drop("scan_id").to_dict()


def tesseract_ocr(_, scan, *__):
    rows = _read(scan)[TESSERACT_OCR.name].drop("scan_id")
    return rows.with_columns(confidence=pl.lit(0.5, pl.Float32)).to_dict()


def lines(_, scan, *__):
    return _read(scan)[LINES.name].drop("scan_id").to_dict()


def story_parts(_, issue, rows, *__):
    """Each crop is a story, except that a heading goes with the crop under it."""
    scans, stories = [scan_rows(own[: len(SCAN_READS)], "eng") for own in rows], []
    for place, page in enumerate(scan.page() for scan in scans):
        for number, piece in enumerate(page.pieces):
            if not number or page.pieces[number - 1].crop.shape != "heading":
                stories.append(Story([], piece.crop.type))
            stories[-1].pieces.append(Placed(place, page, number))
    return part_columns(stories, scans, "eng")


def running_on(*arguments):
    """The front page's news goes on to the next page, and the ending of its crop is a story of its own."""
    parts = pl.DataFrame(story_parts(*arguments)).to_dicts()
    if parts[0]["scan_id"] == FRONT:
        headline, body, picture, advert, german = parts
        cut = len(STORY) + 1
        ending = {"story_id": f"{FRONT}_a3", "article": 3, "start": cut, "text": ENDING, "box": [20, 180, 280, 200]}
        opening = {"stop": cut, "text": STORY, "box": [20, 42, 280, 180]}
        parts = [headline, body | opening, german | {"story_id": body["story_id"]}, picture, advert, body | ending]
    return pl.DataFrame([part | {"part": number} for number, part in enumerate(parts)]).to_dict(as_series=False)


def text_types(_, scan, *__):
    return _answers(scan, type=_type_by_text, confidence=lambda _: 0.75, model=lambda _: "/models/by-text")


def image_types(_, scan, *__):
    return _answers(scan, type=_type, confidence=lambda _: 0.625, model=lambda _: "by-look")


def languages(_, scan, *__):
    return _answers(scan, language=_language, confidence=lambda text: 0.987654 if text else None, detected=_language)


def entities(_, scan, *__):
    return _answers(scan, entities=_people, model=lambda text: None if text == GERMAN else "tagger@1")


def subjects(_, scan, *__):
    return _answers(scan, subjects=_ranked, scores=lambda text: [0.75, 0.25] * bool(text), model=lambda _: "ranker@1")


def text_embeddings(_, scan, *__):
    return _answers(scan, embedding=_vector, model=lambda _: "words@1")


def image_embeddings(_, scan, *__):
    return _answers(scan, embedding=lambda text: [len(text), 0.5], model=lambda _: "looks@1")


def other_image_embeddings(_, scan, *__):
    return _answers(scan, embedding=lambda _: [1.0] * 5, model=lambda _: "looks@2")


READ = {table: table.name.removeprefix("newspaper_") for table in (tables.CROPS, TESSERACT_OCR, LINES, STORY_PARTS)}
ANSWERED = READ | {
    table: table.name.removeprefix("newspaper_")
    for table in (
        *(TEXT_TYPES, IMAGE_TYPES, enriched.LANGUAGES, enriched.ENTITIES, enriched.SUBJECTS),
        *(enriched.TEXT_EMBEDDINGS, enriched.IMAGE_EMBEDDINGS),
    )
}


def run(home, stated=ANSWERED, redo=()):
    """Every step but those of `stated` is the real one. `redo` holds pairs of a table and a partition."""
    for step in NEWSPAPERS.steps:
        if step.table in stated:
            step = replace(step, compute=f"{__name__}:{stated[step.table]}", chained=False)
        for key in NEWSPAPERS.partitions(step, home):
            make(NEWSPAPERS, home, step, key, redo=(step.table, key) in redo)


def page_image(seed):
    """Faint, so that a change of contrast shows. Its dark corner tells which page it is."""
    page = np.full((HEIGHT, WIDTH), 170, np.uint8)
    page[: 40 + 20 * seed, :100] = 120
    Image.fromarray(page).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _write_sources(folder):
    folder.mkdir()
    with tarfile.open(folder / f"{FIRST}.tar.gz", "w:gz") as archive:
        for page in range(11):
            member, image = tarfile.TarInfo(f"pages/{page + 1:04}.png"), page_image(page)
            member.size = len(image)
            archive.addfile(member, io.BytesIO(image))
    for seed, name in enumerate((f"{SECOND}/0003.png", f"{LATE}/0001.png", "undated/cutting.png"), 11):
        (folder / name).parent.mkdir()
        (folder / name).write_bytes(page_image(seed))
    catalogue = folder.with_name("titles.csv")
    catalogue.write_text(f'lccn,title,place,language\nsn00000001,{TITLE},"Boston, Mass.",English\n')
    return catalogue


def new_home(folder, switched_off=NO_MODELS, sources="*"):
    """Two shards: an issue of eleven pages, then three of one page, which reprint its story."""
    home, catalogue = open_home(folder / "home", create=True), _write_sources(folder / "sources")
    switches = "".join(f"enrichment.{name} = false\n" for name in switched_off)
    home.settings_file.write_text(f'models.second_ocr = "none"\n{switches}')
    limits = load_settings(home.settings_file).limits
    for path in sorted((folder / "sources").glob(sources)):
        add_issues(home.registry("newspapers"), [path], shard_size=11, limits=limits, catalogue=catalogue)
    return home


@cache
def shared_home(base):
    """Made once for all modules. Tests that change it work on a copy."""
    (base / "stated").mkdir()
    run(home := new_home(base / "stated"))
    return home.path

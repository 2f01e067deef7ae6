"""The tables of crop types."""

from newspaper_assets.crops.tables import CROP, PIXELS
from newspaper_assets.intake.tables import SCAN
from typecase.graph.tables import REAL, TEXT, Column, Table

TYPES = (
    CONTENT := "Content",
    ADVERT := "Advertisement",
    SECTION_HEADING := "Section heading",
    MASTHEAD := "Masthead, nameplate or running head",
    PICTURE := "Photograph or illustration",
    CARTOON := "Cartoon",
    EMPTY := "Empty",
)


def _answers(name: str, description: str, made_from: tuple[str, ...], last: Column) -> Table:
    columns = (
        Column(
            "type", TEXT, "The crop's type. Null when switched off.", made_from=made_from, nullable=True, choices=TYPES
        ),
        Column("confidence", REAL, "The confidence in that type, from 0 to 1.", made_from=made_from, nullable=True),
    )
    return Table(name, description, ("scan_id", "crop"), (SCAN, CROP, *columns, last))


_MODEL = Column("model", TEXT, "The classifier.", nullable=True)

TEXT_TYPES = _answers("newspaper_text_types", "Each crop's type, from its text.", ("newspaper_text.text",), _MODEL)
IMAGE_TYPES = _answers(
    "newspaper_image_types", "Each crop's type, from its image. Null for a page with no image.", PIXELS, _MODEL
)
CROP_TYPES = _answers(
    "newspaper_crop_types",
    "Each crop's type, from the two classifiers' answers.",
    ("newspaper_text_types.type", "newspaper_image_types.type"),
    Column("decided_by", TEXT, "What decided the type.", nullable=True, choices=("text", "image", "correction")),
)

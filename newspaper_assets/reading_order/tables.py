"""The table of the order in which crops are read."""

from newspaper_assets.crops.tables import CROP
from newspaper_assets.intake.tables import SCAN
from typecase.graph.tables import INTEGER, Column, Table

READING_ORDER = Table(
    "newspaper_reading_order",
    "The order in which a scan's crops are read.",
    ("scan_id", "crop"),
    (
        SCAN,
        CROP,
        Column(
            "position",
            INTEGER,
            "The crop's place in its scan's reading order, from 0.",
            made_from=("newspaper_crops.straight_box", "newspaper_crops.rule_above", "newspaper_text.text"),
        ),
    ),
)

"""The columns that both pipelines' tables of corrections have."""

from typecase.tables import INTEGER, TEXT, Column

NUMBER = Column("correction", INTEGER, "Its line in the item's file of corrections, from 0.", "source")
VALUE = Column("value", TEXT, "What it was corrected to.", "source", nullable=True)
FAULT = Column("fault", TEXT, "Why it is not applied. Null for one that is.", nullable=True)

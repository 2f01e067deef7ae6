"""The tables of issues and scans."""

from typecase.graph.tables import INTEGER, TEXT, Column, Table

ISSUES = Table(
    "newspaper_issues",
    "One row for each issue, however often it was delivered.",
    ("issue_id",),
    (
        Column("issue_id", TEXT, "`<title_id>_<YYYYMMDDEE>`, or else an id made from the name and content.", "source"),
        Column("source", TEXT, "Absolute path of the issue's file or folder.", "source"),
        Column("title", TEXT, "The newspaper's title, from the catalogue or METS.", "looked up", nullable=True),
        Column("title_id", TEXT, "The LCCN, or the library's own id of the title.", "looked up", nullable=True),
        Column("date", TEXT, "The date as `YYYY-MM-DD`, or as much as is known.", "looked up", nullable=True),
        Column("year", INTEGER, "The year of `date`.", "looked up", nullable=True),
        Column("edition", INTEGER, "Its place among the day's editions, from 1.", "looked up", nullable=True),
        Column("language", TEXT, "The language as an ISO 639-3 code, if stated.", "looked up", nullable=True),
        Column("place", TEXT, "Where it was published.", "looked up", nullable=True),
        Column("page_count", INTEGER, "The number of pages delivered or listed, rejected ones included.", "source"),
    ),
)

SCANS = Table(
    "newspaper_scans",
    "One row for each page that could be read.",
    ("scan_id",),
    (
        Column("scan_id", TEXT, "The issue's id, and the page's place in it when first added.", "source"),
        Column("issue_id", TEXT, "The issue's id.", "source", ("newspaper_issues.issue_id",)),
        Column("source", TEXT, "Absolute path of the file on disk: the image, or the archive that holds it.", "source"),
        Column("page", INTEGER, "Its place in the issue, from 0. Rejected pages count.", "source"),
        Column("page_number", TEXT, "The number in the catalogue, METS or file's name.", "looked up", nullable=True),
        Column("width", INTEGER, "The width of the upright scan, in pixels.", "source"),
        Column("height", INTEGER, "The height of the upright scan, in pixels.", "source"),
        Column("turn", INTEGER, "Degrees clockwise by which its image is turned upright.", nullable=True, added=True),
        Column("date", TEXT, "The issue's date.", "looked up", ("newspaper_issues.date",), nullable=True),
        Column("year", INTEGER, "The issue's year.", "looked up", ("newspaper_issues.year",), nullable=True),
        Column("image", TEXT, "The image's path, leading on into any archive.", "source", nullable=True),
        Column("frame", INTEGER, "Which page of that file it is, from 0.", "source"),
        Column("xml", TEXT, "The path of the ALTO or PAGE-XML delivered with it.", "source", nullable=True),
        Column("checksum", TEXT, "A hash of the image, and of any reused XML. If it changes, the page is reread."),
    ),
)


SCAN = Column("scan_id", TEXT, "The scan's id.", "source", ("newspaper_scans.scan_id",))

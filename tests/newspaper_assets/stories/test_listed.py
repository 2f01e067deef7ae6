"""Articles that a delivery's METS file lists."""

import shutil

import polars as pl
import pytest

from newspaper_assets.intake.tables import SCANS
from newspaper_assets.stories.listed import listed_articles
from newspaper_assets.stories.tables import LISTED_ARTICLES
from orchestration.execution.workers import shared_workers
from tests.newspaper_assets.deliveries import Desk, noise, saved, tarred, zipped
from tests.orchestration.running import sql, typecase
from typecase.graph.tables import rows_of

PAGES = (
    {
        "head": (100, "THE FERRV"),
        "one": (200, "The ferry was held up by the flood on Monday,\nand the carter had to wait with his horses on"),
        "sale": (400, "Good hay is for sale at the mill this week.\nAsk for the miller at any hour of the day."),
        "foot": (900, "Printed and published by John Hale, at Wend."),
    },
    {
        "cross": (100, "SAFE ACROSS"),
        "two": (200, "the north bank until the water fell again.\nNobody was hurt, and the boat is whole."),
        "rain": (400, "It rained all day on Tuesday in the hills,\nand the fields are still under water there."),
    },
)
"""Each block's id, top and lines. A line is 40 high, on a page of 1000 by 1500."""


def alto(blocks, unit="mm10"):
    def line(top, text):
        words = (
            f'<String HPOS="{100 + 70 * i}" VPOS="{top}" WIDTH="60" HEIGHT="30" CONTENT="{word}"/><SP/>'
            for i, word in enumerate(text.split())
        )
        return f'<TextLine HPOS="100" VPOS="{top}" WIDTH="800" HEIGHT="30">{"".join(words)}</TextLine>'

    body = "".join(
        f'<TextBlock ID="{name}" HPOS="100" VPOS="{top}" WIDTH="800" HEIGHT="{40 * len(text.splitlines())}">'
        f"{''.join(line(top + 40 * i, each) for i, each in enumerate(text.splitlines()))}</TextBlock>"
        for name, (top, text) in blocks.items()
    )
    return f"""<alto><Description><MeasurementUnit>{unit}</MeasurementUnit></Description>
        <Layout><Page WIDTH="1000" HEIGHT="1500"><PrintSpace>{body}</PrintSpace></Page></Layout></alto>"""


def mets(logical, areas=("", ""), links=""):
    names = [f"{page}.{ending}" for page in (1, 2) for ending in ("png", "xml")]
    files = "".join(f'<file ID="{name}"><FLocat xlink:href="{name}"/></file>' for name in names)
    pages = "".join(
        f'<div TYPE="page"><fptr FILEID="{page}.png"/><fptr FILEID="{page}.xml"/>{own}</div>'
        for page, own in enumerate(areas, 1)
    )
    return f"""<mets xmlns="http://www.loc.gov/METS/" xmlns:xlink="http://www.w3.org/1999/xlink">
        <dmdSec ID="ferry"><mods><titleInfo><nonSort>The</nonSort><title>Ferry</title></titleInfo></mods></dmdSec>
        <fileSec><fileGrp>{files}</fileGrp></fileSec>
        <structMap TYPE="PHYSICAL"><div TYPE="physSequence">{pages}</div></structMap>
        <structMap TYPE="LOGICAL"><div TYPE="ISSUE">{logical}</div></structMap>{links}</mets>"""


def block(page, name, kind="TEXT"):
    return f'<div TYPE="{kind}"><fptr><area FILEID="{page}.xml" BETYPE="IDREF" BEGIN="{name}"/></fptr></div>'


def area(name, page, coords, label="Textblock"):
    pointer = f'<fptr><area FILEID="{page}.png" SHAPE="RECT" COORDS="{coords}"/></fptr>'
    return f'<div ID="{name}" TYPE="pagearea" LABEL="{label}">{pointer}</div>'


DOCWORKS = mets(
    f"""<div TYPE="ARTICLE" DMDID="ferry" LABEL="A label"><div TYPE="HEADING">{block(1, "head", "TITLE")}</div>
      <div TYPE="BODY">{block(1, "one")}{block(2, "cross")}{block(2, "two")}</div></div>
    <div TYPE="SECTION"><div TYPE="ADVERTISEMENT" LABEL="Advert 1">{block(1, "sale")}</div></div>
    <div TYPE="Article" LABEL="It rained all day on...">{block(2, "rain")}</div>"""
)
BRITISH = mets(
    '<div ID="a1" TYPE="ARTICLE" DMDID="ferry"/><div ID="a2" TYPE="ARTICLE" LABEL="Rain"/>',
    (
        area("p1", 1, "100,100,900,140", "Headline") + area("p2", 1, "100,200,900,280"),
        area("p3", 2, "100,200,900,280") + area("p4", 2, "100,400,900,480"),
    ),
    f"""<structLink><smLink xlink:from="a2" xlink:to="p4"/><smLinkGrp>
    {"".join(f'<smLocatorLink xlink:href="#{name}"/>' for name in ("a1", "p1", "p2", "p3"))}
    </smLinkGrp></structLink>""",
)
HEAD, TOP, MIDDLE = [10, 10, 90, 14], [10, 20, 90, 28], [10, 40, 90, 48]
IN_DOCWORKS = [
    ("The Ferry", "Content", [(1, HEAD, True), (1, TOP, False), (2, HEAD, False), (2, TOP, False)]),
    (None, "Advertisement", [(1, MIDDLE, False)]),
    (None, "Content", [(2, MIDDLE, False)]),
]


def delivery(listing=DOCWORKS, unit="mm10", size=(100, 150)):
    files = {f"{page}.xml": alto(blocks, unit) for page, blocks in enumerate(PAGES, 1)}
    images = {f"{page}.png": saved(noise(*size), "PNG") for page in (1, 2) if size}
    return files | images | {"issue-mets.xml": listing}


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def rows(desk, **scanned):
    (issue,) = desk.issues()
    record = {"width": 100, "height": 150, "turn": 0} | scanned
    scans = [pl.DataFrame([record | {"scan_id": scan.scan_id}], SCANS.schema) for scan in issue.scans]
    return rows_of(LISTED_ARTICLES, issue.issue_id, listed_articles(desk.settings, issue, scans))


def listed(desk, **scanned):
    return [
        (headline, kind, [(int(each["scan_id"][-1]), each["box"], each["is_headline"]) for each in regions])
        for headline, kind, regions in rows(desk, **scanned).select("headline", "type", "regions").iter_rows()
    ]


@pytest.mark.parametrize(
    "packed",
    [
        lambda files: files,
        lambda files: {"issue.zip": zipped(files)},
        lambda files: {"all.tar.gz": tarred({"a/issue.zip": zipped({f"b/{n}": file for n, file in files.items()})})},
    ],
)
def test_blocks_that_the_logical_map_names_are_scaled_to_the_scan(desk, packed):
    desk.put(packed(delivery()))
    desk.add()
    assert listed(desk) == IN_DOCWORKS


def test_an_issue_that_shares_its_folder_is_read_from_its_own_mets(desk):
    other = mets("").replace('"1.', '"3.').replace('"2.', '"4.')
    desk.put(delivery() | {"a-mets.xml": other, "3.png": saved(noise(), "PNG")})
    desk.add("issue-mets.xml")
    assert listed(desk) == IN_DOCWORKS


def test_linked_areas_are_scaled_to_a_smaller_copy_and_leave_the_type_open(desk):
    desk.put(delivery(BRITISH, "pixel"))
    desk.add()
    assert listed(desk) == [
        ("The Ferry", None, [(1, HEAD, True), (1, TOP, False), (2, TOP, False)]),
        ("Rain", None, [(2, MIDDLE, False)]),
    ]


def test_linked_areas_need_no_alto_on_the_image_that_they_name(desk):
    desk.put({name: file for name, file in delivery(BRITISH).items() if name not in ("1.xml", "2.xml")})
    desk.add()
    assert listed(desk, width=1000, height=1500)[1] == ("Rain", None, [(2, [100, 400, 900, 480], False)])


@pytest.mark.parametrize(
    ("turn", "size", "box"),
    [(90, (150, 100), [102, 10, 110, 90]), (180, (100, 150), [10, 102, 90, 110]), (270, (100, 150), MIDDLE)],
)
def test_boxes_turn_with_the_image_unless_the_alto_is_upright(desk, turn, size, box):
    desk.put(delivery())
    desk.add()
    assert listed(desk, turn=turn, width=size[0], height=size[1])[2][2] == [(2, box, False)]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ("<alto><Layout>", "cut short"),
        (alto(PAGES[1]).replace('"1500"', '"900"'), "not the image's shape"),
        (alto({}), "has no element"),
    ],
    ids=["cut", "other shape", "other ids"],
)
def test_a_bad_alto_costs_only_its_own_regions(desk, second, cause):
    desk.put(delivery())
    desk.add()
    desk.put({"2.xml": second})
    assert [len(regions) for *_, regions in listed(desk)] == [2, 1, 0]
    first, advert, _ = rows(desk)["warning"]
    assert "page 2" in first and cause in first and advert is None


def test_a_bad_mets_gives_a_warning_and_one_without_articles_gives_nothing(desk):
    desk.put(delivery(mets("")))
    desk.add()
    assert listed(desk) == []
    desk.put({"issue-mets.xml": DOCWORKS[:-200]})
    assert listed(desk) == [(None, None, [])] and "cut short" in rows(desk)["warning"].item()
    (desk.root / "issue-mets.xml").unlink()
    assert "no METS file" in rows(desk)["warning"].item()


def test_stories_follow_the_mets_file_as_it_changes_and_outlast_it(desk, tmp_path):
    desk.put(delivery(size=None))
    home, query = (
        tmp_path / "home",
        "select joined_by, pages, headline, type, text from newspaper_stories order by story",
    )
    options = "--until", "newspaper_stories", "--home", home
    with shared_workers(1):
        typecase("newspapers", desk.root, "--language", "eng", "--set", "newspapers.delivered_ocr=true", *options)
        ferry, sale, foot, rain = sql(home, query)
        assert ferry[:4] == ("mets", ["1", "2"], "The Ferry", "Content")
        assert ferry[4].startswith("# The Ferry\n\nThe ferry was") and ferry[4].endswith("the boat is whole.")
        assert "SAFE ACROSS" in ferry[4]
        assert (sale[0], sale[3], sale[4][:8]) == ("mets", "Advertisement", "Good hay")
        assert (foot[0], foot[4]) == ("model", PAGES[0]["foot"][1])
        assert rain[:4] == ("mets", ["2"], None, "Content")

        desk.put({"issue-mets.xml": DOCWORKS.replace("<title>Ferry", "<title>Flood")})
        typecase("run", *options)
        assert (changed := sql(home, query))[0][2] == "The Flood"
        shutil.rmtree(desk.root)
        typecase("run", *options)
        assert sql(home, query) == changed

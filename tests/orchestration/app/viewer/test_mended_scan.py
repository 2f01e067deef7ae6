"""Delivered OCR is mended in the graph, by its issue's words too, and the viewer shows what was read."""

import re

from PIL import Image

from orchestration.app.viewer.app import create_app
from tests.newspaper_assets.deliveries import mets
from tests.newspaper_assets.misread_page import PROSE
from tests.orchestration.running import computed_by, sql, typecase
from typecase.home import Home

UNTIL = ("--until", "newspaper_articles")
EDITS = "select removed, added from (select unnest(edits, recursive := true) from newspaper_text) order by start"


def write_page(folder, number, text, confidence=None):
    stated = "" if confidence is None else f' WC="{confidence}"'
    lines = (
        f'<TextLine HPOS="50" VPOS="{50 + 20 * row}" WIDTH="800" HEIGHT="16">'
        + "".join(
            f'<String CONTENT="{word}" HPOS="{50 + 45 * i}" VPOS="{50 + 20 * row}" WIDTH="40" HEIGHT="16"{stated}/>'
            for i, word in enumerate(line.split())
        )
        + "</TextLine>"
        for row, line in enumerate(text.splitlines())
    )
    (folder / f"{number}.xml").write_text(
        "<alto><Description><MeasurementUnit>pixel</MeasurementUnit></Description><Layout>"
        '<Page WIDTH="1000" HEIGHT="1200"><PrintSpace><TextBlock HPOS="50" VPOS="50" WIDTH="900" HEIGHT="1000">'
        f"{''.join(lines)}</TextBlock></PrintSpace></Page></Layout></alto>"
    )
    Image.new("L", (1000, 1200), 250 + number).save(folder / f"{number}.png")


def test_mended_words_are_shown_until_the_crop_is_typed(tmp_path, warm_workers):
    home, folder, misread = tmp_path / "home", tmp_path / "issue", "He came witli tlie carrier."
    folder.mkdir()
    write_page(folder, 1, f"{misread}\n{PROSE * 3}")
    write_page(folder, 2, "The wool fair is put off.")
    (folder / "mets.xml").write_text(mets(["1.png", "1.xml"], ["2.png", "2.xml"]))
    typecase("newspapers", folder, "--language", "en", "--set", "newspapers.delivered_ocr=true", *UNTIL, "--home", home)
    assert sql(home, EDITS) == [("witli", "with"), ("tlie", "the")]

    client, [(scan,)] = create_app(Home(home)).test_client(), sql(home, "select min(scan_id) from newspaper_scans")

    def shown():
        page = client.get(f"/scan?id={scan}&at=50-50-950-1050").text
        return re.findall(r'class="mended">(\w+)</span>.*?The OCR read <b><bdi>(\w+)', page)

    assert shown() == [("with", "witli"), ("the", "tlie")]
    [(anchor,)] = sql(home, f"select checksum from newspaper_scans where scan_id = '{scan}'")
    [(box,)] = sql(home, f"select concat_ws('-', x0, y0, x1, y1) from newspaper_crops where scan_id = '{scan}'")
    form = {"id": scan, "crop": 0, "at": box, "anchor": anchor, "type": "", "shown_type": "", "position": 1}
    [(text,)] = sql(home, f"select text from newspaper_text where scan_id = '{scan}'")
    form |= {"shown_position": 1, "shown_text": text, "text": f"{misread}\n{PROSE * 3}"}
    assert client.post("/scan/crop", data=form).status_code == 303
    assert shown() == []
    typecase("run", "--until", "newspaper_text", "--home", home)
    assert sql(home, EDITS) == []
    assert sql(home, f"select engine from newspaper_text where starts_with(text, '{misread}')") == [("correction",)]

    write_page(folder, 2, "The horse fair is put off.")
    made = computed_by(home, "run", "--until", "newspaper_text")
    assert (made["newspaper_tesseract_ocr"], made["newspaper_text"]) == (1, 2)

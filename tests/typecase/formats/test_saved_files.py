"""Every reader gives the same result, however its file was saved, named or packed."""

import codecs
import unicodedata
from random import Random

import pytest

from ib_assets.intake.catalogue import read_catalogue
from newspaper_assets.enrichment.subjects import read_subjects
from tests.fuzz import samples
from tests.fuzz.targets import TARGETS, saved
from tests.ib_assets.intake.conftest import Library
from tests.newspaper_assets.deliveries import Desk, mets, page, tarred, zipped
from typecase.formats.decoding import decode


def declared(text, encoding):
    return text.replace("UTF-8", encoding)


WAYS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16, big end first": lambda text: codecs.BOM_UTF16_BE + declared(text, "UTF-16").encode("utf-16-be"),
    "utf-16 and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "windows-1252, declared": lambda text: declared(text, "windows-1252").encode("cp1252"),
    "windows-1252 that says latin-1": lambda text: declared(text, "ISO-8859-1").encode("cp1252"),
    "utf-8 that says latin-1": lambda text: declared(text, "ISO-8859-1").encode(),
    "utf-8 that says utf-16": lambda text: declared(text, "utf-16").encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
}
BOOKS = {
    "a.txt": samples.TEXT,
    "a.alto.xml": samples.ALTO,
    "a.page.xml": samples.PAGE_XML,
    "a.html": samples.HOCR,
    "a.hocr": samples.PROLOG + samples.HOCR,
    "a_djvu.xml": samples.DJVU,
    "a_abbyy.xml": samples.ABBYY,
    "a.tei.xml": samples.TEI,
    "a.jsonl": samples.ROWS,
    "a.json": samples.ROWS,
}
SIDECARS = {"a.mets.xml": samples.METS, "a_meta.xml": samples.META_XML, "a_meta.json": samples.META_JSON}
TABLES = ("book_catalogue", "newspaper_catalogue", "id_list")
LANGUAGES = {"en": "eng", "ENG": "eng", "ger": "deu", "German": "deu", "de-CH": "deu", "Ger.": "deu"}


def books(folder, files):
    folder.mkdir()
    library = Library(folder)
    library.put(files)
    library.add()
    return [(volume.pages, volume.metadata) for volume in library.volumes()]


@pytest.mark.parametrize("name", BOOKS | SIDECARS)
def test_a_book_and_its_metadata(tmp_path, name):
    text, beside = (BOOKS | SIDECARS)[name], {"a.txt": "A page."} if name in SIDECARS else {}
    plain = books(tmp_path / "plain", {name: text, **beside})
    assert samples.SENTENCE in str(plain)
    odd = {f"Mes Livrés [1]/{name.upper()}": text, **{f"Mes Livrés [1]/{own}": beside[own] for own in beside}}
    deliveries = {way: {name: save(text), **beside} for way, save in WAYS.items()} | {
        "accents apart": {name: unicodedata.normalize("NFD", text), **beside},
        "odd names": odd,
        "zipped on a mac": {"Archive.ZIP": zipped(odd | {f"__MACOSX/Mes Livrés [1]/._{name}": b"\0\5\x16\7"})},
    }
    assert [way for way, files in deliveries.items() if books(tmp_path / way, files) != plain] == []


@pytest.mark.parametrize("name", [*TABLES, "thesaurus", "settings", "corrections", "batch", "alto_layout"])
def test_other_files(tmp_path, name):
    read, text = TARGETS[name]
    plain = read(text.encode(), tmp_path)
    assert "é" in str(plain)
    assert [way for way, save in WAYS.items() if read(save(text), tmp_path) != plain] == []


@pytest.mark.parametrize("separator", ";\t|")
@pytest.mark.parametrize("name", TABLES)
def test_other_separators(tmp_path, name, separator):
    read, text = TARGETS[name]
    other = text.replace(",", separator).replace(f"{separator} ", ", ")
    assert read(f"sep={separator}\n{other}".encode("cp1252"), tmp_path) == read(text.encode(), tmp_path)


@pytest.mark.parametrize(("name", "text"), [("Sujets é.CSV", samples.SUBJECTS), ("Sujets é.TXT", "Été\nMarées\n")])
def test_subjects(tmp_path, name, text):
    read = {read_subjects(str(saved(tmp_path / name, save(text))))[0] for save in (str.encode, *WAYS.values())}
    assert list(map(len, read)) == [2]


@pytest.mark.parametrize("pack", [None, zipped, tarred])
@pytest.mark.parametrize("way", ["bom", "utf-16", "windows-1252", "crlf"])
def test_a_batch_of_newspapers(tmp_path, way, pack):
    listing = mets(["1.PNG"]).replace("The Courier", "L’Été de Genève")
    files = {"Lot é/BATCH.XML": WAYS[way](samples.BATCH), "Lot é/n° 1/METS.XML": WAYS[way](listing)}
    files |= {"Lot é/n° 1/1.PNG": page(), "__MACOSX/Lot é/n° 1/._1.PNG": b"\0\5\x16\7"}
    desk = Desk(tmp_path)
    desk.put({"Lot.ZIP" if pack is zipped else "Lot.TAR.GZ": pack(files)} if pack else files)
    desk.add()
    absent, present = sorted(desk.read(), key=lambda each: isinstance(each, list))
    assert "lists the issue été" in absent
    assert present == [40]
    assert {issue.facts.title for issue in desk.issues() if not issue.fault} == {"L’Été de Genève"}


@pytest.mark.parametrize(("written", "code"), LANGUAGES.items())
def test_a_language_wherever_it_is_written(tmp_path, written, code):
    stating = {name: text for name, text in (BOOKS | SIDECARS).items() if "fre" in text}
    files = {f"{n}/{name}": text.replace("fre", written) for n, (name, text) in enumerate(stating.items())}
    files |= {f"{n}/a.txt": f"Book {n}." for n, name in enumerate(stating) if name in SIDECARS}
    stated = [metadata.language for pages, metadata in books(tmp_path / "in", files) if pages[0].text != "Two"]
    assert len(stated) >= len(stating) - 1, "the two files of rows hold one book"
    assert set(stated) == {code}
    (row,), _ = read_catalogue(saved(tmp_path / "a.csv", f"file,language\na,{written}".encode()))
    assert row.values == {"language": code}
    listing = TARGETS["issue_mets"][0](samples.METS.replace("fre", written).encode(), tmp_path)
    assert listing.facts.language == code


def test_a_few_accents_are_not_taken_for_chinese():
    words = ["Größe", "thé", "ÉTÉ", "Køge", "naïve", "“so”", "£5", "½", "20°", "Übung", "ação", "§3", "©", "«Été»"]
    texts = [f"title\n{' '.join(Random(seed).sample(words, 1 + seed % 3))}\n" for seed in range(40)]
    assert [decode(text.encode("cp1252"))[0] for text in texts] == texts


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Паром отошёл от берега на рассвете, и никто в деревне этого не заметил. "),
        ("koi8-r", "Паром отошёл от берега на рассвете, и никто в деревне этого не заметил. "),
        ("cp1250", "Prom odbił od brzegu o świcie i żaden z mieszkańców wsi tego nie zauważył. "),
        ("iso8859-2", "Přívoz odrazil od břehu za svítání a nikdo ve vesnici si toho nevšiml. "),
        ("cp1254", "Vapur şafakta kıyıdan ayrıldı ve köyde hiç kimse bunun farkına varmadı değil mi. "),
        ("big5", "渡船在天亮的時候離開了河岸，村子裡沒有一個人發現這件事情。"),
    ],
)
def test_other_code_pages_are_told_by_their_words(encoding, text):
    assert decode((text * 3).encode(encoding))[0] == text * 3


def test_a_row_whose_encoding_was_guessed_says_so(tmp_path):
    library = Library(tmp_path)
    library.put({"a.jsonl": samples.ROWS.encode("cp1252")})
    library.add()
    assert [["windows-1252" in each for each in volume.warnings] for volume in library.volumes()] == [[True], []]

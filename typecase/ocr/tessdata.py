"""Tesseract's language data: where it lies, and which file reads which language."""

import os
from functools import cache
from importlib.metadata import version
from pathlib import Path

import xxhash

from typecase.errors import MachineFault

_USUAL_FOLDERS = (
    "/usr/share/tesseract-ocr/5/tessdata",
    "/usr/share/tesseract-ocr/4.00/tessdata",
    "/usr/share/tesseract/tessdata",
    "/usr/share/tessdata",
    "/opt/homebrew/share/tessdata",
    "/usr/local/share/tessdata",
)
_TESSERACT_NAMES = {"zho": "chi_tra", "cmn": "chi_tra", "nob": "nor", "nno": "nor", "ydd": "yid", "ota": "ara"}
_TESSERACT_NAMES |= {"arb": "ara", "pes": "fas", "ekk": "est", "lvs": "lav", "swh": "swa", "tgl": "fil", "gsw": "deu"}
_TESSERACT_NAMES |= {"sco": "eng", "enm": "eng"}
_GERMAN_FRAKTUR = ("deu_latf", "frk")
"""The new name and the old name of the model for German Fraktur."""
_ANY_FRAKTUR = ("Fraktur", "script/Fraktur")
_PRINTED_IN_FRAKTUR = frozenset(("deu", "dan", "nor", "swe", "fin", "est", "lav", "lit", "isl", "ces", "slk", "ltz"))


def data_folder(setting: str) -> Path:
    """Return the folder of language data: the setting `ocr.tessdata`, else `TESSDATA_PREFIX`, else the system's."""
    if named := setting or os.environ.get("TESSDATA_PREFIX"):
        folder = Path(named).expanduser().resolve()
        if not any(folder.glob("*.traineddata")):
            raise MachineFault(
                f"{'ocr.tessdata' if setting else 'TESSDATA_PREFIX'} is {named!r}, which holds no .traineddata file. "
                "Name the folder of Tesseract's language data."
            )
        return folder
    return next(
        (path for path in map(Path, _USUAL_FOLDERS) if any(path.glob("*.traineddata"))), Path(_USUAL_FOLDERS[0])
    )


def languages(setting: str) -> list[str]:
    """Return the names of the installed language data."""
    folder = data_folder(setting)
    files = [*folder.glob("*.traineddata"), *folder.glob("script/*.traineddata")]
    return sorted({path.relative_to(folder).with_suffix("").as_posix() for path in files} - {"osd", "equ"})


def identity(setting: str) -> str:
    """Return what tells one edition of the data from another, wherever it lies. A further language changes nothing."""
    folder, installed = data_folder(setting), languages(setting)
    if not installed:
        raise MachineFault(missing_data("eng", setting))
    status = (path := folder / f"{'eng' if 'eng' in installed else installed[0]}.traineddata").stat()
    return f"tesserocr {version('tesserocr')}, data {_digest(path, status.st_size, status.st_mtime_ns)}"


def can_read(language: str, setting: str) -> bool:
    """Tell whether data is installed for a language, given as ISO 639-3."""
    return _TESSERACT_NAMES.get(language, language) in languages(setting)


def roman_data(language: str, setting: str) -> str:
    """Return the name of the data that reads a language, given as ISO 639-3, in its ordinary type."""
    name = _TESSERACT_NAMES.get(language, language)
    if name not in languages(setting):
        raise MachineFault(missing_data(name, setting))
    return name


def was_printed_in_fraktur(language: str | None) -> bool:
    """Tell whether a page in this language may be in Fraktur. One in an unknown language may."""
    return language is None or _TESSERACT_NAMES.get(language, language) in _PRINTED_IN_FRAKTUR


def fraktur_data(language: str | None, setting: str) -> list[str]:
    """Return the names of the data that may read a language in Fraktur, likeliest first, if it was ever printed so."""
    name = _TESSERACT_NAMES.get(language or "", language)
    if not was_printed_in_fraktur(language):
        return []
    installed = languages(setting)
    german, script = ([each for each in names if each in installed][:1] for names in (_GERMAN_FRAKTUR, _ANY_FRAKTUR))
    if name == "deu" and not german + script:
        raise MachineFault(missing_data("frk", setting))
    return german + script if name in ("deu", None) else script + german


def missing_data(language: str, setting: str) -> str:
    """Return the message that says how to install a language's data."""
    name = _TESSERACT_NAMES.get(language, language)
    return (
        f"Tesseract has no language data {name!r} in {data_folder(setting)}. Install it with "
        f"`sudo apt-get install tesseract-ocr-{name.replace('_', '-')}` or `brew install tesseract-lang`, "
        f"or set ocr.tessdata to a folder that holds {name}.traineddata."
    )


@cache
def _digest(path: Path, size: int, modified: int) -> str:
    return xxhash.xxh3_64_hexdigest(path.read_bytes())

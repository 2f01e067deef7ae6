"""What the names of a library's files say: which item they belong to, and its identifier."""

import re

_ARCHIVE_ROLES = "djvu|c?hocr|abbyy"
_STEM = re.compile(
    rf"(?:_(?:{_ARCHIVE_ROLES}|hocr_searchtext|hocr_pageindex|page_numbers|text|bw|meta|metadata|mets|mods|marc|dc|files"
    r"|scandata|jp2|raw_jp2|orig_jp2|tif|images|daisy|archive)|\.(?:mets|mods|marc|meta|abbyy|alto|hocr|djvu|tei))?"
    r"(?:\.[a-z][a-z0-9]{1,6})?(?:\.gz)?$",
    re.IGNORECASE,
)
_FROM_ARCHIVE = re.compile(rf"_(?:{_ARCHIVE_ROLES})(?:\.\w+)*$", re.IGNORECASE)
_PAPERWORK = re.compile(
    r"(?:read[ _-]?me|licen[cs]e|copying|(?:tag)?manifest(?:-\w+)?|checksums?|(?:md5|sha\d+)(?:sums?)?|bagit|bag-info)"
    r"(?:\.\w+)?",
    re.IGNORECASE,
)
_FORMAT_FOLDER = re.compile(
    r"(?:gt[-_]|ocr[-_])?(?:alto|page|pages|hocr|abbyy|txt|text|plain|fulltext|ocr|xml|pdf)(?:[-_]?xml)?|ocr-d-.*",
    re.IGNORECASE,
)
SCAN_FOLDERS = ("master", "tif", "tiff", "jp2", "png", "image", "img", "scan", "jpg", "jpeg", "thumb", "thumbnail")
"""The names of folders that hold the scans of the volume above them, best first."""


def item_stem(name: str) -> str:
    """Return the part of a name that an item's files share, such as the `x` of `x_djvu.txt` and `x.mets.xml`."""
    return _STEM.sub("", name, count=1) or name


def sidecar_names(stem: str) -> list[str]:
    """Return the usual names of an item's metadata files."""
    return [f"{stem}_meta.xml", f"{stem}.mets.xml", f"{stem}.json", f"{stem}_marc.xml", f"{stem}.mrc"]


def is_from_internet_archive(name: str) -> bool:
    return bool(_FROM_ARCHIVE.search(name))


def is_paperwork(name: str) -> bool:
    """Tell whether a file is a README, a licence, a manifest or the like, and so no part of a book."""
    return bool(_PAPERWORK.fullmatch(name))


def is_format_folder(name: str) -> bool:
    """Tell whether a folder, such as `ALTO` or `txt`, is a part of the volume in the folder above."""
    return bool(_FORMAT_FOLDER.fullmatch(name))


def scan_folder_rank(name: str) -> int | None:
    """Return a folder's place in `SCAN_FOLDERS`, or None if it has another name."""
    name = name.lower().removesuffix("s")
    return SCAN_FOLDERS.index(name) if name in SCAN_FOLDERS else None


def file_safe(identifier: str) -> str:
    """Return an identifier as HathiTrust writes it in a file's name."""
    return identifier.replace(":", "+").replace("/", "=")

"""The names that ALTO, PAGE-XML, hOCR and TEI give to the parts of a page, as roles of `book_lines`."""

import re

_NAMES = {
    "running_head": "header footer head runninghead runningtitle runningtitlezone pageheader pagefooter",
    "page_number": "pagenumber pagenum pageno folio",
    "signature": "signaturemark signature sig quiremarkszone",
    "catchword": "catchword catch",
    "footnote": "footnote footnotecontinued endnote",
    "marginal_note": "marginalia marginnote marginalnote sidenote margintextzone",
    "caption": "caption",
    "heading": "heading subheading sectionheading headline subheadline title subtitle sectiontitle",
    "table": "table tablezone",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}


def role_named(*labels: str | None) -> str | None:
    """Return the role that the first known label stands for, in whatever case and with whatever separators."""
    names = (re.sub(r"[\W_]", "", label.lower()) for label in labels if label)
    return next((_ROLES[name] for name in names if name in _ROLES), None)

"""Makes a reading into plain text, for the models and the counts."""

import html
import re

from typecase.text.normalise import HYPHENS

_TAGS = "table|thead|tbody|tfoot|caption|t[rdh]|br|hr|p|div|span|h[1-6]|[biu]|em|strong|su[bp]|[ou]l|li|img"
_MARKUP = re.compile(rf"</?(?:{_TAGS})(?:[ /][^<>]{{0,200}})?>|^#{{1,6}} |\*\*|\|(?: ?:?-{{3,}}:? ?\|)+", re.MULTILINE)
_BROKEN_WORD = re.compile(rf"(?<=[^\W\d_])[{HYPHENS}] *\n\s*(?=([^\W\d_]))")
_ENTITY = re.compile(r"&#?\w{2,8};")


def flattened(text: str | None) -> str:
    """Return a text as one line, without markup and with its broken words joined."""
    whole = _BROKEN_WORD.sub(lambda found: "" if found[1].islower() else found[0], text or "")
    # Only entities with their semicolon: `html.unescape` would also find one in `&notice`.
    return " ".join(_ENTITY.sub(lambda found: html.unescape(found[0]), _MARKUP.sub(" ", whole)).split())


def unmarked(text: str) -> str:
    """Return a text with spaces in place of markup, so that every offset holds."""
    return _MARKUP.sub(lambda found: " " * len(found[0]), text)

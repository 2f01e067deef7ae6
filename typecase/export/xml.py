"""What every writer of XML needs."""

import re

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def legal(text: str) -> str:
    """Replace the characters that XML has no way to write, such as most control characters."""
    return _NOT_IN_XML.sub("\ufffd", text)


def attributes_of(values: dict[str, object]) -> dict[str, str]:
    """Return the values that are not None, as text that an attribute can hold."""
    return {name: legal(str(value)) for name, value in values.items() if value is not None}


def language_tag(code: str) -> str:
    """Return an ISO 639-3 code as BCP 47 wants it, which is in two letters where the language has such a code."""
    import pycountry

    return str(getattr(pycountry.languages.get(alpha_3=code), "alpha_2", code))

"""Users' text, made safe to show in a terminal or to store on one line."""

import re

# Controls, line separators, direction overrides, the byte-order mark and lone surrogates.
UNPRINTABLE = r"\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff"
_unprintable = re.compile(f"[{UNPRINTABLE}]")
_code_point = re.compile(r"\\u([0-9a-fA-F]{4})")


def printable(text: str) -> str:
    r"""Spell out every character that a terminal would obey, line ends and tabs included.

    >>> print(printable("\x1b[2Jété"))
    \x1b[2Jété
    """
    return _unprintable.sub(lambda found: ascii(found[0])[1:-1], text)


def excerpt(text: str) -> str:
    """Quote the start of some text, for an error message."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def to_code_points(text: str, characters: re.Pattern[str]) -> str:
    r"""Write each character that the pattern matches as ``\uXXXX``."""
    return characters.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def from_code_points(text: str) -> str:
    """Undo `to_code_points`."""
    return _code_point.sub(lambda found: chr(int(found[1], 16)), text) if "\\" in text else text

"""The error that tedlearn raises about a user's input."""

from collections.abc import Sequence
from numbers import Integral, Real


class TedlearnError(ValueError):
    """A tree, file, cost or option cannot be used. The message names the cause."""


def check_choice(name: str, value: object, choices: Sequence[object]) -> None:
    """Refuse an option that is none of its choices."""
    if value not in choices:
        *others, last = map(repr, choices)
        raise TedlearnError(f"{name} must be {', '.join(others)} or {last}, not {value!r}")


def check_count(name: str, value: object, *, least: int = 1) -> None:
    """Refuse an option that is not a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise TedlearnError(f"{name} must be a whole number of at least {least}, not {value!r}")


def check_positive(name: str, value: object) -> None:
    """Refuse an option that is not a finite number above zero."""
    if not isinstance(value, Real) or not 0 < float(value) < float("inf"):
        raise TedlearnError(f"{name} must be a positive number, not {value!r}")

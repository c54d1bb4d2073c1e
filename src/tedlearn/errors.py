"""The error that tedlearn raises about a user's input."""


class TedlearnError(ValueError):
    """A tree, file, cost or option cannot be used. The message names the cause."""

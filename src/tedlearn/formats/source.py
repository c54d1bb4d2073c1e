"""A file's bytes or text, unzipped and within the size limit."""

import gzip
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tedlearn.errors import TedlearnError
from tedlearn.text import printable

PathLike = str | os.PathLike[str]

MAX_FILE_BYTES = 512 * 2**20


def suffix(path: Path) -> str:
    """Return the extension that tells a file's format: lower case, and before any ``.gz``."""
    return _unzipped(path).suffix.lower()


def stem(path: Path) -> str:
    """Return a file's name without its extension or ``.gz``."""
    return _unzipped(path).stem


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put a file's name or a line before the message of any error about input."""
    try:
        yield
    except TedlearnError as error:
        raise TedlearnError(f"{printable(str(place))}: {error}") from None
    except OSError as error:
        raise TedlearnError(f"{printable(str(place))}: {error.strerror or error}") from None


def read_bytes(path: Path) -> bytes:
    """Read a file, or a gzip of one."""
    _check_length(path.stat().st_size)
    blocks, length = [], 0
    try:
        with gzip.open(path) if is_zipped(path) else path.open("rb") as file:
            while block := file.read(2**20):
                length += len(block)
                _check_length(length)
                blocks.append(block)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise TedlearnError(f"the gzip data is damaged ({error})") from None
    return b"".join(blocks)


def decode(content: bytes) -> str:
    """Return UTF-8 content as text whose lines end in a line feed."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise TedlearnError(
            f'line {line}: this is not UTF-8 text; save it as UTF-8 ("CSV UTF-8" in a spreadsheet)'
        ) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def is_zipped(path: Path) -> bool:
    """Whether the name ends in ``.gz``."""
    return path.suffix.lower() == ".gz"


def _unzipped(path: Path) -> Path:
    return Path(path.stem) if is_zipped(path) else path


def _check_length(length: int) -> None:
    if length > MAX_FILE_BYTES:
        raise TedlearnError(
            f"a file may hold up to {MAX_FILE_BYTES // 2**20} MB, unzipped: "
            "split it, and read the folder of parts"
        )

"""Writing a file so that readers see the old content or the new, never a part."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from tedlearn.errors import TedlearnError


@contextmanager
def atomic_write(path: str | os.PathLike[str], *, overwrite: bool = True) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` once the block ends without an error.

    >>> with atomic_write("result.txt") as file:  # doctest: +SKIP
    ...     file.write(b"all or nothing")
    """
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A pipe or a device such as /dev/null must be written to, not replaced.
            with Path(path).open("wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        if not overwrite and target.exists():
            raise TedlearnError(f"{path} already exists: choose another name, or ask to overwrite")
        draft = target.with_name(f".tedlearn-{os.urandom(6).hex()}.tmp")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise TedlearnError(f"cannot write {path}: {error.strerror or error}") from error

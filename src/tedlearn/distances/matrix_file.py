"""A matrix that grows on disk tile by tile, and becomes a .npy file only once it is whole.

Until then it is NAME.partial. That holds a notice where NumPy's header will be, the entries, the
job's fingerprint, and a byte for each tile that says whether it is safely written. Writes are plain
ones: a mapped file would count as the process's memory, and would crash it on a full disk.
"""

import io
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from tedlearn.errors import TedlearnError
from tedlearn.kernels.arrays import Floats, Longs

FilePath = str | os.PathLike[str]

_NOTICE = b"An unfinished tedlearn matrix. Run the same job again to finish it.\n"
_SECONDS_A_CHECKPOINT = 1.0


def check_target(path: FilePath, overwrite: bool) -> Path:
    """The file that `path` stands for, unless a matrix may not be written there."""
    if not isinstance(path, str | os.PathLike):
        raise TedlearnError(f"out must be the name of a file, not a {type(path).__name__}")
    target = Path(os.path.realpath(path))
    try:
        if target.exists() and not target.is_file():
            raise TedlearnError(f"cannot write a matrix to {path}: it is not an ordinary file")
        if target.exists() and not overwrite:
            raise TedlearnError(f"{path} already exists: choose another name, or ask to overwrite")
    except OSError as error:
        raise TedlearnError(f"cannot write {path}: {error.strerror}") from error
    return target


@contextmanager
def matrix_file(
    path: FilePath, shape: tuple[int, int], fingerprint: bytes, *, overwrite: bool
) -> Iterator["MatrixFile"]:
    """Start or resume a matrix, which takes its name once the block ends without an error."""
    target = check_target(path, overwrite)
    draft = target.with_name(target.name + ".partial")
    try:
        draft.touch()
        with draft.open("r+b", buffering=0) as file:
            _lock(file, path)
            matrix = MatrixFile(file, shape)
            if not matrix.resume(fingerprint):
                if draft.stat().st_size and not overwrite:
                    raise TedlearnError(
                        f"{draft} is left from a job with other trees, costs or options: run that "
                        "job to finish it, choose another name, or ask to overwrite"
                    )
                file.truncate(0)
            try:
                _check_room(draft, matrix.end, path)
                if target.exists():
                    shutil.copymode(target, draft)
                matrix.claim(fingerprint)
                yield matrix
            except BaseException:
                with suppress(OSError):
                    matrix.checkpoint()
                    if not draft.stat().st_size:
                        draft.unlink()
                raise
            matrix.checkpoint()
            check_target(path, overwrite)  # a file may have appeared meanwhile
            matrix.seal()
        draft.replace(target)
        os.truncate(target, matrix.end)  # last, so that a job killed before can still resume
    except OSError as error:
        advice = "Mend that and run the job again: it resumes where it stopped"
        raise TedlearnError(f"cannot write {path}: {error.strerror or error}. {advice}") from error


def _lock(file: io.FileIO, path: FilePath) -> None:
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)  # unlike flock, not passed to forks
        except (BlockingIOError, PermissionError):
            raise TedlearnError(f"another process is writing {path}") from None
        except OSError:
            pass  # some clusters' file systems have no locks


def _check_room(draft: Path, size: int, path: FilePath) -> None:
    status, free = draft.stat(), shutil.disk_usage(draft.parent).free
    needed = size - (512 * status.st_blocks if hasattr(status, "st_blocks") else status.st_size)
    if needed > free:
        raise TedlearnError(
            f"cannot write {path}: it needs {needed / 1e6:,.1f} MB more disk space, and "
            f"{free / 1e6:,.1f} MB are free. Make room, and run the job again"
        )


class MatrixFile:
    """An open, unfinished matrix. `finished` holds the numbers of the tiles that it has."""

    def __init__(self, file: io.FileIO, shape: tuple[int, int]) -> None:
        header = io.BytesIO()
        fields = {"descr": np.dtype(np.float64).str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(header, fields)
        self._file, self._header, self._width = file, header.getvalue(), shape[1]
        self.end = self._marks = self._offset(shape[0], 0)
        self.finished: set[int] = set()
        self._unmarked: list[int] = []
        self._checked = -float("inf")

    def resume(self, fingerprint: bytes) -> bool:
        """Read which tiles are finished, if the file is this job's."""
        if os.fstat(self._file.fileno()).st_size <= self.end:
            return False
        self._file.seek(self.end)
        if self._file.read(len(fingerprint)) != fingerprint:
            return False
        self.finished = set(np.flatnonzero(np.frombuffer(self._file.read(), np.uint8)).tolist())
        return True

    def claim(self, fingerprint: bytes) -> None:
        """Mark the file as this job's, and as unfinished."""
        self._write(self.end, fingerprint)
        self._write(0, _NOTICE)
        self._marks = self.end + len(fingerprint)

    def put(self, rows: Longs, columns: Longs, block: Floats) -> None:
        """Write the entries at some rows and some ascending columns."""
        first = int(columns[0])
        places, span = columns - first, np.empty(columns[-1] - first + 1)
        for row, entries in zip(rows.tolist(), block, strict=True):
            if len(span) == len(columns):
                span[:] = entries
            else:
                self._read(self._offset(row, first), span)
                span[places] = entries
            self._write(self._offset(row, first), span)

    def finish_tile(self, number: int) -> None:
        """Note that a tile has been `put`."""
        self._unmarked.append(number)
        if time.monotonic() - self._checked > _SECONDS_A_CHECKPOINT:
            self.checkpoint()

    def checkpoint(self) -> None:
        """Mark the latest tiles, once their entries would outlast a power cut."""
        # A second fsync can succeed although the first lost data, so these get one chance.
        numbers, self._unmarked = self._unmarked, []
        os.fsync(self._file.fileno())
        for number in numbers:
            self._write(self._marks + number, b"\1")
        self._checked = time.monotonic()

    def seal(self) -> None:
        """Make the file one that NumPy opens."""
        self._write(0, self._header)
        os.fsync(self._file.fileno())

    def __getitem__(self, row: int) -> Floats:
        return self._read(self._offset(row, 0), np.empty(self._width))

    def __setitem__(self, row: int, entries: Floats) -> None:
        self._write(self._offset(row, 0), entries)

    def _offset(self, row: int, column: int) -> int:
        return len(self._header) + 8 * (int(row) * self._width + column)

    def _read(self, offset: int, into: Floats) -> Floats:
        self._file.seek(offset)
        if self._file.readinto(into.data) != into.nbytes:
            raise OSError("the unfinished file was cut short")
        return into

    def _write(self, offset: int, data: Any) -> None:
        self._file.seek(offset)
        left = memoryview(data).cast("B")
        while left:  # a disk that is nearly full takes a part
            left = left[self._file.write(left) :]

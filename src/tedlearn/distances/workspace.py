"""Scratch space for the kernels, sized before it is allocated."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tedlearn.errors import TedlearnError
from tedlearn.kernels.arrays import Columns, Longs, Shapes, Slots, Work
from tedlearn.kernels.cells import lanes_of, number_type
from tedlearn.kernels.lanes import Cell
from tedlearn.kernels.shapes import live_rows

MOST_BYTES = 8 << 30  # for one thread's tables
_PROFILE_BYTES = 1 << 20
_PROFILE_LINES = 256
_CACHE_LINE = 64

Flag = NDArray[np.bool_]


class Needs(NamedTuple):
    """The most that any comparison in a task needs."""

    source_nodes: int
    target_nodes: int
    columns: int
    rows: int
    row_cells: int
    match_cells: int


def column_counts(shapes: Shapes, selkow: bool) -> Longs:
    """The length of a row for each shape as a target: unmirrored in row 0, mirrored in row 1."""
    return (np.diff(shapes.starts) if selkow else shapes.spans).reshape(2, -1) + 1


def row_counts(shapes: Shapes, selkow: bool) -> Longs:
    """How many rows each shape keeps alive as a source, laid out like `column_counts`."""
    return live_rows(shapes.heights.reshape(2, -1), selkow)


def check_memory(needed: float, what: str) -> None:
    """Refuse work that would pass the limit, before anything is allocated."""
    if needed > MOST_BYTES:
        raise TedlearnError(
            f"{what} would need {needed / 2**30:,.0f} GiB, and the limit is {MOST_BYTES >> 30} "
            "GiB: split the work into smaller parts"
        )


def allocate(cell: Cell, needs: Needs, stop: Flag) -> Work:
    """Make one thread's scratch space, or refuse if it would pass the limit."""
    lanes, dtype = lanes_of(cell), number_type(cell)
    needed = (needs.row_cells + needs.match_cells) * lanes * dtype.itemsize + 29 * needs.columns
    check_memory(
        needed, f"comparing trees of {needs.source_nodes:,} and {needs.target_nodes:,} nodes"
    )
    slots = needs.target_nodes * lanes
    lines = min(_PROFILE_LINES, max(1, _PROFILE_BYTES // (slots * dtype.itemsize)))
    lines = 1 << (lines.bit_length() - 1)
    per_slot = aligned(4 * slots, np.float64).reshape(4, -1)
    grid, deleted, inserted = np.empty((3, lanes))
    return Work(
        stop,
        Slots(np.empty(slots, np.int32), *per_slot),
        _columns(needs.columns),
        _columns(needs.source_nodes + 1),
        aligned(lines * slots, dtype),
        np.empty(lines, np.int32),
        grid,
        deleted,
        inserted,
        aligned(needs.match_cells * lanes, dtype),
        aligned(slots, dtype),
        aligned((needs.row_cells + 1) * lanes, dtype),
        np.empty(needs.rows, np.int64),
    )


def _columns(count: int) -> Columns:
    numbers = np.empty((len(Columns._fields) - 1, count + 1), np.int32)
    return Columns(np.empty(count + 1, np.bool_), *numbers)


def aligned(count: int, dtype: Any) -> NDArray[Any]:
    """An empty array whose vectors never straddle two cache lines."""
    padded = np.empty(count + _CACHE_LINE, dtype)
    skip = -padded.ctypes.data % _CACHE_LINE // padded.itemsize
    return padded[skip : skip + count]

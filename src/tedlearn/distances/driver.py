"""Whole matrices: in memory or on disk, from this process's threads or from an executor."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tedlearn.distances.comparison import Measure
from tedlearn.distances.corpus import Corpus, Trees, as_corpora
from tedlearn.distances.matrices import fill_repeats, is_symmetric, measured_matrix
from tedlearn.distances.matrix_file import FilePath, check_target, matrix_file
from tedlearn.distances.portable import fingerprint, portable
from tedlearn.distances.tiles import Grid, Tile
from tedlearn.distances.workers import Executor, run_tiles, tile_threads
from tedlearn.errors import TedlearnError
from tedlearn.kernels.arrays import Floats, Longs

# Fills a matrix under a measure, on some threads. No entry may depend on the other trees.
Formula = Callable[[Corpus, Corpus, Measure, int], Floats]

_SURELY_FITS = 1 << 28  # bytes
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def whole_matrix(
    X: Trees,
    Y: Trees | None,
    measure: Measure,
    formula: Formula = measured_matrix,
    *,
    n_jobs: int | None,
    executor: Executor | None,
    out: FilePath | None,
    overwrite: bool,
) -> Floats:
    """`pairwise` by any formula. The options are those of `pairwise`."""
    threads, (sources, targets) = tile_threads(n_jobs, executor), as_corpora(X, Y)
    shape = len(sources), len(targets)
    if out is not None:
        check_target(out, overwrite)
    else:
        _check_fits(*shape)
        if executor is None or 0 in shape:  # the whole is one tile
            return formula(sources, targets, measure, threads)

    measure, packed = portable(measure, sources, targets), formula is measured_matrix
    symmetric = packed and is_symmetric(sources, targets, measure)
    grid = Grid(
        sources, targets, measure, symmetric=symmetric, packed=packed, on_disk=out is not None
    )
    work = partial(_tile_entries, formula, measure, threads)

    def place(put: Callable[[Longs, Longs, Floats], None], tile: Tile, block: Floats) -> None:
        rows = sources.originals[grid.rows[tile.row_block]]
        columns = targets.originals[grid.columns[tile.column_block]]
        put(rows, columns, block)
        if tile.mirrored:
            put(columns, rows, np.ascontiguousarray(block.T))

    if out is None:
        matrix = np.empty(shape)
        run_tiles(grid, work, executor, partial(place, partial(_put, matrix)))
        fill_repeats(sources, targets, matrix)
        return matrix

    with matrix_file(out, shape, fingerprint(grid, measure, formula), overwrite=overwrite) as file:

        def write(tile: Tile, block: Floats) -> None:
            place(file.put, tile, block)
            file.finish_tile(tile.number)

        run_tiles(grid, work, executor, write, finished=file.finished)
        if 0 not in shape:
            fill_repeats(sources, targets, file)  # reads tiles' entries only, so it can be redone
    return np.load(out, mmap_mode="r")


def _tile_entries(
    formula: Formula, measure: Measure, threads: int, sources: Corpus, targets: Corpus
) -> Any:
    """A tile's entries. Whole numbers travel in a quarter of the bytes."""
    block = formula(sources, targets, measure, threads)
    if block.max() < 2**16 and np.array_equal(narrow := block.astype(np.uint16), block):
        return narrow
    return block


def _put(matrix: Floats, rows: Longs, columns: Longs, block: Floats) -> None:
    for row, entries in zip(rows.tolist(), block, strict=True):  # quicker than one 2-D index
        matrix[row][columns] = entries.astype(np.float64, copy=False)


def _check_fits(rows: int, columns: int) -> None:
    """Refuse now: the system would grant the memory, and kill the process hours later."""
    needed = 8 * rows * columns
    if needed > _SURELY_FITS and needed > (memory := _memory()):
        raise TedlearnError(
            f"{rows:,} x {columns:,} distances take {needed / 1e9:,.1f} GB, and there are "
            f"{memory / 1e9:,.1f} GB of memory: write them to disk with out='FILE.npy' (or "
            "-o FILE.npy), or keep only the close pairs with `nearest` or `within`"
        )


def _memory() -> float:
    limits = [np.inf]
    with suppress(AttributeError):  # Windows refuses such an allocation by itself
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    with suppress(OSError, ValueError):
        limits.append(int(_CONTAINER_LIMIT.read_text()))
    return min(limits)

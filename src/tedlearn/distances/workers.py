"""Running tiles: on this process's threads, on a standard executor, or on a Dask cluster."""

import hashlib
import os
import pickle
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Container, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import closing, suppress
from contextvars import ContextVar
from functools import cache, lru_cache
from queue import Empty, SimpleQueue
from typing import Any

from tedlearn.distances.corpus import Corpus
from tedlearn.distances.tasks import thread_count
from tedlearn.distances.tiles import Grid, Tile
from tedlearn.errors import TedlearnError
from tedlearn.kernels.arrays import Longs
from tedlearn.progress import progress, unwatched
from tedlearn.trees.tree import Tree

Executor = Any  # a `concurrent.futures.Executor`, or a `dask.distributed.Client`
Work = Callable[[Corpus, Corpus], Any]

# Serves the learners that have no executor of their own.
lent_executor: ContextVar[Executor | None] = ContextVar("lent_executor", default=None)

_TILES_A_SLOT = 2  # in flight: one running, and one ready for when it ends
_LIGHT_BYTES = 1 << 18  # work that pickles to less travels with every tile
_BYTES_IN_FLIGHT = 1 << 30
_SECONDS_A_CENSUS = 5

_recent_work: dict[bytes, Work] = {}  # on a worker, by digest
_recent_work_lock = threading.Lock()
_RECENT_WORKS = 2


def tile_threads(n_jobs: int | None, executor: Executor | None) -> int:
    """The threads that one tile may use. An executor fills its cores with tiles."""
    if executor is not None and not callable(getattr(executor, "submit", None)):
        raise TedlearnError(
            f"executor must be a Dask client or a concurrent.futures.Executor, not {executor!r}"
        )
    return 1 if executor is not None and n_jobs is None else thread_count(n_jobs)


def run_tiles(
    grid: Grid,
    work: Work,
    executor: Executor | None,
    receive: Callable[[Tile, Any], None],
    *,
    finished: Container[int] = (),
) -> None:
    """Call `work` on each tile that is not `finished`, and `receive` on each result in turn."""
    with progress("Comparing trees", grid.cells) as advance:
        advance(sum(tile.cells for tile in grid if tile.number in finished) if finished else 0)
        tiles = (tile for tile in grid if tile.number not in finished)
        if executor is None:
            results = _run_here(grid, tiles, work)
        else:
            results = _Dispatch(grid, work, executor).run(tiles)
        with closing(results):  # type: ignore[type-var]
            for tile, result in results:
                receive(tile, result)
                advance(tile.cells)


def _trees(corpus: Corpus, block: Longs) -> list[Tree]:
    return [corpus.distinct[index] for index in block.tolist()]


def _is_diagonal(grid: Grid, tile: Tile) -> bool:
    return grid.symmetric and not tile.mirrored


def _run_here(grid: Grid, tiles: Iterator[Tile], work: Work) -> Iterator[tuple[Tile, Any]]:
    column = lru_cache(1)(lambda block: Corpus(_trees(grid.targets, grid.columns[block])))
    for tile in tiles:
        sources = targets = column(tile.column_block)
        if not _is_diagonal(grid, tile):
            sources = Corpus(_trees(grid.sources, grid.rows[tile.row_block]))
        yield tile, work(sources, targets)


class _Dispatch:
    """Keeps an executor's workers busy with a bounded number of tiles.

    A tile carries its trees, so any worker can redo it. Heavy work, such as a large table of costs,
    is only named: a worker that lacks it says so, and the tile goes out again with it.
    """

    def __init__(self, grid: Grid, work: Work, executor: Executor) -> None:
        import cloudpickle

        self.grid, self.executor = grid, executor
        distributed = sys.modules.get("distributed")
        self.is_dask = distributed is not None and isinstance(executor, distributed.Client)
        try:
            self.work = cloudpickle.dumps(work)
        except (pickle.PicklingError, TypeError, RuntimeError) as error:
            raise TedlearnError(f"the costs' weights cannot be sent to workers: {error}") from error
        self.digest = hashlib.sha256(self.work).digest()
        self.rows = cache(lambda block: pickle.dumps(_trees(grid.sources, grid.rows[block])))
        self.columns = cache(lambda block: pickle.dumps(_trees(grid.targets, grid.columns[block])))
        self.running: dict[Any, tuple[Tile, bool]] = {}  # and whether it carries the work
        self.ended: SimpleQueue[Any] = SimpleQueue()

    def run(self, tiles: Iterator[Tile]) -> Iterator[tuple[Tile, Any]]:
        returned: deque[Tile] = deque()
        most_laden = max(1, _BYTES_IN_FLIGHT // len(self.work))
        window, counted = 0, -float("inf")
        try:
            while True:
                if time.monotonic() - counted > _SECONDS_A_CENSUS:  # clusters grow and shrink
                    window, counted = _TILES_A_SLOT * self.slots() + 1, time.monotonic()
                while returned and sum(laden for _, laden in self.running.values()) < most_laden:
                    self.submit(returned.popleft(), True)
                while len(self.running) + len(returned) < window and (tile := next(tiles, None)):
                    self.submit(tile, len(self.work) < _LIGHT_BYTES)
                if not self.running:
                    return
                try:
                    future = self.ended.get(timeout=1)
                except Empty:
                    continue
                (tile, _), result = self.running.pop(future), future.result()
                if result is None:
                    returned.append(tile)
                else:
                    yield tile, result
        except self.failures() as error:
            raise TedlearnError(f"the job lost its workers: {error}") from error
        finally:
            for future in self.running:
                with suppress(Exception):  # a cluster that is gone has nothing to cancel
                    future.cancel()

    def submit(self, tile: Tile, laden: bool) -> None:
        rows = None if _is_diagonal(self.grid, tile) else self.rows(tile.row_block)
        parcel = self.digest, self.work if laden else None, rows, self.columns(tile.column_block)
        if self.is_dask:
            import dask

            # Dask would advise scattering, but it cannot recover scattered data from a dead worker.
            with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
                future = self.executor.submit(run_tile, *parcel, pure=False)
        else:
            future = self.executor.submit(run_tile, *parcel)
        self.running[future] = tile, laden
        future.add_done_callback(self.ended.put)

    def slots(self) -> int:
        """How many tiles can run at once. `Executor` has no public way to ask."""
        client = self.executor if self.is_dask else getattr(self.executor, "_client", None)
        if hasattr(client, "nthreads"):
            return max(1, sum(client.nthreads().values()))  # type: ignore[union-attr]
        return getattr(self.executor, "_max_workers", None) or os.cpu_count() or 1

    def failures(self) -> tuple[type[BaseException], ...]:
        """The errors that mean that workers, or the way to them, are gone."""
        if not self.is_dask:
            return BrokenExecutor, CancelledError
        from distributed import KilledWorker
        from distributed.client import ClosedClientError

        return KilledWorker, ClosedClientError, CancelledError, OSError


def run_tile(digest: bytes, pickled: bytes | None, rows: bytes | None, columns: bytes) -> Any:
    """On a worker: one tile's result, or None if its work is neither here nor enclosed."""
    with _recent_work_lock:
        work = _recent_work.pop(digest, None) or (pickle.loads(pickled) if pickled else None)
        if work is None:
            return None
        _recent_work[digest] = work
        if len(_recent_work) > _RECENT_WORKS:
            del _recent_work[next(iter(_recent_work))]
    targets = _recent_targets(columns)
    with unwatched():
        return work(targets if rows is None else Corpus(pickle.loads(rows)), targets)


@lru_cache(2)
def _recent_targets(pickled: bytes) -> Corpus:
    """The next tile is likely to have the same targets, and a corpus keeps its packs."""
    return Corpus(pickle.loads(pickled))

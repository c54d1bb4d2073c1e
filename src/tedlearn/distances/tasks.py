"""Splitting work into tasks by estimated cost, and running them on threads."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tedlearn.distances.workspace import Flag
from tedlearn.errors import TedlearnError
from tedlearn.progress import progress

# Costs are counted in table cells, each about a nanosecond.
TASK_CELLS = 20_000_000
_LEAST_TASK_CELLS = 1_000_000
_TASKS_A_THREAD = 8


class Task(NamedTuple):
    """Work that writes its own results, and ends early once its flag is set."""

    cells: float
    run: Callable[[Flag], None]


def thread_count(n_jobs: int | None) -> int:
    """None and -1 mean every core that this process may use, -2 all but one, and so on."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if n_jobs is None:
        return cores or 1
    if not isinstance(n_jobs, int | np.integer) or n_jobs == 0:
        raise TedlearnError(f"n_jobs must be None or a whole number other than 0, not {n_jobs!r}")
    return int(n_jobs) if n_jobs > 0 else max(1, (cores or 1) + 1 + int(n_jobs))


def task_cells(total: float, threads: int) -> float:
    """The cost of one task: small enough to balance the threads, large enough to pay for itself."""
    shared = total / (threads * _TASKS_A_THREAD) if threads > 1 else total
    return min(TASK_CELLS, max(_LEAST_TASK_CELLS, shared))


def split(cells: NDArray[np.floating], each: float) -> list[slice]:
    """Cut a sequence of items into runs that cost about `each`."""
    starts = (np.cumsum(cells) - cells) // each
    cuts = [0, *(np.flatnonzero(np.diff(starts)) + 1).tolist(), len(cells)]
    return [slice(*ends) for ends in pairwise(cuts)] if len(cells) else []


def run_split(
    cells: NDArray[np.floating], run: Callable[[slice, Flag], None], threads: int, description: str
) -> None:
    """Cut items that cost `cells` into runs, and call `run` on each."""
    parts = split(cells, task_cells(cells.sum(), threads))
    run_tasks([Task(cells[part].sum(), partial(run, part)) for part in parts], threads, description)


def run_tasks(tasks: Sequence[Task], threads: int, description: str) -> None:
    """Run all tasks. Long work leaves this thread free to hear Ctrl-C and stop the kernels."""
    stop, total = np.zeros(1, np.bool_), sum(task.cells for task in tasks)
    if total <= 2 * TASK_CELLS and min(threads, len(tasks)) <= 1:
        for task in tasks:
            task.run(stop)
        return
    pool = ThreadPoolExecutor(threads, thread_name_prefix="tedlearn")
    try:
        with progress(description, total) as advance:
            running = {pool.submit(task.run, stop): task.cells for task in tasks}
            for finished in as_completed(running):
                finished.result()
                advance(running[finished])
    finally:
        stop[0] = True
        pool.shutdown(cancel_futures=True)

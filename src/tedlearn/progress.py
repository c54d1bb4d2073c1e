"""Progress bars for long work, on standard error and only where a person is watching."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

_QUIET_SECONDS = 1.0
_one_bar = threading.Lock()
_unwatched = ContextVar("unwatched", default=False)


@contextmanager
def progress(description: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with each amount of work done.

    The bar appears once the work has lasted a second. Work nested in other work shows none.
    """
    watched = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
    if not watched or _unwatched.get() or not _one_bar.acquire(blocking=False):
        yield lambda amount: None
        return
    with ExitStack() as cleanup:
        cleanup.callback(_one_bar.release)
        began, done, show = time.monotonic(), 0.0, None

        def advance(amount: float) -> None:
            nonlocal done, show
            done += amount
            if show is None and time.monotonic() - began > _QUIET_SECONDS:
                show = cleanup.enter_context(_bar(description, total))
            if show is not None:
                show(done)

        yield advance


@contextmanager
def unwatched() -> Iterator[None]:
    """Show no bars from this thread: a worker may share its terminal with the job's own bar."""
    token = _unwatched.set(True)
    try:
        yield
    finally:
        _unwatched.reset(token)


@contextmanager
def _bar(description: str, total: float) -> Iterator[Callable[[float], None]]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=total)
        yield lambda done: bar.update(task, completed=done)

"""`--scheduler`: a command's matrices of distances come from a Dask cluster."""

import logging

import click

from tedlearn.cli.output import say
from tedlearn.errors import TedlearnError

_SECONDS_TO_CONNECT = 10


def _connect(context: click.Context, option: click.Parameter, address: str | None) -> None:
    """Lend a client to every learner, even one inside a loaded model, until the command ends."""
    if address is None or context.resilient_parsing:
        return
    try:
        from distributed import Client
    except ImportError:
        raise TedlearnError("--scheduler needs Dask: pip install 'tedlearn[cluster]'") from None
    from tedlearn.distances.workers import lent_executor

    # A lost scheduler ends the command with one message, to which Dask would add tracebacks.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise TedlearnError(f"cannot reach a Dask scheduler at {address!r}: {error}") from None
    context.with_resource(client)
    token = lent_executor.set(client)
    context.call_on_close(lambda: lent_executor.reset(token))
    if not client.nthreads():
        say(f"The scheduler at {address} has no workers yet: the job will wait for some.")


scheduler = click.option(
    "--scheduler",
    metavar="ADDRESS",
    callback=_connect,
    expose_value=False,
    help="Compute distances on this Dask cluster, such as tcp://127.0.0.1:8786.",
)

"""The `tedlearn` command. Each subcommand imports what it needs only once it runs."""

import atexit
import gc
import os
import sys
import warnings
from typing import Any

import click

from tedlearn.cli import comparing, converting, demo, evaluating, predicting, reporting, training
from tedlearn.cli.output import say
from tedlearn.errors import TedlearnError

_OBJECTS_A_COLLECTION = 200_000


class _Commands(click.Group):
    """Turns every fault in a user's input into one message."""

    def invoke(self, ctx: click.Context) -> Any:
        # Numba makes objects by the million. Scanning them, at the exit too, is a fifth of a run.
        gc.set_threshold(_OBJECTS_A_COLLECTION)
        atexit.register(gc.freeze)
        for stream in (sys.stdout, sys.stderr):
            encoding = None if stream.isatty() else "utf-8"  # a redirected result loses no label
            stream.reconfigure(encoding=encoding, errors="backslashreplace")  # type: ignore[union-attr]
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
                return super().invoke(ctx)
        except TedlearnError as error:
            say(f"Error: {error}")
        except MemoryError:
            say("Error: this job needs more memory than is free")
        except KeyboardInterrupt:
            say("Interrupted.")
            sys.stdout.flush()
            os._exit(130)  # a solver's threads would hold up an ordinary exit
        ctx.exit(1)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tedlearn")
def main() -> None:
    """Fast, learnable tree edit distances."""


for command in (
    demo.demo,
    evaluating.evaluate,
    training.train,
    predicting.predict,
    reporting.report,
    training.costs,
    comparing.distance,
    comparing.diff,
    comparing.pairwise,
    comparing.search,
    converting.convert,
):
    main.add_command(command)

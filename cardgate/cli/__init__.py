"""Arguments, printing and exit codes."""

import gc
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from cardgate import VERSION
from cardgate.cli import commands, ledger, runtime
from cardgate.cli.options import PlainCommand
from cardgate.cli.output import EXIT_CODES, log
from cardgate.model.errors import CardgateError, UnverifiedError
from cardgate.redact import redact

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for name in ("init", "render", "check", "capacity", "publish", "preview", "mcp", "approve", "score"):
    app.command(cls=PlainCommand)(getattr(commands, name))
app.add_typer(ledger.app, name="ledger")


def _version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"cardgate {VERSION}")
        raise typer.Exit


@app.callback()
def _root(
    project: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, metavar="DIR", help="The project, if not here.")
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Render social cards, measure their pixels, and publish only what passes."""


def main() -> None:
    runtime.prepare()
    try:
        app()
    except CardgateError as error:
        log("\n".join([f"cardgate: {error}", *getattr(error, "__notes__", ())]))
        sys.exit(EXIT_CODES["unverified" if isinstance(error, UnverifiedError) else "usage"])
    except Exception as error:  # exit code 1 would read as a rejected card
        if os.environ.get("CARDGATE_TRACEBACK"):
            raise
        log(f"cardgate crashed: {type(error).__name__}: {redact(str(error))}. Set CARDGATE_TRACEBACK=1 to see where.")
        sys.exit(EXIT_CODES["unverified"])
    finally:
        gc.freeze()  # a last collection would only delay the exit

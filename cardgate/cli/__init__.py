"""Arguments, printing and exit codes. Each command imports what it needs only when it runs."""

import gc
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from cardgate.cli import approve, check, init, ledger, preview, publish, render, runtime, score
from cardgate.cli.output import EXIT_CODES, log
from cardgate.cli.usage import PlainCommand
from cardgate.errors import CardgateError, UnverifiedError
from cardgate.version import VERSION

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (init.init, render.render, check.check, publish.publish, preview.preview, approve.approve, score.score):
    app.command(cls=PlainCommand)(command)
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
        log(f"cardgate: {error}")
        sys.exit(EXIT_CODES["unverified" if isinstance(error, UnverifiedError) else "usage"])
    except Exception as error:  # exit code 1 would read as a rejected card
        if os.environ.get("CARDGATE_TRACEBACK"):
            raise
        from cardgate.redact import redact

        log(f"cardgate crashed: {type(error).__name__}: {redact(str(error))}. Set CARDGATE_TRACEBACK=1 to see where.")
        sys.exit(EXIT_CODES["unverified"])
    finally:
        gc.freeze()  # a last collection would only delay the exit

from pathlib import Path
from typing import Annotated

import typer


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write it.")] = Path()) -> None:
    """Write a starter project: config, templates and sample cards."""
    from cardgate.pipeline import starting

    written, kept = starting.init(folder)
    for path in kept:
        typer.echo(f"kept your {path}")
    enter = "" if folder == Path() else f"cd {folder} && "
    typer.echo(f"Wrote {len(written)} files. Next: {enter}cardgate render")
    typer.echo(
        "The sample posts in cards/ have no date, so they are due now. "
        "Delete them before you add a real destination, or `cardgate publish` will send them there."
    )

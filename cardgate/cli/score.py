from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cardgate.cli import options as shared
from cardgate.cli.output import EXIT_CODES, print_json

_PAST_THE_CAP = 4


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


def score(
    context: typer.Context,
    path: Annotated[Path | None, typer.Argument(metavar="PATH", help="An output folder.", show_default="out/")] = None,
    iteration: Annotated[int, typer.Option(min=1, metavar="N", help="Which round of a loop this is.")] = 1,
    previous: Annotated[str, typer.Option(metavar="SCORE", help="The last round's composite, or its JSON file.")] = "",
    attempted: Annotated[
        list[str] | None, typer.Option(metavar="HASH", help="Fixes to leave out. Repeat it, or use commas.")
    ] = None,
    allow_overrun: Annotated[bool, typer.Option("--allow-overrun", help="Go on past the iteration cap.")] = False,
    jobs: shared.Jobs = None,
    form: Annotated[Format, typer.Option("--format", case_sensitive=False, help="What to print.")] = Format.TEXT,
) -> None:
    """Say what to improve next, and when to stop. Advice only: it never decides what publishes."""
    from cardgate.pipeline import scoring
    from cardgate.report.terminal import printable
    from cardgate.rubric.loop import Round
    from cardgate.rubric.text import lines

    project = shared.project_of(context)
    this = Round.parse(iteration, previous, attempted or (), allow_overrun)
    document = scoring.score(project, project.out(path), this, jobs)
    if form is Format.JSON:
        print_json(document)
    else:
        typer.echo("\n".join(map(printable, lines(document))))
    raise typer.Exit(_PAST_THE_CAP if document.loop.stop == "iteration_cap" else EXIT_CODES[document.gate])

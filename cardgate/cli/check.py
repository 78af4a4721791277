from pathlib import Path
from typing import Annotated

import typer

from cardgate.cli import options as shared
from cardgate.cli.output import EXIT_CODES, print_report

_PATHS = typer.Argument(metavar="PATH", help="Output folders, a report.json, or any images.", show_default="out/")


def check(
    context: typer.Context,
    paths: Annotated[list[Path] | None, _PATHS] = None,
    size: Annotated[str, typer.Option(metavar="SIZE", help="The size that images from other tools should have.")] = "",
    jobs: shared.Jobs = None,
    form: shared.FormatOption = shared.Format.TEXT,
    quiet: shared.Quiet = False,
) -> None:
    """Measure again what was rendered, or any images. Needs no browser and writes nothing."""
    from cardgate.pipeline import checking

    project = shared.project_of(context)
    report = checking.check(project, paths or [project.out(None)], size=size, jobs=jobs)
    print_report(report, form, quiet=quiet)
    raise typer.Exit(EXIT_CODES[report.verdict])

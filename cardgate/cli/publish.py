from typing import Annotated

import typer

from cardgate.cli import options as shared
from cardgate.cli.output import EXIT_CODES, log, print_json, print_report, progress_bar

UNDELIVERED = 5


def publish(
    context: typer.Context,
    paths: shared.Sources = None,
    out: shared.Out = None,
    size: shared.SizeOption = "",
    selector: shared.Selector = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Render and gate, but only say what would go.")] = False,
    jobs: shared.Jobs = None,
    form: shared.FormatOption = shared.Format.TEXT,
    quiet: shared.Quiet = False,
) -> None:
    """Render, gate, and deliver what is due and passed, once."""
    from msgspec.structs import asdict

    from cardgate.pipeline import publishing
    from cardgate.pipeline.rendering import RenderOptions
    from cardgate.publish import wording
    from cardgate.report.terminal import printable

    project = shared.project_of(context)
    options = RenderOptions(project.out(out), jobs, shared.size_of(project, size), selector)
    sources = project.sources(paths)
    with progress_bar(quiet=quiet) as progress:
        run = publishing.publish(project, sources, options, log, progress, dry_run=dry_run, quiet=quiet)
    if form is shared.Format.JSON:
        print_json(asdict(run.report) | {key: value for key, value in asdict(run).items() if key != "report"})
    else:
        if not run.idle:
            print_report(run.report, form, quiet=quiet)
        said = [printable(line) for line in wording.lines(run, quiet=quiet)]
        # Indented, the lines are a code block, so nothing in them is read as Markdown.
        for line in ["", *(f"    {line}" for line in said)] if form is shared.Format.MARKDOWN else said:
            typer.echo(line)
    for warning in run.warnings:
        log(warning)
    raise typer.Exit(UNDELIVERED if run.undelivered else EXIT_CODES["pass" if run.idle else run.report.verdict])

import re
from typing import Annotated

import typer

from cardgate.cli import options as shared
from cardgate.cli.output import EXIT_CODES, log, print_report, progress_bar


def render(
    context: typer.Context,
    paths: shared.Sources = None,
    out: shared.Out = None,
    size: shared.SizeOption = "",
    selector: shared.Selector = "",
    until: Annotated[str, typer.Option(metavar="DATE", help="Only posts due by then: 2027-01-09, or +7 days.")] = "",
    shard: Annotated[str, typer.Option(metavar="N/M", help="Only this stable share of the posts, such as 2/8.")] = "",
    jobs: shared.Jobs = None,
    form: shared.FormatOption = shared.Format.TEXT,
    quiet: shared.Quiet = False,
) -> None:
    """Render cards, and gate them by their pixels."""
    from cardgate import decks
    from cardgate.pipeline import rendering

    project = shared.project_of(context)
    options = rendering.RenderOptions(project.out(out), jobs, shared.size_of(project, size), selector, _shard(shard))
    posts = decks.load(project.sources(paths), project)
    if until:
        from cardgate.pipeline import schedule

        posts = schedule.until(posts, project, until)
    with progress_bar(quiet=quiet) as progress:
        report = rendering.render(project, posts, options, progress)
    print_report(report, form, quiet=quiet)
    if form is shared.Format.TEXT and not quiet and report.cards:
        log(f"See {options.out / 'index.html'}")
    raise typer.Exit(EXIT_CODES[report.verdict])


def _shard(typed: str) -> tuple[int, int] | None:
    match = re.fullmatch(r"(\d+)/(\d+)", typed)
    if typed and not (match and 1 <= int(match[1]) <= int(match[2])):
        raise typer.BadParameter("write it like 2/8, counting from 1.", param_hint="--shard")
    return (int(match[1]), int(match[2])) if match else None

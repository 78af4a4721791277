"""Each command's arguments, and what it prints. A command loads its stage only when it runs, so `--help` is quick."""

import importlib.util
import re
import shlex
from pathlib import Path
from typing import Annotated

import typer

from cardgate.cli import options as shared
from cardgate.cli.output import EXIT_CODES, echo, log, print_json, print_publishing, print_report, progress_bar
from cardgate.model.errors import UsageError

_PATHS = typer.Argument(metavar="PATH", help="Output folders, a report.json, or any images.", show_default="out/")
_PORT = typer.Option(min=0, max=65535, metavar="N", help="The port, on this machine only.", show_default="8642 if free")


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write it.")] = Path()) -> None:
    """Write a starter project: config, templates and sample cards."""
    from cardgate import starter
    from cardgate.config import CONFIG_FILE, Project
    from cardgate.publish import amend

    written, kept = starter.init(folder)
    if folder / CONFIG_FILE in written:  # a new project is not one that once stood here
        amend.forget_lost_ledger(Project.find(folder))
    for path in kept:
        typer.echo(f"kept your {path}")
    enter = "" if folder == Path() else f"cd {shlex.quote(str(folder))} && "
    typer.echo(f"Wrote {len(written)} files. Next: {enter}cardgate render")
    typer.echo("Until you edit them, the sample posts in cards/ are published only to a folder.")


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
    """Render cards, and gate them by their pixels. The path `-` is HTML on standard input."""
    from cardgate import run

    with shared.failure_on_the_page(context, out), progress_bar(quiet=quiet) as progress:
        project = shared.project_of(context)
        options = shared.run_options(project, out, jobs, size, selector, _shard(shard))
        if "-" in (paths or ()) and paths != ["-"]:
            raise typer.BadParameter("`-` reads one page from standard input. Name nothing beside it.")
        if paths == ["-"]:
            report, past_a_limit = run.render_piped(project, typer.get_binary_stream("stdin"), options), False
        else:
            report, past_a_limit = run.render(project, paths, options, until, progress)
    print_report(report, form, quiet=quiet and not past_a_limit)
    if form is shared.Format.TEXT and not quiet and report.cards:
        log(f"See {options.out / 'index.html'}")
    raise typer.Exit(EXIT_CODES["fail" if past_a_limit else report.verdict])


def _shard(typed: str) -> tuple[int, int] | None:
    match = re.fullmatch(r"(\d+)/(\d+)", typed)
    if typed and not (match and 1 <= int(match[1]) <= int(match[2])):
        raise typer.BadParameter("write it like 2/8, counting from 1.", param_hint="--shard")
    return (int(match[1]), int(match[2])) if match else None


def check(
    context: typer.Context,
    paths: Annotated[list[Path] | None, _PATHS] = None,
    size: Annotated[str, typer.Option(metavar="SIZE", help="The size that images from other tools should have.")] = "",
    jobs: shared.Jobs = None,
    form: shared.FormatOption = shared.Format.TEXT,
    quiet: shared.Quiet = False,
) -> None:
    """Measure again what was rendered, or any images. Needs no browser and writes nothing."""
    from cardgate import recheck

    project = shared.project_of(context)
    report = recheck.check(project, paths or [project.out(None)], size=size, jobs=jobs)
    print_report(report, form, quiet=quiet)
    raise typer.Exit(EXIT_CODES[report.verdict])


def capacity(
    context: typer.Context,
    paths: shared.Sources = None,
    size: shared.SizeOption = "",
    jobs: shared.Jobs = None,
    form: shared.PlainFormatOption = shared.PlainFormat.TEXT,
) -> None:
    """Say how many characters each field of the decks' templates holds."""
    from cardgate import capacity

    found = capacity.measure(shared.project_of(context), paths, size=size, jobs=jobs)
    if form is shared.PlainFormat.JSON:
        print_json(found)
    else:
        echo(*capacity.lines(found))
    raise typer.Exit(EXIT_CODES["pass" if found.capacities else "unverified"])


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
    from cardgate.publish import run

    with shared.failure_on_the_page(context, out), progress_bar(quiet=quiet) as progress:
        project = shared.project_of(context)
        options = shared.run_options(project, out, jobs, size, selector)
        done = run.publish(project, paths, options, (lambda _: None) if quiet else log, progress, dry_run=dry_run)
    print_publishing(done, form, quiet=quiet)
    raise typer.Exit(EXIT_CODES[done.outcome])


def preview(
    context: typer.Context,
    paths: shared.Sources = None,
    out: shared.Out = None,
    size: shared.SizeOption = "",
    selector: shared.Selector = "",
    port: Annotated[int | None, _PORT] = None,
    show: Annotated[bool, typer.Option("--open", help="Open the page in your browser.")] = False,
    jobs: shared.Jobs = None,
) -> None:
    """Serve a live page that shows why a card is rejected, and follows your saves."""
    from cardgate.preview import preview as serve

    def ready(address: str) -> None:
        typer.echo(f"Preview at {address} (Ctrl-C stops it)")
        if show:
            typer.launch(address)

    project = shared.project_of(context)
    serve(project, paths, shared.run_options(project, out, jobs, size, selector), port, ready, log)


def mcp(context: typer.Context, jobs: shared.Jobs = None) -> None:
    """Let a language model gate its own cards, over MCP on standard input and output."""
    if not importlib.util.find_spec("mcp"):
        raise UsageError("This needs the `mcp` extra. Install cardgate again as cardgate[mcp].")
    from cardgate import mcp_server

    mcp_server.serve(shared.project_of(context), jobs)


def approve(
    context: typer.Context,
    ids: Annotated[list[str], typer.Argument(metavar="ID", help="Cards, like launch/2@1080x1350, or whole posts.")],
    confirm: Annotated[bool, typer.Option("--confirm", help="Write. Without it, only say what would be.")] = False,
    footer: Annotated[bool, typer.Option("--footer", help="Only the footer, for all posts of its template.")] = False,
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Sign off an unverified card instead, for this reason.")
    ] = None,
    by: Annotated[str, typer.Option(metavar="NAME", help="Who signs off.", show_default="your login name")] = "",
    out: shared.Out = None,
    form: shared.FormatOption = shared.Format.TEXT,
) -> None:
    """Keep rendered cards or their footers as baselines, or sign off an unverified card."""
    from cardgate import approve as approving

    project = shared.project_of(context)
    request = approving.Request(ids, project.out(out), footer, reason, by, confirm)
    approval = approving.approve(project, request)
    if form is shared.Format.JSON:
        print_json(approval)
    else:
        for card in approval.cards:
            done = "wrote" if approval.written else "would write"
            first = f"{card.card}: {done} {card.file}" if card.file else f"REFUSED {card.card}"
            for line in (first, *(f"  {each}" for each in card.reasons)):
                echo(line)
    unconfirmed = approval.verdict == "pass" and not approval.written
    if not approval.written:
        log("Nothing was written." + (" Look at the cards, then add --confirm." if unconfirmed else ""))
    raise typer.Exit(EXIT_CODES["usage" if unconfirmed else approval.verdict])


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
    form: shared.PlainFormatOption = shared.PlainFormat.TEXT,
) -> None:
    """Say what to improve next, and when to stop. Advice only: it never decides what publishes."""
    from cardgate.score import loop, run, text

    project = shared.project_of(context)
    this = loop.Round.parse(iteration, previous, attempted or (), allow_overrun)
    document = run.score(project, project.out(path), this, jobs)
    if form is shared.PlainFormat.JSON:
        print_json(document)
    else:
        echo(*text.lines(document))
    raise typer.Exit(EXIT_CODES["past the cap" if document.loop.stop == "iteration_cap" else document.gate])

from enum import StrEnum
from typing import Annotated

import typer

from cardgate.cli import options as shared
from cardgate.cli.output import log, print_json
from cardgate.cli.usage import PlainCommand

app = typer.Typer(
    help="See what went where and when, settle an unknown delivery, or send a post again.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


class _Format(StrEnum):
    TEXT = "text"
    JSON = "json"


_Post = Annotated[str, typer.Argument(metavar="POST", help="The post's id.")]
_To = Annotated[str | None, typer.Option(metavar="NAME", help="The destination, if there are several.")]


@app.command("list", cls=PlainCommand)
def list_deliveries(
    context: typer.Context,
    post: Annotated[str | None, typer.Argument(metavar="POST", help="Only this post.")] = None,
    form: Annotated[_Format, typer.Option("--format", help="What to print on stdout.")] = _Format.TEXT,
) -> None:
    """Show what went where, and when."""
    from cardgate.pipeline import bookkeeping, schedule
    from cardgate.publish import wording
    from cardgate.publish.ledger import FORMAT_VERSION
    from cardgate.report.terminal import printable

    project = shared.project_of(context)
    deliveries = bookkeeping.history(project, post, log)
    if form is _Format.JSON:
        print_json({"schema_version": FORMAT_VERSION, "deliveries": deliveries})
    elif deliveries:
        typer.echo("\n".join(map(printable, wording.table(deliveries, schedule.zone(project)))))
    else:
        typer.echo(f"The ledger has nothing on {post}." if post else "Nothing has been published yet.")


@app.command(cls=PlainCommand)
def settle(
    context: typer.Context,
    post: _Post,
    delivered: Annotated[
        bool | None, typer.Option("--delivered/--not-delivered", help="What you found at the destination.")
    ] = None,
    to: _To = None,
) -> None:
    """Say how an unknown delivery turned out."""
    from cardgate.pipeline import bookkeeping

    if delivered is None:
        context.fail("Look at the destination, then say --delivered or --not-delivered.")
    entry = bookkeeping.settle(shared.project_of(context), post, to, log, delivered=delivered)
    outlook = "It will not be sent again." if delivered else "The next publish sends it, unless it is late by then."
    typer.echo(f"{entry.post} is {'' if delivered else 'not '}at {entry.destination}. {outlook}")


@app.command(cls=PlainCommand)
def resend(context: typer.Context, post: _Post, to: _To = None) -> None:
    """Have the next publish send a post that has gone out already, or is late."""
    from cardgate.pipeline import bookkeeping

    entry = bookkeeping.resend(shared.project_of(context), post, to, log)
    typer.echo(f"The next publish sends {entry.post} to {entry.destination}, if it passes and its day has come.")

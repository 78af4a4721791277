from typing import Annotated

import typer

from cardgate.cli import options as shared
from cardgate.cli.options import PlainCommand
from cardgate.cli.output import echo, log, print_json
from cardgate.publish import wording

app = typer.Typer(
    help="See what went where and when, settle an unknown delivery, or send a post again.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


_LIST_VERSION = 1
_Post = Annotated[str, typer.Argument(metavar="POST", help="The post's id.")]
_To = Annotated[str | None, typer.Option(metavar="NAME", help="The destination, if there are several.")]


@app.command("list", cls=PlainCommand)
def list_deliveries(
    context: typer.Context,
    post: Annotated[str | None, typer.Argument(metavar="POST", help="Only this post.")] = None,
    form: shared.PlainFormatOption = shared.PlainFormat.TEXT,
) -> None:
    """Show what went where, and when."""
    from cardgate.publish import amend

    project = shared.project_of(context)
    deliveries = amend.history(project, post)
    if form is shared.PlainFormat.JSON:
        print_json({"schema_version": _LIST_VERSION, "deliveries": deliveries})
    elif deliveries:
        echo(*wording.table(deliveries, project.zone))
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
    from cardgate.publish import amend

    if delivered is None:
        context.fail("Look at the destination, then say --delivered or --not-delivered.")
    entry = amend.settle(shared.project_of(context), post, to, log, delivered=delivered)
    outlook = "It will not be sent again." if delivered else "The next publish sends it, unless it is late by then."
    typer.echo(f"{entry.post} is {'' if delivered else 'not '}at {entry.destination}. {outlook}")


@app.command(cls=PlainCommand)
def resend(context: typer.Context, post: _Post, to: _To = None) -> None:
    """Have the next publish send a post that has gone out already, or is late."""
    from cardgate.publish import amend

    entry = amend.resend(shared.project_of(context), post, to, log)
    typer.echo(f"The next publish sends {entry.post} to {entry.destination}, if it passes and its day has come.")

from typing import Annotated

import typer

from cardgate.cli import options as shared
from cardgate.cli.output import EXIT_CODES, log, print_json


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
    from cardgate.pipeline import approving
    from cardgate.report.terminal import printable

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
                typer.echo(printable(line))
    unconfirmed = approval.verdict == "pass" and not approval.written
    if not approval.written:
        log("Nothing was written." + (" Look at the cards, then add --confirm." if unconfirmed else ""))
    raise typer.Exit(EXIT_CODES["usage" if unconfirmed else approval.verdict])

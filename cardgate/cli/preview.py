from typing import Annotated

import typer

from cardgate.cli import options as shared
from cardgate.cli.output import log

_PORT = typer.Option(min=0, max=65535, metavar="N", help="The port, on this machine only.", show_default="a free one")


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
    from cardgate.pipeline import previewing, rendering

    def ready(address: str) -> None:
        typer.echo(f"Preview at {address} (Ctrl-C stops it)")
        if show:
            typer.launch(address)

    project = shared.project_of(context)
    options = rendering.RenderOptions(project.out(out), jobs, shared.size_of(project, size), selector)
    previewing.preview(project, lambda: project.sources(paths), options, port, ready, log)

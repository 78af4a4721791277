"""Printing and exit codes."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

from cardgate.cli.options import Format

if TYPE_CHECKING:
    from cardgate.results import Report

EXIT_CODES = {"pass": 0, "fail": 1, "usage": 2, "unverified": 3}

_COLORS = {"FAIL": "red", "UNVERIFIED": "yellow", "advice:": "bright_black"}


def log(line: str) -> None:
    typer.echo(line, err=True)


def print_json(document: object) -> None:
    import msgspec

    typer.echo(msgspec.json.encode(document))


def print_report(report: "Report", form: Format, *, quiet: bool = False) -> None:
    if form is Format.JSON:
        print_json(report)
    elif form is Format.MARKDOWN:
        from cardgate.report.markdown import markdown

        typer.echo(markdown(report))
    else:
        from cardgate.report.terminal import lines

        for line in lines(report, quiet=quiet):
            typer.secho(line, fg=_COLORS.get(line.partition(" ")[0]))


@contextmanager
def progress_bar(*, quiet: bool) -> Iterator[Callable[[int, int], None] | None]:
    """Only on a terminal: cron's mail should hold results alone."""
    if quiet or not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Posts", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)

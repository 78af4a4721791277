"""Printing and exit codes."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import msgspec
import typer

from cardgate.cli.options import Format
from cardgate.model.results import Report
from cardgate.publish import wording
from cardgate.publish.states import PublishReport
from cardgate.report import terminal

EXIT_CODES = {"pass": 0, "fail": 1, "usage": 2, "unverified": 3, "past the cap": 4, "undelivered": 5}

_COLORS = {"FAIL": "red", "UNVERIFIED": "yellow", "advice:": "bright_black"}


def log(line: str) -> None:
    typer.echo(line, err=True)


def echo(*lines: str) -> None:
    typer.echo("\n".join(map(terminal.printable, lines)))


def print_json(document: object) -> None:
    typer.echo(msgspec.json.encode(document))


def print_report(report: Report, form: Format, *, quiet: bool = False) -> None:
    if form is Format.JSON:
        print_json(report)
    elif form is Format.MARKDOWN:
        from cardgate.report.markdown import markdown

        typer.echo(markdown(report))
    else:
        for line in terminal.lines(report, quiet=quiet):
            typer.secho(line, fg=_COLORS.get(line.partition(" ")[0]))


def print_publishing(done: PublishReport, form: Format, *, quiet: bool) -> None:
    if form is Format.JSON:
        extras = msgspec.structs.asdict(done)
        report = msgspec.structs.asdict(extras.pop("report"))
        print_json(report | extras | {"notes": (*done.report.notes, *done.notes)})
    else:
        if not done.idle:
            print_report(done.report, form, quiet=quiet)
        said = list(wording.lines(done, quiet=quiet))
        # Indented, the lines are a code block, so nothing in them is read as Markdown.
        for line in ["", *(f"    {line}" for line in said)] if form is Format.MARKDOWN else said:
            echo(line)
    for warning in done.warnings:
        log(warning)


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

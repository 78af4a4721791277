"""Options that several commands share, and help without Python's type names."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from cardgate.model.errors import CardgateError

if TYPE_CHECKING:
    from cardgate.config import Project
    from cardgate.run import RunOptions


class PlainFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"


Sources = Annotated[
    list[str] | None,
    typer.Argument(metavar="PATH", help="Decks or their addresses, HTML files or folders.", show_default="cards/"),
]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="The output folder.", show_default="out/")]
FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="What to print on stdout.")]
PlainFormatOption = Annotated[
    PlainFormat, typer.Option("--format", case_sensitive=False, help="What to print on stdout.")
]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Print nothing unless something is wrong.")]
Jobs = Annotated[
    int | None, typer.Option("--jobs", "-j", min=1, metavar="N", help="Cores to use.", show_default="all available")
]
SizeOption = Annotated[
    str, typer.Option("--size", metavar="SIZE", help="For cards that state none: 1080x1350, or a preset.")
]
Selector = Annotated[str, typer.Option(metavar="CSS", help="The card within each page. Each match is a slide.")]


_ARGUMENT_TYPE = re.compile(r"^(  [A-Z]+) <\S+>", re.MULTILINE)


class PlainCommand(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [re.sub("[{}]", "", piece) for piece in super().collect_usage_pieces(ctx)]

    def get_help(self, ctx: Any) -> str:
        return _ARGUMENT_TYPE.sub(r"\1", super().get_help(ctx))


def project_of(context: typer.Context) -> "Project":
    from cardgate.config import Project

    return Project.find(_start(context))


def _start(context: typer.Context) -> Path:
    return Path(context.find_root().params["project"] or Path.cwd())


@contextmanager
def failure_on_the_page(context: typer.Context, out: Path | None) -> Iterator[None]:
    """Or the page of an earlier run would go on saying that all is well."""
    try:
        yield
    except Exception as error:
        from cardgate.config import find_root
        from cardgate.report.stamp import restamp

        problem = str(error) if isinstance(error, CardgateError) else f"It stopped with {type(error).__name__}."
        restamp(out or find_root(_start(context)) / "out", problem)
        raise


def run_options(
    project: "Project",
    out: Path | None,
    jobs: int | None,
    size: str,
    selector: str,
    shard: tuple[int, int] | None = None,
) -> "RunOptions":
    from cardgate.config.sizes import checked_option
    from cardgate.run import RunOptions

    return RunOptions(project.out(out), jobs, checked_option(project.config, size), selector, shard)

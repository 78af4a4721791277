"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from cardgate.config import Project


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"


Sources = Annotated[
    list[Path] | None, typer.Argument(metavar="PATH", help="Decks, HTML files or folders.", show_default="cards/")
]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="The output folder.", show_default="out/")]
FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="What to print on stdout.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Print nothing unless something is wrong.")]
Jobs = Annotated[
    int | None, typer.Option("--jobs", "-j", min=1, metavar="N", help="Cores to use.", show_default="all available")
]
SizeOption = Annotated[
    str, typer.Option("--size", metavar="SIZE", help="For cards that state none: 1080x1350, or a preset.")
]
Selector = Annotated[str, typer.Option(metavar="CSS", help="The card within each page. Each match is a slide.")]


def project_of(context: typer.Context) -> "Project":
    from cardgate.config import Project

    return Project.find(context.find_root().params["project"] or Path.cwd())


def size_of(project: "Project", size: str) -> str:
    from cardgate.render.sizes import checked_option

    return checked_option(project.config, size)

"""Builds the options in docs/commands.md from the command itself. Run this file to rewrite them."""

from pathlib import Path

from typer.testing import CliRunner

from cardgate.cli import app

PAGE = Path(__file__).parents[2] / "docs/commands.md"
MARK = "## Options\n"
COMMANDS = [
    "",
    "init",
    "render",
    "check",
    "capacity",
    "publish",
    "ledger list",
    "ledger settle",
    "ledger resend",
    "preview",
    "approve",
    "score",
]


def page():
    helps = [
        CliRunner().invoke(app, [*name.split(), "--help"], prog_name="cardgate", terminal_width=110).output
        for name in COMMANDS
    ]
    return PAGE.read_text().partition(MARK)[0] + MARK + "".join(f"\n```text\n{text}```\n" for text in helps)


if __name__ == "__main__":
    PAGE.write_text(page())

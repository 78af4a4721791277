"""`cardgate ledger`."""

import typer

app = typer.Typer(help="See what went where and when, settle an unknown delivery, or send a post again.")

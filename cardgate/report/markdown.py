"""A report as Markdown, for pull requests and notifications."""

from cardgate.report.terminal import lines
from cardgate.results import Report


def markdown(report: Report) -> str:
    return "\n".join(lines(report))

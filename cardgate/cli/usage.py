"""Help without Python's type names."""

import re
from typing import Any

from typer.core import TyperCommand

_ARGUMENT_TYPE = re.compile(r"^(  [A-Z]+) <\S+>", re.MULTILINE)


class PlainCommand(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [re.sub("[{}]", "", piece) for piece in super().collect_usage_pieces(ctx)]

    def get_help(self, ctx: Any) -> str:
        return _ARGUMENT_TYPE.sub(r"\1", super().get_help(ctx))

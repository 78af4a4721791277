"""The starter project: the templates, sample cards and config that `init` copies."""

from pathlib import Path

_PACKAGED = Path(__file__).parent / "starter_files"
# A wheel carries the files inside the package; a checkout has them at its top.
STARTER = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parent.parent

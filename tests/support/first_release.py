"""The first release, taken from the repository's history, to make what its users have stored."""

import io
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

COMMIT = "a5b4e53"


def first_release(folder):
    """The command that runs it."""
    archive = subprocess.run(
        ["git", "archive", COMMIT], cwd=Path(__file__).parents[2], capture_output=True, check=False
    )
    if archive.returncode:
        pytest.skip(f"this copy of the repository does not have {COMMIT} in its history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return [
        sys.executable,
        "-c",
        f"import sys; sys.path.insert(0, {str(folder)!r}); from cardgate.cli import main; main()",
    ]

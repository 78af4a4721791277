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
    # Its --project does not work with the Typer that is pinned, so it is started in the project instead.
    setting = f"import os, sys; sys.path.insert(0, {str(folder)!r}); os.chdir(sys.argv.pop(2)); del sys.argv[1]"
    return [sys.executable, "-c", f"{setting}; from cardgate.cli import main; main()"]

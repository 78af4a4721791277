"""Every test drives the real command, and the real browser."""

import pytest
from command import run_cardgate


@pytest.fixture
def cardgate(tmp_path):
    """Runs the command in an empty folder."""
    return lambda *arguments, env=None: run_cardgate(*arguments, cwd=tmp_path, env=env)


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write

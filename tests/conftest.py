"""Every test drives the real command, and the real browser."""

import pytest
from command import run_cardgate


@pytest.fixture(autouse=True, scope="session")
def _own_state_folder(tmp_path_factory):
    """Spare ledgers and the canary's result stay out of the home folder of whoever runs the tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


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

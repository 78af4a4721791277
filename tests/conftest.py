"""Every test drives the real command, and the real browser."""

import json
import subprocess
import sys
from dataclasses import dataclass

import pytest


@dataclass
class Run:
    code: int
    stdout: str
    stderr: str

    @property
    def report(self):
        return json.loads(self.stdout)

    @property
    def cards(self):
        return {card["id"]: card for card in self.report["cards"]}


def run_cardgate(*arguments, cwd, env=None):
    command = [sys.executable, "-m", "cardgate", *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=600, check=False)
    assert "Traceback" not in done.stderr, done.stderr
    assert "crashed:" not in done.stderr, done.stderr
    return Run(done.returncode, done.stdout, done.stderr)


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

"""Runs the real command."""

import json
import subprocess
import sys
from dataclasses import dataclass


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

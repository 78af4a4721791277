"""Publishing under signals, overlap, a full disk and another user."""

import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

import pytest
from publishing_support import Site, finish, first_line, script, states, wait_until

from cardgate.capture.installed import find_browsers

REPOSITORY = Path(__file__).parents[2]
POSTER = 'destinations.poster.command = ["./post.sh"]\n'
# It stops between the slides until the test lets it go on.
HALTING = "cat >> posted; touch begun; until [ -e go ]; do sleep 0.02; done; echo; cat .cardgate/*/*/02* > last"


def halted(root: Path, config: str = "") -> tuple[Site, subprocess.Popen[str]]:
    site = Site(root, POSTER + config)
    script(root, HALTING)
    site.post("a", "First slide", "Second slide")
    run = site.start("publish")
    wait_until((root / "begun").exists)
    return site, run


def test_a_command_outlives_a_killed_run_with_its_files(tmp_path: Path) -> None:
    site, run = halted(tmp_path)
    run.kill()
    finish(run)
    assert states(site.publish(code=5)) == {"a>poster": "unknown"}
    assert "still running" in site.run("ledger", "settle", "a", "--not-delivered", code=2)[1]
    (tmp_path / "go").touch()
    wait_until(lambda: (tmp_path / "last").exists() and (tmp_path / "last").read_bytes().startswith(b"\x89PNG"))
    site.run("ledger", "settle", "a", "--delivered")
    site.publish()
    assert (len(site.lines("posted")), list(tmp_path.glob(".cardgate/*.outbox/*"))) == (1, [])


def test_an_orphaned_command_still_meets_its_timeout(tmp_path: Path) -> None:
    site, run = halted(tmp_path, "destinations.poster.timeout = 2")
    run.kill()
    finish(run)

    def settled() -> bool:
        attempt = site.start("ledger", "settle", "a", "--not-delivered")
        finish(attempt)
        return attempt.returncode == 0

    wait_until(settled)
    assert not (tmp_path / "last").exists()


def test_sigterm_finishes_the_delivery_in_hand_and_starts_no_other(tmp_path: Path) -> None:
    site, run = halted(tmp_path, 'destinations.second.command = ["/bin/sh", "-c", "cat >> posted"]')
    run.terminate()
    (tmp_path / "go").touch()
    assert "Traceback" not in finish(run)[1]
    assert run.returncode in (-signal.SIGTERM, 128 + signal.SIGTERM)
    assert states(site.publish()) == {"a>second": "delivered"}
    assert len(site.lines("posted")) == 2


def test_sigterm_does_not_wait_for_a_stuck_command(tmp_path: Path) -> None:
    site, run = halted(tmp_path)
    run.terminate()
    finish(run)
    (tmp_path / "go").touch()
    assert states(site.publish(code=5)) == {"a>poster": "unknown"}


def test_a_second_run_waits_for_the_first(tmp_path: Path) -> None:
    site, first = halted(tmp_path)
    second = site.start("publish")
    assert second.stderr is not None
    assert "Waiting" in first_line(second.stderr)
    site.configure(POSTER + "publish.lock_timeout = 0.1")
    assert "still holds" in site.run("publish", code=3)[1]
    (tmp_path / "go").touch()
    for run in (first, second):
        finish(run)
    assert (first.returncode, second.returncode, len(site.lines("posted"))) == (0, 0, 1)


def test_runs_killed_at_random_post_nothing_twice_or_in_part() -> None:
    command = [sys.executable, REPOSITORY / "benchmarks/kill_publish.py", "--runs", "6", "--seed", "3"]
    result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, timeout=600).stdout)
    assert (result["killed"], result["faults"]) == (6, [])


def on_a_small_disk(site: Site, folder: str, before: str) -> None:
    """Have the next runs find a real 1 MB disk at `folder`. What they leave on it is copied to `kept`."""
    if (
        not shutil.which("unshare")
        or subprocess.run(["unshare", "-rm", "mount", "-t", "tmpfs", "x", site.root]).returncode
    ):
        pytest.skip("mounting a small disk needs Linux user namespaces")
    (site.root / folder).mkdir(exist_ok=True)
    steps = f'cd "$0"; mount -t tmpfs -o size=1m x {folder}; {before}; "$@"; code=$?; cp -r {folder} kept; exit $code'
    site.program = ["unshare", "-rm", "sh", "-c", steps, site.root, *site.program]


@pytest.mark.parametrize(("folder", "code"), [("published", 5), (".cardgate", 3), ("out", 3)])
def test_a_full_disk_sends_nothing_and_the_next_run_recovers(tmp_path: Path, folder: str, code: int) -> None:
    site = Site(tmp_path)
    site.post("launch")
    plain = site.program
    on_a_small_disk(site, folder, f"cat /dev/zero > {folder}/filler")
    assert "space" in "".join(site.run("publish", code=code))
    assert [*site.published(), *tmp_path.glob("kept/launch"), *tmp_path.glob("kept/.cardgate-draft*")] == []
    site.program = plain
    assert states(site.publish()) == {"launch>site": "delivered"}


def test_an_outcome_is_recorded_in_the_room_that_its_intent_took(tmp_path: Path) -> None:
    site = Site(tmp_path, POSTER)
    script(tmp_path, "cat >> posted; cat /dev/zero > .cardgate/filler; true")
    site.post("a")
    on_a_small_disk(site, ".cardgate", "true")
    assert states(site.publish()) == {"a>poster": "delivered"}
    assert [path.name for path in tmp_path.glob("kept/ledger.sqlite*") if "journal" in path.name] == []


def test_a_disk_that_fills_mid_delivery_leaves_it_unknown_and_sends_no_more(tmp_path: Path) -> None:
    site = Site(tmp_path, POSTER)
    # The journal's room is taken too, or the outcome would still fit in it.
    script(tmp_path, "cat >> posted; rm .cardgate/*-journal; cat /dev/zero > .cardgate/filler; true")
    site.post("a")
    site.post("b")
    plain = site.program
    on_a_small_disk(site, ".cardgate", "true")
    outcome = states(site.publish(code=5))
    assert outcome["a>poster"] == "unknown"
    shutil.copytree(tmp_path / "kept", tmp_path / ".cardgate", dirs_exist_ok=True)
    script(tmp_path, "cat >> posted")
    site.program = plain
    assert states(site.publish(code=5))["a>poster"] == "unknown"
    assert [each["post"] for each in site.lines("posted")] == ["a", "b"]


def test_an_ordinary_user_publishes_with_the_sandbox_on() -> None:
    # Not tmp_path, whose parents only their owner may enter.
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder))
        site.post("launch")
        script(site.root, f'echo "$@" > {folder}/switches; exec "{find_browsers("", site.root)[0]}" "$@"', "browser.sh")
        site.environment = {"CARDGATE_BROWSER": f"{folder}/browser.sh"}
        user: dict[str, Any] = {}
        if os.geteuid() == 0:
            user = {"user": 65534, "group": 65534, "extra_groups": []}
            os.chown(folder, 65534, 65534)
            # Root's own interpreter may be in root's home, so the system's runs the same packages.
            python = Path("/usr/bin/python{}.{}".format(*sys.version_info))
            if not python.exists() or not all(each.stat().st_mode & 1 for each in (REPOSITORY, *REPOSITORY.parents)):
                pytest.skip("another user cannot reach this checkout, or a Python of its version")
            site.program = [python, "-m", "cardgate"]
            site.environment["PYTHONPATH"] = f"{REPOSITORY}:{sysconfig.get_path('purelib')}"
        assert states(site.publish(**user)) == {"launch>site": "delivered"}
        assert "--no-sandbox" not in (site.root / "switches").read_text()

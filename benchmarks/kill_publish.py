"""Kills `cardgate publish` at random moments, some runs overlapping, and audits what the destinations received.

    python benchmarks/kill_publish.py [--runs 1000] [--seed 1] [--networks]

Carousels go to a folder, a bucket, a command and a webhook, and with --networks to stand-ins for the five networks too.
It prints its counts as JSON, and exits 1 if a post arrived twice or in part, a rejected one arrived, one is neither
delivered nor reported as unknown, or anything was left behind.
"""

import argparse
import hashlib
import json
import logging
import os
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import boto3
from moto.backends import get_backend
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug import Request, Response
from werkzeug.serving import make_server

sys.path.append(str(Path(__file__).parents[1] / "tests/support"))
import stand_ins

SLIDES = 3
NETWORKS = ("Bluesky", "Mastodon", "Instagram", "Linkedin", "Telegram")
SELF_SETTLING = ("site", "bucket", "Bluesky", "Mastodon", "Instagram")
RUNS_PER_PROJECT = 50
DESTINATIONS = ("site", "bucket", "poster", "hook")
TEMPLATE = """<meta name="card-size" content="400x300">
<body style="margin:40px;background:#fff;color:#111;font:28px sans-serif;white-space:nowrap">{{ title }}</body>"""
CONFIG = """
destinations.site.folder = "published"
destinations.bucket = {{bucket = "cards", endpoint = "{url}", public_url = "{url}/cards"}}
destinations.poster.command = ["{python}", "-IS", "poster.py"]
destinations.hook.webhook = "{url}/hook"
"""
# Like a real poster, it uploads slide by slide, so a fault part-way would show.
POSTER = """import hashlib, json, sys, time
post = json.load(sys.stdin)
with open("posted.log", "a", buffering=1) as log:
    for path, file in zip(post["images"], post["files"]):
        time.sleep(0.02)
        intact = hashlib.sha256(open(path, "rb").read()).hexdigest() == file["sha256"]
        print(post["post"], file["slide"] if intact else 0, file=log)
"""


class Trial:
    def __init__(self, root: Path, networks: dict[str, Any]) -> None:
        self.root, self.networks = root, networks
        self.posts: list[str] = []
        self.arrivals: list[tuple[str, str, bool]] = []  # destination, post, whole
        self.faults: set[str] = set()
        self.sending = threading.Event()
        self._s3 = DomainDispatcherApplication(create_backend_app)
        self.server = make_server("127.0.0.1", 0, self._serve, threaded=True)
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{self.server.server_port}"
        for folder in ("cards", "templates", "tmp"):
            (root / folder).mkdir()
        (root / "templates/plain.html").write_text(TEMPLATE)
        (root / "cardgate.toml").write_text(
            CONFIG.format(url=url, python=sys.executable)
            + "".join(f"[destinations.{name}]\n{each.settings()}" for name, each in networks.items())
        )
        if networks:
            networks["Instagram"].fetch = lambda address: self._read(address.removeprefix(url))
        (root / "poster.py").write_text(POSTER)
        (root / "posted.log").touch()
        self._write_post("broken", "Far too long for the card " * 4)
        self._bucket = boto3.client(
            "s3", "us-east-1", endpoint_url=url, aws_access_key_id="local", aws_secret_access_key="local"
        )
        get_backend("s3").reset()  # it outlives a server, with the last project's posts in it
        self._bucket.create_bucket(Bucket="cards")

    def add_post(self) -> None:
        self.posts.append(f"post-{len(self.posts)}")
        self._write_post(self.posts[-1], self.posts[-1])

    def start(self, stdout: int = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
        environment = {
            "PATH": os.environ["PATH"],
            "TMPDIR": str(self.root / "tmp"),
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        environment |= dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), "local")
        environment |= dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"), os.devnull)
        environment["NETWORK_TOKEN"] = stand_ins.TOKEN
        command = [Path(sys.executable).with_name("cardgate"), "publish", "--format", "json", "--quiet"]
        return subprocess.Popen(command, cwd=self.root, env=environment, stdout=stdout, start_new_session=True)

    def finish(self) -> dict[str, Any]:
        return dict(json.loads(self.start(subprocess.PIPE).communicate()[0]))

    def shelved(self) -> Iterator[tuple[str, str, bool]]:
        for post in (self.root / "published").glob("[!.]*"):
            whole = False
            with suppress(OSError, ValueError):
                manifest = json.loads((post / "manifest.json").read_bytes())
                whole = _is_whole(manifest, [(post / name).read_bytes() for name in manifest["images"]])
            yield "site", post.name.partition(".")[0], whole

    def received(self) -> list[tuple[str, str, bool]]:
        slides: dict[str, list[int]] = {}
        for line in (self.root / "posted.log").read_text().splitlines():
            slides.setdefault(line.split()[0], []).append(int(line.split()[1]))
        posted = [
            ("poster", post, numbers[start : start + SLIDES] == list(range(1, SLIDES + 1)))
            for post, numbers in slides.items()
            for start in range(0, len(numbers), SLIDES)
        ]
        online = [
            (name, post.caption, len(post.files) == (1 if name == "Linkedin" else SLIDES))
            for name, network in self.networks.items()
            for post in network.posts
        ]
        return [*self.shelved(), *self.arrivals, *posted, *online]

    def processes(self) -> list[str]:
        """Those that inherited this trial's environment. Only Linux can tell."""
        found = []
        for environment in Path("/proc").glob("[0-9]*/environ"):
            with suppress(OSError):
                found += [environment.parent.name] * (bytes(self.root / "tmp") in environment.read_bytes())
        return found

    def _write_post(self, post: str, title: str) -> None:
        slides = [{"title": f"{title} slide {number}"} for number in range(1, SLIDES + 1)]
        (self.root / f"cards/{post}.json").write_text(
            json.dumps({"template": "plain", "caption": post, "slides": slides})
        )

    def _serve(self, environ: dict[str, Any], start: Callable[..., Any]) -> Any:
        request = Request(environ)
        if request.path == "/hook":
            # A request that was cut short fails to parse, as it would at any server.
            with suppress(Exception):
                manifest = json.loads(request.form["manifest"])
                images = [file.read() for file in request.files.getlist("images")]
                self.arrivals.append(("hook", manifest["post"], _is_whole(manifest, images)))
            time.sleep(0.04)
            return Response()(environ, start)
        answer = Response.from_app(self._s3, environ, buffered=True)
        if request.method == "PUT":
            self.sending.set()
            if request.path.endswith("manifest.json") and answer.status_code == 200:
                manifest = json.loads(self._read(request.path))
                images = [self._read(urlsplit(url).path) for url in manifest["images"]]
                self.arrivals.append(("bucket", manifest["post"], _is_whole(manifest, images)))
        return answer(environ, start)

    def _read(self, path: str) -> bytes:
        return bytes(self._bucket.get_object(Bucket="cards", Key=path.removeprefix("/cards/"))["Body"].read())


def _is_whole(manifest: dict[str, Any], images: list[bytes]) -> bool:
    digests = [hashlib.sha256(image).hexdigest() for image in images]
    return len(images) == SLIDES and digests == [file["sha256"] for file in manifest["files"] if "slide" in file]


def kill_one(trial: Trial, duration: float, sending_time: float, chance: random.Random) -> bool:
    """Start a run and kill it. False if it ended first."""
    with trial.start() as run:
        # Sending is a small part of a run, and the part that matters, so most kills are aimed at it.
        if chance.random() < 0.7:
            while run.poll() is None and not trial.sending.wait(0.01):
                pass
            duration = sending_time
        try:
            run.wait(chance.uniform(0, duration))
        except subprocess.TimeoutExpired:
            chance.choice([os.kill, os.killpg])(run.pid, chance.choice([signal.SIGKILL] * 3 + [signal.SIGTERM]))
            return True
        if run.returncode not in (1, 5):
            trial.faults.add(f"a run exited with {run.returncode}")
    return False


def measure(trial: Trial, runs: int, seed: int) -> dict[str, Any]:
    chance = random.Random(seed)
    trial.add_post()
    trial.add_post()
    started = time.monotonic()
    with trial.start() as clean:
        trial.sending.wait(120)
        first_send = time.monotonic()
        clean.communicate()
    duration, sending_time = time.monotonic() - started, time.monotonic() - first_send
    killed = overlapping = 0
    while killed < runs:
        trial.add_post()
        trial.sending.clear()
        dice = [random.Random(chance.random()) for _ in range(min(chance.choice([1, 1, 2, 3]), runs - killed))]
        with ThreadPoolExecutor() as pool:
            kills = sum(pool.map(partial(kill_one, trial, duration, sending_time), dice))
        killed += kills
        # The moments follow the machine's load: sooner after a run that ended first, else a little later.
        pace = 0.98 ** (6 * (len(dice) - kills) - kills)
        duration, sending_time = duration * pace, sending_time * pace
        overlapping += kills * (len(dice) > 1)
        trial.faults |= {f"{post} in part at site" for _, post, whole in trial.shelved() if not whole}
    trial.finish()
    report = trial.finish()
    unknown = {(each["destination"], each["post"]) for each in report["deliveries"] if each["state"] == "unknown"}
    received = trial.received()
    counts = Counter((destination, post) for destination, post, _ in received)
    owed = {(destination, post) for destination in (*DESTINATIONS, *trial.networks) for post in trial.posts}
    left = [*trial.root.glob("published/.*"), *trial.root.glob(".cardgate/*.outbox/*"), *trial.root.glob("tmp/*")]
    trial.faults |= {f"{post} twice at {where}" for (where, post), count in counts.items() if count > 1}
    trial.faults |= {f"{post} in part at {where}" for where, post, whole in received if not whole}
    trial.faults |= {f"{post} should not be at {where}" for where, post in counts.keys() - owed}
    trial.faults |= {f"{post} lost on the way to {where}" for where, post in owed - counts.keys() - unknown}
    trial.faults |= {f"{post} not settled at {where}" for where, post in unknown if where in SELF_SETTLING}
    trial.faults |= {f"left behind: {each}" for each in (*left, *trial.processes())}
    return {
        "killed": killed,
        "overlapping": overlapping,
        "posts": len(trial.posts),
        "owed": len(owed),
        "delivered": len(owed - unknown),
        "unknown": len(unknown),
        "unknown_that_arrived": len(unknown & counts.keys()),
        "faults": sorted(trial.faults),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--networks", action="store_true")
    arguments = parser.parse_args()
    logging.getLogger("werkzeug").disabled = True
    counts: Counter[str] = Counter()
    faults = []
    for done in range(0, arguments.runs, RUNS_PER_PROJECT):
        with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
            kinds = NETWORKS if arguments.networks else ()
            networks = {kind: stack.enter_context(stand_ins.running(getattr(stand_ins, kind)())) for kind in kinds}
            result = measure(
                Trial(Path(folder), networks), min(RUNS_PER_PROJECT, arguments.runs - done), arguments.seed + done
            )
        faults += result.pop("faults")
        counts.update(result)
        print(f"{counts['killed']} killed, {len(faults)} faults {faults[:3] or ''}", file=sys.stderr)
    print(json.dumps({**counts, "faults": faults}, indent=2))
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())

"""The publisher against real folders, scripts, web servers and an S3 server."""

import email.policy
import hashlib
import json
import os
import shutil
import socket
import sqlite3
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import boto3
import pytest
from moto.server import DomainDispatcherApplication, create_backend_app
from publishing_support import Receiver, Reply, receiver, script, serving
from werkzeug.serving import make_server

from cardgate.config import Config, Project
from cardgate.config.sizes import sizes_taken
from cardgate.model.cards import BadPost, Card, Size
from cardgate.model.results import CardResult, Document
from cardgate.publish import destinations, notify, wording
from cardgate.publish.ledger import Ledger, LedgerError, open_ledger
from cardgate.publish.payload import PassedPost
from cardgate.publish.publisher import Publisher
from cardgate.publish.states import TRANSITIONS, Delivery
from cardgate.redact import Secrets
from cardgate.store import files

CAPTION = 'Olá "you"\n$(reboot) & <b>'


@pytest.fixture(autouse=True)
def local_only(monkeypatch: pytest.MonkeyPatch) -> None:
    for name in list(os.environ):
        if name.startswith("AWS_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
        monkeypatch.setenv(name, os.devnull)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "local-id")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "local-secret")


@pytest.fixture
def hook() -> Iterator[Receiver]:
    with receiver() as running:
        yield running


def passed(post: str = "launch", slides: int = 2, sizes: tuple[str, ...] = ("40x50",)) -> PassedPost:
    cards, contents = [], {"all.pdf": b"%PDF"}
    for size in sizes:
        for number in range(1, slides + 1):
            name = f"{size}-{number}.png"
            file = files.describe(name, contents.setdefault(name, f"picture {number} {size}".encode()))
            known: dict[str, Any] = {
                "viewport": size,
                "caption": CAPTION,
                "alt": f"alt {number}",
                "files": (file,),
            }
            cards.append(CardResult(f"{post}/{number}", "", file.path, "pass", (), (), post, number, **known))
    return PassedPost(cards, [Document(post, sizes[0], files.describe("all.pdf", b"%PDF"))], contents)


@contextmanager
def office(root: Path, destination: str, name: str = "to") -> Iterator[tuple[Publisher, Ledger]]:
    (root / "cardgate.toml").write_text(f"[destinations.{name}]\n{destination}")
    project = Project.find(root)
    configured = destinations.configured(project)
    with open_ledger(project, configured, writing=True) as ledger:
        yield Publisher(configured, ledger), ledger


def deliver(root: Path, destination: str, post: PassedPost | None = None, round: int = 1) -> Delivery:
    post = post or passed()
    with office(root, destination) as (publisher, ledger):
        outcome = publisher.deliver(Delivery(post.cards[0].post, "to", round=round), post)
        publisher.tidy()
        assert ledger.get(outcome.post, "to") == outcome
    return outcome


def closed_port() -> socket.socket:
    """A port of our own that refuses connections."""
    bound = socket.socket()
    bound.bind(("127.0.0.1", 0))
    return bound


FOLDER = 'folder = "site"'


def test_a_folder_gets_the_bytes_in_slide_order(tmp_path: Path) -> None:
    assert deliver(tmp_path, FOLDER, passed(slides=11)).state == "delivered"
    [post] = (tmp_path / "site").iterdir()
    manifest = json.loads((post / "manifest.json").read_text())
    assert manifest["images"] == sorted(path.name for path in post.glob("*.png"))
    assert [(post / name).read_text() for name in manifest["images"]] == [f"picture {n} 40x50" for n in range(1, 12)]
    assert manifest["alts"] == [f"alt {n}" for n in range(1, 12)]
    assert (post / manifest["documents"][0]).read_bytes() == b"%PDF"
    assert manifest["caption"] == (post / "caption.txt").read_text() == CAPTION


def test_a_file_changed_after_the_gate_is_not_sent(tmp_path: Path) -> None:
    post = passed()
    post.contents["40x50-2.png"] = b"another picture"
    assert deliver(tmp_path, FOLDER, post).state == "refused"
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize("content", [{}, {"notes.txt": "mine"}, {"manifest.json": '{"name": "my app"}'}])
def test_a_users_folder_of_the_same_name_is_left_alone(tmp_path: Path, content: dict[str, str]) -> None:
    own = tmp_path / "site/launch"
    own.mkdir(parents=True)
    for name, text in content.items():
        (own / name).write_text(text)
    outcome = deliver(tmp_path, FOLDER)
    assert (outcome.state, "already exists" in outcome.detail) == ("refused", True)
    assert {path.name: path.read_text() for path in own.iterdir()} == content


def test_an_id_stays_a_name_and_a_second_round_replaces_nothing(tmp_path: Path) -> None:
    post = passed("../up")
    first, second = (Path(deliver(tmp_path, FOLDER, post, round).detail) for round in (1, 2))
    assert sorted((tmp_path / "site").iterdir()) == [first, second]


@pytest.mark.parametrize(
    ("reached", "state"), [("draft", "refused"), ("rename", "delivered"), ("collection", "unknown")]
)
def test_a_folder_settles_a_killed_run_by_looking(tmp_path: Path, reached: str, state: str) -> None:
    with office(tmp_path, FOLDER) as (publisher, ledger):
        [intent] = ledger.record(Delivery("launch", "to", "unknown"))
        send = destinations.configured(Project.find(tmp_path))["to"].prepare(passed().pack(intent, {}, ""))
        if reached != "draft":
            send()
        if reached == "collection":
            shutil.rmtree(tmp_path / "site/launch")
        publisher.settle_by_looking()
        publisher.tidy()
        assert [entry.state for entry in ledger.history()] == [state]
    assert not list((tmp_path / "site").glob(".*"))


def test_a_destination_gets_only_its_sizes(tmp_path: Path) -> None:
    cards = [Card("a", "a", Size.parse(size)) for size in ("40x50", "40x50@2x", "60x30@2x")]
    config = Config(destinations={"some": {"sizes": ["40x50", "60x30"]}, "none": {"sizes": ["9x9"]}, "all": {}})
    taken = [sizes_taken(config, name, cards) for name in config.destinations]
    assert taken == [{"40x50", "60x30@2x"}, set(), {"40x50", "40x50@2x", "60x30@2x"}]
    post = passed(slides=1, sizes=("40x50", "60x30@2x")).at({"60x30@2x"})
    assert ([card.viewport for card in post.cards], post.documents) == (["60x30@2x"], [])


def test_a_command_reads_private_copies_that_are_then_removed(tmp_path: Path) -> None:
    script(tmp_path, 'cat > got.json; cat .cardgate/*.outbox/*/*.png > pictures; echo "id $1"')
    outcome = deliver(tmp_path, 'command = ["./post.sh", "$HOME;"]')
    got = json.loads((tmp_path / "got.json").read_text())
    assert (outcome.state, outcome.detail, got["post"], got["caption"]) == ("delivered", "id $HOME;", "launch", CAPTION)
    assert (tmp_path / "pictures").read_text() == "picture 1 40x50picture 2 40x50"
    assert [(Path(path).is_absolute(), Path(path).exists()) for path in got["images"]] == [(True, False)] * 2


@pytest.mark.parametrize(
    ("body", "more", "state"),
    [
        ("exit 75", "", "refused"),
        ("exit 1", "", "unknown"),
        ("exit 1", "refusal_codes = [1]", "refused"),
        ("no-such-program", "", "unknown"),
        ("kill -9 $$", "", "unknown"),
        (None, "", "refused"),
    ],
)
def test_only_a_commands_clear_refusal_is_a_refusal(tmp_path: Path, body: str | None, more: str, state: str) -> None:
    if body:
        script(tmp_path, body)
    assert deliver(tmp_path, f'command = ["./post.sh"]\n{more}').state == state


def test_a_timeout_is_unknown_and_ends_the_commands_children(tmp_path: Path) -> None:
    os.mkfifo(tmp_path / "alive")
    with os.fdopen(os.open(tmp_path / "alive", os.O_RDONLY | os.O_NONBLOCK), "rb") as alive:
        script(tmp_path, "sleep 600 > alive & wait")
        outcome = deliver(tmp_path, 'command = ["./post.sh"]\ntimeout = 0.5')
        os.set_blocking(alive.fileno(), True)
        assert alive.read() == b""
    assert (outcome.state, outcome.detail) == ("unknown", "./post.sh was stopped after 0.5 s.")


def test_a_webhook_gets_one_multipart_request(tmp_path: Path, hook: Receiver, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PIN", "opensesame\n")
    outcome = deliver(tmp_path, f'webhook = "{hook.url}"\nheaders = {{Authorization = "Bearer ${{PIN}}"}}')
    [request] = hook.requests
    head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
    message = email.message_from_bytes(head + request.body, policy=email.policy.HTTP)
    parts = [(p.get_param("name", header="content-disposition"), p.get_payload(decode=True)) for p in message.walk()]
    assert parts[1:3] == [("post", b"launch"), ("caption", CAPTION.encode())]
    assert json.loads(parts[3][1])["alts"] == ["alt 1", "alt 2"]
    assert parts[4:] == [("images", b"picture 1 40x50"), ("images", b"picture 2 40x50"), ("documents", b"%PDF")]
    assert (outcome.state, request.headers["Authorization"]) == ("delivered", "Bearer opensesame")


@pytest.mark.parametrize(
    ("status", "state"),
    [(202, "delivered")]
    + [(status, "refused") for status in (301, 308, 400, 401, 404, 413, 429)]
    + [(status, "unknown") for status in (302, 303, 409, 500, 502, 503, 504, "hang up", "stall")],
)
def test_each_answer_of_a_webhook(tmp_path: Path, hook: Receiver, status: int | str, state: str) -> None:
    hook.replies.append(Reply(status, {"Location": hook.url}))
    timeout = 1.5 if status == "stall" else 60
    assert deliver(tmp_path, f'webhook = "{hook.url}"\ntimeout = {timeout}').state == state
    assert len(hook.requests) == 1


def test_a_webhook_that_is_down_or_unset_is_a_refusal(tmp_path: Path) -> None:
    with closed_port() as port:
        assert deliver(tmp_path, f'webhook = "http://127.0.0.1:{port.getsockname()[1]}"').state == "refused"
    outcome = deliver(tmp_path, 'webhook = "${NO_SUCH_VARIABLE}"')
    assert (outcome.state, "NO_SUCH_VARIABLE is not set" in outcome.detail) == ("refused", True)


def test_a_short_retry_after_is_waited_for_with_the_same_key(tmp_path: Path, hook: Receiver) -> None:
    hook.replies += [Reply(429, {"Retry-After": "1"}), Reply(503, {"Retry-After": "0"})]
    assert deliver(tmp_path, f'webhook = "{hook.url}"').state == "delivered"
    deliver(tmp_path, f'webhook = "{hook.url}"', round=2)
    first, second, third, again = (request.headers["Idempotency-Key"] for request in hook.requests)
    assert first == second == third != again
    assert hook.requests[1].at - hook.requests[0].at >= 1


@pytest.mark.parametrize("as_date", [False, True])
def test_a_long_retry_after_holds_other_posts_and_runs(tmp_path: Path, hook: Receiver, as_date: bool) -> None:
    hook.replies.append(Reply(429, {"Retry-After": formatdate(time.time() + 3600, usegmt=True) if as_date else "3600"}))
    outcomes = [deliver(tmp_path, f'webhook = "{hook.url}"', passed(post)) for post in ("one", "two")]
    assert ([outcome.state for outcome in outcomes], len(hook.requests)) == (["refused", "refused"], 1)


def test_echoed_secrets_do_not_reach_the_ledger(
    tmp_path: Path, hook: Receiver, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("HOOK", f"{hook.url}/t0psecretpath")
    monkeypatch.setenv("SHOP_TOKEN", "opensesame")
    monkeypatch.setenv("BROKEN", "opensesame\nX: y")
    hook.replies.append(Reply(404, body=b"Cannot POST /t0psecretpath"))
    script(tmp_path, 'echo "failed with $SHOP_TOKEN" >&2; exit 75')
    assert deliver(tmp_path, 'webhook = "${HOOK}"').detail.endswith("Cannot POST /<redacted>.")
    assert deliver(tmp_path, 'command = ["./post.sh"]').detail.endswith("failed with <redacted>")
    assert deliver(tmp_path, 'webhook = "${HOOK}"\nheaders = {X-Pin = "${BROKEN}"}').state == "refused"
    stored = (tmp_path / ".cardgate/ledger.sqlite").read_bytes()
    assert b"opensesame" not in stored
    assert b"t0psecretpath" not in stored


class Store:
    """A real S3 server behind a relay that can lose the answer to a write, or the write itself."""

    def __init__(self, name: str) -> None:
        self.name, self.puts, self.fault = name, list[str](), ""
        self.bare_404 = False
        self._s3 = DomainDispatcherApplication(create_backend_app)
        self.server = make_server("127.0.0.1", 0, self._serve, threaded=True)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.client = boto3.client("s3", endpoint_url=self.url, region_name="us-east-1")
        self.config = f'bucket = "{name}"\nprefix = "/cards/"\nendpoint = "{self.url}"\n'

    def read(self, key: str) -> bytes:
        return self.client.get_object(Bucket=self.name, Key=key)["Body"].read()

    def _serve(self, environ: dict[str, Any], start: Any) -> Any:
        path, writing = environ["PATH_INFO"], environ["REQUEST_METHOD"] == "PUT"
        self.puts += [path] * writing
        if self.bare_404 and not writing and path not in self.puts:
            start("404 Not Found", [])
            return []
        if not (writing and self.fault and ("/02-" if self.fault == "image" else "manifest") in path):
            return self._s3(environ, start)
        if self.fault == "answer":
            list(self._s3(environ, lambda *_: None))
        start("403 Forbidden" if self.fault == "image" else "500 Internal Server Error", [])
        return []


@pytest.fixture
def store(tmp_path: Path) -> Iterator[Store]:
    store = Store(hashlib.sha256(bytes(tmp_path)).hexdigest()[:20])
    with serving(store.server):
        store.client.create_bucket(Bucket=store.name)
        store.puts.clear()
        yield store


def test_a_bucket_gets_the_manifest_last_with_public_urls(tmp_path: Path, store: Store) -> None:
    outcome = deliver(tmp_path, store.config + 'public_url = "https://cdn.example.com/"')
    assert (outcome.state, outcome.detail) == ("delivered", "https://cdn.example.com/cards/launch/manifest.json")
    assert [path.endswith("manifest.json") for path in store.puts] == [False, False, False, True]
    images = json.loads(store.read("cards/launch/manifest.json"))["images"]
    keys = [url.removeprefix("https://cdn.example.com/") for url in images]
    assert [store.read(key) for key in keys] == [b"picture 1 40x50", b"picture 2 40x50"]
    assert store.client.head_object(Bucket=store.name, Key=keys[0])["ContentType"] == "image/png"


@pytest.mark.parametrize(
    ("fault", "at_once", "next_run", "manifests"),
    [
        ("image", "refused", "refused", 0),
        ("manifest", "unknown", "refused", 1),
        ("answer", "delivered", "delivered", 1),
    ],
)
def test_a_bucket_settles_itself(
    tmp_path: Path, store: Store, fault: str, at_once: str, next_run: str, manifests: int
) -> None:
    store.fault = fault
    assert deliver(tmp_path, store.config).state == at_once
    with office(tmp_path, store.config) as (publisher, ledger):
        publisher.settle_by_looking()
        assert [entry.state for entry in ledger.history()] == [next_run]
    assert sum(path.endswith("manifest.json") for path in store.puts) == manifests


def test_a_bucket_is_asked_when_the_ledger_is_lost(tmp_path: Path, store: Store) -> None:
    deliver(tmp_path, store.config)
    shutil.rmtree(tmp_path / ".cardgate")
    with office(tmp_path, store.config) as (publisher, _):
        assert [
            found.state for found in publisher.recognise(BadPost("launch", "", ""), [Delivery("launch", "to")])
        ] == ["delivered"]


def test_a_foreign_manifest_a_missing_bucket_and_no_credentials_are_refusals(
    tmp_path: Path, store: Store, monkeypatch: pytest.MonkeyPatch
) -> None:
    store.client.put_object(Bucket=store.name, Key="cards/launch/manifest.json", Body=b"mine")
    assert "already exists" in deliver(tmp_path, store.config).detail
    assert store.read("cards/launch/manifest.json") == b"mine"
    assert "NoSuchBucket" in deliver(tmp_path, store.config.replace(store.name, "absent")).detail
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    outcome = deliver(tmp_path, store.config)
    assert (outcome.state, "credentials" in outcome.detail) == ("refused", True)


COMMAND = 'command = ["./post.sh"]'


def test_a_renamed_destination_and_a_recased_id_keep_their_history(tmp_path: Path) -> None:
    script(tmp_path, "true")
    deliver(tmp_path, COMMAND)
    with office(tmp_path, COMMAND, "renamed") as (_, ledger):
        assert ledger.get("Launch", "renamed") == ledger.history()[0]
    with office(tmp_path, 'command = ["./other.sh"]', "other") as (_, ledger):
        assert ledger.get("launch", "other").state == "skipped"


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        ("delete", "missing or empty"),
        ("empty", "missing or empty"),
        ("overwrite", "damaged"),
        ("cut", "damaged"),
        ("PRAGMA user_version = 99", "Upgrade cardgate"),
        ("PRAGMA application_id = 7", "another program"),
        ("UPDATE deliveries SET state = 'sent'", "damaged"),
    ],
)
def test_a_harmed_ledger_stops_everything(tmp_path: Path, harm: str, message: str) -> None:
    script(tmp_path, "true")
    deliver(tmp_path, COMMAND)
    path = tmp_path / ".cardgate/ledger.sqlite"
    if harm == "delete":
        path.unlink()
    elif harm.islower():
        path.write_bytes({"empty": b"", "overwrite": b"junk" * 999, "cut": path.read_bytes()[:5000]}[harm])
    else:
        with closing(sqlite3.connect(path)) as database, database:
            database.execute(harm)
    for writing in (True, True, False):
        project = Project.find(tmp_path)
        with (
            pytest.raises(LedgerError, match=message),
            open_ledger(project, destinations.configured(project), writing=writing),
        ):
            pass


def test_apprise_and_the_heartbeat_reach_a_server(tmp_path: Path, hook: Receiver) -> None:
    url = hook.url.replace("http", "json")
    (tmp_path / "cardgate.toml").write_text(
        f'[publish]\nnotify_urls = ["nonsense", "{url}/tell"]\nheartbeat = "{hook.url}/beat"'
    )
    project = Project.find(tmp_path)
    assert notify.notify(project, [wording.EMPTY_QUEUE], Secrets(())) == [
        "notify_urls, number 1, did not get through. Apprise does not understand the URL."
    ]
    assert notify.heartbeat(project, Secrets(())) == []
    assert [request.path for request in hook.requests] == ["/tell", "/beat"]
    assert json.loads(hook.requests[0].body)["message"] == wording.EMPTY_QUEUE.message


def test_a_webhook_that_closes_on_an_unread_body_is_a_refusal(tmp_path: Path) -> None:
    class Curt(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.send_error(413)

    post = passed(slides=1)
    large = bytes(24_000_000)  # more than the sockets can buffer
    server = HTTPServer(("127.0.0.1", 0), Curt)
    with serving(server):
        post = PassedPost(
            post.cards, [Document("launch", "40x50", files.describe("a.pdf", large))], post.contents | {"a.pdf": large}
        )
        assert deliver(tmp_path, f'webhook = "http://127.0.0.1:{server.server_port}"', post).state == "refused"


def test_a_buckets_bare_404_means_absent(tmp_path: Path, store: Store) -> None:
    store.bare_404 = True
    assert deliver(tmp_path, store.config).state == "delivered"


def test_two_threads_take_turns_at_the_ledger(tmp_path: Path) -> None:
    project = Project.find(tmp_path)

    def post_if_owed(_: int) -> bool:
        with open_ledger(project, destinations.configured(project), writing=True) as ledger:
            owed = ledger.get("launch", "site") is None
            time.sleep(0.05)
            ledger.record(Delivery("launch", "site", "delivered"))
        return owed

    with ThreadPoolExecutor(4) as threads:
        assert sum(threads.map(post_if_owed, range(4))) == 1


def test_no_move_but_a_persons_leaves_delivered_or_sends_an_unknown_again() -> None:
    assert [move for move in TRANSITIONS if Delivery("a", "b", "delivered").can(move)] == ["resend"]
    with pytest.raises(ValueError, match="cannot intend"):
        Delivery("a", "b", "unknown").after("intend")

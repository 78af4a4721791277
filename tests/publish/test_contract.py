"""One contract for everything that is posted to over HTTP: whatever fails at whichever call, never twice or in part.

`make test-networks` runs it against a real Bluesky server too.
"""

import io
import itertools
import os
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
import stand_ins
from PIL import Image
from publishing_support import first_line
from stand_ins import TOKEN, running

from cardgate.config import Project
from cardgate.model.results import CardResult, Document
from cardgate.publish import destinations, web
from cardgate.publish.destinations.bucket import Bucket
from cardgate.publish.ledger import open_ledger
from cardgate.publish.payload import PassedPost
from cardgate.publish.publisher import Publisher
from cardgate.publish.states import OWED, Delivery
from cardgate.store import files

CAPTION = "Olá (you) 👋 #new_post https://example.com/a_b."
SELF_SETTLING = ["Bluesky", "Mastodon", "GoToSocial", "Instagram", "RealBluesky"]
KINDS = ["Linkedin", "Telegram", "Webhook", *SELF_SETTLING[: None if os.environ.get("REAL_NETWORKS") else -1]]
FAULTS = ["drop before", "drop during", "drop after", "cut answer", "429", "500 before", "500 after", "token expires"]


class Killed(BaseException):
    pass


@pytest.fixture(scope="module")
def real_server(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        ports = [str(each.getsockname()[1]) for each in (one, other)]
    command = ["node", Path(__file__).parents[2] / "tools/bluesky/serve.cjs", tmp_path_factory.mktemp("pds"), *ports]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert first_line(server.stdout) == "ready\n"
            yield f"http://127.0.0.1:{ports[0]}"
        finally:
            server.kill()


@pytest.fixture
def office(request, tmp_path, monkeypatch):
    """Makes a fresh network and project for each trial."""
    for name, value in stand_ins.ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    hosted, numbers = {}, itertools.count()

    # The bucket has tests of its own, and its library is slow to start.
    def put(_, key, data, *__, **___):
        hosted[f"https://media.example/{key}"] = data

    monkeypatch.setattr(Bucket, "_put", put)
    monkeypatch.setattr(stand_ins.Instagram, "fetch", staticmethod(hosted.get))

    def office(kind):
        server = [request.getfixturevalue("real_server")] if kind == "RealBluesky" else []
        return Office(tmp_path / str(next(numbers)), getattr(stand_ins, kind)(*server))

    return office


class Office:
    def __init__(self, root, network):
        self.root, self.network, self.running = root, network, running(network)

    def __enter__(self):
        self.running.__enter__()
        self.root.mkdir()
        media = '[destinations.media]\nbucket = "cards"\npublic_url = "https://media.example"\n'
        (self.root / "cardgate.toml").write_text(f"{media}[destinations.to]\n{self.network.settings()}")
        return self

    def __exit__(self, *_):
        self.running.__exit__(None, None, None)

    def run(self, post):
        """What one `publish` does with a post that has passed."""
        project = Project.find(self.root)
        to = destinations.configured(project)
        with open_ledger(project, to, writing=True) as ledger:
            publisher = Publisher(to, ledger)
            publisher.settle_by_looking()
            if (entry := ledger.get("launch", "to") or Delivery("launch", "to")).state in OWED:
                entry = publisher.deliver(entry, post)
            assert TOKEN not in entry.detail
            return entry


def carousel(slides=2, caption=CAPTION):
    cards, contents = [], {"all.pdf": b"%PDF"}
    for number in range(1, slides + 1):
        Image.new("L", (40, 50), 20 * number).save(picture := io.BytesIO(), "JPEG")
        file = files.describe(f"{number}.jpg", contents.setdefault(f"{number}.jpg", picture.getvalue()))
        known = {"viewport": "40x50", "caption": caption, "alt": f"alt {number}", "files": (file,)}
        cards.append(CardResult(f"launch/{number}", "", file.path, "pass", (), (), "launch", number, **known))
    return PassedPost(cards, [Document("launch", "40x50", files.describe("all.pdf", b"%PDF"))][: slides > 1], contents)


def assert_whole(posted, post, kind):
    bound = kind == "Linkedin" and len(post.cards) > 1
    assert posted.caption == post.cards[0].caption
    assert posted.files == ([b"%PDF"] if bound else [post.contents[card.image] for card in post.cards])
    assert bound or kind == "Telegram" or posted.alts == [card.alt for card in post.cards]


def assert_recovers(trial, post, kind, what):
    trial.network.faults.clear()
    trial.network.token = TOKEN
    *_, entry = (trial.run(post) for _ in range(2))
    posts = trial.network.posts
    assert entry.state == "delivered" or (entry.state == "unknown" and kind not in SELF_SETTLING), (what, entry)
    assert len(posts) == 1 or (not posts and entry.state == "unknown"), (what, entry)
    for posted in posts:
        assert_whole(posted, post, kind)


def calls_of(office, kind, post):
    with office(kind) as clean:
        clean.run(post)
        return range(1, len(clean.network.calls) + 1)


@pytest.mark.parametrize("slides", [1, 3])
@pytest.mark.parametrize("kind", KINDS)
def test_a_post_arrives_whole_and_its_address_is_kept(office, kind, slides):
    with office(kind) as trial:
        entry = trial.run(post := carousel(slides))
        assert (entry.state, entry.detail.startswith("https://")) == ("delivered", kind != "Webhook"), entry
        [posted] = trial.network.posts
        assert_whole(posted, post, kind)


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("kind", KINDS)
def test_a_fault_at_any_call(office, kind, fault):
    for number in calls_of(office, kind, post := carousel()):
        with office(kind) as trial:
            trial.network.faults[number] = fault
            entry = trial.run(post)
            assert fault != "429" or kind == "Instagram" or entry.state == "delivered", (number, entry)
            assert_recovers(trial, post, kind, number)


@pytest.mark.parametrize("moment", ["before", "after"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_kill_between_any_two_steps(office, monkeypatch, kind, moment):
    real = web.exchange
    for number in calls_of(office, kind, post := carousel()):
        with office(kind) as trial:

            def exchange(*arguments, trial=trial, number=number, **more):
                if moment == "before" and len(trial.network.calls) + 1 == number:
                    raise Killed
                answer = real(*arguments, **more)
                if len(trial.network.calls) == number:
                    raise Killed
                return answer

            with monkeypatch.context() as patch, suppress(Killed):
                patch.setattr(web, "exchange", exchange)
                pytest.fail(f"it was not killed: {trial.run(post)}")
            assert_recovers(trial, post, kind, number)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind in SELF_SETTLING])
def test_a_post_that_is_edited_while_in_doubt_does_not_go_twice(office, kind):
    for number in calls_of(office, kind, carousel()):
        with office(kind) as trial:
            trial.network.faults |= {number: "drop after", number + 1: "drop before"}
            trial.run(carousel())
            trial.network.faults.clear()
            assert (trial.run(carousel(caption="Mended")).state, len(trial.network.posts)) == ("delivered", 1)


def test_an_error_that_comes_with_a_live_instagram_post_is_no_refusal(office):
    last = calls_of(office, "Instagram", post := carousel())[-2]
    with office("Instagram") as trial:
        trial.network.faults[last] = "400 after"
        entry = trial.run(post)
        assert (entry.state, entry.detail) == ("delivered", trial.network.posts[0].raw["permalink"])


def test_a_forgotten_instagram_container_is_settled_by_the_feed(office):
    last = calls_of(office, "Instagram", post := carousel())[-2]
    with office("Instagram") as trial:
        trial.network.faults |= {last: "drop after", last + 1: "drop before"}
        assert trial.run(post).state == "unknown"
        trial.network.things.clear()
        assert_recovers(trial, post, "Instagram", last)


@pytest.mark.parametrize("kind", KINDS)
def test_a_long_pause_is_honoured_by_later_runs(office, kind):
    with office(kind) as trial:
        trial.network.too_many = lambda: (429, {}, {"Retry-After": "3000"})
        trial.network.faults[1] = "429"
        assert [trial.run(carousel()).state for _ in range(2)] == ["refused"] * 2
        assert len(trial.network.calls) == 1


@pytest.mark.parametrize("kind", [kind for kind in KINDS if "Bluesky" in kind])
def test_bluesky_gets_a_gallery_with_live_links_and_tags(office, kind):
    with office(kind) as trial:
        post = carousel(6)
        assert trial.run(post).state == "delivered"
        [posted] = trial.network.posts
    assert_whole(posted, post, kind)
    places = [each["index"] for each in posted.raw["facets"]]
    assert [CAPTION.encode()[each["byteStart"] : each["byteEnd"]] for each in places] == [
        b"https://example.com/a_b",
        b"#new_post",
    ]

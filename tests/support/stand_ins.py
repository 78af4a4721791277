"""Local stand-ins for the networks, which enforce their documented rules and can be made to fail at any call."""

import base64
import datetime
import hashlib
import io
import itertools
import json
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import httpx
from publishing_support import serving
from werkzeug import Request

TOKEN = "123456:token-of-the-tests"
JPEG = b"\xff\xd8"


@dataclass
class Posted:
    caption: str
    files: list[bytes]
    alts: list[str]
    raw: Any = None


class Refusal(Exception):
    """With the status and the body of the answer."""


def require(condition, status, body):
    if not condition:
        raise Refusal(status, body)


def now():
    return datetime.datetime.now(datetime.UTC).isoformat()


@dataclass
class StandIn:
    url: str = ""
    posts: list[Posted] = field(default_factory=list)
    calls: list[str] = field(default_factory=list)
    faults: dict[int, str] = field(default_factory=dict)  # by the number of the call
    token: str = TOKEN
    things: dict[str, Any] = field(default_factory=dict)
    ids: Iterator[int] = field(default_factory=lambda: itertools.count(1000))

    def keep(self, thing):
        self.things[key := str(next(self.ids))] = thing
        return key

    def settings(self):
        return f'{self.names}\nendpoint = "{self.url}"\ntoken = "${{NETWORK_TOKEN}}"\n'

    def bearer(self, request, status=401, body=None):
        given = request.headers.get("Authorization", "")
        require(given == f"Bearer {self.token}", status, body or {"error": f"{given} is not valid"})

    def too_many(self):
        return 429, {"error": "slow down"}, {"Retry-After": "0"}


class Bluesky(StandIn):
    names = 'bluesky = "cards.test"'

    def answer(self, request):
        method = request.path.rpartition(".")[2]
        if method == "createSession":
            require(request.json["password"] == self.token, 401, {"error": "AuthenticationRequired"})
            return {"did": "did:plc:cards", "handle": "cards.test", "accessJwt": f"jwt.{self.token}"}
        if method == "getRecord":
            require(request.args["rkey"] in self.things, 400, {"error": "RecordNotFound"})
            return {"value": self.things[request.args["rkey"]]}
        require(request.headers["Authorization"] == f"Bearer jwt.{self.token}", 400, {"error": "ExpiredToken"})
        if method == "uploadBlob":
            require(len(request.data) <= 2_000_000, 400, {"error": "BlobTooLarge"})
            return {"blob": {"$type": "blob", "ref": {"$link": self.keep(request.data)}, "mimeType": request.mimetype}}
        key, record = request.json["rkey"], request.json["record"]
        images = record["embed"].get("images") or record["embed"]["items"]
        most = 4 if "images" in record["embed"] else 20
        require(re.fullmatch("[2-7a-j][2-7a-z]{12}", key) and len(images) <= most, 400, {"error": "InvalidRequest"})
        require(self.things.get(key, record) == record or request.json["swapRecord"], 400, {"error": "InvalidSwap"})
        if key not in self.things:
            self.things[key] = record
            files = [self.things[each["image"]["ref"]["$link"]] for each in images]
            self.posts.append(Posted(record["text"], files, [each["alt"] for each in images], record))
        return {"uri": key}


class RealBluesky(StandIn):
    """Passes each call on to a real server, so that faults can still be put in between."""

    def __init__(self, server):
        super().__init__()
        self.client = httpx.Client(trust_env=False)
        self.server, handle = server, f"u{hashlib.sha256(now().encode()).hexdigest()[:12]}.test"
        account = {"handle": handle, "email": f"{handle}@example.com", "password": TOKEN}
        self.did = self.client.post(self.address("server.createAccount"), json=account).raise_for_status().json()["did"]
        self.names = f'bluesky = "{handle}"'

    def address(self, method):
        return f"{self.server}/xrpc/com.atproto.{method}"

    def answer(self, request):
        headers = {name: value for name, value in request.headers if name in ("Authorization", "Content-Type")}
        if self.token != TOKEN:
            raise Refusal(*((400, {"error": "ExpiredToken"}) if "Authorization" in headers else (401, {})))
        reply = self.client.request(
            request.method, self.server + request.full_path, content=request.data, headers=headers
        )
        query = {"repo": self.did, "collection": "app.bsky.feed.post"}
        records = self.client.get(self.address("repo.listRecords"), params=query).json()["records"]
        self.posts[:] = [self.posted(each["value"]) for each in reversed(records)]
        return reply.status_code, reply.json(), {}

    def posted(self, record):
        images = record["embed"].get("images") or record["embed"]["items"]
        blobs = [{"did": self.did, "cid": each["image"]["ref"]["$link"]} for each in images]
        files = [self.client.get(self.address("sync.getBlob"), params=each).content for each in blobs]
        return Posted(record["text"], files, [each["alt"] for each in images], record)


class Mastodon(StandIn):
    """An old server: it honours the key, but drops images that have been used and posts the text again."""

    names = 'mastodon = "https://social.example"'
    honours_key = True

    def answer(self, request):
        self.bearer(request)
        if request.path.endswith("verify_credentials"):
            return {"id": "1", "acct": "cards"}
        if request.path == "/api/v2/media":
            media = {"file": request.files["file"].read(), "alt": request.form["description"], "used": False}
            return 202, {"id": self.keep(media), "url": None}, {}
        if request.path.startswith("/api/v1/media/"):
            require(not (self.honours_key and self.things[request.path.rpartition("/")[2]]["used"]), 404, {})
            return {"id": request.path.rpartition("/")[2]}
        if request.method == "GET":
            older = [each.raw for each in self.posts if int(each.raw["id"]) < int(request.args.get("max_id", 10**9))]
            return older[::-1][: int(request.args["limit"])]
        key, ids = request.headers["Idempotency-Key"], request.json["media_ids"]
        if self.honours_key and key in self.things:
            return self.things[key]
        fresh = [each for each in ids if not self.things[each]["used"]]
        require(self.honours_key or fresh == ids, 400, {"error": "media already attached"})
        require(len(ids) <= 4 and len(request.json["status"]) <= 500, 422, {"error": "Validation failed"})
        number = self.keep(None)
        status = {"id": number, "url": f"https://social.example/@cards/{number}", "created_at": now()}
        self.things[key] = status = status | {"media_attachments": [{"id": each} for each in fresh]}
        media = [self.things[each] for each in fresh]
        for each in media:
            each["used"] = True
        self.posts.append(
            Posted(request.json["status"], [each["file"] for each in media], [each["alt"] for each in media], status)
        )
        return status

    def too_many(self):
        return 429, {"error": "Too many requests"}, {"X-RateLimit-Reset": now()}


class GoToSocial(Mastodon):
    honours_key = False


class Instagram(StandIn):
    names = 'instagram = "17841"'
    fetch = staticmethod(lambda url: httpx.get(url, trust_env=False).content)

    def answer(self, request):
        expired = {"error": {"code": 190, "message": "Session has expired"}}
        if request.path == "/refresh_access_token":
            require(request.args["access_token"] == self.token, 400, expired)
            self.token = f"renewed-{self.keep(None)}-token"
            return {"access_token": self.token, "expires_in": 60 * 86_400}
        self.bearer(request, 400, expired)
        match request.method, request.path.split("/")[1:]:
            case "GET", ["17841"]:
                return {"username": "cards"}
            case "GET", ["17841", "media"]:
                return {"data": [each.raw for each in self.posts[::-1]][: int(request.args["limit"])]}
            case "GET", [thing]:
                require(thing in self.things, 400, {"error": {"code": 100}})
                return {name: self.things[thing].get(name, "") for name in request.args["fields"].split(",")}
            case "POST", ["17841", "media"]:
                return {"id": self.keep(self.container(request.json))}
        container = self.things[request.json["creation_id"]]
        require(container["status_code"] == "FINISHED", 400, {"error": {"code": 9007}})
        container["status_code"] = "PUBLISHED"
        media = {
            "permalink": f"https://www.instagram.com/p/{next(self.ids)}/",
            "caption": container["caption"],
            "timestamp": now(),
        }
        self.posts.append(Posted(container["caption"], container["files"], container["alts"], media))
        return {"id": self.keep(media)}

    def container(self, fields):
        if fields.get("media_type") == "CAROUSEL":
            children = [self.things[each] for each in fields["children"].split(",")]
            require(
                2 <= len(children) <= 10 and all(each["is_carousel_item"] for each in children),
                400,
                {"error": {"code": 100}},
            )
            files, alts = ([each[name][0] for each in children] for name in ("files", "alts"))
        else:
            files, alts = [self.fetch(fields["image_url"])], [fields.get("alt_text", "")]
        good = all(each.startswith(JPEG) for each in files)
        return fields | {"files": files, "alts": alts, "status_code": "FINISHED" if good else "ERROR"}


class Linkedin(StandIn):
    names = 'linkedin = "urn:li:organization:7"'

    def answer(self, request):
        self.bearer(request)
        if request.method == "PUT":
            self.things[request.path.rpartition("/")[2]] = request.data
            return 201, {}, {}
        # The two newest months have no version.
        newest = datetime.date.today().replace(day=15) - datetime.timedelta(90)
        require(request.headers["Linkedin-Version"] <= f"{newest:%Y%m}", 426, {"code": "NONEXISTENT_VERSION"})
        require(request.headers["X-Restli-Protocol-Version"] == "2.0.0", 400, {})
        if request.path.startswith("/rest/organizations/"):
            return {"localizedName": "Cards Ltd"}
        if request.args.get("action") == "initializeUpload":
            kind, key = request.path.removeprefix("/rest/").removesuffix("s"), self.keep(None)
            return {"value": {"uploadUrl": f"{self.url}/upload/{key}", kind: f"urn:li:{kind}:{key}"}}
        if request.method == "GET":
            return {"elements": [each.raw for each in self.posts[::-1]][: int(request.args["count"])]}
        media = request.json["content"]["media"]
        require(file := self.things[media["id"].rpartition(":")[2]], 422, {"code": "MEDIA_ASSET_WAITING_UPLOAD"})
        uncut = re.match(r"(?:\\.|[^\\|{}@\[\]()<>*_~])*", request.json["commentary"], re.DOTALL)[0]
        post = request.json | {"id": f"urn:li:share:{next(self.ids)}"}
        self.posts.append(Posted(re.sub(r"\\(.)", r"\1", uncut), [file], [media.get("altText", "")], post))
        return 201, {}, {"x-restli-id": post["id"]}


class Telegram(StandIn):
    names = 'telegram = "@cards"'

    def answer(self, request):
        _, bot, method = request.path.split("/")
        require(bot == f"bot{self.token}", 401, {"ok": False, "description": f"Unauthorized: {request.path}"})
        if method.startswith("get"):
            return {"ok": True, "result": {"id": 1, "username": "cards_bot", "title": "Cards"}}
        media = json.loads(request.form.get("media", "null")) or [
            {"media": "photo", "caption": request.form["caption"]}
        ]
        require((method == "sendPhoto") == (len(media) == 1) and len(media) <= 10, 400, {"ok": False})
        files = [request.files[each["media"].removeprefix("attach://")].read() for each in media]
        self.posts.append(Posted("".join(each.get("caption", "") for each in media), files, []))
        messages = [{"message_id": next(self.ids), "chat": {"id": -1001, "username": "cards"}} for _ in media]
        return {"ok": True, "result": messages[0] if method == "sendPhoto" else messages}

    def too_many(self):
        return 429, {"ok": False, "parameters": {"retry_after": 0}}, {}


class Webhook(StandIn):
    def settings(self):
        return f'webhook = "{self.url}"\nheaders.Authorization = "Bearer ${{NETWORK_TOKEN}}"\n'

    def answer(self, request):
        self.bearer(request)
        files = [each.read() for each in request.files.getlist("images")]
        self.posts.append(Posted(request.form["caption"], files, json.loads(request.form["manifest"])["alts"]))
        return {}


@contextmanager
def running(stand_in):
    lock = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            stand_in.calls.append(f"{self.command} {self.path}")
            fault, length = stand_in.faults.get(len(stand_in.calls), ""), int(self.headers["Content-Length"] or 0)
            body = self.rfile.read(length // 2 if fault == "drop during" else length)
            if fault in ("drop before", "drop during") or len(body) < length:
                return
            status, answer, headers = self.outcome(fault, body)
            if fault == "drop after":
                return
            data = json.dumps(answer).encode()
            self.send_response(status)
            for name, value in (headers | {"Content-Length": str(len(data))}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data[: len(data) // 2] if fault == "cut answer" else data)

        def outcome(self, fault, body):
            if fault in ("429", "500 before"):
                return stand_in.too_many() if fault == "429" else (500, {}, {})
            if fault == "token expires":
                stand_in.token = "another"
            request = Request.from_values(
                self.path,
                method=self.command,
                headers=list(self.headers.items()),
                input_stream=io.BytesIO(body),
                content_length=len(body),
            )
            try:
                with lock:
                    answer = stand_in.answer(request)
            except Refusal as refusal:
                return *refusal.args, {}
            if fault in ("500 after", "400 after"):
                return int(fault[:3]), {"error": {"code": 1}}, {}
            return answer if isinstance(answer, tuple) else (200, answer, {})

        do_POST = do_PUT = do_GET

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.handle_error = lambda *_: None  # a client that was killed
    stand_in.url = f"http://127.0.0.1:{server.server_port}"
    with serving(server):
        yield stand_in


@contextmanager
def bucket():
    """Enough of S3 to hold files, with Object Lock's demand for a checksum. Gives its settings."""
    objects = {}

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_PUT(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if whole := self.headers["Content-MD5"] == base64.b64encode(hashlib.md5(body).digest()).decode():
                objects[self.path] = body
            self.reply(200 if whole else 400, b"")

        def do_GET(self):
            self.reply(200 if self.path in objects else 404, objects.get(self.path, b""))

        def reply(self, status, body):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    url = f"http://127.0.0.1:{server.server_port}"
    with serving(server):
        yield f'[destinations.media]\nbucket = "cards"\nendpoint = "{url}"\npublic_url = "{url}/cards"\n'


ENVIRONMENT = {
    "NETWORK_TOKEN": TOKEN,
    "AWS_ACCESS_KEY_ID": "local-id",
    "AWS_SECRET_ACCESS_KEY": "local-secret",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "no_proxy": "127.0.0.1",
}

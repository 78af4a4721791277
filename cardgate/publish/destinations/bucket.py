"""An S3-compatible bucket. The post exists from the moment its manifest does, and that is written last."""

import base64
import hashlib
import importlib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from cardgate.config.publishing import check_url
from cardgate.model.errors import RefusedError, UnknownError
from cardgate.publish.destinations.base import DestinationSettings, Searchable, Send, Surroundings
from cardgate.publish.payload import MANIFEST, Attachment, Payload, places
from cardgate.publish.states import Delivery


class Settings(DestinationSettings, frozen=True):
    bucket: str
    prefix: str = ""
    endpoint: str = ""
    region: str = ""
    public_url: str = ""

    def __post_init__(self) -> None:
        if "/" in self.bucket:
            raise ValueError("`bucket` is a bare name, with no s3://; a path inside it goes in `prefix`")
        check_url("endpoint", self.endpoint)
        if not re.match(r"https?://|$", self.public_url):
            raise ValueError("`public_url` starts with https:// or http://")


class Bucket(Searchable):
    settings: Settings

    def __init__(self, settings: Settings, surroundings: Surroundings) -> None:
        self.settings, self._secrets = settings, surroundings.secrets
        self._client = cache(self._connect)

    @property
    def identity(self) -> dict[str, object]:
        return {"endpoint": self.settings.endpoint, "bucket": self.settings.bucket, "prefix": self.settings.prefix}

    @property
    def place(self) -> object:
        return self.settings.endpoint, self.settings.bucket, self.settings.prefix.strip("/")

    def rehearse(self) -> None:
        _library("boto3")
        self._secrets.fill(self.settings.endpoint)

    def manifests(self, delivery: Delivery) -> Iterator[tuple[str, bytes]]:
        for place in places(delivery):
            if manifest := self._manifest(place):
                yield self._address(self._key(place, MANIFEST)), manifest

    def prepare(self, payload: Payload) -> Send:
        choices = places(payload.delivery)
        place = next((choice for choice in choices if self._manifest(choice) is None), None)
        if place is None:
            taken = self._address(self._key(choices[-1], MANIFEST))
            raise RefusedError(f"{taken} already exists, and is not this post. Move it, or rename the post.")
        addresses = self.host(place, payload.contents)
        manifest = payload.manifest(lambda file: addresses[file.name]).encode()
        return Send(lambda: self._reveal(self._key(place, MANIFEST), manifest))

    def host(self, place: str, contents: Sequence[tuple[Attachment, bytes]]) -> dict[str, str]:
        """Uploads files, which posts nothing. Gives the address of each, by its name."""
        addresses = {}
        with self._failing_as(RefusedError):
            for file, data in contents:
                # With the digest in its name, an upload never replaces other content, and no cache serves an old one.
                name = PurePosixPath(file.name)
                key = self._key(place, f"{name.stem}-{file.sha256[:12]}{name.suffix}")
                self._put(key, data, file.media_type, attempts=3)
                addresses[file.name] = self._address(key)
        return addresses

    def _reveal(self, key: str, manifest: bytes) -> str:
        # One attempt only: whatever watches the bucket would see a second write as a second post.
        with self._failing_as(UnknownError):
            self._put(key, manifest, "application/json", attempts=1)
        return self._address(key)

    def _put(self, key: str, data: bytes, media_type: str, attempts: int) -> None:
        # Object Lock demands a checksum, and this is the one kind that every compatible store takes.
        md5 = base64.b64encode(hashlib.md5(data, usedforsecurity=False).digest()).decode()
        self._client(attempts).put_object(
            Bucket=self.settings.bucket, Key=key, Body=data, ContentType=media_type, ContentMD5=md5
        )

    def _manifest(self, place: str) -> bytes | None:
        with self._failing_as(RefusedError):
            client = self._client(3)
            try:
                stored = client.get_object(Bucket=self.settings.bucket, Key=self._key(place, MANIFEST))
            except client.exceptions.ClientError as error:
                # Some compatible stores send a 404 with no error code.
                if _status(error) == 404 and error.response.get("Error", {}).get("Code") != "NoSuchBucket":
                    return None
                raise
            return bytes(stored["Body"].read())

    def _key(self, place: str, name: str) -> str:
        return f"{self.settings.prefix.strip('/')}/{place}/{name}".lstrip("/")

    def _address(self, key: str) -> str:
        base = self.settings.public_url.rstrip("/")
        return f"{base}/{quote(key)}" if base else f"s3://{self.settings.bucket}/{key}"

    def _connect(self, attempts: int) -> Any:
        settings = self.settings
        config = _library("botocore.config").Config(
            connect_timeout=min(settings.timeout, 10),
            read_timeout=settings.timeout,
            retries={"total_max_attempts": attempts, "mode": "standard"},
            # Many compatible stores refuse the checksum headers that are otherwise sent by default.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        endpoint = self._secrets.fill(settings.endpoint)
        return (
            _library("boto3")
            .Session()
            .client("s3", endpoint_url=endpoint or None, region_name=settings.region or None, config=config)
        )

    @contextmanager
    def _failing_as(self, doubt: type[RefusedError | UnknownError]) -> Iterator[None]:
        errors = _library("botocore.exceptions")
        try:
            yield
        except (errors.BotoCoreError, errors.ClientError, ValueError) as error:
            status = _status(error)
            cure = " It needs s3:ListBucket, s3:GetObject and s3:PutObject." if status == 403 else ""
            message = f"Bucket {self.settings.bucket}: {self._secrets.quote(str(error)).removesuffix('.')}.{cure}"
            raise (RefusedError if 400 <= status < 500 else doubt)(message) from None


def _status(error: Exception) -> int:
    return int((getattr(error, "response", None) or {}).get("ResponseMetadata", {}).get("HTTPStatusCode", 0))


def _library(name: str) -> Any:
    """Loaded only when a bucket is used, since it is slow and is an extra."""
    try:
        return importlib.import_module(name)
    except ImportError:
        raise RefusedError("A bucket needs boto3. Install cardgate with its `s3` extra.") from None

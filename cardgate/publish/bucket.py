"""An S3-compatible bucket. The post exists from the moment its manifest does, and that is written last."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from cardgate.config.publishing import Destination
from cardgate.publish.outcomes import Delivery, RefusedError, UnknownError
from cardgate.publish.outlet import Send, Shelf
from cardgate.publish.parcel import MANIFEST, Attachment, Parcel, is_manifest_of, places
from cardgate.publish.secrets import Secrets


class Bucket(Shelf):
    def __init__(self, settings: Destination, secrets: Secrets) -> None:
        self._settings = settings
        self._secrets = secrets
        self._client = cache(self._connect)

    def find(self, delivery: Delivery) -> str | None:
        for place in places(delivery):
            manifest = self._manifest(place)
            if manifest and is_manifest_of(delivery, manifest):
                return self._address(self._key(place, MANIFEST))
        return None

    def prepare(self, parcel: Parcel) -> Send:
        choices = places(parcel.delivery)
        place = next((choice for choice in choices if self._manifest(choice) is None), None)
        if place is None:
            taken = self._address(self._key(choices[-1], MANIFEST))
            raise RefusedError(f"{taken} already exists, and is not this post. Move it, or rename the post.")

        def key(file: Attachment) -> str:
            # With the digest in its name, an upload never replaces other content, and no cache serves an old picture.
            name = PurePosixPath(file.name)
            return self._key(place, f"{name.stem}-{file.sha256[:12]}{name.suffix}")

        with self._failing_as(RefusedError):
            for file, data in parcel.contents:
                self._put(key(file), data, file.media_type, attempts=3)
        manifest = parcel.manifest(lambda file: self._address(key(file))).encode()
        return lambda: self._reveal(self._key(place, MANIFEST), manifest)

    def _reveal(self, key: str, manifest: bytes) -> str:
        # One attempt only: whatever watches the bucket would see a second write as a second post.
        with self._failing_as(UnknownError):
            self._put(key, manifest, "application/json", attempts=1)
        return self._address(key)

    def _put(self, key: str, data: bytes, media_type: str, attempts: int) -> None:
        self._client(attempts).put_object(Bucket=self._settings.bucket, Key=key, Body=data, ContentType=media_type)

    def _manifest(self, place: str) -> bytes | None:
        with self._failing_as(RefusedError):
            client = self._client(3)
            try:
                stored = client.get_object(Bucket=self._settings.bucket, Key=self._key(place, MANIFEST))
            except ClientError as error:
                # Some compatible stores send a 404 with no error code.
                if _status(error) == 404 and error.response.get("Error", {}).get("Code") != "NoSuchBucket":
                    return None
                raise
            return bytes(stored["Body"].read())

    def _key(self, place: str, name: str) -> str:
        return f"{self._settings.prefix.strip('/')}/{place}/{name}".lstrip("/")

    def _address(self, key: str) -> str:
        base = self._settings.public_url.rstrip("/")
        return f"{base}/{quote(key)}" if base else f"s3://{self._settings.bucket}/{key}"

    def _connect(self, attempts: int) -> Any:
        settings = self._settings
        config = Config(
            connect_timeout=min(settings.timeout, 10),
            read_timeout=settings.timeout,
            retries={"total_max_attempts": attempts, "mode": "standard"},
            # Many compatible stores refuse the checksum headers that are otherwise sent by default.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        endpoint = self._secrets.fill(settings.endpoint)
        return boto3.Session().client(
            "s3", endpoint_url=endpoint or None, region_name=settings.region or None, config=config
        )

    @contextmanager
    def _failing_as(self, doubt: type[RefusedError | UnknownError]) -> Iterator[None]:
        try:
            yield
        except (BotoCoreError, ClientError, ValueError) as error:
            status = _status(error)
            cure = " It needs s3:ListBucket, s3:GetObject and s3:PutObject." if status == 403 else ""
            message = f"Bucket {self._settings.bucket}: {self._secrets.quote(str(error)).removesuffix('.')}.{cure}"
            raise (RefusedError if 400 <= status < 500 else doubt)(message) from None


def _status(error: Exception) -> int:
    return int(error.response["ResponseMetadata"]["HTTPStatusCode"]) if isinstance(error, ClientError) else 0

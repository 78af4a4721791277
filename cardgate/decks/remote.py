"""A deck's address in, the deck as it is at this moment out. No copy is kept, so an old one cannot be published."""

import re
import time
from pathlib import PurePosixPath
from urllib.parse import parse_qs, unquote, urlsplit

from msgspec.structs import replace

from cardgate.config import Project
from cardgate.decks.source import MAX_DECK_BYTES, READERS, Source
from cardgate.model.errors import CardgateError, UnverifiedError
from cardgate.redact import Secrets

_GOOGLE_SHEET = re.compile(
    r"/spreadsheets/(?:u/\d+/)?d/(?P<published>e/)?(?P<id>[\w-]+)(?:/(?:edit|view|htmlview|preview|pubhtml|pub)?)?"
)
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype|!--|\?xml|html|head|body|meta|script)", re.IGNORECASE)
_SHARE = "Share it so that anyone with the link can view it, or give the address of its download."
_SHOWN_ID = 8  # characters of a sheet's id; the whole of it would open the sheet
_SLOWEST = 6  # timeouts for the whole download


def fetch(address: str, project: Project) -> Source:
    """One that cannot be had comes with a `problem`."""
    source = described(address, project)
    secrets = Secrets([address] if address.startswith("$") else [])
    try:
        body, media_type = _download(_download_address(secrets.fill(address)), project.config.assets.timeout)
    except CardgateError as error:
        return replace(source, problem=f"{source.name} could not be fetched. {secrets.hide(str(error))}")
    by_type = "json_deck" if "json" in media_type else "yaml_deck" if "yaml" in media_type else "delimited"
    by_name = source.reader if source.reader not in ("", "ready_page", "workbook") else by_type
    return replace(source, body=body, reader="workbook" if body.startswith(b"PK\3\4") else by_name)


def described(address: str, project: Project) -> Source:
    """Its name leaves out what would let a reader of a report open it. Its pictures are looked for in cards/."""
    if variable := re.match(r"\$\{(\w*)", address):
        host, file = "$", variable[1].lower()
    else:
        parts = urlsplit(address.replace("[", "").replace("]", ""))
        host, file = parts.netloc.rpartition("@")[2], unquote(PurePosixPath(parts.path).name)
        if sheet := _GOOGLE_SHEET.match(parts.path):
            file = "-".join(filter(None, ("sheet", sheet["id"].removeprefix("2PACX-")[:_SHOWN_ID], _tab(address))))
    file = re.sub(r"[/\0]", "-", file).lstrip(".") or "sheet"
    path, config = project.root / "cards" / file, project.config
    reader = READERS.get(path.suffix.lower(), "")
    return Source(path, f"<{host}>/{file}", project.root, reader, True, config.encoding, config.columns, remote=True)


def _download_address(address: str) -> str:
    """A Google Sheets link opens an editor, so the tab that it shows is asked for as CSV."""
    found = re.match(r"(\w+://[^/?#]+)([^?#]*)", address)
    if not found or not (sheet := _GOOGLE_SHEET.fullmatch(found[2])):
        return address
    export = f"e/{sheet['id']}/pub?output=csv" if sheet["published"] else f"{sheet['id']}/export?format=csv"
    return f"{found[1]}/spreadsheets/d/{export}" + (f"&gid={tab}" if (tab := _tab(address)) else "")


def _tab(address: str) -> str:
    tabs = parse_qs(re.sub("[?#]", "&", address)).get("gid", [""])
    return tabs[-1] if tabs[-1].isdecimal() else ""


def _download(address: str, timeout: float) -> tuple[bytes, str]:
    import httpx  # slow to load, and most projects have no address

    body, end = bytearray(), time.monotonic() + _SLOWEST * timeout
    headers = {"Cache-Control": "no-cache", "Accept-Encoding": "identity"}
    try:
        with httpx.stream("GET", address, headers=headers, timeout=timeout, follow_redirects=True) as response:
            if response.status_code != 200:
                cure = _SHARE if response.status_code in (401, 403) else "Check the address, or try again later."
                raise UnverifiedError(f"Its host answered with status {response.status_code}. {cure}")
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_DECK_BYTES:
                    raise UnverifiedError(f"It is over {MAX_DECK_BYTES // 1_000_000} MB. Split it into smaller decks.")
                if time.monotonic() > end:
                    raise httpx.ReadTimeout("")
    except httpx.TimeoutException:
        raise UnverifiedError("Its host was too slow. Try again, or raise timeout under [assets].") from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, ImportError) as error:
        raise UnverifiedError(f"{str(error).rstrip('.')}. Check the address and the network.") from None
    media_type = response.headers.get("content-type", "").lower()
    if _WEB_PAGE.match(body) or ("html" in media_type and body.lstrip().startswith(b"<")):
        raise UnverifiedError(f"A web page came back, probably to sign in. {_SHARE}")
    return bytes(body), media_type

"""The DevTools protocol over the browser's pipe."""

import asyncio
import itertools
import json
import socket
from collections.abc import Callable, Generator
from contextlib import suppress
from typing import Any, TypeAlias, TypeVar

import msgspec

Json: TypeAlias = dict[str, Any]
T = TypeVar("T")
Command: TypeAlias = Generator[Json, Json, T]

_LARGEST_MESSAGE = 1 << 28


class ProtocolError(Exception):
    """The browser refused a command."""


class Gone(Exception):
    """The tab crashed or the browser ended, so no reply will come."""


class Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._writer = writer
        self._ids = itertools.count(1)
        self._waiting: dict[int, tuple[str, asyncio.Future[Json]]] = {}
        self.listeners: dict[str, Callable[[str, Json], None]] = {}  # by session
        self.closed = False
        self._pump = asyncio.create_task(self._read(reader))

    @classmethod
    async def over(cls, channel: socket.socket) -> "Connection":
        return cls(*await asyncio.open_unix_connection(sock=channel.dup(), limit=_LARGEST_MESSAGE))

    def post(self, command: Command[Any], session: str = "") -> None:
        """Send a command whose reply does not matter."""
        self._write(next(command), session)

    async def raw(self, command: Command[Any], session: str = "") -> Json:
        """The reply as JSON, for where the bindings are slow or lag behind the browser."""
        if self.closed or (session and session not in self.listeners):
            raise Gone("the browser or its tab had already ended")
        reply: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
        self._waiting[self._write(next(command), session)] = session, reply
        return await reply

    async def send(self, command: Command[T], session: str = "") -> T:
        try:
            command.send(await self.raw(command, session))
        except StopIteration as done:
            result: T = done.value
            return result
        raise ProtocolError("a command had more than one step")

    def abandon(self, session: str, why: str) -> None:
        self.listeners.pop(session, None)
        for number, (owner, reply) in list(self._waiting.items()):
            if owner == session:
                del self._waiting[number]
                if not reply.done():
                    reply.set_exception(Gone(why))

    def close(self) -> None:
        with suppress(RuntimeError):  # a signal may have ended the event loop first
            self._pump.cancel()
            self._writer.transport.abort()

    def _write(self, message: Json, session: str) -> int:
        number = message["id"] = next(self._ids)
        if session:
            message["sessionId"] = session
        if not self.closed:
            self._writer.write(msgspec.json.encode(message, enc_hook=_plain) + b"\0")
        return number

    async def _read(self, reader: asyncio.StreamReader) -> None:
        try:
            while True:
                # The standard parser, because a page can hand back half a surrogate pair.
                self._dispatch(json.loads((await reader.readuntil(b"\0"))[:-1]))
        except (asyncio.IncompleteReadError, asyncio.LimitOverrunError, ConnectionError):
            pass
        finally:
            self.closed = True
            for listener in list(self.listeners.values()):
                listener("Inspector.detached", {})
            self.abandon("", "the browser ended")

    def _dispatch(self, message: Json) -> None:
        if "id" not in message:
            if listener := self.listeners.get(message.get("sessionId", "")):
                listener(message["method"], message.get("params", {}))
            return
        _, reply = self._waiting.pop(message["id"], ("", None))
        if reply is None or reply.done():
            return
        if "error" in message:
            reply.set_exception(ProtocolError(message["error"]["message"]))
        else:
            reply.set_result(message["result"])


def _plain(identifier: object) -> int | str:
    """The bindings' ids are subclasses of these."""
    return int(identifier) if isinstance(identifier, int) else str(identifier)

# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Clients of the running kwsd. org.kwsd.Spotter1(5) describes each call.

The two clients do the same, and differ only in how they wait. Each adds its phrases again when kwsd
has restarted, and its `events` raises if a reload has taken one away. On the system bus, all but
`status` needs root or the kwsd group.
"""

import asyncio
import contextlib
import errno
import re
import time
from collections import deque
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import Any, Literal, Self

from jeepney import (
    DBusAddress,
    HeaderFields,
    MatchRule,
    Message,
    MessageType,
    Properties,
    message_bus,
    new_method_call,
)
from jeepney.io import asyncio as async_io
from jeepney.io import blocking

from .event import RATE, Event
from .native import Error

Bus = Literal["user", "system"]

_NAME = "org.kwsd.Spotter1"
_DAEMON = DBusAddress("/org/kwsd/Spotter1", _NAME, _NAME)
_BUSES = {"user": "SESSION", "system": "SYSTEM"}
_CALL_SECONDS = 25
_RESTARTS = MatchRule(type="signal", sender=message_bus.bus_name, member="NameOwnerChanged")
_RESTARTS.add_arg_condition(0, _NAME)
_EVENTS = ("Detected", "Understood")
_SUBSCRIPTIONS = (
    *(MatchRule(type="signal", sender=_NAME, member=name) for name in (*_EVENTS, "PhrasesChanged")),
    _RESTARTS,
)
_CODES = {
    "AccessDenied": errno.EACCES,
    "BadSettings": errno.EINVAL,
    "InvalidArgs": errno.EINVAL,
    "LimitsExceeded": errno.EDQUOT,
    "NameHasNoOwner": errno.ESRCH,
    "NoReply": errno.ESRCH,
    "NotSupported": errno.ENOTSUP,
    "ServiceUnknown": errno.ESRCH,
}
_LANGUAGE_CODE = re.compile(r"^\s*\[[a-z]{2}([-_]\w*)?\]")
# What jeepney raises for a bus that has no address, or does not answer there.
_NO_BUS = (KeyError, OSError, RuntimeError)


def _method(name: str, signature: str | None = None, *body: object) -> Message:
    return new_method_call(_DAEMON, name, signature, body)


def _unwrap(reply: Message) -> Any:
    """The reply's first value, if it has one."""
    first = reply.body[0] if reply.body else None
    if reply.header.message_type != MessageType.error:
        return first
    name = reply.header.fields[HeaderFields.error_name].rpartition(".")[2]
    code = _CODES.get(name, errno.EIO)
    texts = {
        errno.EACCES: "permission denied: this takes root or the kwsd group",
        errno.ESRCH: "kwsd has stopped",
    }
    raise Error(code, texts.get(code, first or name))


def _as_list(phrases: str | Iterable[str]) -> list[str]:
    return [phrases] if isinstance(phrases, str) else list(phrases)


def _list_buses(bus: Bus | None) -> list[str]:
    if bus is not None and bus not in _BUSES:
        raise ValueError(f"the bus is user or system, not {bus!r}")
    return [_BUSES[bus]] if bus else list(_BUSES.values())


def _not_running(bus: Bus | None) -> Error:
    return Error(errno.ESRCH, f"kwsd is not running on the {bus or 'user or system'} bus")


def _is_signal(message: Message, member: str) -> bool:
    """Any client can send a signal straight to another, and so pose as kwsd."""
    fields = message.header.fields
    return HeaderFields.destination not in fields and fields.get(HeaderFields.member) == member


def _is_restart(message: Message) -> bool:
    return _is_signal(message, "NameOwnerChanged") and bool(message.body[2])


def _plain(variants: dict[str, tuple[str, Any]]) -> dict[str, Any]:
    return {key: value for key, (_, value) in variants.items()}


def _is_event(message: Message, own_name: str) -> bool:
    """The answers to another client's sentences are not for this one."""
    if not any(_is_signal(message, member) for member in _EVENTS):
        return False
    return _plain(message.body[-1]).get("owner", "") in ("", own_name)


def _to_event(message: Message) -> Event:
    *meaning, keyword, confidence, variants = message.body
    details = _plain(variants)
    return Event(
        keyword=keyword,
        confidence=confidence,
        time=details["sample"] / RATE,
        sample=details["sample"],
        start=details["start"] / RATE,
        model=details["model"],
        backend=details["backend"],
        level=details.get("level"),
        channel=details.get("channel"),
        sequence=details["sequence"],
        monotonic_usec=details["monotonic_usec"],
        intent=meaning[0] or None if meaning else None,
        slots=_plain(meaning[1]) if meaning else None,
    )


def _to_status(properties: dict[str, tuple[str, Any]]) -> dict[str, Any]:
    return {
        re.sub("(?<=.)(?=[A-Z])", "_", name).lower(): value
        for name, (_, value) in properties.items()
    }


@contextlib.contextmanager
def _unless_stopped() -> Iterator[None]:
    """A kwsd that has gone again is no error, since the next one is told in its turn."""
    try:
        yield
    except Error as error:
        if error.errno != errno.ESRCH:
            raise


class _Claims:
    """What a client has given kwsd, and the calls that give it again."""

    def __init__(self) -> None:
        self.phrases: dict[str, str] = {}  # by their keywords in lower case
        self.sentences: tuple[str, list[str]] = ("", [])

    def forget(self, phrase: str) -> None:
        name = _LANGUAGE_CODE.sub("", phrase).partition("=")[0]
        self.phrases.pop(name.strip().lower(), None)

    def add_missing(self, present: Iterable[str]) -> Iterator[Message]:
        """Asking for a phrase that a reload has taken away fails with the cause."""
        names = {keyword.lower() for keyword in present}
        for name in [name for name in self.phrases if name not in names]:
            # Another task may have removed it since.
            if name in self.phrases:
                yield _method("AddKeyword", "s", self.phrases[name])

    def add_all(self) -> Iterator[Message]:
        yield from self.add_missing(())
        if self.sentences[0]:
            yield _method("SetSentences", "sas", *self.sentences)


class Client:
    """A connection to kwsd. Without `bus`, it takes the one that has kwsd, the user's first.

    The phrases that it adds end with it. It serves one thread at a time.
    """

    def __init__(self, bus: Bus | None = None) -> None:
        self._claims = _Claims()
        self._signals: deque[Message] = deque()
        for address in _list_buses(bus):
            try:
                self._connection = blocking.open_dbus_connection(address)
            except _NO_BUS:
                continue
            self._connection.filter(MatchRule(type="signal"), queue=self._signals)
            for rule in _SUBSCRIPTIONS:
                self._call(message_bus.AddMatch(rule))
            if self._call(message_bus.NameHasOwner(_NAME)):
                return
            self.close()
        raise _not_running(bus)

    def _call(self, message: Message) -> Any:
        return _unwrap(self._connection.send_and_get_reply(message, timeout=_CALL_SECONDS))

    def _restore_claims(self, signal: Message) -> None:
        calls: Iterable[Message] = ()
        if _is_restart(signal):
            calls = self._claims.add_all()
        elif _is_signal(signal, "PhrasesChanged") and self._claims.phrases:
            phrases = self._call(_method("GetPhrases"))
            calls = self._claims.add_missing([*phrases, *(self.status())["thresholds"]])
        for call in calls:
            self._call(call)

    def events(self, timeout: float | None = None) -> Iterator[Event]:
        """Every event since the client was made. After `timeout` seconds, raises TimeoutError."""
        # The bus withholds events from an outsider in silence, but it refuses a call.
        self._call(_method("GetConfirmer"))
        end = None if timeout is None else time.monotonic() + timeout
        while True:
            left = None if end is None else max(end - time.monotonic(), 0)
            message = self._connection.recv_until_filtered(self._signals, timeout=left)
            if _is_event(message, self._connection.unique_name):
                yield _to_event(message)
            else:
                with _unless_stopped():
                    self._restore_claims(message)

    def add_keyword(self, phrase: str) -> str:
        """Have kwsd listen for a phrase too. Returns the keyword that its events will have."""
        keyword: str = self._call(_method("AddKeyword", "s", phrase))
        self._claims.phrases[keyword.lower()] = phrase
        return keyword

    def remove_keyword(self, keyword: str) -> None:
        self._claims.forget(keyword)
        self._call(_method("RemoveKeyword", "s", keyword))

    def set_sentences(self, yaml: str, after: str | Iterable[str] = ()) -> None:
        """Replace this client's sentences with those of the text, and add their wake phrases."""
        keywords = [self.add_keyword(phrase) for phrase in _as_list(after)]
        self._call(_method("SetSentences", "sas", yaml, keywords))
        self._claims.sentences = yaml, keywords

    def set_threshold(self, keyword: str | None, threshold: float) -> None:
        """Of one keyword, or with None of all, until the next reload."""
        self._call(_method("SetThreshold", "sd", keyword or "", float(threshold)))

    def pause(self) -> None:
        self._call(_method("Pause"))

    def resume(self) -> None:
        self._call(_method("Resume"))

    def reload(self) -> None:
        self._call(_method("Reload"))

    def status(self) -> dict[str, Any]:
        """The daemon's properties, with the names of `kwsctl status --json`."""
        return _to_status(self._call(Properties(_DAEMON).get_all()))

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient:
    """As `Client`, for asyncio. `async with` connects it, and several tasks may call it."""

    def __init__(self, bus: Bus | None = None) -> None:
        self._bus = bus
        self._claims = _Claims()
        self._replies: dict[int, asyncio.Future[Message]] = {}

    async def __aenter__(self) -> Self:
        for address in _list_buses(self._bus):
            try:
                self._connection = await async_io.open_dbus_connection(address)
            except _NO_BUS:
                continue
            # None says that the bus has gone.
            self._signals: asyncio.Queue[Message | None] = asyncio.Queue()
            self._receiver = asyncio.create_task(self._receive())
            for rule in _SUBSCRIPTIONS:
                await self._call(message_bus.AddMatch(rule))
            if await self._call(message_bus.NameHasOwner(_NAME)):
                return self
            await self.__aexit__()
        raise _not_running(self._bus)

    async def __aexit__(self, *_: object) -> None:
        self._receiver.cancel()
        await asyncio.gather(self._receiver, self._connection.close(), return_exceptions=True)

    async def _receive(self) -> None:
        """jeepney's own router would leave a reader of signals waiting when the bus goes away."""
        try:
            while True:
                message = await self._connection.receive()
                reply = self._replies.get(message.header.fields.get(HeaderFields.reply_serial))
                if message.header.message_type == MessageType.signal:
                    self._signals.put_nowait(message)
                elif reply and not reply.done():
                    reply.set_result(message)
        finally:
            self._signals.put_nowait(None)
            for reply in self._replies.values():
                if not reply.done():
                    reply.set_exception(ConnectionResetError("the bus has gone"))

    async def _call(self, message: Message) -> Any:
        if self._receiver.done():
            raise ConnectionResetError("the bus has gone")
        serial = next(self._connection.outgoing_serial)
        self._replies[serial] = asyncio.get_running_loop().create_future()
        try:
            await self._connection.send(message, serial=serial)
            return _unwrap(await asyncio.wait_for(self._replies[serial], _CALL_SECONDS))
        finally:
            del self._replies[serial]

    async def _restore_claims(self, signal: Message) -> None:
        calls: Iterable[Message] = ()
        if _is_restart(signal):
            calls = self._claims.add_all()
        elif _is_signal(signal, "PhrasesChanged") and self._claims.phrases:
            phrases = await self._call(_method("GetPhrases"))
            calls = self._claims.add_missing([*phrases, *(await self.status())["thresholds"]])
        for call in calls:
            await self._call(call)

    async def events(self) -> AsyncIterator[Event]:
        """Every event since the client connected."""
        await self._call(_method("GetConfirmer"))
        while (message := await self._signals.get()) is not None:
            if _is_event(message, self._connection.unique_name):
                yield _to_event(message)
            else:
                with _unless_stopped():
                    await self._restore_claims(message)
        raise ConnectionResetError("the bus has gone")

    async def add_keyword(self, phrase: str) -> str:
        keyword: str = await self._call(_method("AddKeyword", "s", phrase))
        self._claims.phrases[keyword.lower()] = phrase
        return keyword

    async def remove_keyword(self, keyword: str) -> None:
        self._claims.forget(keyword)
        await self._call(_method("RemoveKeyword", "s", keyword))

    async def set_sentences(self, yaml: str, after: str | Iterable[str] = ()) -> None:
        keywords = [await self.add_keyword(phrase) for phrase in _as_list(after)]
        await self._call(_method("SetSentences", "sas", yaml, keywords))
        self._claims.sentences = yaml, keywords

    async def set_threshold(self, keyword: str | None, threshold: float) -> None:
        await self._call(_method("SetThreshold", "sd", keyword or "", float(threshold)))

    async def pause(self) -> None:
        await self._call(_method("Pause"))

    async def resume(self) -> None:
        await self._call(_method("Resume"))

    async def reload(self) -> None:
        await self._call(_method("Reload"))

    async def status(self) -> dict[str, Any]:
        return _to_status(await self._call(Properties(_DAEMON).get_all()))

"""A model's reply, as it arrives."""

from __future__ import annotations

import abc
import functools
import json
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator, Mapping
from threading import RLock
from typing import Any

from . import _core
from ._calls import Calls, in_thread, watch
from ._values import Halves
from .chat import ChatTemplate
from .results import Event, Result

# Text, or a chat API's bytes; or one of its events, as a dict or as an SDK's object.
Piece = Any


def is_object(piece: object) -> bool:
    return isinstance(piece, Mapping) or hasattr(piece, "model_dump")


def _json_of(piece: Any) -> str:
    if not isinstance(piece, Mapping):
        # The SDKs build their objects without checking them, which pydantic would warn of.
        piece = piece.model_dump(mode="json", by_alias=True, exclude_unset=True, warnings=False)
    return json.dumps(piece, default=dict)


class Reply:
    """A reply that you feed by hand. Nothing takes effect until `end`; dropping it abandons it."""

    def __init__(
        self,
        session: _core.Handle,
        finish: Callable[[dict[str, Any]], Result],
        streams: bool,
        model: ChatTemplate | None,
        settings: dict[str, Any],
    ) -> None:
        self._session: _core.Handle | None = session
        # Python 3.14 can leave a lock held after Ctrl-C. With an RLock, `end` still works then.
        self._finish, self._lock = finish, RLock()
        self._shown: list[Event] = []
        self._halves = Halves()
        self._model = model  # the library only borrows it
        _core.begin_reply(session, self._shown, streams, model._chat if model else None, settings)

    def _take_session(self) -> _core.Handle:
        session, self._session = self._session, None
        if session is None:
            raise ValueError("the reply has ended or failed")
        return session

    def shown(self) -> list[Event]:
        """The events of the stream, such as `text` and `reset`, that have not been taken yet."""
        events, self._shown[:] = self._shown[:], []
        return events

    def _feed(self, piece: Piece, is_event: bool) -> list[Event]:
        with self._lock:
            session = self._take_session()
            if isinstance(piece, str):
                _core.feed_reply(session, self._halves.join(piece))
            elif is_object(piece):
                _core.feed_object(session, _json_of(piece), is_event)
            else:
                _core.feed_reply(session, piece)
            self._session = session
            return self.shown()

    def feed(self, piece: Piece) -> list[Event]:
        """Takes a piece that was split anywhere, and gives what can be shown so far."""
        return self._feed(piece, is_event=True)

    def _feed_all(self, reply: Piece | Iterable[Piece]) -> Iterator[Event]:
        if isinstance(reply, (str, bytes)) or is_object(reply):
            yield from self._feed(reply, is_event=False)
            return
        for piece in reply:
            yield from self.feed(piece)

    def _end(self, calls: Calls, truncated: bool = False) -> Result:
        with self._lock, calls.running():
            session = self._take_session()
            watch(session)
            if rest := self._halves.rest():
                _core.feed_reply(session, rest)
            return self._finish(_core.end_reply(session, truncated))

    def end(self, truncated: bool = False) -> Result:
        """Runs what had to wait, and commits.

        `truncated` says that the reply hit its token limit, or that the user stopped its stream.
        """
        return self._end(Calls(), truncated)


class Stream:
    """The events of a streamed reply, for `for` or `async for`; after that, `result` is set."""

    result: Result

    def __init__(
        self, begin: Callable[[], Reply], pieces: Iterable[Piece] | AsyncIterable[Piece]
    ) -> None:
        self._begin, self._pieces = begin, pieces

    def _start(self) -> Reply:
        if hasattr(self, "_started"):
            raise ValueError("a stream can be read only once")
        self._started = True
        return self._begin()

    def __iter__(self) -> Iterator[Event]:
        if not isinstance(self._pieces, Iterable):
            raise TypeError("these pieces need `async for`")
        reply = self._start()
        yield from reply._feed_all(self._pieces)
        self.result = reply.end()
        yield from reply.shown() + self.result.events

    async def __aiter__(self) -> AsyncIterator[Event]:
        if not isinstance(self._pieces, AsyncIterable):
            raise TypeError("these pieces need a plain `for`")
        # Its two ends may wait for the store's lock, and for commands. A piece waits for neither.
        reply = await in_thread(lambda _: self._start())
        async for piece in self._pieces:
            for event in reply.feed(piece):
                yield event
        self.result = await in_thread(reply._end)
        for event in reply.shown() + self.result.events:
            yield event


class Answerable(abc.ABC):
    """The ways to answer a prompt. Their further options are those of `Conversation.begin`."""

    @abc.abstractmethod
    def begin(self, **options: Any) -> Reply:
        """Starts a reply to feed by hand."""

    def _process(self, calls: Calls, reply: Any, truncated: bool, options: Any) -> Result:
        opened = self.begin(streams=False, **options)
        for _ in opened._feed_all(reply):
            pass
        return opened._end(calls, truncated)

    def reply(
        self, text: Piece | Iterable[Piece], *, truncated: bool = False, **options: Any
    ) -> Result:
        """Processes a reply: text, a chat API's answer, or the pieces of either."""
        return self._process(Calls(), text, truncated, options)

    async def areply(
        self,
        text: Piece | Iterable[Piece] | AsyncIterable[Piece],
        *,
        truncated: bool = False,
        **options: Any,
    ) -> Result:
        """As `reply`, without blocking the loop. Its async tools run together, on that loop."""
        pieces = [piece async for piece in text] if isinstance(text, AsyncIterable) else text
        return await in_thread(lambda calls: self._process(calls, pieces, truncated, options))

    def stream(self, pieces: Iterable[Piece] | AsyncIterable[Piece], **options: Any) -> Stream:
        """Processes a reply as it arrives, giving the events of `cantrip reply --stream`."""
        return Stream(functools.partial(self.begin, **options), pieces)

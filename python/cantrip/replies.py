"""A model's reply, as it arrives."""

from __future__ import annotations

from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator
from dataclasses import dataclass
from threading import Lock
from typing import Any

from . import _core

Event = dict[str, Any]
Piece = str | bytes


@dataclass(frozen=True)
class Result:
    """What a run gave. `state` is None with a store; the last two are None unless asked for."""

    text: str
    history: str
    display: str
    events: list[Event]
    state: dict[str, Any] | None
    messages: list[dict[str, Any]] | None
    spans: list[dict[str, Any]] | None


class Reply:
    """A reply that you feed by hand. Nothing takes effect until `end`; dropping it abandons it."""

    def __init__(
        self,
        session: _core.Handle,
        finish: Callable[[list[Any]], Result],
        streams: bool,
        *,
        thinking: bool = False,
        raw: bool = False,
        format: str = "text",
    ) -> None:
        if format not in ("text", "openai"):
            raise ValueError(f"format must be text or openai, not {format!r}")
        self._session: _core.Handle | None = session
        self._finish, self._lock = finish, Lock()
        self._shown: list[str | None] = []
        _core.begin_reply(session, self._shown, streams, thinking, raw, format == "openai")

    def _take_session(self) -> _core.Handle:
        session, self._session = self._session, None
        if session is None:
            raise ValueError("the reply has ended or failed")
        return session

    def shown(self) -> list[Event]:
        """The `text` and `reset` events that have not been taken yet."""
        pieces, self._shown[:] = self._shown[:], []
        return [
            {"type": "reset"} if one is None else {"type": "text", "text": one} for one in pieces
        ]

    def feed(self, piece: Piece) -> list[Event]:
        """Takes a piece that was split anywhere, and gives what can be shown so far."""
        with self._lock:
            session = self._take_session()
            _core.feed_reply(session, piece)
            self._session = session
            return self.shown()

    def end(self, truncated: bool = False) -> Result:
        """Runs what had to wait, and commits. `truncated` says that it hit its token limit."""
        with self._lock:
            return self._finish(_core.end_reply(self._take_session(), truncated))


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
        for piece in self._pieces:
            yield from reply.feed(piece)
        self.result = reply.end()
        yield from reply.shown() + self.result.events

    async def __aiter__(self) -> AsyncIterator[Event]:
        import asyncio  # slow to import, and whoever gets here has it already

        if not isinstance(self._pieces, AsyncIterable):
            raise TypeError("these pieces need a plain `for`")
        reply = self._start()
        async for piece in self._pieces:
            for event in reply.feed(piece):
                yield event
        # Commands and the store may block.
        self.result = await asyncio.to_thread(reply.end)
        for event in reply.shown() + self.result.events:
            yield event

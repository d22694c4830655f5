"""A model's reply, as it arrives."""

from __future__ import annotations

import json
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator, Mapping
from threading import Lock
from typing import Any

from . import _core
from ._calls import Calls, in_thread
from ._values import Halves
from .chat import ChatTemplate
from .environment import position
from .results import APIS, Event, Result

# Text, or a chat API's bytes; or one of its events, as a dict or as an SDK's object.
Piece = Any
_SYNTAX = ("thinking", "spells", "commands", "none")


def is_object(piece: object) -> bool:
    return isinstance(piece, Mapping) or hasattr(piece, "model_dump")


def _json_of(piece: Any) -> str:
    return json.dumps(piece if isinstance(piece, Mapping) else piece.model_dump(), default=dict)


def _syntax_bits(syntax: str | Iterable[str] | None) -> int:
    if syntax is None:
        return 0
    names = syntax.split(",") if isinstance(syntax, str) else list(syntax) or ["none"]
    return sum({1 << position("syntax", name.strip(), _SYNTAX) for name in names})


class Reply:
    """A reply that you feed by hand. Nothing takes effect until `end`; dropping it abandons it."""

    def __init__(
        self,
        session: _core.Handle,
        finish: Callable[[dict[str, Any]], Result],
        *,
        streams: bool,
        thinking: bool,
        raw: bool,
        format: str,
        syntax: str | Iterable[str] | None,
        model: ChatTemplate | None,
        model_arguments: Mapping[str, Any] | None,
    ) -> None:
        self._is_answer = position("format", format, ("text", *APIS)) > 0
        self._session: _core.Handle | None = session
        self._finish, self._lock = finish, Lock()
        self._shown: list[str | None] = []
        self._halves = Halves()
        _core.begin_reply(
            session,
            self._shown,
            streams=streams,
            thinking=thinking,
            raw=raw,
            syntax=_syntax_bits(syntax),
            model=model._chat if model else None,
            model_arguments={**(model._arguments if model else {}), **(model_arguments or {})},
        )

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

    def _feed(self, piece: str | bytes) -> list[Event]:
        with self._lock:
            session = self._take_session()
            whole: str | bytes = self._halves.join(piece) if isinstance(piece, str) else piece
            _core.feed_reply(session, whole, self._is_answer)
            self._session = session
            return self.shown()

    def feed(self, piece: Piece) -> list[Event]:
        """Takes a piece that was split anywhere, and gives what can be shown so far."""
        if isinstance(piece, (str, bytes)) or not is_object(piece):
            return self._feed(piece)
        self._is_answer = True
        return self._feed(f"data: {_json_of(piece)}\n\n")

    def _feed_all(self, reply: Piece | Iterable[Piece]) -> None:
        if is_object(reply):
            self._is_answer = True
            self._feed(_json_of(reply))
            return
        for piece in [reply] if isinstance(reply, (str, bytes)) else reply:
            self.feed(piece)

    def _end(self, calls: Calls, truncated: bool = False) -> Result:
        with self._lock, calls.running():
            session = self._take_session()
            _core.feed_reply(session, self._halves.rest(), self._is_answer)
            return self._finish(_core.end_reply(session, truncated))

    def end(self, truncated: bool = False) -> Result:
        """Runs what had to wait, and commits. `truncated` says that it hit its token limit."""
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
        if is_object(self._pieces):
            reply._feed_all(self._pieces)
        for piece in () if is_object(self._pieces) else self._pieces:
            yield from reply.feed(piece)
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

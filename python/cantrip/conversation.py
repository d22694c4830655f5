"""Runs that have a state: prompts, replies and commands."""

from __future__ import annotations

import json
import os
from collections.abc import AsyncIterable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from functools import partial
from typing import Any

from . import _core
from .environment import Engine, Environment, Template, position
from .loaders import PathLike
from .replies import Piece, Reply, Result, Stream

_GRANTS = ("write", "delete", "publish", "exec", "net", "agents")


class Store:
    """A SQLite file that keeps the state. Any number of threads and processes may use it."""

    def __init__(self, path: PathLike) -> None:
        self.path = os.path.abspath(path)
        self._handle = _core.open_store(Conversation()._open()[1], self.path)

    def backup(self, path: PathLike) -> None:
        """Copies the store as it is at one moment, while others go on writing."""
        _core.back_up_store(Conversation()._open()[1], self._handle, os.fspath(path))

    def __reduce__(self) -> tuple[Any, ...]:
        return Store, (self.path,)


@dataclass
class Conversation:
    """A state, and what runs on it may do. Each run commits whole, or not at all.

    The state is `state`, which each run replaces; or the part of `store` that `id` names.
    The fields after those are the command line's options of the same names.
    """

    environment: Environment = field(default_factory=Environment)
    _: KW_ONLY
    state: Mapping[str, Any] | None = None
    store: Store | None = None
    id: str | None = None
    project: str | None = None
    allow: Iterable[str] = ()
    dry_run: bool = False
    now: datetime | None = None
    root: PathLike | None = None
    link_base: str | None = None
    search_url: str | None = None
    search_key: str | None = field(default=None, repr=False)
    model_url: str | None = None
    model_key: str | None = field(default=None, repr=False)

    def _open(
        self,
        engine: Engine | None = None,
        *,
        node: str | None = None,
        input: str | None = None,
        run_id: str | None = None,
    ) -> tuple[Engine, _core.Handle]:
        """A session, and the engine that must be kept while it runs."""
        if self.store and (self.state is not None or not self.id):
            raise ValueError("a store needs an id, and no state")
        if "" in (self.project, run_id):
            raise ValueError("project and run_id cannot be empty")
        engine = engine or self.environment._engine()
        names = self.allow.split(",") if isinstance(self.allow, str) else self.allow
        grants = sum({1 << position("a grant", name, _GRANTS) for name in names})
        state = None if self.state is None else json.dumps(self.state, ensure_ascii=False)
        now = None if self.now is None else int(self.now.timestamp())
        root = None if self.root is None else os.fspath(self.root)
        return engine, _core.new_session(
            engine.handle,
            self.store._handle if self.store else None,
            *(state, self.id, self.project, run_id, node, input, grants, self.dry_run, now),
            *(root, self.link_base, self.search_url, self.search_key),
            *(self.model_url, self.model_key, self.environment._key_file),
        )

    def _finish(self, engine: Engine, fields: list[Any]) -> Result:
        """Taking `engine` keeps it alive until the run is over."""
        result = Result(*fields)
        self.state = result.state
        return result

    def render(
        self,
        template: Template,
        data: Mapping[str, Any] | None = None,
        *,
        node: str | None = None,
        input: str | None = None,
        run_id: str | None = None,
        messages: bool = False,
        spans: bool = False,
    ) -> Result:
        """Renders a prompt. Give `input`, the user's words, once a turn."""
        if messages and spans:
            raise ValueError("one render gives either messages or spans")
        engine, compiled = template._loaded
        if engine is not template.environment._current:
            engine, compiled = template._load()
        session = self._open(engine, node=node, input=input, run_id=run_id)[1]
        variables = {} if data is None else data
        return self._finish(
            engine, _core.run_template(session, compiled, variables, messages, spans)
        )

    def begin(
        self,
        *,
        node: str | None = None,
        run_id: str | None = None,
        streams: bool = True,
        **options: Any,
    ) -> Reply:
        """Starts a reply to feed by hand. The options are `thinking`, `raw` and `format`."""
        engine, session = self._open(node=node, run_id=run_id)
        return Reply(session, partial(self._finish, engine), streams, **options)

    def reply(
        self,
        text: Piece | Iterable[Piece] | Mapping[str, Any],
        *,
        truncated: bool = False,
        **options: Any,
    ) -> Result:
        """Processes a reply, its pieces or a chat completion. The options are `begin`'s."""
        if isinstance(text, Mapping):
            text, options["format"] = json.dumps(text), "openai"
        reply = self.begin(streams=False, **options)
        for piece in [text] if isinstance(text, (str, bytes)) else text:
            reply.feed(piece)
        return reply.end(truncated)

    def stream(self, pieces: Iterable[Piece] | AsyncIterable[Piece], **options: Any) -> Stream:
        """Processes a reply as it arrives, giving the events of `cantrip reply --stream`."""
        return Stream(partial(self.begin, **options), pieces)

    def call(self, name: str, arguments: Mapping[str, Any], *, node: str | None = None) -> Result:
        """Runs one command as a reply would. The result's text is JSON."""
        engine, session = self._open(node=node)
        return self._finish(engine, _core.call_command(session, name, arguments))

    def hand_back(
        self, name: str, result: object = None, *, error: str | None = None, node: str | None = None
    ) -> Result:
        """Answers the node's earliest unanswered call of a command."""
        engine, session = self._open(node=node)
        return self._finish(engine, _core.hand_back(session, name, result, error))

    def merge(self, state: Mapping[str, Any]) -> None:
        """Merges a state into this one, key by key."""
        engine, session = self._open()
        self._finish(engine, _core.exchange_state(session, json.dumps(state, ensure_ascii=False)))

    def export(self) -> dict[str, Any]:
        """A copy of the whole state."""
        state: dict[str, Any] = json.loads(_core.exchange_state(self._open()[1], None)[0])
        return state

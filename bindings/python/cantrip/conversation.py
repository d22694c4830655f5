"""Runs that have a state: prompts, replies and commands."""

from __future__ import annotations

import json
import os
from collections.abc import AsyncIterable, Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from functools import partial
from typing import Any, Literal

from . import _core, _tokens
from ._calls import Calls, in_thread
from ._memory import Access, Memory, as_json
from ._tokens import Tokenizer
from ._values import mend
from .chat import ChatTemplate
from .environment import Engine, Environment, Template, position
from .errors import TemplateNotFound
from .loaders import PathLike
from .replies import Piece, Reply, Stream
from .results import Result, plain_engine
from .tools import Tool, to_json_value

_GRANTS = ("write", "delete", "publish", "exec", "net", "agents")
# True for the environment's own, or names of commands, functions and schemas.
Tools = bool | Iterable[str | Callable[..., Any] | Mapping[str, Any]] | None


class Store:
    """A SQLite file that keeps the state. Any number of threads and processes may use it."""

    def __init__(self, path: PathLike) -> None:
        self.path = os.path.abspath(path)
        self._handle = _core.open_store(_core.new_session(plain_engine()), self.path)

    def backup(self, path: PathLike) -> None:
        """Copies the store as it is at one moment, while others go on writing."""
        _core.back_up_store(_core.new_session(plain_engine()), self._handle, os.fspath(path))

    def conversations(self) -> list[str]:
        """Their ids, oldest first."""
        return _core.list_conversations(_core.new_session(plain_engine()), self._handle)

    def delete(self, id: str) -> bool:
        """Erases a conversation, and gives whether there was one."""
        try:
            _core.delete_conversation(_core.new_session(plain_engine()), self._handle, id)
        except TemplateNotFound:
            return False
        return True

    def __reduce__(self) -> tuple[Any, ...]:
        return Store, (self.path,)


class _StateField:
    """`Conversation.state`, which its Memory keeps."""

    def __get__(self, owner: Conversation | None, kind: type) -> Mapping[str, Any] | None:
        return None if owner is None else owner._memory.lend()

    def __set__(self, owner: Conversation, state: Mapping[str, Any] | None) -> None:
        vars(owner).setdefault("_memory", Memory(None)).replace(state)


@dataclass(frozen=True)
class _Run:
    """A session, and what must be kept while it runs."""

    session: _core.Handle
    engine: Engine
    access: Access | None
    root: str | None

    def result(self, fields: dict[str, Any]) -> Result:
        state = self.access.state_after if self.access else None
        return Result(**fields, _root=self.root, _state=state)


@dataclass
class Conversation:
    """A state, and what runs on it may do. Each run commits whole, or not at all.

    The state is in memory, starting from `state`; or it is the part of `store` that `id` names.
    The fields after those are the command line's options of the same names.
    """

    environment: Environment = field(default_factory=Environment)
    _: KW_ONLY
    state: Any = _StateField()
    store: Store | None = None
    id: str | None = None
    project: str | None = None
    allow: Iterable[str] = ()
    language: Literal["zh", "en"] | None = None
    dry_run: bool = False
    now: datetime | None = None
    root: PathLike | None = None
    link_base: str | None = None
    search_url: str | None = None
    search_key: str | None = field(default=None, repr=False)
    model_url: str | None = None
    model_key: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        self._memory: Memory
        # The functions that were offered, and that the environment does not have.
        self._functions: dict[str, Tool] = {}

    def __getstate__(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if name != "_memory"}
        return fields | {"state": self.state, "_functions": dict(self._functions)}

    def __setstate__(self, fields: dict[str, Any]) -> None:
        for name, value in fields.items():
            setattr(self, name, value)

    def _schema_of(self, tool: Any) -> Any:
        commands = self.environment.commands
        if isinstance(tool, str):
            is_own = isinstance(commands.get(tool), Tool)
            return commands[tool].schema if is_own else tool
        if not callable(tool):
            return tool.model_dump() if hasattr(tool, "model_dump") else tool
        known = [*commands.values(), *self._functions.values()]
        for command in known:
            if isinstance(command, Tool) and tool in (command, command.function):
                return command.schema
        made = self._functions[tool.__name__] = Tool(tool)
        return made.schema

    def _offered(self, tools: Tools) -> list[Any] | None:
        if tools is True:
            own = self.environment.commands.items()
            made = (one if isinstance(one, Tool) else Tool(one, name) for name, one in own)
            return [tool.schema for tool in made]
        return None if tools is None or tools is False else list(map(self._schema_of, tools))

    def _open(
        self,
        engine: Engine | None = None,
        *,
        node: str | None = None,
        input: str | None = None,
        run_id: str | None = None,
        tools: Tools = None,
        **budget: Any,
    ) -> _Run:
        if self.store and (self.state is not None or not self.id):
            raise ValueError("a store needs an id, and no state")
        if "" in (self.project, run_id):
            raise ValueError("project and run_id cannot be empty")
        if self.language is not None:
            position("language", self.language, ("zh", "en"))
        offered = self._offered(tools)
        engine = engine or self.environment._engine().with_commands(self._functions)
        grants = self.allow.split(",") if isinstance(self.allow, str) else self.allow
        access = None if self.store else Access(self._memory, partial(_check_state, engine))
        root = None if self.root is None else os.fspath(self.root)
        session = _core.new_session(
            engine.handle,
            store=self.store._handle if self.store else access,
            tools=offered,
            now=None if self.now is None else int(self.now.timestamp()),
            conversation=self.id,
            project=self.project,
            run_id=run_id,
            node=node,
            input=None if input is None else mend(input).replace("\0", "\ufffd"),
            language=self.language,
            grants=sum({1 << position("a grant", name, _GRANTS) for name in grants}),
            dry_run=self.dry_run,
            root=root,
            link_base=self.link_base,
            search_url=self.search_url,
            search_key=self.search_key,
            model_url=self.model_url,
            model_key=self.model_key,
            key_file=self.environment._key_file,
            **budget,
        )
        return _Run(session, engine, access, root)

    # ---- Prompts ----

    def _render(
        self,
        calls: Calls,
        template: Template,
        data: Mapping[str, Any] | None,
        messages: bool,
        spans: bool,
        **setup: Any,
    ) -> Result:
        engine, compiled = template._loaded
        if engine is not template.environment._current:
            engine, compiled = template._load()
        run, variables = self._open(engine, **setup), {} if data is None else data
        with calls.running():
            return run.result(_core.run_template(run.session, compiled, variables, messages, spans))

    def render(
        self,
        template: Template,
        data: Mapping[str, Any] | None = None,
        *,
        node: str | None = None,
        input: str | None = None,
        run_id: str | None = None,
        tools: Tools = None,
        messages: bool = False,
        spans: bool = False,
        budget: int | None = None,
        budget_step: int | None = None,
        tokenizer: Tokenizer = None,
    ) -> Result:
        """Renders a prompt. Give `input`, the user's words, once a turn."""
        setup: dict[str, Any] = {"node": node, "input": input, "run_id": run_id, "tools": tools}
        setup |= _budget_settings(budget, budget_step, tokenizer)
        return self._render(Calls(), template, data, messages, spans, **setup)

    async def arender(
        self,
        template: Template,
        data: Mapping[str, Any] | None = None,
        *,
        node: str | None = None,
        input: str | None = None,
        run_id: str | None = None,
        tools: Tools = None,
        messages: bool = False,
        spans: bool = False,
        budget: int | None = None,
        budget_step: int | None = None,
        tokenizer: Tokenizer = None,
    ) -> Result:
        """As `render`, without blocking the loop."""
        setup: dict[str, Any] = {"node": node, "input": input, "run_id": run_id, "tools": tools}
        setup |= _budget_settings(budget, budget_step, tokenizer)
        return await in_thread(
            lambda calls: self._render(calls, template, data, messages, spans, **setup)
        )

    def _study(self, template: Template, node: str | None, *data: Mapping[str, Any]) -> Any:
        engine, compiled = template._load()
        run = self._open(engine, node=node)
        with Calls().running():
            return _core.study_template(
                run.session, compiled, template.name, self.now is not None, *data
            )

    def trace(
        self, template: Template, data: Mapping[str, Any] | None = None, *, node: str | None = None
    ) -> str:
        """The page of `render --trace`, for a dry run."""
        page: str = self._study(template, node, data or {})
        return page

    def prefix(
        self,
        template: Template,
        first: Mapping[str, Any],
        second: Mapping[str, Any],
        *,
        node: str | None = None,
    ) -> dict[str, Any]:
        """What `cantrip prefix --json` gives: where the prompts for two sets of data part."""
        result: dict[str, Any] = self._study(template, node, first, second)
        return result

    # ---- Replies ----

    def begin(
        self,
        *,
        node: str | None = None,
        run_id: str | None = None,
        tools: Tools = None,
        streams: bool = True,
        thinking: bool = False,
        raw: bool = False,
        format: str = "text",
        syntax: str | Iterable[str] | None = None,
        model: ChatTemplate | None = None,
        model_arguments: Mapping[str, Any] | None = None,
    ) -> Reply:
        """Starts a reply to feed by hand. `format` is needed only for a chat API's raw bytes."""
        run = self._open(node=node, run_id=run_id, tools=tools)
        return Reply(
            run.session,
            run.result,
            streams=streams,
            thinking=thinking,
            raw=raw,
            format=format,
            syntax=syntax,
            model=model,
            model_arguments=model_arguments,
        )

    def reply(
        self,
        text: Piece | Iterable[Piece],
        *,
        truncated: bool = False,
        node: str | None = None,
        run_id: str | None = None,
        tools: Tools = None,
        thinking: bool = False,
        raw: bool = False,
        format: str = "text",
        syntax: str | Iterable[str] | None = None,
        model: ChatTemplate | None = None,
        model_arguments: Mapping[str, Any] | None = None,
    ) -> Result:
        """Processes a reply: text, a chat API's answer, or the pieces of either."""
        reading: dict[str, Any] = {"thinking": thinking, "raw": raw, "format": format}
        reading |= {"model": model, "model_arguments": model_arguments}
        reply = self.begin(
            node=node, run_id=run_id, tools=tools, streams=False, syntax=syntax, **reading
        )
        reply._feed_all(text)
        return reply.end(truncated)

    async def areply(
        self,
        text: Piece | Iterable[Piece] | AsyncIterable[Piece],
        *,
        truncated: bool = False,
        node: str | None = None,
        run_id: str | None = None,
        tools: Tools = None,
        thinking: bool = False,
        raw: bool = False,
        format: str = "text",
        syntax: str | Iterable[str] | None = None,
        model: ChatTemplate | None = None,
        model_arguments: Mapping[str, Any] | None = None,
    ) -> Result:
        """As `reply`, without blocking the loop. Its async tools run together, on that loop."""
        reading: dict[str, Any] = {"thinking": thinking, "raw": raw, "format": format}
        reading |= {"model": model, "model_arguments": model_arguments}
        pieces = [piece async for piece in text] if isinstance(text, AsyncIterable) else text

        def process(calls: Calls) -> Result:
            reply = self.begin(
                node=node, run_id=run_id, tools=tools, streams=False, syntax=syntax, **reading
            )
            reply._feed_all(pieces)
            return reply._end(calls, truncated)

        return await in_thread(process)

    def stream(
        self,
        pieces: Iterable[Piece] | AsyncIterable[Piece],
        *,
        node: str | None = None,
        run_id: str | None = None,
        tools: Tools = None,
        thinking: bool = False,
        raw: bool = False,
        format: str = "text",
        syntax: str | Iterable[str] | None = None,
        model: ChatTemplate | None = None,
        model_arguments: Mapping[str, Any] | None = None,
    ) -> Stream:
        """Processes a reply as it arrives, giving the events of `cantrip reply --stream`."""
        reading: dict[str, Any] = {"thinking": thinking, "raw": raw, "format": format}
        reading |= {"model": model, "model_arguments": model_arguments}
        begin = partial(self.begin, node=node, run_id=run_id, tools=tools, syntax=syntax, **reading)
        return Stream(begin, pieces)

    # ---- Commands and the state ----

    def call(self, name: str, arguments: Mapping[str, Any], *, node: str | None = None) -> Result:
        """Runs one command as a reply would. The result's text is JSON."""
        run = self._open(node=node)
        with Calls().running():
            return run.result(_core.call_command(run.session, name, arguments))

    def hand_back(
        self,
        name: str | None = None,
        result: object = None,
        *,
        id: str | None = None,
        error: str | None = None,
        node: str | None = None,
        run_id: str | None = None,
    ) -> Result:
        """Answers the node's call with this id, or else its earliest unanswered call of `name`."""
        run, error = self._open(node=node, run_id=run_id), error and mend(error)
        return run.result(_core.hand_back(run.session, id, name, to_json_value(result), error))

    def merge(self, state: Mapping[str, Any]) -> None:
        """Merges a state into this one, key by key."""
        run = self._open()
        _core.exchange_state(run.session, as_json(state))

    def export(self) -> dict[str, Any]:
        """A copy of the whole state."""
        run = self._open()
        state: dict[str, Any] = json.loads(_core.exchange_state(run.session, None))
        return state


def _budget_settings(budget: int | None, step: int | None, tokenizer: Tokenizer) -> dict[str, Any]:
    if budget is None and step is None:
        return {}
    if budget is None or budget < 1 or (step is not None and step < 1):
        raise ValueError("budget takes a number of tokens from 1, and budget_step needs it")
    settings: dict[str, Any] = {"budget": budget, "budget_step": step or 0}
    if tokenizer is not None:
        settings["tokenizer"] = _core.new_tokenizer(plain_engine(), _tokens.counter(tokenizer), 0)
    return settings


def _check_state(engine: Engine, state: object) -> None:
    _core.check_state(engine.handle, state)

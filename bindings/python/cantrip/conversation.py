"""Runs that have a state: prompts, replies and commands."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from typing import Any, Literal

from . import _core, _tokens
from ._calls import Calls, in_thread, watch
from ._offers import Function, Offer, Tools, servers
from ._tokens import Tokenizer
from ._values import mend
from .chat import ChatTemplate
from .environment import Engine, Environment, Template
from .loaders import PathLike
from .prompts import Prompt
from .replies import Answerable, Reply
from .results import Result
from .stores import Memory, PlatformStore, Store, as_json, platform_handle
from .tools import to_result


def _loaded(template: Template, method: str) -> tuple[Engine, _core.Handle]:
    if not isinstance(template, Template):
        raise TypeError(
            f"{method} takes a cantrip.Template, not {type(template).__name__}; "
            "make one with environment.from_string(source) or environment.get_template(name)"
        )
    return template._loaded


class _StateField:
    """`Conversation.state`, which its Memory keeps."""

    def __get__(self, owner: Conversation | None, kind: type) -> Mapping[str, Any] | None:
        return None if owner is None else owner._memory.lend(owner._engine_handle)

    def __set__(self, owner: Conversation, state: Mapping[str, Any] | None) -> None:
        if "_memory" in vars(owner):
            owner._memory.replace(owner._engine_handle, state)
        else:
            owner._memory = Memory(lent=state)


@dataclass(frozen=True)
class _Run:
    """A session, and what must be kept while it runs."""

    session: _core.Handle
    engine: Engine
    memory: Memory | None

    def state_after(self) -> Callable[[], dict[str, Any]] | None:
        return self.memory.state_after(self.engine.handle, self.session) if self.memory else None

    def result(self, fields: dict[str, Any]) -> Result:
        return Result(**fields, _state=self.state_after())


@dataclass
class Conversation(Answerable):
    """A state, and what runs on it may do. Each run commits whole, or not at all.

    The state is in memory, starting from `state`; or it is the part of `store` that `id` names.
    The fields after those are the command line's options of the same names.
    """

    environment: Environment = field(default_factory=Environment)
    _: KW_ONLY
    state: Any = _StateField()
    store: Store | PlatformStore | None = None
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
        if not isinstance(self.environment, Environment):
            raise TypeError(
                f"a Conversation takes an Environment, not {type(self.environment).__name__}; "
                "a template goes to its method render"
            )
        self._memory: Memory
        # For each node, the functions that its latest prompt offered.
        self._functions: dict[str, list[Function]] = {}

    def __getstate__(self) -> dict[str, Any]:
        copied = {"_memory": self._memory.arguments(), "_functions": dict(self._functions)}
        return vars(self) | copied

    def __setstate__(self, fields: dict[str, Any]) -> None:
        for name, value in fields.items():
            setattr(self, name, Memory(*value) if name == "_memory" else value)

    def _engine_handle(self) -> _core.Handle:
        return self.environment._engine().handle

    def _store_handle(self, engine: Engine) -> object:
        if self.store is None:
            self._memory.take_back(engine.handle)
            return self._memory.handle
        if self.state is not None or not self.id:
            raise ValueError("a store needs an id, and no state")
        if isinstance(self.store, Store):
            return self.store._handle
        return platform_handle(engine.handle, self.store, self.id)

    def _offered_functions(self) -> list[Function]:
        return [one for functions in list(self._functions.values()) for one in functions]

    def _root(self) -> str | None:
        return None if self.root is None else os.fspath(self.root)

    def _open(
        self, engine: Engine | None = None, tokenizer: Tokenizer = None, **settings: Any
    ) -> _Run:
        """Starts a run with the conversation's settings, and with these of the library's."""
        engine = engine or self.environment._engine()
        counter = None
        if tokenizer is not None and settings.get("budget") is not None:
            counter = _tokens.counter(tokenizer)
        own = {
            "conversation": self.id or None,
            "project": self.project,
            "allow": self.allow,
            "language": self.language,
            "dry_run": self.dry_run,
            "now": None if self.now is None else int(self.now.timestamp()),
        }
        session = _core.new_session(
            engine.handle,
            own | settings,
            store=self._store_handle(engine),
            tokenizer=counter,
            root=self._root(),
            link_base=self.link_base,
            search_url=self.search_url,
            search_key=self.search_key,
            model_url=self.model_url,
            model_key=self.model_key,
            key_file=self.environment._key_file,
        )
        watch(session)
        return _Run(session, engine, self._memory if self.store is None else None)

    # ---- Prompts ----

    def _render(
        self,
        calls: Calls,
        template: Template,
        data: Mapping[str, Any] | None,
        tools: Tools = None,
        **settings: Any,
    ) -> Prompt:
        engine, compiled = _loaded(template, "render")
        offer = Offer(tools, self.environment._engine().tools, self._offered_functions())
        run = self._open(engine, tools=offer.tools, answerable=True, **settings)
        with calls.running():
            fields = _core.render_prompt(run.session, compiled, {} if data is None else data)
        if not self.dry_run:
            self._functions[fields["node"]] = offer.functions
        api = settings.get("request")
        made = {api: fields.pop("request")} if api else {}
        private = {"_prompt": fields.pop("prompt"), "_ticket": fields.pop("ticket")}
        return Prompt(
            **fields,
            **private,
            _state=run.state_after(),
            _root=self._root(),
            _conversation=self,
            _functions=offer.functions,
            _api=api or "openai",
            _made=made,
        )

    def render(
        self,
        template: Template,
        data: Mapping[str, Any] | None = None,
        *,
        node: str | None = None,
        input: str | Sequence[str | Mapping[str, Any]] | None = None,
        run_id: str | None = None,
        tools: Tools = None,
        request: str | None = None,
        messages: bool = False,
        spans: bool = False,
        budget: int | None = None,
        budget_step: int | None = None,
        tokenizer: Tokenizer = None,
    ) -> Prompt:
        """Renders a prompt. Give `input`, the user's words or a list of parts, once a turn.

        With `request`, the request for that chat API is made before the commit, so one that cannot
        be made starts no turn.
        """
        return self._render(
            Calls(),
            template,
            data,
            tools,
            node=node,
            input=input,
            run_id=run_id,
            request=request,
            messages=messages,
            spans=spans,
            budget=budget,
            budget_step=budget_step,
            tokenizer=tokenizer,
        )

    async def arender(
        self, template: Template, data: Mapping[str, Any] | None = None, **options: Any
    ) -> Prompt:
        """As `render`, with the same options, without blocking the loop."""
        return await in_thread(lambda calls: self._render(calls, template, data, **options))

    def trace(
        self, template: Template, data: Mapping[str, Any] | None = None, *, node: str | None = None
    ) -> str:
        """The page of `render --trace`, for a dry run."""
        engine, compiled = _loaded(template, "trace")
        run = self._open(engine, node=node, dry_run=True, spans=True)
        with Calls().running():
            return _core.trace_template(run.session, compiled, template.name, data or {})

    def prefix(
        self,
        template: Template,
        first: Mapping[str, Any],
        second: Mapping[str, Any],
        *,
        node: str | None = None,
    ) -> dict[str, Any]:
        """What `cantrip prefix --json` gives: where the prompts for two sets of data part."""
        engine, compiled = _loaded(template, "prefix")
        run = self._open(engine, node=node)
        with Calls().running():
            return _core.compare_prompts(run.session, compiled, first, second, self.now is not None)

    # ---- Replies ----

    def begin(
        self,
        *,
        prompt: Prompt | None = None,
        node: str | None = None,
        run_id: str | None = None,
        tools: Tools = None,
        streams: bool = True,
        model: ChatTemplate | None = None,
        model_arguments: Mapping[str, Any] | None = None,
        **reading: Any,
    ) -> Reply:
        """Starts a reply to feed by hand. It answers `prompt`, or else the node's latest prompt.

        `tools` says what was offered, for a prompt that was not rendered here. The further options
        are `thinking`, `raw`, `syntax`, and `format`, which only a chat API's raw bytes need.
        """
        if prompt is not None and (node is not None or tools is not None):
            raise ValueError("a prompt has its own node and tools")
        engine = self.environment._engine()
        known = self._offered_functions() + (prompt._functions if prompt else [])
        offer = Offer(tools, engine.tools, known)
        run = self._open(
            engine,
            node=node,
            run_id=run_id,
            tools=offer.tools,
            ticket=prompt._ticket if prompt else None,
            functions=servers(engine.tools, known + offer.functions),
        )
        if model is not None:
            reading["model_arguments"] = {**model._arguments, **(model_arguments or {})}
        return Reply(run.session, run.result, streams, model, reading)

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
        """Answers the open call with this id, which may be of any earlier turn.

        Without an id, it answers the node's earliest unanswered call of `name` in this turn.
        """
        run, error = self._open(node=node, run_id=run_id), error and mend(error)
        return run.result(_core.hand_back(run.session, id, name, to_result(result), error))

    def merge(self, state: Mapping[str, Any]) -> None:
        """Merges a state into this one, key by key."""
        run = self._open()
        _core.import_state(run.session, as_json(state))

    def export(self) -> dict[str, Any]:
        """A copy of the whole state."""
        run = self._open()
        state: dict[str, Any] = json.loads(_core.export_state(run.session))
        return state

    def undo(self, *, turn: bool = False) -> Result:
        """Takes back the latest reply, or the whole latest turn.

        The result has a `kept` event for each thing that could not be taken back.
        """
        run = self._open()
        return run.result(_core.undo(run.session, turn))

    def compact(self, summary: str, *, before: int) -> Result:
        """Replaces the first `before` messages of the transcript by one with the summary."""
        run = self._open()
        return run.result(_core.compact(run.session, mend(summary), before))

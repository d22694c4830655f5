"""A rendered prompt, which can be sent and then answered."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from . import _core
from ._offers import Function
from .environment import plain_engine
from .replies import Answerable, Reply
from .results import Result, grammar_of

if TYPE_CHECKING:
    from .conversation import Conversation


def _private(**default: Any) -> Any:
    return field(repr=False, compare=False, **default)


@dataclass(frozen=True)
class Prompt(Result, Answerable):
    """What `Conversation.render` gives.

    Its `reply`, `areply`, `stream` and `begin` answer this very prompt, with its node, its tools
    and its functions, whatever was rendered since.
    """

    node: str = "main"
    _prompt: bytes = _private(default=b"")
    _ticket: str = _private(default="")
    _root: str | None = _private(default=None)
    _conversation: Conversation | None = _private(default=None)
    _functions: list[Function] = _private(default_factory=list)
    _api: str = _private(default="openai")
    # The request that was made before the commit, until it is asked for.
    _made: dict[str, dict[str, Any]] = _private(default_factory=dict)

    def __getstate__(self) -> dict[str, Any]:
        # A copy of a conversation in memory would take the reply, and the real one would not.
        return super().__getstate__() | {"_conversation": None, "_functions": []}

    def request(self, format: str | None = None) -> dict[str, Any]:
        """The body of a request, without `model` and the sampling settings.

        The default format is that of `render(request=…)`, or else "openai".
        """
        api = self._api if format is None else format
        made = self._made.pop(api, None)
        if made is not None:
            return made
        session = _core.new_session(plain_engine(), root=self._root)
        return _core.make_request(session, self._prompt, api)

    def grammar(self, syntax: str, **settings: Any) -> str:
        """A grammar for a reply in text, which can have commands only for this prompt's tools.

        `syntax` is "lark" for llguidance or "gbnf" for llama.cpp. The settings are `tool_choice`,
        `parallel_tool_calls` and `thinking`.
        """
        session = _core.new_session(plain_engine())
        return grammar_of(
            _core.command_grammar(session, self._prompt, {"syntax": syntax, **settings})
        )

    def begin(self, **options: Any) -> Reply:
        """Starts a reply to feed by hand. The options are those of `Conversation.begin`."""
        if self._conversation is None:
            raise ValueError(
                "a prompt that was pickled has no conversation; "
                "use conversation.reply(…, prompt=prompt)"
            )
        return self._conversation.begin(prompt=self, **options)

"""Models' chat templates."""

import dataclasses
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from . import _core
from .environment import Environment
from .loaders import PathLike
from .schemas import schema_of

Messages = Sequence[Mapping[str, Any]]


def _plain(value: Any) -> Any:
    """An SDK's objects as mappings, in which the library can find the tool calls."""
    if hasattr(value, "model_dump"):
        return value.model_dump()
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list) else value


def _with_mappings(conversation: Any) -> Any:
    messages = conversation.get("messages") if isinstance(conversation, Mapping) else conversation
    for message in messages if isinstance(messages, (list, tuple)) else ():
        calls = message.get("tool_calls") if type(message) is dict else [message]
        if calls and isinstance(calls, list) and type(calls[0]) is not dict:
            return _plain(conversation if isinstance(conversation, Mapping) else list(messages))
    return conversation


class ChatTemplate:
    """A model's template and special tokens. Threads may share it, and it pickles.

    `model` is a .jinja, a tokenizer_config.json, a model's folder or a .gguf; or a mapping of what
    a tokenizer_config.json holds. `config` has the tokens, and the templates by name.
    """

    def __init__(
        self, model: PathLike | Mapping[str, Any], *, limits: Mapping[str, int] | None = None
    ) -> None:
        self._limits = limits
        self._engine = Environment(limits=limits)._engine()
        if isinstance(model, Mapping):
            self._chat, self.config = _core.new_chat(self._engine.handle, "<chat template>", model)
        else:
            self._chat, self.config = _core.new_chat(self._engine.handle, os.fspath(model), None)

    def __getstate__(self) -> dict[str, Any]:
        return {"model": self.config, "limits": self._limits}

    def __setstate__(self, state: dict[str, Any]) -> None:
        ChatTemplate.__init__(self, **state)

    def render(self, conversation: Messages | Mapping[str, Any], /, **arguments: Any) -> str:
        """The prompt for a list of messages, or for a whole OpenAI request."""
        text: str = _core.render_chat(self._chat, _with_mappings(conversation), arguments, False)
        return text

    def render_spans(
        self, conversation: Messages | Mapping[str, Any], /, **arguments: Any
    ) -> tuple[str, list[dict[str, Any]]]:
        """The prompt, and which of its UTF-8 bytes are the template's and which are data."""
        text, spans = _core.render_chat(self._chat, _with_mappings(conversation), arguments, True)
        size = len(text.encode())  # continuing a message cuts the text
        return text, [
            span | {"end": min(span["end"], size)} for span in spans if span["start"] < size
        ]

    def apply_chat_template(
        self,
        conversation: Messages | Sequence[Messages] | Mapping[str, Any],
        tools: Sequence[Mapping[str, Any] | Callable[..., Any]] | None = None,
        documents: Sequence[Mapping[str, str]] | None = None,
        chat_template: str | None = None,
        *,
        tokenize: bool = False,
        **arguments: Any,
    ) -> Any:
        """As transformers' method: a string, or a list of them for a list of conversations."""
        if tokenize:
            raise ValueError("Cantrip does not tokenize; pass tokenize=False")
        if tools is not None:
            arguments["tools"] = [schema_of(tool) if callable(tool) else tool for tool in tools]
        if documents is not None:
            arguments["documents"] = documents
        chat = self
        if chat_template in self.config["chat_template"]:
            arguments["chat_template"] = chat_template
        elif chat_template is not None and "{" in chat_template:
            chat = ChatTemplate(self.config | {"chat_template": chat_template}, limits=self._limits)
        elif chat_template is not None:
            arguments["chat_template"] = chat_template  # for the error that lists the names
        given: Any = conversation
        if isinstance(given, Sequence) and given and isinstance(given[0], (list, tuple)):
            return [chat.render(one, **arguments) for one in given]
        return chat.render(given, **arguments)

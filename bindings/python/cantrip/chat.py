"""Models' chat templates."""

from __future__ import annotations

import dataclasses
import functools
import json
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from . import _core, _tokens
from ._files import unguarded
from ._tokens import Tokenizer
from ._values import Halves, mend
from .environment import Environment
from .loaders import PathLike
from .schemas import schema_of
from .tools import Tool

Messages = Sequence[Mapping[str, Any]]
Json = dict[str, Any]

_TEXT, _SEGMENTS, _IDS, _MASKS = range(4)
_CACHE_SIZE = 64 << 20
_UNSUPPORTED = ("padding", "truncation", "max_length", "return_tensors", "tokenizer_kwargs")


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


def _with_schemas(arguments: Json, describe: Callable[[Any], Any] = schema_of) -> Json:
    tools = arguments.get("tools")
    if isinstance(tools, (list, tuple)) and any(map(callable, tools)):
        return arguments | {"tools": [describe(one) if callable(one) else one for one in tools]}
    return arguments


class Parser:
    """Reads one output of a model as it arrives. Its methods give OpenAI's deltas."""

    def __init__(self, handle: _core.Handle) -> None:
        self._handle, self._halves = handle, Halves()

    def feed(self, piece: str | bytes) -> list[Json]:
        """Takes a piece that was split anywhere."""
        whole: str | bytes = self._halves.join(piece) if isinstance(piece, str) else piece
        deltas: list[Json] = _core.feed_parser(self._handle, whole, False, False)
        return deltas

    def end(self) -> list[Json]:
        deltas: list[Json] = _core.feed_parser(self._handle, self._halves.rest(), True, False)
        return deltas

    @property
    def message(self) -> Json:
        """All that has been read so far."""
        message: Json = _core.feed_parser(self._handle, "", False, True)
        return message


class ChatTemplate:
    """A model's template and special tokens. Threads may share it, and it pickles.

    `model` is a .jinja, a tokenizer_config.json, a model's folder or a .gguf; or a mapping of what
    a tokenizer_config.json holds. `config` has the tokens, and the templates by name.
    `tokenizer` is by default the tokenizer.json of the model's folder. `reply_format` is a
    description, or the path of one.
    """

    def __init__(
        self,
        model: PathLike | Mapping[str, Any],
        *,
        tokenizer: Tokenizer = None,
        trust_data: bool = False,
        reply_format: PathLike | Mapping[str, Any] | None = None,
        limits: Mapping[str, int] | None = None,
    ) -> None:
        self._engine = Environment(limits=limits)._engine()
        if isinstance(model, Mapping):
            name, given = "<chat template>", model
        else:
            name, given = os.fspath(model), None
        self._chat, self.config = _core.new_chat(self._engine.handle, name, given)
        if tokenizer is None and given is None:
            folder = name if os.path.isdir(name) else os.path.dirname(name)
            tokenizer = os.path.abspath(os.path.join(folder, "tokenizer.json"))
            tokenizer = tokenizer if os.path.exists(tokenizer) else None
        elif isinstance(tokenizer, (str, os.PathLike)):
            tokenizer = _tokens.load(os.fspath(tokenizer))
        if added := _tokens.added_tokens(tokenizer):
            given = self.config | {"added_tokens": added}
            self._chat, self.config = _core.new_chat(self._engine.handle, name, given)
        if isinstance(reply_format, (str, os.PathLike)):
            with open(unguarded(reply_format), encoding="utf-8-sig") as file:
                reply_format = json.load(file)
        self._limits, self._tokenizer = limits, tokenizer
        self._arguments = {"trust_data": trust_data or None, "reply_format": reply_format}
        self._arguments = {key: value for key, value in self._arguments.items() if value}

    def _settings(self) -> Json:
        return {"tokenizer": self._tokenizer, "limits": self._limits, **self._arguments}

    def __getstate__(self) -> Json:
        return {"model": self.config, **self._settings()}

    def __setstate__(self, state: Json) -> None:
        # A path stays one, so that a process which wants only text never loads it.
        path = state.pop("tokenizer") if isinstance(state.get("tokenizer"), str) else None
        ChatTemplate.__init__(self, **state)
        self._tokenizer = path or self._tokenizer

    def _changed(self, **settings: Any) -> ChatTemplate:
        other = ChatTemplate.__new__(ChatTemplate)
        other.__setstate__(self.__getstate__() | settings)
        return other

    # ---- Prompts ----

    @functools.cached_property
    def _encoder(self) -> _core.Handle:
        if self._tokenizer is None:
            raise ValueError("this model has no tokenizer.json; pass ChatTemplate a tokenizer")
        is_path = isinstance(self._tokenizer, str)
        tokenizer = _tokens.load(self._tokenizer) if is_path else self._tokenizer
        encode = _tokens.encoder(tokenizer, _core.study_chat(self._chat), is_own=is_path)
        return _core.new_tokenizer(self._engine.handle, encode, _CACHE_SIZE)

    def _with_tokenizer(self, tokenizer: Tokenizer) -> ChatTemplate:
        known = vars(self).get("_other")
        if known is None or known[0] is not tokenizer:
            known = vars(self)["_other"] = tokenizer, self._changed(tokenizer=tokenizer)
        other: ChatTemplate = known[1]
        return other

    def _apply(self, conversation: Any, arguments: Json, wanted: int, spans: bool = False) -> Json:
        arguments = self._arguments | _with_schemas(arguments)
        if (tokenizer := arguments.pop("tokenizer", None)) is not None:
            return self._with_tokenizer(tokenizer)._apply(conversation, arguments, wanted, spans)
        counts = arguments.get("budget") is not None and self._tokenizer is not None
        encoder = self._encoder if wanted >= _IDS or counts else None
        given = _with_mappings(conversation)
        result = _core.apply_chat(self._chat, given, arguments, wanted, encoder, spans)
        for event in result["events"]:
            if event["type"] == "notice":
                warnings.warn(event["message"], stacklevel=3)
        return result

    def render(self, conversation: Messages | Mapping[str, Any], /, **arguments: Any) -> str:
        """The prompt for a list of messages, or for a whole OpenAI request."""
        text: str = self._apply(conversation, arguments, _TEXT)["text"]
        return text

    def render_spans(
        self, conversation: Messages | Mapping[str, Any], /, **arguments: Any
    ) -> tuple[str, list[Json]]:
        """The prompt, and which of its UTF-8 bytes are the template's and which are data."""
        result = self._apply(conversation, {"trust_data": True} | arguments, _TEXT, True)
        size, spans = len(result["text"].encode()), result["spans"]
        while spans and spans[-1]["start"] >= size:  # continuing a message cuts the text
            spans.pop()
        if spans:
            spans[-1]["end"] = size
        return result["text"], spans

    def segments(
        self, conversation: Messages | Mapping[str, Any], /, **arguments: Any
    ) -> list[Json]:
        """The prompt as control tokens and text, for any tokenizer to finish."""
        segments: list[Json] = self._apply(conversation, arguments, _SEGMENTS)["segments"]
        return segments

    def fit(
        self, conversation: Messages | Mapping[str, Any], /, *, budget: int, **arguments: Any
    ) -> Json:
        """As `render` with a budget, but it gives `text`, `tokens`, `estimated` and `events`."""
        return self._apply(conversation, arguments | {"budget": budget}, _TEXT)

    def apply_chat_template(
        self,
        conversation: Messages | Sequence[Messages] | Mapping[str, Any],
        tools: Sequence[Mapping[str, Any] | Callable[..., Any]] | str | None = None,
        documents: Sequence[Mapping[str, str]] | None = None,
        chat_template: str | None = None,
        *,
        tokenize: bool = False,
        return_dict: bool = True,
        return_assistant_tokens_mask: bool = False,
        **arguments: Any,
    ) -> Any:
        """As transformers' method, with lists in the place of tensors."""
        if return_assistant_tokens_mask and not (tokenize and return_dict):
            raise ValueError("return_assistant_tokens_mask needs tokenize and return_dict")
        if tokenize and (wanted := [name for name in _UNSUPPORTED if arguments.get(name)]):
            raise ValueError(f"{wanted[0]} is not supported; for a limit on tokens, use budget")
        chat, named = self, {"tools": tools, "documents": documents, "chat_template": chat_template}
        if "{" in (chat_template or "") and chat_template not in self.config["chat_template"]:
            chat = self._changed(model=self.config | {"chat_template": named.pop("chat_template")})
        arguments |= {name: value for name, value in named.items() if value is not None}
        given: Any = conversation
        is_batch = isinstance(given, Sequence) and given and isinstance(given[0], (list, tuple))
        kind = _MASKS if return_assistant_tokens_mask else _IDS if tokenize else _TEXT
        results = [chat._apply(one, arguments, kind) for one in (given if is_batch else [given])]

        def column(make: Callable[[Json], Any]) -> Any:
            return list(map(make, results)) if is_batch else make(results[0])

        if not (tokenize and return_dict):
            return column(lambda result: result["ids" if tokenize else "text"])
        columns = {
            "input_ids": column(lambda result: result["ids"]),
            "attention_mask": column(lambda result: [1] * len(result["ids"])),
        }
        if return_assistant_tokens_mask:
            columns["assistant_masks"] = column(lambda result: result["mask"])
        return columns

    # ---- The model's output ----

    def describe(self, **arguments: Any) -> Json:
        """How the model writes reasoning and calls, and what its template can do."""
        description: Json = _core.study_chat(
            self._chat, self._arguments | {"tools": []} | arguments
        )
        return description

    def parser(self, conversation: Messages | Mapping[str, Any], /, **arguments: Any) -> Parser:
        """For what the model writes after this conversation's generation prompt."""
        arguments = self._arguments | _with_schemas(arguments, lambda one: Tool(one).schema)
        return Parser(_core.new_parser(self._chat, _with_mappings(conversation), arguments))

    def parse(
        self, output: str | bytes, conversation: Messages | Mapping[str, Any], /, **arguments: Any
    ) -> Json:
        """A whole output as an OpenAI message. What could not be read is in its `errors`."""
        handle = self.parser(conversation, **arguments)._handle
        whole: str | bytes = mend(output) if isinstance(output, str) else output
        message: Json = _core.feed_parser(handle, whole, True, True)
        return message

"""Models' chat templates."""

from __future__ import annotations

import dataclasses
import functools
import json
import os
import warnings
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from . import _core, _tokens
from ._columns import Layout
from ._files import unguarded
from ._tokens import Tokenizer, Vocabulary
from .environment import Environment
from .errors import TemplateError
from .loaders import PathLike
from .parsing import Decoding, Parser, Piece, Segmenter
from .results import grammar_of
from .schemas import schema_of
from .tools import Tool

Messages = Sequence[Mapping[str, Any]]
Json = dict[str, Any]

_TEXT, _SEGMENTS, _IDS, _MASKS = range(4)
_MOST_VARIANTS = 16  # of the copies that calls ask for with `chat_template=` or `tokenizer=`
_BATCH_SIZE = 1024  # conversations that are handed to the library at a time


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


def _warn_of_notices(result: Json, place: str = "") -> None:
    for event in result["events"]:
        if event["type"] == "notice":
            warnings.warn(place + event["message"], stacklevel=4)


def _is_batch(given: Any) -> bool:
    if not isinstance(given, Sequence) or not given:
        return False
    return isinstance(given[0], (list, tuple)) or hasattr(given[0], "messages")


class ChatTemplate:
    """A model's template and special tokens. Threads may share it, and it pickles.

    `model` is a .jinja, a tokenizer_config.json, a model's folder or a .gguf; a mapping of what a
    tokenizer_config.json holds; or a tokenizer of transformers. `config` has the tokens, and the
    templates by name. `tokenizer` is by default the tokenizer.json of the model's folder. If it is
    one of transformers, its template and tokens replace those of a folder. `reply_format` is a
    description, or the path of one.
    """

    config: Json
    _vocabulary: Vocabulary | None = None
    _variants: Mapping[tuple[str | None, object], ChatTemplate] = {}

    def __init__(
        self,
        model: PathLike | Mapping[str, Any] | Tokenizer,
        *,
        tokenizer: Tokenizer = None,
        trust_data: bool = False,
        reply_format: PathLike | Mapping[str, Any] | None = None,
        limits: Mapping[str, int] | None = None,
    ) -> None:
        self._limits, self._engine = limits, Environment(limits=limits)._engine()
        if _tokens.is_transformers(model):
            model, tokenizer = {}, model if tokenizer is None else tokenizer
        is_folder = False
        if isinstance(model, Mapping):
            self._name = "<chat template>"
            self._compile(model)
        else:
            self._name = os.fspath(model)
            self._compile(None)
            is_folder = os.path.isdir(model) or self._name.endswith("tokenizer_config.json")
            folder = self._name if os.path.isdir(model) else os.path.dirname(self._name)
            path = os.path.abspath(os.path.join(folder, "tokenizer.json"))
            if tokenizer is None and os.path.exists(path):
                self._vocabulary = Vocabulary(path, self.config)
        if tokenizer is not None:
            self._take_tokenizer(tokenizer, replaces=is_folder)
        if isinstance(reply_format, (str, os.PathLike)):
            with open(unguarded(reply_format), encoding="utf-8-sig") as file:
                reply_format = json.load(file)
        self._arguments = {"trust_data": trust_data or None, "reply_format": reply_format}
        self._arguments = {key: value for key, value in self._arguments.items() if value}

    def _compile(self, config: Mapping[str, Any] | None) -> None:
        self._chat, self.config = _core.new_chat(self._engine.handle, self._name, config)

    def _take_tokenizer(self, tokenizer: Tokenizer, replaces: bool) -> None:
        """Unless a tokenizer of transformers `replaces` the configuration, it fills the gaps."""
        if isinstance(tokenizer, (str, os.PathLike)):
            tokenizer = _tokens.load(os.fspath(tokenizer))
        config = {key: value for key, value in self.config.items() if value != {}}
        if _tokens.is_transformers(tokenizer):
            own = _tokens.config_of(tokenizer)
            config = config | own if replaces else own | config
        self._vocabulary = Vocabulary(tokenizer, config)
        if self._vocabulary.added_tokens:
            config["added_tokens"] = self._vocabulary.added_tokens
        self._compile(config)

    def __getstate__(self) -> Json:
        return {
            "config": self.config,
            "name": self._name,
            "limits": self._limits,
            "arguments": self._arguments,
            # A path stays one, so that a process which wants only text never loads it.
            "tokenizer": self._vocabulary.source if self._vocabulary else None,
        }

    def __setstate__(self, state: Json) -> None:
        self._name, self._arguments = state["name"], state["arguments"]
        self._limits, self._engine = state["limits"], Environment(limits=state["limits"])._engine()
        self._compile(state["config"])
        if state["tokenizer"] is not None:
            self._vocabulary = Vocabulary(state["tokenizer"], self.config)

    def _variant(self, source: str | None, tokenizer: Tokenizer) -> ChatTemplate:
        """A copy with another template or tokenizer, which is kept for the next such call."""
        # A method is a new object each time that it is named, but all of those are equal.
        key = source, tokenizer if isinstance(tokenizer, Hashable) else id(tokenizer)
        if key in (variants := self._variants):
            return variants[key]
        other = ChatTemplate.__new__(ChatTemplate)
        for name in ("_name", "_arguments", "_limits", "_engine", "_vocabulary", "config"):
            setattr(other, name, getattr(self, name))
        if source is None:
            other._take_tokenizer(tokenizer, replaces=False)
        else:
            other._compile(self.config | {"chat_template": source})
        self._variants = dict(list(variants.items())[1 - _MOST_VARIANTS :]) | {key: other}
        return other

    # ---- Prompts ----

    @functools.cached_property
    def _encoding(self) -> tuple[_core.Handle, _core.Handle]:
        """The chat with the ids that the tokenizer gives to its added tokens, and the encoder."""
        if self._vocabulary is None:
            raise ValueError(
                "token ids need a tokenizer, and this model has no tokenizer.json; pass "
                "ChatTemplate a tokenizer, or ask for text with tokenize=False"
            )
        chat, added = self._chat, self._vocabulary.added_tokens
        if added and isinstance(self._vocabulary.source, str):
            config = self.config | {"added_tokens": added}
            chat, _ = _core.new_chat(self._engine.handle, self._name, config)
        return chat, self._vocabulary.encoder(_core.study_chat(chat))

    def _handles(self, arguments: Json, wanted: int) -> tuple[_core.Handle, _core.Handle | None]:
        """The chat and the encoder for a call. This takes `tokenizer` out of its arguments."""
        if (tokenizer := arguments.pop("tokenizer", None)) is not None:
            return self._variant(None, tokenizer)._handles(arguments, wanted)
        counts = arguments.get("budget") is not None and self._vocabulary is not None
        return self._encoding if wanted >= _IDS or counts else (self._chat, None)

    def _apply(self, conversation: Any, arguments: Json, wanted: int, spans: bool = False) -> Json:
        arguments = self._arguments | _with_schemas(arguments)
        chat, encoder = self._handles(arguments, wanted)
        given = _with_mappings(conversation)
        result = _core.apply_chat(chat, given, arguments, wanted, encoder, spans)
        _warn_of_notices(result)
        return result

    def _apply_batch(self, conversations: list[Any], arguments: Json, wanted: int) -> list[Json]:
        arguments = self._arguments | _with_schemas(arguments)
        chat, encoder = self._handles(arguments, wanted)
        given = [_with_mappings(getattr(one, "messages", one)) for one in conversations]
        results: list[Json] = []
        while rest := given[len(results) : len(results) + _BATCH_SIZE]:
            try:
                results += _core.apply_chat_batch(chat, rest, arguments, wanted, encoder)
            except TemplateError as error:
                place = f"conversation {len(results) + 1}: "
                raise type(error)(
                    place + error.message, error.name, error.line, error.column, place + str(error)
                ) from None
        for number, result in enumerate(results, 1):
            _warn_of_notices(result, f"conversation {number}: ")
        return results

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
        add_generation_prompt: bool | None = None,
        continue_final_message: bool | str | None = None,
        tokenize: bool = True,
        *,
        sanitize_control_tokens: bool | None = None,
        padding: bool | str = False,
        truncation: bool | str = False,
        max_length: int | None = None,
        return_tensors: str | None = None,
        return_dict: bool = True,
        return_assistant_tokens_mask: bool = False,
        tokenizer_kwargs: Mapping[str, Any] | None = None,
        **arguments: Any,
    ) -> Any:
        """As transformers' method, with its defaults. Control strings in data stay text."""
        if return_assistant_tokens_mask and not (tokenize and return_dict):
            raise ValueError("return_assistant_tokens_mask needs tokenize and return_dict")
        chat = self
        if (tokenizer := arguments.pop("tokenizer", None)) is not None:
            chat = chat._variant(None, tokenizer)
        if chat_template and "{" in chat_template:
            chat, chat_template = chat._variant(chat_template, None), None
        named = {
            "tools": tools,
            "documents": documents,
            "chat_template": chat_template,
            "add_generation_prompt": add_generation_prompt,
            "continue_final_message": continue_final_message,
        }
        arguments |= {name: value for name, value in named.items() if value is not None}
        if sanitize_control_tokens is not None:
            arguments["trust_data"] = not sanitize_control_tokens

        wanted = _IDS if tokenize else _TEXT
        if return_assistant_tokens_mask:
            wanted = _MASKS
        if is_batch := _is_batch(conversation):
            results = chat._apply_batch(list(conversation), arguments, wanted)
        else:
            results = [chat._apply(conversation, arguments, wanted)]
        if not tokenize:
            return [result["text"] for result in results] if is_batch else results[0]["text"]
        further = tokenizer_kwargs or {}
        layout = Layout(chat.config, padding, truncation, max_length, return_tensors, further)
        columns = layout.columns(results, chat._pad_id() if layout.pads else 0, is_batch)
        return columns if return_dict else columns["input_ids"]

    def _pad_id(self) -> int:
        added = self._vocabulary.added_tokens if self._vocabulary else []
        for token in added or self.config.get("added_tokens", ()):
            if token["content"] == self.config.get("pad_token") and "id" in token:
                return int(token["id"])
        raise ValueError("padding needs a pad_token, which this model lacks")

    # ---- The model's output ----

    def describe(self, **arguments: Any) -> Json:
        """How the model writes reasoning and calls, and what its template can do."""
        description: Json = _core.study_chat(
            self._chat, self._arguments | {"tools": []} | arguments
        )
        return description

    def grammar(
        self, conversation: Messages | Mapping[str, Any], /, syntax: str, **arguments: Any
    ) -> str:
        """What the model may write next, in "lark" for llguidance or in "gbnf" for llama.cpp.

        It honours `tools`, `tool_choice`, `parallel_tool_calls` and `response_format`.
        """
        arguments = self._arguments | _with_schemas(arguments, lambda one: Tool(one).schema)
        return grammar_of(
            _core.chat_grammar(self._chat, _with_mappings(conversation), arguments, syntax)
        )

    @functools.cached_property
    def _decoding(self) -> Decoding:
        if self._vocabulary is None:
            raise ValueError(
                "reading token ids needs a tokenizer, and this model has no tokenizer.json; pass "
                "ChatTemplate a tokenizer"
            )
        controls = set(_core.study_chat(self._chat))
        added = self._vocabulary.added_tokens
        tokens = {one["id"]: one["content"] for one in added if one["content"] in controls}
        return Decoding(self._vocabulary.decoder, tokens)

    def parser(self, conversation: Messages | Mapping[str, Any], /, **arguments: Any) -> Parser:
        """For what the model writes after this conversation's generation prompt."""
        arguments = self._arguments | _with_schemas(arguments, lambda one: Tool(one).schema)
        handle = _core.new_parser(self._chat, _with_mappings(conversation), arguments)
        request = conversation if isinstance(conversation, Mapping) else {}
        continues = any(one.get("continue_final_message") for one in (arguments, request))
        return Parser(handle, lambda: Segmenter(self._decoding, continues))

    def parse(
        self,
        output: Piece,
        conversation: Messages | Mapping[str, Any],
        /,
        *,
        truncated: bool = False,
        **arguments: Any,
    ) -> Json:
        """A whole output, as text or as token ids, as an OpenAI message.

        What could not be read is in its `errors`. `truncated` says that it was cut short.
        """
        message: Json = self.parser(conversation, **arguments)._finish(output, truncated, True)
        return message

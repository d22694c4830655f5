"""Tokenizers of other packages, as the encoders of plain text that the library calls."""

from __future__ import annotations

import functools
import json
import secrets
import sys
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from . import _core
from ._words import count_spaces, drop_idle_cache
from .environment import plain_engine

# A `tokenizers.Tokenizer`, a fast tokenizer of transformers, a tiktoken encoding, or a function
# from text to ids.
Tokenizer = Any
Json = dict[str, Any]

_CACHE_SIZE = 64 << 20
_MOST_ENCODERS = 4  # of one vocabulary; each holds a copy of the tokenizer
_FLAGS = ("special", "lstrip", "rstrip", "normalized", "single_word")
_SETTINGS = ("model_max_length", "padding_side", "truncation_side", "model_input_names")


def _check_release() -> None:
    """Release 1 of the tokenizers package has another API, which transformers does not use."""
    release = sys.modules["tokenizers"].__version__
    if not release.startswith("0."):
        raise ImportError(
            f"Cantrip cannot use tokenizers {release}; it needs a release before 1.0, as "
            "transformers does: pip install 'cantrip[tokens]'"
        )


def load(path: str) -> Tokenizer:
    try:
        import tokenizers
    except ImportError:
        raise ImportError(
            "token ids need the tokenizers package: pip install 'cantrip[tokens]'"
        ) from None
    _check_release()
    return tokenizers.Tokenizer.from_file(path)


def is_transformers(tokenizer: Tokenizer) -> bool:
    return hasattr(tokenizer, "special_tokens_map")


def _backend_of(tokenizer: Tokenizer) -> Tokenizer:
    if type(tokenizer).__module__.partition(".")[0] == "tokenizers":
        _check_release()
    return getattr(tokenizer, "backend_tokenizer", tokenizer)


def _is_tokenizers(backend: Tokenizer) -> bool:
    return hasattr(backend, "get_added_tokens_decoder")


def _function_of(backend: Tokenizer) -> Any:
    """For a tokenizer that is not from the tokenizers package."""
    function = getattr(backend, "encode_ordinary", backend)
    if is_transformers(backend) or not hasattr(function, "__call__"):
        raise TypeError(
            "a tokenizer must be from tokenizers or tiktoken, a fast one of transformers, or a "
            "function from text to ids"
        )
    return function


# ---- What a tokenizer knows of its model ----


def _normalizes(backend: Tokenizer) -> bool:
    normalizer = backend.normalizer
    return normalizer is not None and json.loads(normalizer.__getstate__()).get("normalizers") != []


def added_tokens(tokenizer: Tokenizer) -> list[Json]:
    """As tokenizer.json lists them. A plain function has none."""
    backend = _backend_of(tokenizer)
    if not _is_tokenizers(backend):
        return [
            {"id": backend.encode_single_token(text), "content": text, "special": True}
            for text in getattr(backend, "special_tokens_set", ())
        ]
    # A normalized token is slower to encode, so the flag is left out where it changes nothing.
    flags = [flag for flag in _FLAGS if flag != "normalized" or _normalizes(backend)]
    return [
        {"id": id, "content": token.content, **{flag: getattr(token, flag) for flag in flags}}
        for id, token in backend.get_added_tokens_decoder().items()
    ]


def config_of(tokenizer: Tokenizer) -> Json:
    """What a tokenizer of transformers would save as its tokenizer_config.json."""
    config = {name: getattr(tokenizer, name) for name in _SETTINGS}
    config |= dict.fromkeys(tokenizer.SPECIAL_TOKENS_ATTRIBUTES) | tokenizer.special_tokens_map
    if tokenizer.chat_template:
        config["chat_template"] = tokenizer.chat_template
    return config


def _add_configured_tokens(backend: Tokenizer, config: Mapping[str, Any]) -> None:
    """transformers adds the tokens that the configuration has and tokenizer.json lacks."""
    from tokenizers import AddedToken

    named = [text for key, text in config.items() if key.endswith("_token") and text]
    records = {record["content"]: record for record in config.get("added_tokens", ())}
    for text in [*named, *config.get("additional_special_tokens", ())]:
        records.setdefault(text, {"special": True})
    known = {token.content: token for token in backend.get_added_tokens_decoder().values()}
    changed = []
    for text, record in records.items():
        flags = {flag: record.get(flag, False) for flag in _FLAGS}
        if text not in known or any(getattr(known[text], flag) != flags[flag] for flag in _FLAGS):
            flags["special"] |= text in named
            changed.append(AddedToken(text, **flags))
    backend.add_tokens(changed)


# ---- Encoders ----


def _marks_the_start(backend: Tokenizer) -> bool:
    """Whether a text at the start is encoded otherwise than one after an added token.

    Each text between added tokens goes through a tokenizer by itself. Only the step Metaspace asks
    where it came from, and only with this setting.
    """
    cutter = backend.pre_tokenizer
    return cutter is not None and b'"first"' in cutter.__getstate__()


class _BatchEncoder:
    """Changes a `tokenizers.Tokenizer` so that control tokens are ordinary text to it."""

    def __init__(self, backend: Tokenizer, controls: Iterable[str]) -> None:
        from tokenizers import AddedToken

        added = {token.content: token for token in backend.get_added_tokens_decoder().values()}
        backend.add_special_tokens([added[text] for text in controls])
        token = f"<{secrets.token_hex(8)}>" if _marks_the_start(backend) else ""
        if token:
            backend.add_tokens([AddedToken(token, normalized=False)])
        backend.encode_special_tokens = True
        backend.no_padding()
        backend.no_truncation()
        self._backend = backend
        # A tokenizer treats the start of its input apart. So each text is encoded behind something
        # like that which precedes it in the prompt, whose ids are then cut off. There is one such
        # lead for each ct_text_place.
        self._leads = ["", token, "a"]
        self._lead_sizes = [len(ids) for ids in self._encode(backend, self._leads)]

    @staticmethod
    def _encode(backend: Tokenizer, texts: list[str]) -> list[list[int]]:
        return [one.ids for one in backend.encode_batch_fast(texts, add_special_tokens=False)]

    @functools.cached_property
    def _trusting(self) -> Tokenizer:
        """A copy that finds control tokens, as a new tokenizer does."""
        return self._backend.from_str(self._backend.to_str())

    def __call__(self, stretches: list[tuple[str, int, bool]]) -> list[list[int]]:
        leads, sizes = self._leads, self._lead_sizes
        plain = [leads[place] + text for text, place, has_tokens in stretches if not has_tokens]
        trusted = [leads[place] + text for text, place, has_tokens in stretches if has_tokens]
        answers = (
            iter(self._encode(self._backend, plain)),
            iter(self._encode(self._trusting, trusted) if trusted else ()),
        )
        return [next(answers[has_tokens])[sizes[place] :] for _, place, has_tokens in stretches]


class Vocabulary:
    """A model's tokenizer, which all of its templates share. The caller's is never changed.

    `source` is a tokenizer, or the path of a tokenizer.json. That is loaded only when it is needed,
    and is then given the tokens of `config`.
    """

    def __init__(self, source: Tokenizer, config: Mapping[str, Any]) -> None:
        self.source, self._config = source, config
        self._unused: list[Tokenizer] = []  # a copy that no encoder has taken yet
        self._encoders: dict[frozenset[str], _core.Handle] = {}

    def _copy(self) -> Tokenizer:
        if not isinstance(self.source, str):
            backend = _backend_of(self.source)
            return backend.from_str(backend.to_str())
        backend = load(self.source)
        _add_configured_tokens(backend, self._config)
        return backend

    @functools.cached_property
    def added_tokens(self) -> list[Json]:
        if not isinstance(self.source, str):
            return added_tokens(self.source)
        backend = self._copy()
        tokens = added_tokens(backend)
        self._unused.append(backend)
        self._loaded = backend
        return tokens

    @property
    def decoder(self) -> Tokenizer:
        """What an encoder changes in a tokenizer makes no difference to decoding."""
        if not isinstance(self.source, str):
            return _backend_of(self.source)
        self.added_tokens  # loads the file
        return self._loaded

    def _new_encoder(self, controls: frozenset[str]) -> _core.Handle:
        backend = _backend_of(self.source)
        if not isinstance(backend, str) and not _is_tokenizers(backend):
            function = _function_of(backend)
            return _core.new_tokenizer(plain_engine(), function, _CACHE_SIZE)
        try:
            backend = self._unused.pop()
        except IndexError:
            backend = self._copy()
        encode = _BatchEncoder(backend, controls)
        if spaces := count_spaces(backend):
            drop_idle_cache(backend)
        return _core.new_tokenizer(plain_engine(), encode, _CACHE_SIZE, spaces)

    def encoder(self, controls: Iterable[str]) -> _core.Handle:
        """Templates that name the same added tokens share an encoder, and so its cache."""
        ordinary = {token["content"] for token in self.added_tokens if not token["special"]}
        key = frozenset(ordinary.intersection(controls))
        encoders = self._encoders
        if key not in encoders:
            newest = list(encoders.items())[1 - _MOST_ENCODERS :]
            encoders = self._encoders = dict(newest) | {key: self._new_encoder(key)}
        return encoders[key]


# ---- Counting for a conversation's budget ----

# By the identity of each tokenizer that is alive, and by the method if it was given as one.
# The weak reference beside a counter removes the entry when the tokenizer goes.
_counters: dict[tuple[int, object], tuple[_core.Handle, object]] = {}


def _new_counter(get_tokenizer: Callable[[], Tokenizer]) -> _core.Handle:
    """Ids are only counted here, so the tokenizer seldom needs to be copied."""
    backend = _backend_of(get_tokenizer())
    if not _is_tokenizers(backend):
        _function_of(backend)  # for its error
    elif backend.truncation or backend.padding:
        return Vocabulary(backend, {}).encoder(())

    def encode(text: str) -> Sequence[int]:
        backend = _backend_of(get_tokenizer())
        if not _is_tokenizers(backend):
            return list(_function_of(backend)(text))
        ids: list[int] = backend.encode_batch_fast([text], add_special_tokens=False)[0].ids
        return ids

    return _core.new_tokenizer(plain_engine(), encode, _CACHE_SIZE)


def counter(tokenizer: Tokenizer) -> _core.Handle:
    """The counter and its cache last as long as the tokenizer, which the caller must hold."""
    method = getattr(tokenizer, "__func__", None)
    key = id(tokenizer.__self__ if method else tokenizer), method
    if key in _counters:
        return _counters[key][0]
    try:
        refer: Callable[..., Any] = weakref.WeakMethod if method else weakref.ref
        reference = refer(tokenizer, lambda _: _counters.pop(key, None))
    except TypeError:
        return _new_counter(lambda: tokenizer)
    handle = _new_counter(reference)
    _counters[key] = handle, reference
    return handle

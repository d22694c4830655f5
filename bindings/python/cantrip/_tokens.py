"""Tokenizers of other packages, as the encoders of plain text that the library calls."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from typing import Any

# A `tokenizers.Tokenizer`, a fast tokenizer of transformers, a tiktoken encoding, or a function
# from text to ids.
Tokenizer = Any
# The second argument says that nothing comes before the text.
Encoder = Callable[[str, bool], Sequence[int]]


def load(path: str) -> Tokenizer:
    try:
        import tokenizers
    except ImportError:
        raise ImportError(
            "token ids need the tokenizers package: pip install 'cantrip[tokens]'"
        ) from None
    return tokenizers.Tokenizer.from_file(path)


def _backend_of(tokenizer: Tokenizer) -> Tokenizer:
    return getattr(tokenizer, "backend_tokenizer", tokenizer)


def added_tokens(tokenizer: Tokenizer) -> list[dict[str, Any]]:
    """As tokenizer.json lists them. A plain function has none."""
    backend = _backend_of(tokenizer)
    if hasattr(backend, "get_added_tokens_decoder"):
        fields = ("content", "special", "lstrip", "rstrip")
        return [
            {"id": id, **{field: getattr(token, field) for field in fields}}
            for id, token in backend.get_added_tokens_decoder().items()
        ]
    return [
        {"id": backend.encode_single_token(text), "content": text, "special": True}
        for text in getattr(backend, "special_tokens_set", ())
    ]


def _encoder_without(controls: Iterable[str], own: Tokenizer) -> Encoder:
    """Changes a tokenizer so that these tokens are ordinary text to it."""
    from tokenizers import AddedToken

    # Text that follows a token is encoded after this one: some tokenizers treat a start apart.
    lead = f"<{secrets.token_hex(8)}>"
    ordinary = {one.content for one in own.get_added_tokens_decoder().values() if not one.special}
    own.add_special_tokens([text for text in controls if text in ordinary])
    own.add_tokens([AddedToken(lead, normalized=False)])
    own.encode_special_tokens = True
    own.no_padding()
    own.no_truncation()

    def encode(text: str, is_start: bool) -> Sequence[int]:
        batch = own.encode_batch_fast([text if is_start else lead + text], add_special_tokens=False)
        ids: list[int] = batch[0].ids
        return ids if is_start else ids[1:]

    return encode


def encoder(tokenizer: Tokenizer, controls: Iterable[str] = (), is_own: bool = False) -> Encoder:
    """The caller's tokenizer is left as it is, unless it `is_own`."""
    backend = _backend_of(tokenizer)
    if hasattr(backend, "get_added_tokens_decoder"):
        return _encoder_without(controls, backend if is_own else backend.from_str(backend.to_str()))
    function: Any = getattr(backend, "encode_ordinary", backend)
    if not hasattr(function, "__call__"):
        raise TypeError(
            "a tokenizer must be from tokenizers or tiktoken, or a function from text to ids"
        )
    return lambda text, _: list(function(text))


def counter(tokenizer: Tokenizer) -> Encoder:
    """An encoder whose ids are only counted, so that the tokenizer seldom needs to be copied."""
    backend = _backend_of(tokenizer)
    if not hasattr(backend, "get_added_tokens_decoder") or backend.truncation or backend.padding:
        return encoder(tokenizer)
    return lambda text, _: list(backend.encode(text, add_special_tokens=False).ids)

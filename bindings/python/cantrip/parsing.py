"""Reading a model's output as it arrives, as text or as token ids."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Union

from . import _core
from ._values import Halves

Json = dict[str, Any]
# Text, one token's id, or several: a list, a NumPy array or a tensor.
Piece = Union[str, bytes, int, Iterable[int]]
Segment = tuple[Union[str, bytes], bool]  # text, and whether it is one control token

_LONGEST_CHARACTER = 4  # bytes, and so tokens


class Decoding:
    """A model's way from ids to text. `tokens` has the text of each control token, by its id."""

    def __init__(self, tokenizer: Any, tokens: Mapping[int, str]) -> None:
        if not hasattr(tokenizer, "decode"):
            raise TypeError("reading token ids needs a tokenizer that can decode them")
        self.tokens, self._tokenizer = tokens, tokenizer
        # Some tokenizers drop a space at the start of their input. So later text is decoded behind
        # a control token, which is then cut off.
        self._lead = list(tokens)[:1]
        self._lead_size = len(self._decode(self._lead))

    def _decode(self, ids: list[int]) -> str:
        is_tiktoken = hasattr(self._tokenizer, "decode_bytes")
        options = {} if is_tiktoken else {"skip_special_tokens": False}
        text: str = self._tokenizer.decode(ids, **options)
        return text

    def text_of(self, ids: list[int], is_first: bool) -> str:
        return self._decode(ids) if is_first else self._decode(self._lead + ids)[self._lead_size :]


class Segmenter:
    """Turns the ids of one output into control tokens and the text between them."""

    def __init__(self, decoding: Decoding, continues: bool) -> None:
        self._decoding, self._is_first = decoding, not continues
        self._held: list[int] = []

    def _take_text(self, may_be_unfinished: bool) -> list[Segment]:
        """A character may take several tokens, so the ids of an unfinished one are held back."""
        held, size = self._held, len(self._held)
        text = self._decoding.text_of(held, self._is_first) if held else ""
        while may_be_unfinished and text.endswith("\ufffd"):
            size -= 1
            text = self._decoding.text_of(held[:size], self._is_first)
            may_be_unfinished = size > 0 and len(held) - size < _LONGEST_CHARACTER - 1
        self._held = held[size:]
        self._is_first &= size == 0
        return [(text, False)] if text else []

    def segments(self, ids: Iterable[int], is_last: bool) -> list[Segment]:
        segments: list[Segment] = []
        tokens = self._decoding.tokens
        for id in ids:
            if id in tokens:
                segments += self._take_text(False)
                segments.append((tokens[id], True))
                self._is_first = False
            else:
                self._held.append(id)
        return segments + self._take_text(not is_last)


class Parser:
    """Reads one output of a model as it arrives. Its methods give OpenAI's deltas."""

    def __init__(self, handle: _core.Handle, new_segmenter: Callable[[], Segmenter]) -> None:
        self._handle, self._halves = handle, Halves()
        self._new_segmenter = new_segmenter
        self._segmenter: Segmenter | None = None

    def _prepare(self, piece: Piece, is_last: bool) -> bytes | list[Segment]:
        if isinstance(piece, str):
            return self._halves.join(piece) + (self._halves.rest() if is_last else b"")
        if isinstance(piece, bytes):
            return piece
        if isinstance(piece, (bytearray, memoryview)):
            return bytes(piece)
        ids: Any = piece.tolist() if hasattr(piece, "tolist") else piece
        if self._segmenter is None:
            self._segmenter = self._new_segmenter()
        return self._segmenter.segments([ids] if isinstance(ids, int) else ids, is_last)

    def _finish(self, piece: Piece, truncated: bool, gives_message: bool) -> Any:
        last = self._prepare(piece, True)
        return _core.feed_parser(self._handle, last, True, gives_message, truncated)

    def feed(self, piece: Piece) -> list[Json]:
        """Takes text that was split anywhere, or token ids. One output cannot have both.

        With ids, a marker counts only where its token came, and not where the model spelt it out.
        """
        prepared = self._prepare(piece, False)
        deltas: list[Json] = _core.feed_parser(self._handle, prepared, False, False)
        return deltas

    def end(self, *, truncated: bool = False) -> list[Json]:
        """`truncated` says that the output was cut short, as by a limit on tokens."""
        deltas: list[Json] = self._finish([] if self._segmenter else "", truncated, False)
        return deltas

    @property
    def message(self) -> Json:
        """All that has been read so far."""
        message: Json = _core.feed_parser(self._handle, "", False, True)
        return message

"""Random walks through llguidance's masks, on a small vocabulary that invites trouble."""

import json
import random
import re
from typing import Any

import llguidance
import numpy

END = 256
# Tokens that a walk prefers more and more, so that it comes to an end.
CLOSING = re.compile(
    rb"""^(["')\]}]$|\s*(</|<\||<\w+\||\[[A-Z/]|\xc2\xab|@@|\)\|>|[A-Z][a-z]+: ))"""
)
FRAGMENTS = [
    '"',
    '",',
    '":',
    '{"',
    '"}',
    "}}",
    "'",
    "\\",
    "\\u",
    "d83d",
    "\n\n",
    "null",
    "台",
    "e-0",
]


def texts_of(description: Any) -> list[str]:
    """All the text of a description's formats, cut at its holes."""
    if isinstance(description, dict):
        description = [value for key, value in description.items() if key not in ("can", "turns")]
    if isinstance(description, list):
        return [text for value in description for text in texts_of(value)]
    return re.split(r"\{[a-z]+\}", description) if isinstance(description, str) else []


def markers_of(description: Any) -> list[str]:
    found = re.findall(r"<[^<>\s=]+>|\[/?[A-Z_]+\]", "\n".join(texts_of(description)))
    return sorted(set(found))


class Vocabulary:
    """Each byte, a token that ends the output, the special tokens, and then some longer texts."""

    def __init__(self, special: list[str], texts: list[str]) -> None:
        self.ids = {text: END + 1 + at for at, text in enumerate(special)}
        longer = sorted({text.encode() for text in texts + FRAGMENTS if len(text.encode()) > 1})
        self.tokens = [bytes([byte]) for byte in range(END)] + [b"<end of output>"]
        self.tokens += [text.encode() for text in special] + longer
        self.eos_token_id, self.bos_token_id = END, None
        self.special_token_ids = [END, *self.ids.values()]
        self.tokenizer = llguidance.LLTokenizer(llguidance.TokenizerWrapper(self))

    def __call__(self, text: str | bytes) -> list[int]:
        return list(text.encode() if isinstance(text, str) else text)

    def encode(self, text: str) -> list[int]:
        parts = re.split(f"({'|'.join(map(re.escape, self.ids))})", text) if self.ids else [text]
        return [id for one in parts for id in ([self.ids[one]] if one in self.ids else self(one))]


class Engine:
    """One compiled grammar. `tokens` has the bytes of each id."""

    def __init__(self, grammar: str, tokenizer: Any, tokens: list[bytes]) -> None:
        self._start = llguidance.LLMatcher(tokenizer, grammar, log_level=0)
        assert not self._start.is_error(), self._start.get_error()
        self._tokens, self._end = tokens, tokenizer.eos_token
        self._closing = numpy.array([bool(CLOSING.match(token)) for token in tokens])
        self._long = numpy.array([len(token) > 1 for token in tokens])

    def accepts(self, ids: list[int]) -> bool:
        matcher = self._start.deep_copy()
        return bool(matcher.try_consume_tokens(ids) == len(ids) and matcher.is_accepting())

    def _choose(self, chance: random.Random, allowed: Any, step: int) -> int:
        wants_to_close = chance.random() < min(0.15 + step / 400, 0.8)
        preferred = allowed & (self._closing if wants_to_close else self._long)
        is_choosy = wants_to_close or chance.random() < 0.3
        return int(
            chance.choice(
                numpy.flatnonzero(preferred if is_choosy and preferred.any() else allowed)
            )
        )

    def walk(self, chance: random.Random) -> list[int]:
        """The ids of one whole output, without the token that ends it."""
        matcher, ids = self._start.deep_copy(), list[int]()
        for step in range(20_000):
            mask = numpy.frombuffer(matcher.compute_bitmask(), numpy.uint8)
            allowed = numpy.unpackbits(mask, bitorder="little")[: len(self._tokens)].astype(bool)
            assert not matcher.is_error(), (matcher.get_error(), self.text_of(ids))
            may_end, allowed[self._end] = allowed[self._end], False
            if may_end and (not allowed.any() or chance.random() < 0.03 + step / 300):
                return ids
            ids.append(self._choose(chance, allowed, step))
            matcher.consume_token(ids[-1])
        raise AssertionError(f"a walk does not end: {json.dumps(self.text_of(ids))[-300:]}")

    def text_of(self, ids: list[int]) -> str:
        return b"".join(self._tokens[id] for id in ids).decode(errors="replace")

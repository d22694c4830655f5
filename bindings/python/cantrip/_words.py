"""Whether a tokenizer encodes each word by itself, so that the library may cache single words.

`ct_batch_tokenizer_new` in cantrip_chat.h says what a word is. When in doubt the answer is no,
which costs only speed.
"""

import json
import re
from typing import Any

# A space, or SentencePiece's sign for one, where it follows the end of a word.
_SPACE_AFTER_WORD = re.compile(r"[^\x00-\x20\s>▁][ ▁]")
# One character of each class that the patterns of pre-tokenizers tell apart.
_WORDS = ["a", "Ab", "AB", "a's", "7", "1234", "a.", "=", "é", "e\u0301", "字", "あ", "。", "€", "🙂"]
_NEXT_WORDS = [*_WORDS, "", "  a", "\n", "\n\na", "\ta", "'s", "/a", "(a", "\u0301"]


def _keeps_words_apart(normalizer: dict[str, Any]) -> bool:
    if normalizer["type"] == "Sequence":
        return all(map(_keeps_words_apart, normalizer["normalizers"]))
    if normalizer["type"] == "Replace":
        return (normalizer["pattern"], normalizer["content"]) == ({"String": " "}, "▁")
    return normalizer["type"] in ("NFC", "Prepend")


def _cuts_before_spaces(tokenizer: Any) -> bool:
    """Whether the pre-tokenizer cuts there, as those of byte-level tokenizers do."""

    def pieces(text: str) -> list[str]:
        normal = tokenizer.normalizer.normalize_str(text) if tokenizer.normalizer else text
        return [piece for piece, _ in tokenizer.pre_tokenizer.pre_tokenize_str(normal)]

    lead = pieces("a")
    return all(
        pieces(f"{word} {after}") == pieces(word) + pieces(f"a {after}")[len(lead) :]
        for word in _WORDS
        for after in _NEXT_WORDS
    )


def _cannot_merge_words(tokenizer: Any, vocabulary: dict[str, int]) -> bool:
    """Whether the vocabulary has no token across a space, as SentencePiece's have none."""
    cutter = json.loads(tokenizer.pre_tokenizer.__getstate__()) if tokenizer.pre_tokenizer else {}
    if cutter and cutter["type"] != "Metaspace" and cutter.get("pattern") != {"String": " "}:
        return False
    if tokenizer.model.ignore_merges or cutter.get("behavior", "MergedWithPrevious") == "Removed":
        return False
    return (
        "▁" in vocabulary
        and " " not in vocabulary
        and not _SPACE_AFTER_WORD.search("\n".join(vocabulary))
    )


def _splits_words(tokenizer: Any, vocabulary: dict[str, int]) -> bool:
    model, normalizer = tokenizer.model, tokenizer.normalizer
    if type(model).__name__ != "BPE":
        return False
    if model.dropout or model.continuing_subword_prefix or model.end_of_word_suffix:
        return False
    if normalizer and not _keeps_words_apart(json.loads(normalizer.__getstate__())):
        return False
    has_signs = normalizer and "▁" in normalizer.normalize_str("a a")
    for token in tokenizer.get_added_tokens_decoder().values():
        text = token.content if has_signs else token.content.replace("▁", "_")
        spans_words = _SPACE_AFTER_WORD.search(text)
        if not token.special and (spans_words or token.lstrip or token.rstrip or token.single_word):
            return False
    if tokenizer.pre_tokenizer and _cuts_before_spaces(tokenizer):
        return True
    return _cannot_merge_words(tokenizer, vocabulary)


def _spelling_of_space(tokenizer: Any) -> list[str]:
    written = "".join(tokenizer.encode("a a", add_special_tokens=False).tokens)
    return [sign for sign in "Ġ▁" if sign in written]


def drop_idle_cache(tokenizer: Any) -> None:
    """Turns off the tokenizer's cache of pieces, where the library's cache leaves it only its cost.

    The tokenizer gets each word once. A piece then comes again only if words are cut into smaller
    ones, as byte-level tokenizers do. With `ignore_merges`, the common ones need no cache either.
    """
    model = tokenizer.model
    is_idle = model.ignore_merges or "Ġ" not in _spelling_of_space(tokenizer)
    if is_idle and hasattr(model, "_resize_cache"):  # since release 0.21
        model._resize_cache(0)


def count_spaces(tokenizer: Any) -> bytes:
    """How many spaces the token of each id has; or nothing, if words cannot be cached.

    It takes a `tokenizers.Tokenizer` whose special tokens are encoded as text.
    """
    vocabulary = tokenizer.get_vocab(with_added_tokens=False)
    signs = _spelling_of_space(tokenizer)
    if not signs or not _splits_words(tokenizer, vocabulary):
        return b""
    added = tokenizer.get_added_tokens_decoder()
    counts = [0] * (max(max(vocabulary.values()), max(added, default=0)) + 1)
    for text, id in vocabulary.items():
        counts[id] = text.count(signs[0])
    for id, token in added.items():
        counts[id] = max(counts[id], token.content.count(" "))
    return bytes(counts) if max(counts) < 256 else b""

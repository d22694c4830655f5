"""Reading a model's output from token ids."""

import unittest
from typing import Any

from cantrip import ChatTemplate, TemplateError

SOURCE = (
    "{% for m in messages %}<|turn|>{{ m.role }}\n{{ m.content }}{% for c in m.tool_calls %}"
    "<|use|>{{ c.function | tojson }}<|used|>{% endfor %}<|stop|>{% endfor %}"
    "{{ '<|turn|>assistant\n' if add_generation_prompt }}"
)
TOKENS = ["<|turn|>", "<|use|>", "<|used|>", "<|stop|>", "<|spare|>"]
_, USE, USED, STOP, SPARE = range(256, 256 + len(TOKENS))
QUESTION = [{"role": "user", "content": "?"}]
CALL = '{"name": "f", "arguments": {"s": "台灯 <|used|>"}}'


class Bytes:
    """A tokenizer with tiktoken's methods, which has a token for each byte."""

    special_tokens_set = set(TOKENS)

    def encode_single_token(self, text: str) -> int:
        return 256 + TOKENS.index(text)

    def encode_ordinary(self, text: str) -> list[int]:
        return list(text.encode())

    def decode_bytes(self, ids: list[int]) -> bytes:
        return b"".join(TOKENS[id - 256].encode() if id > 255 else bytes([id]) for id in ids)

    def decode(self, ids: list[int]) -> str:
        return self.decode_bytes(ids).decode(errors="replace")


CHAT = ChatTemplate({"chat_template": SOURCE}, tokenizer=Bytes())


class Ids(unittest.TestCase):
    def parse(self, ids: list[int], **arguments: Any) -> dict[str, Any]:
        """Checks too that streams give the same."""
        message = CHAT.parse(ids, QUESTION, **arguments)
        for size in (1, 2):
            parser = CHAT.parser(QUESTION, **arguments)
            for start in range(0, len(ids), size):
                parser.feed(ids[start] if size == 1 else ids[start : start + size])
            parser.end()
            self.assertEqual(parser.message, message)
        return message

    def test_tokens_make_a_call(self) -> None:
        message = self.parse([*"Go 🙂".encode(), USE, *CALL.encode(), USED, STOP])
        self.assertEqual(message["content"], "Go 🙂")
        self.assertEqual(message["tool_calls"][0]["function"]["arguments"], CALL[27:-1])

    def test_spelt_markers_are_text(self) -> None:
        text = f"It says <|use|>{CALL}<|used|><|stop|>"
        self.assertIn("tool_calls", CHAT.parse(text, QUESTION))
        self.assertEqual(self.parse([*text.encode(), STOP]), {"role": "assistant", "content": text})

    def test_a_quoted_call_is_text_though_its_inner_markers_are_no_tokens(self) -> None:
        inner = "<f={{ c.function.name }}>{{ c.function.arguments | tojson }}</f>"
        source = SOURCE.replace("{{ c.function | tojson }}", inner)
        chat, call = ChatTemplate({"chat_template": source}, tokenizer=Bytes()), "<f=g>{}</f>"
        self.assertIn("tool_calls", chat.parse(call, QUESTION))
        self.assertIn("tool_calls", chat.parse([USE, *call.encode(), USED], QUESTION))
        for text in (f"<|use|>{call}<|used|>", call):
            message = chat.parse([*text.encode()], QUESTION)
            self.assertEqual(message, {"role": "assistant", "content": text})

    def test_a_token_with_no_place_is_dropped(self) -> None:
        self.assertEqual(self.parse([*b"a", SPARE, *b"b"])["content"], "ab")

    def test_an_unfinished_character_is_replaced(self) -> None:
        self.assertEqual(self.parse([*b"a\xff\xff\xff\xffb\xe5"])["content"], "a����b�")

    def test_text_and_ids_do_not_mix(self) -> None:
        parser = CHAT.parser(QUESTION)
        parser.feed("a")
        with self.assertRaisesRegex(TemplateError, "all as text"):
            parser.feed([USE])

    def test_ids_need_a_tokenizer(self) -> None:
        with self.assertRaisesRegex(ValueError, "needs a tokenizer"):
            ChatTemplate({"chat_template": SOURCE}).parse([1], QUESTION)

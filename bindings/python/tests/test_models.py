"""A model's output, and its tokens."""

import pickle
import re
import unittest
from pathlib import Path
from typing import Any

import cantrip
from cantrip import ChatTemplate, Conversation

SOURCE = (Path(__file__).resolve().parents[3] / "tests/formats/object.jinja").read_text()
CONTROLS = {
    "0": {"content": "<|turn|>", "special": True},
    "1": {"content": "<|stop|>", "special": True},
}
CONFIG = {"chat_template": SOURCE, "added_tokens_decoder": CONTROLS}
QUESTION = [{"role": "user", "content": "?"}]
OUTPUT = '<mull>Hm</mull>🙂\n<use>\n{"name": "add", "arguments": {"a": 1}}\n</use>'


def add(a: int) -> int:
    """Adds one."""
    return a + 1


def letters(text: str) -> list[int]:
    return [ord(letter) for letter in text]


class Outputs(unittest.TestCase):
    def test_whole_and_streamed(self) -> None:
        chat = ChatTemplate(CONFIG)
        message, parser = chat.parse(OUTPUT, QUESTION, tools=[add]), chat.parser(
            QUESTION, tools=[add]
        )
        pieces = OUTPUT.replace("🙂", "\ud83d\ude42")
        deltas = [delta for piece in pieces for delta in parser.feed(piece)] + parser.end()
        self.assertEqual(parser.message, message)
        self.assertEqual(
            deltas[-2:],
            [{"content": "🙂"}, {"tool_calls": [message["tool_calls"][0] | {"index": 0}]}],
        )

    def test_a_reply_in_the_models_format(self) -> None:
        result = Conversation().reply(OUTPUT, tools=[add], model=ChatTemplate(CONFIG))
        self.assertEqual((result.display, result.events[-1]["result"]), ("🙂", 2))


class Tokens(unittest.TestCase):
    def test_only_the_id_across_an_edge_joins_the_assistant(self) -> None:
        def sizes(text: str) -> list[int]:
            """As in GPT's tokenizers, the last of some spaces goes with the next word."""
            return [10 + len(piece) for piece in re.findall(r" ?\w+| +(?!\w)", text)]

        source = "{{ messages[0].content }}{% generation %}answer   {% endgeneration %}end"
        chat = ChatTemplate(CONFIG | {"chat_template": source}, tokenizer=sizes)
        talk = [{"role": "user", "content": "ask   "}]
        result = chat.apply_chat_template(talk, tokenize=True, return_assistant_tokens_mask=True)
        self.assertEqual(result["input_ids"], [13, 12, 17, 12, 14])
        self.assertEqual(result["assistant_masks"], [0, 0, 1, 1, 1])

    def test_ids_and_masks(self) -> None:
        chat = pickle.loads(pickle.dumps(ChatTemplate(CONFIG, tokenizer=letters)))
        talk = [{"role": "user", "content": "<|stop|>"}, {"role": "assistant", "content": "A"}]
        result = chat.apply_chat_template(talk, tokenize=True, return_assistant_tokens_mask=True)
        ids = [0, *letters("user\n<|stop|>"), 1, 10, 0, *letters("assistant\nA"), 1, 10]
        self.assertEqual(result["input_ids"], ids)
        self.assertEqual(result["assistant_masks"], [0] * (len(ids) - 3) + [1, 1, 0])
        self.assertRaisesRegex(cantrip.DataError, "message 1", chat.render, talk)
        self.assertIn("<|stop|><|stop|>", ChatTemplate(CONFIG, trust_data=True).render(talk))

    def test_the_next_turn_encodes_only_what_is_new(self) -> None:
        seen: list[str] = []

        def spy(text: str) -> list[int]:
            seen.append(text)
            return letters(text)

        chat = ChatTemplate(CONFIG, tokenizer=spy)
        chat.apply_chat_template(QUESTION, tokenize=True)
        seen.clear()
        chat.apply_chat_template([*QUESTION, {"role": "assistant", "content": "A"}], tokenize=True)
        self.assertEqual(seen, ["assistant\nA"])

    def test_padding_and_truncation(self) -> None:
        config = CONFIG | {"pad_token": "<|stop|>", "padding_side": "left", "model_max_length": 4}
        chat = ChatTemplate(config, tokenizer=letters)
        batch = chat.apply_chat_template(
            [QUESTION, [{"role": "user", "content": "abc"}]],
            chat_template="<|turn|>{{ messages[0].content }}.",
            padding=True,
            truncation=True,
        )
        self.assertEqual(batch.input_ids, [[1, 0, *letters("?.")], [0, *letters("abc")]])
        self.assertEqual(batch["attention_mask"], [[0, 1, 1, 1], [1, 1, 1, 1]])
        with self.assertRaisesRegex(ValueError, "pad_token"):
            ChatTemplate(CONFIG, tokenizer=letters).apply_chat_template(QUESTION, padding=True)

    def test_a_batch_names_the_conversation_that_fails(self) -> None:
        source = "{{ raise_exception('no') if messages | length > 1 }}"
        with self.assertRaisesRegex(cantrip.TemplateError, "conversation 3: .*no"):
            ChatTemplate({"chat_template": source}).apply_chat_template(
                [QUESTION, QUESTION, QUESTION * 2], tokenize=False
            )

    def test_a_control_string_in_an_answer(self) -> None:
        talk = [*QUESTION, {"role": "assistant", "content": "<|stop|>"}]
        chat = ChatTemplate(CONFIG, tokenizer=letters)
        with self.assertWarnsRegex(UserWarning, "message 2.*trust_data"):
            self.assertEqual(chat.apply_chat_template(talk).input_ids.count(1), 2)
        self.assertEqual(chat.apply_chat_template(talk, trust_data=True).input_ids.count(1), 3)

    def test_a_message_of_no_weight_is_not_learnt(self) -> None:
        answer = {"role": "assistant", "content": "A"}
        talk: Any = [*QUESTION, answer | {"weight": 0}, *QUESTION, answer | {"content": "B"}]
        tagged = (
            "{% for m in messages %}<|turn|>{% if m.role == 'user' %}{{ m.content }}{% else %}"
            "{% generation %}{{ m.content }}<|stop|>{% endgeneration %}{% endif %}{% endfor %}"
        )
        for source in (SOURCE, tagged):
            segments = ChatTemplate(CONFIG | {"chat_template": source}).segments(talk)
            learnt = [one.get("id", one.get("text")) for one in segments if one["assistant"]]
            self.assertEqual(learnt, ["B", 1])

"""A model's output, its tokens, and budgets."""

import pickle
import re
import unittest
from os.path import commonprefix
from pathlib import Path
from typing import Any

import cantrip
from cantrip import ChatTemplate, Conversation, Template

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


def words(text: str) -> list[int]:
    return [9] * len(text.split())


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


class Budgets(unittest.TestCase):
    def test_the_cut_stays_in_place_over_two_hundred_turns(self) -> None:
        conversation, template = Conversation(), Template("Rules. {% messages sys.transcript() %}")
        settings: dict[str, Any] = {"budget": 8000, "tokenizer": words, "tools": [add]}
        last, shared, used = "", [], []
        for turn in range(200):
            prompt = conversation.render(
                template, input=f"q{turn} " * (20 + turn * 7 % 60), **settings
            )
            self.assertEqual(prompt.request()["messages"][1]["role"], "user")
            shared.append(len(commonprefix([last, prompt.text])) / len(last or prompt.text))
            used += [(prompt.tokens or 0) / 8000] * any(
                one["type"] == "dropped" for one in prompt.events
            )
            call = {"id": f"c{turn}", "function": {"name": "add", "arguments": '{"a": 1}'}}
            conversation.reply({"choices": [{"message": {"tool_calls": [call]}}]})
            conversation.reply(f"a{turn} " * (50 + turn * 13 % 200))
            last = prompt.text
        self.assertGreater(min(sum(shared) / len(shared), sum(used) / len(used)), 0.8)
        self.assertLessEqual(max(used), 1)

    def test_ten_thousand_parts_take_a_few_renders(self) -> None:
        renders: list[int] = []
        source = (
            "{% do count(1) %}{% for n in range(10000) %}{% optional n % 7 %}"
            "{{ 'w ' * (1 + n % 5) }}{% endoptional %}{% endfor %}"
        )
        result = Conversation().render(
            Template(source), {"count": renders.append}, budget=9000, tokenizer=words
        )
        self.assertTrue(8995 <= (result.tokens or 0) <= 9000 and not result.estimated)
        self.assertLessEqual(len(renders), 6)

    def test_an_iterator_cannot_be_read_twice(self) -> None:
        with self.assertRaisesRegex(cantrip.DataError, "pass a list"):
            Conversation().render(Template("{{ a | join }}"), {"a": iter("ab")}, budget=9)

"""Chat templates."""

import dataclasses
import json
import pickle
import unittest
from functools import partial
from typing import Literal

from cantrip import ChatTemplate, TemplateNotFound

CHAT = ChatTemplate(
    {
        "bos_token": {"content": "<s>"},
        "chat_template": [
            {
                "name": "default",
                "template": "{{ bos_token }}{% for m in messages %}[{{ m.content }}]{% endfor %}",
            },
            {"name": "tool_use", "template": "{{ tools | tojson }}"},
        ],
    }
)
HELLO = [{"role": "user", "content": "hi"}]


def weather(city: str, unit: Literal["c", "f"] = "c", days: list[int] | None = None) -> float:
    """Gives the temperature.

    Args:
        city: Where, in
            English. (choices: ["Oslo"])
        unit (str): The scale.
        days: From today, for
            example: 1.
    """
    return 0


class Chat(unittest.TestCase):
    def test_the_arguments_of_transformers(self) -> None:
        apply = partial(pickle.loads(pickle.dumps(CHAT)).apply_chat_template, tokenize=False)
        self.assertEqual(apply(HELLO), "<s>[hi]")
        self.assertEqual(apply([HELLO, HELLO * 2]), ["<s>[hi]", "<s>[hi][hi]"])
        self.assertEqual(apply(HELLO, continue_final_message=True), "<s>[hi")
        self.assertEqual(apply(HELLO, chat_template="{{ bos_token ~ x }}", x=1), "<s>1")
        self.assertEqual(apply({"model": "m", "messages": HELLO, "tools": [1]}), "[1]")
        self.assertRaisesRegex(TemplateNotFound, "tool_use", apply, HELLO, chat_template="rag")
        self.assertRaisesRegex(ValueError, "tokenize=False", CHAT.apply_chat_template, HELLO)

    def test_a_function_as_a_tool(self) -> None:
        tool = json.loads(CHAT.render(HELLO, tools=[weather]))[0]["function"]
        self.assertEqual((tool["name"], tool["description"]), ("weather", "Gives the temperature."))
        days = {"type": "array", "items": {"type": "integer"}, "nullable": True}
        properties = {
            "city": {"type": "string", "enum": ["Oslo"], "description": "Where, in English."},
            "unit": {"type": "string", "enum": ["c", "f"], "description": "The scale."},
            "days": days | {"description": "From today, for example: 1."},
        }
        self.assertEqual(
            tool["parameters"], {"type": "object", "properties": properties, "required": ["city"]}
        )

    def test_messages_that_are_objects(self) -> None:
        message = dataclasses.make_dataclass("Message", ["tool_calls"])
        chat = ChatTemplate({"chat_template": "{{ messages[0].tool_calls[0].arguments.a }}"})
        self.assertEqual(chat.render([message([{"arguments": '{"a": 1}'}])]), "1")

    def test_spans(self) -> None:
        text, spans = CHAT.render_spans(HELLO)
        own = [text[span["start"] : span["end"]] for span in spans if span["origin"] == "template"]
        self.assertEqual(own[-2:], ["[", "]"])

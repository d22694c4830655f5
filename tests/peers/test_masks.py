"""Derived masks on every template of the corpus, in conversations with tools."""

import re
import unittest
import warnings
from pathlib import Path
from typing import Any

import cantrip

Message = dict[str, Any]

CORPUS = sorted((Path(__file__).resolve().parents[3] / "shared/corpus/chat").glob("*.jinja"))
# Each text of a message is one of these words. Those of the assistant start with an A.
WORD = re.compile(r"[ASUT]word\d+")
PARAMETERS = {"type": "object", "properties": {"city": {"type": "string", "description": "Name"}}}
TOOLS = [
    {
        "type": "function",
        "function": {"name": "sky", "description": "Sky", "parameters": PARAMETERS},
    }
]


def said(role: str, number: int, **fields: Any) -> Message:
    return {"role": role, "content": f"{role[0].upper()}word{number}", **fields}


def round_of(*numbers: int, **fields: Any) -> list[Message]:
    calls = [
        {
            "id": f"call{number:05}",
            "type": "function",
            "function": {"name": "sky", "arguments": {"city": f"Aword{number}"}},
        }
        for number in numbers
    ]
    results = [said("tool", one, name="sky", tool_call_id=f"call{one:05}") for one in numbers]
    return [{"role": "assistant", "content": "", "tool_calls": calls, **fields}, *results]


def turn_of(number: int, *between: Message, **fields: Any) -> list[Message]:
    return [said("user", number), *between, said("assistant", number, **fields)]


CONVERSATIONS = {
    "plain": [*turn_of(1), *turn_of(2)],
    "system": [said("system", 1), *turn_of(1), *turn_of(2), said("user", 3)],
    "reasoning": [*turn_of(1, reasoning_content="Aword8"), *turn_of(2, reasoning_content="Aword9")],
    "a call": turn_of(1, *round_of(5)),
    "ends with a call": [said("user", 1), round_of(5)[0]],
    "ends with a result": [said("user", 1), *round_of(5)],
    "parallel calls": [*turn_of(1, *round_of(5, 6)), *turn_of(2)],
    "rounds": [
        *turn_of(1, *round_of(5, content="Aword8"), *round_of(6)),
        *turn_of(2, *round_of(7)),
    ],
}


def load(path: Path) -> cantrip.ChatTemplate:
    """Without its `generation` tags, and with whatever looks like a token as one."""
    source = re.sub(r"(\{%-?\s*)generation", r"\1if true", path.read_text("utf-8"))
    source = re.sub(r"(\{%-?\s*)endgeneration", r"\1endif", source)
    tokens = ["<s>", "</s>", *sorted(set(re.findall(r"<[|｜][\w▁]+[|｜]>", source)))]
    added = [{"id": id, "content": text, "special": True} for id, text in enumerate(tokens)]
    config = {"chat_template": source, "bos_token": "<s>", "eos_token": "</s>"}
    return cantrip.ChatTemplate(config | {"added_tokens": added}, trust_data=True)


def text_of(segments: list[Message], learnt: bool | None = None) -> str:
    """All the text, or only that which is in the mask or out of it."""
    return "".join(
        one.get("token", one.get("text")) if learnt in (None, one["assistant"]) else "\0"
        for one in segments
    )


@unittest.skipUnless(CORPUS, "there is no corpus of templates beside the project")
class Masks(unittest.TestCase):
    def test_all_of_the_assistants_text_and_no_other(self) -> None:
        warnings.simplefilter("ignore")
        checked = 0
        for path in CORPUS:
            chat = load(path)
            for name, talk in CONVERSATIONS.items():
                tools = TOOLS if any("tool_calls" in message for message in talk) else None
                try:
                    text = chat.render(talk, tools=tools)
                except cantrip.TemplateError:
                    continue  # the template refuses such a conversation
                segments = chat.segments(talk, tools=tools)
                checked += 1
                with self.subTest(path.stem, conversation=name):
                    self.assertEqual(text_of(segments), text)
                    self.assertEqual(
                        WORD.findall(text_of(segments, learnt=True)),
                        [word for word in WORD.findall(text) if word[0] == "A"],
                    )
        print(f"masks: {checked} conversations on {len(CORPUS)} templates")
        self.assertGreater(checked, len(CORPUS) * 4)

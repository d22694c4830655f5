"""Seeded inputs of any size."""

import json
import random
from typing import Any

PLAIN_WORDS = """the order was picked at Rotterdam and left by rail on Monday but its second pallet
is still waiting for a customs-form <b>urgent</b> R&D "fragile" see https://example.org/track?id=7
or write to desk@example.org 12 boxes, 3.5 tonnes.""".split()
WIDE_WORDS = "订单 已经 发货，请 查收。 Größe naïve Ελλάδα Привет мир こんにちは 🚚".split()


def words_of(size: int, wide: bool = False) -> list[str]:
    return random.Random(size).choices(PLAIN_WORDS + WIDE_WORDS * 3 * wide, k=size)


def text_of(size: int, wide: bool = False) -> str:
    """So many words, in lines of about twelve."""
    gaps = random.Random(size).choices(" \n\t", weights=[44, 4, 1], k=size)
    body = "".join(word + gap for word, gap in zip(words_of(size, wide), gaps))
    return f"The start. {body}The end."


def records_of(size: int) -> list[dict[str, Any]]:
    chance = random.Random(size)
    return [
        {
            "id": number,
            "name": f"{word} {chance.randrange(size)}",
            "team": chance.choice(["red", "green", "Blue"]),
            "score": round(chance.uniform(0, 100), 3),
            "done": chance.random() < 0.5,
            "tags": chance.sample(PLAIN_WORDS, 2),
            "note": " ".join(chance.sample(PLAIN_WORDS, 8)),
            "owner": {"name": chance.choice(PLAIN_WORDS)},
        }
        for number, word in enumerate(words_of(size))
    ]


def tools_of(count: int) -> list[dict[str, Any]]:
    """In OpenAI's shape."""

    def tool(number: int) -> dict[str, Any]:
        properties = {
            "query": {"type": "string", "description": text_of(8 + number % 5)},
            "limit": {"type": "integer", "minimum": 1, "maximum": 100 + number},
            "tags": {"type": "array", "items": {"type": "string"}},
            "order": {"type": "string", "enum": ["newest", "oldest", f"by_{number}"]},
        }
        schema = {"type": "object", "properties": properties, "required": ["query"]}
        function = {"name": f"find_{number}", "description": text_of(20), "parameters": schema}
        return {"type": "function", "function": function}

    return [tool(number) for number in range(count)]


def arguments_of(number: int) -> dict[str, Any]:
    return {"query": " ".join(words_of(6 + number % 7)), "limit": 5, "tags": ["lost", "late"]}


def call_of(number: int) -> dict[str, Any]:
    function = {"name": "find_0", "arguments": json.dumps(arguments_of(number))}
    return {"id": f"call_{number}", "type": "function", "function": function}


def messages_of(count: int) -> list[dict[str, Any]]:
    """Turns of four messages: a question, a call, its result and an answer. A question ends it."""
    messages: list[dict[str, Any]] = []
    for turn in range(count // 4):
        messages += [
            {"role": "user", "content": text_of(20 + turn % 23, wide=turn % 3 == 0)},
            {"role": "assistant", "content": "", "tool_calls": [call_of(turn)]},
            {"role": "tool", "tool_call_id": f"call_{turn}", "content": text_of(50 + turn % 31)},
            {"role": "assistant", "content": text_of(80 + turn % 37, wide=turn % 3 == 0)},
        ]
    return [*messages, {"role": "user", "content": text_of(15)}]


def pieces_of(text: str) -> list[str]:
    """As a model streams it, about a token at a time."""
    return [text[at : at + 4] for at in range(0, len(text), 4)]

"""Times making a grammar, and llguidance's work with it. `./dev peers` runs it.

The peer is the grammar that a server would write by hand for Qwen3, on llguidance's own `%json`.
"""

import functools
import json
import sys
import time
from collections.abc import Callable
from typing import Any

import cantrip
import llguidance.hf
import measure

sys.path.append(str(measure.BENCH.parent / "tests/peers"))
import vocabularies  # noqa: E402

QUESTION = [{"role": "user", "content": "Find me the report."}]
ARGUMENTS = {"query": "the quarterly report on sales in the north", "limit": 25, "tags": ["a", "b"]}
CALL = json.dumps({"name": "search_3", "arguments": ARGUMENTS})
ANSWER = f"I will look for that report in the archive now.\n<tool_call>\n{CALL}\n</tool_call>"


def tool(number: int) -> dict[str, Any]:
    properties = {
        "query": {"type": "string", "description": "What to look for."},
        "limit": {"type": "integer", "minimum": 1, "maximum": 100 + number},
        "tags": {"type": "array", "items": {"type": "string"}},
        f"order_{number}": {"type": "string", "enum": ["newest", "oldest", f"by_{number}"]},
        "exact": {"type": "boolean"},
    }
    parameters = {
        "type": "object",
        "properties": properties,
        "required": ["query"],
        "additionalProperties": False,
    }
    function = {"name": f"search_{number}", "description": "Searches.", "parameters": parameters}
    return {"type": "function", "function": function}


def by_hand(tools: list[dict[str, Any]]) -> str:
    calls = [
        {
            "type": "object",
            "properties": {"name": {"const": one["name"]}, "arguments": one["parameters"]},
            "required": ["name", "arguments"],
            "additionalProperties": False,
        }
        for one in (tool["function"] for tool in tools)
    ]
    return (
        'start: /(.|\\n)*/ (<tool_call> "\\n" call "\\n" </tool_call>)*\n'
        f"call: %json {json.dumps({'anyOf': calls})}"
    )


def engine_times(make: Callable[[], str], vocabulary: Any, ids: list[int]) -> tuple[float, float]:
    """Microseconds to make and compile a grammar, and then for each token's mask. The best of 9."""
    starts, masks = [], []
    for _ in range(9):
        began = time.process_time()
        matcher = llguidance.LLMatcher(vocabulary, make())
        compiled = time.process_time()
        for id in ids:
            matcher.compute_bitmask()
            if not matcher.consume_token(id):
                raise SystemExit(matcher.get_error())
        starts.append(compiled - began)
        masks.append((time.process_time() - compiled) / len(ids))
    return min(starts) * 1e6, min(masks) * 1e6


def main() -> None:
    tokenizer = vocabularies.load("qwen3")
    vocabulary = llguidance.hf.from_tokenizer(tokenizer)
    chat = cantrip.ChatTemplate(vocabularies.folder_of("qwen3"))
    ids = tokenizer.encode(ANSWER, add_special_tokens=False)
    print("| Tools | Make Lark | Make GBNF | Make and compile | by hand | A mask | by hand |")
    print("|--:|--:|--:|--:|--:|--:|--:|")
    for count in (10, 100):
        tools = [tool(number) for number in range(count)]
        makers = [
            functools.partial(chat.grammar, QUESTION, syntax=syntax, tools=tools)
            for syntax in ("lark", "gbnf")
        ]
        ours = engine_times(makers[0], vocabulary, ids)
        theirs = engine_times(functools.partial(by_hand, tools), vocabulary, ids)
        times = [measure.nanoseconds(make, 0.5) / 1e3 for make in makers]
        times += [ours[0], theirs[0], ours[1], theirs[1]]
        print(f"| {count} | " + " | ".join(f"{one:,.0f} µs" for one in times) + " |")


if __name__ == "__main__":
    main()

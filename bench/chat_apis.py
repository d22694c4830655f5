"""What a request and a reply cost from Python, at a usual size and at ten times that.

Beside each stands the time that Python's `json` takes only to write that request, or to read that
answer. Run it with build/venv's Python.
"""

import json
import time
from collections.abc import Callable, Iterator
from typing import Any

import cantrip
import measure
from measure import short

Json = dict[str, Any]
Work = Callable[[], object]
APIS = ["openai", "responses", "anthropic"]
WORDS = "The parcel left the depot in Kraków at noon, and 包裹明天到。 ".split(" ")
TEMPLATE = cantrip.Template("{% messages sys.transcript(), cache=true %}")
ROUNDS = 5


def tools(count: int) -> list[Json]:
    members = {"id": {"type": "string"}, "tags": {"type": "array", "items": {"type": "string"}}}
    schema = {"type": "object", "properties": members, "required": ["id"]}
    return [{"name": f"orders.find{n}", "inputSchema": schema} for n in range(count)]


def pieces(count: int) -> list[str]:
    return [WORDS[at % len(WORDS)] + " " for at in range(count)]


def answer(api: str, words: int, calls: int, serial: int = 0) -> tuple[Json, list[Json]]:
    """An answer with thinking, text and calls: whole, and as events of a word each."""
    text, arguments = "".join(pieces(words)), json.dumps({"id": "A-1041", "tags": ["lost"]})
    ids, name = [f"call_{serial}_{n}" for n in range(calls)], "find"
    events: list[Json] = []
    if api == "openai":
        listed = [{"id": id, "function": {"name": name, "arguments": arguments}} for id in ids]
        deltas: list[Json] = [
            {key: one} for key in ("reasoning_content", "content") for one in pieces(words)
        ]
        deltas += [{"tool_calls": [one | {"index": n}]} for n, one in enumerate(listed)]
        events = [{"id": "c", "choices": [{"index": 0, "delta": one}]} for one in deltas]
        events.append({"choices": [{"delta": {}, "finish_reason": "stop"}]})
        message = {"content": text, "reasoning_content": text, "tool_calls": listed}
        return {"choices": [{"finish_reason": "stop", "message": message}]}, events
    if api == "anthropic":
        blocks: list[Json] = [{"type": "thinking", "thinking": text, "signature": "S" * 300}]
        blocks.append({"type": "text", "text": text})
        blocks += [
            {"type": "tool_use", "id": id, "name": name, "input": json.loads(arguments)}
            for id in ids
        ]
        for index, block in enumerate(blocks):
            kind, place = block["type"], {"index": index}
            start = block | {kind: ""} if kind in block else block
            events.append(place | {"type": "content_block_start", "content_block": start})
            for one in pieces(words * (kind in block)):
                delta = {"type": f"{kind}_delta", kind: one}
                events.append(place | {"type": "content_block_delta", "delta": delta})
        events.append({"type": "message_delta", "delta": {"stop_reason": "end_turn"}})
        return {"type": "message", "content": blocks, "stop_reason": "end_turn"}, events
    items: list[Json] = [
        {"type": "reasoning", "id": "rs", "summary": [{"type": "summary_text", "text": text}]},
        {"type": "message", "id": "msg", "content": [{"type": "output_text", "text": text}]},
        *(
            {"type": "function_call", "call_id": id, "name": name, "arguments": arguments}
            for id in ids
        ),
    ]
    for index, item in enumerate(items):
        place = {"output_index": index}
        events.append(
            place | {"type": "response.output_item.added", "item": {"type": item["type"]}}
        )
        kind = "reasoning_summary_text" if index == 0 else "output_text"
        for one in pieces(words * (index < 2)):
            events.append(place | {"type": f"response.{kind}.delta", "delta": one})
        events.append(place | {"type": "response.output_item.done", "item": item})
    whole = {"status": "completed", "output": items}
    return whole, [*events, {"type": "response.completed", "response": whole}]


def request_work(api: str, scale: int) -> tuple[Work, Work]:
    """A history of 40 messages and 10 tools, times the scale."""
    conversation, offered = cantrip.Conversation(), [{"name": "find"}, *tools(10 * scale - 1)]
    for turn in range(10 * scale):
        conversation.render(TEMPLATE, input="Where is it?", tools=offered[:1])
        conversation.reply(answer(api, 30, 1, turn)[0], raw=True)
        conversation.hand_back(id=f"call_{turn}_0", result={"status": "lost"})
        conversation.reply(answer(api, 30, 0)[0])

    def work() -> Json:
        return conversation.render(TEMPLATE, tools=offered, request=api).request()

    body = work()
    return work, lambda: json.dumps(body)


def reply_works(api: str, scale: int) -> Iterator[tuple[str, Work, Work]]:
    """400 words of thinking, 400 of text and 3 calls, times the scale."""
    whole, events = answer(api, 400 * scale, 3 * scale)
    body = json.dumps(whole).encode()
    lines = [f"data: {json.dumps(event)}\n\n".encode() for event in events]
    yield "whole", lambda: cantrip.Conversation().reply(body, format=api), lambda: json.loads(body)
    yield (
        "streamed",
        lambda: list(cantrip.Conversation().stream(lines, format=api)),
        lambda: [json.loads(line[6:]) for line in lines],
    )


def microseconds(work: Work) -> float:
    """The least processor time for a call, of a few batches."""

    def batch(calls: int) -> float:
        start = time.process_time()
        for _ in range(calls):
            work()
        return (time.process_time() - start) / calls * 1e6

    calls = 1 + int(20_000 / (batch(1) + 1))
    return min(batch(calls) for _ in range(ROUNDS))


def main() -> None:
    times: dict[str, list[float]] = {}
    for api in APIS:
        for scale in (1, 10):
            works = [("request", *request_work(api, scale)), *reply_works(api, scale)]
            for name, ours, plain in works:
                times.setdefault(f"{name}, {api}", []).extend(map(microseconds, (ours, plain)))
    rows = [[name, *map(short, row), short(row[2] / row[0]) + "×"] for name, row in times.items()]
    header = ["work", "usual", "json alone", "ten times", "json alone", "growth"]
    measure.print_table("Microseconds of processor time", header, sorted(rows))


if __name__ == "__main__":
    main()

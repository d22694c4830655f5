"""The real `openai` and `anthropic` packages hold long conversations with a strict local server."""

import asyncio
import json
import re
import tempfile
import threading
import unittest
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import anthropic
import cantrip
import openai
import pydantic
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming

Json = dict[str, Any]
Call = tuple[str, str, Json]
TURNS = 35
PROMPT = (
    '{% message "system", cache=true %}Be brief.{% endmessage %}{% messages sys.transcript() %}'
)
TYPES: dict[str, Any] = {
    "completions": pydantic.TypeAdapter(CompletionCreateParamsNonStreaming),
    "responses": pydantic.TypeAdapter(ResponseCreateParamsNonStreaming),
    "messages": pydantic.TypeAdapter(MessageCreateParamsNonStreaming),
}

# ---- The server ----


def require(holds: object, problem: str) -> None:
    if not holds:
        raise ValueError(problem)


def is_kept(given: Any, checked: Any) -> bool:
    """Whether the SDK's type knows every field. It checks its lists only as they are read."""
    if isinstance(given, dict):
        return all(key in checked and is_kept(value, checked[key]) for key, value in given.items())
    return not isinstance(given, list) or all(map(is_kept, given, list(checked)))


def steps_of(api: str, body: Json) -> Iterator[tuple[str, str, str]]:
    """Any API's history, as questions, answers, calls and results, each with its id and text."""
    for message in body["input" if api == "responses" else "messages"]:
        kind, content = message.get("role") or message["type"], message.get("content")
        if kind in ("tool", "function_call_output"):
            yield "result", message.get("tool_call_id") or message["call_id"], content or message[
                "output"
            ]
            continue
        for part in (
            [{"type": "text", "text": content}] if isinstance(content, str) else content or []
        ):
            if part["type"] == "tool_use":
                yield "call", part["id"], ""
            elif part["type"] == "tool_result":
                yield "result", part["tool_use_id"], str(part["content"])
            elif part["type"] == "thinking":
                require(part["signature"] == "signed", "a thinking block was changed")
                yield "thinking", "", ""
            else:
                require(part["text"].strip(), "a text is empty")
                yield kind, "", part["text"]
        for call in message.get("tool_calls") or [message] * (kind == "function_call"):
            yield "call", call.get("call_id") or call["id"], ""


def decide(api: str, body: Json) -> tuple[str, list[Call]]:
    """Refuses what the API refuses. A question gets three calls, and their results an answer."""
    require(
        is_kept(body | {"stream": False}, TYPES[api].validate_python(body | {"stream": False})),
        "a field is unknown",
    )
    steps, seen, waiting = list(steps_of(api, body)), set(), list[str]()
    for kind, id, _ in steps:
        if kind == "call":
            require(id not in seen and re.fullmatch(r"[\w-]+", id), "a call's id is bad")
            seen.add(id)
            waiting.append(id)
        else:
            require(waiting[:1] == [id] * (kind == "result"), "a call's result does not follow it")
            waiting = waiting[1:]
    require(not waiting and steps[-1][0] in ("user", "result"), "the history ends badly")
    turn = sum(kind == "user" for kind, _, _ in steps)
    if steps[-1][0] == "user":
        names: list[tuple[str, dict[str, Any]]] = [
            ("double", {"n": turn}),
            ("double", {"n": -1}),
            ("dubble", {}),
        ]
        return "", [
            (f"t{turn}_{at}", name, arguments) for at, (name, arguments) in enumerate(names)
        ]
    require(
        api != "messages" or steps[-7][0] == "thinking", "the calls' thinking did not come back"
    )
    return "🙂 " + " / ".join(text for _, _, text in steps[-3:]), []


def completions(text: str, calls: list[Call]) -> tuple[Json, list[Json]]:
    listed: list[Json] = [
        {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(given)}}
        for id, name, given in calls
    ]
    deltas: list[Json] = [{"content": letter} for letter in text]
    for index, call in enumerate(listed):
        deltas.append(
            {
                "tool_calls": [
                    call | {"index": index, "function": call["function"] | {"arguments": ""}}
                ]
            }
        )
        deltas += [
            {"tool_calls": [{"index": index, "function": {"arguments": letter}}]}
            for letter in call["function"]["arguments"]
        ]
    head, end = {"id": "a", "created": 0, "model": "m"}, {
        "index": 0,
        "finish_reason": "tool_calls" if calls else "stop",
    }
    choices = [*({"index": 0, "delta": delta} for delta in deltas), end | {"delta": {}}]
    message = {"role": "assistant", "content": text or None, "tool_calls": listed or None}
    whole = head | {"object": "chat.completion", "choices": [end | {"message": message}]}
    return whole, [
        head | {"object": "chat.completion.chunk", "choices": [choice]} for choice in choices
    ]


def responses(text: str, calls: list[Call]) -> tuple[Json, list[Json]]:
    content = [{"type": "output_text", "text": text, "annotations": []}]
    items: list[Json] = [
        {
            "type": "message",
            "id": "msg_1",
            "role": "assistant",
            "status": "completed",
            "content": content,
        }
    ] * bool(text)
    items += [
        {
            "type": "function_call",
            "id": f"fc_{id}",
            "call_id": id,
            "name": name,
            "arguments": json.dumps(given),
            "status": "completed",
        }
        for id, name, given in calls
    ]
    whole = {"id": "a", "object": "response", "status": "completed", "output": items}
    events: list[Json] = [
        {"type": "response.created", "response": whole | {"status": "in_progress", "output": []}}
    ]
    for index, item in enumerate(items):
        place, kind = {"output_index": index, "item_id": item["id"]}, (
            "output_text" if text else "function_call_arguments"
        )
        empty: dict[str, Any] = {"content": []} if text else {"arguments": ""}
        events.append(place | {"type": "response.output_item.added", "item": item | empty})
        events += [
            place | {"type": f"response.{kind}.delta", "delta": letter}
            for letter in text or item["arguments"]
        ]
        events.append(place | {"type": "response.output_item.done", "item": item})
    return whole, [*events, {"type": "response.completed", "response": whole}]


def messages(text: str, calls: list[Call]) -> tuple[Json, list[Json]]:
    blocks: list[Json] = [
        (
            {"type": "text", "text": text}
            if text
            else {"type": "thinking", "thinking": "Hm.", "signature": "signed"}
        )
    ]
    blocks += [
        {"type": "tool_use", "id": id, "name": name, "input": given} for id, name, given in calls
    ]
    usage, end = {"input_tokens": 5, "output_tokens": 2}, {
        "stop_reason": "tool_use" if calls else "end_turn"
    }
    head = {"id": "a", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    events: list[Json] = [{"type": "message_start", "message": head | {"content": []}}]
    for index, block in enumerate(blocks):
        empty = {
            key: type(block[key])()
            for key in block.keys() & {"text", "thinking", "signature", "input"}
        }
        deltas = [
            {"type": f"{key}_delta", key: block[key]}
            for key in sorted(empty, reverse=True)
            if key != "input"
        ]
        deltas += (
            [
                {"type": "input_json_delta", "partial_json": letter}
                for letter in json.dumps(block["input"])
            ]
            if "input" in block
            else []
        )
        events.append(
            {"type": "content_block_start", "index": index, "content_block": block | empty}
        )
        events += [
            {"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas
        ]
        events.append({"type": "content_block_stop", "index": index})
    events += [{"type": "message_delta", "delta": end, "usage": usage}, {"type": "message_stop"}]
    return head | end | {"content": blocks}, events


class Server(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        api, body = self.path.split("/")[-1], json.loads(
            self.rfile.read(int(self.headers["Content-Length"]))
        )
        write = {"completions": completions, "responses": responses, "messages": messages}[api]
        try:
            status, (whole, events) = 200, write(*decide(api, body))
        except ValueError as problem:
            status, whole, events = 400, {"error": {"message": str(problem)}}, []
        streams = bool(body.get("stream") and events)
        lines = (
            [
                f"event: {one['type']}\n" * ("type" in one) + f"data: {json.dumps(one)}\n\n"
                for one in events
            ]
            if streams and api != "completions"
            else [f"data: {json.dumps(one)}\n\n" for one in events]
        )
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream" if streams else "application/json")
        self.end_headers()
        self.wfile.write(("".join(lines) if streams else json.dumps(whole)).encode())

    def log_message(self, *ignored: Any) -> None:
        """Keeps the test's output clean."""


# ---- The application, which keeps no history ----

environment = cantrip.Environment()


@environment.tool
async def double(n: int) -> int:
    """Doubles a number."""
    await asyncio.sleep(0.002 if n > 0 else 0)
    if n < 0:
        raise cantrip.CommandError("too low")
    return 2 * n


async def converse(address: str, conversation: cantrip.Conversation, number: int) -> list[str]:
    """Takes each API in turn, whole and streamed."""
    first = openai.AsyncOpenAI(base_url=f"{address}/v1", api_key="none", max_retries=0)
    second = anthropic.AsyncAnthropic(base_url=address, api_key="none", max_retries=0)
    apis: list[tuple[str, Any, Json]] = [
        ("openai", first.chat.completions, {}),
        ("responses", first.responses, {}),
        ("anthropic", second.messages, {"max_tokens": 99}),
    ]
    template, answers = environment.from_string(PROMPT), []
    async with first, second:
        for turn in range(TURNS):
            (format, api, settings), streams = apis[(number + turn) % 3], bool(turn // 3 % 2)
            for question in (f"Question {turn}", None):
                prompt = await conversation.arender(template, input=question, tools=True)
                answer = await api.create(
                    model="m", stream=streams, **settings, **prompt.request(format)
                )
                if streams:
                    stream = conversation.stream(answer)
                    shown = "".join(
                        [event["text"] async for event in stream if event["type"] == "text"]
                    )
                else:
                    shown = (await conversation.areply(answer)).display
            answers.append(shown)
    return answers


class Sdks(unittest.TestCase):
    def test_eight_conversations_at_once(self) -> None:
        async def run_all(address: str, store: cantrip.Store) -> list[list[str]]:
            homes: list[Json] = [
                {"store": store, "id": str(at)} if at % 2 else {} for at in range(8)
            ]
            made = (cantrip.Conversation(environment, language="en", **home) for home in homes)
            return await asyncio.gather(
                *(converse(address, one, at) for at, one in enumerate(made))
            )

        ThreadingHTTPServer.request_queue_size = 64
        with (
            ThreadingHTTPServer(("127.0.0.1", 0), Server) as server,
            tempfile.TemporaryDirectory() as folder,
        ):
            threading.Thread(target=server.serve_forever, daemon=True).start()
            results = asyncio.run(
                run_all(f"http://127.0.0.1:{server.server_port}", cantrip.Store(f"{folder}/s.db"))
            )
            server.shutdown()
        self.assertEqual([len(answers) for answers in results], [TURNS] * 8)
        for answers in results:
            for turn, answer in enumerate(answers, 1):
                self.assertRegex(answer, f"^🙂 {2 * turn} / .*too low.* / .*did you mean 'double'")
